#include "rules/operator/children.h"

#include <inttypes.h>

#include "core/text.h"
#include "rules/operator/derive.h"

static struct hold check_write(struct world *world, const struct work *work,
                               struct api_request request)
{
	if (work->waived & WAIVE_WEBHOOK)
		return (struct hold){0};
	struct webhook_refusal refusal =
		webhook_refusal(world->snapshot, world->dead_webhooks, request);
	return (struct hold){.reason = refusal.by ? HOLD_WEBHOOK_DOWN : HOLD_NONE, .webhook = refusal};
}

struct hold check_job_write(struct world *world, const struct work *work, const char *operation)
{
	return check_write(world, work, request_on(operation, work->subject));
}

static struct hold check_creation(struct world *world, const struct work *work, enum kind kind,
                                  label_set labels)
{
	if (!world->dead_webhooks.count)
		return (struct hold){0};
	const char *api_version = snapshot_api_version(&world->cycle, world->snapshot, kind);
	return check_write(world, work,
	                   (struct api_request){"CREATE", kind, api_version_suffix(api_version),
	                                        work->namespace, labels});
}

static bool goes_with_withdrawn(const struct world *world, const struct object *child)
{
	EACH(object, world->premises->withdrawn)
		if (object == child || object_is_owned_by(child, object))
			return true;
	return false;
}

static struct hold check_name(const struct world *world, const struct work *work, enum kind kind,
                              const char *name)
{
	const struct object *taken = snapshot_find(world->snapshot, kind, work->namespace, name);
	if (!taken || work->waived & WAIVE_NAMES || goes_with_withdrawn(world, taken) ||
	    (!work->subject->proposed && object_is_owned_by(taken, work->subject)))
		return (struct hold){0};
	return (struct hold){.reason = HOLD_NAME_TAKEN, .namesake = taken};
}

struct hold check_first_children(struct world *world, const struct work *work)
{
	const struct controller *controller = controller_of(world, work->job);
	const char *name = work->subject->name;
	enum gang_scheduler gang = gang_scheduler_of(world, work);
	LIST(struct child {
		enum kind kind;
		const char *name; /* NULL where the controller takes over a namesake */
	}) children = {0};
	bool insists = work->job->api == JOB_MPI_V2;
	if (insists)
		PUSH(&world->cycle, children,
		     (struct child){KIND_SERVICE, operator_has(controller->project, controller->release,
		                                               SERVICE_IS_THE_WORKERS)
		                                      ? arena_printf(&world->cycle, "%s-worker", name)
		                                      : name});
	if (gang >= GANG_VOLCANO && !work_own_gang(work))
		PUSH(&world->cycle, children,
		     (struct child){gang == GANG_VOLCANO ? KIND_POD_GROUP : KIND_COSCHEDULING_GROUP,
		                    insists ? name : NULL});
	if (insists)
		PUSH(&world->cycle, children,
		     (struct child){KIND_BATCH_JOB, arena_printf(&world->cycle, "%s-launcher", name)});
	EACH(child, children) {
		struct hold hold = check_name(world, work, child.kind, child.name);
		bool exists = !work->subject->proposed &&
		              (work->tasks.count ||
		               snapshot_find(world->snapshot, child.kind, work->namespace, child.name));
		if (!hold.reason && !exists)
			hold = check_creation(world, work, child.kind, (label_set){0});
		if (hold.reason)
			return hold;
	}
	return (struct hold){0};
}

struct hold check_role_pods(struct world *world, const struct work *work, const struct task *model)
{
	const struct job *job = work->job;
	const char *stem = arena_printf(&world->cycle, "%s-%s", job->meta.name,
	                                derive_role_name(&world->cycle, job, model->role));
	bool is_launcher = job_is_mpi(job) && text_equal(model->role->name, "Launcher");
	struct hold hold = check_creation(world, work, KIND_POD, model->labels);
	/* A batch Job, mpi-operator's launcher included, gives its pods random names. */
	if (hold.reason || job->api == JOB_BATCH || (is_launcher && job->api == JOB_MPI_V2))
		return hold;
	if (is_launcher)
		return check_name(world, work, KIND_POD, stem);
	for (int64_t i = 0; i < model->role->replicas && !hold.reason; i++)
		hold =
			check_name(world, work, KIND_POD, arena_printf(&world->cycle, "%s-%" PRId64, stem, i));
	return hold;
}
