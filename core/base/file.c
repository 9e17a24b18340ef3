#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <copyfile.h>
#else
#include <sys/xattr.h>
#endif

#include "core/base/list.h"

enum { READ_STEP = 64 * 1024, MEBIBYTE = 1024 * 1024 };
/* A longer name leaves no room for a suffix. */
enum { LONGEST_STEM = 200 };

/* Makes room for all of a regular file at once, or else for a further step. */
static int make_room(int descriptor, size_t limit, struct buffer *contents)
{
	struct stat status;
	if (fstat(descriptor, &status) != 0)
		return errno;
	size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
	if (size > limit)
		return EFBIG;
	buffer_reserve(contents, size > contents->length ? size - contents->length + 1 : READ_STEP);
	return 0;
}

static int read_all(int descriptor, size_t limit, struct buffer *contents)
{
	/* Most files fit in this, and their size is never asked for. */
	buffer_reserve(contents, READ_STEP);
	for (;;) {
		int error =
			contents->capacity - contents->length < 2 ? make_room(descriptor, limit, contents) : 0;
		if (error)
			return error;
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

static int write_at(int descriptor, size_t offset, const char *bytes, size_t length)
{
	return lseek(descriptor, (off_t)offset, SEEK_SET) < 0 ? errno
	                                                      : write_all(descriptor, bytes, length);
}

/* Returns the first error. */
static int close_after(int descriptor, int error)
{
	return close(descriptor) != 0 && !error ? errno : error;
}

static int sync_and_close(int descriptor, int error)
{
	return close_after(descriptor, !error && fsync(descriptor) != 0 ? errno : error);
}

struct replacement {
	const char *path, *bytes;
	size_t length;
	const struct stat *old; /* NULL for a new file */
	struct buffer copy;     /* the path of the new text, beside the file */
	bool is_half_written;
};

/* Access control lists and security labels are among them. */
static bool has_extended_attributes(const char *path)
{
#ifdef __APPLE__
	return copyfile(path, NULL, NULL, COPYFILE_CHECK | COPYFILE_XATTR | COPYFILE_ACL) != 0;
#else
	return listxattr(path, NULL, 0) > 0;
#endif
}

/* Gives the copy the file's owner and mode. False if the file has more that a rename would lose. */
static bool can_take_its_place(const struct replacement *job, int copy)
{
	const struct stat *old = job->old;
	return old->st_nlink == 1 && !has_extended_attributes(job->path) &&
	       !has_extended_attributes(job->copy.data) &&
	       fchown(copy, old->st_uid, old->st_gid) == 0 && fchmod(copy, old->st_mode & 07777) == 0;
}

/* The file grows first, so that a full disk is met while the old text is whole. */
static int overwrite(struct replacement *job)
{
	int descriptor = open(job->path, O_WRONLY | O_CLOEXEC);
	if (descriptor < 0)
		return errno;
	size_t shared = LESSER((size_t)job->old->st_size, job->length);
	int error = write_at(descriptor, shared, job->bytes + shared, job->length - shared);
	if (error) {
		job->is_half_written = ftruncate(descriptor, job->old->st_size) != 0;
		return close_after(descriptor, error);
	}
	error = write_at(descriptor, 0, job->bytes, shared);
	if (!error && ftruncate(descriptor, (off_t)job->length) != 0)
		error = errno;
	error = sync_and_close(descriptor, error);
	job->is_half_written = error;
	return error;
}

static int replace_regular(struct replacement *job)
{
	if (job->old && access(job->path, W_OK) != 0)
		return errno;
	const char *slash = strrchr(job->path, '/'), *name = slash ? slash + 1 : job->path;
	buffer_add(&job->copy, job->path, (size_t)(name - job->path));
	buffer_printf(&job->copy, "%s.XXXXXX", strlen(name) > LONGEST_STEM ? "new" : name);
	int descriptor = mkstemp(job->copy.data);
	if (descriptor < 0)
		return errno;
	bool renames = !job->old || can_take_its_place(job, descriptor);
	int error = sync_and_close(descriptor, write_all(descriptor, job->bytes, job->length));
	if (!error && renames && rename(job->copy.data, job->path) == 0)
		return 0;
	/* A file that is mounted by itself, as in a container, cannot be renamed over. */
	if (!error)
		error = job->old ? overwrite(job) : errno;
	if (!job->is_half_written)
		unlink(job->copy.data);
	return error;
}

static int replace_uninterrupted(struct replacement *job)
{
	sigset_t held, usual;
	sigfillset(&held);
	pthread_sigmask(SIG_BLOCK, &held, &usual);
	int error = replace_regular(job);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return error;
}

static int write_to_device(const struct replacement *job)
{
	int descriptor = open(job->path, O_WRONLY | O_CLOEXEC);
	return descriptor < 0 ? errno
	                      : close_after(descriptor, write_all(descriptor, job->bytes, job->length));
}

bool file_replace(const char *path, const char *bytes, size_t length, struct failure *failure)
{
	struct stat old;
	bool exists = stat(path, &old) == 0, is_device = exists && !S_ISREG(old.st_mode);
	char *target = is_device ? NULL : realpath(path, NULL);
	struct replacement job = {.path = target ? target : path,
	                          .bytes = bytes,
	                          .length = length,
	                          .old = exists ? &old : NULL};
	int error = is_device ? write_to_device(&job) : replace_uninterrupted(&job);
	if (error) {
		fail(failure, "cannot write \"%s\": %s", path, strerror(error));
		if (job.is_half_written)
			fail_hint(failure, "it is half written; copy \"%s\", the whole new text, over it",
			          job.copy.data);
		else
			fail_hint(failure, "nothing was changed; check its folder, permissions and free space");
	}
	buffer_release(&job.copy);
	free(target);
	return !error;
}
