#include "core/jobs/kubeflow.h"
#include "core/jobs/list.h"

static const struct replica_layout layout = {
	.field = "paddleReplicaSpecs",
	.roles = "Master Worker",
	.container = "paddle",
	.port_name = "master",
	.port = 36543,
	.mends_case = true,
};

static const struct field_note notes[] = {
	{"",
     "A PaddlePaddle job: Workers alone for collective training, or with Masters as parameter "
     "servers.",
     NULL, NULL},
	{"spec.paddleReplicaSpecs",
     "The job's roles, Master and Worker, each with a count and a pod template.",
     "Each role needs a container named paddle.", NULL},
	{"spec.elasticPolicy", "Bounds for the number of Workers.",
     "training-operator stores them and scales nothing. With neither bound and no Worker, it "
     "crashes.",
     NULL},
	{0},
};

const struct job_type paddlejob_type = {
	.kind =
		{
			.name = "PaddleJob",
			KUBEFLOW_KIND,
			.plural = "paddlejobs",
			.versions = "v1",
			.aliases = "paddlejob paddlejobs",
			.saved = SAVED_KUBEFLOW_JOB("", {"paddleReplicaSpecs", SAVED_REPLICA_SPECS},
                                        {"elasticPolicy", BLANK_BUT("metrics")}),
		},
	.article = "a",
	TRAINING_JOB(NULL),
	MANAGED_BY("training-operator"),
	.first_release = {1, 6, 0},
	.layout = &layout,
	.pods.retried_role = EVERY_ROLE,
	.kueue.framework = "kubeflow.org/paddlejob",
	.notes = notes,
};
