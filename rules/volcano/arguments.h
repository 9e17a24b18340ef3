#ifndef RULES_VOLCANO_ARGUMENTS_H
#define RULES_VOLCANO_ARGUMENTS_H

/* The arguments of Volcano's plugins: what each release does with one of the wrong type. */

#include "rules/volcano/config.h"

/* An argument that is true or false, as the release reads it. */
bool plugin_flag(const struct plugin *plugin, const char *name, struct version release,
                 bool otherwise);
/* The first of the plugin's arguments that makes the scheduler exit; zeroed if there is none. */
struct fatal_setting fatal_argument(struct arena *arena, const struct plugin *plugin,
                                    struct version release);
/* If the scheduler passes over this argument because of its type, the type it wants; else NULL. */
const char *ignored_argument_wants(const struct plugin *plugin, const struct node *argument,
                                   struct version release);

#endif
