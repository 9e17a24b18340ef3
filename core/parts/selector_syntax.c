#include "core/parts/selector_syntax.h"

#include <ctype.h>

#include "core/base/text.h"

/* Takes the token if it comes next. */
static bool take(const char **at, const char *token)
{
	*at += strspn(*at, " \t");
	if (!text_starts(*at, token))
		return false;
	*at += strlen(token);
	return true;
}

static const char *take_word(struct arena *arena, const char **at)
{
	const char *start = *at += strspn(*at, " \t");
	while (isalnum((unsigned char)**at) || (**at && strchr("-_./", **at)))
		++*at;
	return arena_strndup(arena, start, (size_t)(*at - start));
}

static bool take_requirement(struct arena *arena, const char **at, struct requirement *requirement)
{
	static const struct {
		const char *token, *name;
		bool takes_set;
	} operators[] = {{"==", "In", false},     {"=", "In", false}, {"!=", "NotIn", false},
	                 {">", "Gt", false},      {"<", "Lt", false}, {"in", "In", true},
	                 {"notin", "NotIn", true}};
	bool is_negated = take(at, "!");
	*requirement = (struct requirement){.key = take_word(arena, at),
	                                    .operator_name = is_negated ? "DoesNotExist" : "Exists"};
	for (size_t i = 0; !is_negated && i < ARRAY_SIZE(operators); i++) {
		if (!take(at, operators[i].token))
			continue;
		bool takes_set = operators[i].takes_set;
		string_list values = {0};
		if (takes_set && !take(at, "("))
			return false;
		do
			PUSH(arena, values, take_word(arena, at));
		while (takes_set && take(at, ","));
		requirement->operator_name = operators[i].name;
		requirement->values = (struct strings){values.items, values.count};
		return *requirement->key && (!takes_set || take(at, ")"));
	}
	return *requirement->key;
}

bool selector_parse(struct arena *arena, const char *text, selector *requirements)
{
	LIST(struct requirement) found = {0};
	for (text += strspn(text, " \t"); *text; text += strspn(text, " \t")) {
		struct requirement requirement;
		if ((found.count && !take(&text, ",")) || !take_requirement(arena, &text, &requirement))
			return false;
		PUSH(arena, found, requirement);
	}
	*requirements = (selector){found.items, found.count};
	return true;
}
