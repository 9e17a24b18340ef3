#include "rules/schema/walk.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"

enum { PLACE_WIDTH = 40 };

bool walk_fault(struct walk *walk)
{
	walk->faults++;
	return !walk->quiet;
}

void walk_flag(struct walk *walk, const struct node *node)
{
	mark_flawed(node ? node : walk->review->root);
}

void walk_explain(struct walk *walk, const struct node *map, const char *name)
{
	PUSH(walk->arena, walk->explained, (struct absence){map, name});
}

const char *walk_subject(const struct walk *walk, const struct node *node)
{
	if (node->key)
		return arena_printf(walk->arena, "\"%.80s\"", node->key);
	return arena_printf(walk->arena, "an item of %s", walk_subject(walk, node->parent));
}

/* Unlike node_path, it never counts through the items of the List that holds the object. */
static const char *path_below(struct arena *arena, const struct node *root, const struct node *node)
{
	if (node == root)
		return "";
	const char *above = path_below(arena, root, node->parent);
	size_t index = 0;
	for (const struct node *item = node->parent->first; !node->key && item != node;
	     item = item->next)
		index++;
	return node->key ? arena_printf(arena, "%s.%s", above, node->key)
	                 : arena_printf(arena, "%s[%zu]", above, index);
}

const char *walk_place(const struct walk *walk, const struct node *node)
{
	const struct node *root = walk->review->root;
	if (node == root)
		return arena_printf(walk->arena, "the top level of the %s", walk->table->kind);
	const char *whole = path_below(walk->arena, root, node) + strlen(".");
	/* A shortened path never starts at a pod's spec, which would read as the object's own. */
	const char *path = whole;
	while ((strlen(path) > PLACE_WIDTH || (path > whole && text_starts(path, "spec."))) &&
	       strchr(path, '.'))
		path = strchr(path, '.') + 1;
	return path;
}

/* The values that tell a list's items apart, after defaults. */
static const char *item_identity(struct walk *walk, const struct node *item,
                                 const struct shape *list)
{
	if (list->unique)
		return node_string(item) ? item->text : json_text(walk->arena, item);
	const char *identity = "";
	EACH(key, list->keys) {
		const struct shape *shape = shape_child(list->element, key);
		const struct node *value = node_get(item, key);
		value = value || !shape ? value : shape->default_value;
		const char *text = node_scalar(walk->arena, value);
		if (list->keys.count == 1)
			return text;
		identity = arena_printf(walk->arena, "%s%s%s", identity, *identity ? ", " : "",
		                        text ? text : "unset");
	}
	return identity;
}

static void report_duplicate(struct walk *walk, const struct node *item, const struct node *earlier,
                             const struct shape *list, const char *identity)
{
	const char *subject = walk_subject(walk, item->parent);
	const char *keys = text_join(walk->arena, list->keys, " and ", list->keys.count);
	const struct node *at = list->unique ? item : node_nearest(item, list->keys.items[0]);
	if (list->unique)
		report(walk->review, &rule_duplicate_item, at, "%s lists \"%.80s\" twice", subject,
		       identity);
	else
		report(walk->review, &rule_duplicate_item, at, "two items of %s have the %s \"%.80s\"",
		       subject, keys, identity);
	hint(walk->review, "remove or change this one, or the one on line %d", earlier->at.line);
}

static bool lacks_required_key(const struct node *item, const struct shape *list)
{
	EACH(key, list->keys)
		if (list->element->record && string_list_has(list->element->record->needed, key) &&
		    !node_get(item, key))
			return true;
	return false;
}

static bool identity_is_unknown(const struct node *item, const struct shape *list)
{
	EACH(key, list->keys) {
		const struct node *value = node_get(item, key);
		if (value ? value->type == NODE_UNKNOWN : item->flags & NODE_OPEN)
			return true;
	}
	return item->type == NODE_UNKNOWN || (list->unique && item->flags & NODE_TEMPLATED);
}

static void walk_list(struct walk *walk, const struct node *list, const struct shape *shape)
{
	bool distinct = (shape->unique || shape->keys.count) && list->count > 1 && !walk->names_only;
	struct map seen = {0};
	EACH_CHILD(item, list) {
		size_t faults = walk->faults;
		walk_node(walk, item, shape->element);
		if (!distinct || walk->faults > faults || walk->faults >= MOST_FAULTS ||
		    lacks_required_key(item, shape) || identity_is_unknown(item, shape))
			continue;
		const char *identity = text_or(item_identity(walk, item, shape), "");
		const struct node *earlier = map_get(&seen, identity);
		if (!earlier)
			map_put(walk->arena, &seen, identity, item);
		else if (walk_fault(walk))
			report_duplicate(walk, item, earlier, shape, identity);
	}
}

static bool webhook_supplies(const struct walk *walk, const struct node *map, const char *name)
{
	const struct node *root = walk->review->root;
	const struct job_type *type =
		job_type_named(node_text(root, "apiVersion"), node_text(root, "kind"));
	return type && map->parent && text_equal(name, "name") &&
	       map->parent == job_field(root, type->named_by_webhook);
}

static void walk_members(struct walk *walk, const struct node *map, const struct shape *shape)
{
	bool at_root = map == walk->review->root;
	for (const struct node *member = map->first; member && walk->faults < MOST_FAULTS;
	     member = member->next) {
		const struct shape *child = shape_member(shape, member);
		if (at_root)
			walk->names_only = walk->table->drops_status && text_equal(member->key, "status");
		/* The server prunes a known field that is null, and then applies its default. */
		if (child && member->type != NODE_NULL)
			walk_node(walk, member, child);
		else if (!child && !shape->open && !(member->flags & NODE_ASSUMED_KEY) && walk_fault(walk))
			report_unknown_field(walk, member, shape);
	}
	walk->names_only &= !at_root;
	if (!shape->record || walk->names_only || map->flags & NODE_OPEN)
		return;
	EACH(name, shape->record->needed) {
		const struct node *member = node_member(map, name);
		bool is_given = member && (member->type != NODE_NULL || shape_child(shape, name)->nullable);
		if (!is_given && !webhook_supplies(walk, map, name) && walk_fault(walk))
			PUSH(walk->arena, walk->missing, (struct absence){map, name});
	}
}

static bool has_type(const struct node *node, const struct shape *shape)
{
	switch (node->type) {
	case NODE_NULL:
		return shape->nullable || shape->default_value;
	case NODE_BOOL:
		return shape->type == SHAPE_BOOLEAN;
	case NODE_INT:
		return shape->type == SHAPE_INTEGER || shape->type == SHAPE_NUMBER ||
		       shape->type == SHAPE_INT_OR_STRING;
	case NODE_FLOAT:
		return shape->type == SHAPE_NUMBER;
	case NODE_STRING:
		return shape->type == SHAPE_STRING || shape->type == SHAPE_INT_OR_STRING;
	case NODE_LIST:
		return shape->type == SHAPE_LIST;
	default:
		return shape->type == SHAPE_MAP || shape->type == SHAPE_OBJECT;
	}
}

static bool holds_a_key(const struct node *node)
{
	EACH_CHILD(child, node)
		if (child->key || holds_a_key(child))
			return true;
	return false;
}

void walk_node(struct walk *walk, const struct node *node, const struct shape *shape)
{
	if (shape->type == SHAPE_ANY || node->type == NODE_UNKNOWN || walk->faults >= MOST_FAULTS)
		return;
	if (!has_type(node, shape)) {
		if ((!walk->names_only || (!shape->open && holds_a_key(node))) && walk_fault(walk))
			report_wrong_type(walk, node, shape);
	} else if (node->type == NODE_LIST || node->type == NODE_MAP) {
		(node->type == NODE_LIST ? walk_list : walk_members)(walk, node, shape);
		if (shape->limits_size && !walk->names_only && !(node->flags & NODE_OPEN))
			check_size(walk, node, shape);
	} else if (node->type != NODE_NULL && !walk->names_only) {
		check_scalar(walk, node, shape);
	}
	if (shape->validations.count && node->type != NODE_NULL && !walk->names_only)
		PUSH(walk->arena, walk->guarded, (struct guarded_node){node, shape});
}

static size_t count_faults(const struct walk *walk, const struct kind_table *table,
                           const struct node *node, const struct shape *shape)
{
	struct walk trial = {
		.review = walk->review, .arena = walk->arena, .table = table, .quiet = true};
	walk_node(&trial, node, shape);
	return trial.faults;
}

bool walk_fits(const struct walk *walk, const struct node *node, const struct shape *shape)
{
	return (node->key && node->type == NODE_NULL) || !count_faults(walk, walk->table, node, shape);
}

bool walk_suits(const struct walk *walk, const struct node *node, const struct shape *shape)
{
	const struct node *inner = node->first;
	const struct shape *known = inner ? shape_child(shape, inner->key) : NULL;
	if (!known || !has_type(node, shape))
		return walk_fits(walk, node, shape);
	return inner->first ? walk_suits(walk, inner, known)
	                    : inner->key || inner->type == NODE_UNKNOWN || has_type(inner, known);
}

static bool is_explained(const struct walk *walk, const struct absence *absence)
{
	EACH_AT(explained, walk->explained)
		if (explained->map == absence->map &&
		    (!explained->name || text_equal(explained->name, absence->name)))
			return true;
	return false;
}

static void report_missing(struct walk *walk, const struct absence *absence, string_list names)
{
	const struct node *empty = names.count == 1 ? node_member(absence->map, absence->name) : NULL;
	const char *place = walk_place(walk, absence->map);
	const char *joined = text_join(walk->arena, names, " and ", names.count);
	if (empty)
		report_key(walk->review, &rule_missing_field, empty, "%s in %s has no value", joined,
		           place);
	else
		report_key(walk->review, &rule_missing_field, absence->map, "%s lacks %s", place, joined);
	hint(walk->review, "%s: %s requires %s", empty ? "give it one" : "add what is missing",
	     table_origin(walk->arena, walk->table), names.count == 1 ? "it" : "them");
}

/* A map's absences are next to each other, and make one finding. */
static void report_absences(struct walk *walk)
{
	string_list names = {0};
	const struct absence *latest = NULL;
	EACH_AT(absence, walk->missing) {
		if (is_explained(walk, absence)) {
			walk_flag(walk, absence->map);
			continue;
		}
		if (latest && latest->map != absence->map) {
			report_missing(walk, latest, names);
			names.count = 0;
		}
		PUSH(walk->arena, names, arena_printf(walk->arena, "\"%s\"", absence->name));
		latest = absence;
	}
	if (latest)
		report_missing(walk, latest, names);
}

static const struct kind_table *better_table(const struct walk *walk,
                                             const struct table_choice *choice)
{
	const struct kind_table *newer = choice->table, *older = choice->fallback;
	const struct node *root = walk->review->root;
	return older && count_faults(walk, older, root, older->shape) <
	                    count_faults(walk, newer, root, newer->shape)
	           ? older
	           : newer;
}

static void walk_object(struct review *review, const struct tables *tables,
                        const struct table_choice *choice)
{
	struct walk walk = {.review = review,
	                    .arena = review->arena,
	                    .tables = tables,
	                    .approximate = choice->approximate};
	walk.table = better_table(&walk, choice);
	if (walk.table->deprecated && !choice->fallback && !choice->approximate)
		report_deprecated(&walk);
	walk_node(&walk, review->root, walk.table->shape);
	check_metadata(&walk);
	report_absences(&walk);
	if (walk.faults < MOST_FAULTS) {
		check_validations(&walk);
		return;
	}
	report(review, &rule_limit_exceeded, node_get(review->root, "kind"),
	       "this %s has at least %d faults, and the rest of it is not checked", walk.table->kind,
	       MOST_FAULTS);
	hint(review, "mend these, then run lint again");
	review->object = NULL;
	review->job = NULL;
}

bool check_schema(struct review *review, const struct tables *tables)
{
	struct table_choice choice;
	if (!choose_table(tables, &review->setting->releases, node_text(review->root, "apiVersion"),
	                  node_text(review->root, "kind"), &choice)) {
		if (!check_near_miss(review, tables))
			return false;
	} else if (choice.table) {
		walk_object(review, tables, &choice);
		return true;
	} else {
		report_unserved(review, tables, &choice);
	}
	review->object = NULL;
	review->job = NULL;
	return true;
}
