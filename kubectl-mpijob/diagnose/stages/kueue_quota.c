#include "kubectl-mpijob/diagnose/stages/kueue_quota.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/cohort_flavors.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/admission/limit_range.h"
#include "rules/operator/derive.h"

const char *cluster_queue_reference(const struct findings *findings,
                                    const struct workload_state *workload_state)
{
	const char *name = workload_state->queue         ? workload_state->queue->name
	                   : workload_state->local_queue ? workload_state->local_queue->cluster_queue
	                                                 : NULL;
	return name ? reference_to(findings, KIND_CLUSTER_QUEUE, name) : NULL;
}

static const char *role_word(const struct findings *findings, const struct role *role)
{
	return findings->job_state->job
	           ? derive_role_name(findings->arena, findings->job_state->job, role)
	           : role->name;
}

struct table quota_table(struct findings *findings, claim_list claims, bool is_held)
{
	struct arena *arena = findings->arena;
	struct table table = {0};
	table_row(arena, &table, "resource", "flavor", "job", "in use", "nominal", "free", "at most",
	          NULL);
	EACH_AT(claim, claims) {
		const struct quota_cell *cell = claim->cell;
		if (claimed_of((claim_list){claims.items, (size_t)(claim - claims.items), 0}, cell) ||
		    !claim->amount)
			continue;
		quantity wanted = claimed_of(claims, cell), own = is_held ? wanted : 0;
		quantity free = GREATER(quota_available(cell) + own, 0);
		const quantity columns[] = {wanted, cell->used - own, cell->nominal, free,
		                            quota_potential(cell)};
		table_row(arena, &table, cell->resource, cell->flavor, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			table_amount(arena, &table, cell->resource, quantity_real(columns[i]));
		if (wanted > free)
			table_cell(arena, &table,
			           say(findings, "%s short",
			               say_number(findings, cell->resource, quantity_real(wanted - free))));
	}
	return table;
}

static struct tally *holders_of_cell(struct findings *findings, const struct quota_cell *cell)
{
	struct tally *tally;
	if (!shared_tally(findings, cell, NO_DIMENSION, &tally))
		return tally;
	EACH(other, findings->world->kueue->workload_states) {
		EACH_AT(claim, other->held) {
			const struct quota_cell *held = claim->cell;
			/* A peer within what it keeps for itself takes nothing from the cohort. */
			bool competes = held == cell || (quota_root(held->node) == quota_root(cell->node) &&
			                                 text_equal(held->flavor, cell->flavor) &&
			                                 text_equal(held->resource, cell->resource) &&
			                                 held->used > quota_kept(held));
			if (competes)
				tally_add(findings, tally, other->job_state, quantity_real(claim->amount));
		}
	}
	return tally;
}

static struct cause *lack_quota(struct findings *findings,
                                const struct workload_state *workload_state)
{
	const struct assignment *assignment = &workload_state->assignment;
	const struct quota_cell *cell = assignment->short_cell;
	const char *resource = cell->resource;
	bool never = assignment->fit == QUOTA_NEVER_FITS;
	struct cause *cause = add_cause(
		findings, CAUSE_KUEUE_QUOTA, STAGE_ADMISSION,
		cluster_queue_reference(findings, workload_state), resource,
		never ? "it needs %s and ClusterQueue \"%s\" can have at most %s"
			  : "it needs %s and ClusterQueue \"%s\" has %s free",
		say_amount(findings, resource, quantity_real(claimed_of(assignment->claims, cell))),
		workload_state->queue->name,
		say_number(findings, resource,
	               quantity_real(never ? quota_potential(cell) : quota_available(cell))));
	claim_list short_claims = {0};
	EACH(claim, assignment->claims)
		if (claimed_of(assignment->claims, claim.cell) > quota_available(claim.cell))
			PUSH(findings->arena, short_claims, claim);
	cause->table = quota_table(findings, short_claims, false);
	cause->is_permanent = never && (!cell->parent || !findings->world->snapshot->assembled);
	if (!never) {
		was_read(findings, &findings->diagnosis->unread, KIND_WORKLOAD, true);
		name_holders(findings, cause, holders_of_cell(findings, cell));
	}
	if (!never && cell->parent &&
	    cell->used + claimed_of(assignment->claims, cell) <= cell->nominal)
		add_detail(findings, cause, "its own quota is lent to cohort \"%s\"%s",
		           cell->parent->node->name,
		           workload_state->queue->object->reclaim_within_cohort
		               ? ""
		               : ", and reclaimWithinCohort is Never");
	return cause;
}

/* The job's own template, since a Workload's may have the defaults filled in. */
static const struct pod_spec *written_spec(const struct findings *findings, const struct role *role)
{
	const struct job *job = findings->job_state->job;
	for (size_t i = 0; job && i < job->roles.count; i++)
		if (job->roles.count == 1 || text_equal_ignoring_case(job->roles.items[i].name, role->name))
			return job->roles.items[i].spec;
	return role->spec;
}

static struct cause *lack_cover(struct findings *findings,
                                const struct workload_state *workload_state)
{
	const struct world *world = findings->world;
	const struct assignment *assignment = &workload_state->assignment;
	const char *role = role_word(findings, assignment->role), *resource = assignment->resource;
	const struct pod_spec *spec = written_spec(findings, assignment->role);
	const struct limit_range *range =
		resource ? limit_range_adding(findings->arena, world->snapshot,
	                                  findings->job_state->namespace, spec, resource)
				 : NULL;
	struct cause *cause =
		add_cause(findings, CAUSE_RESOURCE_NOT_COVERED, STAGE_ADMISSION,
	              cluster_queue_reference(findings, workload_state), resource,
	              "%s %s, which ClusterQueue \"%s\" does not cover",
	              range ? say(findings, "LimitRange \"%s\" gives its %s pods a request of",
	                          range->meta.name, role)
	                    : say(findings, "its %s pods ask for", role),
	              resource, workload_state->queue->name);
	cause->is_permanent = world->kueue->config ||
	                      (workload_state->workload && workload_state->workload->requests.count);
	if (range)
		add_remedy(findings, cause, BY_ADMINISTRATOR, "take %s out of the LimitRange", resource)
			->command = command_on(findings->question, "edit", &range->meta);
	else
		add_remedy(findings, cause, BY_OWNER, "submit it again without %s", resource);
	return cause;
}

static struct cause *lack_flavor(struct findings *findings, const struct assignment *assignment)
{
	struct cause *cause =
		add_cause(findings, CAUSE_FLAVOR_MISMATCH, STAGE_ADMISSION,
	              object_reference(findings->arena, &assignment->flavor->meta), NULL,
	              "its %s pod cannot use flavor \"%s\": %s", role_word(findings, assignment->role),
	              assignment->flavor->meta.name, assignment->mismatch);
	cause->is_permanent = true;
	return cause;
}

struct cause *add_misfit_cause(struct findings *findings,
                               const struct workload_state *workload_state)
{
	enum flavor_fit fit = workload_state->assignment.fit;
	struct cause *cause = fit == RESOURCE_NOT_COVERED ? lack_cover(findings, workload_state)
	                      : fit == FLAVOR_MISMATCH
	                          ? lack_flavor(findings, &workload_state->assignment)
	                          : lack_quota(findings, workload_state);
	note_unlisted_flavors(findings, cause, workload_state);
	return cause;
}
