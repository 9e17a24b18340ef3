#include "kubectl-mpijob/render.h"

#include "core/base/text.h"
#include "core/document/manifest.h"
#include "kubectl-mpijob/cluster/auth/process.h"
#include "lint/files/paths.h"

/* kustomize may fetch a remote base. */
enum { RENDER_SECONDS = 300 };

static const struct renderer {
	const char *flag, *program, *command;
	const char *passed; /* lint's flags that it gets too */
} renderers[] = {
	{"kustomize", "kubectl", "kustomize", ""},
	{"chart", "helm", "template", "values set"},
};

static bool render(struct arena *arena, const struct arguments *arguments,
                   const struct renderer *renderer, const char *folder, struct sources *sources,
                   struct failure *failure)
{
	/* Either program would take any other word for something to download. */
	if (!path_exists(folder)) {
		fail(failure, "--%s \"%s\" does not exist", renderer->flag, folder);
		return fail_hint(failure, "name a folder on this machine");
	}
	const char *program = process_find(arena, renderer->program), *problem;
	if (!program) {
		fail(failure, "--%s needs %s, which is not installed", renderer->flag, renderer->program);
		return fail_hint(failure, "install it, or lint the folder without the flag");
	}
	struct process process = {.time_limit = RENDER_SECONDS, .output_limit = MANIFEST_MAX_BYTES};
	PUSH(arena, process.words, program);
	PUSH(arena, process.words, renderer->command);
	PUSH(arena, process.words, *folder == '-' ? arena_printf(arena, "./%s", folder) : folder);
	EACH_AT(given, arguments->given) {
		if (!text_among(given->option->name, renderer->passed))
			continue;
		PUSH(arena, process.words, arena_printf(arena, "--%s", given->option->name));
		PUSH(arena, process.words, given->value);
	}
	const char *text = process_run(arena, &process, &problem);
	if (!text) {
		fail(failure, "%s %s %s for \"%s\"", renderer->program, renderer->command, problem, folder);
		return fail_hint(failure, "mend what it reports above; nothing was checked");
	}
	const char *name = arena_printf(arena, "<%s %s>", renderer->flag, folder);
	PUSH(arena, sources->renderings, (struct rendering){name, folder, text});
	return true;
}

bool render_flags(struct arena *arena, const struct arguments *arguments, struct sources *sources,
                  struct failure *failure)
{
	EACH_AT(given, arguments->given)
		for (size_t i = 0; i < ARRAY_SIZE(renderers); i++)
			if (text_equal(given->option->name, renderers[i].flag) &&
			    !render(arena, arguments, &renderers[i], given->value, sources, failure))
				return false;
	return true;
}
