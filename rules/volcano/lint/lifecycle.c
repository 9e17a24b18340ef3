/* The policies that restart or end a Volcano Job. */

#include "core/base/text.h"
#include "rules/review/choices.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/webhook_switches.h"

#define COMPLETING_TASK(restart) \
	"tasks:\n- name: worker\n  replicas: 1\n" \
	"  policies: [{event: TaskCompleted, action: CompleteJob}]\n  template:\n    spec:\n" \
	"      restartPolicy: " restart "\n      containers: [{name: main, image: solver}]\n"

static const struct rule bad_policy = {
	.id = "bad-lifecycle-policy",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Volcano Job's policy has an event, exit code or action that is refused",
	.why = "A policy has either events or a non-zero exitCode. No event or code appears twice in "
		   "one list, and \"*\" stands alone. The CRD also lists events that only the controller "
		   "may use, and takes any action; the webhook refuses those.",
	.frame = IN_VCJOB_SPEC,
	.bad = "policies:\n- {event: PodEvicted, action: Restart}\n",
	.good = "policies:\n- {event: PodEvicted, action: RestartJob}\n",
};

static const struct rule never_completes = {
	.id = "task-never-completes",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "a policy waits for a task whose pods always restart",
	.why = "Volcano leaves a template's restartPolicy alone, and a pod's default is Always. Such "
		   "a pod never succeeds, so TaskCompleted never comes and the job runs again and again.",
	.frame = IN_VCJOB_SPEC,
	.bad = COMPLETING_TASK("Always"),
	.good = COMPLETING_TASK("OnFailure"),
};

rule_set lifecycle_rules = {&bad_policy, &never_completes, NULL};

/* The events and exit codes of one list of policies so far, each with the policy that has it. */
struct triggers {
	struct map events, codes;
};

static bool check_word(struct review *review, const struct node *word,
                       const struct released_name *table, const char *what)
{
	if (release_has_name(table, word->text, review_release(review, PROJECT_VOLCANO)))
		return true;
	report(review, &bad_policy, word, "Volcano %s accepts no policy %s \"%s\"",
	       volcano_release_text(review), what, word->text);
	hint_volcano_name(review, table, word->text);
	return false;
}

static void check_event(struct review *review, const struct node *policy, const struct node *event,
                        struct triggers *seen)
{
	if (text_empty(node_string(event)) || !check_word(review, event, policy_events, "event"))
		return;
	const struct node *earlier = map_get(&seen->events, event->text);
	if (earlier && earlier != policy) {
		report(review, &bad_policy, event, "two policies handle the event \"%s\"", event->text);
		hint(review, "keep one of them");
	} else if (!earlier && seen->events.count &&
	           (text_equal(event->text, "*") || map_get(&seen->events, "*"))) {
		report(review, &bad_policy, event, "the event \"*\" must be the only one in its list");
		hint(review, "list the events that \"*\" stands for, or remove the others");
	}
	map_put(review->arena, &seen->events, event->text, policy);
}

static void check_exit_code(struct review *review, const struct node *code, struct triggers *seen)
{
	void **earlier =
		map_slot_bytes(review->arena, &seen->codes, &code->integer, sizeof(code->integer));
	if (code->integer == 0) {
		report(review, &bad_policy, code, "a policy cannot have exitCode 0");
		hint(review, "use the event TaskCompleted to act on success");
	} else if (*earlier) {
		report(review, &bad_policy, code, "two policies handle exitCode %lld",
		       (long long)code->integer);
		hint(review, "keep one of them");
	}
	*earlier = (void *)code;
}

static void check_policy(struct review *review, const struct node *policy, struct triggers *seen)
{
	const struct node *event = node_get(policy, "event"), *events = node_get(policy, "events");
	const struct node *code = node_get(policy, "exitCode"), *action = node_get(policy, "action");
	bool has_event = !text_empty(node_string(event)) || node_count(events);
	if (has_event == (code != NULL)) {
		report_key(review, &bad_policy, code ? code : policy, "the policy has %s",
		           code ? "both an event and an exitCode" : "neither an event nor an exitCode");
		hint(review, "give each policy exactly one of the two");
		return;
	}
	if (code) {
		check_exit_code(review, code, seen);
		return;
	}
	check_event(review, policy, event, seen);
	EACH_CHILD(item, events)
		check_event(review, policy, item, seen);
	if (node_string(action)) {
		check_word(review, action, policy_actions, "action");
	} else {
		report(review, &bad_policy, policy, "the policy has no action");
		hint_choices(review, NULL, volcano_choices(review, policy_actions));
	}
}

/* Returns whether a policy waits for TaskCompleted. */
static bool check_policies(struct review *review, const struct node *owner)
{
	struct triggers seen = {0};
	EACH_CHILD(policy, node_get(owner, "policies"))
		if (policy->type == NODE_MAP && node_is_sound(policy))
			check_policy(review, policy, &seen);
	return map_get(&seen.events, "TaskCompleted");
}

void check_lifecycle(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec");
	check_policies(review, spec);
	EACH_CHILD(task, node_get(spec, "tasks")) {
		const struct node *pod = node_find(task, "template.spec");
		if (!check_policies(review, task) || !pod || !node_is_sound(task) ||
		    !text_equal(text_or(node_text(pod, "restartPolicy"), "Always"), "Always"))
			continue;
		report_key(review, &never_completes, node_nearest(pod, "restartPolicy"),
		           "the pods of this task always restart, so TaskCompleted never comes");
		hint(review, "set restartPolicy to OnFailure or Never");
	}
}
