/* What the API server asks of the batch Job that a step's template becomes. */

#include "core/base/text.h"
#include "core/jobs/steps.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/step_examples.h"
#include "rules/review/choices.h"
#include "rules/review/names.h"

enum { MOST_INDEXED_PODS = 100000 };

static const struct rule invalid_child_job = {
	.id = "invalid-child-job",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "the API server refuses the Job that a JobSet makes from this template",
	.why = "The JobSet is stored, and the refusal shows only as an event on it. Its Jobs are "
		   "Indexed unless they say otherwise, so one that sets parallelism needs completions too. "
		   "Its pods restart OnFailure unless they say otherwise, which a podFailurePolicy does "
		   "not allow, and a Job's pods can never restart Always.",
	.bad = EXAMPLE_JOBSET("", "        parallelism: 2\n"),
	.good = EXAMPLE_JOBSET("", "        parallelism: 2\n        completions: 2\n"),
};

rule_set step_job_rules = {&invalid_child_job, NULL};

static void check_counts(struct review *review, const struct node *spec, bool is_indexed)
{
	const struct node *parallelism = node_get(spec, "parallelism");
	EACH_CHILD(count, spec) {
		if (node_integer(count, 0) >= 0 || (count->key && text_equal(count->key, "completions") &&
		                                    node_integer(parallelism, 0) < 0))
			continue;
		report(review, &invalid_child_job, count, "%s is negative", count->key);
		hint(review, "use 0 or more");
	}
	if (is_indexed && parallelism && surely_lacks(spec, "completions")) {
		report_key(review, &invalid_child_job, parallelism,
		           "the Job is Indexed and has parallelism without completions, so it is refused");
		hint(review, "add completions with the same value");
	} else if (is_indexed && node_integer(parallelism, 0) > MOST_INDEXED_PODS) {
		report(review, &invalid_child_job, parallelism, "an Indexed Job runs at most %d pods",
		       MOST_INDEXED_PODS);
		hint(review, "spread them over more replicas");
	}
}

static void check_restarts(struct review *review, const struct node *spec)
{
	const struct node *pod = node_find(spec, "template.spec");
	const struct node *restart = node_get(pod, "restartPolicy");
	const struct node *policy = node_get(spec, "podFailurePolicy");
	const struct node *replacement = node_get(spec, "podReplacementPolicy");
	if (text_equal(node_string(restart), "Always")) {
		report(review, &invalid_child_job, restart, "a Job's pods cannot restart Always");
		hint(review, "use OnFailure or Never");
	} else if (policy && (restart ? text_equal(node_string(restart), "OnFailure")
	                              : surely_lacks(pod, "restartPolicy"))) {
		report_key(review, &invalid_child_job, policy,
		           "a podFailurePolicy needs pods that never restart, and these restart OnFailure");
		hint(review, "set \"restartPolicy: Never\" in the pod spec");
	}
	const char *allowed = policy ? "Failed" : "Failed TerminatingOrFailed";
	if (node_string(replacement) && !text_among(replacement->text, allowed)) {
		report(review, &invalid_child_job, replacement, "podReplacementPolicy cannot be \"%s\"%s",
		       replacement->text, policy ? " beside a podFailurePolicy" : "");
		hint(review, "use Failed");
	}
}

void check_step_job(struct review *review, const struct node *step)
{
	const struct node *spec = node_find(step, "template.spec");
	const struct node *mode = node_get(spec, "completionMode");
	bool is_indexed = !text_equal(node_string(mode), "NonIndexed");
	if (node_integer(node_get(step, "replicas"), 1) < 1)
		return;
	if (node_string(mode) && !text_among(mode->text, "Indexed NonIndexed")) {
		report(review, &invalid_child_job, mode, "\"%s\" is not a completionMode", mode->text);
		hint(review, "use Indexed or NonIndexed");
	}
	check_counts(review, spec, is_indexed);
	check_restarts(review, spec);
	check_label_map(review, &invalid_child_job, node_find(step, "template.metadata.labels"),
	                "the Job's labels");
	EACH_CHILD(member, spec) {
		bool lacks_index =
			!is_indexed && text_among(member->key, "backoffLimitPerIndex successPolicy");
		if (!lacks_index && !(text_equal(member->key, "maxFailedIndexes") &&
		                      surely_lacks(spec, "backoffLimitPerIndex")))
			continue;
		report_key(review, &invalid_child_job, member, "%s needs %s", member->key,
		           lacks_index ? "the completionMode Indexed" : "backoffLimitPerIndex");
		hint(review, "set that, or remove %s", member->key);
	}
}
