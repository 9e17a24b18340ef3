#include "lint/files/paths.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"

const char *path_folder(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? arena_strndup(arena, path, GREATER((size_t)(slash - path), 1)) : ".";
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
	if (*name == '/' || text_equal(folder, "."))
		return arena_strdup(arena, name);
	char *path = arena_alloc(arena, strlen(folder) + strlen(name) + 2);
	stpcpy(stpcpy(stpcpy(path, folder), text_ends(folder, "/") ? "" : "/"), name);
	return path;
}

const char *path_real(struct arena *arena, const char *path)
{
	char *real = realpath(path, NULL);
	const char *copy = arena_strdup(arena, real);
	free(real);
	return copy;
}

const char *path_within(const char *folder, const char *path)
{
	size_t length = text_equal(folder, "/") ? 0 : strlen(folder);
	return text_starts(path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

bool path_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

const char *path_tidy(struct arena *arena, const char *path)
{
	string_list steps = text_split(arena, path, "/"), kept = {0};
	EACH(step, steps) {
		if (text_equal(step, "..") && kept.count && !text_equal(kept.items[kept.count - 1], ".."))
			kept.count--;
		else if (!text_equal(step, "."))
			PUSH(arena, kept, step);
	}
	const char *tidy = *path == '/' ? "/" : ".";
	EACH(step, kept)
		tidy = path_join(arena, tidy, step);
	/* After a link, .. leads elsewhere. */
	return text_equal(path_real(arena, tidy), path_real(arena, path)) ? tidy : path;
}

const char *path_relative(struct arena *arena, const char *folder, const char *path)
{
	const char *up = ".";
	for (; !path_within(folder, path); folder = path_folder(arena, folder))
		up = path_join(arena, up, "..");
	return path_join(arena, up, path_within(folder, path));
}

/* As in .gitignore: a pattern with no slash matches at any depth, and a folder with all in it. */
static bool steps_match(struct arena *scratch, const char *pattern, const char *path)
{
	bool anchored = text_starts(pattern, "/") || text_starts(pattern, "./");
	pattern += anchored ? strcspn(pattern, "/") : 0;
	string_list wanted = text_split(scratch, pattern, "/"), steps = text_split(scratch, path, "/");
	/* Which numbers of steps the pattern so far can match. */
	bool *reached = NEW_ARRAY(scratch, bool, steps.count + 1);
	for (size_t i = 0; i <= steps.count; i++)
		reached[i] = i == 0 || (!anchored && wanted.count == 1);
	EACH(part, wanted) {
		if (text_equal(part, "**")) {
			for (size_t i = 1; i <= steps.count; i++)
				reached[i] |= reached[i - 1];
			continue;
		}
		for (size_t i = steps.count; i > 0; i--)
			reached[i] = reached[i - 1] && fnmatch(part, steps.items[i - 1], 0) == 0;
		reached[0] = false;
	}
	return wanted.count && memchr(reached, true, steps.count + 1);
}

bool path_matches(const struct path_pattern *pattern, const char *real)
{
	struct arena scratch = {0};
	const char *inner = path_within(pattern->folder, real);
	bool matches = inner && steps_match(&scratch, pattern->text, inner);
	arena_release(&scratch);
	return matches;
}
