#include "core/objects/device_objects.h"

#include <string.h>

#include "core/base/text.h"

#define OPTION_FIELDS \
	"name deviceClassName selectors allocationMode count adminAccess tolerations capacity"
#define PLACE_FIELDS "nodeName nodeSelector allNodes "
#define DEVICE_FIELDS \
	PLACE_FIELDS "name attributes capacity taints consumesCounters allowMultipleAllocations"

/* A driver's own parameters are left out, wherever they stand. */
/* clang-format off */
static const struct saved_fields saved_requests = {
	DROP_OTHERS, "constraints",
	SAVED_PARTS({"requests", SAVED(DROP_OTHERS, OPTION_FIELDS,
		{"exactly firstAvailable", ONLY(OPTION_FIELDS)})})};

const struct saved_fields saved_device_claim = {
	DROP_OTHERS, "apiVersion kind",
	SAVED_PARTS({"metadata", &saved_metadata},
		{"spec", WITHIN({"devices", &saved_requests}, {"spec", WITHIN({"devices", &saved_requests})})},
		{"status", WITHIN({"reservedFor", ONLY("resource name")},
			{"allocation", SAVED(DROP_OTHERS, "nodeSelector",
				{"devices", WITHIN({"results", ONLY("driver pool device adminAccess")})})})})};

const struct saved_fields saved_device_class = {
	DROP_OTHERS, "apiVersion kind",
	SAVED_PARTS({"metadata", &saved_metadata}, {"spec", ONLY("selectors extendedResourceName")})};

const struct saved_fields saved_device_taint_rule = {
	DROP_OTHERS, "apiVersion kind",
	SAVED_PARTS({"metadata", &saved_metadata}, {"spec", ONLY("deviceSelector taint")})};

const struct saved_fields saved_device_slice = {
	DROP_OTHERS, "apiVersion kind",
	SAVED_PARTS({"metadata", &saved_metadata},
		{"spec", SAVED(DROP_OTHERS, PLACE_FIELDS "driver pool perDeviceNodeSelection",
			{"devices", SAVED(DROP_OTHERS, DEVICE_FIELDS, {"basic", ONLY(DEVICE_FIELDS)})})})};
/* clang-format on */

static const char *decode_word(struct decoder *decoder, const struct node *node, const char *path)
{
	return text_or(decode_text(decoder, node, path), "");
}

static struct device_option decode_option(struct decoder *decoder, const struct node *node,
                                          const char *name)
{
	bool takes_all = text_equal(node_text(node, "allocationMode"), "All");
	int64_t count = node_integer(node_get(node, "count"), 1);
	return (struct device_option){
		.name = pool_text(decoder->pool, name),
		.class_name = decode_word(decoder, node, "deviceClassName"),
		.selectors = decode_plucked(decoder, node_get(node, "selectors"), "cel.expression"),
		.tolerations = decode_tolerations(decoder, node_get(node, "tolerations")),
		.count = takes_all ? 0 : GREATER(count, 1),
		.is_for_admin = node_boolean(node_get(node, "adminAccess"), false),
		.asks_for_capacity = node_get(node, "capacity") != NULL};
}

static struct device_request decode_request(struct decoder *decoder, const struct node *node)
{
	struct device_request request = {.name = decode_word(decoder, node, "name")};
	const struct node *exactly = node_get(node, "exactly");
	LIST(struct device_option) options = {0};
	EACH_CHILD(option, node_get(node, "firstAvailable"))
		PUSH(decoder->scratch, options,
		     decode_option(decoder, option,
		                   arena_printf(decoder->scratch, "%s/%s", request.name,
		                                text_or(node_text(option, "name"), ""))));
	/* In v1beta1 the fields stand in the request itself. */
	if (!options.count)
		PUSH(decoder->scratch, options,
		     decode_option(decoder, exactly ? exactly : node, request.name));
	POOL_LIST(decoder->pool, request.options, options);
	return request;
}

static const struct device_claim_spec *decode_claim_spec(struct decoder *decoder,
                                                         const struct node *devices)
{
	LIST(struct device_request) requests = {0};
	LIST(struct device_constraint) constraints = {0};
	EACH_CHILD(request, node_get(devices, "requests"))
		PUSH(decoder->scratch, requests, decode_request(decoder, request));
	EACH_CHILD(item, node_get(devices, "constraints")) {
		const char *distinct = decode_text(decoder, item, "distinctAttribute");
		PUSH(decoder->scratch, constraints,
		     (struct device_constraint){decode_strings(decoder, node_get(item, "requests")),
		                                distinct ? distinct
		                                         : decode_word(decoder, item, "matchAttribute"),
		                                distinct != NULL});
	}
	struct device_claim_spec spec;
	POOL_LIST(decoder->pool, spec.requests, requests);
	POOL_LIST(decoder->pool, spec.constraints, constraints);
	return pool_bytes(decoder->pool, &spec, sizeof(spec));
}

void decode_device_claim(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct device_claim *claim = (struct device_claim *)object;
	const struct node *allocation = node_find(node, "status.allocation");
	bool is_template = object->kind == KIND_DEVICE_CLAIM_TEMPLATE;
	claim->spec = decode_claim_spec(
		decoder, node_find(node, is_template ? "spec.spec.devices" : "spec.devices"));
	claim->is_allocated = allocation;
	claim->nodes = decode_node_terms(decoder, node_get(allocation, "nodeSelector"));
	claim->consumers = node_count(node_find(node, "status.reservedFor"));
	LIST(struct device_name) devices = {0};
	EACH_CHILD(result, node_find(allocation, "devices.results"))
		if (!node_boolean(node_get(result, "adminAccess"), false))
			PUSH(decoder->scratch, devices,
			     (struct device_name){decode_word(decoder, result, "driver"),
			                          decode_word(decoder, result, "pool"),
			                          decode_word(decoder, result, "device")});
	POOL_LIST(decoder->pool, claim->devices, devices);
}

void decode_device_class(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct device_class *offer = (struct device_class *)object;
	offer->selectors = decode_plucked(decoder, node_find(node, "spec.selectors"), "cel.expression");
	offer->extended_resource = decode_text(decoder, node, "spec.extendedResourceName");
}

void decode_device_taint_rule(struct decoder *decoder, const struct node *node,
                              struct object *object)
{
	struct device_taint_rule *rule = (struct device_taint_rule *)object;
	const struct node *tests = node_find(node, "spec.deviceSelector");
	rule->taint = decode_taint(decoder, node_find(node, "spec.taint"));
	rule->has_tests = tests;
	rule->devices = (struct device_name){decode_text(decoder, tests, "driver"),
	                                     decode_text(decoder, tests, "pool"),
	                                     decode_text(decoder, tests, "device")};
	rule->class_name = decode_text(decoder, tests, "deviceClassName");
	rule->selectors = decode_plucked(decoder, node_get(tests, "selectors"), "cel.expression");
}

/* A name with no domain is in the driver's. */
static struct device_property decode_property(struct decoder *decoder, const char *driver,
                                              const char *key, const char *type,
                                              const struct node *value)
{
	struct pool *pool = decoder->pool;
	const char *slash = strchr(key, '/');
	const char *domain =
		slash ? arena_strndup(decoder->scratch, key, (size_t)(slash - key)) : driver;
	return (struct device_property){
		pool_text(pool, domain), pool_text(pool, slash ? slash + 1 : key),
		pool_text(pool, text_or(type, "")),
		pool_text(pool, text_or(node_scalar(decoder->scratch, value), ""))};
}

static struct device decode_device(struct decoder *decoder, const struct node *spec,
                                   const struct node *item, const char *driver)
{
	/* In v1beta1 all but the name stands under `basic`. */
	const struct node *node = node_get(item, "basic") ? node_get(item, "basic") : item;
	const struct node *place =
		node_boolean(node_get(spec, "perDeviceNodeSelection"), false) ? node : spec;
	struct device device = {.name = decode_word(decoder, item, "name"),
	                        .taints = decode_taints(decoder, node_get(node, "taints")),
	                        .node_name = text_or(decode_text(decoder, place, "nodeName"), NULL),
	                        .nodes = decode_node_terms(decoder, node_get(place, "nodeSelector")),
	                        .is_shareable =
	                            node_boolean(node_get(node, "allowMultipleAllocations"), false),
	                        .is_partition = node_count(node_get(node, "consumesCounters"))};
	LIST(struct device_property) attributes = {0}, capacities = {0};
	EACH_CHILD(member, node_get(node, "attributes"))
		if (member->key && member->first)
			PUSH(decoder->scratch, attributes,
			     decode_property(decoder, driver, member->key, member->first->key, member->first));
	EACH_CHILD(member, node_get(node, "capacity"))
		if (member->key)
			PUSH(decoder->scratch, capacities,
			     decode_property(decoder, driver, member->key, "quantity",
			                     node_get(member, "value")));
	POOL_LIST(decoder->pool, device.attributes, attributes);
	POOL_LIST(decoder->pool, device.capacities, capacities);
	return device;
}

void decode_device_slice(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct device_slice *slice = (struct device_slice *)object;
	const struct node *spec = node_get(node, "spec");
	slice->driver = decode_word(decoder, spec, "driver");
	slice->pool = decode_word(decoder, spec, "pool.name");
	slice->generation = node_integer(node_find(spec, "pool.generation"), 0);
	slice->slices_in_pool = node_integer(node_find(spec, "pool.resourceSliceCount"), 1);
	LIST(struct device) devices = {0};
	EACH_CHILD(item, node_get(spec, "devices"))
		PUSH(decoder->scratch, devices, decode_device(decoder, spec, item, slice->driver));
	POOL_LIST(decoder->pool, slice->devices, devices);
}
