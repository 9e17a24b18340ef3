#ifndef LINT_CONVERT_CONVERT_H
#define LINT_CONVERT_CONVERT_H

/* A file's text with its older MPIJobs as v2beta1, and all else as it was written. */

#include "core/document/manifest.h"

struct converted_job {
	const char *name;
	string_list made;
	string_list unmade; /* edits that the text's aliases or layout did not allow */
	string_list leftovers;
};

struct conversion {
	const char *text;
	LIST(struct converted_job) jobs;
};

/* Fails if the file has nothing to convert, or too much. */
bool convert_manifest(struct arena *arena, const struct manifest *manifest, const char *path,
                      struct conversion *conversion, struct failure *failure);

#endif
