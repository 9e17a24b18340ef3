#include "kubectl-mpijob/diagnose/stages/extended_devices.h"

#include "rules/nodes/extended_devices.h"

/* Returns whether a class backs the resource. */
static bool doubt(struct findings *findings, const char *resource)
{
	const struct object *backing = class_backing(findings->world->snapshot, resource);
	if (backing)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "the %s that DeviceClass \"%s\" supplies is not modelled", resource,
		            backing->name),
		        NULL);
	return backing;
}

void doubt_extended_devices(struct findings *findings)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	size_t kept = 0;
	EACH(cause, diagnosis->causes) {
		bool rests_on_nodes = (cause->stage == STAGE_ENQUEUE || cause->stage == STAGE_ALLOCATE) &&
		                      (cause->id != CAUSE_QUEUE_CAPABILITY || cause->is_clusters_limit) &&
		                      !cause->is_reported;
		if (!rests_on_nodes || !doubt(findings, cause->resource))
			diagnosis->causes.items[kept++] = cause;
	}
	diagnosis->causes.count = kept;
	EACH_AT(amount, diagnosis->requests)
		if (diagnosis->victims.count + diagnosis->later_victims.count &&
		    doubt(findings, amount->name))
			diagnosis->victims.count = diagnosis->later_victims.count = 0;
}
