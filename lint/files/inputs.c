#include "lint/files/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/document/manifest.h"
#include "lint/files/kustomize.h"
#include "lint/files/paths.h"

struct finder {
	struct arena *arena;
	const struct lint_config *config;
	struct lint_result *result;
	struct map real_folders, seen;
	struct patch_index patches;
	const char *stdin_name;
	bool in_context;
};

static bool is_excluded(struct finder *finder, const char *real)
{
	bool excluded = !finder->in_context && config_excludes(finder->config, real);
	finder->result->excluded += excluded;
	return excluded;
}

static struct input *add_input(struct finder *finder, const char *path)
{
	input_list *inputs = &finder->result->inputs;
	/* Not in the arena, which would keep every smaller copy. */
	if (inputs->count == inputs->capacity) {
		inputs->capacity = GREATER(inputs->capacity * 2, 16);
		inputs->items = xrealloc(inputs->items, inputs->capacity * sizeof(struct input));
	}
	struct input *input = &inputs->items[inputs->count++];
	*input =
		(struct input){.path = path, .type = file_type_of(path), .is_context = finder->in_context};
	return input;
}

/* One realpath a folder, and one a link, is enough to tell the same file under two names. */
static struct input *add_file(struct finder *finder, const char *path, bool is_link, bool is_named)
{
	const char *folder = path_folder(finder->arena, path), *slash = strrchr(path, '/');
	const char *real_folder = map_get(&finder->real_folders, folder);
	if (!real_folder) {
		real_folder = text_or(path_real(finder->arena, folder), folder);
		map_put(finder->arena, &finder->real_folders, folder, real_folder);
		patch_index_add(finder->arena, &finder->patches, real_folder);
	}
	const char *place = path_join(finder->arena, real_folder, slash ? slash + 1 : path);
	const char *real = is_link ? text_or(path_real(finder->arena, path), place) : place;
	if (map_get(&finder->seen, real) || is_excluded(finder, place))
		return NULL;
	map_put(finder->arena, &finder->seen, real, real);
	if (is_link)
		patch_index_add(finder->arena, &finder->patches, path_folder(finder->arena, real));
	struct input *input = add_input(finder, path);
	input->real_path = real;
	input->is_named = is_named;
	input->is_patch = map_get(&finder->patches.files, real);
	input->patch_target = map_get(&finder->patches.targets, real);
	return input;
}

/* An editor's unsaved text takes the place of the file that it names. */
static void add_stream(struct finder *finder, const char *path)
{
	if (map_get(&finder->seen, path))
		return;
	map_put(finder->arena, &finder->seen, path, path);
	struct buffer buffer = {0};
	struct input stream = {.path = path};
	const char *name = text_equal(path, "-") ? finder->stdin_name : NULL;
	struct input *input = name ? add_file(finder, name, true, true) : add_input(finder, path);
	stream.held = input_read(finder->arena, &stream, &buffer);
	if (input) {
		input->is_named = input->is_stream = true;
		input->trouble = stream.trouble;
		input->held = stream.held;
		if (input->held.bytes)
			input->held.bytes = buffer_finish(&buffer, finder->arena);
	}
	buffer_release(&buffer);
}

static void add_rendering(struct finder *finder, const struct rendering *rendering)
{
	struct input *input = add_input(finder, rendering->name);
	input->is_named = input->is_stream = true;
	input->rendered_from = rendering->folder;
	input->held = (struct text_range){rendering->text, strlen(rendering->text)};
}

struct entry {
	const char *path;
	unsigned char type; /* DT_DIR, DT_REG, or DT_LNK for a file that may be a link */
};

static int by_path(const void *left, const void *right)
{
	return strcmp(((const struct entry *)left)->path, ((const struct entry *)right)->path);
}

/* Links to files are followed. Links to folders are not, since they can loop. */
static unsigned char entry_type(const struct dirent *entry, const char *path)
{
	struct stat status;
	if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK)
		return entry->d_type;
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return DT_DIR;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? DT_LNK : DT_UNKNOWN;
}

static void add_folder(struct finder *finder, const char *path)
{
	DIR *folder = opendir(path);
	if (!folder) {
		struct failure *trouble = NEW(finder->arena, struct failure);
		fail(trouble, "cannot list \"%s\": %s", path, strerror(errno));
		fail_hint(trouble, "check its permissions, or leave it out with --exclude");
		add_input(finder, path)->trouble = trouble;
		return;
	}
	LIST(struct entry) entries = {0};
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (*entry->d_name == '.' || text_equal(entry->d_name, "node_modules"))
			continue;
		const char *inner = path_join(finder->arena, path, entry->d_name);
		unsigned char type = entry_type(entry, inner);
		if (type == DT_DIR ||
		    ((type == DT_REG || type == DT_LNK) && file_type_of(entry->d_name).is_wanted))
			PUSH(finder->arena, entries, (struct entry){inner, type});
	}
	closedir(folder);
	SORT(entries, by_path);
	EACH_AT(entry, entries) {
		if (entry->type != DT_DIR)
			add_file(finder, entry->path, entry->type == DT_LNK, false);
		else if (!is_excluded(finder, text_or(path_real(finder->arena, entry->path), "")))
			add_folder(finder, entry->path);
	}
}

static void add_path(struct finder *finder, const char *path)
{
	struct stat status;
	bool exists = !text_equal(path, "-") && lstat(path, &status) == 0;
	bool is_link = exists && S_ISLNK(status.st_mode);
	if (!exists || (is_link && stat(path, &status) != 0) ||
	    (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)))
		add_stream(finder, path);
	else if (S_ISDIR(status.st_mode))
		add_folder(finder, path);
	else
		add_file(finder, path, is_link, true);
}

void find_inputs(struct arena *arena, const struct lint_config *config,
                 const struct sources *sources, struct lint_result *result)
{
	struct finder finder = {
		.arena = arena, .config = config, .result = result, .stdin_name = sources->stdin_name};
	EACH(path, sources->paths)
		add_path(&finder, path);
	EACH_AT(rendering, sources->renderings)
		add_rendering(&finder, rendering);
	finder.in_context = true;
	EACH(path, config->context_paths)
		add_path(&finder, path);
}

struct text_range input_read(struct arena *arena, struct input *input, struct buffer *buffer)
{
	struct failure failure;
	if (input->held.bytes || input->trouble)
		return input->held;
	if (file_read(input->path, MANIFEST_MAX_BYTES, buffer, &failure))
		return (struct text_range){buffer_text(buffer), buffer->length};
	input->trouble = arena_copy(arena, &failure, sizeof(failure));
	return input->held;
}

const char *input_name(const struct input *input)
{
	return text_equal(input->path, "-") ? "<stdin>" : input->path;
}
