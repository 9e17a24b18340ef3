/* Whether the scheduler and the Volcano queue that a job names are the ones that it gets. */

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/volcano_objects.h"
#include "rules/operator/gang_flag.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/survey.h"
#include "rules/operator/switches.h"
#include "rules/operator/validation_switches.h"
#include "rules/review/choices.h"
#include "rules/review/roles.h"

#define WORKER_ON(scheduler) \
	"mpiReplicaSpecs:\n  Worker:\n    template:\n      spec: {schedulerName: " scheduler "}\n"

static const struct rule queue_needs_gang_flag = {
	.id = "queue-needs-gang-flag",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "the job's Volcano queue counts only if the operator has its gang flag",
	.why = "Volcano never reads schedulingPolicy; the operator does, and only when it was started "
		   "with its gang scheduling flag, which no stock install sets. Without the flag, "
		   "\"schedulerName: volcano\" runs the pods one by one in the queue \"default\". If your "
		   "operator has the flag, say so with --gang-scheduler volcano and this rule is silent.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "runPolicy:\n  schedulingPolicy: {queue: production}\n" WORKER_ON("volcano"),
	.good = "runPolicy:\n  schedulingPolicy: {queue: production}\n" WORKER_ON(
		"volcano") "      metadata:\n        annotations: {" VOLCANO_QUEUE_ANNOTATION
				   ": production}\n",
};

static const struct rule ignored_policy = {
	.id = "ignored-scheduling-policy",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "nothing reads this part of schedulingPolicy",
	.why = "With the operator's gang flag off, all of schedulingPolicy is ignored. "
		   "scheduler-plugins has no queue or priorityClass, and Volcano no "
		   "scheduleTimeoutSeconds. The queue is always a Volcano Queue and never Kueue's, so one "
		   "that repeats the Kueue label gets a note.",
	.frame = IN_MPIJOB,
	.bad = "metadata:\n  labels: {" KUEUE_QUEUE_LABEL ": runs}\n"
		   "spec:\n  runPolicy:\n    schedulingPolicy: {queue: runs}\n",
	.good = "metadata:\n  labels: {" KUEUE_QUEUE_LABEL ": runs}\n",
};

static const struct rule ignored_queue_annotation = {
	.id = "ignored-queue-annotation",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "a Volcano queue is named where nothing reads it",
	.why = "The annotation " VOLCANO_QUEUE_ANNOTATION " picks the queue in two places: on an "
		   "MPIJob v2beta1 that has no schedulingPolicy.queue, under gang scheduling; and on the "
		   "templates of Volcano's pods, without it. Anywhere else, or as a label, it is ignored.",
	.frame = IN_MPIJOB,
	.bad = "metadata:\n  labels: {" VOLCANO_QUEUE_ANNOTATION ": research}\n",
	.good = "spec:\n  runPolicy:\n    schedulingPolicy: {queue: research}\n",
};

static const struct rule wrong_scheduler_name = {
	.id = "wrong-scheduler-name",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "schedulerName is misspelt, or splits a gang between schedulers",
	.why = "Pods that name a scheduler which does not exist stay Pending with no event. Volcano "
		   "answers to \"volcano\", not to the name of its Deployment. Pods that another "
		   "scheduler places are outside the queue and never complete the gang.",
	.frame = IN_MPIJOB_SPEC,
	.bad = WORKER_ON("volcano-scheduler"),
	.good = WORKER_ON("volcano"),
};

rule_set queue_choice_rules = {&queue_needs_gang_flag, &ignored_policy, &ignored_queue_annotation,
                               &wrong_scheduler_name, NULL};

/* Whether some pod goes to Volcano with no annotation of its own for the queue. */
static bool relies_on_flag(const struct job *job, const char *queue)
{
	EACH_AT(role, job->roles)
		if (text_equal(role->spec->scheduler_name, "volcano") &&
		    !text_equal(
				text_or(label_value(role->annotations, VOLCANO_QUEUE_ANNOTATION), "default"),
				queue))
			return true;
	return false;
}

static bool check_flag_reliance(struct review *review, const struct node *queue)
{
	enum gang_scheduler gang = review_gang(review);
	if (!queue || (gang != GANG_UNKNOWN && gang != GANG_OFF) ||
	    !relies_on_flag(review->job, queue->text))
		return false;
	struct finding *finding = report(
		review, &queue_needs_gang_flag, queue,
		gang == GANG_OFF
			? "queue \"%s\" is ignored because %s runs without %s; the pods go to queue \"default\""
			: "queue \"%s\" counts only if %s runs with %s; otherwise the pods go to queue "
			  "\"default\"",
		queue->text, operator_name(review),
		volcano_gang_flag(job_project(review->job),
	                      review_release(review, job_project(review->job))));
	hint(review, "%s, or annotate every pod template with \"%s: %s\"",
	     gang == GANG_OFF ? "add that flag"
	                      : "if it has the flag, lint with --gang-scheduler volcano",
	     VOLCANO_QUEUE_ANNOTATION, queue->text);
	/* Who keeps a Queue beside an MPIJob v2beta1 has most likely set the operator up for it. */
	if (gang == GANG_UNKNOWN && job_project(review->job) == PROJECT_MPI_OPERATOR &&
	    snapshot_find(review->setting->known, KIND_QUEUE, NULL, queue->text))
		finding->severity = SEVERITY_NOTE;
	return true;
}

static void report_unread(struct review *review, const struct node *field, const char *scheduler)
{
	report_key(review, &ignored_policy, field, "%s is ignored, since %s has no such setting",
	           field->key, scheduler);
	hint(review, "remove it");
}

static void check_policy_is_read(struct review *review)
{
	const struct job *job = review->job;
	const struct node *policy = review->policy;
	const struct node *timeout = node_get(policy, "scheduleTimeoutSeconds");
	const char *local_queue = label_value(job->meta.labels, KUEUE_QUEUE_LABEL);
	bool unread_priority = job->policy.priority_class && !local_queue;
	switch (review_gang(review)) {
	case GANG_OFF:
		if (job->policy.min_available == UNSET && !job->policy.queue &&
		    !job->policy.min_resources.items && !unread_priority)
			break;
		report_key(review, &ignored_policy, policy,
		           "schedulingPolicy is ignored because %s runs without gang scheduling",
		           operator_name(review));
		hint(review, "start it with %s, or remove the policy",
		     volcano_gang_flag(job_project(review->job),
		                       review_release(review, job_project(review->job))));
		break;
	case GANG_COSCHEDULING:
		if (job->policy.queue)
			report_unread(review, node_get(policy, "queue"), "scheduler-plugins");
		if (unread_priority)
			report_unread(review, node_get(policy, "priorityClass"), "scheduler-plugins");
		break;
	case GANG_VOLCANO:
		if (node_integer(timeout, 0) > 0)
			report_unread(review, timeout, "Volcano");
		break;
	case GANG_UNKNOWN:
		if (!local_queue || !text_equal(local_queue, job->policy.queue))
			break;
		report(review, &ignored_policy, node_get(policy, "queue"),
		       "queue \"%s\" repeats the Kueue label, but here it names a Volcano Queue",
		       local_queue)
			->severity = SEVERITY_NOTE;
		hint(review, "remove it unless Volcano has a Queue of that name too");
		break;
	}
}

static bool names_volcano_queue(const char *key)
{
	return text_ends(key, "volcano.sh/queue-name") || text_ends(key, "volcano.sh/queue");
}

static const char *queue_path(const struct review *review)
{
	char *path = arena_printf(review->arena, "%s/queue", review->job->policy.pointer + 1);
	for (char *slash = path; (slash = strchr(slash, '/'));)
		*slash = '.';
	return path;
}

/* `is_read` says whether the proper annotation has an effect in this metadata. */
static void check_queue_marks(struct review *review, const struct node *metadata, bool is_read,
                              const char *queue, const char *place)
{
	static const char *const maps[] = {"annotation", "label"};
	const struct node *annotations = node_get(metadata, "annotations");
	if (is_read)
		queue = text_or(node_string(node_get(annotations, VOLCANO_QUEUE_ANNOTATION)), queue);
	for (size_t i = 0; i < ARRAY_SIZE(maps); i++) {
		EACH_CHILD(mark, i ? node_get(metadata, "labels") : annotations) {
			if (!names_volcano_queue(mark->key) || text_empty(node_string(mark)) ||
			    text_equal(mark->text, queue))
				continue;
			report_key(review, &ignored_queue_annotation, mark,
			           "the %s \"%s\" on %s does not put the job in queue \"%s\"", maps[i],
			           mark->key, place, mark->text);
			hint(review, "name the queue only in %s", queue_path(review));
		}
	}
}

static void check_queue_annotations(struct review *review, const char *queue)
{
	const struct job *job = review->job;
	enum gang_scheduler gang = review_gang(review);
	check_queue_marks(review, node_get(review->root, "metadata"), false, queue, "the job");
	const struct node *node = NULL;
	size_t before = review->findings.count;
	EACH_AT(role, job->roles) {
		node = next_role_node(review, role, node);
		bool is_read = !job_always_has_group(job) &&
		               (gang == GANG_OFF || (gang == GANG_UNKNOWN && !job->policy.queue)) &&
		               !text_equal(text_or(role->spec->scheduler_name, "default-scheduler"),
		                           "default-scheduler");
		check_queue_marks(review, node_find(node, "template.metadata"), is_read, queue,
		                  "a pod template");
		/* The other templates mostly repeat it. */
		if (review->findings.count > before)
			return;
	}
}

/* Returns whether the name is misspelt. */
static bool check_scheduler_spelling(struct review *review, const struct node *name)
{
	static const char stock[] = "volcano default-scheduler scheduler-plugins-scheduler";
	if (!is_bad_choice(name, stock))
		return false;
	const char *meant = text_among(name->text, "volcano-scheduler vc-scheduler") ? "volcano"
	                    : text_among(name->text, "default kube-scheduler")
	                        ? "default-scheduler"
	                        : choice_meant(review->arena, name->text, stock);
	/* A longer name, such as volcano2, is how a second instance is called. */
	if (!meant || (text_starts(name->text, meant) && !text_ends(name->text, "-scheduler")))
		return false;
	report(review, &wrong_scheduler_name, name,
	       "no stock scheduler answers to \"%s\", so the pods would stay Pending with no event",
	       name->text);
	hint(review, "did you mean \"%s\"?", meant);
	return true;
}

/* The scheduler that must place every pod for the gang to work, or NULL if that is not known. */
static const char *gang_scheduler_name(struct review *review)
{
	const struct job *job = review->job;
	if (job->type->paths.scheduler_name)
		return text_equal(job->scheduler_name, "default-scheduler")
		           ? "volcano"
		           : text_or(job->scheduler_name, "volcano");
	if (review_gang(review) == GANG_VOLCANO)
		return "volcano";
	EACH_AT(role, job->roles)
		if (text_equal(role->spec->scheduler_name, "volcano") &&
		    !reviewed_operator_has(review, OVERWRITES_SCHEDULER_NAME))
			return "volcano";
	return NULL;
}

static void check_scheduler_name(struct review *review, const struct node *name, const char *wanted)
{
	if (check_scheduler_spelling(review, name) || !text_equal(wanted, "volcano") ||
	    !text_equal(node_string(name), "default-scheduler"))
		return;
	report(review, &wrong_scheduler_name, name,
	       "these pods go to \"%s\", which knows nothing of the job's gang and queue", name->text);
	hint(review, "use \"%s\"", wanted);
}

static void check_scheduler_names(struct review *review)
{
	const struct job *job = review->job;
	enum gang_scheduler gang = review_gang(review);
	bool is_overwritten = gang != GANG_UNKNOWN && gang != GANG_OFF &&
	                      reviewed_operator_has(review, OVERWRITES_SCHEDULER_NAME);
	if (is_overwritten)
		return;
	const char *wanted = gang_scheduler_name(review);
	if (job->type->paths.scheduler_name)
		check_scheduler_name(review, job_field(review->root, job->type->paths.scheduler_name),
		                     wanted);
	const struct node *node = NULL;
	EACH_AT(role, job->roles) {
		node = next_role_node(review, role, node);
		if (role->spec->scheduler_name &&
		    !text_equal(role->spec->scheduler_name, job->scheduler_name))
			check_scheduler_name(review, node_find(node, "template.spec.schedulerName"), wanted);
	}
}

void check_scheduler_spellings(struct review *review)
{
	const struct node *node = NULL;
	EACH_AT(role, review->job->roles) {
		node = next_role_node(review, role, node);
		check_scheduler_spelling(review, node_find(node, "template.spec.schedulerName"));
	}
}

void check_queue_choice(struct review *review)
{
	const struct node *queue = queue_node(review);
	if (!job_always_has_group(review->job) && !check_flag_reliance(review, queue))
		check_policy_is_read(review);
	check_queue_annotations(review, text_or(node_string(queue), "default"));
	check_scheduler_names(review);
}
