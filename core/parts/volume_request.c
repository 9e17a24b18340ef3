#include "core/parts/volume_request.h"

#include "core/base/text.h"

struct volume_request decode_volume_request(struct decoder *decoder, const struct node *spec)
{
	struct volume_request request = {
		.class_name = decode_text(decoder, spec, "storageClassName"),
		.volume_name = text_or(decode_text(decoder, spec, "volumeName"), NULL),
		.volume_mode = text_or(decode_text(decoder, spec, "volumeMode"), "Filesystem"),
		.attributes_class = decode_text(decoder, spec, "volumeAttributesClassName"),
		.access_modes = decode_strings(decoder, node_get(spec, "accessModes")),
		.volumes = decode_selector(decoder, node_get(spec, "selector"))};
	quantity_of_node(node_find(spec, "resources.requests.storage"), &request.size);
	return request;
}
