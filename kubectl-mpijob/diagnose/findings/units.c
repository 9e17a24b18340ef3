#include "kubectl-mpijob/diagnose/findings/units.h"

#include "core/base/quantity.h"
#include "core/base/text.h"

static const char *noun_of(const char *resource)
{
	if (resource_is_bytes(resource))
		return "byte";
	if (text_among(resource, "cpu requests.cpu limits.cpu"))
		return "CPU";
	if (text_ends(resource, "/gpu"))
		return "GPU";
	return text_among(resource, "pods count/pods") ? "pod" : NULL;
}

const char *units_text(struct arena *arena, const char *resource, double units)
{
	const char *number = amount_text(arena, resource, GREATER(units, 0)), *noun = noun_of(resource);
	if (text_ends(number, "i") || text_empty(resource))
		return number;
	return arena_printf(arena, "%s %s%s", number, text_or(noun, resource),
	                    noun && !text_equal(number, "1") ? "s" : "");
}
