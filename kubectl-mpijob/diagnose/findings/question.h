#ifndef DIAGNOSE_FINDINGS_QUESTION_H
#define DIAGNOSE_FINDINGS_QUESTION_H

/* What is asked: a snapshot, the premises laid over it, and how to print a command. */

#include "core/base/failure.h"
#include "rules/model/world.h"

/* Work that the supposed change itself takes off its nodes. */
struct displacement {
	const struct object *subject; /* as it is without the change */
	const char *reason;           /* "the drain of gpu-1" */
};

struct question {
	struct arena *arena; /* holds the answers */
	const struct snapshot *snapshot;
	struct premises premises;
	const char *kubectl;
	const char *job_file;          /* of -f, if it holds nothing but the job */
	version_list volcano_releases; /* where it is unknown, all that a fix must work on */
	LIST(struct displacement) displaced;
	const struct question *before; /* without what is supposed, if anything is */
	const struct object *asked;    /* in the trial of a fix, the subject as it is without it */
	bool is_brief;                 /* a list wants one fix, and no more */
	bool is_hypothetical;          /* so what the cluster reports no longer applies */
};

/* The question with an overlay for a snapshot, which `suppose` can then edit. */
struct snapshot *question_overlay(struct question *question, struct arena *arena);
/*
 * Supposes that the manifest is applied. A job is submitted anew; any other object that exists
 * takes the manifest's spec and keeps its status. NULL for a kind that no model reads.
 */
const struct object *suppose_applied(struct question *question, struct snapshot *overlay,
                                     const struct node *manifest, const char *default_namespace);
/* Decodes an object that outlives the overlay it goes into. */
struct object *question_decode(const struct question *question, const struct node *root);
void suppose_deleted(struct question *question, const struct object *object);

#endif
