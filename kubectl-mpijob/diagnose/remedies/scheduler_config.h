#ifndef DIAGNOSE_REMEDIES_SCHEDULER_CONFIG_H
#define DIAGNOSE_REMEDIES_SCHEDULER_CONFIG_H

/*
 * Changes to Volcano's configuration. Each is a substitution in the text that the cluster holds,
 * since a saved snapshot has only a redacted copy, and the text may hold an extender's secrets.
 */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Where the text is not at hand, or not in a form that allows the substitution, these only advise.
 */
struct remedy *propose_actions(struct findings *findings, struct cause *cause, string_list actions,
                               const char *summary);
/* `purpose` ends the summary. NULL if the release cannot do without that action. */
struct remedy *propose_dropping_enqueue(struct findings *findings, struct cause *cause,
                                        const char *purpose);
void propose_allocating_first(struct findings *findings, struct cause *cause);
void propose_switching_off(struct findings *findings, struct cause *cause, const char *plugin,
                           const char *hook);

/* For a step of EDIT_CONFIG. */
const struct object *config_after(struct arena *arena, const struct object *map, edit_list step);
const char *config_command(const struct question *question, edit_list step);

#endif
