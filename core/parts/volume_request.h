#ifndef CORE_PARTS_VOLUME_REQUEST_H
#define CORE_PARTS_VOLUME_REQUEST_H

/* What a PersistentVolumeClaim, or a pod's template for one, asks of a volume. */

#include "core/base/quantity.h"
#include "core/parts/labels.h"

#define SAVED_VOLUME_REQUEST \
	"accessModes resources selector storageClassName volumeAttributesClassName volumeMode " \
	"volumeName"

struct volume_request {
	const char *class_name; /* NULL for the default class, and empty for none */
	const char *volume_name, *volume_mode, *attributes_class;
	struct strings access_modes;
	selector volumes;
	quantity size;
};

struct volume_request decode_volume_request(struct decoder *decoder, const struct node *spec);

#endif
