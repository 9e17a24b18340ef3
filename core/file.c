#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 64 * 1024, MEBIBYTE = 1024 * 1024 };

static int read_all(int descriptor, size_t limit, struct buffer *contents)
{
	struct stat status;
	if (fstat(descriptor, &status) != 0)
		return errno;
	bool sized = S_ISREG(status.st_mode) && status.st_size > 0;
	if (sized && (size_t)status.st_size > limit)
		return EFBIG;
	buffer_reserve(contents, sized ? (size_t)status.st_size + 1 : READ_STEP);
	for (;;) {
		if (contents->capacity - contents->length < 2)
			buffer_reserve(contents, READ_STEP);
		ssize_t got = read(descriptor, contents->data + contents->length,
		                   contents->capacity - contents->length - 1);
		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			return got ? errno : 0;
		contents->length += (size_t)got;
		contents->data[contents->length] = '\0';
		if (contents->length > limit)
			return EFBIG;
	}
}

bool file_read(const char *path, size_t limit, struct buffer *contents, struct failure *failure)
{
	bool standard_input = strcmp(path, "-") == 0;
	int descriptor = standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	buffer_truncate(contents, 0);
	int error = descriptor < 0 ? errno : read_all(descriptor, limit, contents);
	if (descriptor >= 0 && !standard_input)
		close(descriptor);
	if (!error)
		return true;
	if (error == EFBIG) {
		fail(failure, "cannot read \"%s\": it is larger than the limit of %zu MiB", path,
		     limit / MEBIBYTE);
		return fail_hint(failure, "split it into smaller files");
	}
	fail(failure, "cannot read \"%s\": %s", path, strerror(error));
	return fail_hint(failure, error == EACCES ? "check its permissions" : "check the path");
}

static int write_all(int descriptor, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(descriptor, bytes, length);
		if (written < 0 && errno != EINTR)
			return errno;
		if (written > 0) {
			bytes += written;
			length -= (size_t)written;
		}
	}
	return 0;
}

static int write_and_close(int descriptor, const char *bytes, size_t length, bool durably)
{
	int error = write_all(descriptor, bytes, length);
	if (!error && durably && fsync(descriptor) != 0)
		error = errno;
	return close(descriptor) != 0 && !error ? errno : error;
}

static int replace_regular(const char *path, const struct stat *old, const char *bytes,
                           size_t length)
{
	if (old && access(path, W_OK) != 0)
		return errno;
	struct buffer temporary = {0};
	buffer_printf(&temporary, "%s.XXXXXX", path);
	int descriptor = mkstemp(temporary.data);
	int error = descriptor < 0 ? errno : 0;
	if (descriptor >= 0) {
		/* Only root may give a file away; anyone else then keeps it, as editors do. */
		if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0 && errno != EPERM)
			error = errno;
		if (old && fchmod(descriptor, old->st_mode & 07777) != 0)
			error = errno;
		int write_error = write_and_close(descriptor, bytes, length, true);
		error = error ? error : write_error;
		if (!error && rename(temporary.data, path) != 0)
			error = errno;
		if (error)
			unlink(temporary.data);
	}
	buffer_release(&temporary);
	return error;
}

bool file_replace(const char *path, const char *bytes, size_t length, struct failure *failure)
{
	struct stat old;
	bool exists = stat(path, &old) == 0;
	int error;
	if (exists && !S_ISREG(old.st_mode)) {
		int descriptor = open(path, O_WRONLY | O_CLOEXEC);
		error = descriptor < 0 ? errno : write_and_close(descriptor, bytes, length, false);
	} else {
		char *target = realpath(path, NULL);
		error = replace_regular(target ? target : path, exists ? &old : NULL, bytes, length);
		free(target);
	}
	if (!error)
		return true;
	fail(failure, "cannot write \"%s\": %s", path, strerror(error));
	return fail_hint(failure, "nothing was changed; check its folder, permissions and free space");
}
