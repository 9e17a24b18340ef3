#ifndef CORE_DOCUMENT_YAML_TREE_H
#define CORE_DOCUMENT_YAML_TREE_H

/* One YAML document as a tree, read as go-yaml reads it. manifest.h reads whole files. */

#include "core/document/node.h"

enum {
	YAML_MAX_DEPTH = 200,
	YAML_MAX_ALIASED_NODES = 400000, /* copied by one file's aliases; long texts count more */
};

enum yaml_fault_class {
	YAML_SYNTAX,  /* not YAML */
	YAML_DIALECT, /* YAML, but kubectl refuses it */
	YAML_LIMIT,   /* past one of the limits above */
};

struct yaml_fault {
	const char *message; /* NULL when all is well */
	const char *hint;
	struct position at;
	enum yaml_fault_class category;
};

/* A key written twice in one map. The later one, `kept`, wins. */
struct repeated_key {
	const struct node *kept;
	struct position earlier;
	struct node *lost; /* the earlier member, if the map is the document's root */
};

/* What the documents of one file add up to. Start from a zeroed one. */
struct yaml_notes {
	struct yaml_fault fault;
	LIST(struct repeated_key) repeats;
	size_t aliased_nodes;
	struct position unread_at; /* a second document in one text, which kubectl drops; or line 0 */
};

struct yaml_text {
	const char *bytes; /* UTF-8 */
	size_t length;
	struct position start; /* of the first byte in its file; zeroed means the top */
	bool is_json;
};

/* The first document of the text. NULL if there is none, or with `notes->fault` set. */
struct node *yaml_tree_parse(struct arena *arena, struct yaml_text text, struct yaml_notes *notes);

#endif
