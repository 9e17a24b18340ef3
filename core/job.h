#ifndef CORE_JOB_H
#define CORE_JOB_H

/* One view of every kind of job: roles, each with a count and a pod template. */

#include "core/object.h"
#include "core/pod_spec.h"

enum { UNSET = INT32_MIN };

/* The words of a launcher's command after which the number of ranks comes. */
#define RANK_COUNT_FLAGS "-np --np -n"

/* Which controller runs the job. */
enum job_api {
	JOB_MPI_V2,   /* mpi-operator */
	JOB_MPI_V1,   /* training-operator */
	JOB_TRAINING, /* training-operator's PyTorchJob and TFJob */
	JOB_VOLCANO,
	JOB_BATCH,
};

enum job_state { JOB_NEW, JOB_SEEN, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED };

struct role {
	const char *name;    /* as written: "Worker", or a Volcano task's name */
	const char *pointer; /* JSON pointer to the map that holds `template` */
	const struct pod_spec *spec;
	label_set labels, annotations; /* the template's */
	struct strings depends_on;
	int64_t replicas;      /* with the controller's default */
	int64_t min_available; /* a Volcano task's, or UNSET */
	int64_t needs_any_dependency;
};

typedef SPAN(struct role) role_span;

/* runPolicy.schedulingPolicy, or the same fields of a Volcano Job. */
struct scheduling_policy {
	const char *pointer;   /* JSON pointer to the map that holds them */
	int64_t min_available; /* or UNSET */
	const char *queue, *priority_class;
	resources min_resources;
	bool is_set; /* any of them is */
};

struct job {
	struct object meta;
	enum job_api api;
	enum job_state state;
	role_span roles; /* those that the controller creates pods for */
	struct scheduling_policy policy;
	const char *scheduler_name; /* a Volcano Job's */
	struct strings claims;      /* that a Volcano Job's own volumes expect to exist */
	const char *managed_by;
	const char *phase, *state_reason, *state_message;
	int64_t slots_per_worker;
	bool suspended;
	bool launcher_waits_for_workers, launcher_is_worker;
	bool has_network_topology;
};

void decode_job(struct decoder *decoder, const struct node *node, struct object *object);
/* Roles from a list under `spec`, such as tasks or podSets. */
role_span decode_listed_roles(struct decoder *decoder, const struct node *root, const char *field,
                              const char *count_field, int64_t default_count);

bool job_is_mpi(const struct job *job);
const struct role *job_role(const struct job *job, const char *name);
/* A Volcano task's minAvailable, or else the replicas. */
int64_t role_minimum(const struct role *role);
int64_t job_pod_count(const struct job *job);

#endif
