#include "lint/files/names.h"

#include "core/base/text.h"

enum { LONGEST_ENDING = 16 };

static const char template_endings[] =
	"template tmpl tpl gotmpl tftpl j2 jinja jinja2 envsubst erb mustache";

/* Copies what follows the last of the separators before `*end`, and moves `*end` back to it. */
static char take_ending(const char *path, const char **end, const char *separators,
                        char ending[LONGEST_ENDING + 1])
{
	const char *at = *end;
	while (at > path && *end - at < LONGEST_ENDING && !strchr(separators, at[-1]))
		at--;
	*ending = '\0';
	if (at == path || !strchr(separators, at[-1]))
		return '\0';
	memcpy(ending, at, (size_t)(*end - at));
	ending[*end - at] = '\0';
	*end = at - 1;
	return **end;
}

struct file_type file_type_of(const char *path)
{
	if (text_ends(path, ".yaml"))
		return (struct file_type){.says_yaml = true, .is_wanted = true};
	const char *whole = path + strlen(path), *end = whole;
	char ending[LONGEST_ENDING + 1];
	bool has_dot = take_ending(path, &end, ".-_", ending) == '.';
	bool is_weak = !has_dot || text_equal(ending, "in");
	struct file_type type = {.is_template =
	                             text_among(ending, template_endings) || text_equal(ending, "in")};
	if (!type.is_template)
		end = whole;
	take_ending(path, &end, ".", ending);
	if (text_among(ending, "sh bash zsh ksh tf"))
		type.language = LANGUAGE_SCRIPT;
	else if (text_among(ending, "md markdown mdx"))
		type.language = LANGUAGE_MARKDOWN;
	type.says_yaml = text_among(ending, "yaml yml json");
	type.is_wanted =
		type.language != LANGUAGE_YAML || type.says_yaml || (type.is_template && !is_weak);
	return type;
}
