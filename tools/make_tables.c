/* Writes the field table of folders that are laid out as PROJECT/RELEASE/CRD.yaml. */

#include <glob.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/release.h"
#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/document/manifest.h"
#include "rules/schema/import.h"

struct source {
	const char *path;
	enum project project;
	struct version release;
};

typedef LIST(struct source) source_list;

static int by_release(const void *left, const void *right)
{
	const struct source *a = left, *b = right;
	if (a->project != b->project)
		return COMPARE(a->project, b->project);
	int order = version_compare(a->release, b->release);
	return order ? order : strcmp(strrchr(a->path, '/'), strrchr(b->path, '/'));
}

static bool add_source(struct arena *arena, source_list *sources, const char *path,
                       struct failure *failure)
{
	string_list steps = text_split(arena, path, "/");
	const char *project = steps.items[steps.count - 3], *release = steps.items[steps.count - 2];
	struct releases releases = {0};
	if (!release_choose(&releases, project, release, failure))
		return false;
	struct source source = {.path = arena_strdup(arena, path), .project = project_named(project)};
	source.release = releases.chosen[source.project];
	PUSH(arena, *sources, source);
	return true;
}

/* A folder holds projects, or is one project's. */
static bool find_sources(struct arena *arena, const char *folder, source_list *sources,
                         struct failure *failure)
{
	glob_t found;
	if (glob(arena_printf(arena, "%s/*/*/*.yaml", folder), 0, NULL, &found) != 0 &&
	    glob(arena_printf(arena, "%s/*/*.yaml", folder), 0, NULL, &found) != 0) {
		fail(failure, "\"%s\" holds no CRDs", folder);
		return fail_hint(failure, "lay them out as PROJECT/RELEASE/NAME.yaml");
	}
	bool fine = true;
	for (size_t i = 0; fine && i < found.gl_pathc; i++)
		fine = add_source(arena, sources, found.gl_pathv[i], failure);
	globfree(&found);
	return fine;
}

static bool import_source(struct importer *importer, const struct source *source,
                          struct failure *failure)
{
	struct arena scratch = {0};
	struct manifest manifest;
	const char *origin = arena_printf(&scratch, "%s %s", project_name(source->project),
	                                  version_text(&scratch, source->release));
	bool fine = manifest_load(&scratch, source->path, &manifest, failure) &&
	            import_definitions(importer, origin, source->path, manifest.objects.items,
	                               manifest.objects.count, failure);
	arena_release(&scratch);
	return fine;
}

static bool make_table(struct arena *arena, string_list folders, const char *output,
                       struct failure *failure)
{
	source_list sources = {0};
	struct importer importer = {.arena = arena};
	bool fine = true;
	EACH(folder, folders)
		fine = fine && find_sources(arena, folder, &sources, failure);
	SORT(sources, by_release);
	EACH_AT(source, sources)
		fine = fine && import_source(&importer, source, failure);
	const char *text = arena_printf(
		arena, "# Written by `make tables` from each release's CRDs. Do not edit.\n\n%s",
		import_finish(&importer));
	return fine && file_replace(output, text, strlen(text), failure);
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	struct failure failure;
	string_list folders = {0};
	for (int i = 2; i < argc; i++)
		PUSH(&arena, folders, argv[i]);
	bool fine = folders.count ? make_table(&arena, folders, argv[1], &failure)
	                          : fail(&failure, "usage: make_tables OUTPUT FOLDER...");
	if (!fine)
		print_failure(&failure);
	arena_release(&arena);
	return fine ? 0 : 2;
}
