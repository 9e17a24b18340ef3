#include "kubectl-mpijob/diagnose/stages/provisioning.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/stages/kueue_quota.h"
#include "rules/kueue/provisioning.h"

static void describe_request(struct findings *findings, struct cause *cause,
                             const struct provisioning *found)
{
	const struct object *request = &found->request->meta;
	const struct condition *condition = found->condition;
	int64_t since = condition && condition->since ? condition->since : request->created;
	const char *age = age_text(findings->arena, findings->world->snapshot->time - since);
	const char *title = say(findings, "ProvisioningRequest \"%s\", of class %s,", request->name,
	                        text_or(found->request->class_name, "none"));
	if (condition)
		add_detail(findings, cause, "%s has had %s=%s for %s (%s)%s%s", title, condition->type,
		           text_or(condition->status, "Unknown"), age,
		           text_or(condition->reason, "no reason"),
		           text_empty(condition->message) ? "" : ": ", text_or(condition->message, ""));
	else
		add_detail(findings, cause, "%s has had no condition for %s: no autoscaler has taken it up",
		           title, age);
	add_remedy(findings, cause, BY_ADMINISTRATOR, "%s",
	           condition ? "see what the autoscaler says of the request"
	                     : "make sure that the autoscaler runs, and serves that class of request")
		->command = command_on(findings->question, "describe", request);
}

static const char *flaw_text(struct findings *findings, const struct template_flaw *flaw)
{
	const char *flavor = flaw->flavor->meta.name, *key = flaw->label.key,
			   *value = flaw->label.value;
	switch (flaw->kind) {
	case TAINT_NOT_TOLERATED:
		return say(findings, "does not tolerate %s, a taint of %sflavor \"%s\"",
		           taint_text(findings->arena, flaw->taint),
		           flaw->node ? say(findings, "%s in ", flaw->node) : "", flavor);
	case LABEL_CONTRADICTED:
		return say(findings, "selects %s=%s, and flavor \"%s\" has %s=%s", key, flaw->selected,
		           flavor, key, value);
	case LABEL_NOT_SELECTED:
		return say(findings,
		           "does not select %s=%s of flavor \"%s\", so another pool may be scaled", key,
		           value, flavor);
	case LABEL_NOT_OF_FLAVOR:
		break;
	}
	return say(findings,
	           "selects %s=%s, which flavor \"%s\" does not promise: the pool's nodes must have it",
	           key, value, flavor);
}

void describe_provisioning(struct findings *findings, struct cause *cause,
                           const struct workload_state *workload_state)
{
	struct provisioning found = provisioning_of(findings->world, workload_state);
	const struct template_flaw *worst = NULL;
	EACH_AT(flaw, found.flaws)
		if (!worst && (flaw->kind == TAINT_NOT_TOLERATED || flaw->kind == LABEL_CONTRADICTED))
			worst = flaw;
	if (worst)
		add_remedy(findings, cause, BY_OWNER,
		           "submit it again with %s, so that a new request is made",
		           worst->taint ? say(findings, "a toleration of %s",
		                              taint_text(findings->arena, worst->taint))
		                        : "a selector that agrees with the flavor");
	if (found.request)
		describe_request(findings, cause, &found);
	else if (workload_state->standing == AWAITS_CHECK && workload_state->workload)
		was_read(findings, &findings->diagnosis->unread, KIND_PROVISIONING_REQUEST, false);
	EACH_AT(flaw, found.flaws)
		add_detail(findings, cause, "%s %s",
		           flaw->template_name
		               ? say(findings, "its PodTemplate \"%s\"", flaw->template_name)
		               : say(findings, "the request's template for its %s pods",
		                     pod_set_word(findings, flaw->pod_set)),
		           flaw_text(findings, flaw));
	if (found.request && workload_state->standing == AWAITS_CHECK && !found.flaws.count)
		add_detail(findings, cause, "its pod templates agree with the flavor's taints and labels");
}
