/* The nodes and processes that torchrun and deepspeed are told of, against pods and GPUs. */

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/launch/counts.h"
#include "rules/operator/training.h"
#include "rules/review/examples.h"
#include "rules/review/roles.h"

#define TORCHRUN(options) \
	EXAMPLE_PYTORCHJOB("", "            command: [torchrun, " options ", train.py]\n" \
	                       "            resources: {limits: {nvidia.com/gpu: 4}}\n")

static const struct rule more_nodes_than_pods = {
	.id = "more-nodes-than-pods",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "torchrun or deepspeed is told of more nodes than the job has pods",
	.why = "To both, a node is a pod. torchrun waits for the missing ones while the others hold "
		   "their GPUs, and then times out. deepspeed runs on those that there are. The count may "
		   "come from an option, from PET_NNODES or from a PyTorchJob's elasticPolicy. It is a "
		   "warning where pods of another job could join.",
	.bad = TORCHRUN("--nnodes=4"),
	.good = TORCHRUN("--nnodes=2"),
};

static const struct rule fewer_nodes_than_pods = {
	.id = "fewer-nodes-than-pods",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "torchrun or deepspeed is told of fewer nodes than the job has pods",
	.why = "The other pods hold their resources, and fail, wait or each train alone. With a range "
		   "of nodes they are spares, and this is a note.",
	.bad = TORCHRUN("--nnodes=1"),
	.good = TORCHRUN("--nnodes=2"),
};

static const struct rule more_processes_than_gpus = {
	.id = "more-processes-than-gpus",
	.severity = SEVERITY_WARNING,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "torchrun or deepspeed starts more processes in a pod than it has GPUs",
	.why = "Each process usually takes the GPU of its own number, and the last ones fail with "
		   "\"invalid device ordinal\". The count may come from an option, from "
		   "PET_NPROC_PER_NODE, from a PyTorchJob's nprocPerNode or from slotsPerWorker.",
	.bad = TORCHRUN("--nproc-per-node=8"),
	.good = TORCHRUN("--nproc-per-node=4"),
};

static const struct rule fewer_processes_than_gpus = {
	.id = "fewer-processes-than-gpus",
	.severity = SEVERITY_NOTE,
	.stage = AT_LAUNCH,
	.summary = "torchrun or deepspeed starts fewer processes in a pod than it has GPUs",
	.why = "A program that drives one GPU from each process leaves the others idle.",
	.bad = TORCHRUN("--nproc-per-node=2"),
	.good = TORCHRUN("--nproc-per-node=4"),
};

static const struct rule unusable_count = {
	.id = "unusable-launcher-count",
	.severity = SEVERITY_ERROR,
	.stage = AT_LAUNCH,
	.outlasts_submission = true,
	.summary = "torchrun or deepspeed cannot use the count that it is given",
	.why = "torchrun stops unless the least number of nodes is at least 1 and no more than the "
		   "most. deepspeed stops at a count beside --include or --exclude, and at several nodes "
		   "with no hostfile; that is a warning, since the image may have /job/hostfile. From "
		   "v1.7, training-operator replaces a PyTorchJob's own PET_NNODES and PET_NPROC_PER_NODE, "
		   "which is a warning too.",
	.bad = TORCHRUN("\"--nnodes=2:1\""),
	.good = TORCHRUN("\"--nnodes=1:2\""),
};

rule_set process_rules = {&more_nodes_than_pods,     &fewer_nodes_than_pods,
                          &more_processes_than_gpus, &fewer_processes_than_gpus,
                          &unusable_count,           NULL};

/* The starts of one job under review. */
struct tally {
	struct review *review;
	const struct launch *launch;
	start_list starts;
	bool knows_pods;
	int64_t pods;
	struct map pods_by_limit; /* see count_pods_by_limit */
	struct map reported;      /* a field of the spec serves every role, and is reported once */
};

static bool is_new(struct tally *tally, struct count count)
{
	if (!count.node || (count.is_implied && map_get_at(&tally->reported, count.node)))
		return false;
	map_put_at(tally->review->arena, &tally->reported, count.node, count.node);
	return true;
}

static int64_t most_gpus(const struct job *job)
{
	int64_t most = 0;
	EACH_AT(role, job->roles)
		EACH_AT(container, role->spec->containers)
			EACH_AT(limit, container->limits)
				if (resource_is_gpu(limit->name))
					most = GREATER(most, (int64_t)LESSER(limit->value / QUANTITY_ONE, INT32_MAX));
	return most;
}

static bool may_have_other_devices(const struct role *role)
{
	EACH_AT(container, role->spec->containers)
		EACH_AT(limit, container->limits)
			if (resource_is_extended(limit->name))
				return true;
	return role->spec->device_claims.count || role->spec->runtime_class;
}

static void check_processes(struct tally *tally, const struct start *start, struct count count,
                            int64_t gpus)
{
	struct review *review = tally->review;
	const char *name = start->invocation.name;
	int64_t processes = count.least == count.most ? count.least : 0;
	if (text_equal(count.text, "gpu") && !gpus && !may_have_other_devices(start->role) &&
	    is_new(tally, count)) {
		report(review, &more_processes_than_gpus, count.node,
		       "%s starts a process for each GPU, but the container asks for none", name);
		hint(review, "add GPUs to its limits, or give a number of processes");
	} else if (gpus && processes > gpus && is_new(tally, count)) {
		report(review, &more_processes_than_gpus, count.node,
		       "%s starts %" PRId64 " processes in a pod that has %" PRId64 " GPU%s", name,
		       processes, gpus, plural((size_t)gpus));
		hint(review, "set %s to %" PRId64 ", or ask for %" PRId64 " GPUs", count.source, gpus,
		     processes);
	} else if (processes > 0 && processes < gpus && is_new(tally, count)) {
		report(review, &fewer_processes_than_gpus, count.node,
		       "%s starts %" PRId64 " process%s in a pod that has %" PRId64 " GPUs", name,
		       processes, processes == 1 ? "" : "es", gpus);
		hint(review, "for one process on each GPU, set %s to %" PRId64, count.source, gpus);
	}
}

/* NULL if there are pods enough. `holder` says what has them: "the job has". */
static struct finding *check_enough_pods(struct tally *tally, const struct start *start,
                                         struct count nodes, int64_t pods, const char *holder)
{
	if (!tally->knows_pods || nodes.least <= pods || !is_new(tally, nodes))
		return NULL;
	struct finding *finding =
		report(tally->review, &more_nodes_than_pods, nodes.node,
	           "%s expects %s%" PRId64 " nodes, but %s %" PRId64 " pod%s", start->invocation.name,
	           nodes.least < nodes.most ? "at least " : "", nodes.least, holder, pods,
	           plural((size_t)pods));
	hint(tally->review, "set %s to %" PRId64 ", or add %" PRId64 " pod%s", nodes.source, pods,
	     nodes.least - pods, plural((size_t)(nodes.least - pods)));
	finding->severity = SEVERITY_WARNING;
	return finding;
}

static struct finding *check_pods_are_used(struct tally *tally, const struct start *start,
                                           struct count nodes, int64_t pods)
{
	if (!tally->knows_pods || nodes.most < 1 || nodes.most >= pods || !is_new(tally, nodes))
		return NULL;
	struct finding *finding =
		report(tally->review, &fewer_nodes_than_pods, nodes.node,
	           "%s joins %s%" PRId64 " node%s, but the job has %" PRId64 " pods for it",
	           start->invocation.name, nodes.least < nodes.most ? "at most " : "", nodes.most,
	           plural((size_t)nodes.most), pods);
	if (text_equal(nodes.source, "--standalone"))
		hint(tally->review, "remove --standalone, so that the pods train together");
	else
		hint(tally->review, "set %s to %" PRId64 ", or run fewer pods", nodes.source, pods);
	if (nodes.least < nodes.most)
		finding->severity = SEVERITY_NOTE;
	return finding;
}

static int64_t *pods_alike(struct tally *tally, const struct start *start)
{
	struct arena *arena = tally->review->arena;
	void **slot = map_slot_bytes(arena, &tally->pods_by_limit, &start->nodes.most, sizeof(int64_t));
	if (!*slot)
		*slot = NEW(arena, int64_t);
	return *slot;
}

/* Pods whose torchrun has another limit on its nodes are a run of their own. */
static void count_pods_by_limit(struct tally *tally)
{
	const struct role *counted = NULL;
	EACH_AT(start, tally->starts) {
		if (start->role != counted && start->is_only) {
			*pods_alike(tally, start) += start->role->replicas;
			counted = start->role;
		}
	}
}

static bool names_meeting_place(const struct start *start)
{
	const struct word *endpoint = invocation_option(&start->invocation, "rdzv_endpoint");
	return endpoint || invocation_option(&start->invocation, "master_addr") ||
	       container_variable(start->container, "PET_RDZV_ENDPOINT") ||
	       container_variable(start->container, "PET_MASTER_ADDR");
}

static void check_torchrun_nodes(struct tally *tally, const struct start *start)
{
	struct review *review = tally->review;
	struct count nodes = start->nodes;
	if (nodes.is_numeric && (nodes.least < 1 || nodes.least > nodes.most)) {
		if (!is_new(tally, nodes))
			return;
		report(review, &unusable_count, nodes.node, "%s cannot run on %s nodes",
		       start->invocation.name, nodes.text);
		hint(review, "make the least number at least 1, and no more than the most");
		return;
	}
	if (start->mpirun) {
		int64_t ranks = start->mpirun->ranks;
		if (ranks && !check_enough_pods(tally, start, nodes, ranks, "mpirun starts it in") &&
		    nodes.most > 1)
			check_pods_are_used(tally, start, nodes, ranks);
		return;
	}
	/* A job of one pod that is told where to meet is one node of a run of several jobs. */
	int64_t pods = tally->pods;
	bool is_wired =
		given_variable(review, "WORLD_SIZE").value || given_variable(review, "PET_NNODES").value;
	if (pods == 1 && !is_wired && names_meeting_place(start))
		return;
	struct finding *finding = check_enough_pods(tally, start, nodes, pods, "the job has");
	if (finding && is_wired && start->invocation.command && !names_meeting_place(start))
		finding->severity = SEVERITY_ERROR;
	if (finding || !start->is_only ||
	    (nodes.most == 1 && !pods_are_peers(review->job, start->container->parent->parent)))
		return;
	finding = check_pods_are_used(tally, start, nodes, *pods_alike(tally, start));
	if (finding && nodes.is_implied)
		finding->severity = SEVERITY_NOTE;
}

static void check_replaced(struct tally *tally, const struct start *start, struct count used,
                           const char *variable, int64_t gpus, const char *advice)
{
	const struct node *own = node_get(container_variable(start->container, variable), "value");
	const char *given = given_variable(tally->review, variable).value;
	int64_t number;
	if (!given || text_starts(used.source, "--") || !text_to_integer(node_string(own), &number) ||
	    (used.is_numeric ? number == used.least && number == used.most : !gpus || number == gpus))
		return;
	report(tally->review, &unusable_count, own, "%s replaces %s with its own value, \"%s\"",
	       project_name(job_project(tally->review->job)), variable, given)
		->severity = SEVERITY_WARNING;
	hint(tally->review, "remove the variable, and %s",
	     tally->review->job->type->runtime ? "set the count in the job's trainer" : advice);
}

static void check_torchrun(struct tally *tally, const struct start *start)
{
	int64_t gpus = start->mpirun ? most_gpus(tally->review->job) : container_gpus(start->container);
	check_torchrun_nodes(tally, start);
	check_processes(tally, start, start->processes, gpus);
	check_replaced(tally, start, start->nodes, "PET_NNODES", 0,
	               "set the replicas or an elasticPolicy");
	check_replaced(tally, start, start->processes, "PET_NPROC_PER_NODE", gpus,
	               "set spec.nprocPerNode");
}

/* Whether something may put a file at /job/hostfile, where deepspeed looks by default. */
static bool may_have_default_hostfile(const struct start *start)
{
	EACH_CHILD(mount, node_get(start->container, "volumeMounts"))
		if (text_starts(node_text(mount, "mountPath"), "/job"))
			return true;
	return !start->invocation.program || !start->runs_first ||
	       !node_count(node_get(start->container, "command"));
}

static void check_deepspeed(struct tally *tally, const struct start *start)
{
	struct review *review = tally->review;
	const struct invocation *invocation = &start->invocation;
	const struct word *hostfile = invocation_option(invocation, "hostfile");
	const struct launch *launch =
		hostfile && text_equal(hostfile->text, OPERATOR_HOSTFILE) ? tally->launch : NULL;
	struct count processes = start->processes;
	if (invocation_option(invocation, "include") || invocation_option(invocation, "exclude")) {
		struct count either = start->nodes.least > 0 ? start->nodes : processes;
		if (either.least > 0) {
			report(review, &unusable_count, either.node,
			       "deepspeed refuses %s beside --include or --exclude", either.source);
			hint(review, "keep one of the two");
		}
		return;
	}
	if (launch && invocation->program && !processes.source)
		processes = (struct count){.source = slots_field(launch),
		                           .node = slots_node(launch),
		                           .least = launch->slots,
		                           .most = launch->slots};
	bool is_local = !hostfile && !may_have_default_hostfile(start);
	check_processes(tally, start, processes,
	                launch && launch->worker.role        ? launch->worker.gpus
	                : is_local && start->nodes.least < 2 ? container_gpus(start->container)
	                                                     : most_gpus(review->job));
	int64_t pods = launch ? launch->hosts : tally->pods;
	if (check_enough_pods(tally, start, start->nodes, pods,
	                      launch ? "the hostfile lists" : "the job has"))
		return;
	if (launch) {
		check_pods_are_used(tally, start, start->nodes, pods);
	} else if (is_local && start->nodes.least > 1) {
		report(review, &unusable_count, start->nodes.node,
		       "deepspeed is told of %" PRId64 " nodes, but has no hostfile that names them",
		       start->nodes.least)
			->severity = SEVERITY_WARNING;
		hint(review, "pass --hostfile%s",
		     tally->launch ? " " OPERATOR_HOSTFILE : ", or use torchrun");
	}
}

static bool starts_in(start_list starts, const struct role *role)
{
	EACH_AT(start, starts)
		if (start->role == role)
			return true;
	return false;
}

void check_starts(struct review *review, const struct launch *launch, start_list starts)
{
	struct tally tally = {.review = review, .launch = launch, .starts = starts};
	tally.knows_pods = starts.count && pod_count_is_known(review) && !review->job->count_varies;
	EACH_AT(role, review->job->roles)
		tally.pods += role->is_prelude && !starts_in(starts, role) ? 0 : role->replicas;
	count_pods_by_limit(&tally);
	EACH_AT(start, starts) {
		if (start->invocation.launcher == LAUNCHER_TORCHRUN)
			check_torchrun(&tally, start);
		else
			check_deepspeed(&tally, start);
	}
}
