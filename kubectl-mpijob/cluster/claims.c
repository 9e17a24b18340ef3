#include "kubectl-mpijob/cluster/claims.h"

#include "core/base/text.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/runtimes.h"
#include "kubectl-mpijob/cluster/listing.h"
#include "rules/nodes/extended_devices.h"

struct uses {
	bool volumes, devices, extended_resources;
};

static void add_spec(struct uses *uses, const struct pod_spec *spec)
{
	uses->volumes = uses->volumes || spec->claims.count || spec->own_claims.count;
	uses->devices = uses->devices || spec->device_claims.count;
	EACH_AT(container, spec->containers)
		EACH_AT(limit, container->limits)
			uses->extended_resources |= may_be_backed_by_class(limit->name);
}

static void add_object(struct fetch *fetch, struct uses *uses, const struct object *object)
{
	if (object->kind == KIND_POD && AS(pod, object)->phase == POD_PENDING)
		add_spec(uses, AS(pod, object)->spec);
	if (!kind_is_job(object->kind) || AS(job, object)->state >= JOB_SUCCEEDED)
		return;
	const struct job *job = snapshot_resolve_job(&fetch->arena, fetch->snapshot,
	                                             &(struct releases){0}, AS(job, object));
	EACH_AT(role, job->roles)
		add_spec(uses, role->spec);
}

/* A job's pods and children are named after it. Those of a group or a Workload need not be. */
static bool is_asked_about(const struct fetch *fetch, const struct object *object, bool names_job)
{
	return !names_job || text_equal(object->name, fetch->subject) ||
	       (object->owner && text_starts(object->name, fetch->subject));
}

static struct uses find_uses(struct fetch *fetch, bool everywhere)
{
	const struct snapshot *snapshot = fetch->snapshot;
	struct uses uses = {0};
	bool names_job = false, predicts = false;
	for (enum kind kind = 0; kind_is_job(kind); kind++)
		names_job = names_job || snapshot_find(snapshot, kind, snapshot->namespace, fetch->subject);
	EACH(object, fetch->expected) {
		add_object(fetch, &uses, object);
		predicts = predicts || (kind_is_job(object->kind) && !fetch->subject && !everywhere);
	}
	for (enum kind kind = 0; kind <= KIND_POD && !predicts; kind++)
		EACH(object, snapshot->shelves[kind].objects)
			if ((everywhere || text_equal(object->namespace, snapshot->namespace)) &&
			    is_asked_about(fetch, object, names_job))
				add_object(fetch, &uses, object);
	return uses;
}

void read_for_claims(struct fetch *fetch, bool everywhere)
{
	struct uses uses = find_uses(fetch, everywhere);
	for (enum kind kind = KIND_VOLUME; uses.volumes && kind <= KIND_STORAGE_DRIVER; kind++)
		listing_start(fetch, kind, EXTENT_ALL, NULL);
	for (enum kind kind = KIND_DEVICE_CLAIM; uses.devices && kind <= KIND_DEVICE_SLICE; kind++)
		listing_start(fetch, kind, EXTENT_ALL, NULL);
	if (uses.extended_resources && !uses.devices)
		listing_start(fetch, KIND_DEVICE_CLASS, EXTENT_ALL, NULL);
}
