#include "lint/template/layout.h"

#include <string.h>

#include "core/base/text.h"
#include "lint/files/lines.h"

static bool continues(const struct layout *layout, const char *line)
{
	return layout->opener && (long)strspn(line, " ") > layout->column;
}

static bool is_aside(const char *at, const char *end)
{
	return at == end || *at == '#' || text_starts(at, "{{") || text_starts(at, "{%") ||
	       text_starts(at, "%{") || text_starts(at, "<%");
}

static void read_line(struct layout *layout, const char *line, const char *end)
{
	const char *at = skip_blanks(line, end), *dash = NULL;
	if (is_aside(at, end) || continues(layout, line))
		return;
	for (; at < end && *at == '-' && strchr(" \r\n", at[1]); at = skip_blanks(at + 1, end))
		dash = at;
	const char *colon = at < end && strchr("\"'[{", *at) && dash ? NULL : find_text(at, end, ": ");
	const char *value = colon ? skip_blanks(colon + 1, end) : at;
	if (value < end && *value == '&')
		value = skip_blanks(value + strcspn(value, " \r\n"), end);
	bool has_value = value < end && *value != '#' && (colon || (dash && end[-1] != ':'));
	layout->opener = has_value ? line : NULL;
	layout->column = (colon || !dash ? at : dash) - line;
}

const char *layout_scalar_at(struct layout *layout, const char *line)
{
	while (layout->next < line) {
		const char *end = layout->next + strcspn(layout->next, "\r\n");
		read_line(layout, layout->next, end);
		layout->next = end + strcspn(end, "\n") + 1;
	}
	return continues(layout, line) ? layout->opener : NULL;
}
