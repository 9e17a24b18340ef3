#ifndef RULES_REVIEW_RULE_H
#define RULES_REVIEW_RULE_H

/* A rule is a check, its explanation and two examples. Checks report findings and never print. */

#include "core/base/release.h"
#include "core/jobs/job.h"
#include "core/objects/snapshot.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

/* Where the mistake would bite. */
enum lint_stage { AT_APPLY, AT_WEBHOOK, AT_OPERATOR, AT_POD, AT_SCHEDULING, AT_LAUNCH };

/* Where a rule's examples go. All but the first are keys merged into a small, sound job. */
enum example_frame {
	IN_FILE,             /* whole documents */
	IN_MPIJOB,           /* the top of an MPIJob v2beta1 with 2 workers of 1 slot */
	IN_MPIJOB_SPEC,      /* its spec */
	IN_WORKER_POD,       /* its Worker's pod spec */
	IN_WORKER_CONTAINER, /* that pod's only container */
	IN_LAUNCHER_CONTAINER,
	IN_VCJOB_SPEC, /* the spec of a Volcano Job with one task, "worker", of 2 replicas */
};

struct rule {
	const char *id; /* names the mistake; never reused */
	enum severity severity;
	enum lint_stage stage;
	const char *summary; /* one line, lower case, no full stop */
	const char *why;     /* a paragraph: what happens, and in which releases */
	/* A model finds this itself, knowing what others use, so `diagnose` does not take the finding.
	 */
	bool is_modelled;
	/* A launch warning that is no guess at what an image holds, which a job's pods would show. */
	bool outlasts_submission;
	enum example_frame frame;
	const char *bad, *good; /* YAML: the first raises this rule, the second no error or warning */
	const char *release;    /* "volcano=v1.11.2", if the examples need one that is not the newest */
};

/* Ends in NULL. */
typedef const struct rule *const rule_set[];

/* A change with one right answer, which `lint --fix` makes to the finding's node. */
struct repair {
	enum {
		REPAIR_NONE,
		REPAIR_RENAME,  /* the key becomes `text` */
		REPAIR_QUOTE,   /* the scalar becomes a string, spelt as it was written */
		REPAIR_REPLACE, /* the scalar becomes the YAML in `text` */
		REPAIR_FLATTEN, /* the map's members take its place in its parent */
		REPAIR_MOVE,    /* the member moves into the map `into`, under its key `text` if set */
		REPAIR_REMOVE,  /* the member or item goes, and the comments around it stay */
		REPAIR_INSERT,  /* the scalar `into` goes before the member, under the key `text` */
		REPAIR_SWAP,    /* the item changes places with the earlier item `into` */
		REPAIR_ERASE,   /* the string loses the words in `text` */
	} action;
	const char *text;
	const struct node *into;
	size_t more; /* how many of the items after it go too */
};

struct finding {
	const struct rule *rule;
	enum severity severity; /* the rule's, unless the check lowers it */
	enum lint_stage stage;  /* the rule's, unless the check changes it */
	const struct node *node;
	const struct node *built; /* the same in the tree of a job and its runtime; or NULL */
	struct position at;
	const char *message, *hint;
	struct repair repair;
	bool outlasts_submission; /* the rule's, unless the check knows more */
};

enum gang_scheduler { GANG_UNKNOWN, GANG_OFF, GANG_VOLCANO, GANG_COSCHEDULING };

static inline enum gang_scheduler gang_of_runtime(const struct job *job)
{
	return job->own_group == OWN_VOLCANO_GROUP ? GANG_VOLCANO
	       : job->own_group                    ? GANG_COSCHEDULING
	                                           : GANG_OFF;
}

/* Each system's index of the known objects, made once so that a run stays linear. */
struct survey {
	const struct operator_survey *operators;
	const struct volcano_survey *volcano;
	const struct kueue_survey *kueue;
};

/* What a whole run takes as given. Shared by threads, and read-only. */
struct setting {
	struct releases releases;
	enum gang_scheduler gang_scheduler; /* the operators' flag */
	/* The queues, quotas and other objects around the document. Never NULL; absence proves nothing.
	 */
	const struct snapshot *known;
	const struct survey *survey; /* of `known`, made once for many reviews; or NULL */
	bool reviews_runtimes;       /* so what is wrong in one is reported there, and not at its job */
};

/* One object under review. Findings and their text live in the arena. */
struct review {
	struct arena *arena;
	const struct setting *setting;
	const struct node *root;
	const struct object *object;    /* decoded from `root`; NULL for a kind that snapshots lack */
	const struct job *job;          /* the same, if it is a job */
	const struct node *policy;      /* the job's scheduling policy, or NULL */
	const struct node **role_nodes; /* those that review_role_node has found */
	struct survey survey;           /* the setting's; else each part is made on first use */
	LIST(struct finding *) findings;
	struct finding *latest; /* which may not be among them: see report */
};

/*
 * Report at a node's value, or at its key. A map, a list or an absent value is best reported at
 * the key. A finding at the apply stage marks the node as flawed (see node.h). One about a value or
 * key that is only assumed is returned, and not kept.
 */
struct finding *report(struct review *review, const struct rule *rule, const struct node *node,
                       const char *format, ...) PRINTF_LIKE(4, 5) RARELY_CALLED;
struct finding *report_key(struct review *review, const struct rule *rule, const struct node *node,
                           const char *format, ...) PRINTF_LIKE(4, 5) RARELY_CALLED;
/* Gives the latest finding its hint, which every finding must have. */
void hint(struct review *review, const char *format, ...) PRINTF_LIKE(2, 3) RARELY_CALLED;

void mark_flawed(const struct node *node);
/* Whether nothing in the node is refused at apply, so that a rule can trust what it reads there. */
bool node_is_sound(const struct node *node);
/* The deepest node that exists along a dot-separated path: the place to report what is missing. */
const struct node *node_nearest(const struct node *node, const char *path);
/* The release to judge by: the chosen one or the newest, moved to the nearest known. */
struct version review_release(const struct review *review, enum project project);
/* Sets `job`, which was decoded from the review's root, and the members that go with it. */
void review_take_job(struct review *review, const struct job *job);
/* The map that holds the role's replicas and template. */
const struct node *review_role_node(const struct review *review, const struct role *role);

const char *severity_name(enum severity severity);
const char *lint_stage_name(enum lint_stage stage);

#endif
