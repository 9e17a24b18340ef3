#include "rules/cel/value.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/text.h"
#include "rules/cel/semver.h"

struct cel_value *cel_new(struct arena *arena, enum cel_type type)
{
	struct cel_value *value = NEW(arena, struct cel_value);
	value->type = type;
	return value;
}

static struct cel_value *made(struct arena *arena, struct cel_value value)
{
	return arena_copy(arena, &value, sizeof(value));
}

struct cel_value *cel_bool(struct arena *arena, bool value)
{
	return made(arena, (struct cel_value){.type = CEL_BOOL, .boolean = value});
}

struct cel_value *cel_int(struct arena *arena, int64_t value)
{
	return made(arena, (struct cel_value){.type = CEL_INT, .integer = value});
}

struct cel_value *cel_double(struct arena *arena, double value)
{
	return made(arena, (struct cel_value){.type = CEL_DOUBLE, .real = value});
}

struct cel_value *cel_string(struct arena *arena, const char *text)
{
	return made(arena, (struct cel_value){.type = CEL_STRING, .text = text});
}

struct cel_value *cel_quantity(struct arena *arena, const char *text)
{
	struct cel_value value = {.type = CEL_QUANTITY, .text = text};
	return quantity_parse(text, &value.amount)
	           ? made(arena, value)
	           : cel_failure(arena, CEL_ERROR, "\"%.80s\" is not a quantity", text);
}

struct cel_value *cel_semver(struct arena *arena, const char *text)
{
	return semver_is_valid(text)
	           ? made(arena, (struct cel_value){.type = CEL_SEMVER, .text = text})
	           : cel_failure(arena, CEL_ERROR, "\"%.80s\" is not a version such as 1.2.3", text);
}

struct cel_value *cel_optional(struct arena *arena, const struct cel_value *item)
{
	struct cel_value *optional = cel_new(arena, CEL_OPTIONAL);
	if (item)
		PUSH(arena, optional->items, item);
	return optional;
}

struct cel_value *cel_failure(struct arena *arena, enum cel_type type, const char *format, ...)
{
	struct cel_value *value = cel_new(arena, type);
	va_list arguments;
	va_start(arguments, format);
	value->text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return value;
}

struct cel_value *cel_of_node(struct arena *arena, const struct node *node)
{
	if (!node || node->type == NODE_NULL)
		return cel_new(arena, CEL_NULL);
	if (node->type == NODE_BOOL)
		return cel_bool(arena, node->boolean);
	if (node->type == NODE_INT)
		return cel_int(arena, node->integer);
	if (node->type == NODE_FLOAT)
		return cel_double(arena, node->real);
	if (node->type == NODE_STRING)
		return cel_string(arena, node->text);
	struct cel_value *value = cel_new(arena, node->type == NODE_LIST ? CEL_LIST : CEL_MAP);
	EACH_CHILD(child, node) {
		if (node->type == NODE_LIST)
			PUSH(arena, value->items, cel_of_node(arena, child));
		else if (child->type != NODE_NULL)
			cel_put(arena, value, child->key, cel_of_node(arena, child));
	}
	return value;
}

void cel_put(struct arena *arena, struct cel_value *map, const char *key,
             const struct cel_value *value)
{
	PUSH(arena, map->keys, cel_string(arena, key));
	PUSH(arena, map->items, value);
}

bool cel_failed(const struct cel_value *value)
{
	return value->type >= CEL_ERROR;
}

const struct cel_value *cel_member(const struct cel_value *map, const struct cel_value *key)
{
	int order;
	for (size_t i = 0; i < map->keys.count; i++)
		if (cel_compare(map->keys.items[i], key, &order) && !order)
			return map->items.items[i];
	return NULL;
}

static bool is_number(const struct cel_value *value)
{
	return value->type == CEL_INT || (value->type == CEL_DOUBLE && !isnan(value->real));
}

static double real_of(const struct cel_value *number)
{
	return number->type == CEL_INT ? (double)number->integer : number->real;
}

bool cel_compare(const struct cel_value *a, const struct cel_value *b, int *order)
{
	if (a->type == CEL_INT && b->type == CEL_INT)
		*order = COMPARE(a->integer, b->integer);
	else if (is_number(a) && is_number(b))
		*order = COMPARE(real_of(a), real_of(b));
	else if (a->type == CEL_BOOL && b->type == CEL_BOOL)
		*order = COMPARE(a->boolean, b->boolean);
	else if (a->type == CEL_STRING && b->type == CEL_STRING)
		*order = strcmp(a->text, b->text);
	else if (a->type == CEL_QUANTITY && b->type == CEL_QUANTITY)
		*order = COMPARE(a->amount, b->amount);
	else if (a->type == CEL_SEMVER && b->type == CEL_SEMVER)
		*order = semver_compare(a->text, b->text);
	else
		return false;
	return true;
}

const struct cel_value *cel_equal(struct arena *arena, const struct cel_value *a,
                                  const struct cel_value *b, long *steps)
{
	int order;
	*steps -= 1 + (long)a->keys.count * (long)b->keys.count;
	if (*steps < 0)
		return cel_failure(arena, CEL_UNKNOWN, "it costs too much to work out");
	if (cel_failed(a) || cel_failed(b))
		return cel_failed(a) ? a : b;
	if (cel_compare(a, b, &order))
		return cel_bool(arena, !order);
	if (a->type != b->type || a->type == CEL_DOUBLE || a->items.count != b->items.count)
		return cel_bool(arena, false);
	const struct cel_value *result = cel_bool(arena, true);
	for (size_t i = 0; i < a->items.count; i++) {
		const struct cel_value *other =
			a->type == CEL_MAP ? cel_member(b, a->keys.items[i]) : b->items.items[i];
		const struct cel_value *same =
			other ? cel_equal(arena, a->items.items[i], other, steps) : cel_bool(arena, false);
		if (cel_failed(same))
			result = same;
		else if (!same->boolean)
			return same;
	}
	return result;
}

const char *cel_text(struct arena *arena, const struct cel_value *value)
{
	if (value->type == CEL_BOOL)
		return value->boolean ? "true" : "false";
	if (value->type == CEL_INT)
		return arena_printf(arena, "%" PRId64, value->integer);
	if (value->type == CEL_DOUBLE)
		return arena_printf(arena, "%.15g", value->real);
	return value->type >= CEL_STRING && value->type <= CEL_SEMVER ? value->text : NULL;
}
