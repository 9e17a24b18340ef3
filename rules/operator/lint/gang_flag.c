/* The gang scheduling flag in an operator's own Deployment. */

#include "rules/operator/gang_flag.h"
#include "core/base/text.h"
#include "core/objects/component.h"
#include "rules/operator/lint/checks.h"
#include "rules/review/choices.h"

#define OPERATOR_WITH(flag) \
	"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: mpi-operator}\nspec:\n" \
	"  selector: {matchLabels: {app: mpi-operator}}\n  template:\n" \
	"    metadata: {labels: {app: mpi-operator}}\n    spec:\n      containers:\n" \
	"      - name: mpi-operator\n        image: mpioperator/mpi-operator:0.8.0\n" \
	"        args: [" flag "]\n"

static const struct rule wrong_gang_flag = {
	.id = "wrong-gang-flag",
	.severity = SEVERITY_WARNING,
	.stage = AT_OPERATOR,
	.summary = "an operator's gang scheduling flag does not say what it seems to",
	.why = "The flag's value is a scheduler's name. mpi-operator, and training-operator from v1.7, "
		   "take anything but \"volcano\" for a scheduler-plugins scheduler of that name, even "
		   "\"true\" or \"none\". Every job's pods then wait for a scheduler that does not exist.",
	.bad = OPERATOR_WITH("--gang-scheduling=true"),
	.good = OPERATOR_WITH("--gang-scheduling=volcano"),
};

rule_set gang_flag_rules = {&wrong_gang_flag, NULL};

static const struct node *flag_node(const struct review *review, size_t container_index)
{
	const struct node *container =
		node_item(node_find(review->root, "spec.template.spec.containers"), container_index);
	EACH_CHILD(field, container)
		EACH_CHILD(word, text_among(field->key, "command args") ? field : NULL)
			if (text_contains(node_string(word), "-gang-schedul"))
				return word;
	return container;
}

void check_gang_flag(struct review *review)
{
	const struct deployment *deployment = AS(deployment, review->object);
	bool is_mpi = deployment->component == COMPONENT_MPI_OPERATOR;
	enum project project = is_mpi ? PROJECT_MPI_OPERATOR : PROJECT_TRAINING_OPERATOR;
	if ((!is_mpi && deployment->component != COMPONENT_TRAINING_OPERATOR) ||
	    gang_setting_of(review->arena, deployment, project, review_release(review, project))
	            .scheduler != GANG_COSCHEDULING)
		return;
	const char *flag = is_mpi ? "gang-scheduling" : "gang-scheduler-name";
	const char *value = deployment_flag(review->arena, deployment, flag);

	if (!text_among(value, "true false none volcano-scheduler") &&
	    !choice_meant(review->arena, value, "volcano"))
		return;
	report(review, &wrong_gang_flag, flag_node(review, deployment->container_index),
	       "--%s=%s sends every pod to a scheduler-plugins scheduler named \"%s\"", flag, value,
	       value);
	hint(review, "write --%s=volcano, or remove the flag to turn gang scheduling off", flag);
}
