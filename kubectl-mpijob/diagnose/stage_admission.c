/* The admission stage: where the job stands with Kueue. */

#include <assert.h>

#include "core/text.h"
#include "core/timestamp.h"
#include "kubectl-mpijob/diagnose/evidence.h"
#include "kubectl-mpijob/diagnose/holders.h"
#include "kubectl-mpijob/diagnose/kueue_quota.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/pod/limit_range.h"

static struct cause *inactive_queue(struct inquiry *inquiry, const struct applicant *applicant)
{
	static const char *const reasons[] = {
		[QUEUE_TERMINATING] = "it is being deleted",
		[QUEUE_STOPPED] = "its stopPolicy is",
		[QUEUE_FLAVOR_MISSING] = "there is no ResourceFlavor",
		[QUEUE_CHECK_MISSING] = "there is no AdmissionCheck",
		[QUEUE_CHECK_INACTIVE] = "nothing has activated AdmissionCheck",
		[QUEUE_IN_COHORT_CYCLE] = "there is a cycle above cohort",
		[QUEUE_REPORTED_INACTIVE] = "Kueue says",
	};
	struct inactivity why = cluster_queue_inactivity(inquiry->world, applicant->queue);
	return add_cause(inquiry, CAUSE_QUEUE_INACTIVE, STAGE_ADMISSION,
	                 cluster_queue_reference(inquiry, applicant), NULL,
	                 "ClusterQueue \"%s\" admits nothing: %s%s", applicant->queue->name,
	                 reasons[why.reason],
	                 why.reason == QUEUE_TERMINATING ? "" : say(inquiry, " \"%s\"", why.name));
}

static struct cause *behind_another(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct applicant *ahead = applicant->ahead;
	struct holder holder = holder_of(inquiry, ahead->work, 0);
	struct cause *cause = add_cause(inquiry, CAUSE_HEAD_OF_LINE, STAGE_ADMISSION,
	                                cluster_queue_reference(inquiry, applicant), NULL,
	                                applicant->standing == BEHIND_ANOTHER
	                                    ? "it is behind %s in a StrictFIFO queue"
	                                    : "blockAdmission holds every queue until %s is ready",
	                                holder.title);
	const struct quota_cell *cell = ahead->assignment.short_cell;
	if (ahead->standing == DOES_NOT_FIT && cell) {
		bool never = ahead->assignment.fit == QUOTA_NEVER_FITS;
		holder.state = say(
			inquiry, never ? "needs %s of at most %s, so it never fits" : "needs %s, with %s free",
			say_amount(inquiry, cell->resource,
		               quantity_real(claimed_of(ahead->assignment.claims, cell))),
			say_number(inquiry, cell->resource,
		               quantity_real(never ? quota_potential(cell) : quota_available(cell))));
	}
	PUSH(inquiry->arena, cause->holders, holder);
	return cause;
}

static struct cause *await_check(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct object *check =
		snapshot_find(inquiry->world->snapshot, KIND_ADMISSION_CHECK, NULL, applicant->check);
	const char *controller = check ? AS(admission_check, check)->controller : NULL;
	struct cause *cause =
		add_cause(inquiry, CAUSE_ADMISSION_CHECK, STAGE_ADMISSION,
	              reference_to(inquiry, KIND_ADMISSION_CHECK, applicant->check), NULL,
	              "it has its quota, and admission check \"%s\" has not passed", applicant->check);
	for (size_t i = 0; applicant->workload && i < applicant->workload->checks.count; i++) {
		const struct check_state *state = &applicant->workload->checks.items[i];
		if (text_equal(state->name, applicant->check))
			add_detail(inquiry, cause, "its state is %s%s%s", state->state,
			           text_empty(state->message) ? "" : ": ", text_or(state->message, ""));
	}
	if (controller)
		add_detail(inquiry, cause, "only its controller, %s, can pass it", controller);
	/* Kueue's own checks pass by themselves once nodes or a remote cluster turn up. */
	if (!check)
		was_read(inquiry, &inquiry->diagnosis->unread, KIND_ADMISSION_CHECK, true);
	else if (text_starts(controller, "kueue.x-k8s.io/"))
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        say(inquiry, "what %s will decide is not modelled", controller), NULL);
	return cause;
}

static struct cause *evicted(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct workload *workload = applicant->workload;
	assert(workload);
	const struct condition *eviction = object_is(&workload->meta, "Evicted");
	const char *object = object_reference(inquiry->arena, &workload->meta);
	struct cause *cause =
		applicant->standing == WORKLOAD_DEACTIVATED
			? add_cause(inquiry, CAUSE_EVICTED, STAGE_ADMISSION, object, NULL,
	                    "its Workload is deactivated, and Kueue will not try it again")
			: add_cause(
				  inquiry, CAUSE_EVICTED, STAGE_ADMISSION, object, NULL,
				  "Kueue evicted it, and tries it again in %s",
				  age_text(inquiry->arena, workload->requeue_at - inquiry->world->snapshot->time));
	if (eviction)
		add_detail(inquiry, cause, "%s%s%s", text_or(eviction->reason, "evicted"),
		           text_empty(eviction->message) ? "" : ": ", text_or(eviction->message, ""));
	return cause;
}

static struct cause *break_limit_range(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct limit_breach *breach = applicant->breach;
	struct cause *cause = add_cause(
		inquiry, CAUSE_POD_REJECTED, STAGE_ADMISSION, subject_reference(inquiry), breach->resource,
		"a pod breaks LimitRange \"%s\": it %s", breach->range->meta.name, breach->problem);
	propose_lint(inquiry, cause, say(inquiry, "%s", breach->remedy));
	return cause;
}

static struct cause *cannot_start(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct condition *finished =
		applicant->workload ? object_is(&applicant->workload->meta, "Finished") : NULL;
	bool is_copy = !finished || text_contains(finished->message, "key=" KUEUE_WORKLOAD_ANNOTATION);
	struct cause *cause = add_cause(
		inquiry, CAUSE_INVALID_JOB, STAGE_ADMISSION, subject_reference(inquiry), NULL, "%s",
		is_copy ? "it is a copy of an admitted job, and its pods still name that job's Workload"
				: "Kueue admitted it, could not start it, and will not try again");
	if (finished && finished->message)
		add_detail(inquiry, cause, "%s", finished->message);
	if (is_copy)
		add_edit(inquiry,
		         add_remedy(inquiry, cause, BY_OWNER, "submit it again without what Kueue added"),
		         EDIT_RESUBMIT, inquiry->work->subject, NULL, NULL);
	else
		add_remedy(inquiry, cause, BY_OWNER,
		           "mend what that message names, and submit the job again");
	return cause;
}

static struct cause *local_queue_missing(struct inquiry *inquiry, const struct applicant *applicant)
{
	if (text_empty(applicant->queue_name))
		return add_cause(inquiry, CAUSE_QUEUE_MISSING, STAGE_ADMISSION, subject_reference(inquiry),
		                 NULL, "Kueue holds every job here, and this one has no %s label",
		                 KUEUE_QUEUE_LABEL);
	return add_cause(inquiry, CAUSE_QUEUE_MISSING, STAGE_ADMISSION,
	                 reference_to(inquiry, KIND_LOCAL_QUEUE, applicant->queue_name), NULL,
	                 "namespace \"%s\" has no LocalQueue \"%s\"", inquiry->work->namespace,
	                 applicant->queue_name);
}

static struct cause *not_selected(struct inquiry *inquiry, const struct applicant *applicant)
{
	selector wanted = applicant->queue->object->namespace_selector;
	return add_cause(inquiry, CAUSE_NAMESPACE_NOT_SELECTED, STAGE_ADMISSION,
	                 cluster_queue_reference(inquiry, applicant), NULL, "ClusterQueue \"%s\" %s",
	                 applicant->queue->name,
	                 wanted.items ? say(inquiry, "admits only namespaces with %s",
	                                    selector_text(inquiry->arena, wanted))
	                              : "has no namespaceSelector, and so admits no namespace");
}

/* The standings that only a change to the set-up can clear. */
static struct cause *misconfigured(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct deployment *kueue = inquiry->world->kueue->deployment;
	const char *deployment = kueue ? object_reference(inquiry->arena, &kueue->meta) : NULL;
	switch (applicant->standing) {
	case KIND_NOT_INTEGRATED:
		return add_cause(inquiry, CAUSE_OPERATOR_NOT_WATCHING, STAGE_ADMISSION, deployment, NULL,
		                 "it is suspended, and Kueue's integrations leave out %s",
		                 kueue_framework(inquiry->work->job));
	case NAMESPACE_NOT_MANAGED:
		return add_cause(inquiry, CAUSE_NAMESPACE_NOT_SELECTED, STAGE_ADMISSION,
		                 reference_to(inquiry, KIND_NAMESPACE, inquiry->work->namespace), NULL,
		                 "it is suspended, and Kueue does not manage namespace \"%s\"",
		                 inquiry->work->namespace);
	case KUEUE_IS_DOWN:
		return add_cause(inquiry, CAUSE_OPERATOR_DOWN, STAGE_ADMISSION, deployment, NULL,
		                 "Kueue has no ready replica");
	case WORKLOAD_DEACTIVATED:
		return evicted(inquiry, applicant);
	case WORKLOAD_CANNOT_START:
		return cannot_start(inquiry, applicant);
	case WORKLOAD_GATED:
		return add_cause(inquiry, CAUSE_ADMISSION_CHECK, STAGE_ADMISSION,
		                 subject_reference(inquiry), NULL,
		                 "the annotation kueue.x-k8s.io/admission-gated-by holds it back");
	case LOCAL_QUEUE_MISSING:
		return local_queue_missing(inquiry, applicant);
	case LOCAL_QUEUE_STOPPED:
		return add_cause(inquiry, CAUSE_QUEUE_INACTIVE, STAGE_ADMISSION,
		                 reference_to(inquiry, KIND_LOCAL_QUEUE, applicant->queue_name), NULL,
		                 "LocalQueue \"%s\" admits nothing: its stopPolicy is \"%s\"",
		                 applicant->queue_name, applicant->local_queue->stop_policy);
	case CLUSTER_QUEUE_MISSING:
		return add_cause(inquiry, CAUSE_QUEUE_MISSING, STAGE_ADMISSION,
		                 cluster_queue_reference(inquiry, applicant), NULL,
		                 "LocalQueue \"%s\" points at ClusterQueue \"%s\", which does not exist",
		                 applicant->queue_name, applicant->local_queue->cluster_queue);
	case CLUSTER_QUEUE_INACTIVE:
		return inactive_queue(inquiry, applicant);
	case NAMESPACE_NOT_SELECTED:
		return not_selected(inquiry, applicant);
	default:
		return break_limit_range(inquiry, applicant);
	}
}

static struct cause *cause_of_standing(struct inquiry *inquiry, const struct applicant *applicant)
{
	switch (applicant->standing) {
	case WORKLOAD_BACKING_OFF:
		return evicted(inquiry, applicant);
	case BEHIND_ANOTHER:
	case BEHIND_UNREADY_WORKLOAD:
		return behind_another(inquiry, applicant);
	case DOES_NOT_FIT:
		return add_misfit_cause(inquiry, applicant);
	case AWAITS_CHECK:
		return await_check(inquiry, applicant);
	default: {
		struct cause *cause = misconfigured(inquiry, applicant);
		cause->is_permanent = true;
		return cause;
	}
	}
}

static void require_inputs(struct inquiry *inquiry, const struct applicant *applicant)
{
	struct diagnosis *diagnosis = inquiry->diagnosis;
	const struct snapshot *snapshot = inquiry->world->snapshot;
	if (!applicant->local_queue)
		was_read(inquiry, &diagnosis->unread, KIND_LOCAL_QUEUE, false);
	if (!applicant->queue || applicant->queue->parent)
		was_read(inquiry, &diagnosis->unread, KIND_CLUSTER_QUEUE, true);
	if (applicant->queue && applicant->queue->parent)
		was_read(inquiry, snapshot->assembled ? &diagnosis->doubts : &diagnosis->unread,
		         KIND_COHORT, true);
	was_read(inquiry, &diagnosis->doubts, KIND_RESOURCE_FLAVOR, true);
	was_read(inquiry, &diagnosis->doubts, KIND_WORKLOAD, true);
	if (applicant->queue &&
	    namespace_matches(snapshot, applicant->queue->object->namespace_selector,
	                      inquiry->work->namespace) == ANSWER_UNKNOWN)
		was_read(inquiry, &diagnosis->unread, KIND_NAMESPACE, true);
	if (applicant->workload)
		return;
	if (applicant->class_name)
		was_read(inquiry, &diagnosis->unread, applicant->class_kind, true);
	if (!inquiry->world->kueue->config &&
	    was_read(inquiry, &diagnosis->unread, KIND_DEPLOYMENT, true))
		add_gap(inquiry, &diagnosis->doubts, "Kueue's configuration", NULL);
}

static void note_admission(struct inquiry *inquiry, const struct applicant *applicant)
{
	const struct workload *workload = applicant->workload;
	bool is_real = workload && workload->admitted_by;
	const char *queue = is_real            ? workload->admitted_by
	                    : applicant->queue ? applicant->queue->name
	                                       : "";
	string_list flavors = {0}, victims = {0};
	EACH_AT(claim, applicant->held)
		string_list_add_once(inquiry->arena, &flavors, claim->cell->flavor);
	add_note(inquiry, STAGE_ADMISSION, "%s ClusterQueue \"%s\"%s%s",
	         is_real ? "admitted by" : "fits in", queue, flavors.count ? ", flavor " : "",
	         text_join(inquiry->arena, flavors, " and ", 3));
	if (inquiry->in_depth && applicant->held.count)
		add_working(inquiry, (struct working){STAGE_ADMISSION, "quota",
		                                      quota_table(inquiry, applicant->held, true)});
	EACH(victim, applicant->preempted)
		PUSH(inquiry->arena, victims, object_title(inquiry->arena, victim->subject));
	if (victims.count)
		add_warning(inquiry, "preempts", "Kueue makes room for it by evicting others, such as %s",
		            text_join(inquiry->arena, victims, " and ", 3));
}

/* Kueue places a topology request itself, and says so when it cannot. */
static bool topology_is_refused(struct inquiry *inquiry, const struct applicant *applicant)
{
	const char *message = inquiry->question->is_hypothetical || inquiry->world->round
	                          ? NULL
	                          : workload_message(inquiry);
	if (!text_contains(message, "opology") && !text_contains(message, "the requested level"))
		return false;
	report_admission(inquiry);
	if (!text_contains(message, "TopologyAwareScheduling") && !applicant->work->tasks.count)
		add_gap(inquiry, &inquiry->diagnosis->unread, "Kueue's topology placement is not modelled",
		        NULL);
	return true;
}

bool examine_admission(struct inquiry *inquiry)
{
	const struct applicant *applicant = inquiry->work->applicant;
	const struct kueue *kueue = inquiry->world->kueue;
	if (!applicant || inquiry->work->waived & WAIVE_ADMISSION)
		return true;
	if (!applicant->workload || !applicant->workload->admitted_by)
		require_inputs(inquiry, applicant);
	if (applicant->standing >= ADMITTED) {
		if (topology_is_refused(inquiry, applicant))
			return close_gate(inquiry, WAIVE_ADMISSION);
		note_admission(inquiry, applicant);
		return true;
	}
	if (applicant->standing == STANDING_UNREAD) {
		report_admission(inquiry);
		return close_gate(inquiry, 0);
	}
	struct cause *cause = cause_of_standing(inquiry, applicant);
	cause->heading =
		say(inquiry, "Kueue%s%s", kueue->release_is_known ? " " : "",
	        kueue->release_is_known ? version_text(inquiry->arena, kueue->release) : "");
	if (inquiry->in_depth && applicant->standing == DOES_NOT_FIT &&
	    applicant->assignment.claims.count)
		add_working(inquiry,
		            (struct working){STAGE_ADMISSION, "quota",
		                             quota_table(inquiry, applicant->assignment.claims, false)});
	if (inquiry->in_depth)
		propose_for_standing(inquiry, cause, applicant);
	bool is_about_order =
		applicant->standing == WORKLOAD_BACKING_OFF || applicant->standing == BEHIND_ANOTHER ||
		applicant->standing == BEHIND_UNREADY_WORKLOAD || applicant->standing == KUEUE_IS_DOWN;
	return close_gate(inquiry, is_about_order ? WAIVE_LINE : WAIVE_ADMISSION);
}
