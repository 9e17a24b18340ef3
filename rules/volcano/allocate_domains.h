#ifndef RULES_VOLCANO_ALLOCATE_DOMAINS_H
#define RULES_VOLCANO_ALLOCATE_DOMAINS_H

/* The allocate action for a group that a networkTopology confines. */

#include "rules/volcano/session.h"

/* True if it placed anything. */
bool allocate_in_domains(struct session *session, struct gang *gang);

#endif
