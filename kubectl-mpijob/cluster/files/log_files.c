#include "kubectl-mpijob/cluster/files/log_files.h"

#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "rules/launch/log/reader.h"

enum { BLOCK_BYTES = 256 * 1024, MOST_FILES = 4096, DEEPEST_FOLDER = 8 };

struct log_files {
	struct arena *arena;
	struct log_reader *reader;
	pod_log_list *logs;
	struct failure *failure;
	size_t files;
	char *block, *converted;
};

static bool fail_to_read(struct log_files *files, const char *path)
{
	int error = errno;
	fail(files->failure, "cannot read \"%s\": %s", path, strerror(error));
	return fail_hint(files->failure, error == EACCES ? "check its permissions" : "check the path");
}

/* As PowerShell saves what kubectl prints. Returns how many bytes are left for the next block. */
static size_t add_converted(struct log_files *files, iconv_t converter, size_t length)
{
	char *in = files->block;
	while (length >= 2) {
		char *out = files->converted;
		size_t room = BLOCK_BYTES;
		int error = iconv(converter, &in, &length, &out, &room) == (size_t)-1 ? errno : 0;
		log_reader_add(files->reader, files->converted, BLOCK_BYTES - room);
		if (error == EINVAL)
			break;
		in += error == EILSEQ ? 2 : 0;
		length -= error == EILSEQ ? 2 : 0;
	}
	memmove(files->block, in, length);
	return length;
}

static bool starts_with(const struct log_files *files, size_t length, const char *bytes)
{
	return length >= strlen(bytes) && !memcmp(files->block, bytes, strlen(bytes));
}

static bool read_stream(struct log_files *files, FILE *stream, const char *path)
{
	size_t length = fread(files->block, 1, BLOCK_BYTES, stream);
	if (starts_with(files, length, "\x1f\x8b") || starts_with(files, length, "\x28\xb5\x2f\xfd") ||
	    starts_with(files, length, "PK\x03\x04")) {
		fail(files->failure, "\"%s\" is compressed", path);
		return fail_hint(files->failure,
		                 "unpack it, or pipe it in: zcat FILE | kubectl mpijob diagnose --log -");
	}
	bool is_wide = starts_with(files, length, "\xff\xfe") || starts_with(files, length, "\xfe\xff");
	iconv_t converter = is_wide ? iconv_open("UTF-8", "UTF-16") : NULL;
	if ((intptr_t)converter == -1)
		return fail_to_read(files, path);
	size_t start = starts_with(files, length, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	for (size_t left = 0; length; start = 0) {
		if (is_wide)
			left = add_converted(files, converter, left + length);
		else
			log_reader_add(files->reader, files->block + start, length - start);
		length = fread(files->block + left, 1, BLOCK_BYTES - left, stream);
	}
	if (is_wide)
		iconv_close(converter);
	const char *slash = strrchr(path, '/');
	struct pod_log about = {.file = path,
	                        .is_given = true,
	                        .is_previous = text_contains(slash ? slash : path, "previous")};
	log_reader_finish(files->reader, files->arena, &about, false, files->logs);
	return !ferror(stream) || fail_to_read(files, path);
}

static bool read_file(struct log_files *files, const char *path)
{
	if (++files->files > MOST_FILES) {
		fail(files->failure, "--log is given more than %d files", MOST_FILES);
		return fail_hint(files->failure, "name the folder that holds the logs of one job");
	}
	FILE *stream = fopen(path, "re");
	if (!stream)
		return fail_to_read(files, path);
	bool is_read = read_stream(files, stream, path);
	fclose(stream);
	return is_read;
}

static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

static bool read_folder(struct log_files *files, const char *path, int depth)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_visible, alphasort);
	bool is_read = count >= 0 || fail_to_read(files, path);
	for (int i = 0; i < count; i++) {
		const char *inner = arena_printf(files->arena, "%s%s%s", path,
		                                 text_ends(path, "/") ? "" : "/", entries[i]->d_name);
		struct stat status;
		if (is_read && lstat(inner, &status) == 0 && S_ISDIR(status.st_mode))
			is_read = depth == DEEPEST_FOLDER || read_folder(files, inner, depth + 1);
		else if (is_read && stat(inner, &status) == 0 && S_ISREG(status.st_mode))
			is_read = read_file(files, inner);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return is_read;
}

static bool read_path(struct log_files *files, const char *path)
{
	struct stat status;
	size_t before = files->logs->count;
	bool is_input = text_equal(path, "-"),
		 is_folder = !is_input && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
	path = is_input ? "standard input" : path;
	if (!(is_input    ? read_stream(files, stdin, path)
	      : is_folder ? read_folder(files, path, 0)
	                  : read_file(files, path)))
		return false;
	if (files->logs->count > before)
		return true;
	fail(files->failure, "\"%s\" holds no log", path);
	return fail_hint(files->failure,
	                 "save one with kubectl logs; add --previous if the container has restarted");
}

bool log_files_read(struct arena *arena, string_list paths, pod_log_list *logs,
                    struct failure *failure)
{
	struct log_files files = {arena,
	                          log_reader_open(),
	                          logs,
	                          failure,
	                          0,
	                          xcalloc(1, BLOCK_BYTES),
	                          xcalloc(1, BLOCK_BYTES)};
	bool is_read = true;
	EACH(path, paths)
		is_read = is_read && read_path(&files, path);
	log_reader_close(files.reader);
	free(files.block);
	free(files.converted);
	return is_read;
}
