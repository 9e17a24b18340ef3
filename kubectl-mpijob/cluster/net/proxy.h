#ifndef PLUGIN_CLUSTER_NET_PROXY_H
#define PLUGIN_CLUSTER_NET_PROXY_H

/* The proxy that kubectl would use, which is not the one that libcurl would choose. */

#include "core/base/failure.h"
#include "kubectl-mpijob/cluster/net/url.h"

/* `configured` is the kubeconfig's proxy-url, or NULL. With no proxy, `proxy` is left alone. */
bool proxy_choose(struct arena *arena, const char *configured, const struct url *server,
                  struct url *proxy, struct failure *failure);
/* Whether a NO_PROXY list, or being a loopback address, keeps a server off the proxy. */
bool proxy_is_bypassed(struct arena *arena, const char *no_proxy, const char *host,
                       const char *port);

#endif
