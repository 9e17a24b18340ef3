#ifndef CORE_JOBS_JOB_H
#define CORE_JOBS_JOB_H

/* One view of every kind of job: roles, each with a count and a pod template. */

#include "core/jobs/job_type.h"
#include "core/parts/network_topology.h"

enum { UNSET = INT32_MIN };

/* The words of a launcher's command after which the number of ranks comes. */
#define RANK_COUNT_FLAGS "-np --np -n"

enum job_status { JOB_NEW, JOB_SEEN, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED };

struct role {
	const char *name;    /* as written: "Worker", or a Volcano task's name */
	const char *pointer; /* JSON pointer to the map that holds `template` */
	const struct pod_spec *spec;
	label_set labels, annotations; /* the template's */
	struct strings depends_on;
	struct strings awaits_end_of; /* those of them that must have ended, and not only be ready */
	const struct partitions *partitions; /* a Volcano task's, or NULL */
	int64_t replicas;                    /* with the controller's default */
	int64_t min_available;               /* a Volcano task's, or UNSET */
	int64_t needs_any_dependency;
	int64_t added_port; /* that the operator gives the main container, or 0 */
	int64_t copies;     /* of a step: how many Jobs share its pods */
	int32_t is_prelude; /* another role waits for it to end */
	int32_t is_done;    /* all its Jobs have succeeded, whether or not their pods are left */
};

typedef SPAN(struct role) role_span;
typedef LIST(struct role) role_list;

/* runPolicy.schedulingPolicy, or the same fields of a Volcano Job. */
struct scheduling_policy {
	const char *pointer;   /* JSON pointer to the map that holds them */
	int64_t min_available; /* or UNSET */
	const char *queue, *priority_class;
	resources min_resources;
	bool is_set; /* any of them is */
};

struct runtime_reference {
	const char *group, *kind, *name;
};

struct job {
	struct object meta;
	const struct job_type *type;
	enum job_status state;
	role_span roles;    /* those that the controller creates pods for */
	size_t extra_roles; /* how many of them, at the end, have a name that it does not know */
	struct scheduling_policy policy;
	const char *scheduler_name;              /* a Volcano Job's */
	struct strings claims;                   /* that a Volcano Job's own volumes expect to exist */
	const struct network_topology *topology; /* a Volcano Job's, or NULL */
	const char *managed_by;
	int64_t deadline, started; /* activeDeadlineSeconds and status.startTime; each may be 0 */
	const char *phase, *state_reason, *state_message;
	struct runtime_reference runtime;
	enum { NO_OWN_GROUP, OWN_VOLCANO_GROUP, OWN_COSCHEDULING_GROUP } own_group; /* its runtime's */
	int64_t node_count; /* that it asks of its runtime, or 0 */
	int64_t slots_per_worker;
	bool is_resolved;    /* it has the roles that its runtime gives it */
	bool lacks_launcher; /* which another runtime would give it */
	bool has_exclusive_placement;
	bool suspended;
	bool launcher_waits_for_workers, launcher_is_worker;
	bool count_varies; /* an autoscaler changes it, or some of its pods have done their part */
	bool has_service;  /* the controller gives the pods names in the cluster's DNS */
};

/* The project whose controller runs the job, or PROJECT_COUNT for Kubernetes itself. */
static inline enum project job_project(const struct job *job)
{
	return job->type->project;
}

/* NULL unless its roles are replica specs. */
static inline const struct replica_layout *job_layout(const struct job *job)
{
	return job->type->layout;
}

static inline bool job_has_launcher(const struct job *job)
{
	return job->type->launch.launcher && !job->lacks_launcher;
}

static inline bool job_awaits_runtime(const struct job *job)
{
	return job->type->runtime && !job->is_resolved;
}

/* Whether it gets a Volcano PodGroup, and so a queue, however its controller is set. */
static inline bool job_always_has_group(const struct job *job)
{
	return job->type->group == GROUP_ALWAYS;
}

/* The node at one of a type's pointers, which may be NULL. */
const struct node *job_field(const struct node *root, const char *pointer);
bool job_has_one_template(const struct job *job);
/* For a type that has a `child`. */
const char *job_child_name(struct arena *arena, const struct job *job);
/* The roles but the extra ones, which Kueue does not see. */
role_span job_known_roles(const struct job *job);
const struct role *job_role(const struct job *job, const char *name);
/* These two are false for a NULL role. */
bool role_is_launcher(const struct job *job, const struct role *role);
bool role_runs_as_batch_job(const struct job *job, const struct role *role);
/* For messages: "Worker", "task \"worker\"" or "the pod template". */
const char *role_place(struct arena *arena, const struct job *job, const struct role *role);
/* That of a replica spec which sets none. */
const char *role_default_restart_policy(const struct job *job, const struct role *role);
/* A Volcano task's minAvailable, or else what its partitions need, or else the replicas. */
int64_t role_minimum(const struct role *role);
int64_t job_pod_count(const struct job *job);

#endif
