#include "kubectl-mpijob/cluster/intake.h"

#include "core/json.h"
#include "kubectl-mpijob/cluster/redact.h"

const struct object *intake_add(struct intake *intake, const struct node *node,
                                struct arena *scratch)
{
	struct arena *arena = intake->snapshot->pool.arena;
	const struct object *object = snapshot_add(intake->snapshot, node, scratch);
	const struct node *copy = object && intake->keeps_copies ? redact(scratch, object, node) : NULL;
	if (copy)
		map_put_at(arena, &intake->copies, object, json_text(arena, copy));
	return object;
}
