#include "rules/nodes/filters.h"

static struct object_name missing_claim(const struct node_query *query)
{
	const char *namespace = query->task->job_state->namespace;
	EACH(name, query->task->shape->spec->claims)
		if (snapshot_lacks(query->world->snapshot, KIND_CLAIM, namespace, name))
			return (struct object_name){KIND_CLAIM, name};
	return (struct object_name){0};
}

const struct node_filter claim_filter = {
	.key = "claim",
	.cause = CAUSE_VOLUME_MISSING,
	.lacks = missing_claim,
};
