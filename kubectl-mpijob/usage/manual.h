#ifndef PLUGIN_USAGE_MANUAL_H
#define PLUGIN_USAGE_MANUAL_H

/* The manual of every command, from the tables that --help reads. */

#include "core/base/memory.h"

void print_man_page(struct arena *arena);
void print_markdown_manual(struct arena *arena);

#endif
