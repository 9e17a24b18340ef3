#ifndef DIAGNOSE_FINDINGS_DIAGNOSIS_H
#define DIAGNOSE_FINDINGS_DIAGNOSIS_H

/* The answer for one job: what the stages fill in and the views print. */

#include "core/base/answer.h"
#include "kubectl-mpijob/diagnose/findings/causes.h"
#include "kubectl-mpijob/diagnose/findings/edit.h"
#include "kubectl-mpijob/diagnose/findings/table.h"
#include "rules/model/refusal.h"
#include "rules/simulation/profile.h"

enum verdict {
	VERDICT_RUNNING,
	VERDICT_FINISHED,
	VERDICT_STARTS,
	VERDICT_FAILED,
	VERDICT_WAITING,
	VERDICT_BLOCKED,
	VERDICT_UNKNOWN,
};

/* A job or a queue that has some of what is short. */
struct holder {
	const char *kind, *namespace, *name;
	const char *title;            /* such as "MPIJob ml/other" */
	double amount;                /* of the cause's resource, or 0 */
	const char *state;            /* such as "running for 3h" */
	const struct object *subject; /* of its work; NULL for a queue */
	bool stays;                   /* it never ends by itself */
	struct edit setting_aside;    /* how to have its share back without ending anything that runs */
};
typedef LIST(struct holder) holder_list;

enum actor { BY_OWNER = 1 << 0, BY_ADMINISTRATOR = 1 << 1, BY_BOTH = BY_OWNER | BY_ADMINISTRATOR };

/* Something that may clear one cause. */
struct remedy {
	const char *summary; /* imperative, lower case */
	enum actor actor;
	edit_list edits;                   /* none for mere advice */
	const char *command;               /* for advice: a command to look further with, or NULL */
	const char *manifest, *dockerfile; /* lines to add there, or NULL */
	bool is_unverifiable;              /* the model cannot tell whether it works */
	bool is_guess;                     /* worth showing only if the model starts the job with it */
};

struct cause {
	enum cause_id id;
	enum stage stage;
	const char *object, *resource, *upstream; /* each may be NULL */
	const char *message;                      /* stands alone; lower case, no full stop */
	const char *heading;   /* who decided, such as "Volcano v1.15.1, proportion" */
	const char *signature; /* of the log's line, with the names in it; or NULL */
	label_set names;
	struct table table;
	string_list details;
	holder_list holders;
	size_t more_holders;
	double limit; /* the most of the resource that the job could ever have there */
	LIST(struct remedy) remedies;
	enum outlook outlook;
	bool is_clusters_limit; /* a queue's, which is all that the cluster has for it */
	bool is_lasting;        /* it is still there once all the work that ends has ended */
	bool is_reported;       /* taken from an event or a condition, not recomputed */
};
typedef LIST(struct cause *) cause_list;

/* A job or a bare pod that loses pods so that another can start. */
struct victim {
	const char *kind, *namespace, *name, *title;
	enum stage stage;
	const char *by, *rule, *reason;
	const char *in_turn_for; /* the title of another victim, which evicts this one; or NULL */
	size_t pods;
	bool is_whole, may_differ;
};
typedef LIST(struct victim) victim_list;

/* How safe a running job is from one system. */
struct eviction_risk {
	const char *by;
	enum answer is_borrowing, is_evictable;
	string_list details;
};

struct fix {
	const char *summary;
	enum actor actor;
	string_list commands;
	victim_list victims;
	const char *manifest, *dockerfile; /* as a remedy's */
	bool checked;
	bool resubmits;
	bool is_general;  /* advice for any cause of its kind */
	bool falls_short; /* it clears its cause, and the model finds another */
};

struct warning {
	const char *id, *message;
	string_list details, commands;
};
typedef LIST(struct warning) warning_list;

#define VOLCANO_RELEASE_GAP "Volcano's release"

/* An input that could not be read or modelled. */
struct gap {
	const char *what;
	enum kind kind; /* whose list would fill it, or KIND_COUNT */
	bool cluster_wide;
	bool is_unmodelled;
	bool is_stall;    /* every check passes, and the cluster has not moved */
	const char *hint; /* or NULL */
};
typedef LIST(struct gap) gap_list;

/* Arithmetic that `explain` shows whether or not it fails. */
struct working {
	enum stage stage;
	const char *title;
	struct table table;
};

typedef LIST(struct working) working_list;

/* What a waiting job competes for; see rivals.h. */
struct contest {
	const char *pool;     /* such as "Queue/research"; NULL if there is none */
	const char *resource; /* NULL if all the work in the pool counts */
	double limit;         /* less what is held for good */
	bool is_whole_cluster, is_over_nodes;
};

struct place_in_line {
	struct contest contest;
	holder_list ahead; /* a list names only the first of them */
	size_t ahead_count;
	holder_list awaited; /* the least work that must end first; empty if not worked out */
	int64_t seconds_at_most;
	bool has_bound;
	bool gets_past, may_be_passed; /* one that is ahead of it; by one that is behind */
};

struct diagnosis {
	const struct object *subject; /* NULL for a log that no job goes with */
	enum verdict verdict;
	struct queues queues;
	resources requests;
	int64_t pending_seconds;
	struct place_in_line place;
	unsigned next_waiver; /* what would open the gate that is closed now */
	cause_list causes;
	struct cause *lead;             /* the one to act on */
	const char *notes[STAGE_COUNT]; /* of the stages that pass */
	working_list workings;
	victim_list victims;
	victim_list later_victims; /* once the gates that are closed have opened */
	string_list awaited;       /* the titles of those whose terminating pods make its room */
	LIST(struct eviction_risk) risks;
	LIST(struct fix) fixes;
	warning_list warnings;
	string_list evidence;
	gap_list unread;
	gap_list unmodelled; /* gaps that matter only if nothing else is in the way */
	size_t running_pods;
	size_t eviction_effort; /* of the whole world, which each trial of a fix repeats */
	bool is_of_log;         /* it rests on a log alone */
	bool is_training, is_retrying, may_not_read_logs; /* what the logs add to `running` */
	bool may_evict; /* preempt or reclaim could make room for it */
};
typedef LIST(struct diagnosis *) diagnosis_list;

const char *verdict_name(enum verdict verdict);
/* Each with its hint. */
string_list gap_texts(struct arena *arena, gap_list gaps);
/* "2 pods of Job ml/low", or its title alone if it loses all that it is. */
const char *victim_text(struct arena *arena, const struct victim *victim);
const char *victims_text(struct arena *arena, victim_list victims);
bool victims_may_differ(victim_list victims);
bool gaps_include(gap_list gaps, const struct gap *gap);
bool causes_match(const struct cause *a, const struct cause *b);

#endif
