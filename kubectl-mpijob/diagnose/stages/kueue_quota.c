#include "kubectl-mpijob/diagnose/stages/kueue_quota.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "rules/admission/limit_range.h"
#include "rules/kueue/pods.h"
#include "rules/operator/derive.h"

enum { MOST_FLAVORS = 3 };

const char *kueue_heading(const struct findings *findings)
{
	const struct kueue *kueue = findings->world->kueue;
	return kueue->release_is_known
	           ? say(findings, KUEUE_NAME " %s", version_text(findings->arena, kueue->release))
	           : KUEUE_NAME;
}

const char *pod_set_word(const struct findings *findings, const struct role *role)
{
	return findings->job_state->job
	           ? derive_role_name(findings->arena, findings->job_state->job, role)
	           : role->name;
}

struct table quota_table(struct findings *findings, quota_row_list rows, bool only_short)
{
	struct arena *arena = findings->arena;
	struct table table = {0};
	table_row(arena, &table, "resource", "flavor", "job", "in use", "nominal", "free", "at most",
	          NULL);
	EACH_AT(row, rows) {
		if (only_short && !row->is_short)
			continue;
		const struct shortage *shortage = &row->shortage;
		const double columns[] = {shortage->wanted, shortage->used,
		                          quantity_real(row->cell->nominal), shortage->free,
		                          shortage->limit};
		table_row(arena, &table, shortage->resource, row->cell->flavor, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			table_amount(arena, &table, shortage->resource, columns[i]);
		if (row->is_short)
			table_cell(arena, &table,
			           say(findings, "%s short",
			               say_number(findings, shortage->resource, shortage_lacking(shortage))));
	}
	return table;
}

static struct cause *lack_quota(struct findings *findings, const struct refusal *refusal,
                                const struct workload_state *workload_state)
{
	const struct assignment *assignment = &workload_state->assignment;
	const struct shortage *shortage = &refusal->shortage;
	bool never = assignment->fit == QUOTA_NEVER_FITS;
	struct cause *cause = add_cause(
		findings, refusal,
		never ? "it needs %s and ClusterQueue \"%s\" can have at most %s"
			  : "it needs %s and ClusterQueue \"%s\" has %s free",
		say_amount(findings, shortage->resource, shortage->wanted), workload_state->queue->name,
		say_units(findings, shortage->resource, never ? shortage->limit : shortage->free));
	cause->table =
		quota_table(findings, quota_rows(&findings->world->cycle, assignment->claims, false), true);
	if (!never)
		was_read(findings, &findings->diagnosis->unread, KIND_WORKLOAD, true);
	if (own_quota_is_lent(assignment))
		add_detail(findings, cause, "its own quota is lent to cohort \"%s\"%s",
		           workload_state->queue->parent->name,
		           workload_state->queue->object->reclaim_within_cohort
		               ? ""
		               : ", and reclaimWithinCohort is Never");
	return cause;
}

/* The job's own template, since a Workload's may have the defaults filled in. */
static const struct pod_spec *written_spec(const struct findings *findings, const struct role *role)
{
	const struct role *own = role_of_pod_set(findings->job_state->job, role);
	return (own ? own : role)->spec;
}

static struct cause *lack_cover(struct findings *findings, const struct refusal *refusal,
                                const struct workload_state *workload_state)
{
	const struct world *world = findings->world;
	const struct assignment *assignment = &workload_state->assignment;
	const char *role = pod_set_word(findings, assignment->role), *resource = assignment->resource;
	const struct pod_spec *spec = written_spec(findings, assignment->role);
	const struct limit_range *range =
		resource ? limit_range_adding(findings->arena, world->snapshot,
	                                  findings->job_state->namespace, spec, resource)
				 : NULL;
	struct cause *cause =
		add_cause(findings, refusal, "%s %s, which ClusterQueue \"%s\" does not cover",
	              range ? say(findings, "LimitRange \"%s\" gives its %s pods a request of",
	                          range->meta.name, role)
	                    : say(findings, "its %s pods ask for", role),
	              resource, workload_state->queue->name);
	if (range)
		add_remedy(findings, cause, BY_ADMINISTRATOR, "take %s out of the LimitRange", resource)
			->command = command_on(findings->question, "edit", &range->meta);
	else
		add_remedy(findings, cause, BY_OWNER, "submit it again without %s", resource);
	return cause;
}

static struct cause *lack_flavor(struct findings *findings, const struct refusal *refusal,
                                 const struct assignment *assignment)
{
	return add_cause(findings, refusal, "its %s pod cannot use flavor \"%s\": %s",
	                 pod_set_word(findings, assignment->role), assignment->flavor->meta.name,
	                 assignment->mismatch);
}

static void note_unlisted_flavors(struct findings *findings, struct cause *cause,
                                  const struct workload_state *workload_state)
{
	unlisted_flavor_list flavors = unlisted_flavors(findings->world, workload_state);
	flavors.count = LESSER(flavors.count, MOST_FLAVORS);
	EACH_AT(flavor, flavors) {
		add_detail(findings, cause,
		           "cohort \"%s\" has %s idle in flavor \"%s\", as in %s, but a queue borrows only "
		           "in flavors that it lists",
		           workload_state->queue->parent->name,
		           say_amount(findings, flavor->resource, flavor->idle), flavor->lender.flavor,
		           object_title(findings->arena, &flavor->lender.owner->meta));
		if (findings->in_depth && flavor->is_enough)
			propose_listing_flavor(findings, cause, workload_state, flavor->lender.flavor,
			                       flavor->resource);
	}
}

struct cause *add_misfit_cause(struct findings *findings, const struct refusal *refusal,
                               const struct workload_state *workload_state)
{
	struct cause *cause = refusal->cause == CAUSE_RESOURCE_NOT_COVERED
	                          ? lack_cover(findings, refusal, workload_state)
	                      : refusal->cause == CAUSE_FLAVOR_MISMATCH
	                          ? lack_flavor(findings, refusal, &workload_state->assignment)
	                          : lack_quota(findings, refusal, workload_state);
	note_unlisted_flavors(findings, cause, workload_state);
	return cause;
}
