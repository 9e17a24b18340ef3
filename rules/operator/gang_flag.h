#ifndef RULES_OPERATOR_GANG_FLAG_H
#define RULES_OPERATOR_GANG_FLAG_H

/* The flag that turns on an operator's gang scheduling, as each release reads it. */

#include "core/objects/component.h"
#include "rules/review/rule.h"

struct gang_setting {
	enum gang_scheduler scheduler;
	const char *scheduler_name; /* that the operator gives its pods */
};

struct gang_setting gang_setting_of(struct arena *arena, const struct deployment *deployment,
                                    enum project project, struct version release);
/* The flag, with the value that chooses Volcano. */
const char *volcano_gang_flag(enum project project, struct version release);

#endif
