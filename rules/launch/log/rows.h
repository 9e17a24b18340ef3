#ifndef RULES_LAUNCH_LOG_ROWS_H
#define RULES_LAUNCH_LOG_ROWS_H

/* The tables of signatures, and the pieces that several of them use. */

#include "rules/launch/log/signature.h"

typedef SPAN(struct signature) signature_table;
#define TABLE_OF(rows) \
	{ \
		rows, ARRAY_SIZE(rows) \
	}

extern const signature_table ssh_signatures, open_mpi_signatures, hydra_signatures, gpu_signatures,
	torch_signatures, wrapper_signatures, program_signatures, mark_signatures;

#define HOST "(?<host>\\w[\\w.-]*)"
#define RANK "(?<rank>\\d+)"
#define PORT "(?<port>\\d+)"
#define NUMBER "(?<number>\\d+)"
#define NAME "(?<name>[\\w./+-]+)"
/* As in "[train-worker-1:00042]", from Open MPI and UCX, and "train-worker-1:42:57 [0]". */
#define REPORTER "(?:^(?=\\[|\\S+:\\d+:\\d+ \\[)\\[?" HOST ":\\d+.*?)?"
#define HYDRA_REPORTER "(?:@" HOST "\\].*?)?"
#define LOCAL_HOST "Local host: +" HOST

#define DAEMON_FAILURES "daemons-failed daemon-silent hydra-failed"
#define ABORTS "mpi-error mpi-abort rank-aborted rank-exited"
#define EXITS "rank-exited rank-aborted"

#define INSTALL(packages) \
	"RUN apt-get update && apt-get install -y --no-install-recommends " packages
#define SAME_IMAGE "use one image for the launcher and the workers"
#define MORE_SHARED_MEMORY "mount an emptyDir with \"medium: Memory\" at /dev/shm"
#define SHARED_MEMORY_IS_SMALL \
	"a container gets 64 MiB of /dev/shm unless a volume is mounted there"
#define MORE_MEMORY "raise the memory limit, or use smaller batches or fewer loader workers"
#define KILL_IS_MEMORY "in a pod, signal 9 is nearly always the kernel's answer to a memory limit"
#define LOOK_AT_PEER "find the pod that ended first, and read its log and its events"
#define MEND_PROGRAM "mend the program; the lines before these in its log show where it was"

#endif
