#ifndef RULES_VOLCANO_INSTALLATION_H
#define RULES_VOLCANO_INSTALLATION_H

/* The cluster's Volcano: its controller, its webhooks and its schedulers, and who serves whom. */

#include "rules/volcano/scheduler.h"

struct volcano {
	enum answer installed;
	const struct deployment *controller; /* a ready one if there are several; NULL if not found */
	struct version release;              /* of the controller; the newest, unless it is known */
	bool release_is_known;
	struct volcano_rules rules;
	const char *job_scheduler_name; /* what the webhook gives a Volcano Job that names none */
	/* Never empty. Those that work come first, and of them one that is called "volcano". */
	LIST(struct volcano_scheduler *) schedulers;
	struct network *network; /* see network_of */
	struct map groupers; /* by scheduler name: the controller that gives its loose pods a group */
};

/* Sets world->volcano. */
void volcano_open(struct world *world);
/* From --release, the controller's image or a scheduler's; zeroed if none tells. */
struct version volcano_release(const struct snapshot *snapshot, const struct releases *releases);
/* The defects that changed some result, in any scheduler. */
uint64_t volcano_felt(const struct world *world);

/* The first scheduler that answers to the name, or NULL. */
struct volcano_scheduler *volcano_scheduler_named(const struct world *world, const char *name);
/* The one that the pods name, or will once they exist; else the first. */
struct volcano_scheduler *volcano_for_job(struct world *world, const struct job_state *job_state);
struct volcano_scheduler *volcano_for_gang(struct world *world, const struct gang *gang);
/* Whether a controller that runs gives a group to pods that name this scheduler and no group. */
bool volcano_groups_pods_of(const struct world *world, const char *scheduler_name);
/* The queue that is stored in a group whose creator names none; NULL if it stays empty. */
const char *volcano_stored_queue(const struct snapshot *snapshot, struct version release,
                                 const char *namespace);
const char *volcano_fallback_queue(const struct world *world, const char *namespace);

#endif
