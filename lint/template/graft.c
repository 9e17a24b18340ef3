#include "lint/template/graft.h"

#include <string.h>

struct grafter {
	struct arena *arena;
	int line_count;
	int *differences;            /* by line: how many up to it differ between the masks */
	const struct node **members; /* by the line of its key: the donor's that is to be copied */
	size_t waiting;
};

static void count_differences(struct grafter *grafter, const struct mask *a, const struct mask *b)
{
	for (int number = 1; number <= grafter->line_count; number++) {
		const struct masked_line *one = &a->lines[number], *other = &b->lines[number];
		grafter->differences[number] =
			grafter->differences[number - 1] +
			(one->is_dropped != other->is_dropped ||
		     (one->is_blanked && (one->has_content || other->has_content)));
	}
}

static void choose_members(struct grafter *grafter, const struct node *parent)
{
	EACH_CHILD(child, parent) {
		int first = child->key_at.line, last = last_line_of(child);
		if (!child->first || child->flags & (NODE_FLOW | NODE_ANCHORED) ||
		    last > grafter->line_count)
			continue;
		if (child->key && child->at.line > first &&
		    grafter->differences[last] == grafter->differences[first - 1]) {
			grafter->members[first] = child;
			grafter->waiting++;
		} else {
			choose_members(grafter, child);
		}
	}
}

/* The text, with only the key left of each chosen member. */
static char *without_members(const struct grafter *grafter, const struct mask *mask, size_t *length)
{
	char *text = arena_alloc(grafter->arena, mask->length + 1), *out = text;
	const char *line = mask->text, *end = line + mask->length;
	for (int number = 1, emptied = 0; line < end; number++) {
		const char *next = memchr(line, '\n', (size_t)(end - line));
		next = next ? next + 1 : end;
		const char *start = number <= emptied ? next - (next[-1] == '\n') : line;
		memcpy(out, start, (size_t)(next - start));
		out += next - start;
		if (number > emptied && grafter->members[number])
			emptied = last_line_of(grafter->members[number]);
		line = next;
	}
	*length = (size_t)(out - text);
	return text;
}

/* A member that has a value of its own goes on in this variant, and stays waiting. */
static void graft_below(struct grafter *grafter, struct node *parent)
{
	for (struct node *child = parent->first; child; child = child->next) {
		int line = child->key_at.line;
		const struct node *member = line <= grafter->line_count ? grafter->members[line] : NULL;
		if (member && child->type == NODE_NULL && !*child->text &&
		    child->key_at.column == member->key_at.column) {
			struct node *copy = node_copy(grafter->arena, member);
			node_replace(child, copy);
			child = copy;
			grafter->waiting--;
		} else {
			graft_below(grafter, child);
		}
	}
	if (parent->last && !(parent->flags & NODE_FLOW))
		parent->end = parent->last->end;
}

static bool is_plain(const struct manifest *manifest)
{
	const struct yaml_notes *notes = &manifest->notes;
	return !notes->fault.message && !notes->repeats.count && !notes->aliased_nodes &&
	       !notes->unread_at.line && !manifest->appended.count &&
	       manifest->objects.count == manifest->documents.count;
}

bool parse_by_grafting(struct arena *arena, const struct mask *mask, const struct mask *donor_mask,
                       const struct manifest *donor, struct manifest *manifest)
{
	if (!is_plain(donor))
		return false;
	size_t size = (size_t)mask->line_count + 1, length;
	struct grafter grafter = {arena, mask->line_count, NEW_ARRAY(arena, int, size),
	                          NEW_ARRAY(arena, const struct node *, size), 0};
	count_differences(&grafter, mask, donor_mask);
	EACH(root, donor->documents)
		if (!(root->flags & NODE_FLOW) && !node_member(root, "items"))
			choose_members(&grafter, root);
	const char *text = without_members(&grafter, mask, &length);
	*manifest = manifest_parse_decoded(arena, text, length);
	if (!is_plain(manifest))
		return false;
	EACH(root, manifest->documents)
		graft_below(&grafter, root);
	return !grafter.waiting;
}
