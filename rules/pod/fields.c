#include "rules/pod/fields.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "rules/review/names.h"

static const char *place_of(const struct pod_check *check, const struct node *container)
{
	struct arena *arena = check->review->arena;
	const char *role = role_place(arena, check->review->job, check->role);
	const char *name = node_text(container, "name");
	if (text_empty(name))
		return role;
	return arena_printf(arena, "%scontainer \"%.63s\" of %s",
	                    in_init_container(check) ? "init " : "", name, role);
}

const char *pod_place(const struct pod_check *check)
{
	return place_of(check, check->container);
}

static bool is_container_name(const struct pod_check *check, const struct node *node)
{
	return node && node == node_get(check->container, "name");
}

static struct finding *refuse_at(struct pod_check *check, const struct node *node, bool at_key,
                                 const char *format, va_list arguments) PRINTF_LIKE(4, 0);

static struct finding *refuse_at(struct pod_check *check, const struct node *node, bool at_key,
                                 const char *format, va_list arguments)
{
	const char *problem = arena_vprintf(check->review->arena, format, arguments);
	return (at_key ? report_key : report)(
		check->review, check->rule, node, "%s, in %s", problem,
		place_of(check, is_container_name(check, node) ? NULL : check->container));
}

struct finding *refuse(struct pod_check *check, const struct node *node, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	bool is_collection = node_is(node, NODE_MAP) || node_is(node, NODE_LIST);
	struct finding *finding = refuse_at(check, node, is_collection, format, arguments);
	va_end(arguments);
	return finding;
}

struct finding *refuse_key(struct pod_check *check, const struct node *node, const char *format,
                           ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct finding *finding = refuse_at(check, node, true, format, arguments);
	va_end(arguments);
	return finding;
}

bool is_refused(struct pod_check *check)
{
	for (; check->findings_read < check->review->findings.count; check->findings_read++)
		if (check->review->findings.items[check->findings_read]->severity == SEVERITY_ERROR)
			return true;
	return false;
}

bool seen_before(struct pod_check *check, struct map *seen, const char *text,
                 const struct node *node)
{
	if (text_empty(text))
		return false;
	if (map_get(seen, text))
		return true;
	map_put(check->review->arena, seen, text, node);
	return false;
}

bool is_true(const struct node *map, const char *path)
{
	return node_boolean(node_find(map, path), false);
}

bool in_init_container(const struct pod_check *check)
{
	return check->container && text_equal(check->container->parent->key, "initContainers");
}

void check_labels(struct pod_check *check, const struct node *node)
{
	if (!label_map_is_valid(node))
		check_label_map(check->review, check->rule, node, pod_place(check));
}

/* "port protocol"; a container's own fields need no noun, since the place names it. */
static const char *subject(const struct pod_check *check, const char *noun,
                           const struct field *field, const struct node *value)
{
	if (value->parent == check->container && !is_container_name(check, value))
		return field->key;
	return arena_printf(check->review->arena, "%s %s", noun, field->key);
}

static void check_word(struct pod_check *check, const char *noun, const struct field *field,
                       const struct node *value)
{
	if (text_among(value->text, field->words))
		return;
	struct arena *arena = check->review->arena;
	struct finding *finding = refuse(check, value, "%s \"%s\" is not supported",
	                                 subject(check, noun, field, value), value->text);
	string_list words = text_split(arena, field->words, " ");
	struct suggestion suggestion = {.typed = value->text};
	EACH(word, words)
		suggestion_offer(&suggestion, word);
	bool is_clear = suggestion.best && !suggestion.tied;
	hint(check->review, "use %s",
	     is_clear ? suggestion.best : text_join(arena, words, " or ", words.count));
	if (is_clear && suggestion.distance == 0)
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = suggestion.best};
}

static void check_format(struct pod_check *check, const char *noun, const struct field *field,
                         const struct node *value)
{
	const char *fault = field->format->fault(value->text);
	if (!fault)
		return;
	refuse(check, value, "%s \"%s\" %s", subject(check, noun, field, value), value->text, fault);
	hint(check->review, "%s", field->format->hint);
}

static void check_range(struct pod_check *check, const char *noun, const struct field *field,
                        const struct node *value)
{
	const struct range *range = field->range;
	if (value->integer >= range->least && value->integer <= range->most)
		return;
	refuse(check, value, "%s %" PRId64 " is too %s", subject(check, noun, field, value),
	       value->integer, value->integer < range->least ? "small" : "large");
	if (range->hint)
		hint(check->review, "%s", range->hint);
	else if (range->most >= INT32_MAX && value->integer < range->least)
		hint(check->review, "use %" PRId64 " or more", range->least);
	else
		hint(check->review, "use %" PRId64 " to %" PRId64, range->least, range->most);
}

static bool is_zero(const struct node *value)
{
	return (value->type == NODE_STRING && !*value->text) ||
	       (value->type == NODE_INT && value->integer == 0) ||
	       (value->type == NODE_LIST && value->count == 0);
}

static void walk_map(struct pod_check *check, const struct shape *shape, const struct node *map,
                     struct map *siblings);

static void check_value(struct pod_check *check, const char *noun, const struct field *field,
                        const struct node *value, struct map *siblings)
{
	if (value->type == NODE_STRING && field->words)
		check_word(check, noun, field, value);
	else if (value->type == NODE_STRING && field->format)
		check_format(check, noun, field, value);
	else if (value->type == NODE_INT && field->range)
		check_range(check, noun, field, value);
	else if (field->shape)
		walk_map(check, field->shape, value, siblings);
}

void check_field(struct pod_check *check, const char *noun, const struct field *field,
                 const struct node *value)
{
	if (!value || (is_zero(value) && !(field->flags & (REQUIRED | EVEN_EMPTY))))
		return;
	if (value->type == NODE_LIST) {
		struct map siblings = {0};
		EACH_CHILD(item, value)
			check_value(check, noun, field, item, value->count > 1 ? &siblings : NULL);
	} else {
		check_value(check, noun, field, value, NULL);
	}
	if (field->check)
		field->check(check, value);
}

static void refuse_no_choice(struct pod_check *check, const struct shape *shape, const char *noun,
                             const struct node *map)
{
	struct arena *arena = check->review->arena;
	string_list choices = {0};
	for (const struct field *field = shape->fields; field->key; field++)
		if (field->flags & CHOICE)
			PUSH(arena, choices, field->key);
	if (!choices.count)
		return;
	refuse(check, map, "%s is incomplete", noun);
	hint(check->review, "give it one of %s", text_join(arena, choices, " or ", choices.count));
}

static void walk_fields(struct pod_check *check, const struct shape *shape, const struct node *map,
                        struct map *siblings)
{
	const char *noun = shape->noun ? shape->noun : map->key ? map->key : map->parent->key;
	const struct node *chosen = NULL;
	size_t unseen = map->count;
	for (const struct field *field = shape->fields; field->key; field++) {
		const struct node *value = unseen ? node_get(map, field->key) : NULL;
		unseen -= value != NULL;
		if (!value && !(field->flags & REQUIRED))
			continue;
		if (field->flags & REQUIRED && (!value || (is_zero(value) && value->type != NODE_INT))) {
			refuse(check, value ? value : map, "%s has no %s", noun, field->key);
			hint(check->review, "give \"%s\" %s", field->key,
			     node_is(value, NODE_LIST) ? "at least one item" : "a value");
		} else if (field->flags & CHOICE && chosen) {
			refuse_key(check, value, "%s has both %s and %s", noun, chosen->key, field->key);
			hint(check->review, "keep one of them; if they are separate list items, add a \"-\"");
		} else if (field->flags & UNIQUE && siblings &&
		           seen_before(check, siblings, node_string(value), value)) {
			refuse(check, value, "%s %s \"%s\" is used twice", noun, field->key, value->text);
			hint(check->review, "change or remove one of the two");
		} else {
			chosen = field->flags & CHOICE ? value : chosen;
			check_field(check, noun, field, value);
		}
	}
	if (!chosen && !shape->choice_is_optional)
		refuse_no_choice(check, shape, noun, map);
}

static void walk_map(struct pod_check *check, const struct shape *shape, const struct node *map,
                     struct map *siblings)
{
	if (!node_is(map, NODE_MAP))
		return;
	const struct rule *outer = check->rule;
	check->rule = shape->rule ? shape->rule : outer;
	size_t findings = check->review->findings.count;
	if (shape->base)
		walk_fields(check, shape->base, map, siblings);
	if (shape->fields)
		walk_fields(check, shape, map, siblings);
	if (shape->relate && check->review->findings.count == findings)
		shape->relate(check, map);
	check->rule = outer;
}

void check_shape(struct pod_check *check, const struct shape *shape, const struct node *map)
{
	walk_map(check, shape, map, NULL);
}
