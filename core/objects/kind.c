#include "core/objects/kind.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

bool kind_runs_components(enum kind kind)
{
	return kind == KIND_DEPLOYMENT || kind == KIND_STATEFUL_SET;
}

enum kind kind_named(const char *api_version, const char *name)
{
	enum kind kind = 0;
	while (kind < KIND_COUNT && !kind_matches(kind_info(kind), api_version, name))
		kind++;
	return kind;
}

enum kind kind_of_type(const struct job_type *type)
{
	enum kind kind = 0;
	while (job_types[kind] != type && job_types[kind] != type->sibling)
		kind++;
	return kind;
}

enum kind kind_of(const struct node *object)
{
	return kind_named(node_text(object, "apiVersion"), node_text(object, "kind"));
}

enum kind kind_typed(const char *word)
{
	struct arena scratch = {0};
	char *lower = arena_strdup(&scratch, word);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	enum kind kind = 0;
	for (; kind < KIND_COUNT; kind++) {
		const struct kind_info *info = kind_info(kind);
		const char *singular = arena_printf(&scratch, "%s.%s", info->name, info->group);
		if (text_among(lower, text_or(info->aliases, "")) ||
		    text_equal_ignoring_case(lower, singular) ||
		    text_equal(lower, kind_resource(&scratch, kind)))
			break;
	}
	arena_release(&scratch);
	return kind;
}

const char *kind_resource(struct arena *arena, enum kind kind)
{
	const struct kind_info *info = kind_info(kind);
	return *info->group ? arena_printf(arena, "%s.%s", info->plural, info->group) : info->plural;
}

const char *kind_word(struct arena *arena, enum kind kind)
{
	const char *aliases = kind_info(kind)->aliases;
	return aliases ? arena_strndup(arena, aliases, strcspn(aliases, " ")) : NULL;
}

string_list subject_kind_words(struct arena *arena)
{
	string_list words = {0};
	for (enum kind kind = 0; kind <= KIND_POD; kind++)
		string_list_add_once(arena, &words, kind_word(arena, kind));
	return words;
}
