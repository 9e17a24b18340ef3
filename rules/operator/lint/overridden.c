/* Fields that are stored as written and then replaced by the operator. */

#include "core/base/text.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/training.h"
#include "rules/operator/validation_switches.h"

static const struct rule overridden_field = {
	.id = "overridden-field",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "the operator replaces this field with a value of its own",
	.why = "A pod's restartPolicy always comes from the replica spec, one level above the "
		   "template. mpi-operator also sets hostname and subdomain. training-operator prefers "
		   "runPolicy.cleanPodPolicy to spec.cleanPodPolicy, and up to v1.7 replaces the "
		   "launcher's service account.",
	.frame = IN_MPIJOB_SPEC,
	.bad = "mpiReplicaSpecs:\n  Worker:\n    template:\n      spec:\n"
		   "        restartPolicy: OnFailure\n",
	.good = "mpiReplicaSpecs:\n  Worker:\n    restartPolicy: OnFailure\n",
};

rule_set overridden_rules = {&overridden_field, NULL};

static void check_restart_policy(struct review *review, const struct role *role,
                                 const struct node *replica)
{
	const struct node *written = node_find(replica, "template.spec.restartPolicy");
	const char *own = node_text(replica, "restartPolicy");
	const char *used = text_or(own, role_default_restart_policy(review->job, role));
	if (text_equal(used, "ExitCode"))
		used = "Never";
	if (text_empty(node_string(written)) || !node_is_sound(written) ||
	    text_equal(written->text, used))
		return;
	struct finding *finding =
		report(review, &overridden_field, written,
	           "restartPolicy \"%s\" in the template of %s is ignored: its pods get %s",
	           written->text, role->name, used);
	if (own || !text_among(written->text, "Never OnFailure")) {
		hint(review, "remove it; only the restartPolicy beside \"replicas\" counts");
		return;
	}
	hint(review, "move it up beside \"replicas\"");
	if (!node_member(replica, "restartPolicy"))
		finding->repair = (struct repair){.action = REPAIR_MOVE, .into = replica};
}

static void check_replaced(struct review *review, const struct role *role, const struct node *field,
                           const char *advice)
{
	if (text_empty(node_string(field)))
		return;
	report_key(review, &overridden_field, field, "%s replaces the %s of %s with its own",
	           operator_name(review), field->key, role->name);
	hint(review, "%s", advice);
}

static void check_top_clean_policy(struct review *review)
{
	const struct node *top = node_find(review->root, "spec.cleanPodPolicy");
	const char *used = node_text(review->root, "spec.runPolicy.cleanPodPolicy");
	if (!node_string(top) || text_equal(top->text, used) ||
	    (!used && validation_has(review, TRAINING_READS_TOP_CLEAN_POLICY)))
		return;
	report(review, &overridden_field, top, "spec.cleanPodPolicy \"%s\" is ignored: %s is used",
	       top->text, text_or(used, "None"));
	hint(review, "set it only under spec.runPolicy");
}

void check_overridden_fields(struct review *review)
{
	EACH_AT(role, review->job->roles) {
		const struct node *replica = review_role_node(review, role);
		const struct node *pod = node_find(replica, "template.spec");
		check_restart_policy(review, role, replica);
		if (review->job->type->adds.overwrites_dns) {
			static const char advice[] = "remove it; the hostfile names each pod after the job";
			check_replaced(review, role, node_get(pod, "hostname"), advice);
			check_replaced(review, role, node_get(pod, "subdomain"), advice);
		} else if (role_is_launcher(review->job, role) &&
		           !validation_has(review, TRAINING_KEEPS_SERVICE_ACCOUNT)) {
			check_replaced(review, role, node_get(pod, "serviceAccountName"),
			               "grant access to the account NAME-launcher, or upgrade to v1.8");
		}
	}
	if (training_kind(review->job)->has_top_clean_policy)
		check_top_clean_policy(review);
}
