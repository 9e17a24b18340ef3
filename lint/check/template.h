#ifndef LINT_CHECK_TEMPLATE_H
#define LINT_CHECK_TEMPLATE_H

/*
 * Helm, Jinja, ytt and envsubst templates. A manifest may hold {{ or ${ in its scripts, so a file
 * is taken for a template only when its placeholders are what makes it fail.
 */

#include "core/document/manifest.h"
#include "rules/review/rule.h"

/* For a file that does not parse. */
bool fault_comes_from_template(struct arena *arena, const struct manifest *manifest);
bool finding_comes_from_template(const struct finding *finding);
/* ytt writes its placeholders in comments. */
bool has_template_comments(const struct manifest *manifest);

#endif
