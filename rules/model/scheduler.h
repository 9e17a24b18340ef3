#ifndef RULES_MODEL_SCHEDULER_H
#define RULES_MODEL_SCHEDULER_H

/* The record that a kind of scheduler fills, and who answers to a pod's schedulerName. */

#include "rules/model/protection.h"

/* Who answers to one name. Several may be of one type. */
struct scheduler {
	const struct scheduler_type *type;
	enum {
		SCHEDULER_KNOWN,
		SCHEDULER_FOREIGN, /* something that is not modelled answers, and the type stands in */
		SCHEDULER_NOBODY,
	} identity;
	/* NULL if none was found. For nobody: one whose names are unread, and may include this. */
	const struct deployment *deployment;
	void *state; /* the type's own */
};

/* Something that could keep a pod off the nodes, and that the model does not see. */
struct blind_spot {
	const char *what; /* "Volcano's tdm plugin"; or NULL, and it is `kind` unless that was read */
	enum kind kind;
	bool in_every_namespace;
};
typedef LIST(struct blind_spot) blind_spot_list;

/* Where a group waits for its turn. */
struct turn {
	const char *queue;
	int64_t priority;
};

struct scheduler_type {
	/* Finds its instances in a populated world. May be NULL. */
	void (*open)(struct world *world);
	/* Whether it serves the pods that give this name. If so it fills in all but the type. */
	bool (*recognise)(struct world *world, const char *name, struct scheduler *scheduler);
	/* Adds the names that its installed instances answer to. They may point into the world. */
	void (*list_names)(struct arena *arena, const struct world *world, string_list *names);
	/* One pass of every instance. Whatever it does must add to world->changes. */
	void (*cycle)(struct world *world);
	/* For a pod that it serves. Any blind spot turns "starts" into "unknown". */
	void (*list_blind_spots)(struct arena *arena, struct world *world, const struct task *task,
	                         blind_spot_list *spots);

	/* A type that evicts fills these. Each is asked about any job, whoever placed its pods. */
	void (*add_exposure)(struct world *world, const struct job_state *job_state,
	                     exposure_list *exposures);
	bool (*find_past_eviction)(struct world *world, const struct job_state *job_state,
	                           struct past_eviction *past);

	/* A type with queues fills these, so that a long drain can park its work; see backlog.h. */
	bool (*find_turn)(struct world *world, const struct gang *gang, struct turn *turn);
	/* Keeps the job in its sums while it is out of sight, or with a sign of -1 takes it out. */
	void (*count_parked)(struct world *world, const struct job_state *job_state, int sign);
	/* Whether some group stopped an instance in the latest cycle. */
	bool (*is_stopped)(const struct world *world);
};

/* The first of the world's types that recognises the pod's schedulerName. The last takes any. */
const struct scheduler *scheduler_of(struct world *world, const struct task *task);
/* Every name that an installed scheduler answers to, but for the control plane's own. */
string_list scheduler_names(struct arena *arena, const struct world *world);
blind_spot_list scheduler_blind_spots(struct arena *arena, struct world *world,
                                      const struct task *task);

/* Whether a scheduler that was not found is known not to exist. */
bool components_are_read(const struct snapshot *snapshot);
/* A scheduler with no ready replica, or for NULL one that is not installed. */
struct refusal scheduler_down(const struct job_state *job_state,
                              const struct deployment *deployment);
/* Nobody answers to the name that its pods give. */
struct refusal scheduler_missing(const struct world *world, const struct job_state *job_state,
                                 const struct scheduler *nobody);

#endif
