#include "core/jobs/kubeflow.h"
#include "core/jobs/list.h"

static const struct replica_layout layout = {
	.field = "pytorchReplicaSpecs",
	.roles = "Master Worker",
	.single_role = "Master",
	.container = "pytorch",
	.port_name = "pytorchjob-port",
	.port = 23456,
	.mends_case = true,
};

static const struct amount waiting_requests[] = {{"cpu", MILLICORES(50)},
                                                 {"memory", MEBIBYTES(10)}};
static const struct amount waiting_limits[] = {{"cpu", MILLICORES(100)}, {"memory", MEBIBYTES(20)}};

static const struct added_container waiting_container = {
	.role = "Worker",
	.awaited_role = "Master",
	.container = {.name = "init-pytorch",
                  .requests = {waiting_requests, ARRAY_SIZE(waiting_requests)},
                  .limits = {waiting_limits, ARRAY_SIZE(waiting_limits)}},
	.template_flag = "pytorch-init-container-template-file",
	.template_file = "/etc/config/initContainer.yaml",
	.way_out = "an elasticPolicy with no Master, which needs none",
};

const struct job_type pytorchjob_type = {
	.kind =
		{
			.name = "PyTorchJob",
			KUBEFLOW_KIND,
			.plural = "pytorchjobs",
			.versions = "v1",
			.aliases = "pytorchjob pytorchjobs",
			.saved =
				SAVED_KUBEFLOW_JOB("nprocPerNode", {"pytorchReplicaSpecs", SAVED_REPLICA_SPECS},
                                   {"elasticPolicy", BLANK_BUT("rdzvBackend metrics")}),
		},
	.article = "a",
	TRAINING_JOB("replica-type", "pytorch-replica-type"),
	MANAGED_BY("training-operator"),
	.layout = &layout,
	.paths.autoscaler = "/spec/elasticPolicy/metrics",
	.pods.retried_role = EVERY_ROLE,
	.adds.container = &waiting_container,
	.kueue.framework = "kubeflow.org/pytorchjob",
};
