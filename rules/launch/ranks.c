/* Ranks against slots, and both against GPUs and shared memory. */

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/launch/examples.h"
#include "rules/launch/launch.h"

static const struct rule too_many_ranks = {
	.id = "too-many-ranks",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "mpirun asks for more ranks than the workers have slots",
	.why =
		"The operator writes a hostfile with slotsPerWorker slots for each worker; the default is "
		"1, however many GPUs a worker has. Open MPI stops with \"not enough slots\" when it is "
		"asked for more, after all the pods have been placed. -N and ppr:N:node ask for N on each "
		"host, and also cap the total. For an MPIJob v1 whose command "
		"does not show that it uses Open MPI, this is a warning.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "command: [mpirun, -np, \"4\", ./train]\n",
	.good = "command: [mpirun, -np, \"2\", ./train]\n",
};

static const struct rule idle_slots = {
	.id = "idle-slots",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "mpirun starts fewer ranks than there are slots",
	.why = "Workers hold their resources whether or not a rank runs on them. With no count, mpirun "
		   "fills every slot. Fewer ranks are right when each uses several cores or GPUs.",
	.frame = IN_LAUNCHER_CONTAINER,
	.bad = "command: [mpirun, -np, \"1\", ./train]\n",
	.good = "command: [mpirun, ./train]\n",
};

#define GPU_JOB(slots, gpus) \
	"slotsPerWorker: " slots "\n" ROLES LAUNCHER("mpirun, -x, NCCL_DEBUG=INFO, ./train") WORKER \
	GPUS(gpus)

static const struct rule ranks_share_gpu = {
	.id = "ranks-share-gpu",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.summary = "a worker runs more ranks than it has GPUs",
	.why = "NCCL 2.5 and later refuses two ranks on one GPU, with \"Duplicate GPU detected\". When "
		   "nothing in the manifest mentions NCCL, this is a note.",
	.frame = IN_MPIJOB_SPEC,
	.bad = GPU_JOB("2", "1"),
	.good = GPU_JOB("1", "1"),
};

static const struct rule idle_gpus = {
	.id = "idle-gpus",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "a worker has more GPUs than slots",
	.why = "Neither operator derives slotsPerWorker from the GPUs. A program that drives one GPU "
		   "from each rank leaves the others idle.",
	.frame = IN_MPIJOB_SPEC,
	.bad = GPU_JOB("1", "8"),
	.good = GPU_JOB("8", "8"),
};

static const struct rule small_shared_memory = {
	.id = "small-shared-memory",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "a worker with several ranks or GPUs has the default /dev/shm",
	.why =
		"A container gets 64 MiB of /dev/shm. NCCL, MPI and data loaders pass data through it "
		"within a pod, and fail with a bus error or \"No space left on device\" when it is full.",
	.frame = IN_MPIJOB_SPEC,
	.bad = GPU_JOB("8", "8"),
	.good = GPU_JOB("8", "8") LINE("volumeMounts: [{name: shm, mountPath: /dev/shm}]")
		POD_LINE("volumes: [{name: shm, emptyDir: {medium: Memory}}]"),
};

rule_set rank_rules = {&too_many_ranks, &idle_slots,          &ranks_share_gpu,
                       &idle_gpus,      &small_shared_memory, NULL};

static int64_t divide_up(int64_t amount, int64_t parts)
{
	return (amount + parts - 1) / parts;
}

/* "2 workers x 4 slots give 8" */
static const char *slot_sum(const struct launch *launch)
{
	bool only_workers = launch->worker.role && launch->worker.role->replicas == launch->hosts;
	return arena_printf(launch->review->arena,
	                    "%" PRId64 " %s%s x %" PRId64 " slot%s give%s %" PRId64, launch->hosts,
	                    only_workers ? "worker" : "host", plural((size_t)launch->hosts),
	                    launch->slots, plural((size_t)launch->slots), launch->hosts == 1 ? "s" : "",
	                    launch->hosts * launch->slots);
}

static struct finding *report_total(const struct launch *launch)
{
	struct review *review = launch->review;
	const struct mpirun *mpirun = launch->mpirun;
	int64_t total = launch->hosts * launch->slots, needed = divide_up(mpirun->ranks, launch->hosts);
	if (mpirun->may_oversubscribe || mpirun->ranks <= total)
		return NULL;
	struct finding *finding =
		report(review, &too_many_ranks, mpirun->ranks_word->node,
	           "mpirun asks for %" PRId64 " ranks, but %s", mpirun->ranks, slot_sum(launch));
	if (launch->worker.gpus && needed > launch->worker.gpus)
		hint(review, "use -np %" PRId64 ", or add %" PRId64 " to %s", total,
		     divide_up(mpirun->ranks - total, launch->slots),
		     review->job->type->runtime ? "numNodes" : "the Worker's replicas");
	else
		hint(review, "use -np %" PRId64 ", or set %s to %" PRId64, total, slots_field(launch),
		     needed);
	return finding;
}

/* Oversubscribing lifts the slots, but not this cap. */
static struct finding *report_cap(const struct launch *launch)
{
	const struct mpirun *mpirun = launch->mpirun;
	int64_t room = mpirun->ranks_per_host * launch->hosts;
	if (!room || mpirun->ranks <= room || mpirun->programs > 1)
		return NULL;
	struct finding *finding = report(
		launch->review, &too_many_ranks, mpirun->ranks_word->node,
		"mpirun asks for %" PRId64 " ranks, but allows %" PRId64 " on each of %" PRId64 " host%s",
		mpirun->ranks, mpirun->ranks_per_host, launch->hosts, plural((size_t)launch->hosts));
	hint(launch->review, "use -np %" PRId64 ", or allow %" PRId64 " on each host", room,
	     divide_up(mpirun->ranks, launch->hosts));
	return finding;
}

static struct finding *report_per_host(const struct launch *launch)
{
	const struct mpirun *mpirun = launch->mpirun;
	int64_t asked = GREATER(mpirun->ranks_per_host, mpirun->ranks_per_socket);
	if (mpirun->ranks_word)
		asked = LESSER(mpirun->ranks_per_host, mpirun->ranks);
	if (mpirun->may_oversubscribe || asked <= launch->slots)
		return NULL;
	struct finding *finding =
		report(launch->review, &too_many_ranks, mpirun->per_host_word->node,
	           "mpirun asks for %" PRId64 " ranks on each %s, but %s is %" PRId64, asked,
	           mpirun->ranks_per_host ? "host" : "socket", slots_field(launch), launch->slots);
	hint(launch->review, "set %s to %" PRId64 "%s", slots_field(launch), asked,
	     mpirun->ranks_per_host ? "" : " times a node's sockets");
	/* Open MPI 5 spreads a total that fits, and 4 makes do with the slots for a misspelt "node". */
	if (mpirun->ranks_word || mpirun->abbreviates_node)
		finding->severity = SEVERITY_WARNING;
	return finding;
}

static bool report_overflow(const struct launch *launch)
{
	if (launch->mpirun->hydra_option || launch->implementation == MPI_HYDRA)
		return false;
	struct finding *finding = report_total(launch);
	finding = finding ? finding : report_cap(launch);
	finding = finding ? finding : report_per_host(launch);
	if (finding && launch->implementation == MPI_UNKNOWN)
		finding->severity = SEVERITY_WARNING;
	return finding;
}

/* How many ranks the fullest host runs, or 0 if that cannot be told. */
static int64_t ranks_on_a_host(const struct launch *launch)
{
	const struct mpirun *mpirun = launch->mpirun;
	if (mpirun->ranks_word && !mpirun->ranks)
		return 0;
	int64_t room = mpirun->maps_ranks ? mpirun->ranks_per_host : launch->slots;
	if (!mpirun->ranks || !room)
		return room;
	return GREATER(LESSER(room, mpirun->ranks), divide_up(mpirun->ranks, launch->hosts));
}

static bool side_mentions_nccl(const struct side *side)
{
	EACH_CHILD(variable, node_get(side->container, "env"))
		if (text_starts(node_text(variable, "name"), "NCCL_"))
			return true;
	return command_mentions(side->container, "NCCL") || command_mentions(side->container, "nccl");
}

static void check_gpus(const struct launch *launch, int64_t ranks)
{
	struct review *review = launch->review;
	int64_t gpus = launch->worker.gpus;
	const struct node *slots = slots_node(launch);
	const struct node *at = slots ? slots : gpu_limit(launch->worker.container);
	if (gpus && ranks > gpus) {
		struct finding *finding = report(review, &ranks_share_gpu, at,
		                                 "a worker runs %" PRId64 " ranks on %" PRId64 " GPU%s",
		                                 ranks, gpus, plural((size_t)gpus));
		hint(review,
		     "NCCL needs a GPU for each rank: run %" PRId64 " on each worker, or ask for %" PRId64
		     " GPUs",
		     gpus, ranks);
		if (!side_mentions_nccl(&launch->launcher) && !side_mentions_nccl(&launch->worker))
			finding->severity = SEVERITY_NOTE;
	} else if (ranks == launch->slots && ranks < gpus) {
		report(review, &idle_gpus, at, "a worker has %" PRId64 " GPUs and %" PRId64 " slot%s", gpus,
		       ranks, plural((size_t)ranks));
		hint(review, "for one rank on each GPU, set %s to %" PRId64, slots_field(launch), gpus);
	}
}

static void check_idle_slots(const struct launch *launch)
{
	const struct mpirun *mpirun = launch->mpirun;
	int64_t total = launch->hosts * launch->slots;
	if (!mpirun->ranks || mpirun->ranks >= total || mpirun->maps_ranks)
		return;
	report(launch->review, &idle_slots, mpirun->ranks_word->node,
	       "mpirun starts %" PRId64 " rank%s, and %s", mpirun->ranks, plural((size_t)mpirun->ranks),
	       slot_sum(launch));
	hint(launch->review, "to fill every slot, use -np %" PRId64 " or leave the count out", total);
}

static bool shared_memory_is_arranged(const struct launch *launch)
{
	const struct side *worker = &launch->worker;
	EACH_CHILD(mount, node_get(worker->container, "volumeMounts"))
		if (text_among(node_text(mount, "mountPath"), "/dev/shm /dev/shm/ /dev"))
			return true;
	return node_boolean(node_get(worker->spec, "hostIPC"), false) ||
	       container_variable(worker->container, "NCCL_SHM_DISABLE") ||
	       command_mentions(launch->launcher.container, "NCCL_SHM_DISABLE");
}

static void check_shared_memory(const struct launch *launch, int64_t ranks)
{
	if (!launch->worker.role || ranks < 2 || shared_memory_is_arranged(launch))
		return;
	report_key(launch->review, &small_shared_memory, launch->worker.container,
	           "%" PRId64 " ranks share the 64 MiB of a worker's /dev/shm", ranks);
	hint(launch->review, "mount an emptyDir with \"medium: Memory\" at /dev/shm");
}

void check_ranks(const struct launch *launch)
{
	if (launch->hosts < 1 || launch->slots < 1)
		return;
	if (!launch->mpirun || launch->mpirun->names_hosts) {
		check_shared_memory(launch, LESSER(launch->slots, launch->worker.gpus));
		return;
	}
	if (report_overflow(launch))
		return;
	int64_t ranks = ranks_on_a_host(launch);
	check_idle_slots(launch);
	check_gpus(launch, ranks);
	check_shared_memory(launch, ranks);
}
