#include "kubectl-mpijob/cluster/auth/connection.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/cluster/auth/roots.h"
#include "kubectl-mpijob/cluster/net/libcurl.h"
#include "kubectl-mpijob/cluster/net/proxy.h"

enum { LONGEST_TIMEOUT = 24 * 60 * 60, LEVEL_OF_REQUESTS = 6 };

bool fits_in_header(const char *text)
{
	for (; text && *text; text++)
		if (iscntrl((unsigned char)*text))
			return false;
	return true;
}

static bool read_timeout(struct connection *connection, struct failure *failure)
{
	const char *text = text_or(option_value(connection->arguments, "request-timeout"), "0");
	int64_t whole = 0;
	bool is_bare = text_to_integer(text, &whole);
	double seconds = (double)whole;
	if ((!is_bare && !duration_parse(text, &seconds)) || seconds < 0) {
		fail(failure, "--request-timeout \"%s\" is not a duration", text);
		return fail_hint(failure, "write it as 500ms, 10s or 2m");
	}
	connection->timeout = LESSER(seconds, LONGEST_TIMEOUT);
	return true;
}

static bool read_verbosity(struct connection *connection, struct failure *failure)
{
	const char *text = option_value(connection->arguments, "v");
	int64_t level = 0;
	if (text && !text_to_integer(text, &level)) {
		fail(failure, "-v \"%s\" is not a number", text);
		return fail_hint(failure, "write -v=%d to log each request", LEVEL_OF_REQUESTS);
	}
	connection->is_logged = level >= LEVEL_OF_REQUESTS;
	return true;
}

void connection_log(const struct connection *connection, const char *format, ...)
{
	if (!connection->is_logged)
		return;
	struct arena scratch = {0};
	va_list arguments;
	va_start(arguments, format);
	struct page page = page_for(stderr);
	page_add(&page, TONE_PLAIN, "%s", arena_vprintf(&scratch, format, arguments));
	va_end(arguments);
	page_end_line(&page);
	page_print(&page, stderr);
	arena_release(&scratch);
}

static bool read_server(struct arena *arena, struct connection *connection, struct failure *failure)
{
	const struct node *cluster = connection->config.cluster;
	struct url *server = &connection->server;
	/* An @ in the path is the end of a password that holds a slash. */
	if (!url_parse(arena, node_text(cluster, "server"), server) ||
	    !text_among(server->scheme, "http https") || strchr(server->path, '@')) {
		fail(failure, "the cluster's server is not an http or https address");
		return fail_hint(failure, "write it as https://HOST:PORT, in the kubeconfig or --server");
	}
	connection->address = url_text(arena, server);
	connection->compressed = !node_boolean(node_get(cluster, "disable-compression"), false);
	return proxy_choose(arena, node_text(cluster, "proxy-url"), server, &connection->proxy,
	                    failure);
}

static bool read_trust(struct arena *arena, struct connection *connection, struct failure *failure)
{
	const struct node *cluster = connection->config.cluster;
	if (!text_equal(connection->server.scheme, "https"))
		return true;
	connection->tls_name = kubeconfig_text(cluster, "tls-server-name");
	connection->insecure = node_boolean(node_get(cluster, "insecure-skip-tls-verify"), false);
	if (connection->tls_name && strpbrk(connection->tls_name, "/@?# ")) {
		fail(failure, "tls-server-name is not a host name");
		return fail_hint(failure, "give the name in the server's certificate, such as kubernetes");
	}
	if (!kubeconfig_pem(arena, cluster, "certificate-authority", &connection->authority, failure))
		return false;
	if (connection->authority && connection->insecure) {
		fail(failure, "both a certificate authority and insecure-skip-tls-verify are set");
		return fail_hint(failure, "remove insecure-skip-tls-verify");
	}
	return true;
}

static bool choose_roots(struct arena *arena, struct connection *connection,
                         struct failure *failure)
{
	bool uses_tls = text_equal(connection->server.scheme, "https") ||
	                text_equal(connection->proxy.scheme, "https");
	if (!uses_tls || connection->insecure)
		return true;
	connection->roots = connection->authority ? roots_in_bundle(arena, connection->authority)
	                                          : roots_of_environment(arena);
	if (!connection->roots || *connection->roots)
		return true;
	if (connection->authority) {
		fail(failure, "the certificate authority holds no valid certificate");
		return fail_hint(failure, "get a new kubeconfig from the cluster's administrator");
	}
	fail(failure, "SSL_CERT_FILE and SSL_CERT_DIR leave no certificate to trust");
	return fail_hint(failure, "correct or unset them, or set certificate-authority");
}

static void impersonate(struct arena *arena, string_list *headers, const char *name,
                        const struct node *value)
{
	if (!text_empty(node_string(value)))
		PUSH(arena, *headers, arena_printf(arena, "Impersonate-%s: %s", name, value->text));
}

static bool read_impersonation(struct arena *arena, struct connection *connection,
                               struct failure *failure)
{
	const struct node *user = connection->config.user;
	string_list *headers = &connection->impersonation;
	impersonate(arena, headers, "User", node_get(user, "as"));
	impersonate(arena, headers, "Uid", node_get(user, "as-uid"));
	EACH_CHILD(group, node_get(user, "as-groups"))
		impersonate(arena, headers, "Group", group);
	EACH_CHILD(values, node_get(user, "as-user-extra")) {
		const char *key = url_escape(arena, text_or(values->key, ""));
		EACH_CHILD(value, values)
			impersonate(arena, headers, arena_printf(arena, "Extra-%s", key), value);
	}
	if (headers->count && !kubeconfig_text(user, "as")) {
		fail(failure, "a group, UID or extra field to act as needs a user to act as");
		return fail_hint(failure, "add --as USER");
	}
	EACH(header, *headers) {
		if (!fits_in_header(header)) {
			fail(failure, "the user or group to act as holds a control character");
			return fail_hint(failure, "check --as, --as-group and the kubeconfig's user");
		}
	}
	return true;
}

bool connection_configure(struct arena *arena, const struct arguments *arguments,
                          struct connection *connection, struct failure *failure)
{
	connection->arguments = arguments;
	if (!read_timeout(connection, failure) || !read_verbosity(connection, failure) ||
	    !kubeconfig_load(arena, arguments, &connection->config, failure))
		return false;
	EACH(path, connection->config.files)
		connection_log(connection, "kubeconfig: %s", path);
	return libcurl_load(failure) && read_server(arena, connection, failure) &&
	       read_trust(arena, connection, failure) && choose_roots(arena, connection, failure) &&
	       read_impersonation(arena, connection, failure);
}

const char *connection_kubectl(struct arena *arena, const struct connection *connection)
{
	static const char *const flags[] = {"kubeconfig",
	                                    "context",
	                                    "cluster",
	                                    "user",
	                                    "server",
	                                    "tls-server-name",
	                                    "certificate-authority",
	                                    "client-certificate",
	                                    "client-key"};
	struct buffer command = {0};
	buffer_add_text(&command, "kubectl");
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		const char *value = option_value(connection->arguments, flags[i]);
		if (!text_empty(value))
			buffer_printf(
				&command, " --%s %s", flags[i],
				shell_word(arena, text_equal(flags[i], "server") ? connection->address : value));
	}
	if (option_is_on(connection->arguments, "insecure-skip-tls-verify"))
		buffer_add_text(&command, " --insecure-skip-tls-verify");
	return buffer_finish(&command, arena);
}
