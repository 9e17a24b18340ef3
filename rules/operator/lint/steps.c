/* What JobSet's webhook asks of a set's steps, and of the policies that name them. */

#include <ctype.h>
#include <inttypes.h>

#include "core/base/text.h"
#include "core/jobs/steps.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/lint/step_examples.h"
#include "rules/review/names.h"

enum { LONGEST_NAME = 63, LONGEST_RULE_NAME = 128 };

static const struct rule bad_step_reference = {
	.id = "bad-step-reference",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a JobSet names a replicated job that it does not have, or depends on a later one",
	.why = "dependsOn can name only replicated jobs that are listed earlier, and the success and "
		   "failure policies and the coordinator only those that exist. Nothing checks this in a "
		   "runtime: its TrainJobs are stored, and never get a JobSet.",
	.bad = EXAMPLE_JOBSET("  successPolicy: {operator: All, targetReplicatedJobs: [worker]}\n", ""),
	.good =
		EXAMPLE_JOBSET("  successPolicy: {operator: All, targetReplicatedJobs: [workers]}\n", ""),
};

static const struct rule bad_set_setting = {
	.id = "bad-set-setting",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "JobSet's webhook refuses a name or a policy",
	.why = "The subdomain and each groupName must be DNS labels, and managedBy a path under a "
		   "domain. A failure rule needs a name of its own and known reasons. The coordinator must "
		   "be a pod that exists. A volume claim template must be mounted, and no volume may have "
		   "its name. Restarting in place or one Job at a time needs a feature gate.",
	.bad = EXAMPLE_JOBSET("  network: {subdomain: train.ml}\n", ""),
	.good = EXAMPLE_JOBSET("  network: {subdomain: train-ml}\n", ""),
};

rule_set step_rules = {&bad_step_reference, &bad_set_setting, NULL};

static const struct node *steps_of(const struct review *review)
{
	return node_find(review->root, "spec." STEP_LIST);
}

static bool has_release(const struct review *review, const char *ranges)
{
	return version_within(review_release(review, PROJECT_JOBSET), ranges);
}

const struct node *check_step_name(struct review *review, const struct rule *rule,
                                   const struct node *name)
{
	const struct node *step = node_item_with(steps_of(review), "name", node_string(name));
	if (step || !node_string(name) || steps_of(review)->flags & NODE_OPEN)
		return step;
	struct suggestion near = {.typed = name->text};
	string_list names = {0};
	EACH_AT(role, review->job->roles) {
		suggestion_offer(&near, role->name);
		PUSH(review->arena, names, role->name);
	}
	report(review, rule, name, "there is no replicated job \"%s\"", name->text);
	if (near.best)
		hint(review, "did you mean \"%s\"?", near.best);
	else
		hint(review, "use %s", text_join(review->arena, names, " or ", 6));
	return NULL;
}

static void check_dependencies(struct review *review, const struct node *step,
                               const struct map *earlier)
{
	EACH_CHILD(dependency, node_get(step, "dependsOn")) {
		const struct node *name = node_get(dependency, "name");
		const struct node *awaited = check_step_name(review, &bad_step_reference, name);
		if (!awaited || map_get(earlier, name->text))
			continue;
		if (awaited != step) {
			report(review, &bad_step_reference, name,
			       "\"%s\" is listed later, and a replicated job can depend only on earlier ones",
			       name->text);
			hint(review, "move \"%s\" above this one", name->text);
			continue;
		}
		report(review, &bad_step_reference, name, "\"%s\" waits for itself", name->text)->stage =
			earlier->count ? AT_OPERATOR : AT_WEBHOOK;
		hint(review, "name an earlier replicated job, or remove dependsOn");
	}
}

static void check_label(struct review *review, const struct node *name)
{
	const char *fault = text_empty(node_string(name)) ? NULL : dns_1035_label_fault(name->text);
	if (!fault)
		return;
	report(review, &bad_set_setting, name, "the %s \"%s\" %s", name->key, name->text, fault);
	hint(review, "start it with a letter, and use only lowercase letters, digits and \"-\"");
}

void check_manager_name(struct review *review, const struct rule *rule, const struct node *name)
{
	const char *text = node_string(name), *slash = text ? strchr(text, '/') : NULL;
	if (!text || (slash && slash[1] &&
	              !dns_subdomain_fault(arena_strndup(review->arena, text, (size_t)(slash - text)))))
		return;
	report(review, rule, name, "%s \"%s\" is not a path under a domain", name->key, text);
	hint(review, "write it as example.com/%s",
	     text_or(dns_label_like(review->arena, text), "name"));
}

static bool is_rule_name(const char *name)
{
	size_t length = strlen(name);
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_,:", *at))
			return false;
	return isalpha((unsigned char)*name) && !strchr(",:", name[length - 1]) &&
	       length <= LONGEST_RULE_NAME;
}

static void report_gated(struct review *review, const struct node *value, const char *gate)
{
	report(review, &bad_set_setting, value,
	       "%s is refused unless JobSet runs with the feature gate %s", value->text, gate)
		->severity = SEVERITY_NOTE;
	hint(review, "the gate is off by default; ask whether the cluster has it on");
}

static void check_failure_rule(struct review *review, const struct node *rule, struct map *names)
{
	static const char reasons[] = "BackoffLimitExceeded DeadlineExceeded FailedIndexes "
								  "MaxFailedIndexesExceeded PodFailurePolicy";
	const struct node *name = node_get(rule, "name");
	const char *text = text_or(node_string(name), NULL);
	if (text && (!is_rule_name(text) || map_get(names, text))) {
		report(review, &bad_set_setting, name, "the failure rule's name \"%s\" is %s", text,
		       is_rule_name(text) ? "used twice" : "not valid");
		hint(review, "give each its own, of letters, digits and \"_\"; a \"-\" is not allowed");
	}
	if (text)
		map_put(review->arena, names, text, rule);
	if (text_starts(node_text(rule, "action"), "RestartJob") &&
	    !text_starts(node_text(rule, "action"), "RestartJobS"))
		report_gated(review, node_get(rule, "action"), "RestartJob");
	EACH_CHILD(target, node_get(rule, "targetReplicatedJobs"))
		check_step_name(review, &bad_step_reference, target);
	EACH_CHILD(reason, node_get(rule, "onJobFailureReasons")) {
		if (!node_string(reason) || text_among(reason->text, reasons))
			continue;
		report(review, &bad_set_setting, reason, "no Job fails with the reason \"%s\"",
		       reason->text);
		hint(review, "use %s",
		     text_join(review->arena, text_split(review->arena, reasons, " "), " or ", 5));
	}
}

static void check_restart_in_place(struct review *review, const struct node *strategy)
{
	if (!text_equal(node_string(strategy), "InPlaceRestart"))
		return;
	EACH_CHILD(step, steps_of(review)) {
		const struct node *spec = node_find(step, "template.spec");
		if (node_integer(node_get(spec, "backoffLimit"), 0) == INT32_MAX &&
		    text_equal(node_text(spec, "podReplacementPolicy"), "Failed") &&
		    node_integer(node_get(spec, "parallelism"), -1) ==
		        node_integer(node_get(spec, "completions"), -2))
			continue;
		report(review, &bad_set_setting, strategy, "replicated job \"%s\" cannot restart in place",
		       text_or(node_text(step, "name"), ""));
		hint(review, "give it backoffLimit 2147483647, podReplacementPolicy Failed, and as many "
		             "completions as parallelism");
		return;
	}
	report_gated(review, strategy, strategy->text);
}

static bool check_index(struct review *review, const struct node *index, int64_t count,
                        const char *noun)
{
	if (node_integer(index, 0) >= 0 && node_integer(index, 0) < GREATER(count, 1))
		return true;
	report(review, &bad_set_setting, index, "%s is %" PRId64 ", but there %s %" PRId64 " %s%s",
	       index->key, index->integer, count == 1 ? "is" : "are", count, noun,
	       plural((size_t)count));
	hint(review, "count from 0");
	return false;
}

static void check_coordinator(struct review *review, const struct node *coordinator)
{
	const struct node *name = node_get(coordinator, "replicatedJob");
	const struct node *step = check_step_name(review, &bad_step_reference, name);
	const struct node *spec = node_find(step, "template.spec");
	if (!step || !check_index(review, node_get(coordinator, "jobIndex"),
	                          decode_count(node_get(step, "replicas"), 1), "Job"))
		return;
	if (!node_get(spec, "completions") ||
	    text_equal(node_text(spec, "completionMode"), "NonIndexed")) {
		report(review, &bad_set_setting, name, "the coordinator's Job has no numbered pods");
		hint(review, "give it completions, and the completionMode Indexed");
		return;
	}
	if (!check_index(review, node_get(coordinator, "podIndex"),
	                 decode_count(node_get(spec, "completions"), 1), "pod"))
		return;
	const char *set = review->object->name;
	const char *address =
		arena_printf(review->arena, "%s-%s-%" PRId64 "-%" PRId64 ".%s", set, name->text,
	                 node_integer(node_get(coordinator, "jobIndex"), 0),
	                 node_integer(node_get(coordinator, "podIndex"), 0),
	                 text_or(node_text(review->root, "spec.network.subdomain"), set));
	if (strlen(address) <= LONGEST_NAME)
		return;
	report_key(review, &bad_set_setting, coordinator,
	           "the coordinator's address \"%s\" goes into a label, which takes %d characters",
	           address, LONGEST_NAME)
		->stage = has_release(review, "0.11+") ? AT_WEBHOOK : AT_OPERATOR;
	hint(review, "shorten the job's name, or set a short network.subdomain");
}

static void check_claim_template(struct review *review, const struct node *name, struct map *names)
{
	const char *fault = dns_subdomain_fault(name->text);
	bool is_mounted = false;
	EACH_CHILD(step, steps_of(review)) {
		const struct node *pod = node_find(step, STEP_POD);
		if (node_item_with(node_get(pod, "volumes"), "name", name->text))
			fault = "is also the name of a volume";
		EACH_CHILD(list, pod)
			EACH_CHILD(container, text_among(list->key, "containers initContainers") ? list : NULL)
				is_mounted |=
					node_item_with(node_get(container, "volumeMounts"), "name", name->text) != NULL;
	}
	if (map_get(names, name->text))
		fault = "is used twice";
	else if (strlen(name->text) + 1 + strlen(review->object->name) > LONGEST_NAME)
		fault = "and the job's name make a claim name of more than 63 characters";
	else if (!fault && !is_mounted)
		fault = "is mounted by no container";
	map_put(review->arena, names, name->text, name);
	if (!fault)
		return;
	report(review, &bad_set_setting, name, "the claim template \"%s\" %s", name->text, fault);
	hint(review, "give it a short name of its own, and use that only in volumeMounts");
}

static void check_policies(struct review *review, const struct node *spec)
{
	struct map rules = {0}, claims = {0};
	EACH_CHILD(target, node_find(spec, "successPolicy.targetReplicatedJobs"))
		check_step_name(review, &bad_step_reference, target);
	EACH_CHILD(rule, node_find(spec, "failurePolicy.rules"))
		check_failure_rule(review, rule, &rules);
	check_restart_in_place(review, node_find(spec, "failurePolicy.restartStrategy"));
	check_coordinator(review, node_get(spec, "coordinator"));
	EACH_CHILD(policy, node_get(spec, "volumeClaimPolicies"))
		EACH_CHILD(template, node_get(policy, "templates"))
			if (node_text(template, "metadata.name"))
				check_claim_template(review, node_find(template, "metadata.name"), &claims);
}

void check_steps(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec");
	size_t first = review->findings.count;
	struct map earlier = {0};
	if (!node_is(steps_of(review), NODE_LIST) || !node_is_sound(spec))
		return;
	EACH_CHILD(step, steps_of(review)) {
		check_dependencies(review, step, &earlier);
		check_label(review, node_get(step, "groupName"));
		check_step_job(review, step);
		map_put(review->arena, &earlier, text_or(node_text(step, "name"), ""), step);
	}
	check_label(review, node_find(spec, "network.subdomain"));
	check_manager_name(review, &bad_set_setting, node_get(spec, "managedBy"));
	check_policies(review, spec);
	/* A job with a runtime is stored first, and its controller then meets the refusal. */
	for (size_t i = first; review->job->type->runtime && i < review->findings.count; i++)
		if (review->findings.items[i]->stage == AT_WEBHOOK)
			review->findings.items[i]->stage = AT_OPERATOR;
}
