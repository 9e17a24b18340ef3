#include "core/jobs/kubeflow.h"
#include "core/jobs/list.h"

static const struct replica_layout layout = {
	.field = "xgbReplicaSpecs",
	.roles = "Master Worker",
	.required_role = "Master",
	.single_role = "Master",
	.container = "xgboost",
	.port_name = "xgboostjob-port",
	.port = 9999,
	.mends_case = true,
};

static const struct field_note notes[] = {
	{"", "A Master, which runs XGBoost's or LightGBM's tracker, and the Workers that join it.",
     NULL, NULL},
	{"spec.xgbReplicaSpecs",
     "The job's roles, Master and Worker, each with a count and a pod template.",
     "There must be a Master with replicas: 1, and each role needs a container named xgboost.",
     NULL},
	{0},
};

const struct job_type xgboostjob_type = {
	.kind =
		{
			.name = "XGBoostJob",
			KUBEFLOW_KIND,
			.plural = "xgboostjobs",
			.versions = "v1",
			.aliases = "xgboostjob xgboostjobs",
			.saved = SAVED_KUBEFLOW_JOB("", {"xgbReplicaSpecs", SAVED_REPLICA_SPECS}),
		},
	.article = "an",
	TRAINING_JOB("replica-type"),
	MANAGED_BY("training-operator"),
	.layout = &layout,
	.kueue.framework = "kubeflow.org/xgboostjob",
	.notes = notes,
};
