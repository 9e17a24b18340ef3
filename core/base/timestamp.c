#include "core/base/timestamp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/text.h"

int64_t timestamp_parse(const char *text)
{
	struct tm parts = {0}, offset = {0};
	const char *rest = text ? strptime(text, "%Y-%m-%d", &parts) : NULL;
	/* A file that a script has loaded and saved again often has a space for the T. */
	rest = rest && (*rest == 'T' || *rest == ' ') ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
	if (!rest)
		return 0;
	rest += strspn(rest, ".0123456789 ");
	int sign = (*rest == '+') - (*rest == '-');
	if (sign && !strptime(rest + 1, strchr(rest, ':') ? "%H:%M" : "%H%M", &offset))
		return 0;
	return timegm(&parts) - (int64_t)sign * (offset.tm_hour * 3600 + offset.tm_min * 60);
}

const char *timestamp_text(struct arena *arena, int64_t seconds)
{
	char text[64] = "";
	struct tm parts;
	time_t moment = (time_t)seconds;
	if (gmtime_r(&moment, &parts))
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return arena_strdup(arena, text);
}

bool duration_parse(const char *text, double *seconds)
{
	static const struct {
		const char *suffix;
		double seconds;
	} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
	             {"s", 1},     {"m", 60},    {"h", 3600}};
	*seconds = 0;
	if (text_empty(text) || text_equal(text, "0"))
		return !text_empty(text);
	while (*text) {
		char *end;
		double amount = strtod(text, &end);
		size_t unit = 0;
		while (unit < ARRAY_SIZE(units) && !text_starts(end, units[unit].suffix))
			unit++;
		if (end == text || end != text + strspn(text, ".0123456789") || unit == ARRAY_SIZE(units))
			return false;
		*seconds += amount * units[unit].seconds;
		text = end + strlen(units[unit].suffix);
	}
	return true;
}

const char *age_text(struct arena *arena, int64_t seconds)
{
	enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };
	if (seconds / MINUTE < 2)
		return arena_printf(arena, "%" PRId64 "s", GREATER(seconds, 0));
	if (seconds / HOUR < 2)
		return arena_printf(arena, "%" PRId64 "m", seconds / MINUTE);
	if (seconds / DAY < 2)
		return arena_printf(arena, "%" PRId64 "h", seconds / HOUR);
	return arena_printf(arena, "%" PRId64 "d", seconds / DAY);
}
