#include "kubectl-mpijob/cluster/files/intake.h"

#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/cluster/files/redact.h"
#include "kubectl-mpijob/cluster/files/scrub.h"

/* An answer quotes messages and images, and can show nothing that the snapshot never held. */
static void mask_credentials(struct arena *arena, struct node *node)
{
	for (struct node *child = node->first; child; child = child->next) {
		if (child->type != NODE_STRING)
			mask_credentials(arena, child);
		else if (text_equal(child->key, "message"))
			child->text = scrub_message(arena, child->text);
		else if (text_equal(child->key, "image"))
			child->text = scrub_name(arena, child->text);
	}
}

const struct object *intake_add(struct intake *intake, struct node *node, struct arena *scratch)
{
	struct arena *arena = intake->snapshot->pool.arena;
	mask_credentials(scratch, node);
	const struct object *object = snapshot_add(intake->snapshot, node, scratch);
	const struct node *copy = object && intake->keeps_copies ? redact(scratch, object, node) : NULL;
	if (copy)
		map_put_at(arena, &intake->copies, object, json_text(arena, copy));
	return object;
}
