#include "kubectl-mpijob/diagnose/kueue_quota.h"

#include "core/text.h"
#include "kubectl-mpijob/diagnose/cohort_flavors.h"
#include "kubectl-mpijob/diagnose/holders.h"
#include "rules/operator/derive.h"
#include "rules/pod/limit_range.h"

const char *cluster_queue_reference(const struct inquiry *inquiry,
                                    const struct applicant *applicant)
{
	const char *name = applicant->queue         ? applicant->queue->name
	                   : applicant->local_queue ? applicant->local_queue->cluster_queue
	                                            : NULL;
	return name ? reference_to(inquiry, KIND_CLUSTER_QUEUE, name) : NULL;
}

static const char *role_word(const struct inquiry *inquiry, const struct role *role)
{
	return inquiry->work->job ? derive_role_name(inquiry->arena, inquiry->work->job, role)
	                          : role->name;
}

struct table quota_table(struct inquiry *inquiry, claim_list claims, bool is_held)
{
	struct arena *arena = inquiry->arena;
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
			           say(inquiry, "%s short",
			               say_number(inquiry, cell->resource, quantity_real(wanted - free))));
	}
	return table;
}

static struct tally *holders_of_cell(struct inquiry *inquiry, const struct quota_cell *cell)
{
	struct tally *tally;
	if (!shared_tally(inquiry, cell, NO_DIMENSION, &tally))
		return tally;
	EACH(other, inquiry->world->kueue->applicants) {
		EACH_AT(claim, other->held) {
			const struct quota_cell *held = claim->cell;
			/* A peer within what it keeps for itself takes nothing from the cohort. */
			bool competes = held == cell || (quota_root(held->node) == quota_root(cell->node) &&
			                                 text_equal(held->flavor, cell->flavor) &&
			                                 text_equal(held->resource, cell->resource) &&
			                                 held->used > quota_kept(held));
			if (competes)
				tally_add(inquiry, tally, other->work, quantity_real(claim->amount));
		}
	}
	return tally;
}

static struct cause *lack_quota(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct assignment *assignment = &applicant->assignment;
	const struct quota_cell *cell = assignment->short_cell;
	const char *resource = cell->resource;
	bool never = assignment->fit == QUOTA_NEVER_FITS;
	struct cause *cause = add_cause(
		inquiry, CAUSE_KUEUE_QUOTA, STAGE_ADMISSION, cluster_queue_reference(inquiry, applicant),
		resource,
		never ? "it needs %s and ClusterQueue \"%s\" can have at most %s"
			  : "it needs %s and ClusterQueue \"%s\" has %s free",
		say_amount(inquiry, resource, quantity_real(claimed_of(assignment->claims, cell))),
		applicant->queue->name,
		say_number(inquiry, resource,
	               quantity_real(never ? quota_potential(cell) : quota_available(cell))));
	claim_list short_claims = {0};
	EACH(claim, assignment->claims)
		if (claimed_of(assignment->claims, claim.cell) > quota_available(claim.cell))
			PUSH(inquiry->arena, short_claims, claim);
	cause->table = quota_table(inquiry, short_claims, false);
	cause->is_permanent = never && (!cell->parent || !inquiry->world->snapshot->assembled);
	if (!never) {
		was_read(inquiry, &inquiry->diagnosis->unread, KIND_WORKLOAD, true);
		name_holders(inquiry, cause, holders_of_cell(inquiry, cell));
	}
	if (!never && cell->parent &&
	    cell->used + claimed_of(assignment->claims, cell) <= cell->nominal)
		add_detail(
			inquiry, cause, "its own quota is lent to cohort \"%s\"%s", cell->parent->node->name,
			applicant->queue->object->reclaim_within_cohort ? ""
															: ", and reclaimWithinCohort is Never");
	return cause;
}

/* The job's own template, since a Workload's may have the defaults filled in. */
static const struct pod_spec *written_spec(const struct inquiry *inquiry, const struct role *role)
{
	const struct job *job = inquiry->work->job;
	for (size_t i = 0; job && i < job->roles.count; i++)
		if (job->roles.count == 1 || text_equal_ignoring_case(job->roles.items[i].name, role->name))
			return job->roles.items[i].spec;
	return role->spec;
}

static struct cause *lack_cover(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct world *world = inquiry->world;
	const struct assignment *assignment = &applicant->assignment;
	const char *role = role_word(inquiry, assignment->role), *resource = assignment->resource;
	const struct pod_spec *spec = written_spec(inquiry, assignment->role);
	const struct limit_range *range =
		resource ? limit_range_adding(inquiry->arena, world->snapshot, inquiry->work->namespace,
	                                  spec, resource)
				 : NULL;
	struct cause *cause =
		add_cause(inquiry, CAUSE_RESOURCE_NOT_COVERED, STAGE_ADMISSION,
	              cluster_queue_reference(inquiry, applicant), resource,
	              "%s %s, which ClusterQueue \"%s\" does not cover",
	              range ? say(inquiry, "LimitRange \"%s\" gives its %s pods a request of",
	                          range->meta.name, role)
	                    : say(inquiry, "its %s pods ask for", role),
	              resource, applicant->queue->name);
	cause->is_permanent =
		world->kueue->config || (applicant->workload && applicant->workload->requests.count);
	if (range)
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "take %s out of the LimitRange", resource)
			->command = command_on(inquiry->question, "edit", &range->meta);
	else
		add_remedy(inquiry, cause, BY_OWNER, "submit it again without %s", resource);
	return cause;
}

static struct cause *lack_flavor(struct inquiry *inquiry, const struct assignment *assignment)
{
	struct cause *cause =
		add_cause(inquiry, CAUSE_FLAVOR_MISMATCH, STAGE_ADMISSION,
	              object_reference(inquiry->arena, &assignment->flavor->meta), NULL,
	              "its %s pod cannot use flavor \"%s\": %s", role_word(inquiry, assignment->role),
	              assignment->flavor->meta.name, assignment->mismatch);
	cause->is_permanent = true;
	return cause;
}

struct cause *add_misfit_cause(struct inquiry *inquiry, const struct applicant *applicant)
{
	enum flavor_fit fit = applicant->assignment.fit;
	struct cause *cause = fit == RESOURCE_NOT_COVERED ? lack_cover(inquiry, applicant)
	                      : fit == FLAVOR_MISMATCH    ? lack_flavor(inquiry, &applicant->assignment)
	                                                  : lack_quota(inquiry, applicant);
	note_unlisted_flavors(inquiry, cause, applicant);
	return cause;
}
