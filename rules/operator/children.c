#include "rules/operator/children.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "core/jobs/steps.h"
#include "rules/admission/resource_quota.h"
#include "rules/operator/derive.h"

static struct hold check_write(struct world *world, const struct job_state *job_state,
                               struct api_request request)
{
	if (job_state->waived & WAIVE_WEBHOOK)
		return (struct hold){0};
	struct webhook_refusal refusal =
		webhook_refusal(world->snapshot, world->dead_webhooks, request);
	return (struct hold){.reason = refusal.by ? HOLD_WEBHOOK_DOWN : HOLD_NONE, .webhook = refusal};
}

struct hold check_job_write(struct world *world, const struct job_state *job_state,
                            const char *operation)
{
	return check_write(world, job_state, request_on(operation, job_state->subject));
}

static struct hold check_creation(struct world *world, const struct job_state *job_state,
                                  enum kind kind, label_set labels)
{
	if (!world->dead_webhooks.count)
		return (struct hold){0};
	const char *api_version = snapshot_api_version(&world->cycle, world->snapshot, kind);
	return check_write(world, job_state,
	                   (struct api_request){"CREATE", kind, api_version_suffix(api_version),
	                                        job_state->namespace, labels});
}

static bool goes_with_withdrawn(const struct world *world, const struct object *child)
{
	EACH(object, world->premises->withdrawn)
		if (object == child || object_is_owned_by(child, object))
			return true;
	return false;
}

static struct hold check_name(const struct world *world, const struct job_state *job_state,
                              enum kind kind, const char *name)
{
	const struct object *taken = snapshot_find(world->snapshot, kind, job_state->namespace, name);
	if (!taken || job_state->waived & WAIVE_NAMES || goes_with_withdrawn(world, taken) ||
	    (!job_state->subject->proposed && object_is_owned_by(taken, job_state->subject)))
		return (struct hold){0};
	return (struct hold){.reason = HOLD_NAME_TAKEN, .namesake = taken};
}

struct hold check_first_children(struct world *world, const struct job_state *job_state)
{
	const struct controller *controller = controller_of(world, job_state->job);
	const struct job_type *type = job_state->job->type;
	const char *name = job_state->subject->name;
	enum gang_scheduler gang = gang_scheduler_of(world, job_state);
	LIST(struct child {
		enum kind kind;
		const char *name; /* NULL where the controller takes over a namesake */
	}) children = {0};
	bool insists = type->refuses_namesakes;
	if (insists)
		PUSH(&world->cycle, children,
		     (struct child){KIND_SERVICE, operator_has(controller->project, controller->release,
		                                               SERVICE_IS_THE_WORKERS)
		                                      ? arena_printf(&world->cycle, "%s-worker", name)
		                                      : name});
	if (gang >= GANG_VOLCANO && !job_own_gang(job_state))
		PUSH(&world->cycle, children,
		     (struct child){gang == GANG_VOLCANO ? KIND_POD_GROUP : KIND_COSCHEDULING_GROUP,
		                    insists ? name : NULL});
	if (type->child)
		PUSH(&world->cycle, children,
		     (struct child){kind_of_type(type->child),
		                    job_child_name(&world->cycle, job_state->job)});
	EACH(child, children) {
		struct hold hold = check_name(world, job_state, child.kind, child.name);
		bool exists = !job_state->subject->proposed &&
		              (job_state->tasks.count || snapshot_find(world->snapshot, child.kind,
		                                                       job_state->namespace, child.name));
		if (!hold.reason && !exists)
			hold = check_creation(world, job_state, child.kind, (label_set){0});
		if (hold.reason)
			return hold;
	}
	return (struct hold){0};
}

/* Of this step and those before it that have been reached. */
static int64_t count_unmade_jobs(struct world *world, const struct job_state *job_state,
                                 const struct role *last)
{
	const struct job *job = job_state->job;
	int64_t count = 0;
	for (const struct role *role = job->roles.items; role <= last; role++)
		for (int64_t i = 0; i < LESSER(role->copies, MOST_PREDICTED_PODS); i++)
			count += !snapshot_step_job(&world->cycle, world->snapshot, job, role, i);
	return count;
}

static struct hold check_step_jobs(struct world *world, const struct job_state *job_state,
                                   const struct task *model)
{
	enum kind kind = kind_of_type(step_job_type());
	const struct object *first =
		snapshot_step_job(&world->cycle, world->snapshot, job_state->job, model->role, 0);
	const struct job_state *holder = first ? world_job_of(world, first) : NULL;
	if (holder && holder != job_state && !holder->ended && !(job_state->waived & WAIVE_NAMES) &&
	    !(first->owner && text_equal(first->owner->name, job_state->subject->name)))
		return (struct hold){.reason = HOLD_NAME_TAKEN, .namesake = first};
	EACH_AT(account, world_tenancy(world, job_state->namespace)->quotas) {
		const struct amount *hard = resources_find(account->quota->hard, "count/jobs.batch");
		if (!hard || job_state->waived & WAIVE_QUOTA ||
		    !snapshot_covers(world->snapshot, kind, job_state->namespace))
			continue;
		int64_t unmade = count_unmade_jobs(world, job_state, model->role);
		if (unmade && quota_refuses(hard, resources_get(account->quota->used, hard->name),
		                            unmade * QUANTITY_ONE))
			return (struct hold){.reason = HOLD_OBJECT_QUOTA, .name = hard->name, .quota = account};
	}
	return first ? (struct hold){0} : check_creation(world, job_state, kind, model->labels);
}

struct hold check_role_pods(struct world *world, const struct job_state *job_state,
                            const struct task *model)
{
	const struct job *job = job_state->job;
	const char *stem = arena_printf(&world->cycle, "%s-%s", job->meta.name,
	                                derive_role_name(&world->cycle, job, model->role));
	struct hold hold = check_creation(world, job_state, KIND_POD, model->labels);
	if (!hold.reason && job->type->has_steps)
		hold = check_step_jobs(world, job_state, model);
	if (hold.reason || role_runs_as_batch_job(job, model->role))
		return hold;
	if (role_is_launcher(job, model->role))
		return check_name(world, job_state, KIND_POD, stem);
	for (int64_t i = 0; i < model->role->replicas && !hold.reason; i++)
		hold = check_name(world, job_state, KIND_POD,
		                  arena_printf(&world->cycle, "%s-%" PRId64, stem, i));
	return hold;
}
