#include "kubectl-mpijob/diagnose/stages/add_cause.h"

#include "kubectl-mpijob/diagnose/stages/holders.h"

static bool is_listed(const struct findings *findings, const struct cause *cause)
{
	EACH(known, findings->diagnosis->causes)
		if (causes_match(known, cause))
			return true;
	return false;
}

struct cause *add_cause(struct findings *findings, const struct refusal *refusal,
                        const char *format, ...)
{
	struct object_name object = refusal->object;
	struct cause *cause = NEW(findings->arena, struct cause);
	va_list arguments;
	va_start(arguments, format);
	*cause = (struct cause){.id = refusal->cause,
	                        .stage = refusal->stage,
	                        .object = object.name ? reference_to(findings, object.kind, object.name)
	                                              : NULL,
	                        .resource = arena_strdup(findings->arena, refusal->shortage.resource),
	                        .message = arena_vprintf(findings->arena, format, arguments),
	                        .limit = refusal->shortage.limit,
	                        .outlook = refusal->outlook,
	                        .is_reported = refusal->report};
	va_end(arguments);
	name_holders(findings, cause, refusal);
	if (!is_listed(findings, cause))
		PUSH(findings->arena, findings->diagnosis->causes, cause);
	return cause;
}
