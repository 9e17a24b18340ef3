/* Why one pod of a job cannot find, reach or log in to another. */

#include <ctype.h>

#include "core/base/text.h"
#include "rules/launch/failure/circumstances.h"
#include "rules/launch/failure/policies.h"
#include "rules/launch/launch.h"
#include "rules/model/startup.h"
#include "rules/operator/derive.h"

/* One end of the connection: a pod, or failing that its role. */
struct end {
	const struct role *role;
	const struct pod_spec *spec;
	label_set labels;
};

static struct end end_of(const struct inquiry *inquiry, const struct task *task,
                         const struct role *otherwise)
{
	EACH(other, inquiry->job_state->tasks)
		task = !task && other->pod && other->role == otherwise ? other : task;
	if (task)
		return (struct end){task->role, task->pod->spec, task->labels};
	if (!otherwise)
		return (struct end){0};
	struct pod_spec *spec = arena_copy(inquiry->world->arena, otherwise->spec, sizeof(*spec));
	enum project project = job_project(inquiry->job);
	spec->dns_policy = derive_dns_policy(
		inquiry->job, otherwise,
		project == PROJECT_COUNT ? (struct version){0}
								 : release_or_newest(&inquiry->world->premises->releases, project));
	return (struct end){otherwise, spec,
	                    derive_pod_labels(inquiry->world->arena, inquiry->job, otherwise)};
}

/* An operator clears away the pods and the Service of a job that has ended. */
static bool absence_tells(const struct inquiry *inquiry, enum kind kind)
{
	return inquiry->job->state < JOB_SUCCEEDED && !inquiry->job->meta.proposed &&
	       snapshot_covers(inquiry->world->snapshot, kind, inquiry->job_state->namespace);
}

static void ask_about_pod(const struct inquiry *inquiry, const struct task *task, const char *host)
{
	if (!task) {
		if (host && !isdigit((unsigned char)*host) && absence_tells(inquiry, KIND_POD))
			note_circumstance(
				inquiry, (struct circumstance){POD_IS_ABSENT,
			                                   .name = arena_strndup(inquiry->world->arena, host,
			                                                         strcspn(host, "."))});
		return;
	}
	const struct pod *pod = task->pod;
	enum circumstance_kind kind = pod->phase == POD_PENDING   ? POD_IS_PENDING
	                              : pod->phase != POD_RUNNING ? POD_HAS_ENDED
	                              : pod_is_unready(pod)       ? POD_IS_UNREADY
	                                                          : POD_IS_READY;
	note_circumstance(inquiry, (struct circumstance){kind, .pod = pod});
}

/* The second label of "POD.SERVICE", or the first where each pod has a Service of its own. */
static void ask_about_service(const struct inquiry *inquiry, const char *host)
{
	string_list labels = text_split(inquiry->world->arena, text_or(host, ""), ".");
	size_t index = inquiry->job->type->pods.name_use != NAME_IN_POD_SERVICES;
	if (index < labels.count && absence_tells(inquiry, KIND_SERVICE) &&
	    text_starts(labels.items[index], inquiry->job->meta.name) &&
	    snapshot_lacks(inquiry->world->snapshot, KIND_SERVICE, inquiry->job_state->namespace,
	                   labels.items[index]))
		note_circumstance(inquiry,
		                  (struct circumstance){SERVICE_IS_MISSING, .name = labels.items[index]});
}

static void ask_about_name(const struct inquiry *inquiry, const char *host, struct end caller)
{
	ask_about_service(inquiry, host);
	if (!caller.spec)
		return;
	if (pod_uses_node_dns(caller.spec))
		note_circumstance(inquiry, (struct circumstance){ASKS_NODE_DNS, .role = caller.role});
	const struct object *policy =
		policy_blocking_dns(inquiry->world->snapshot, inquiry->job_state->namespace, caller.labels);
	if (policy && !caller.spec->host_network)
		note_circumstance(inquiry, (struct circumstance){POLICY_BLOCKS_DNS, .name = policy->name});
}

static void ask_about_policies(const struct inquiry *inquiry, struct end from, struct end to)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	struct traffic traffic = {inquiry->job_state->namespace, from.labels, to.labels, ANY_PORT};
	bool has_port = text_to_integer(label_value(inquiry->names, "port"), &traffic.port);
	if (!from.spec || !to.spec || from.spec->host_network || to.spec->host_network)
		return;
	if (!has_port && inquiry->failure->refusal.cause != CAUSE_NETWORK_INTERFACE)
		traffic.port = SOME_PORT;
	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		const struct object *policy = blocking_policy(snapshot, &traffic, direction);
		if (policy)
			note_circumstance(inquiry, (struct circumstance){
										   POLICY_BLOCKS_PORT, .name = policy->name,
										   .reason = direction == INGRESS ? "Ingress" : "Egress",
										   .number = traffic.port});
	}
}

static void ask_about_sshd(const struct inquiry *inquiry, struct end worker)
{
	const struct node *container =
		role_container(inquiry->world->arena, inquiry->job, inquiry->root, worker.role);
	if (worker.spec && worker.spec->host_network)
		note_circumstance(inquiry, (struct circumstance){.kind = SHARES_NODE_PORTS});
	if (inquiry->failure->refusal.cause == CAUSE_SSH_UNREACHABLE &&
	    text_among(program_name(container_command(inquiry->world->arena, container).words),
	               "sleep tail") &&
	    !command_mentions(container, "ssh"))
		note_circumstance(inquiry, (struct circumstance){WORKER_RUNS_NO_SSHD, .role = worker.role});
}

static void ask_about_keys(const struct inquiry *inquiry)
{
	struct arena *arena = inquiry->world->arena;
	const struct role *role = leading_role(inquiry->job);
	struct side launcher = {.spec = role_pod(arena, inquiry->root, role),
	                        .container = role_container(arena, inquiry->job, inquiry->root, role)};
	for (const struct added_volume *volume = inquiry->job->type->adds.volumes;
	     inquiry->root && volume && volume->name; volume++)
		if (text_contains(volume->path, ".ssh") && volume->path_pointer)
			note_circumstance(
				inquiry,
				(struct circumstance){
					KEYS_ARE_MOUNTED,
					.name = text_or(node_string(job_field(inquiry->root, volume->path_pointer)),
			                        volume->path),
					.reason = volume->path_pointer,
					.number = node_integer(side_user(&launcher), UNSET)});
}

void ask_about_connections(const struct inquiry *inquiry)
{
	const struct job *job = inquiry->job;
	const struct launch_failure *failure = inquiry->failure;
	enum cause_id cause = failure->refusal.cause;
	const char *host = label_value(inquiry->names, "host");
	bool is_of_ssh = text_starts(failure->run.signature->id, "ssh") ||
	                 text_ends(failure->run.signature->id, "ssh-failed");
	if (is_of_ssh && cause != CAUSE_WORKER_LOST && job_has_launcher(job) &&
	    !job->type->launch.uses_ssh) {
		note_circumstance(inquiry, (struct circumstance){.kind = OPERATOR_HAS_NO_SSH});
		return;
	}
	if (!cause_is_of_network(cause) && cause != CAUSE_SSH_REFUSED)
		return;
	/* A launcher calls its workers; without one, the workers call rank 0. */
	const struct role *leader = leading_role(job), *worker = working_role(job);
	bool calls_leader = cause == CAUSE_NETWORK_INTERFACE || (!is_of_ssh && !job_has_launcher(job));
	struct end from = end_of(inquiry, NULL, calls_leader ? worker : leader);
	struct end to = end_of(inquiry, cause == CAUSE_NETWORK_INTERFACE ? NULL : failure->task,
	                       calls_leader ? leader : worker);
	if (cause != CAUSE_NETWORK_INTERFACE && cause != CAUSE_SSH_REFUSED)
		ask_about_pod(inquiry, failure->task, host);
	EACH(task, inquiry->job_state->tasks)
		if (cause == CAUSE_RENDEZVOUS_TIMEOUT && !host && task->pod &&
		    task->pod->phase == POD_PENDING && !find_circumstance(failure, POD_IS_PENDING))
			ask_about_pod(inquiry, task, NULL);
	if (cause == CAUSE_WORKER_NAME_UNRESOLVED)
		ask_about_name(inquiry, host, from);
	else if (cause == CAUSE_SSH_REFUSED)
		ask_about_keys(inquiry);
	else
		ask_about_policies(inquiry, from, to);
	if (is_of_ssh && cause != CAUSE_WORKER_NAME_UNRESOLVED)
		ask_about_sshd(inquiry, to);
	const char *sidecar = to.spec ? injected_sidecar(to.spec) : NULL;
	sidecar = sidecar || !from.spec ? sidecar : injected_sidecar(from.spec);
	if (sidecar && !(failure->run.signature->traits & FROM_SSHD))
		note_circumstance(inquiry, (struct circumstance){HAS_SIDECAR, .name = sidecar});
	if (cause != CAUSE_SSH_REFUSED &&
	    inquiry->world->snapshot->shelves[KIND_NETWORK_POLICY].why_unread)
		note_circumstance(inquiry, (struct circumstance){.kind = POLICIES_ARE_UNREAD});
}
