#ifndef RULES_VOLCANO_TYPE_H
#define RULES_VOLCANO_TYPE_H

/* Volcano, as one of the kinds of scheduler. */

#include "rules/model/scheduler.h"

extern const struct scheduler_type volcano_type;

#endif
