#include "rules/nodes/extended_devices.h"

#include "core/base/text.h"
#include "core/objects/device_objects.h"

/* Every class has this name too, with its own after it. */
#define CLASS_PREFIX "deviceclass.resource.kubernetes.io/"

bool may_be_backed_by_class(const char *resource)
{
	return resource_is_extended(resource) || text_starts(resource, CLASS_PREFIX);
}

const struct object *class_backing(const struct snapshot *snapshot, const char *resource)
{
	if (text_starts(resource, CLASS_PREFIX))
		return snapshot_find(snapshot, KIND_DEVICE_CLASS, NULL, resource + strlen(CLASS_PREFIX));
	EACH_OBJECT(device_class, offer, snapshot, KIND_DEVICE_CLASS)
		if (resource && text_equal(offer->extended_resource, resource))
			return &offer->meta;
	return NULL;
}
