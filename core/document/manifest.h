#ifndef CORE_DOCUMENT_MANIFEST_H
#define CORE_DOCUMENT_MANIFEST_H

/* A file of YAML or JSON documents, read as `kubectl apply -f` reads it. */

#include "core/base/failure.h"
#include "core/document/appended.h"

enum { MANIFEST_MAX_BYTES = 16 * 1024 * 1024 };

struct manifest {
	/* UTF-8 with no BOM and the file's own line ends; positions refer to it. */
	const char *text;
	size_t length;
	bool transcoded; /* not the file's bytes: it was UTF-16, or not valid UTF-8 */
	bool is_json;
	document_list documents; /* not the empty ones, nor any from the first fault on */
	document_list objects;   /* the same, with each list replaced by its items */
	bool separates;          /* it was read by manifest_parse_all */
	document_list appended;  /* the documents that then had no --- before them */
	struct yaml_notes notes;
};

/* Sets only the text. It points into `bytes` or the arena, and must not outlive either. */
struct manifest manifest_decode(struct arena *arena, const char *bytes, size_t length);
/* Decodes and parses. A fault is left in `notes.fault`. */
struct manifest manifest_parse(struct arena *arena, const char *bytes, size_t length);
/* The same, but objects with no --- between them are all read, where kubectl keeps the last. */
struct manifest manifest_parse_all(struct arena *arena, const char *bytes, size_t length);
/* manifest_parse_all, for text that manifest_decode gave with no fault. */
struct manifest manifest_parse_decoded(struct arena *arena, const char *text, size_t length);
/* Reads and parses a file, or "-". Any fault is a failure that gives the file and line. */
bool manifest_load(struct arena *arena, const char *path, struct manifest *manifest,
                   struct failure *failure);
/* Turns a manifest's fault, if it has one, into such a failure. */
bool manifest_is_sound(const struct manifest *manifest, const char *path, struct failure *failure);

#endif
