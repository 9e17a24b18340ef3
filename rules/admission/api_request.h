#ifndef RULES_ADMISSION_API_REQUEST_H
#define RULES_ADMISSION_API_REQUEST_H

#include "core/objects/snapshot.h"

/* A write to the API server. */
struct api_request {
	const char *operation; /* CREATE, UPDATE or DELETE */
	enum kind kind;
	const char *version;
	const char *namespace; /* empty for a cluster-scoped kind */
	label_set labels;
};

#endif
