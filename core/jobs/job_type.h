#ifndef CORE_JOBS_JOB_TYPE_H
#define CORE_JOBS_JOB_TYPE_H

/*
 * The record of a job API. Code outside this folder asks it for the property that it depends on,
 * and never which type it is. A text or a list that does not apply is NULL, and a list ends in a
 * zeroed item.
 */

#include "core/base/release.h"
#include "core/document/traced.h"
#include "core/parts/object_kind.h"
#include "core/parts/pod_spec.h"

#define VOLCANO_ROLE_KEY "volcano.sh/task-spec"
#define EVERY_ROLE "*"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct job;
struct role;

/* Roles that are the keys of a map, each with a restartPolicy beside its template. */
struct replica_layout {
	const char *field;         /* of the spec, which holds them */
	const char *roles;         /* those that the operator knows, space-separated */
	const char *required_role; /* a job without it is refused */
	const char *single_role;   /* has exactly one replica */
	const char *rival_roles;   /* of which a job may have only one */
	const char *empty_role;    /* its count defaults to 0, not 1 */
	const char *container;     /* the name of each role's main container; NULL for the first */
	const char *port_name;     /* the main container gets `port` unless it has one so named */
	int64_t port;
	bool mends_case;     /* "worker" is read as "Worker" */
	bool takes_any_role; /* a role of another name gets pods too */
};

/* JSON pointers. */
struct job_paths {
	const char *policy;         /* the map of minAvailable, queue and the like */
	const char *priority_field; /* a key of that map */
	const char *suspend, *managed_by, *deadline;
	const char *scheduler_name; /* for the roles that name none */
	const char *volumes;        /* that are mounted in every pod */
	const char *autoscaler;     /* with this set, one changes the number of pods */
};

/* Where the job's name ends up, which decides the names that work. */
enum name_use {
	NAME_ANYWHERE,
	NAME_IN_LABELS,
	NAME_IN_WORKER_HOSTS,
	NAME_IN_ROLE_HOSTS,
	NAME_IN_POD_SERVICES,
	NAME_IN_STEP_PODS,
};

struct job_pods {
	enum name_use name_use;
	const char *const *name_labels; /* that are given the job's name */
	const char *role_label;         /* that is given the role's, in lower case */
	const char *const *role_labels; /* that may tell a pod's role, under any release */
	bool keeps_role_case;
	const char *retried_role; /* whose restartPolicy defaults to OnFailure; or EVERY_ROLE */
	/* Made by a batch Job, so named at random and replaced on failure; or EVERY_ROLE. */
	const char *batch_role;
	bool have_service;   /* they always get names in the cluster's DNS */
	bool may_take_turns; /* each does its part and ends, so they need not run together */
	bool run_at_minimum; /* the job runs once its gang's minimum does */
};

/* An init container that the operator puts after a role's own. */
struct added_container {
	const char *role;
	const char *awaited_role; /* it is added only if the job has this role, to wait for its name */
	bool awaits_workers;      /* until they are Ready */
	struct container container;
	const char *template_flag, *template_file; /* through which an administrator replaces it */
	const char *way_out;                       /* the kind of job to use instead */
};

struct added_volume {
	const char *name;
	const char *path, *path_pointer; /* where it is mounted, and the field that overrides that */
	const char *content;             /* for messages */
	const char *role;                /* NULL for all */
	/* With this one, it is named after the job and mounted in every container, not the first. */
	const char *plugin;
};

/* What the controller puts into the pods. */
struct job_additions {
	const struct added_container *container;
	const struct added_volume *volumes;
	bool overwrites_dns;   /* hostname, subdomain, and dnsPolicy on the host's network */
	bool fills_dns_policy; /* on the host's network, where there is none */
};

/* A launcher that runs mpirun, and the workers that it starts ranks on. */
struct job_launch {
	const char *launcher, *worker;
	const char *container;          /* the name of the one that is set up; NULL for the first */
	const char *slots;              /* JSON pointer to the slots of each host */
	const char *launcher_as_worker; /* the field that makes the launcher a host */
	bool uses_ssh;
};

enum group_making { GROUP_NEVER, GROUP_WITH_GANG_FLAG, GROUP_BY_RUNTIME, GROUP_ALWAYS };

struct job_kueue {
	const char *framework; /* the entry of integrations.frameworks */
	const char *releases;  /* of Kueue that have it; NULL for all */
	bool is_on_by_default; /* in a configuration that lists none */
	/* Where Kueue cannot: "Kueue does not manage UNMANAGED", "Kueue manages MANAGED", a hint. */
	const char *unmanaged, *managed, *advice;
};

struct count_change {
	const char *pointer;
	int64_t count;
};
typedef LIST(struct count_change) count_change_list;

/* How a fix changes such a job. */
struct job_editing {
	const char *count_field; /* of a role, by which it is resized */
	/* With no such field: what leaves the role `fewer` pods, which it may lower. Empty if nothing.
	 */
	count_change_list (*resize)(struct arena *arena, const struct job *job, const struct role *role,
	                            int64_t *fewer);
	const char *live_fields;   /* of the policy, that act on a stored job; NULL if by release */
	bool retries_when_touched; /* any change cuts the controller's back-off short */
	/* The object that suspends a job which has no field for it. */
	struct node *(*suspension_order)(struct arena *arena, const struct object *job);
	/* With spec.selector, the API server adds these and refuses them in a copy. */
	const char *const *generated_labels;
};

/* What a field means, and how it goes wrong. */
struct field_note {
	const char *path; /* its last steps, with * for a map's key */
	const char *meaning, *pitfall, *example;
};

/* A field of the spec that another API version has under another name, or not at all. */
struct counterpart {
	const char *field, *successor, *advice;
};

struct retired_version {
	const char *version, *advice;
};

/* A job and its runtime as one tree, in which the roles' and the policy's pointers lead. */
struct built_job {
	struct tracing tracing;
	struct node *root;
	struct job *job;
};

/* For a job whose pods are written in another object. */
struct job_runtime {
	/* `built` comes with its tracing's arena, and a copy of the job to add the roles to. */
	void (*build)(struct built_job *built, const struct node *root, const struct node *runtime,
	              struct version release);
	/* Gives the job the roles of the child that its controller has built. */
	void (*adopt)(struct job *job, const struct job *child);
	/* The value, and where in the job to put it, that gives this job alone another queue. */
	struct node *(*queue_patch)(struct arena *arena, struct version release, const char *queue,
	                            const char **pointer);
	const char *reference, *patches; /* JSON pointers */
	/* JSON that stands in for one half, when only the other is at hand. */
	const char *blank_job, *plain_runtime;
};

struct job_type {
	struct kind_info kind;
	const char *article; /* "a" or "an", before the kind's name */

	/* Another operator's API under the same CRD, and the version of each. */
	const struct job_type *sibling;
	const char *version;
	const char *serves_sibling; /* the releases of `project` that serve the sibling's version too */

	enum project project;         /* whose controller runs it; PROJECT_COUNT for Kubernetes */
	struct version first_release; /* of the project that has it; zeroed for all that are known */
	const char *manager;          /* the controller's name in managedBy */
	const char *refusal_event;    /* the reasons of its own events for a pod that was refused */
	enum group_making group;
	bool refuses_namesakes;       /* of its Service and group; otherwise it takes them over */
	const struct job_type *child; /* of the job that it runs its batch role as */
	const char *child_suffix;     /* to that job's name */

	const struct job_runtime *runtime;
	bool has_steps; /* its roles are sets of batch Jobs: see steps.h */

	/* Fills the job's roles and state, and whatever else `paths` does not lead to. */
	void (*decode)(struct decoder *decoder, const struct node *root, struct job *job);
	/* With neither of these, the job has one pod template. */
	const struct replica_layout *layout;
	const char *role_list, *role_noun; /* a field of the spec, and what its items are called */

	struct job_paths paths;
	struct job_pods pods;
	struct job_additions adds;
	struct job_launch launch;
	struct job_kueue kueue;
	struct job_editing editing;

	/* Of the kind, so these are read from the listed type and not its sibling. */
	const struct field_note *notes;
	const char *named_by_webhook; /* a list whose items get a name before the schema needs one */
	const struct counterpart *counterparts;
	const struct retired_version *retired;
};

#endif
