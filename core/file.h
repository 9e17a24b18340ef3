#ifndef CORE_FILE_H
#define CORE_FILE_H

#include "core/buffer.h"
#include "core/failure.h"

/* Replaces the buffer's contents with the file's; "-" is standard input. */
bool file_read(const char *path, size_t limit, struct buffer *contents, struct failure *failure);
/*
 * All or nothing: writes beside the file and renames. Follows a symbolic link, keeps an existing
 * file's mode and owner, and gives a new file to its owner alone.
 */
bool file_replace(const char *path, const char *bytes, size_t length, struct failure *failure);

#endif
