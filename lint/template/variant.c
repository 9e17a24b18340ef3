#include "lint/template/variant.h"

#include <string.h>

#include "core/base/text.h"
#include "lint/template/graft.h"

enum { MOST_VARIANTS = 16, MOST_UNREAD_DOCUMENTS = 16 };

static struct position in_file(const struct piece *piece, const struct mask *mask,
                               struct position at)
{
	if (!at.line)
		return at;
	if (piece->pin.line)
		return piece->pin;
	int lost = mask->lines && at.line <= mask->line_count ? mask->lines[at.line].lost_columns : 0;
	return (struct position){at.line + piece->lines_before, at.column + piece->indent + lost};
}

static void move_tree(const struct piece *piece, const struct mask *mask, struct node *node)
{
	node->key_at = in_file(piece, mask, node->key_at);
	node->at = in_file(piece, mask, node->at);
	/* A block scalar ends where the next line starts. */
	bool ends_line = node->end.column == 1 && !piece->pin.line;
	node->end = in_file(piece, mask, node->end);
	node->end.column = ends_line ? 1 : node->end.column;
	for (struct node *child = node->first; child; child = child->next)
		move_tree(piece, mask, child);
}

static bool needs_moving(const struct piece *piece, const struct mask *mask)
{
	for (int line = 1; line <= mask->line_count; line++)
		if (mask->lines[line].lost_columns && mask->lines[line].has_content)
			return true;
	return piece->depth > 0;
}

static void move_into_file(const struct piece *piece, struct variant *variant)
{
	const struct mask *mask = &variant->mask;
	struct yaml_notes *notes = &variant->manifest.notes;
	if (!needs_moving(piece, mask))
		return;
	EACH(root, variant->manifest.documents)
		move_tree(piece, mask, root);
	EACH_AT(repeat, notes->repeats)
		repeat->earlier = in_file(piece, mask, repeat->earlier);
	notes->fault.at = in_file(piece, mask, notes->fault.at);
	notes->unread_at = in_file(piece, mask, notes->unread_at);
	variant->unread_line = in_file(piece, mask, (struct position){variant->unread_line, 1}).line;
}

static bool may_print_structure(const struct action *action)
{
	return !action->is_variable && !action_mentions(action, "quote") &&
	       (action_mentions(action, "include") || action_mentions(action, "tpl") ||
	        action_mentions(action, "aml") || action_mentions(action, "template"));
}

/* Whether an action between the top of the faulty document and its fault may be the cause. */
static bool is_to_blame(const struct template *template, const struct mask *mask, int top,
                        int fault)
{
	int first = top;
	while (first < fault && !mask->lines[first].has_content)
		first++;
	EACH_AT(action, template->actions) {
		bool is_value = action->type == ACTION_VALUE;
		if (action->line > fault || action->last_line < top || mask->lines[action->line].is_dropped)
			continue;
		if (is_value ? may_print_structure(action) ||
		                   (!action->is_variable && action->last_line >= fault)
		             : action->type == ACTION_INSERTION ||
		                   (action->type != ACTION_SILENT && action->last_line >= first))
			return true;
	}
	return false;
}

static bool is_separator(const struct line *line)
{
	return text_starts(line->start, "---");
}

/* Blanks the faulty document if the template may be what keeps it from parsing. */
static bool give_up_document(struct arena *arena, const struct template *template,
                             struct variant *variant)
{
	const struct yaml_fault *fault = &variant->manifest.notes.fault;
	struct mask *mask = &variant->mask;
	line_list lines = lines_of(arena, mask->text, mask->length);
	int at = LESSER(GREATER(fault->at.line, 1), LESSER(mask->line_count, (int)lines.count));
	int top = at, bottom = at;
	while (top > 1 && !is_separator(line_at(lines, top - 1)))
		top--;
	while (bottom < (int)lines.count && !is_separator(line_at(lines, bottom + 1)))
		bottom++;
	/* An unclosed quote is reported where it opens, and what would close it comes later. */
	int reach = text_contains(fault->message, "never closed") ? bottom : at;
	if (fault->category == YAML_LIMIT || !is_to_blame(template, mask, top, reach))
		return false;
	variant->unread_line = variant->unread_line ? variant->unread_line : at;
	for (int number = top; number <= bottom; number++) {
		const struct line *line = line_at(lines, number);
		memset((char *)line->start, ' ', (size_t)(line->end - line->start));
	}
	return true;
}

/* YAML has more kinds of line break than a mask counts. */
static bool has_odd_line_break(const struct piece *piece)
{
	for (const char *at = piece->text; (at = strpbrk(at, "\r\x85\xA8\xA9")); at++)
		if (!text_starts(at, "\r\n"))
			return true;
	return false;
}

static void parse_masked(struct arena *arena, const struct template *template,
                         const struct variant *donor, struct variant *variant)
{
	const struct piece *piece = &template->piece;
	variant->mask = mask_of(arena, piece, template->actions, variant->taken);
	if (donor && !donor->unread_line && !needs_moving(piece, &donor->mask) &&
	    !has_odd_line_break(piece) &&
	    parse_by_grafting(arena, &variant->mask, &donor->mask, &donor->manifest,
	                      &variant->manifest))
		return;
	for (int unread = 0; unread <= MOST_UNREAD_DOCUMENTS; unread++) {
		variant->manifest = manifest_parse_decoded(arena, variant->mask.text, variant->mask.length);
		if (!variant->manifest.notes.fault.message || !give_up_document(arena, template, variant))
			return;
	}
	variant->manifest.notes.fault = (struct yaml_fault){0};
}

/* A rule that reads this object from another must not take one branch for the whole truth. */
static void mark_conditions(const struct template *template, struct manifest *manifest)
{
	const struct action *action = template->actions.items, *end = action + template->actions.count;
	EACH(root, manifest->objects) {
		while (action < end && (action->type < ACTION_IF || action->line < root->at.line))
			action++;
		if (action < end && action->line < root->end.line + (root->end.column > 1))
			root->flags |= NODE_TEMPLATED | NODE_CONDITIONAL;
	}
}

/* `donor` is NULL, or a variant whose trees no check has touched. */
static struct variant parse_variant(struct arena *arena, const struct template *template,
                                    const bool *taken, const struct variant *donor)
{
	const struct piece *piece = &template->piece;
	struct variant variant = {.taken = taken};
	struct marker marker = {.arena = arena,
	                        .piece = piece,
	                        .actions = template->actions,
	                        .looks_everywhere = may_have_names_to_fill(piece),
	                        .values = template->values};
	if (template->actions.count) {
		parse_masked(arena, template, donor, &variant);
		mark_conditions(template, &variant.manifest);
		marker.mask = &variant.mask;
		/* An alias brings a value from other lines. */
		marker.looks_everywhere |=
			variant.manifest.notes.aliased_nodes || has_odd_line_break(piece);
	} else {
		variant.manifest = manifest_parse_decoded(arena, piece->text, piece->length);
	}
	EACH(root, variant.manifest.documents)
		if (marker.mask || marker.looks_everywhere)
			mark_unknowns(&marker, root);
	move_into_file(piece, &variant);
	return variant;
}

static bool is_branch(const struct action *action)
{
	return action->type == ACTION_IF || action->type == ACTION_ELSE;
}

static bool is_reached(const struct action *action, const bool *reached)
{
	return action->within == NO_ACTION || reached[action->within];
}

/* Of each condition, the first branch that is new or holds a new one. NULL if none is. */
static const bool *take_unseen(struct arena *arena, action_list actions, bool *seen)
{
	bool *wanted = NEW_ARRAY(arena, bool, actions.count), is_new = false;
	bool *taken = NEW_ARRAY(arena, bool, actions.count);
	bool *reached = NEW_ARRAY(arena, bool, actions.count);
	for (size_t i = actions.count; i-- > 0;) {
		wanted[i] |= is_branch(&actions.items[i]) && !seen[i];
		if (wanted[i] && actions.items[i].within != NO_ACTION)
			wanted[actions.items[i].within] = true;
	}
	for (size_t i = 0; i < actions.count; i++) {
		if (actions.items[i].type != ACTION_IF)
			continue;
		size_t chosen = i;
		while (is_branch(&actions.items[chosen]) && !wanted[chosen])
			chosen = (size_t)actions.items[chosen].closer;
		chosen = is_branch(&actions.items[chosen]) ? chosen : i;
		taken[chosen] = true;
		reached[chosen] = is_reached(&actions.items[i], reached);
		is_new |= reached[chosen] && !seen[chosen];
		seen[chosen] |= reached[chosen];
	}
	return is_new ? taken : NULL;
}

variant_list covering_variants(struct arena *arena, const struct template *template, bool *is_all)
{
	action_list actions = template->actions;
	variant_list variants = {0};
	bool *seen = NEW_ARRAY(arena, bool, actions.count);
	const bool *taken = actions.count ? take_unseen(arena, actions, seen) : NULL;
	if (!taken)
		PUSH(arena, variants, parse_variant(arena, template, seen, NULL));
	size_t most =
		LESSER((size_t)MOST_VARIANTS, 2 + MANIFEST_MAX_BYTES / (template->piece.length + 1));
	for (; taken && variants.count < most; taken = take_unseen(arena, actions, seen))
		PUSH(arena, variants,
		     parse_variant(arena, template, taken, variants.count ? variants.items : NULL));
	*is_all = !taken;
	return variants;
}

bool variant_can_turn(const struct template *template, const struct variant *variant, size_t index)
{
	const struct action *actions = template->actions.items, *action = &actions[index];
	if (action->type < ACTION_IF || variant->taken[index])
		return false;
	for (int outer = action->within; outer != NO_ACTION; outer = actions[outer].within)
		if (!variant->taken[outer])
			return false;
	if (action->type != ACTION_END)
		return true;
	const struct action *last = &actions[action->opener];
	return is_branch(last) && !last->is_final;
}

struct variant variant_turned(struct arena *arena, const struct template *template,
                              const struct variant *variant, size_t index)
{
	action_list actions = template->actions;
	bool *taken = arena_copy(arena, variant->taken, actions.count);
	size_t branch = index;
	while (actions.items[branch].type > ACTION_IF)
		branch = (size_t)actions.items[branch].opener;
	for (; actions.items[branch].type != ACTION_END; branch = (size_t)actions.items[branch].closer)
		taken[branch] = branch == index;
	return parse_variant(arena, template, taken, NULL);
}

bool variant_drops(const struct template *template, const struct variant *variant, int line)
{
	line -= template->piece.lines_before;
	return !template->piece.pin.line && line > 0 && line <= variant->mask.line_count &&
	       variant->mask.lines[line].is_dropped;
}
