#ifndef LINT_FILES_NAMES_H
#define LINT_FILES_NAMES_H

/* What a file's name says of its contents. .pre-commit-hooks.yaml matches the same names. */

#include <stdbool.h>

enum language { LANGUAGE_YAML, LANGUAGE_SCRIPT, LANGUAGE_MARKDOWN };

struct file_type {
	enum language language; /* YAML, JSON included, unless the name says otherwise */
	bool is_template;
	bool says_yaml; /* or JSON; a bare .tpl does not */
	bool is_wanted; /* a folder's files of this name are read */
};

struct file_type file_type_of(const char *path);

#endif
