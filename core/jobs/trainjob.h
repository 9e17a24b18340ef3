#ifndef CORE_JOBS_TRAINJOB_H
#define CORE_JOBS_TRAINJOB_H

/*
 * How Trainer puts a TrainJob and its runtime together. The built tree is the job's own, with:
 *   spec     also the runtime's policies, the members of its JobSet's spec, and under
 *            template.metadata that JobSet's labels and annotations
 *   group    the PodGroup, as a scheduling policy; absent if the runtime asks for none
 *   given    the counts that Trainer hands to mpirun or torchrun
 */

#include "core/jobs/steps.h"

#define TRAINER_GROUP "trainer.kubeflow.org"
#define TRAINER_NAMESPACE "kubeflow-system" /* where the stock install puts JobSet too */
#define TRAINER_DEPLOYMENT "kubeflow-trainer-controller-manager"
#define PURPOSE_LABEL TRAINER_GROUP "/trainjob-ancestor-step"
#define NODE_STEP "node" /* also the name of the container that a job's `trainer` fills */
#define LAUNCHER_STEP "launcher"
#define QUEUE_ANNOTATION "scheduling.volcano.sh/queue-name"

enum trainer_switch {
	MERGES_RESOURCES,       /* with the runtime's, and in time for the PodGroup to count them */
	SIZES_NODES_BESIDE_MPI, /* with runLauncherAsNode, the nodes get resourcesPerNode and env too */
	SLOTS_FOLLOW_GPUS,
	HAS_RUNTIME_PATCHES,
	RESERVES_MPI_VARIABLES,
	WANTS_INITIALIZER_MOUNT,
	CHECKS_PATCH_MANAGER,
	REFUSES_TUNING_OVERRIDES,
	KEY_IS_FOR_GROUP, /* the private key has the mode 0640, not 0644 */
};

bool trainer_has(struct version release, enum trainer_switch which);
/* "trainer", "dataset-initializer" or "model-initializer": what of a TrainJob fills the step. */
const char *step_purpose(const struct node *step);
const struct node *step_for(const struct node *steps, const char *purpose);
/* One of the step's containers, or NULL. */
const struct node *step_container(const struct node *step, const char *name);

void build_trainjob(struct built_job *built, const struct node *root, const struct node *runtime,
                    struct version release);
/* Fills what the built tree adds to the job's own. */
void decode_built_trainjob(struct decoder *decoder, const struct node *root, struct job *job);

#endif
