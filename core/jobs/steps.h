#ifndef CORE_JOBS_STEPS_H
#define CORE_JOBS_STEPS_H

/* What a JobSet and a TrainJob have in common: roles that are sets of batch Jobs, called steps. */

#include "core/jobs/decode.h"

#define JOBSET_IMAGE "jobset"
#define JOBSET_NAMESPACE "jobset-system"
#define JOBSET_DEPLOYMENT "jobset-controller-manager"

#define STEP_LIST "replicatedJobs"
#define STEP_POD "template.spec.template.spec"
#define STEP_LABEL(name) "jobset.sigs.k8s.io/" name
#define EXCLUSIVE_TOPOLOGY "alpha.jobset.sigs.k8s.io/exclusive-topology"

#define JOB_OF_STEPS \
	.article = "a", .has_steps = true, .role_list = STEP_LIST, .role_noun = "replicated job", \
	.paths.suspend = "/spec/suspend", .paths.managed_by = "/spec/managedBy", \
	.pods = {.name_use = NAME_IN_STEP_PODS, \
	         .name_labels = WORDS(STEP_LABEL("jobset-name")), \
	         .role_label = STEP_LABEL("replicatedjob-name"), \
	         .role_labels = WORDS(STEP_LABEL("replicatedjob-name")), \
	         .keeps_role_case = true, \
	         .retried_role = EVERY_ROLE, \
	         .batch_role = EVERY_ROLE}

#define SAVED_STEPPED_JOB(...) \
	SAVED_OBJECT("", {"spec", __VA_ARGS__}, {"status", &saved_step_status})

extern const struct saved_fields saved_steps, saved_step_status, saved_step_metadata;
extern const struct saved_fields saved_runtime_spec;

/* Fills the roles, and all else that the spec of a JobSet says of them. */
void decode_steps(struct decoder *decoder, const struct node *root, struct job *job);
/* `statuses` is the list that counts each step's Jobs. */
void decode_step_state(const struct node *statuses, const char *succeeded, struct job *job);
/* How many pods one of the step's Jobs runs at once. */
int64_t step_width(const struct node *step);
const struct job_type *step_job_type(void);
/* The name of the step's Job with that index. */
const char *step_job_name(struct arena *arena, const struct job *job, const struct role *role,
                          int64_t index);

#endif
