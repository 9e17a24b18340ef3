#ifndef CORE_JOBS_JOB_H
#define CORE_JOBS_JOB_H

/* One view of every kind of job: roles, each with a count and a pod template. */

#include "core/objects/object.h"
#include "core/objects/pod_spec.h"

enum { UNSET = INT32_MIN };

/* The words of a launcher's command after which the number of ranks comes. */
#define RANK_COUNT_FLAGS "-np --np -n"

/* On a saved job, which has lost its commands: the ids of the launch rules that they raised. */
#define SAVED_FLAWS_ANNOTATION "kubectl-mpijob/launch-rules"

/* Which controller runs the job. */
enum job_api {
	JOB_MPI_V2,   /* mpi-operator */
	JOB_MPI_V1,   /* training-operator */
	JOB_TRAINING, /* training-operator's PyTorchJob and TFJob */
	JOB_VOLCANO,
	JOB_BATCH,
};

enum job_status { JOB_NEW, JOB_SEEN, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED };

struct role {
	const char *name;    /* as written: "Worker", or a Volcano task's name */
	const char *pointer; /* JSON pointer to the map that holds `template` */
	const struct pod_spec *spec;
	label_set labels, annotations; /* the template's */
	struct strings depends_on;
	int64_t replicas;      /* with the controller's default */
	int64_t min_available; /* a Volcano task's, or UNSET */
	int64_t needs_any_dependency;
	int64_t added_port; /* that the operator gives the main container, or 0 */
};

typedef SPAN(struct role) role_span;

/* How a Kubeflow kind lays out its roles. */
struct replica_layout {
	const char *field;       /* of the spec, which holds them by name */
	const char *roles;       /* those that the operator knows, space-separated */
	const char *single_role; /* has exactly one replica; or NULL */
	const char *container;   /* the name of each role's main container; or NULL for the first */
	const char *port_name;   /* the main container gets `port` unless it has one so named */
	int64_t port;
	bool retries_by_default; /* a role's restartPolicy defaults to OnFailure, not Never */
	bool mends_case;         /* "worker" is read as "Worker" */
	bool takes_any_role;     /* a role of another name gets pods too */
};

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
	enum job_status state;
	role_span roles;    /* those that the controller creates pods for */
	size_t extra_roles; /* how many of them, at the end, have a name that it does not know */
	struct scheduling_policy policy;
	const char *scheduler_name; /* a Volcano Job's */
	struct strings claims;      /* that a Volcano Job's own volumes expect to exist */
	const char *managed_by;
	const char *phase, *state_reason, *state_message;
	int64_t slots_per_worker;
	bool suspended;
	bool launcher_waits_for_workers, launcher_is_worker;
	bool has_network_topology;
	bool count_varies; /* an autoscaler changes it, or some of its pods have done their part */
	bool has_service;  /* the controller gives the pods names in the cluster's DNS */
};

void decode_job(struct decoder *decoder, const struct node *node, struct object *object);
/* Roles from a list under `spec`, such as tasks or podSets. */
role_span decode_listed_roles(struct decoder *decoder, const struct node *root, const char *field,
                              const char *count_field, int64_t default_count);

bool job_is_mpi(const struct job *job);
/* NULL unless the job is of a Kubeflow kind. */
const struct replica_layout *job_layout(const struct job *job);
/* The roles but the extra ones, which Kueue does not see. */
role_span job_known_roles(const struct job *job);
const struct role *job_role(const struct job *job, const char *name);
/* For messages: "Worker", "task \"worker\"" or "the pod template". */
const char *role_place(struct arena *arena, const struct job *job, const struct role *role);
/* That of a Kubeflow role which sets none. */
const char *role_default_restart_policy(const struct job *job, const struct role *role);
/* A Volcano task's minAvailable, or else the replicas. */
int64_t role_minimum(const struct role *role);
int64_t job_pod_count(const struct job *job);

#endif
