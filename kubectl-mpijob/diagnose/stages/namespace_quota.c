#include "kubectl-mpijob/diagnose/stages/namespace_quota.h"

#include <inttypes.h>

#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "rules/operator/derive.h"

void add_unstated_cause(struct findings *findings, const struct refusal *refusal,
                        const struct hold *hold)
{
	struct cause *cause = add_cause(
		findings, refusal, "ResourceQuota \"%s\" limits %s, and a %s container does not set it",
		refusal->object.name, hold->name,
		derive_role_name(findings->arena, findings->job_state->job, hold->role));
	add_remedy(findings, cause, BY_OWNER,
	           "set %s on every container, init containers too, and submit it again", hold->name);
}

/* Unrounded, as a quota shows it. */
static const char *exact_text(struct findings *findings, const struct shortage *shortage,
                              double units)
{
	return quantity_text(findings->arena, shortage->resource, quantity_of_units(units));
}

static struct remedy *propose_raising(struct findings *findings, struct cause *cause,
                                      const struct shortage *shortage, const struct hold *hold)
{
	const char *enough =
		exact_text(findings, shortage, shortage->limit + shortage_lacking(shortage));
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR,
	                                   "raise %s in the quota to %s", hold->name, enough);
	add_edit(findings, remedy, EDIT_PATCH, &hold->quota->quota->meta,
	         pointer_below(findings->arena, "/spec/hard", hold->name),
	         node_new_string(findings->arena, enough));
	return remedy;
}

void add_object_quota_cause(struct findings *findings, const struct refusal *refusal,
                            const struct hold *hold)
{
	struct cause *cause =
		add_cause(findings, refusal,
	              "mpi-operator creates one of \"%s\" for it, and ResourceQuota \"%s\" has no room",
	              hold->name, refusal->object.name);
	note_back_off(findings, cause);
	propose_raising(findings, cause, &refusal->shortage, hold);
}

void add_quota_cause(struct findings *findings, const struct refusal *refusal,
                     const struct hold *hold)
{
	const struct shortage *shortage = &refusal->shortage;
	bool never = shortage_never_fits(shortage);
	struct cause *cause = add_cause(
		findings, refusal,
		never ? "it needs %s and ResourceQuota \"%s\" allows %s"
			  : "it needs %s and ResourceQuota \"%s\" has %s free",
		say_amount(findings, shortage->resource, shortage->wanted), refusal->object.name,
		say_units(findings, shortage->resource, never ? shortage->limit : shortage->free));
	cause->heading = say(findings, "the quota lets in %zu of its %" PRId64 " pods",
	                     findings->job_state->tasks.count, job_pod_count(findings->job_state->job));
	table_row(findings->arena, &cause->table, "resource", "job", "others", "hard", NULL);
	table_row(findings->arena, &cause->table, hold->name,
	          exact_text(findings, shortage, shortage->wanted),
	          exact_text(findings, shortage, shortage->used),
	          exact_text(findings, shortage, shortage->limit),
	          say(findings, "%s short", exact_text(findings, shortage, shortage_lacking(shortage))),
	          NULL);
	if (!findings->in_depth)
		return;
	note_back_off(findings, cause);
	edit_retry(findings, propose_raising(findings, cause, shortage, hold));
	propose_shrinking(findings, cause, shortage->wanted, shortage->free);
}
