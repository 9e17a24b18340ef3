#ifndef DIAGNOSE_STAGES_WEBHOOK_DOWN_H
#define DIAGNOSE_STAGES_WEBHOOK_DOWN_H

/* A write that the job needs is refused, since a webhook cannot be reached. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/admission/webhooks.h"

/* Adds the cause, or a gap if the webhook only may be called. Closes the gate. */
bool refuse_for_webhook(struct findings *findings, const struct refusal *refusal,
                        const struct webhook_refusal *write);
/* Warns, of work that has yet to write anything, if the webhooks could not be checked. */
void warn_of_unread_webhooks(struct findings *findings);

#endif
