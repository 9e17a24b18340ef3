#include "core/jobs/kubeflow.h"
#include "core/jobs/list.h"

static const struct replica_layout layout = {
	.field = "tfReplicaSpecs",
	.roles = "Chief Master PS Worker Evaluator",
	.rival_roles = "Chief Master",
	.container = "tensorflow",
	.port_name = "tfjob-port",
	.port = 2222,
	.mends_case = true,
	.takes_any_role = true,
};

const struct job_type tfjob_type = {
	.kind =
		{
			.name = "TFJob",
			KUBEFLOW_KIND,
			.plural = "tfjobs",
			.versions = "v1",
			.aliases = "tfjob tfjobs",
			.saved = SAVED_KUBEFLOW_JOB("successPolicy", {"tfReplicaSpecs", SAVED_REPLICA_SPECS}),
		},
	.article = "a",
	TRAINING_JOB("replica-type", "tf-replica-type"),
	MANAGED_BY("training-operator"),
	.layout = &layout,
	.kueue.framework = "kubeflow.org/tfjob",
};
