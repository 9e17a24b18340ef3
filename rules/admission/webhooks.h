#ifndef RULES_ADMISSION_WEBHOOKS_H
#define RULES_ADMISSION_WEBHOOKS_H

/* Admission webhooks that fail closed and cannot be reached, whichever product's they are. */

#include "core/objects/snapshot.h"
#include "core/objects/webhook_objects.h"
#include "rules/admission/api_request.h"

struct dead_webhook {
	const struct object *configuration;
	const struct webhook *webhook;
	const struct service *service; /* NULL if it does not exist or was not read */
	bool is_certain;               /* false if its Service, unread, may need no endpoints */
};
typedef LIST(struct dead_webhook) dead_webhook_list;

struct webhook_refusal {
	const struct dead_webhook *by; /* NULL if the request passes */
	struct api_request request;
	bool is_certain; /* false if something unread or unmodelled decides whether it is called */
};

/* The Services whose endpoints decide it: those of the webhooks that fail closed. */
string_list guarding_service_names(struct arena *arena, const struct snapshot *snapshot);
/* In the order that the server calls them. None if the endpoints were not read. */
dead_webhook_list dead_webhooks(struct arena *arena, const struct snapshot *snapshot);
struct api_request request_on(const char *operation, const struct object *object);
/* A certain refusal if there is one, else a possible one. */
struct webhook_refusal webhook_refusal(const struct snapshot *snapshot, dead_webhook_list dead,
                                       struct api_request request);

#endif
