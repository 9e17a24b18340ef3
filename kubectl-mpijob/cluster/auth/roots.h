#ifndef PLUGIN_CLUSTER_AUTH_ROOTS_H
#define PLUGIN_CLUSTER_AUTH_ROOTS_H

/* The authorities to trust, chosen as kubectl chooses them. Both functions return PEM. */

#include "core/base/memory.h"

/* The bundle's sound certificates, since OpenSSL would refuse them all for one that is not. */
const char *roots_in_bundle(struct arena *arena, const char *bundle);
/* What SSL_CERT_FILE and SSL_CERT_DIR make of the system's; NULL if neither applies. */
const char *roots_of_environment(struct arena *arena);

#endif
