/* The admission stage: where the job stands with Kueue. */

#include <assert.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/inactive_queue.h"
#include "kubectl-mpijob/diagnose/stages/kueue_quota.h"
#include "kubectl-mpijob/diagnose/stages/kueue_topology.h"
#include "kubectl-mpijob/diagnose/stages/protection.h"
#include "kubectl-mpijob/diagnose/stages/provisioning.h"
#include "kubectl-mpijob/diagnose/stages/stages.h"
#include "rules/admission/limit_range.h"
#include "rules/kueue/blind_spots.h"
#include "rules/kueue/protection.h"
#include "rules/kueue/provisioning.h"
#include "rules/kueue/refusals.h"
#include "rules/kueue/reports.h"

static struct cause *inactive_queue(struct findings *findings, const struct refusal *refusal,
                                    const struct workload_state *workload_state)
{
	struct inactivity why = cluster_queue_inactivity(findings->world, workload_state->queue);
	return add_cause(findings, refusal, "ClusterQueue \"%s\" admits nothing: %s",
	                 workload_state->queue->name, inactivity_text(findings->arena, why));
}

static struct cause *behind_another(struct findings *findings, const struct refusal *refusal,
                                    const struct workload_state *workload_state)
{
	const struct workload_state *ahead = workload_state->ahead;
	const char *title = holder_of(findings, ahead->job_state, 0).title;
	struct cause *cause =
		workload_state->standing == BEHIND_LENDER
			? add_cause(findings, refusal,
	                    "the quota that it would borrow is kept for %s, which heads StrictFIFO "
	                    "ClusterQueue \"%s\"",
	                    title, ahead->queue->name)
			: add_cause(findings, refusal,
	                    workload_state->standing == BEHIND_ANOTHER
	                        ? "it is behind %s in a StrictFIFO queue"
	                        : "blockAdmission holds every queue until %s is ready",
	                    title);
	if (ahead->standing != DOES_NOT_FIT || !ahead->assignment.short_cell)
		return cause;
	struct shortage its = assignment_shortage(&ahead->assignment);
	bool never = ahead->assignment.fit == QUOTA_NEVER_FITS;
	EACH_AT(holder, cause->holders)
		holder->state = say(
			findings, never ? "needs %s of at most %s, so it never fits" : "needs %s, with %s free",
			say_amount(findings, its.resource, its.wanted),
			say_units(findings, its.resource, never ? its.limit : its.free));
	return cause;
}

static struct cause *await_check(struct findings *findings, const struct refusal *refusal,
                                 const struct workload_state *workload_state)
{
	const struct object *check =
		snapshot_find(findings->world->snapshot, KIND_ADMISSION_CHECK, NULL, workload_state->check);
	const char *controller = check ? AS(admission_check, check)->controller : NULL;
	struct cause *cause =
		add_cause(findings, refusal, "it has its quota, and admission check \"%s\" has not passed",
	              workload_state->check);
	for (size_t i = 0; workload_state->workload && i < workload_state->workload->checks.count;
	     i++) {
		const struct check_state *state = &workload_state->workload->checks.items[i];
		if (text_equal(state->name, workload_state->check))
			add_detail(findings, cause, "its state is %s%s%s", state->state,
			           text_empty(state->message) ? "" : ": ", text_or(state->message, ""));
	}
	if (controller)
		add_detail(findings, cause, "only its controller, %s, can pass it", controller);
	if (awaits_provisioning(findings->world, workload_state))
		describe_provisioning(findings, cause, workload_state);
	/* Kueue's own checks pass by themselves once nodes or a remote cluster turn up. */
	if (!check)
		was_read(findings, &findings->diagnosis->unread, KIND_ADMISSION_CHECK, true);
	else if (text_starts(controller, "kueue.x-k8s.io/"))
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "what %s will decide is not modelled", controller), NULL);
	return cause;
}

static struct cause *evicted(struct findings *findings, const struct refusal *refusal,
                             const struct workload_state *workload_state)
{
	const struct workload *workload = workload_state->workload;
	assert(workload);
	const struct condition *eviction = object_is(&workload->meta, "Evicted");
	struct cause *cause =
		workload_state->standing == WORKLOAD_DEACTIVATED
			? add_cause(findings, refusal,
	                    "its Workload is deactivated, and Kueue will not try it again")
			: add_cause(findings, refusal, "Kueue evicted it, and tries it again in %s",
	                    age_text(findings->arena,
	                             workload->requeue_at - findings->world->snapshot->time));
	if (eviction)
		add_detail(findings, cause, "%s%s%s", text_or(eviction->reason, "evicted"),
		           text_empty(eviction->message) ? "" : ": ", text_or(eviction->message, ""));
	EACH_AT(check, workload->checks)
		if (!text_equal(check->state, "Ready") && !text_empty(check->message))
			add_detail(findings, cause, "admission check \"%s\" is %s: %s", check->name,
			           check->state, check->message);
	describe_provisioning(findings, cause, workload_state);
	return cause;
}

static struct cause *break_limit_range(struct findings *findings, const struct refusal *refusal,
                                       const struct workload_state *workload_state)
{
	const struct limit_breach *breach = workload_state->breach;
	struct cause *cause = add_cause(findings, refusal, "a pod breaks LimitRange \"%s\": it %s",
	                                breach->range->meta.name, breach->problem);
	propose_lint(findings, cause, say(findings, "%s", breach->remedy));
	return cause;
}

static struct cause *cannot_start(struct findings *findings, const struct refusal *refusal,
                                  const struct workload_state *workload_state)
{
	const struct condition *finished =
		workload_state->workload ? object_is(&workload_state->workload->meta, "Finished") : NULL;
	bool is_copy = names_old_workload(workload_state);
	struct cause *cause = add_cause(
		findings, refusal, "%s",
		is_copy ? "it is a copy of an admitted job, and its pods still name that job's Workload"
				: "Kueue admitted it, could not start it, and will not try again");
	if (finished && finished->message)
		add_detail(findings, cause, "%s", finished->message);
	if (is_copy)
		add_edit(findings,
		         add_remedy(findings, cause, BY_OWNER, "submit it again without what Kueue added"),
		         EDIT_RESUBMIT, findings->job_state->subject, NULL, NULL);
	else
		add_remedy(findings, cause, BY_OWNER,
		           "mend what that message names, and submit the job again");
	return cause;
}

static struct cause *local_queue_missing(struct findings *findings, const struct refusal *refusal,
                                         const struct workload_state *workload_state)
{
	if (text_empty(workload_state->queue_name))
		return add_cause(findings, refusal,
		                 "Kueue holds every job here, and this one has no %s label",
		                 KUEUE_QUEUE_LABEL);
	return add_cause(findings, refusal, "namespace \"%s\" has no LocalQueue \"%s\"",
	                 findings->job_state->namespace, workload_state->queue_name);
}

static struct cause *not_selected(struct findings *findings, const struct refusal *refusal,
                                  const struct workload_state *workload_state)
{
	selector wanted = workload_state->queue->object->namespace_selector;
	return add_cause(findings, refusal, "ClusterQueue \"%s\" %s", workload_state->queue->name,
	                 wanted.items ? say(findings, "admits only namespaces with %s",
	                                    selector_text(findings->arena, wanted))
	                              : "has no namespaceSelector, and so admits no namespace");
}

static struct cause *cause_of_standing(struct findings *findings, const struct refusal *refusal,
                                       const struct workload_state *workload_state)
{
	switch (workload_state->standing) {
	case KIND_NOT_INTEGRATED:
		return add_cause(findings, refusal,
		                 "it is suspended, and Kueue's integrations leave out %s",
		                 findings->job_state->job->type->kueue.framework);
	case NAMESPACE_NOT_MANAGED:
		return add_cause(findings, refusal,
		                 "it is suspended, and Kueue does not manage namespace \"%s\"",
		                 findings->job_state->namespace);
	case KUEUE_IS_DOWN:
		return add_cause(findings, refusal, "Kueue has no ready replica");
	case WORKLOAD_DEACTIVATED:
	case WORKLOAD_BACKING_OFF:
		return evicted(findings, refusal, workload_state);
	case WORKLOAD_CANNOT_START:
		return cannot_start(findings, refusal, workload_state);
	case WORKLOAD_GATED:
		return add_cause(findings, refusal,
		                 "the annotation kueue.x-k8s.io/admission-gated-by holds it back");
	case LOCAL_QUEUE_MISSING:
		return local_queue_missing(findings, refusal, workload_state);
	case LOCAL_QUEUE_STOPPED:
		return add_cause(findings, refusal,
		                 "LocalQueue \"%s\" admits nothing: its stopPolicy is \"%s\"",
		                 workload_state->queue_name, workload_state->local_queue->stop_policy);
	case CLUSTER_QUEUE_MISSING:
		return add_cause(findings, refusal,
		                 "LocalQueue \"%s\" points at ClusterQueue \"%s\", which does not exist",
		                 workload_state->queue_name, workload_state->local_queue->cluster_queue);
	case CLUSTER_QUEUE_INACTIVE:
		return inactive_queue(findings, refusal, workload_state);
	case NAMESPACE_NOT_SELECTED:
		return not_selected(findings, refusal, workload_state);
	case BEHIND_ANOTHER:
	case BEHIND_LENDER:
	case BEHIND_UNREADY_WORKLOAD:
		return behind_another(findings, refusal, workload_state);
	case DOES_NOT_FIT:
		return add_misfit_cause(findings, refusal, workload_state);
	case FINDS_NO_DOMAIN:
		return add_placement_cause(findings, workload_state, AS_IT_IS);
	case AWAITS_CHECK:
		return await_check(findings, refusal, workload_state);
	default:
		return break_limit_range(findings, refusal, workload_state);
	}
}

static void require_model(struct findings *findings, const struct workload_state *workload_state)
{
	struct world *world = findings->world;
	gap_list *unread = &findings->diagnosis->unread;
	string_list spots = kueue_blind_spots(world, workload_state);
	EACH(spot, spots)
		add_gap(findings, unread, say(findings, "%s is not modelled", spot), NULL);
	if (!world->kueue->config && seeks_victims(workload_state) && workload_state->queue->parent &&
	    workload_state->queue->object->reclaim_within_cohort)
		add_gap(findings, unread,
		        "Kueue's configuration, which says whether fair sharing chooses the victims", NULL);
	static const enum kind placement_inputs[] = {KIND_TOPOLOGY, KIND_NODE, KIND_POD, KIND_WORKLOAD};
	for (size_t i = 0;
	     takes_topology_flavor(world, workload_state) && i < ARRAY_SIZE(placement_inputs); i++)
		was_read(findings, unread, placement_inputs[i], true);
}

static void require_inputs(struct findings *findings, const struct workload_state *workload_state)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	const struct snapshot *snapshot = findings->world->snapshot;
	if (!workload_state->local_queue)
		was_read(findings, &diagnosis->unread, KIND_LOCAL_QUEUE, false);
	if (!workload_state->queue || workload_state->queue->parent)
		was_read(findings, &diagnosis->unread, KIND_CLUSTER_QUEUE, true);
	if (workload_state->queue && workload_state->queue->parent)
		was_read(findings, snapshot->assembled ? &diagnosis->unmodelled : &diagnosis->unread,
		         KIND_COHORT, true);
	was_read(findings, &diagnosis->unmodelled, KIND_RESOURCE_FLAVOR, true);
	was_read(findings, &diagnosis->unmodelled, KIND_WORKLOAD, true);
	if (workload_state->queue &&
	    namespace_matches(snapshot, workload_state->queue->object->namespace_selector,
	                      findings->job_state->namespace) == ANSWER_UNKNOWN)
		was_read(findings, &diagnosis->unread, KIND_NAMESPACE, true);
	require_model(findings, workload_state);
	if (workload_state->workload)
		return;
	if (workload_state->class_name)
		was_read(findings, &diagnosis->unread, workload_state->class_kind, true);
	if (!findings->world->kueue->config &&
	    was_read(findings, &diagnosis->unread, KIND_DEPLOYMENT, true))
		add_gap(findings, &diagnosis->unmodelled, "Kueue's configuration", NULL);
}

static void record_claims(struct findings *findings, claim_list claims, bool are_held)
{
	if (!findings->in_depth || !claims.count)
		return;
	quota_row_list rows = quota_rows(&findings->world->cycle, claims, are_held);
	add_working(findings,
	            (struct working){STAGE_ADMISSION, "quota", quota_table(findings, rows, false)});
}

static void note_admission(struct findings *findings, const struct workload_state *workload_state)
{
	const struct workload *workload = workload_state->workload;
	bool is_real = workload && workload->admitted_by;
	const char *queue = is_real                 ? workload->admitted_by
	                    : workload_state->queue ? workload_state->queue->name
	                                            : "";
	string_list flavors = {0};
	EACH_AT(claim, workload_state->held)
		string_list_add_once(findings->arena, &flavors, claim->cell->flavor);
	add_note(findings, STAGE_ADMISSION, "%s ClusterQueue \"%s\"%s%s",
	         is_real ? "admitted by" : "fits in", queue, flavors.count ? ", flavor " : "",
	         text_join(findings->arena, flavors, " and ", 3));
	record_claims(findings, workload_state->held, true);
	record_placement(findings, workload_state);
}

static void report_admission(struct findings *findings, const struct workload_state *workload_state)
{
	struct kueue_report report = kueue_report(findings->world, workload_state);
	const char *resource = report.refusal.shortage.resource;
	if (report.meaning)
		add_cause(findings, &report.refusal, "Kueue reports that %s%s%s", report.meaning,
		          resource ? " " : "", text_or(resource, ""));
}

static bool topology_is_refused(struct findings *findings,
                                const struct workload_state *workload_state)
{
	enum topology_report report = topology_report(findings->job_state);
	if (!report || workload_state->spots.count || findings->question->is_hypothetical ||
	    findings->world->round)
		return false;
	report_admission(findings, workload_state);
	if (report == TOPOLOGY_NOT_PLACED && !findings->diagnosis->unread.count)
		add_gap(findings, &findings->diagnosis->unread,
		        "Kueue's placing it on nodes that are provisioned for it is not modelled", NULL);
	return true;
}

static void look_further(struct findings *findings, struct cause *cause,
                         struct workload_state *workload_state)
{
	bool lacks_quota =
		workload_state->standing == DOES_NOT_FIT && workload_state->assignment.fit == QUOTA_IN_USE;
	propose_for_standing(findings, cause, workload_state);
	struct cause *next =
		lacks_quota ? add_placement_cause(findings, workload_state, WITHOUT_ANY_POD) : NULL;
	if (next)
		next->heading = cause->heading;
	if (next || cause->outlook == PERMANENT ||
	    !(lacks_quota || workload_state->standing == FINDS_NO_DOMAIN))
		return;
	struct futile_eviction futile;
	if (find_futile_eviction(findings->world, workload_state, &futile))
		explain_futile_eviction(findings, cause, &futile);
	propose_kueue_eviction(findings, cause, workload_state);
}

bool examine_admission(struct findings *findings)
{
	struct workload_state *workload_state = findings->job_state->workload_state;
	if (!workload_state || findings->job_state->waived & WAIVE_ADMISSION)
		return true;
	if (!workload_state->workload || !workload_state->workload->admitted_by)
		require_inputs(findings, workload_state);
	if (workload_state->standing >= ADMITTED) {
		if (topology_is_refused(findings, workload_state))
			return close_gate(findings, WAIVE_ADMISSION);
		note_admission(findings, workload_state);
		return true;
	}
	if (workload_state->standing == STANDING_UNREAD) {
		report_admission(findings, workload_state);
		return close_gate(findings, 0);
	}
	struct refusal refusal = standing_refusal(findings->world, workload_state);
	struct cause *cause = cause_of_standing(findings, &refusal, workload_state);
	cause->heading = kueue_heading(findings);
	if (workload_state->standing == DOES_NOT_FIT || workload_state->standing == FINDS_NO_DOMAIN)
		record_claims(findings, workload_state->assignment.claims, false);
	if (findings->in_depth)
		look_further(findings, cause, workload_state);
	return close_gate(findings, refusal.waiver);
}
