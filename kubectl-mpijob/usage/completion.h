#ifndef PLUGIN_USAGE_COMPLETION_H
#define PLUGIN_USAGE_COMPLETION_H

/* What kubectl asks of kubectl_complete-mpijob: the ways to finish the last word. */

#include "core/base/list.h"

void print_completions(struct arena *arena, string_list words);

#endif
