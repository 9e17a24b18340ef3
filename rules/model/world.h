#ifndef RULES_MODEL_WORLD_H
#define RULES_MODEL_WORLD_H

/*
 * A snapshot set in motion: the state that the models of the operators and schedulers change as
 * they admit, create, place and end work. Everything lives in the world's arena.
 */

#include "core/base/release.h"
#include "core/jobs/job.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/snapshot.h"
#include "core/objects/volcano_objects.h"
#include "rules/admission/webhooks.h"
#include "rules/model/vector.h"

enum { NOT_STARTED = -1 };

/* What a question takes as given, beyond the snapshot. */
struct premises {
	struct releases releases;
	bool guesses_volcano_release; /* so it is only for a scheduler whose image names none */
	const char *scheduler_config; /* stands in for Volcano's, or NULL */
	uint64_t mended;              /* Volcano's switches to turn off */
	object_list submitted;        /* new jobs, which join the end of the line */
	object_list withdrawn;        /* jobs, groups and pods to take away, with all that they hold */
	struct pool *memo;            /* keeps what the rules say of each job, from world to world */
};

/* What the pods of one spec have in common. */
struct pod_shape {
	const struct pod_spec *spec;
	struct demand demand;           /* on a node */
	struct demand *volcano_demands; /* on a queue, by scheduler; filled on first use */
	resources quota_usage;          /* likewise */
};

enum task_state {
	TASK_PENDING,
	TASK_BOUND,
	TASK_RELEASING,
	TASK_SUCCEEDED,
	TASK_FAILED,
	TASK_GONE
};

/* A pod: a real one, or one that its controller would create. */
struct task {
	const struct pod *pod;   /* NULL if it does not exist yet */
	const struct role *role; /* NULL unless it belongs to a job */
	struct pod_shape *shape;
	label_set labels;
	struct job_state *job_state;
	struct gang *gang;
	struct node_state *node_state;
	struct node_state *trial_node; /* during an attempt to place it */
	enum task_state state;
	bool was_placed;
	bool was_evicted;  /* so it stands for the replacement of its pod */
	bool is_nominated; /* Volcano has evicted for it */
};
typedef LIST(struct task *) task_list;

enum gang_phase { GANG_PENDING, GANG_INQUEUE, GANG_RUNNING, GANG_COMPLETED, GANG_GONE };

/* A PodGroup of either kind. */
struct gang {
	const struct pod_group *group;
	struct job_state *job_state;
	task_list tasks;
	enum gang_phase phase;
	const struct vote *vote;           /* on enqueueing it, in the latest cycle */
	const struct vote *admitting_vote; /* the one that it passed, less the accounts' sums */
};
typedef LIST(struct gang *) gang_list;

/* A gate to treat as open for one piece of work, to learn what would stop it next. */
enum waiver {
	WAIVE_JOB = 1 << 0,
	WAIVE_LINE = 1 << 1, /* Kueue's order */
	WAIVE_ADMISSION = 1 << 2,
	WAIVE_OPERATOR = 1 << 3,
	WAIVE_QUOTA = 1 << 5,
	WAIVE_SCHEDULER = 1 << 6,
	WAIVE_ENQUEUE = 1 << 7,
	WAIVE_WEBHOOK = 1 << 8,
	WAIVE_NAMES = 1 << 9,  /* of the objects that its controller creates */
	WAIVE_STEPS = 1 << 12, /* that others wait for */
	WAIVE_CLASS = 1 << 4,  /* the priority class that Kueue needs */
};

typedef LIST(struct eviction *) eviction_list;

/* A job, or the pods and groups of any other owner. */
struct job_state {
	const struct object *subject; /* the job; else its Workload, group or first pod */
	const struct job *job;
	const char *namespace;
	struct tenancy *tenancy;
	task_list tasks;
	struct task *models; /* of the pods to create, by role; each is filled on first use */
	gang_list gangs;
	struct workload_state *workload_state; /* Kueue's view of it, or NULL */
	struct hold *hold;                     /* why its controller creates no more, or NULL */
	eviction_list evictions;               /* of others, so that it could start */
	eviction_list losses;                  /* to others */
	task_list awaited;                     /* terminating pods whose room it gets */
	unsigned waived;
	int started; /* the round in which it started, or NOT_STARTED */
	bool ended;
	bool is_parked;       /* see backlog.h */
	bool pods_are_unread; /* or only pasted, so that one which seems to be missing may exist */
	size_t failed_at;     /* see work_may_find_room */
	size_t placed_at;     /* world->placements, when a model last bound one of its pods */
};
typedef LIST(struct job_state *) job_state_list;

struct node_state {
	const struct cluster_node *node;
	size_t index; /* among the world's */
	struct vector allocatable, used, trial;
	task_list tasks;
};
typedef LIST(struct node_state *) node_state_list;

struct quota_account {
	const struct resource_quota *quota;
	resources used;
};

/* What lives in one namespace. */
struct tenancy {
	task_list tasks;
	struct vector held; /* by its pods on nodes */
	LIST(struct quota_account) quotas;
};

struct job_flaws;
struct world;

/* What one system asks of another that it may not include. The simulation fills it. */
struct world_hooks {
	/* The schedulerName that its controller would give the role's pods, or NULL. */
	const char *(*predicted_scheduler_name)(struct world *world, const struct job_state *job_state,
	                                        const struct role *role);
	/* Runs the lint rules. Callers go through job_flaws, which remembers the answer. */
	void (*review_job)(struct world *world, const struct job *job, struct arena *scratch,
	                   struct job_flaws *flaws);
};

struct world {
	struct arena *arena;
	struct arena cycle;  /* emptied at the start of each scheduling cycle */
	struct map of_cycle; /* likewise: the tallies and indexes that all refusals share */
	const struct snapshot *snapshot;
	const struct premises *premises;
	const struct world_hooks *hooks;
	struct {
		const struct scheduler_type *const *items;
		size_t count;
	} scheduler_types;
	struct dimensions dimensions;
	node_state_list node_states;
	/* In a long drain these three, and Kueue's Workloads, leave out the work that is parked. */
	task_list tasks;
	gang_list gangs;
	job_state_list job_states;
	task_list ever_placed;
	LIST(struct start *) starts; /* see starts.h */
	struct pool pool;
	struct neighbours *neighbours;
	struct backlog *backlog;
	struct map nodes_by_name, tenancies, shapes, jobs_by_object, installations, schedulers,
		candidates, most_free, reviewed;
	struct map claims; /* what rules/nodes has worked out of devices and volumes */
	dead_webhook_list dead_webhooks;
	struct volcano *volcano;
	struct kueue *kueue;
	const struct survey *survey; /* for the lint rules; made on first use */
	int round;                   /* how many times running work has been taken away */
	size_t changes;              /* grows whenever anything happens */
	size_t vacancies;            /* grows whenever a pod leaves a node, if only after a try */
	size_t placements;           /* grows whenever a model binds a pod, likewise */
	size_t releases;             /* grows whenever room is freed */
};

struct tenancy *world_tenancy(struct world *world, const char *namespace);
struct pod_shape *world_shape(struct world *world, const struct pod_spec *spec);
struct job_state *world_add_job(struct world *world, const struct object *subject);
/* The work that a job, group, Workload or pod belongs to, or NULL. */
struct job_state *world_job_of(const struct world *world, const struct object *object);
/* The group that a pod or a template joins through its annotation or label, or NULL. */
struct gang *world_gang_named_by(const struct world *world, const char *namespace,
                                 label_set annotations, label_set labels);
struct gang *world_add_gang(struct world *world, struct job_state *job_state,
                            const struct pod_group *group);
/* `model` gives the pod, role, shape, labels and state. A pod that is only predicted is charged. */
struct task *world_add_task(struct world *world, struct job_state *job_state, struct task model);
void world_join_gang(struct world *world, struct task *task, struct gang *gang);
void world_bind(struct world *world, struct task *task, struct node_state *node_state);
/* The one way to lower what a node has in use. */
void world_free_room(struct world *world, struct node_state *node_state,
                     const struct pod_shape *shape);
void world_unbind(struct world *world, struct task *task);
void world_end_task(struct world *world, struct task *task);
/* Its pods and groups go. Kueue's quota is for the caller to give back. */
void world_end_job(struct world *world, struct job_state *job_state);
resources shape_quota_usage(struct world *world, struct pod_shape *shape);

bool task_holds_room(const struct task *task);
const char *task_scheduler(const struct task *task);
const char *task_annotation(const struct task *task, const char *key);
size_t count_tasks(task_list tasks, enum task_state state);
task_list tasks_in_state(struct arena *arena, task_list tasks, enum task_state state);
/* A group with no pods, whose owner is gone or never was: nothing will ever use it or end it. */
bool job_is_leftover(const struct world *world, const struct job_state *job_state);
size_t count_running_pods(const struct job_state *job_state);
/* Volcano calls a job running at its minimum; mpirun and the others need every pod. */
bool job_runs_at_minimum(const struct job_state *job_state);
/* Whether it has every pod that it needs on a node. */
bool job_is_placed(const struct job_state *job_state);
/* How many of the role's pods its controller has yet to create. */
int64_t job_missing_pods(const struct job_state *job_state, const struct role *role);
/* Pods that found no room need not try again until some is freed, or they are joined by more. */
void job_found_no_room(const struct world *world, struct job_state *job_state);
bool job_may_find_room(const struct world *world, const struct job_state *job_state);
/* The group that the job's own controller made, or NULL. */
struct gang *job_own_gang(const struct job_state *job_state);

#endif
