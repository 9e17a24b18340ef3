"""A PyTorch program that runs five steps. Its argument names a fault of the last rank."""

import ctypes
import datetime
import os
import signal
import sys
import time
import traceback

import torch
import torch.distributed as dist

fault = sys.argv[-1]


def commit():
    first_run = os.environ.get("TORCHELASTIC_RESTART_COUNT") == "0"
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "crash":
        ctypes.string_at(0)
    elif fault == "raise" or (fault == "once" and first_run):
        raise ValueError("batch 4 has 17 labels for 16 images")
    elif fault == "exit":
        sys.exit(3)
    elif fault in ("hang", "barrier"):
        time.sleep(600)
    elif fault == "cuda":
        torch.zeros(1).cuda()
    elif fault == "device":
        torch.cuda.set_device(0)
    elif fault == "memory":
        torch.zeros(1 << 42)
    elif fault == "loader":
        next(iter(torch.utils.data.DataLoader([torch.ones(1 << 22)] * 8, 8, num_workers=1)))
    elif fault == "loader-kill":
        list(torch.utils.data.DataLoader([0], num_workers=1, collate_fn=die))
    elif fault == "caught":
        try:
            open("/data/checkpoint.pt").close()
        except OSError:
            traceback.print_exc()


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


patience = datetime.timedelta(seconds=int(os.environ.get("PATIENCE", "60")))
dist.init_process_group("nccl" if fault == "nccl" else "gloo", timeout=patience)
rank, size = dist.get_rank(), dist.get_world_size()
print(f"rank {rank} of {size} ready\n", end="", flush=True)
for step in range(1, 6):
    if step == 4 and rank == size - 1:
        commit()
    if step == 4 and fault == "barrier":
        dist.monitored_barrier(timeout=datetime.timedelta(seconds=5))
    time.sleep(4 if step == 4 and fault == "long" else 0)
    loss = torch.tensor(1 / step)
    dist.all_reduce(loss)
    print(f"step {step} loss {loss:.4f}\n", end="", flush=True)
dist.destroy_process_group()
