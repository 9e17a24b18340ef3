#include "kubectl-mpijob/cli/command.h"

#include "core/base/text.h"

#include <string.h>

bool read_release_flags(struct arena *arena, const struct arguments *arguments,
                        struct releases *releases, struct failure *failure)
{
	string_list choices = option_values(arena, arguments, "release");
	EACH(choice, choices) {
		const char *equals = strchr(choice, '=');
		if (!equals) {
			fail(failure, "--release \"%s\" is not NAME=VERSION", choice);
			return fail_hint(failure, "write it as --release volcano=v1.12.2");
		}
		const char *name = arena_strndup(arena, choice, (size_t)(equals - choice));
		if (!release_choose(releases, name, equals + 1, failure))
			return false;
	}
	return true;
}

bool wants_json(const struct arguments *arguments)
{
	return text_equal(option_value(arguments, "output"), "json");
}
