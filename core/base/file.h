#ifndef CORE_BASE_FILE_H
#define CORE_BASE_FILE_H

#include "core/base/buffer.h"
#include "core/base/failure.h"

/* Replaces the buffer's contents with the file's; "-" is standard input. */
bool file_read(const char *path, size_t limit, struct buffer *contents, struct failure *failure);
/*
 * Writes a copy beside the file and renames it. Where that would lose hard links, extended
 * attributes or the owner, it overwrites the file, and keeps the copy until that has succeeded.
 * Follows a symbolic link, keeps an existing file's mode, and gives a new file to its owner alone.
 */
bool file_replace(const char *path, const char *bytes, size_t length, struct failure *failure);

#endif
