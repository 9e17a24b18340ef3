#include "lint/template/supplied.h"

#include <string.h>

#include "core/base/text.h"

/* A finding may quote a value, so one that may be a credential stays unknown. */
static const char *value_named(const struct map *values, const char *name)
{
	static const char *const secrets[] = {"token", "secret", "passw", "credential", "key"};
	const char *value = map_get(values, name);
	for (size_t i = 0; value && i < ARRAY_SIZE(secrets); i++)
		if (strcasestr(name, secrets[i]))
			return NULL;
	return value;
}

/* $NAME, ${NAME}, or ${NAME:-DEFAULT} and its like if the value is not empty. */
static const char *variable_value(const struct map *values, char *text)
{
	if (*text++ != '$')
		return NULL;
	if (*text != '{')
		return value_named(values, text);
	char *rest = text + strcspn(text, ":-=?}");
	bool is_bare = *rest == '}';
	if (*rest == ':' && !strchr("-=?", rest[1]))
		return NULL;
	*rest = '\0';
	const char *value = value_named(values, text + 1);
	return is_bare || !text_empty(value) ? value : NULL;
}

const char *value_for(struct arena *arena, const struct map *values, const struct action *action,
                      bool *is_quoted)
{
	if (!values->count)
		return NULL;
	char *text = arena_strndup(arena, action->start, (size_t)(action->end - action->start));
	if (action->is_variable)
		return variable_value(values, text);
	string_list stages = text_split(arena, text + strspn(text, "${-"), "|}");
	if (!stages.count)
		return NULL;
	bool quotes = false, has_default = false;
	for (size_t i = 1; i < stages.count; i++) {
		const char *filter = arena_strndup(arena, stages.items[i], strcspn(stages.items[i], " ("));
		if (!text_among(filter, "quote squote default int int64 toString string"))
			return NULL;
		quotes |= text_ends(filter, "quote");
		has_default |= text_equal(filter, "default");
	}
	string_list words = text_split(arena, stages.items[0], " ");
	if (words.count != 1 && !(words.count == 2 && text_equal(words.items[1], "-")))
		return NULL;
	const char *name = words.items[0] + strspn(words.items[0], "$.");
	const char *value = value_named(values, name + (text_starts(name, "Values.") ? 7 : 0));
	if (has_default && (text_empty(value) || text_among(value, "0 false")))
		return NULL;
	*is_quoted |= value && quotes;
	return value;
}
