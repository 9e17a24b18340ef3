/* The labels that hand a job to Kueue. */

#include "core/base/text.h"
#include "rules/kueue/installation.h"
#include "rules/kueue/lint/checks.h"
#include "rules/kueue/switches.h"
#include "rules/review/choices.h"
#include "rules/review/names.h"
#include "rules/review/references.h"

#define TIME_LIMIT_LABEL "kueue.x-k8s.io/max-exec-time-seconds"
#define PREBUILT_LABEL "kueue.x-k8s.io/prebuilt-workload-name"
#define JOB_LABELS KUEUE_QUEUE_LABEL " " KUEUE_PRIORITY_LABEL " " TIME_LIMIT_LABEL

static const struct rule unsupported_job = {
	.id = "kueue-ignores-this-kind",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "a Kueue queue is named on a kind of job that Kueue does not manage",
	.why = "Kueue knows MPIJob only as kubeflow.org/v2beta1, JAXJob only from v0.12, and no "
		   "Volcano Job. On the others the label does nothing: the job runs outside the quota, or "
		   "waits for ever if it was written as suspended.",
	.bad = EXAMPLE_MPIJOB_WITH("v1", ", labels: {" KUEUE_QUEUE_LABEL ": runs}"),
	.good = EXAMPLE_MPIJOB_WITH("v2beta1", ", labels: {" KUEUE_QUEUE_LABEL ": runs}"),
};

static const struct rule misplaced_label = {
	.id = "misplaced-kueue-label",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "a Kueue label is misspelt, an annotation, or on a pod template",
	.why = "Kueue reads the queue, the priority class and the time limit from labels in the job's "
		   "own metadata. Without the queue label it ignores the job, which then runs outside the "
		   "quota. An annotation stood in for that label up to v0.14.",
	.frame = IN_MPIJOB,
	.bad = "metadata:\n  annotations: {" KUEUE_QUEUE_LABEL ": runs}\n",
	.good = "metadata:\n  labels: {" KUEUE_QUEUE_LABEL ": runs}\n",
};

static const struct rule bad_label = {
	.id = "bad-kueue-label",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "Kueue's webhook refuses the value of one of its labels",
	.why = "A queue or Workload name must be a lowercase DNS name, which is stricter than a label "
		   "value. max-exec-time-seconds must be a whole number above 0.",
	.frame = IN_MPIJOB,
	.bad = "metadata:\n  labels: {" KUEUE_QUEUE_LABEL ": Team_A}\n",
	.good = "metadata:\n  labels: {" KUEUE_QUEUE_LABEL ": team-a}\n",
};

static const struct rule never_resumed = {
	.id = "suspended-without-queue",
	.severity = SEVERITY_NOTE,
	.stage = AT_OPERATOR,
	.summary = "the job is suspended, and has no Kueue queue that would resume it",
	.why = "A suspended job gets no pods. Kueue resumes the jobs that it admits; any other waits "
		   "until someone sets suspend to false.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "runPolicy: {suspend: true}\n",
	.good = "runPolicy: {suspend: false}\n",
};

rule_set kueue_label_rules = {&unsupported_job, &misplaced_label, &bad_label, &never_resumed, NULL};

/* The job label that the key is, or was meant to be; NULL for any other. */
static const char *label_meant(struct arena *arena, const char *key)
{
	if (!text_starts(key, "kue") && !text_starts(key, "que"))
		return NULL;
	if (text_among(key, JOB_LABELS))
		return key;
	if (text_among(key, "kueue.x-k8s.io/queue kueue.x-k8s.io/local-queue kueue.io/queue-name "
	                    "kueue.sh/queue-name kueue.sigs.k8s.io/queue-name"))
		return KUEUE_QUEUE_LABEL;
	if (text_among(key, "kueue.x-k8s.io/priority kueue.x-k8s.io/priority-class-name "
	                    "kueue.x-k8s.io/workload-priority-class"))
		return KUEUE_PRIORITY_LABEL;
	return choice_meant(arena, key, JOB_LABELS);
}

/* A place for a repair to move a label to. */
static const struct node *unwritten_labels(struct arena *arena, const struct node *metadata)
{
	struct node *labels = node_new(arena, NODE_MAP);
	labels->key = "labels";
	labels->parent = (struct node *)metadata;
	return labels;
}

/* `reported` holds the labels already dealt with, since each template may repeat the mistake. */
static void check_strays(struct review *review, const struct node *map, const char *place,
                         string_list *reported)
{
	const struct node *metadata = node_get(review->root, "metadata");
	const struct node *labels = node_get(metadata, "labels");
	EACH_CHILD(entry, map) {
		const char *meant = node_string(entry) ? label_meant(review->arena, entry->key) : NULL;
		if (!meant || node_member(labels, meant) || string_list_has(*reported, meant))
			continue;
		PUSH(review->arena, *reported, meant);
		struct finding *finding = report_key(
			review, &misplaced_label, entry, "Kueue does not read \"%s\"%s%s", entry->key, place,
			text_equal(meant, KUEUE_QUEUE_LABEL) ? ", so the job is not queued" : "");
		hint(review, "put \"%s: %s\" in the job's own metadata.labels", meant, entry->text);
		if (map == labels)
			finding->repair = (struct repair){.action = REPAIR_RENAME, .text = meant};
		else if (map->parent == metadata)
			finding->repair = (struct repair){
				.action = REPAIR_MOVE,
				.text = meant,
				.into = labels ? labels : unwritten_labels(review->arena, metadata)};
	}
}

/* Returns whether the value is valid. */
static bool check_name_label(struct review *review, const struct node *label)
{
	if (!label || !node_string(label) || !node_is_sound(label))
		return false;
	const char *fault = dns_subdomain_fault(label->text);
	if (!fault)
		return true;
	report(review, &bad_label, label, "the name \"%s\" %s, so Kueue refuses the job", label->text,
	       fault);
	hint(review, "give the object's exact name, such as \"%s\"",
	     text_or(dns_label_like(review->arena, label->text), "runs"));
	return false;
}

static void check_time_limit(struct review *review, const struct node *label)
{
	int64_t seconds;
	if (!label || !node_string(label) || !node_is_sound(label) ||
	    (text_to_integer(label->text, &seconds) && seconds > 0))
		return;
	report(review, &bad_label, label,
	       "the time limit \"%s\" is not a positive number, so Kueue refuses the job", label->text);
	hint(review, "give whole seconds in quotes, such as \"3600\"");
}

static void report_unsupported(struct review *review, const struct node *label)
{
	const struct job_kueue *kueue = &review->job->type->kueue;
	report_key(review, &unsupported_job, label, "Kueue does not manage %s, so this job %s",
	           kueue->unmanaged,
	           review->job->suspended ? "stays suspended" : "runs outside the queue");
	hint(review, "%s", kueue->advice);
}

static void check_misplaced(struct review *review, const struct node *queue)
{
	const struct node *metadata = node_get(review->root, "metadata");
	string_list reported = {0};
	if (queue)
		PUSH(review->arena, reported, KUEUE_QUEUE_LABEL);
	check_strays(review, node_get(metadata, "labels"), "", &reported);
	check_strays(review, node_get(metadata, "annotations"), " as an annotation", &reported);
	EACH_AT(role, review->job->roles) {
		if (!role->labels.count && !role->annotations.items)
			continue;
		const struct node *own = node_find(review_role_node(review, role), "template.metadata");
		check_strays(review, node_get(own, "labels"), " on a pod template", &reported);
		check_strays(review, node_get(own, "annotations"), " on a pod template", &reported);
	}
	const struct node *suspend = job_field(review->root, review->job->type->paths.suspend);
	if (node_boolean(suspend, false) && !review->object->uid &&
	    !string_list_has(reported, KUEUE_QUEUE_LABEL)) {
		report(review, &never_resumed, suspend, "the job is suspended and names no Kueue queue");
		hint(review, "remove suspend, or add the label %s", KUEUE_QUEUE_LABEL);
	}
}

const struct node *check_kueue_labels(struct review *review)
{
	const struct node *labels = node_find(review->root, "metadata.labels");
	const struct node *queue = node_get(labels, KUEUE_QUEUE_LABEL);
	if (!kueue_can_manage(review_release(review, PROJECT_KUEUE), review->job)) {
		if (queue)
			report_unsupported(review, queue);
		return NULL;
	}
	if (!queue && kueue_has(review_release(review, PROJECT_KUEUE), READS_QUEUE_NAME_ANNOTATION))
		queue = node_get(node_find(review->root, "metadata.annotations"), KUEUE_QUEUE_LABEL);
	check_misplaced(review, queue);
	check_name_label(review, node_get(labels, PREBUILT_LABEL));
	check_time_limit(review, node_get(labels, TIME_LIMIT_LABEL));
	check_reference(review, node_get(labels, KUEUE_PRIORITY_LABEL), KIND_WORKLOAD_PRIORITY_CLASS);
	return check_name_label(review, queue) ? queue : NULL;
}
