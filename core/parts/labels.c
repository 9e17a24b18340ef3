#include "core/parts/labels.h"

#include "core/base/text.h"

typedef LIST(struct requirement) requirement_list;

const char *decode_text(struct decoder *decoder, const struct node *node, const char *path)
{
	return pool_text(decoder->pool, node_text(node, path));
}

struct strings decode_strings(struct decoder *decoder, const struct node *list)
{
	string_list found = {0};
	struct strings strings = {0};
	if (!node_is(list, NODE_LIST))
		return strings;
	EACH_CHILD(item, list)
		if (node_string(item))
			PUSH(decoder->scratch, found, pool_text(decoder->pool, item->text));
	POOL_LIST(decoder->pool, strings, found);
	return strings;
}

struct strings decode_plucked(struct decoder *decoder, const struct node *list, const char *path)
{
	string_list found = {0};
	EACH_CHILD(item, list)
		if (node_text(item, path))
			PUSH(decoder->scratch, found, decode_text(decoder, item, path));
	struct strings strings;
	POOL_LIST(decoder->pool, strings, found);
	return strings;
}

label_set decode_labels(struct decoder *decoder, const struct node *map)
{
	LIST(struct label) found = {0};
	label_set labels = {0};
	if (!node_is(map, NODE_MAP))
		return labels;
	EACH_CHILD(member, map)
		if (node_string(member))
			PUSH(decoder->scratch, found,
			     (struct label){pool_text(decoder->pool, member->key),
			                    pool_text(decoder->pool, member->text)});
	POOL_LIST(decoder->pool, labels, found);
	return labels;
}

static selector with_expressions(struct decoder *decoder, requirement_list found,
                                 const struct node *list)
{
	EACH_CHILD(item, list)
		PUSH(decoder->scratch, found,
		     (struct requirement){text_or(decode_text(decoder, item, "key"), ""),
		                          text_or(decode_text(decoder, item, "operator"), ""),
		                          decode_strings(decoder, node_get(item, "values"))});
	selector requirements;
	POOL_LIST(decoder->pool, requirements, found);
	return requirements;
}

selector decode_requirements(struct decoder *decoder, const struct node *list)
{
	return with_expressions(decoder, (requirement_list){0}, list);
}

selector decode_selector(struct decoder *decoder, const struct node *map)
{
	if (!node_is(map, NODE_MAP))
		return (selector){0};
	requirement_list found = {0};
	label_set exact = decode_labels(decoder, node_get(map, "matchLabels"));
	EACH_AT(label, exact)
		PUSH(decoder->scratch, found, (struct requirement){label->key, "In", {&label->value, 1}});
	return with_expressions(decoder, found, node_get(map, "matchExpressions"));
}

bool strings_have(struct strings strings, const char *text)
{
	EACH(candidate, strings)
		if (text_equal(candidate, text))
			return true;
	return false;
}

const char *label_value(label_set labels, const char *key)
{
	EACH_AT(label, labels)
		if (text_equal(label->key, key))
			return label->value;
	return NULL;
}

bool requirement_holds(const struct requirement *requirement, const char *value)
{
	const char *name = requirement->operator_name;
	if (text_equal(name, "In"))
		return strings_have(requirement->values, value);
	if (text_equal(name, "NotIn"))
		return !strings_have(requirement->values, value);
	if (text_equal(name, "Exists"))
		return value;
	if (text_equal(name, "DoesNotExist"))
		return !value;
	int64_t actual, bound;
	if (requirement->values.count != 1 || !text_to_integer(value, &actual) ||
	    !text_to_integer(requirement->values.items[0], &bound))
		return false;
	return text_equal(name, "Gt") ? actual > bound : text_equal(name, "Lt") && actual < bound;
}

bool selector_matches(selector requirements, label_set labels)
{
	EACH_AT(requirement, requirements)
		if (!requirement_holds(requirement, label_value(labels, requirement->key)))
			return false;
	return requirements.items;
}

const char *requirement_text(struct arena *arena, const struct requirement *requirement)
{
	const char *key = requirement->key, *name = requirement->operator_name;
	string_list values = {0};
	EACH(value, requirement->values)
		PUSH(arena, values, value);
	if (text_equal(name, "In") && values.count == 1)
		return arena_printf(arena, "%s=%s", key, values.items[0]);
	if (!values.count)
		return arena_printf(arena, "%s %s", key, name);
	return arena_printf(arena, "%s %s (%s)", key, name, text_join(arena, values, ", ", 6));
}

const char *selector_text(struct arena *arena, selector requirements)
{
	string_list parts = {0};
	EACH_AT(requirement, requirements)
		PUSH(arena, parts, requirement_text(arena, requirement));
	return text_join(arena, parts, " and ", parts.count);
}
