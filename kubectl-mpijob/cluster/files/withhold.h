#ifndef PLUGIN_CLUSTER_FILES_WITHHOLD_H
#define PLUGIN_CLUSTER_FILES_WITHHOLD_H

/* The last step of --save: labels and messages, of which what is kept depends on other objects. */

#include "core/base/map.h"
#include "core/document/node.h"

struct mentions {
	struct arena *arena;
	struct map names;     /* every key and text, but for labels and messages */
	struct map selected;  /* the label keys that a webhook selects objects by */
	bool reads_any_label; /* a webhook's condition may */
};

void mentions_add(struct mentions *mentions, const struct node *object);
/* `mentions` must have seen every object of the file. */
void withhold(struct arena *arena, const struct mentions *mentions, struct node *object);

#endif
