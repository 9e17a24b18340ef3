#include "kubectl-mpijob/cluster/auth/exec_plugin.h"

#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/document/json.h"
#include "core/document/manifest.h"
#include "kubectl-mpijob/cluster/auth/kuberc.h"
#include "kubectl-mpijob/cluster/auth/process.h"

#define GROUP "client.authentication.k8s.io/"

/* Someone at a terminal may have to log in through a browser. */
enum { UNATTENDED_SECONDS = 60, INTERACTIVE_SECONDS = 300 };
enum { OUTPUT_MAX_BYTES = 1024 * 1024 };

static bool input_is_free(const struct arguments *arguments)
{
	EACH_AT(given, arguments->given)
		if (text_equal(given->value, "-"))
			return false;
	return isatty(STDIN_FILENO);
}

static bool is_well_formed(const struct node *exec, struct failure *failure)
{
	const char *version = text_or(node_text(exec, "apiVersion"), "");
	const char *mode = kubeconfig_text(exec, "interactiveMode");
	if (!kubeconfig_text(exec, "command")) {
		fail(failure, "the kubeconfig's credential plugin has no command");
		return fail_hint(failure, "set exec.command for its user");
	}
	if (!text_among(version, GROUP "v1 " GROUP "v1beta1")) {
		fail(failure, "the credential plugin's apiVersion \"%s\" is not supported", version);
		return fail_hint(failure, "upgrade the plugin and use " GROUP "v1beta1 or v1");
	}
	if (mode ? !text_among(mode, "Never IfAvailable Always") : text_equal(version, GROUP "v1")) {
		fail(failure, "the kubeconfig's credential plugin has no valid interactiveMode");
		return fail_hint(failure, "set it to Never, IfAvailable or Always");
	}
	return true;
}

static const char *base64_encode(struct arena *arena, const char *text)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	struct buffer out = {0};
	for (size_t at = 0, length = strlen(text); at < length; at += 3) {
		unsigned group = 0;
		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (at + i < length ? (unsigned char)text[at + i] : 0U);
		for (size_t i = 0; i < 4; i++)
			buffer_add(&out, at + i <= length ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
	}
	return buffer_finish(&out, arena);
}

static struct node *describe_cluster(struct arena *arena, const struct connection *connection)
{
	const struct node *cluster = connection->config.cluster;
	struct node *info = node_new(arena, NODE_MAP);
	EACH_CHILD(field, cluster)
		if (text_among(field->key, "server tls-server-name insecure-skip-tls-verify proxy-url "
		                           "disable-compression"))
			node_add(info, field->key, node_copy(arena, field));
	if (connection->authority)
		node_add(info, "certificate-authority-data",
		         node_new_string(arena, base64_encode(arena, connection->authority)));
	EACH_CHILD(item, node_get(cluster, "extensions"))
		if (text_equal(node_text(item, "name"), GROUP "exec") && node_get(item, "extension"))
			node_set(info, "config", node_copy(arena, node_get(item, "extension")));
	return info;
}

static const char *exec_info(struct arena *arena, const struct connection *connection,
                             const struct node *exec, bool interactive)
{
	struct node *info = node_new(arena, NODE_MAP);
	node_add(info, "kind", node_new_string(arena, "ExecCredential"));
	node_add(info, "apiVersion", node_new_string(arena, node_text(exec, "apiVersion")));
	struct node *spec = node_add(info, "spec", node_new(arena, NODE_MAP));
	if (node_boolean(node_get(exec, "provideClusterInfo"), false))
		node_add(spec, "cluster", describe_cluster(arena, connection));
	node_add(spec, "interactive", node_new_boolean(arena, interactive));
	return json_text(arena, info);
}

static bool prepare(struct arena *arena, const struct connection *connection,
                    const struct node *exec, struct process *process, struct failure *failure)
{
	const char *command = node_text(exec, "command"), *mode = node_text(exec, "interactiveMode");
	const char *program = process_find(arena, command);
	if (!program) {
		string_list lines = text_split(arena, text_or(node_text(exec, "installHint"), ""), "\r\n");
		fail(failure, "the credential plugin \"%s\" is not installed", command);
		fail_hint(failure, "%s", lines.count ? "" : "install it, or add its folder to PATH");
		EACH(line, lines)
			fail_hint(failure, "%s%s%s", arena_strdup(arena, failure->hint),
			          *failure->hint ? " " : "", line);
		return false;
	}
	process->shares_input = !text_equal(mode, "Never") && input_is_free(connection->arguments);
	if (text_equal(mode, "Always") && !process->shares_input) {
		fail(failure, "the credential plugin \"%s\" needs a terminal on standard input", command);
		return fail_hint(failure, "run this from a terminal, and name files in the place of -");
	}
	process->time_limit = process->shares_input     ? INTERACTIVE_SECONDS
	                      : connection->timeout > 0 ? connection->timeout
	                                                : UNATTENDED_SECONDS;
	PUSH(arena, process->words, program);
	EACH_CHILD(argument, node_get(exec, "args"))
		PUSH(arena, process->words, text_or(node_scalar(arena, argument), ""));
	EACH_CHILD(variable, node_get(exec, "env"))
		PUSH(arena, process->variables,
		     arena_printf(arena, "%s=%s", text_or(node_text(variable, "name"), ""),
		                  text_or(node_scalar(arena, node_get(variable, "value")), "")));
	PUSH(arena, process->variables,
	     arena_printf(arena, "KUBERNETES_EXEC_INFO=%s",
	                  exec_info(arena, connection, exec, process->shares_input)));
	return true;
}

/* Returns the problem, or NULL. It never quotes the output, which may hold a credential. */
static const char *read_output(struct arena *arena, const char *output, const char *version,
                               struct credentials *credentials)
{
	struct manifest parsed = manifest_parse(arena, output, strlen(output));
	const struct node *reply = parsed.documents.count ? parsed.documents.items[0] : NULL;
	const char *kind = text_or(node_text(reply, "kind"), "ExecCredential");
	if (!node_is(reply, NODE_MAP) || !text_equal(kind, "ExecCredential"))
		return "did not print an ExecCredential";
	if (!text_equal(node_text(reply, "apiVersion"), version))
		return "answered in another apiVersion than the kubeconfig's";
	*credentials = (struct credentials){
		.token = kubeconfig_text(reply, "status.token"),
		.certificate = kubeconfig_text(reply, "status.clientCertificateData"),
		.key = kubeconfig_text(reply, "status.clientKeyData"),
		.expires = timestamp_parse(node_text(reply, "status.expirationTimestamp"))};
	if (!credentials->certificate != !credentials->key ||
	    (!credentials->token && !credentials->certificate))
		return "printed neither a token nor a certificate with its key";
	return NULL;
}

bool exec_plugin_run(struct arena *arena, const struct connection *connection,
                     struct credentials *credentials, struct failure *failure)
{
	const struct node *exec = node_get(connection->config.user, "exec");
	const char *command = node_text(exec, "command"), *problem = NULL;
	struct process process = {.output_limit = OUTPUT_MAX_BYTES};
	if (!is_well_formed(exec, failure) ||
	    !kuberc_allows(arena, connection->arguments, command, failure) ||
	    !prepare(arena, connection, exec, &process, failure))
		return false;
	connection_log(connection, "credential plugin: %s", command);
	const char *output = process_run(arena, &process, &problem);
	if (output)
		problem = read_output(arena, output, node_text(exec, "apiVersion"), credentials);
	if (!problem)
		return true;
	fail(failure, "the credential plugin \"%s\" %s", command, problem);
	return fail_hint(failure, "log in again, and check that \"kubectl version\" works");
}
