#ifndef RULES_MODEL_REFUSAL_H
#define RULES_MODEL_REFUSAL_H

/*
 * What a model writes when it stops a job. A cycle keeps only where each job stopped. Its
 * system's refusals.c works out the rest for a job that is asked about, once the world has settled,
 * and that lasts until the next cycle. A system with more to tell wraps the record in its own.
 */

#include "core/objects/component.h"
#include "rules/model/cause_ids.h"
#include "rules/model/holders.h"

/* Controllers, schedulers and probes react within seconds; what lasts this long is stuck. */
enum { PATIENCE_SECONDS = 120 };

enum outlook {
	MAY_CLEAR, /* as other work ends; the drain tells */
	PASSING,   /* it may yet clear by itself, without any other work ending */
	PERMANENT, /* nothing that ends or was left unread can clear it */
};

/* An object that may not exist. */
struct object_name {
	enum kind kind;
	const char *name; /* NULL for none */
};

/* In cores, bytes or devices. */
struct shortage {
	const char *resource; /* NULL if the refusal is over none. It may come without amounts. */
	double wanted;
	double used; /* by others */
	double free;
	double limit; /* the most that the job could ever have; infinite if that is not worked out */
};

struct holders {
	enum holding_kind {
		HELD_IN_USE,       /* by jobs */
		HELD_BEYOND_SHARE, /* by the jobs of a queue that has more than it deserves */
		HELD_AS_GUARANTEE, /* by queues */
		HELD_AS_SHARE,
	} how;
	const struct tally *tally;
};

struct refusal {
	const struct job_state *job_state; /* the one that is stopped */
	enum cause_id cause;               /* the gate */
	enum stage stage;
	const char *rule;          /* the plugin, policy or lint rule that decided, or NULL */
	struct object_name object; /* the thing to look at */
	struct shortage shortage;
	LIST(struct holders) holders;
	enum outlook outlook;
	unsigned waiver;    /* what to waive to get past the gate; 0 if nothing can be */
	const char *report; /* the cluster's message, if it was read from that and not recomputed */
};

/* Takes NULL. */
struct object_name name_of(const struct object *object);
struct object_name name_of_deployment(const struct deployment *deployment);
/* Of a gate that is about the job itself. */
struct refusal refusal_of_job(const struct job_state *job_state, enum cause_id cause,
                              enum stage stage, enum outlook outlook);
void add_holders(struct world *world, struct refusal *refusal, enum holding_kind how,
                 const struct tally *tally);
/* Its group has fewer pods than it needs, whichever scheduler counts them. */
struct refusal incomplete_gang(const struct world *world, const struct job_state *job_state,
                               const struct gang *gang);

static inline enum outlook permanent_if(bool is_permanent)
{
	return is_permanent ? PERMANENT : MAY_CLEAR;
}

static inline double shortage_lacking(const struct shortage *shortage)
{
	return shortage->wanted - shortage->free;
}

/* Whether it would not fit even if nothing else ran. */
static inline bool shortage_never_fits(const struct shortage *shortage)
{
	return shortage->wanted > shortage->limit;
}

#endif
