#include "kubectl-mpijob/cluster/auth/kuberc.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/document/manifest.h"
#include "kubectl-mpijob/cluster/auth/process.h"

static bool is_listed(struct arena *arena, const struct node *list, const char *command)
{
	const char *program = process_find(arena, command);
	EACH_CHILD(entry, list) {
		const char *allowed = text_or(node_text(entry, "command"), node_text(entry, "name"));
		if (text_equal(allowed, command) ||
		    (allowed && program && text_equal(process_find(arena, allowed), program)))
			return true;
	}
	return false;
}

bool kuberc_allows(struct arena *arena, const struct arguments *arguments, const char *command,
                   struct failure *failure)
{
	if (text_equal(getenv("KUBERC"), "off") || text_equal(getenv("KUBECTL_KUBERC"), "false"))
		return true;
	const char *path = text_or(option_value(arguments, "kuberc"), getenv("KUBERC"));
	if (text_empty(path)) {
		path = arena_printf(arena, "%s/.kube/kuberc", text_or(getenv("HOME"), ""));
		if (access(path, F_OK) != 0)
			return true;
	}
	struct manifest manifest;
	if (!manifest_load(arena, path, &manifest, failure))
		return false;
	EACH(document, manifest.documents) {
		const char *policy =
			text_or(node_scalar(arena, node_get(document, "credentialPluginPolicy")), NULL);
		const struct node *list = node_get(document, "credentialPluginAllowlist");
		bool allowed = text_equal(policy, "Allowlist")
		                   ? is_listed(arena, list, command)
		                   : !list && (!policy || text_equal(policy, "AllowAll"));
		if (!allowed) {
			fail(failure, "the credential plugin \"%s\" is not allowed by \"%s\"", command, path);
			return fail_hint(failure, "set credentialPluginPolicy: Allowlist there, and add it to "
			                          "credentialPluginAllowlist");
		}
	}
	return true;
}
