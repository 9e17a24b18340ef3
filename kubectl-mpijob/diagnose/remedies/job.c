#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "core/objects/runtimes.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/model/requests.h"
#include "rules/operator/derive.h"
#include "rules/operator/installation.h"

static bool follows_edits(struct findings *findings, const char *field)
{
	const struct job *job = findings->job_state->job;
	const struct controller *controller = controller_of(findings->world, job);
	if (job->type->editing.live_fields)
		return text_among(field, job->type->editing.live_fields);
	return text_among(field, "minAvailable minResources queue") &&
	       operator_has(controller->project, controller->release,
	                    text_equal(field, "queue") ? REWRITES_GROUP_QUEUE : REWRITES_GROUP);
}

/* The rest of its group is worked out from the pods. */
static void edit_policy_of_runtime(struct findings *findings, struct remedy *remedy,
                                   const char *field, const struct node *value)
{
	const struct job *job = findings->job_state->job;
	const char *pointer;
	if (!text_equal(field, "queue") || !node_string(value))
		return;
	value = job->type->runtime->queue_patch(findings->arena,
	                                        controller_of(findings->world, job)->release,
	                                        node_string(value), &pointer);
	add_edit(findings, remedy, EDIT_RESUBMIT, &job->meta, pointer, value);
}

void edit_policy(struct findings *findings, struct remedy *remedy, const char *field,
                 const struct node *value)
{
	const struct job *job = findings->job_state->job;
	if (job->type->runtime) {
		edit_policy_of_runtime(findings, remedy, field, value);
		return;
	}
	add_edit(findings, remedy, value && follows_edits(findings, field) ? EDIT_PATCH : EDIT_RESUBMIT,
	         &job->meta, pointer_below(findings->arena, job->policy.pointer, field), value);
}

void edit_template(struct findings *findings, struct remedy *remedy, const struct role *role,
                   const char *pointer, const struct node *value)
{
	add_edit(findings, remedy, EDIT_RESUBMIT, findings->job_state->subject,
	         say(findings, "%s/template%s", role->pointer, pointer), value);
}

void edit_flags(struct findings *findings, struct remedy *remedy,
                const struct deployment *deployment, const char *flag)
{
	add_edit(
		findings, remedy, EDIT_PATCH, &deployment->meta,
		say(findings, "/spec/template/spec/containers/%zu/args/-", deployment->container_index),
		node_new_string(findings->arena, flag));
	remedy->is_unverifiable = true;
}

void note_back_off(struct findings *findings, struct cause *cause)
{
	const struct job_state *job_state = findings->job_state;
	if (job_state->job && job_project(job_state->job) == PROJECT_MPI_OPERATOR &&
	    !job_state->subject->proposed)
		add_detail(findings, cause,
		           "mpi-operator backs off after each refusal, so a fix can take up to 17 minutes "
		           "to act; a job with a new name does not wait");
}

void edit_retry(struct findings *findings, struct remedy *remedy)
{
	const struct job_state *job_state = findings->job_state;
	if (job_state->job && job_state->job->type->editing.retries_when_touched &&
	    !job_state->subject->proposed)
		add_edit(findings, remedy, EDIT_RETRY, job_state->subject, NULL, NULL);
}

struct node *quantity_value(struct findings *findings, const char *resource, double units)
{
	/* Only cpu comes in fractions, and nobody wants to read an exact count of bytes. */
	double step = text_ends(resource, "cpu")                      ? 0.001
	              : resource_is_bytes(resource) && units > 0x1p20 ? 0x1p20
	                                                              : 1;
	return node_new_string(findings->arena,
	                       quantity_text(findings->arena, resource,
	                                     quantity_of_units(ceil(units / step - 1e-6) * step)));
}

void propose_start(struct findings *findings, struct cause *cause,
                   const struct deployment *deployment)
{
	if (deployment->replicas) {
		add_remedy(findings, cause, BY_ADMINISTRATOR, "find out why its pod is not ready")
			->command = command_on(findings->question, "logs", &deployment->meta);
		return;
	}
	add_remedy(findings, cause, BY_ADMINISTRATOR, "start it; it is scaled to 0")->command = say(
		findings, "%s --replicas 1", command_on(findings->question, "scale", &deployment->meta));
}

void propose_lint(struct findings *findings, struct cause *cause, const char *hint)
{
	const struct object *job = findings->job_state->subject;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER, "correct the job and submit it again: %s",
	               text_or(hint, "see lint"));
	if (job->proposed || !findings->job_state->job)
		return;
	const struct object *runtime =
		snapshot_runtime(findings->world->snapshot, findings->job_state->job);
	const char *get = say(findings, "%s -o yaml", command_on(findings->question, "get", job));
	if (runtime)
		get = say(findings, "{ %s; echo ---; %s -o yaml; }", get,
		          command_on(findings->question, "get", runtime));
	remedy->command = say(findings, "%s | kubectl mpijob lint -", get);
}

bool edit_ranks(struct findings *findings, struct remedy *remedy, int64_t replicas, int64_t count)
{
	const struct job *job = findings->job_state->job;
	const struct role *launcher = job_role(job, job->type->launch.launcher);
	const struct node *root = launcher ? object_tree(findings->arena, &job->meta) : NULL;
	const struct node *container = node_at_pointer(
		root, say(findings, "%s/template/spec/containers/0", launcher ? launcher->pointer : ""));
	int64_t hosts = replicas + job->launcher_is_worker, ranks;
	EACH_CHILD(list, container) {
		EACH_CHILD(word, text_among(list->key, "command args") ? list : NULL) {
			if (!text_among(node_string(word), RANK_COUNT_FLAGS) ||
			    !text_to_integer(node_string(word->next), &ranks) || ranks % hosts)
				continue;
			add_edit(
				findings, remedy, EDIT_RESUBMIT, &job->meta,
				node_pointer(findings->arena, word->next),
				node_new_string(findings->arena, say(findings, "%" PRId64,
			                                         ranks / hosts * (hosts - replicas + count))));
			return true;
		}
	}
	return false;
}

/* An earlier step of the same fix may have shrunk the role already. */
static int64_t replicas_as_asked(const struct findings *findings, const struct role *role)
{
	const struct object *asked = findings->question->asked;
	const struct role *original =
		asked && kind_is_job(asked->kind) ? job_role(AS(job, asked), role->name) : NULL;
	return (original ? original : role)->replicas;
}

bool edit_replicas(struct findings *findings, struct remedy *remedy, const struct role *role,
                   int64_t *count)
{
	struct arena *arena = findings->arena;
	const struct job *job = findings->job_state->job;
	const struct job_editing *editing = &job->type->editing;
	count_change_list changes = {0};
	if (editing->count_field)
		PUSH(arena, changes,
		     (struct count_change){pointer_below(arena, role->pointer, editing->count_field),
		                           *count});
	else if (editing->resize)
		changes = editing->resize(arena, job, role, count);
	EACH(change, changes)
		add_edit(findings, remedy, EDIT_RESUBMIT, &job->meta, change.pointer,
		         node_new_integer(arena, change.count));
	return changes.count && *count > 0;
}

void propose_fewer_pods(struct findings *findings, struct cause *cause, const struct role *role,
                        int64_t fewer)
{
	const struct job *job = findings->job_state->job;
	if (!job || !role || fewer < 1 || fewer >= role->replicas)
		return;
	struct arena *arena = findings->arena;
	struct remedy remedy = {.actor = BY_OWNER, .is_guess = true};
	if (!edit_replicas(findings, &remedy, role, &fewer))
		return;
	int64_t pods = job_pod_count(job) - role->replicas + fewer;
	if (role->min_available > fewer)
		add_edit(findings, &remedy, EDIT_RESUBMIT, &job->meta,
		         say(findings, "%s/minAvailable", role->pointer), node_new_integer(arena, fewer));
	if (job->policy.min_available > pods)
		edit_policy(findings, &remedy, "minAvailable", node_new_integer(arena, pods));
	if (job->policy.min_resources.items)
		edit_policy(findings, &remedy, "minResources", NULL);
	bool keeps_ranks = edit_ranks(findings, &remedy, role->replicas, fewer);
	remedy.summary =
		say(findings, "submit it again with %" PRId64 " of its %" PRId64 " %s pods%s", fewer,
	        replicas_as_asked(findings, role), derive_role_name(arena, job, role),
	        keeps_ranks ? "" : ", if the program can run on fewer");
	PUSH(arena, cause->remedies, remedy);
}

void propose_shrinking(struct findings *findings, struct cause *cause, double wanted, double units)
{
	const struct job *job = findings->job_state->job;
	const struct role *largest = NULL;
	double each = 0;
	for (size_t i = 0; job && i < job->roles.count; i++) {
		const struct role *role = &job->roles.items[i];
		double one = quantity_real(
			resources_get(pod_requests(findings->arena, role->spec), cause->resource));
		if (one > 0 &&
		    (!largest || one * (double)role->replicas > each * (double)largest->replicas)) {
			largest = role;
			each = one;
		}
	}
	double excess = largest ? ceil((wanted - units) / each - 1e-9) : 0;
	if (largest && excess > 0 && excess < (double)largest->replicas)
		propose_fewer_pods(findings, cause, largest, largest->replicas - (int64_t)excess);
}

void propose_true_minimum(struct findings *findings, struct cause *cause)
{
	const struct job *job = findings->job_state->job;
	if (!job || job->own_group || !cause->resource)
		return;
	quantity needed = resources_get(job_demand(findings->arena, job), cause->resource);
	if (resources_get(job->policy.min_resources, cause->resource) > needed)
		edit_policy(findings,
		            add_remedy(findings, cause, BY_OWNER,
		                       "remove minResources, which asks for more than the pods do"),
		            "minResources", NULL);
}

void propose_gang_scheduling(struct findings *findings, struct cause *cause)
{
	const struct job *job = findings->job_state->job;
	const struct controller *controller = controller_of(findings->world, job);
	if (job->policy.queue) {
		struct remedy *remedy = add_remedy(
			findings, cause, BY_OWNER,
			"submit it again with the queue named on each pod template, which gives no gang");
		EACH_AT(role, job->roles) {
			edit_template(
				findings, remedy, role,
				pointer_below(findings->arena, "/metadata/annotations", VOLCANO_QUEUE_ANNOTATION),
				node_new_string(findings->arena, job->policy.queue));
			if (text_empty(role->spec->scheduler_name))
				edit_template(findings, remedy, role, "/spec/schedulerName",
				              node_new_string(findings->arena, "volcano"));
		}
	}
	bool is_on_now = controller->deployment && controller->gang >= GANG_VOLCANO;
	struct remedy *remedy =
		is_on_now ? add_remedy(findings, cause, BY_OWNER,
	                           "submit it again, now that the operator has its gang flag")
				  : add_remedy(findings, cause, BY_ADMINISTRATOR,
	                           "start %s with %s, and once it has restarted submit the job again",
	                           controller->name, controller_gang_flag(controller));
	if (is_on_now)
		add_edit(findings, remedy, EDIT_RESUBMIT, &job->meta, NULL, NULL);
	else if (controller->deployment)
		edit_flags(findings, remedy, controller->deployment, controller_gang_flag(controller));
}
