#ifndef CORE_DOCUMENT_YAML_COMPAT_H
#define CORE_DOCUMENT_YAML_COMPAT_H

/* Rewrites what kubectl reads and libyaml refuses, so that positions stay as they were. */

#include "core/document/yaml_tree.h"

/* For valid JSON, which is not quite YAML: surrogates, raw controls, a key far from its colon. */
struct yaml_text json_compat(struct arena *arena, struct yaml_text text);
/* Puts a stand-in for the colon of `[a:]` and the backslash of `"\'"`. */
struct yaml_text yaml_compat(struct arena *arena, struct yaml_text text);
/* The value of a scalar that was read from yaml_compat's text. */
const char *compat_restore(struct arena *arena, const char *scalar, bool double_quoted);

#endif
