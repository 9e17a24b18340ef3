#ifndef LINT_TEMPLATE_PIECE_H
#define LINT_TEMPLATE_PIECE_H

/* A whole file, or a stretch of one that is read by itself, such as a here-document. */

#include "lint/files/lines.h"
#include "lint/files/names.h"

struct piece {
	const char *text; /* UTF-8, ended by a NUL, without the indentation that it has in the file */
	size_t length;
	enum language language;
	int lines_before, indent;  /* what its positions lack to be the file's */
	struct position pin;       /* if set, its lines are not the file's, and all of it is here */
	int depth;                 /* how many pieces it is inside */
	const struct node *target; /* what a kustomization applies it to, or NULL */
	bool is_manifest;          /* its name or its place says so, whatever it looks like */
	bool is_partial;           /* a patch or an excerpt: what it lacks may be elsewhere */
	bool is_expanded;          /* by a shell, which also runs $(...) */
	bool is_unfinished;        /* sed may fill in NAME_PLACEHOLDER, __NAME__ or <name> */
	bool is_prose;             /* a reader is to fill in <any words> */
};

#endif
