#ifndef CORE_RESPELL_H
#define CORE_RESPELL_H

/* Rewrites what kubectl reads and libyaml refuses, so that positions stay as they were. */

#include "core/yaml_tree.h"

/* For valid JSON, which is not quite YAML: surrogates, raw controls, a key far from its colon. */
struct yaml_text respell_json(struct arena *arena, struct yaml_text text);
/* Puts a stand-in for the colon of `[a:]` and the backslash of `"\'"`. */
struct yaml_text respell_yaml(struct arena *arena, struct yaml_text text);
/* The value of a scalar that was read from respell_yaml's text. */
const char *respell_restore(struct arena *arena, const char *scalar, bool double_quoted);

#endif
