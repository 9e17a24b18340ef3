#ifndef PLUGIN_RENDER_H
#define PLUGIN_RENDER_H

/* Runs kubectl kustomize and helm template, for lint's -k and --chart. */

#include "kubectl-mpijob/cli/options.h"
#include "lint/files/inputs.h"

bool render_flags(struct arena *arena, const struct arguments *arguments, struct sources *sources,
                  struct failure *failure);

#endif
