#include "lint/files/paths.h"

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
	return arena_printf(arena, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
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
