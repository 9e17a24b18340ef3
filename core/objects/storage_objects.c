#include "core/objects/storage_objects.h"

#include "core/base/text.h"

#define DISK_TYPES \
	"awsElasticBlockStore azureDisk cinder fc gcePersistentDisk iscsi rbd vsphereVolume"

/* clang-format off */
const struct saved_fields saved_claim = {
	DROP_OTHERS, "apiVersion kind",
	SAVED_PARTS({"metadata", &saved_metadata}, {"spec", ONLY(SAVED_VOLUME_REQUEST)},
		{"status", ONLY("phase")})};

const struct saved_fields saved_volume = {
	DROP_OTHERS, "apiVersion kind",
	SAVED_PARTS({"metadata", &saved_metadata}, {"status", ONLY("phase")},
		{"spec", SAVED(DROP_OTHERS,
			"accessModes capacity nodeAffinity storageClassName volumeAttributesClassName "
			"volumeMode",
			{"claimRef", ONLY("namespace name uid")}, {"csi", ONLY("driver")},
			{DISK_TYPES, ONLY("")})})};

const struct saved_fields saved_storage_class = {
	DROP_OTHERS, "apiVersion kind provisioner volumeBindingMode allowedTopologies",
	SAVED_PARTS({"metadata", &saved_metadata})};
/* clang-format on */

/* The annotation is older than the field, and still outranks it. */
static const char *class_of(const struct object *object, const char *field)
{
	const char *annotated =
		label_value(object->annotations, "volume.beta.kubernetes.io/storage-class");
	return annotated ? annotated : field;
}

void decode_claim(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct claim *claim = (struct claim *)object;
	claim->request = decode_volume_request(decoder, node_get(node, "spec"));
	claim->request.class_name = class_of(object, claim->request.class_name);
	claim->phase = decode_text(decoder, node, "status.phase");
	claim->selected_node = label_value(object->annotations, "volume.kubernetes.io/selected-node");
}

void decode_volume(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct volume *volume = (struct volume *)object;
	const struct node *spec = node_get(node, "spec");
	volume->class_name = class_of(object, decode_text(decoder, spec, "storageClassName"));
	volume->volume_mode = text_or(decode_text(decoder, spec, "volumeMode"), "Filesystem");
	volume->attributes_class = decode_text(decoder, spec, "volumeAttributesClassName");
	volume->phase = text_or(decode_text(decoder, node, "status.phase"), "Available");
	volume->access_modes = decode_strings(decoder, node_get(spec, "accessModes"));
	quantity_of_node(node_find(spec, "capacity.storage"), &volume->size);
	volume->nodes = decode_node_terms(decoder, node_find(spec, "nodeAffinity.required"));
	volume->claim.namespace = decode_text(decoder, spec, "claimRef.namespace");
	volume->claim.name = text_or(decode_text(decoder, spec, "claimRef.name"), NULL);
	volume->claim.uid = text_or(decode_text(decoder, spec, "claimRef.uid"), NULL);
	volume->driver = decode_text(decoder, spec, "csi.driver");
	EACH_CHILD(member, spec)
		volume->is_disk = volume->is_disk || text_among(member->key, DISK_TYPES);
}

static struct node_term decode_topology_term(struct decoder *decoder, const struct node *term)
{
	LIST(struct requirement) found = {0};
	EACH_CHILD(item, node_get(term, "matchLabelExpressions"))
		PUSH(decoder->scratch, found,
		     (struct requirement){text_or(decode_text(decoder, item, "key"), ""), "In",
		                          decode_strings(decoder, node_get(item, "values"))});
	struct node_term decoded = {0};
	POOL_LIST(decoder->pool, decoded.labels, found);
	return decoded;
}

void decode_storage_class(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct storage_class *storage_class = (struct storage_class *)object;
	const char *provisioner = decode_text(decoder, node, "provisioner");
	if (!text_equal(provisioner, "kubernetes.io/no-provisioner"))
		storage_class->provisioner = text_or(provisioner, NULL);
	storage_class->waits_for_consumer =
		text_equal(node_text(node, "volumeBindingMode"), "WaitForFirstConsumer");
	EACH_AT(annotation, object->annotations)
		if (text_ends(annotation->key, "/is-default-class") &&
		    text_equal(annotation->value, "true"))
			storage_class->is_default = true;
	LIST(struct node_term) terms = {0};
	EACH_CHILD(term, node_get(node, "allowedTopologies"))
		PUSH(decoder->scratch, terms, decode_topology_term(decoder, term));
	if (terms.count)
		POOL_LIST(decoder->pool, storage_class->nodes, terms);
}

void decode_storage_driver(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct storage_driver *driver = (struct storage_driver *)object;
	(void)decoder;
	driver->attaches = node_boolean(node_find(node, "spec.attachRequired"), true);
	driver->tracks_capacity = node_boolean(node_find(node, "spec.storageCapacity"), false);
}
