#include "kubectl-mpijob/diagnose/namespace_quota.h"

#include <inttypes.h>

#include "kubectl-mpijob/diagnose/holders.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/operator/derive.h"
#include "rules/operator/quota.h"

struct cause *add_unstated_cause(struct inquiry *inquiry, const struct hold *hold)
{
	const struct object *quota = &hold->quota->quota->meta;
	struct cause *cause =
		add_cause(inquiry, CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR,
	              object_reference(inquiry->arena, quota), quota_resource(hold->name),
	              "ResourceQuota \"%s\" limits %s, and a %s container does not set it", quota->name,
	              hold->name, derive_role_name(inquiry->arena, inquiry->work->job, hold->role));
	add_remedy(inquiry, cause, BY_OWNER,
	           "set %s on every container, init containers too, and submit it again", hold->name);
	return cause;
}

struct cause *add_object_quota_cause(struct inquiry *inquiry, const struct hold *hold)
{
	struct arena *arena = inquiry->arena;
	const struct resource_quota *quota = hold->quota->quota;
	const char *enough =
		quantity_text(arena, hold->name, resources_get(quota->used, hold->name) + QUANTITY_ONE);
	struct cause *cause =
		add_cause(inquiry, CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR,
	              object_reference(arena, &quota->meta), hold->name,
	              "mpi-operator creates one of \"%s\" for it, and ResourceQuota \"%s\" has no room",
	              hold->name, quota->meta.name);
	/* Other jobs' objects stay until those jobs are deleted, not until they end. */
	cause->is_permanent = true;
	note_back_off(inquiry, cause);
	add_edit(inquiry,
	         add_remedy(inquiry, cause, BY_ADMINISTRATOR, "raise %s in the quota to %s", hold->name,
	                    enough),
	         EDIT_PATCH, &quota->meta, pointer_below(arena, "/spec/hard", hold->name),
	         node_new_string(arena, enough));
	return cause;
}

/* What the whole job takes of one name of the quota, and what its pods that exist take. */
static void measure_job(struct inquiry *inquiry, const struct resource_quota *quota,
                        const char *name, quantity *whole, quantity *own)
{
	struct world *world = inquiry->world;
	const struct work *work = inquiry->work;
	*own = 0;
	EACH(task, work->tasks)
		if ((task->state == TASK_PENDING || task_holds_room(task)) &&
		    quota_applies(&world->cycle, quota, task->shape->spec))
			*own += resources_get(shape_quota_usage(world, task->shape), name);
	*whole = *own;
	EACH_AT(role, work->job->roles) {
		struct pod_shape *shape = predicted_shape(world, work, role);
		if (quota_applies(&world->cycle, quota, shape->spec))
			*whole += resources_get(shape_quota_usage(world, shape), name) *
			          work_missing_pods(work, role);
	}
}

static struct tally *holders_of_quota(struct inquiry *inquiry, const struct hold *hold)
{
	struct world *world = inquiry->world;
	const resources *hard = &hold->quota->quota->hard;
	struct tally *tally;
	if (!shared_tally(inquiry, hold->quota, (int)(resources_find(*hard, hold->name) - hard->items),
	                  &tally))
		return tally;
	EACH(task, inquiry->work->tenancy->tasks)
		if ((task->state == TASK_PENDING || task_holds_room(task)) &&
		    quota_applies(&world->cycle, hold->quota->quota, task->shape->spec))
			tally_add(
				inquiry, tally, task->work,
				quantity_real(resources_get(shape_quota_usage(world, task->shape), hold->name)));
	return tally;
}

struct cause *add_quota_cause(struct inquiry *inquiry, const struct hold *hold)
{
	struct arena *arena = inquiry->arena;
	const struct resource_quota *quota = hold->quota->quota;
	const char *resource = quota_resource(hold->name);
	quantity whole, own, hard = resources_get(quota->hard, hold->name);
	measure_job(inquiry, quota, hold->name, &whole, &own);
	quantity others = GREATER(resources_get(hold->quota->used, hold->name) - own, 0);
	struct cause *cause = add_cause(
		inquiry, CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR, object_reference(arena, &quota->meta),
		resource,
		whole > hard ? "it needs %s and ResourceQuota \"%s\" allows %s"
					 : "it needs %s and ResourceQuota \"%s\" has %s free",
		say_amount(inquiry, resource, quantity_real(whole)), quota->meta.name,
		say_number(inquiry, resource, quantity_real(whole > hard ? hard : hard - others)));
	cause->is_permanent = whole > hard;
	cause->heading = say(inquiry, "the quota lets in %zu of its %" PRId64 " pods",
	                     inquiry->work->tasks.count, job_pod_count(inquiry->work->job));
	table_row(arena, &cause->table, "resource", "job", "others", "hard", NULL);
	table_row(arena, &cause->table, hold->name, quantity_text(arena, resource, whole),
	          quantity_text(arena, resource, others), quantity_text(arena, resource, hard),
	          say(inquiry, "%s short", quantity_text(arena, resource, whole + others - hard)),
	          NULL);
	name_holders(inquiry, cause, holders_of_quota(inquiry, hold));
	if (!inquiry->in_depth)
		return cause;
	note_back_off(inquiry, cause);
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "raise %s in the quota to %s", hold->name,
	               quantity_text(arena, resource, whole + others));
	add_edit(inquiry, remedy, EDIT_PATCH, &quota->meta,
	         pointer_below(arena, "/spec/hard", hold->name),
	         node_new_string(arena, quantity_text(arena, resource, whole + others)));
	edit_retry(inquiry, remedy);
	propose_shrinking(inquiry, cause, quantity_real(whole), quantity_real(hard - others));
	return cause;
}
