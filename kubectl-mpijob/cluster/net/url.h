#ifndef PLUGIN_CLUSTER_NET_URL_H
#define PLUGIN_CLUSTER_NET_URL_H

#include <stdbool.h>

#include "core/base/memory.h"

struct url {
	const char *scheme;
	const char *user, *password; /* or NULL */
	const char *host;            /* an IPv6 address keeps its brackets */
	const char *port;            /* the scheme's, if none was written */
	const char *authority;       /* the host, and the port if one was written */
	const char *path;            /* with no slash at the end */
};

/* With no scheme it is http, as it is for kubectl. */
bool url_parse(struct arena *arena, const char *text, struct url *url);
/* Without the user and the password. */
const char *url_text(struct arena *arena, const struct url *url);
/* Percent-encodes everything but letters, digits and "-._~". */
const char *url_escape(struct arena *arena, const char *text);
/* The server decodes a path before it routes, so escaping alone does not keep a name in place. */
bool url_is_segment(const char *name);

#endif
