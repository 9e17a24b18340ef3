#ifndef CORE_JOBS_KUBEFLOW_H
#define CORE_JOBS_KUBEFLOW_H

/* What the jobs of kubeflow.org have in common: replica specs, and a runPolicy. */

#include "core/jobs/decode.h"

#define KUBEFLOW_LABEL(name) "training.kubeflow.org/" name

#define KUBEFLOW_KIND JOB_KIND, .group = "kubeflow.org", .custom = true

#define SAVED_REPLICA_SPECS SAVED(BLANK_OTHERS, "", {"*", &saved_role})
#define SAVED_KUBEFLOW_JOB(kept, ...) SAVED_JOB("runPolicy cleanPodPolicy " kept, __VA_ARGS__)

#define KUBEFLOW_JOB \
	.group = GROUP_WITH_GANG_FLAG, .paths.policy = "/spec/runPolicy/schedulingPolicy", \
	.paths.priority_field = "priorityClass", .paths.suspend = "/spec/runPolicy/suspend", \
	.paths.deadline = "/spec/runPolicy/activeDeadlineSeconds", \
	.pods.name_labels = WORDS(KUBEFLOW_LABEL("job-name")), .editing.count_field = "replicas", \
	.editing.retries_when_touched = true

#define MANAGED_BY(controller) \
	.paths.managed_by = "/spec/runPolicy/managedBy", .manager = "kubeflow.org/" controller

/* One of training-operator's whose pods each get a Service. The arguments are older role labels. */
#define TRAINING_JOB(...) \
	KUBEFLOW_JOB, .decode = decode_kubeflow_job, .project = PROJECT_TRAINING_OPERATOR, \
				  .pods.name_use = NAME_IN_POD_SERVICES, .pods.have_service = true, \
				  .pods.role_label = KUBEFLOW_LABEL("replica-type"), \
				  .pods.role_labels = WORDS(KUBEFLOW_LABEL("replica-type"), \
	                                        KUBEFLOW_LABEL("job-role"), __VA_ARGS__)

#define MILLICORES(count) (QUANTITY_ONE * (count) / 1000)
#define MEBIBYTES(count) (QUANTITY_ONE * (count) << 20)

void decode_kubeflow_job(struct decoder *decoder, const struct node *root, struct job *job);

#endif
