#ifndef RULES_MODEL_REPORTS_H
#define RULES_MODEL_REPORTS_H

/*
 * What the cluster itself says of a job, which is the fallback where an input cannot be read. Each
 * system lists its wording in a reports.c of its own. --save must keep every phrase there.
 */

#include "rules/model/refusal.h"

/* A table of these ends in a NULL phrase. */
struct report_row {
	const char *phrase;
	enum cause_id cause;
	enum outlook outlook;
	const char *resource_after; /* what stands before the name of the resource, or NULL */
	bool resource_comes_first;  /* before the phrase */
	const char *meaning;
};

/* Whether the message, which may be NULL, has the phrase in whole words. */
bool message_says(const char *message, const char *phrase);
/* The first row whose phrase the message has, or NULL. */
const struct report_row *find_report(const struct report_row *rows, const char *message);
struct refusal reported_refusal(struct world *world, const struct job_state *job_state,
                                enum stage stage, const struct report_row *row,
                                const char *message);
/* NULL if the message lacks the marker. */
const char *word_after(struct arena *arena, const char *message, const char *marker);

/*
 * The newest event on the job or its children with one of the space-separated reasons, and with the
 * phrase unless that is NULL.
 */
const struct event *latest_event(struct world *world, const struct job_state *job_state,
                                 const char *reasons, const char *phrase);
/* The same, on any pod that the job has had, since a pod that was evicted is gone. */
const struct event *latest_event_on_any_pod(struct world *world, const struct job_state *job_state,
                                            const char *reasons);

#endif
