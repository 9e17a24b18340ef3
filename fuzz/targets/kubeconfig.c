/* A kubeconfig and the values in it. The files and programs that it names are left alone. */

#include "kubectl-mpijob/cluster/auth/kubeconfig.h"
#include "core/base/text.h"
#include "fuzz/harness.h"
#include "kubectl-mpijob/cluster/auth/roots.h"
#include "kubectl-mpijob/cluster/net/libcurl.h"
#include "kubectl-mpijob/cluster/net/proxy.h"
#include "kubectl-mpijob/cluster/source.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const struct option_group groups[] = {{"", connection_options}, {0}};
	const char *words[] = {"--kubeconfig", fuzz_file(text, length)};
	struct arguments arguments = {0};
	struct failure failure;
	struct kubeconfig config = {0};
	REQUIRE(options_parse(arena, groups, (string_list){words, ARRAY_SIZE(words), 0}, &arguments,
	                      &failure));
	REQUIRE(libcurl_load(&failure));
	if (!kubeconfig_load(arena, &arguments, &config, &failure))
		return;
	REQUIRE(kubeconfig_text(config.cluster, "server") && config.namespace);
	const char *bundle = text_or(node_text(config.cluster, "certificate-authority-data"), "");
	roots_in_bundle(arena, kubeconfig_decode(arena, bundle));
	roots_in_bundle(arena, bundle);
	struct url server, proxy = {0};
	if (!url_parse(arena, node_text(config.cluster, "server"), &server))
		return;
	url_text(arena, &server);
	proxy_choose(arena, node_text(config.cluster, "proxy-url"), &server, &proxy, &failure);
	/* Any field will do as a NO_PROXY list. */
	proxy_is_bypassed(arena, config.namespace, server.host, server.port);
}
