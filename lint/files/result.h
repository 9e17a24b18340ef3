#ifndef LINT_FILES_RESULT_H
#define LINT_FILES_RESULT_H

/* What a run found. It holds no trees, so that those can be freed file by file. */

#include "core/base/failure.h"
#include "lint/files/names.h"
#include "rules/review/rule.h"

struct diagnostic {
	const struct rule *rule;
	enum severity severity;
	enum lint_stage stage;
	const char *file; /* the input's name, or that of the file it was rendered from */
	struct position at, end;
	const char *subject; /* for a baseline: the object and the field, by names alone */
	const char *path, *message, *hint;
	/* The source line, cut to fit a terminal; NULL if it is not to be shown. */
	const char *before, *marked, *after;
	size_t finding; /* its place among the file's findings */
	bool fixable;
};

/* A job or queue that was seen and not checked. */
struct skipped {
	const char *file;
	int line;
	const char *reason;
};

struct counts {
	size_t documents;          /* of any kind, with one for text that was not parsed */
	size_t objects;            /* checked */
	size_t partly_checked;     /* of those: the templates and patches */
	size_t other_documents;    /* other kinds, and unrelated YAML */
	size_t templates, patches; /* those that could not be checked */
	size_t ignored;            /* findings hidden by a comment */
};

struct text_range {
	const char *bytes; /* NULL for none */
	size_t length;
};

struct input {
	const char *path;          /* "-" is standard input */
	const char *real_path;     /* absolute and with no links; NULL for a stream with no name */
	const char *rendered_from; /* the folder that -k or --chart named, or NULL */
	string_list sources;       /* the files that rendered text says it came from */
	struct file_type type;
	bool is_context; /* read for its queues and quotas, and for what the other files do to it */
	bool is_named;   /* on the command line, and not found in a folder */
	bool is_patch;   /* a kustomization lists it as one */
	const struct node *patch_target; /* what that applies it to, or NULL */
	bool is_stream;                  /* can be read only once */
	bool has_context;
	struct text_range held;     /* in the place of the file: as it was read, or fixed */
	struct text_range original; /* once it has been fixed */
	const struct failure *trouble;
	size_t fixes;
	struct counts counts;
	LIST(struct diagnostic) diagnostics;
	LIST(struct skipped) skipped;
	bool is_empty; /* it was named, and holds no document */
};

typedef LIST(struct input) input_list;

struct lint_result {
	input_list inputs;
	size_t files, excluded, skipped, troubles, baselined;
	bool lacks_documents; /* a file that was named, or the whole run, holds none */
	struct counts counts;
	size_t by_severity[SEVERITY_ERROR + 1];
	size_t fixable, fixes, fixed_files;
	bool strict, is_quiet;
	enum severity failing; /* the least severity that fails the run */
	string_list notes;
};

#endif
