#ifndef RULES_MODEL_STARTUP_H
#define RULES_MODEL_STARTUP_H

/* What the kubelet reports of pods that are on a node and do not run. */

#include "rules/model/refusal.h"

struct startup_trouble {
	enum {
		STARTUP_FINE,
		STARTUP_IMAGE,
		STARTUP_CONFIGURATION, /* a missing Secret or ConfigMap, or a command that cannot start */
		STARTUP_CRASH_LOOP,
		STARTUP_POD_FAILED,
		STARTUP_WORKER_EXITED, /* without an error, before mpirun could reach it */
		STARTUP_SIDECAR_OUTLIVES,
	} reason;
	const struct task *task;
	const struct container_state *state; /* NULL if the pod failed as a whole */
	size_t pods;                         /* how many have trouble of this kind */
};

struct startup_trouble startup_trouble(const struct job_state *job_state);
/* For a job that has such trouble, or that has failed. */
struct refusal startup_refusal(const struct job_state *job_state,
                               const struct startup_trouble *trouble);
/* A volume that cannot be mounted leaves the pod in ContainerCreating, with only an event. */
bool find_setup_failure(struct world *world, const struct job_state *job_state,
                        struct refusal *refusal);
/* Whether it has been on its node for longer than any step should take. */
bool has_waited_long(const struct world *world, const struct pod *pod);
/* The name of an injected service-mesh proxy in the pod, or NULL. */
const char *injected_sidecar(const struct pod_spec *spec);

#endif
