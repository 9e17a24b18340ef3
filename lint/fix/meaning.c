#include "lint/fix/meaning.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/buffer.h"
#include "core/base/text.h"

static const char *const opposites[][2] = {
	{"min", "max"}, {"enable", "disable"}, {"un", ""},  {"no", ""},
	{"non", ""},    {"not", ""},           {"dis", ""}, {"anti", ""},
};

/* Whether `word` turns into `other` when one `part` of it becomes `opposite`. */
static bool turns_into(const char *word, const char *part, const char *opposite, const char *other)
{
	for (const char *at = word; (at = strcasestr(at, part)); at++) {
		size_t before = (size_t)(at - word);
		if (strncasecmp(word, other, before) != 0)
			return false;
		if (strncasecmp(other + before, opposite, strlen(opposite)) == 0 &&
		    text_equal_ignoring_case(other + before + strlen(opposite), at + strlen(part)))
			return true;
	}
	return false;
}

static bool are_opposites(const char *a, const char *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(opposites); i++)
		if (turns_into(a, opposites[i][0], opposites[i][1], b) ||
		    turns_into(b, opposites[i][0], opposites[i][1], a))
			return true;
	return false;
}

/* The number in a name, such as the size in hugepages-2Mi. */
static const char *digits_of(struct arena *arena, const char *name)
{
	struct buffer digits = {0};
	for (const char *at = text_or(strrchr(name, '/'), name); *at; at++)
		if (isdigit((unsigned char)*at))
			buffer_add_char(&digits, *at);
	return buffer_finish(&digits, arena);
}

bool repair_changes_meaning(struct arena *arena, const struct finding *finding)
{
	const char *meant = finding->repair.text, *key = finding->node->key;
	if (finding->repair.action == REPAIR_REPLACE)
		return node_string(finding->node) && are_opposites(finding->node->text, meant);
	if (finding->repair.action != REPAIR_RENAME || !key)
		return false;
	const char *number = digits_of(arena, meant);
	return are_opposites(key, meant) || (*number && !text_equal(number, digits_of(arena, key)));
}
