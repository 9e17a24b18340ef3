#include "lint/check/stand_ins.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "lint/template/unknowns.h"
#include "rules/review/rule.h"
#include "rules/schema/choice.h"

/* Deep enough to reach an amount from a container, or a container's name from a template. */
enum { DEEPEST_ADDITION = 4, MOST_ADDED_NODES = 20000 };

struct guesser {
	struct arena *arena;
	const struct guess *guess;
	size_t added;
};

const struct shape *shape_of_object(const struct tables *tables, const struct releases *releases,
                                    const struct node *root)
{
	struct table_choice choice = {0};
	choose_table(tables, releases, node_text(root, "apiVersion"), node_text(root, "kind"), &choice);
	return choice.table ? choice.table->shape : NULL;
}

static const struct shape *shape_of(const struct shape *parent, const struct node *child)
{
	return parent ? shape_child(parent, child->key) : NULL;
}

static void set_integer(struct node *node, int64_t value)
{
	node->type = NODE_INT;
	node->integer = value;
}

static void set_boolean(struct node *node, bool value)
{
	node->type = NODE_BOOL;
	node->boolean = value;
}

static bool counts_bytes(const char *key)
{
	return text_ends(key, "memory") || text_ends(key, "storage") || text_contains(key, "hugepages");
}

static void set_amount(struct node *node, int64_t number)
{
	set_integer(node, counts_bytes(node->key) ? number << 30 : number);
}

/* A limit below its request would be an error, and the checks that follow would not run. */
static bool take_request(struct node *limit)
{
	const struct node *limits = limit->parent, *request = NULL;
	if (text_equal(limits->key, "limits"))
		request = node_get(node_get(limits->parent, "requests"), limit->key);
	if (!request || (request->type != NODE_INT && request->type != NODE_STRING))
		return false;
	limit->type = request->type;
	limit->text = request->text;
	limit->integer = request->integer;
	return true;
}

void assume_plain_values(struct node *node, const struct shape *shape)
{
	for (struct node *child = node->first; child; child = child->next)
		if (child->flags & NODE_TEMPLATED)
			assume_plain_values(child, shape_of(shape, child));
	if (node->type != NODE_UNKNOWN || !shape)
		return;
	node->text = text_or(node->text, "${_}");
	if (shape->type == SHAPE_STRING)
		node->type = NODE_STRING;
	else if (shape->type == SHAPE_BOOLEAN)
		set_boolean(node, false);
	else if (shape->type != SHAPE_ANY && shape->type < SHAPE_LIST && !take_request(node))
		set_amount(node, 1);
}

static void guess_scalar(struct guesser *guesser, struct node *node, const struct shape *shape)
{
	const struct guess *guess = guesser->guess;
	int64_t number;
	quantity amount;
	bool is_number = text_to_integer(guess->word, &number);
	number = is_number ? number : guess->number;
	enum shape_type type = shape ? shape->type : is_number ? SHAPE_INTEGER : SHAPE_STRING;
	node->type = NODE_STRING;
	node->text = guess->word;
	if (type == SHAPE_BOOLEAN) {
		set_boolean(node, guess->turn % 2 == 0);
	} else if (shape && type == SHAPE_STRING && shape->choices.count) {
		node->text = shape->choices.items[guess->turn % shape->choices.count];
	} else if (shape && shape->is_quantity) {
		if (is_number || !quantity_parse(guess->word, &amount))
			node->text = arena_printf(guesser->arena, "%" PRId64 "%s", number,
			                          counts_bytes(node->key) ? "Gi" : "");
	} else if (type != SHAPE_STRING && type != SHAPE_ANY) {
		/* A minimum may be 0. No count of pods is, since that would leave nothing to check. */
		set_integer(node, number - (number == 1 && text_starts(node->key, "min")));
	}
}

/* The tables leave out the kinds that Kubernetes has itself. */
static bool is_amount(const struct node *node, const struct shape *shape)
{
	if (shape)
		return shape->type == SHAPE_INTEGER || shape->type == SHAPE_NUMBER || shape->is_quantity;
	return node->parent && text_among(node->parent->key, "hard max min default defaultRequest");
}

bool assume_numbers(struct node *node, const struct shape *shape, int64_t number)
{
	bool has_one = node->type == NODE_UNKNOWN && is_amount(node, shape);
	if (has_one) {
		node->flags &= ~(unsigned)NODE_ASSUMED;
		set_amount(node, number);
	}
	for (struct node *child = node->first; child; child = child->next)
		if (child->flags & NODE_TEMPLATED)
			has_one |= assume_numbers(child, shape_of(shape, child), number);
	return has_one;
}

static void guess_node(struct guesser *guesser, struct node *node, const struct shape *shape,
                       int depth);

static void add_guess(struct guesser *guesser, struct node *parent, const char *key,
                      const struct shape *shape, int depth)
{
	if (!shape || guesser->added++ > MOST_ADDED_NODES || (key && node_member(parent, key)))
		return;
	struct node *child = node_add(parent, key, node_new(guesser->arena, NODE_UNKNOWN));
	child->flags = NODE_TEMPLATED | NODE_ASSUMED | NODE_ASSUMED_KEY;
	child->text = "";
	guess_node(guesser, child, shape, depth + 1);
}

static bool suits_as_key(const char *word, const struct shape *element)
{
	if (element->is_quantity)
		return strchr(word, '/') > word || text_among(word, "cpu memory");
	return element->type != SHAPE_STRING || strchr(word, '/') > word;
}

static void add_guesses(struct guesser *guesser, struct node *node, const struct shape *shape,
                        int depth)
{
	if (shape->type == SHAPE_LIST) {
		add_guess(guesser, node, NULL, shape->element, depth);
	} else if (shape->type == SHAPE_MAP) {
		EACH(key, guesser->guess->keys)
			if (suits_as_key(key, shape->element))
				add_guess(guesser, node, key, shape->element, depth);
	} else if (shape->record) {
		EACH_AT(field, *shape->record)
			if (!text_equal(field->name, "status"))
				add_guess(guesser, node, field->name, field->shape, depth);
	}
}

static void guess_node(struct guesser *guesser, struct node *node, const struct shape *shape,
                       int depth)
{
	for (struct node *child = node->first; child; child = child->next)
		if (child->flags & NODE_TEMPLATED && is_telling(child))
			guess_node(guesser, child, shape_of(shape, child), depth);
	bool is_collection = shape && shape->type >= SHAPE_LIST;
	if (node->flags & NODE_ASSUMED && !is_collection) {
		guess_scalar(guesser, node, shape);
		return;
	}
	if (!(node->flags & (NODE_ASSUMED | NODE_OPEN)) || depth >= DEEPEST_ADDITION)
		return;
	if (!is_collection) {
		/* With no table to go by, the rules are told not to trust it. */
		mark_flawed(node);
		return;
	}
	enum node_type type = shape->type == SHAPE_LIST ? NODE_LIST : NODE_MAP;
	if (node->type == NODE_UNKNOWN)
		node->type = type;
	if (node->type == type)
		add_guesses(guesser, node, shape, depth);
}

void assume_guess(struct arena *arena, struct node *node, const struct shape *shape,
                  const struct guess *guess)
{
	guess_node(&(struct guesser){.arena = arena, .guess = guess}, node, shape, 0);
}
