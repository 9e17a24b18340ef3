/* The CEL selectors of ResourceClaims, their templates and DeviceClasses. */

#include "core/base/text.h"
#include "rules/cel/program.h"
#include "rules/pod/parts.h"

#define DEVICE_FIELDS "driver attributes capacity allowMultipleAllocations"
#define BINDING_MACROS \
	"all bind exists exists_one existsOne filter map optFlatMap optMap sortBy transformList " \
	"transformMap transformMapEntry"

#define SELECTING(test) \
	"apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: large-gpu}\n" \
	"spec:\n  selectors:\n  - cel:\n" \
	"      expression: device.capacity['gpu.nvidia.com'].memory" test "\n"

static const struct rule invalid_device_selector = {
	.id = "invalid-device-selector",
	.severity = SEVERITY_ERROR,
	.stage = AT_APPLY,
	.summary = "a device selector is not valid CEL",
	.why =
		"The API server compiles each selector of a ResourceClaim, a ResourceClaimTemplate or a "
		"DeviceClass. Its one variable is device, which has a driver, attributes and a capacity. "
		"A capacity is a quantity, which is compared through methods and not with < or >.",
	.frame = IN_FILE,
	.bad = SELECTING(" >= 40Gi"),
	.good = SELECTING(".compareTo(quantity('40Gi')) >= 0"),
};

rule_set device_selector_rules = {&invalid_device_selector, NULL};

static bool is_field_of_device(const struct cel_expression *expression)
{
	return expression->form == CEL_SELECT && expression->operands.items[0]->form == CEL_NAME &&
	       text_equal(expression->operands.items[0]->name, "device");
}

/* As in device.capacity['gpu.nvidia.com'].memory. */
static bool is_capacity(const struct cel_expression *expression)
{
	for (int depth = 0; depth < 2; depth++) {
		if ((expression->form != CEL_SELECT && expression->form != CEL_INDEX) ||
		    expression->is_optional)
			return false;
		expression = expression->operands.items[0];
	}
	return is_field_of_device(expression) && text_equal(expression->name, "capacity");
}

static bool is_quantity(const struct cel_expression *expression)
{
	return is_capacity(expression) ||
	       (expression->form == CEL_FUNCTION && text_equal(expression->name, "quantity"));
}

/* Returns whether it reported. Inside a macro, any name may be one that the macro binds. */
static bool check_types(struct review *review, const struct node *node,
                        const struct cel_expression *expression)
{
	const struct cel_expression *const *operands = expression->operands.items;
	bool is_method = expression->form == CEL_METHOD;
	if (is_method && text_among(expression->name, BINDING_MACROS))
		return false;
	if (is_field_of_device(expression) && !text_among(expression->name, DEVICE_FIELDS)) {
		report(review, &invalid_device_selector, node, "a device has no field \"%.80s\"",
		       expression->name);
		hint(review, "it has driver, attributes['DOMAIN'] and capacity['DOMAIN']");
		return true;
	}
	/* A lone name may be a type, and one before a method a library. */
	if (expression->form == CEL_INDEX && operands[0]->form == CEL_NAME) {
		report(review, &invalid_device_selector, node, "\"%.80s\" cannot be indexed in a selector",
		       operands[0]->name);
		hint(review, "write device.attributes['DOMAIN'] or device.capacity['DOMAIN']");
		return true;
	}
	if (expression->form == CEL_OPERATOR && text_among(expression->name, "< <= > >=") &&
	    (is_quantity(operands[0]) || is_quantity(operands[1]))) {
		report(review, &invalid_device_selector, node, "a quantity cannot be compared with %s",
		       expression->name);
		hint(review, "write it as in memory.compareTo(quantity('40Gi')) %s 0", expression->name);
		return true;
	}
	EACH(operand, expression->operands)
		if (check_types(review, node, operand))
			return true;
	return false;
}

static void check_selectors(struct review *review, const struct node *parent)
{
	EACH_CHILD(item, node_get(parent, "selectors")) {
		const struct node *node = node_find(item, "cel.expression");
		if (!node_string(node) || node->flags & NODE_TEMPLATED || !node_is_sound(node))
			continue;
		struct cel_program program = cel_parse(review->arena, node->text);
		if (program.root) {
			check_types(review, node, program.root);
		} else if (program.is_invalid) {
			report(review, &invalid_device_selector, node, "the selector is not CEL: %s",
			       program.problem);
			hint(review, "see character %zu; text goes in quotes, and a size in quantity('40Gi')",
			     program.problem_offset + 1);
		}
	}
}

void check_device_selectors(struct review *review)
{
	enum kind kind = review->object->kind;
	const struct node *spec = node_get(review->root, "spec");
	if (kind == KIND_DEVICE_CLASS)
		check_selectors(review, spec);
	if (kind != KIND_DEVICE_CLAIM && kind != KIND_DEVICE_CLAIM_TEMPLATE)
		return;
	spec = kind == KIND_DEVICE_CLAIM ? spec : node_get(spec, "spec");
	EACH_CHILD(request, node_find(spec, "devices.requests")) {
		check_selectors(review, request);
		check_selectors(review, node_get(request, "exactly"));
		EACH_CHILD(option, node_get(request, "firstAvailable"))
			check_selectors(review, option);
	}
}
