#include "rules/schema/placement.h"

#include <ctype.h>

#include "core/base/text.h"

/* A level that is written is a likelier home than one that is not. */
enum { WRITTEN_STEP = 2, UNWRITTEN_STEP = 3, NEAR = 4, FAR = 9, ITEMS_SEARCHED = 8 };

struct search {
	const struct walk *walk;
	const struct node *member;
	struct placement best;
	bool tied, fits;
	size_t places;
};

static bool could_be(const struct node *node, const struct shape *shape)
{
	if (node->type == NODE_NULL || shape->type == SHAPE_ANY)
		return true;
	return (node->type == NODE_LIST) == (shape->type == SHAPE_LIST) &&
	       (node->type == NODE_MAP) == (shape->type == SHAPE_MAP || shape->type == SHAPE_OBJECT);
}

static void offer(struct search *search, struct placement place, const struct shape *shape)
{
	const struct shape *field = shape_child(shape, search->member->key);
	const struct node *present =
		*place.within ? NULL : node_member(place.into, search->member->key);
	if (!field || present || !could_be(search->member, field))
		return;
	search->places++;
	if (search->best.into && place.distance >= search->best.distance) {
		search->tied |= place.distance == search->best.distance;
		return;
	}
	search->best = place;
	search->tied = false;
	search->fits = walk_suits(search->walk, search->member, field);
}

static void search_unwritten(struct search *search, struct placement place, const char *key,
                             const struct shape *shape)
{
	place.distance += UNWRITTEN_STEP;
	if (!shape->record || place.distance > FAR)
		return;
	place.within =
		arena_printf(search->walk->arena, "%s%s%s", place.within, *place.within ? "." : "", key);
	offer(search, place, shape);
	EACH_AT(field, *shape->record)
		search_unwritten(search, place, field->name, field->shape);
}

/* Looks at the node and below it, except in `searched`. */
static void search_down(struct search *search, const struct node *node, const struct shape *shape,
                        const struct node *searched, int distance)
{
	if (distance > FAR || !could_be(node, shape))
		return;
	struct placement place = {.into = node, .within = "", .distance = distance};
	/* Any key may name a role, so only a capitalised one with a role's fields is taken for it. */
	if (shape->record || (shape->type == SHAPE_MAP && shape->element->record &&
	                      isupper((unsigned char)*search->member->key) && search->member->first &&
	                      walk_fits(search->walk, search->member, shape->element)))
		offer(search, place, shape);
	if (!shape->record) {
		const struct node *item = shape->element && !searched ? node->first : NULL;
		for (int count = 0; item && count < ITEMS_SEARCHED; item = item->next, count++)
			search_down(search, item, shape->element, NULL, distance);
		return;
	}
	EACH_AT(field, *shape->record) {
		if ((!field->shape->record && !field->shape->element) || text_equal(field->name, "status"))
			continue;
		const struct node *child = node_member(node, field->name);
		/* An empty key just above is what a lost indent leaves behind. */
		bool emptied = node_is(child, NODE_NULL) && child->parent == search->member->parent;
		if (!child)
			search_unwritten(search, place, field->name, field->shape);
		else if (child != searched)
			search_down(search, child, field->shape, NULL, distance + (emptied ? 1 : WRITTEN_STEP));
	}
}

struct placement find_placement(const struct walk *walk, const struct node *member)
{
	struct search search = {.walk = walk, .member = member};
	const struct node *root = walk->review->root;
	int distance = 0;
	for (const struct node *below = member; below != root; below = below->parent) {
		const struct node *node = below->parent;
		search_down(&search, node, shape_at(walk->table->shape, root, node), below, distance);
		distance += node->key ? WRITTEN_STEP : 0;
	}
	search.best.is_near = search.best.into && search.best.distance <= NEAR;
	search.best.certain =
		search.fits && !search.tied && (search.best.distance <= WRITTEN_STEP || search.places == 1);
	return search.best;
}
