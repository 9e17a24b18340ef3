#ifndef RULES_ADMISSION_MATCH_CONDITIONS_H
#define RULES_ADMISSION_MATCH_CONDITIONS_H

/* A webhook's matchConditions, on the little that is known of a request before it is made. */

#include "core/base/answer.h"
#include "rules/admission/api_request.h"

/* Of a webhook that fails closed, for which a condition that fails is as good as one that holds. */
enum answer conditions_match(struct strings conditions, const struct api_request *request);
/* False if the expression mentions nothing that is known of a request. */
bool condition_may_be_decided(const char *expression);

#endif
