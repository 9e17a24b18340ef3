#include "lint/convert/steps.h"

#include <stdarg.h>

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "rules/launch/launch.h"

#define KUBEXEC "/etc/mpi/kubexec.sh"
#define AGENT_PARAMETERS "plm_rsh_agent orte_rsh_agent plm_ssh_agent"
#define LAUNCHER_CONTAINERS "spec.mpiReplicaSpecs.Launcher.template.spec.containers"
#define WORKER_CONTAINERS "spec.mpiReplicaSpecs.Worker.template.spec.containers"

struct planner {
	struct arena *arena;
	const struct node *job, *spec;
	step_list steps;
};

static void step(struct planner *planner, const struct node *node, struct repair repair,
                 const char *format, ...) PRINTF_LIKE(4, 5);

/* An absent node needs no step. */
static void step(struct planner *planner, const struct node *node, struct repair repair,
                 const char *format, ...)
{
	if (!node)
		return;
	va_list arguments;
	va_start(arguments, format);
	const char *message = arena_vprintf(planner->arena, format, arguments);
	va_end(arguments);
	PUSH(planner->arena, planner->steps,
	     (struct finding){.node = node, .repair = repair, .message = message});
}

static void drop(struct planner *planner, const struct node *node, const char *what)
{
	while (node && node->parent->count == 1 && node->parent->parent)
		node = node->parent;
	step(planner, node, (struct repair){.action = REPAIR_REMOVE}, "remove %s", what);
}

static void respell(struct planner *planner, const struct node *node, const char *old_values,
                    const char *value)
{
	if (node_string(node) && text_among(node->text, old_values))
		step(planner, node, (struct repair){.action = REPAIR_REPLACE, .text = value},
		     "change %s from %s to %s", node->key, node->text, value);
}

bool is_convertible(const struct node *object)
{
	return text_equal(node_text(object, "kind"), "MPIJob") &&
	       text_among(node_text(object, "apiVersion"), "kubeflow.org/v1 kubeflow.org/v1alpha2");
}

/* The output of `kubectl get` holds these, and the server refuses or misreads them. */
static void drop_server_fields(struct planner *planner)
{
	static const char what[] = "the status and metadata that the server wrote";
	const struct node *metadata = node_get(planner->job, "metadata");
	drop(planner, node_member(planner->job, "status"), what);
	EACH_CHILD(member, metadata)
		if (text_among(member->key,
		               "uid resourceVersion creationTimestamp generation managedFields selfLink"))
			drop(planner, member, what);
	drop(planner,
	     node_get(node_get(metadata, "annotations"),
	              "kubectl.kubernetes.io/last-applied-configuration"),
	     what);
}

static void move_policies(struct planner *planner)
{
	const struct node *policy = node_member(planner->spec, "runPolicy");
	if (!policy)
		policy =
			arena_copy(planner->arena,
		               &(struct node){.key = "runPolicy", .parent = (struct node *)planner->spec},
		               sizeof(struct node));
	EACH_CHILD(member, planner->spec) {
		if (!text_among(member->key, "cleanPodPolicy backoffLimit activeDeadlineSeconds"))
			continue;
		if (node_get(policy, member->key))
			drop(planner, member,
			     arena_printf(planner->arena, "spec.%s, which runPolicy overrides", member->key));
		else
			step(planner, member, (struct repair){.action = REPAIR_MOVE, .into = policy},
			     "move %s into runPolicy", member->key);
	}
}

static void respell_fields(struct planner *planner)
{
	const struct node *spec = planner->spec;
	step(planner, node_get(spec, "mpiDistribution"),
	     (struct repair){.action = REPAIR_RENAME, .text = "mpiImplementation"},
	     "rename mpiDistribution to mpiImplementation");
	respell(planner, node_get(spec, "mpiImplementation"), "IntelMPI", "Intel");
	respell(planner, node_find(spec, "runPolicy.managedBy"), "kubeflow.org/training-operator",
	        "kubeflow.org/mpi-operator");
	EACH_CHILD(role, node_get(spec, "mpiReplicaSpecs"))
		respell(planner, node_get(role, "restartPolicy"), "Always ExitCode", "OnFailure");
}

static void put_main_container_first(struct planner *planner)
{
	const struct node *name = node_member(planner->spec, "mainContainer");
	const struct node *containers = node_find(planner->job, WORKER_CONTAINERS);
	EACH_CHILD(container, containers) {
		if (container == containers->first || !node_string(name) ||
		    !text_equal(node_text(container, "name"), name->text))
			continue;
		step(planner, container, (struct repair){.action = REPAIR_SWAP, .into = containers->first},
		     "make the worker's container \"%s\" its first", name->text);
		return;
	}
	drop(planner, name, "mainContainer");
}

static void make_workers_run_sshd(struct planner *planner)
{
	const struct node *worker = node_find(planner->spec, "mpiReplicaSpecs.Worker");
	const struct node *replicas = node_get(worker, "replicas");
	if (worker && (!replicas || node_integer(replicas, 1) == 0))
		drop(planner, worker, "the Worker, which has no replicas");
	if (node_member(planner->spec, "mainContainer"))
		return;
	const struct node *container = node_first(node_find(planner->job, WORKER_CONTAINERS));
	const struct node *command = node_get(container, "command");
	if (!node_count(command))
		drop(planner, node_get(container, "args"), "the worker's args, which would replace sshd");
	else if (only_idles(container_command(planner->arena, container)))
		drop(planner, command, "the worker's command, which only sleeps, so that sshd runs");
}

static void drop_agent_variables(struct planner *planner, const struct node *container)
{
	EACH_CHILD(variable, node_get(container, "env")) {
		const char *name = text_or(node_text(variable, "name"), "");
		const char *value = node_text(variable, "value");
		if (text_equal(value, KUBEXEC) ||
		    (text_among(name, "I_MPI_HYDRA_BOOTSTRAP HYDRA_LAUNCHER") && text_equal(value, "rsh")))
			drop(planner, variable, arena_printf(planner->arena, "the variable %s", name));
	}
}

/* How many items, from this one on, tell mpirun to reach the workers through the script. */
static size_t agent_option_length(const struct node *item)
{
	const char *option = node_string(item), *first = node_string(item->next);
	const char *second = item->next ? node_string(item->next->next) : NULL;
	option += text_starts(option, "--");
	if (text_among(option, "-mca -prtemca"))
		return text_among(first, AGENT_PARAMETERS) && text_equal(second, KUBEXEC) ? 3 : 0;
	if (text_among(option, "-launcher-exec -bootstrap-exec"))
		return text_equal(first, KUBEXEC) ? 2 : 0;
	return text_among(option, "-launcher -bootstrap") && text_equal(first, "rsh") ? 2 : 0;
}

static void drop_agent_options(struct planner *planner, const struct node *words)
{
	static struct pattern in_script = {
		.source = "(?<![\\w-])(?:(?:--?(?:prte)?mca[ \\t]+\\w+_agent[ \\t]+"
				  "|--?(?:launcher|bootstrap)-exec[ \\t=]+|(?:export[ \\t]+|-x[ \\t]+)?\\w+=)"
				  "([\"']?)/etc/mpi/kubexec\\.sh\\1(?:[ \\t]*(?:;|&&))?"
				  "|--?(?:launcher|bootstrap)[ \\t=]+rsh\\b)(?:[ \\t]+\\\\(?=\\n))?"};
	static const char what[] = "the launcher's use of kubexec.sh";
	EACH_CHILD(item, node_is(words, NODE_LIST) ? words : NULL) {
		size_t length = node_string(item) ? agent_option_length(item) : 0;
		const char *found =
			pattern_find(planner->arena, &in_script, text_or(node_string(item), ""));
		if (length)
			step(planner, item, (struct repair){.action = REPAIR_REMOVE, .more = length - 1},
			     "remove %s", what);
		else if (text_equal(found, item->text) && found)
			drop(planner, item, what);
		else if (found)
			step(planner, item, (struct repair){.action = REPAIR_ERASE, .text = found}, "remove %s",
			     what);
	}
}

static void convert_launcher(struct planner *planner)
{
	EACH_CHILD(container, node_find(planner->job, LAUNCHER_CONTAINERS)) {
		drop_agent_variables(planner, container);
		drop_agent_options(planner, node_get(container, "command"));
		drop_agent_options(planner, node_get(container, "args"));
		if (gpu_limit(container) && !node_member(planner->spec, "runLauncherAsWorker"))
			step(planner, node_get(planner->spec, "mpiReplicaSpecs"),
			     (struct repair){.action = REPAIR_INSERT,
			                     .text = "runLauncherAsWorker",
			                     .into = node_new_boolean(planner->arena, true)},
			     "set runLauncherAsWorker, since a v1 launcher with GPUs runs ranks");
	}
}

step_list conversion_steps(struct arena *arena, const struct node *job)
{
	struct planner planner = {.arena = arena, .job = job, .spec = node_get(job, "spec")};
	respell(&planner, node_get(job, "apiVersion"), "kubeflow.org/v1 kubeflow.org/v1alpha2",
	        "kubeflow.org/v2beta1");
	drop_server_fields(&planner);
	move_policies(&planner);
	respell_fields(&planner);
	put_main_container_first(&planner);
	make_workers_run_sshd(&planner);
	convert_launcher(&planner);
	return planner.steps;
}

static bool mentions(const struct node *node, const char *text)
{
	EACH_CHILD(child, node)
		if (mentions(child, text))
			return true;
	return text_contains(node_string(node), text);
}

string_list conversion_leftovers(struct arena *arena, const struct node *job)
{
	const struct node *launcher = node_find(job, LAUNCHER_CONTAINERS);
	const struct node *worker = node_first(node_find(job, WORKER_CONTAINERS));
	string_list left = {0};
	if (worker) {
		PUSH(arena, left,
		     "put /usr/sbin/sshd in the workers' image, with \"StrictModes no\", and ssh in the "
		     "launcher's, with \"StrictHostKeyChecking no\"");
		PUSH(arena, left,
		     "if the launcher must wait for the workers, as it did, set launcherCreationPolicy: "
		     "WaitForWorkersReady. Under gang scheduling that also needs minAvailable to be at "
		     "most the number of workers");
	}
	if (node_count(node_get(worker, "command")) && !command_mentions(worker, "sshd"))
		PUSH(arena, left, "end the worker's command with \"exec /usr/sbin/sshd -De\"");
	if (mentions(node_find(job, "spec.mpiReplicaSpecs"), "-worker-"))
		PUSH(arena, left, "write a worker's host name as JOB-worker-N.JOB.NAMESPACE.svc");
	bool uses_hydra = mentions(launcher, "I_MPI_") || mentions(launcher, "mpiexec.hydra");
	if (uses_hydra && !node_find(job, "spec.mpiImplementation"))
		PUSH(arena, left, "set mpiImplementation to Intel or MPICH, if the image has one of those");
	if (node_find(job, "spec.runPolicy.ttlSecondsAfterFinished"))
		PUSH(arena, left,
		     "delete the finished MPIJob yourself: ttlSecondsAfterFinished now deletes only its "
		     "launcher");
	return left;
}
