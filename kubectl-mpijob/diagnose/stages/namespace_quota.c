#include "kubectl-mpijob/diagnose/stages/namespace_quota.h"

#include <inttypes.h>

#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/admission/resource_quota.h"
#include "rules/operator/derive.h"

struct cause *add_unstated_cause(struct findings *findings, const struct hold *hold)
{
	const struct object *quota = &hold->quota->quota->meta;
	struct cause *cause = add_cause(
		findings, CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR, object_reference(findings->arena, quota),
		quota_resource(hold->name),
		"ResourceQuota \"%s\" limits %s, and a %s container does not set it", quota->name,
		hold->name, derive_role_name(findings->arena, findings->job_state->job, hold->role));
	add_remedy(findings, cause, BY_OWNER,
	           "set %s on every container, init containers too, and submit it again", hold->name);
	return cause;
}

struct cause *add_object_quota_cause(struct findings *findings, const struct hold *hold)
{
	struct arena *arena = findings->arena;
	const struct resource_quota *quota = hold->quota->quota;
	const char *enough =
		quantity_text(arena, hold->name, resources_get(quota->used, hold->name) + QUANTITY_ONE);
	struct cause *cause =
		add_cause(findings, CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR,
	              object_reference(arena, &quota->meta), hold->name,
	              "mpi-operator creates one of \"%s\" for it, and ResourceQuota \"%s\" has no room",
	              hold->name, quota->meta.name);
	/* Other jobs' objects stay until those jobs are deleted, not until they end. */
	cause->is_permanent = true;
	note_back_off(findings, cause);
	add_edit(findings,
	         add_remedy(findings, cause, BY_ADMINISTRATOR, "raise %s in the quota to %s",
	                    hold->name, enough),
	         EDIT_PATCH, &quota->meta, pointer_below(arena, "/spec/hard", hold->name),
	         node_new_string(arena, enough));
	return cause;
}

/* What the whole job takes of one name of the quota, and what its pods that exist take. */
static void measure_job(struct findings *findings, const struct resource_quota *quota,
                        const char *name, quantity *whole, quantity *own)
{
	struct world *world = findings->world;
	const struct job_state *job_state = findings->job_state;
	*own = 0;
	EACH(task, job_state->tasks)
		if ((task->state == TASK_PENDING || task_holds_room(task)) &&
		    quota_applies(&world->cycle, quota, task->shape->spec))
			*own += resources_get(shape_quota_usage(world, task->shape), name);
	*whole = *own;
	EACH_AT(role, job_state->job->roles) {
		struct pod_shape *shape = predicted_shape(world, job_state, role);
		if (quota_applies(&world->cycle, quota, shape->spec))
			*whole += resources_get(shape_quota_usage(world, shape), name) *
			          job_missing_pods(job_state, role);
	}
}

static struct tally *holders_of_quota(struct findings *findings, const struct hold *hold)
{
	struct world *world = findings->world;
	const resources *hard = &hold->quota->quota->hard;
	struct tally *tally;
	if (!shared_tally(findings, hold->quota, (int)(resources_find(*hard, hold->name) - hard->items),
	                  &tally))
		return tally;
	EACH(task, findings->job_state->tenancy->tasks)
		if ((task->state == TASK_PENDING || task_holds_room(task)) &&
		    quota_applies(&world->cycle, hold->quota->quota, task->shape->spec))
			tally_add(
				findings, tally, task->job_state,
				quantity_real(resources_get(shape_quota_usage(world, task->shape), hold->name)));
	return tally;
}

struct cause *add_quota_cause(struct findings *findings, const struct hold *hold)
{
	struct arena *arena = findings->arena;
	const struct resource_quota *quota = hold->quota->quota;
	const char *resource = quota_resource(hold->name);
	quantity whole, own, hard = resources_get(quota->hard, hold->name);
	measure_job(findings, quota, hold->name, &whole, &own);
	quantity others = GREATER(resources_get(hold->quota->used, hold->name) - own, 0);
	struct cause *cause = add_cause(
		findings, CAUSE_NAMESPACE_QUOTA, STAGE_OPERATOR, object_reference(arena, &quota->meta),
		resource,
		whole > hard ? "it needs %s and ResourceQuota \"%s\" allows %s"
					 : "it needs %s and ResourceQuota \"%s\" has %s free",
		say_amount(findings, resource, quantity_real(whole)), quota->meta.name,
		say_number(findings, resource, quantity_real(whole > hard ? hard : hard - others)));
	cause->is_permanent = whole > hard;
	cause->heading = say(findings, "the quota lets in %zu of its %" PRId64 " pods",
	                     findings->job_state->tasks.count, job_pod_count(findings->job_state->job));
	table_row(arena, &cause->table, "resource", "job", "others", "hard", NULL);
	table_row(arena, &cause->table, hold->name, quantity_text(arena, resource, whole),
	          quantity_text(arena, resource, others), quantity_text(arena, resource, hard),
	          say(findings, "%s short", quantity_text(arena, resource, whole + others - hard)),
	          NULL);
	name_holders(findings, cause, holders_of_quota(findings, hold));
	if (!findings->in_depth)
		return cause;
	note_back_off(findings, cause);
	struct remedy *remedy =
		add_remedy(findings, cause, BY_ADMINISTRATOR, "raise %s in the quota to %s", hold->name,
	               quantity_text(arena, resource, whole + others));
	add_edit(findings, remedy, EDIT_PATCH, &quota->meta,
	         pointer_below(arena, "/spec/hard", hold->name),
	         node_new_string(arena, quantity_text(arena, resource, whole + others)));
	edit_retry(findings, remedy);
	propose_shrinking(findings, cause, quantity_real(whole), quantity_real(hard - others));
	return cause;
}
