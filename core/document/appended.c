#include "core/document/appended.h"

#include "core/base/text.h"

/* No object has more keys at its top, and the limit keeps the time linear. */
enum { MOST_KEYS = 24 };

typedef LIST(struct node *) member_list;

static int by_line(const void *left, const void *right)
{
	return COMPARE((*(struct node *const *)left)->key_at.line,
	               (*(struct node *const *)right)->key_at.line);
}

/* With those that a later one replaced. None if the root cannot be several objects. */
static member_list members_as_written(struct arena *arena, struct node *root,
                                      const struct yaml_notes *notes, size_t first_repeat)
{
	member_list members = {0};
	for (size_t i = first_repeat; i < notes->repeats.count; i++)
		if (notes->repeats.items[i].lost)
			PUSH(arena, members, notes->repeats.items[i].lost);
	if (!members.count || root->flags & NODE_FLOW || root->count > MOST_KEYS)
		return (member_list){0};
	for (struct node *member = root->first; member; member = member->next) {
		if (member->flags & NODE_MERGED)
			return (member_list){0};
		PUSH(arena, members, member);
	}
	SORT(members, by_line);
	return members;
}

/* Whether the members from `start`, up to the first that repeats, make an object or a list. */
static bool starts_object(member_list members, size_t start)
{
	const char *first = members.items[start]->key;
	bool has_kind = false, has_metadata = false;
	for (size_t i = start; i < LESSER(members.count, start + MOST_KEYS); i++) {
		const char *key = members.items[i]->key;
		if (i > start && text_equal(key, first))
			break;
		has_kind |= text_among(key, "kind items");
		has_metadata |= text_among(key, "metadata items");
	}
	return has_kind && has_metadata && text_among(first, "apiVersion kind metadata");
}

static bool is_whole(const struct node *document)
{
	return (node_member(document, "kind") && node_member(document, "metadata")) ||
	       node_member(document, "items");
}

static void forget_top_repeats(struct yaml_notes *notes, size_t first_repeat)
{
	size_t kept = first_repeat;
	for (size_t i = first_repeat; i < notes->repeats.count; i++)
		if (!notes->repeats.items[i].lost)
			notes->repeats.items[kept++] = notes->repeats.items[i];
	notes->repeats.count = kept;
}

document_list appended_documents(struct arena *arena, struct node *root, struct yaml_notes *notes,
                                 size_t first_repeat)
{
	document_list documents = {0};
	member_list members = members_as_written(arena, root, notes, first_repeat);
	if (!members.count) {
		PUSH(arena, documents, root);
		return documents;
	}
	forget_top_repeats(notes, first_repeat);
	struct node *document = NULL;
	for (size_t i = 0; i < members.count; i++) {
		struct node *member = members.items[i];
		const struct node *earlier = node_member(document, member->key);
		if (!document || (earlier && is_whole(document) && starts_object(members, i))) {
			document = node_new(arena, NODE_MAP);
			document->at = member->key_at;
			PUSH(arena, documents, document);
		} else if (earlier) {
			PUSH(arena, notes->repeats, (struct repeated_key){member, earlier->key_at, NULL});
		}
		node_set(document, member->key, member);
		document->end = member->end.line > member->key_at.line ? member->end : member->key_at;
	}
	return documents;
}
