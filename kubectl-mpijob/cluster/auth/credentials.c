#include "kubectl-mpijob/cluster/auth/credentials.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/cluster/auth/exec_plugin.h"

enum { EXPIRY_MARGIN_SECONDS = 10, TOKEN_FILE_SECONDS = 60 };

bool credentials_are_set(const struct credentials *credentials)
{
	return credentials->token || credentials->username || credentials->certificate;
}

static bool has_expired(const struct credentials *credentials)
{
	return credentials->expires && credentials->expires <= time(NULL) + EXPIRY_MARGIN_SECONDS;
}

static bool fail_on_both(struct failure *failure, const char *one, const char *other)
{
	fail(failure, "the user has both %s and %s", one, other);
	return fail_hint(failure, "keep one of them, in the kubeconfig and the flags together");
}

static bool read_certificate(struct arena *arena, const struct node *user,
                             struct credentials *credentials, struct failure *failure)
{
	if (!kubeconfig_pem(arena, user, "client-certificate", &credentials->certificate, failure))
		return false;
	if (!credentials->certificate)
		return true;
	if (!kubeconfig_pem(arena, user, "client-key", &credentials->key, failure))
		return false;
	if (credentials->key)
		return true;
	fail(failure, "the user has a client certificate and no key");
	return fail_hint(failure, "set client-key in the kubeconfig, or give --client-key");
}

static bool read_token(struct arena *arena, const struct node *user,
                       struct credentials *credentials, struct failure *failure)
{
	const char *path = kubeconfig_text(user, "tokenFile");
	credentials->token = kubeconfig_text(user, "token");
	if (!path)
		return true;
	const char *contents = kubeconfig_read_file(arena, path, failure);
	if (!contents)
		return credentials->token;
	string_list lines = text_split(arena, contents, "\r\n");
	if (lines.count != 1) {
		fail(failure, "the token file \"%s\" %s", path,
		     lines.count ? "has more than one line" : "is empty");
		return fail_hint(failure, "it must hold the token alone");
	}
	credentials->token = lines.items[0];
	credentials->expires = time(NULL) + TOKEN_FILE_SECONDS;
	return true;
}

/* A JWT's second part is JSON, in the URL alphabet of base64 and not padded. */
static int64_t token_expiry(struct arena *arena, const char *token)
{
	string_list parts = text_split(arena, token, ".");
	if (parts.count < 2)
		return 0;
	int padding = (int)(3 - (strlen(parts.items[1]) + 3) % 4);
	char *base64 = arena_printf(arena, "%s%.*s", parts.items[1], padding, "===");
	for (char *digit = base64; (digit = strpbrk(digit, "-_"));)
		*digit = *digit == '-' ? '+' : '/';
	const char *claims = kubeconfig_decode(arena, base64);
	return node_integer(node_get(json_parse(arena, claims, strlen(claims)), "exp"), 0);
}

/* Refreshing may rotate the refresh token, which only kubectl would write back to the file. */
static bool read_auth_provider(struct arena *arena, const struct node *provider,
                               struct credentials *credentials, struct failure *failure)
{
	const char *name = text_or(node_text(provider, "name"), "");
	if (!text_equal(name, "oidc")) {
		fail(failure, "the auth-provider \"%s\" is no longer part of kubectl", name);
		return fail_hint(failure, "use a credential plugin: gke-gcloud-auth-plugin or kubelogin");
	}
	credentials->token = text_or(node_text(provider, "config.id-token"), "");
	credentials->expires = token_expiry(arena, credentials->token);
	if (credentials->expires && !has_expired(credentials))
		return true;
	fail(failure, "the kubeconfig's OIDC id-token is missing or has expired");
	return fail_hint(failure, "run \"kubectl version\" to renew it, then try again");
}

static bool read_user(struct arena *arena, const struct connection *connection,
                      struct credentials *credentials, struct failure *failure)
{
	const struct node *user = connection->config.user;
	const struct node *provider = node_get(user, "auth-provider"), *exec = node_get(user, "exec");
	credentials->username = kubeconfig_text(user, "username");
	credentials->password = kubeconfig_text(user, "password");
	if (!read_certificate(arena, user, credentials, failure) ||
	    !read_token(arena, user, credentials, failure))
		return false;
	if (credentials->token && credentials->username)
		return fail_on_both(failure, "a token", "a username");
	if (provider && exec)
		return fail_on_both(failure, "an exec plugin", "an auth-provider");
	if (provider && !credentials->token)
		return read_auth_provider(arena, provider, credentials, failure);
	if (exec && !credentials_are_set(credentials))
		return exec_plugin_run(arena, connection, credentials, failure);
	return true;
}

static bool obtain(struct arena *arena, struct connection *connection, struct failure *failure)
{
	struct credentials fresh = {0};
	/* The kubeconfig's credentials never travel in the clear. */
	if (text_equal(connection->server.scheme, "https") &&
	    !read_user(arena, connection, &fresh, failure))
		return false;
	if (!fits_in_header(fresh.token)) {
		fail(failure, "the token holds a line break or another control character");
		return fail_hint(failure, "write it on one line");
	}
	if (!fresh.token && !fresh.username) {
		fresh.username = connection->server.user;
		fresh.password = connection->server.password;
	}
	connection->credentials = fresh;
	return true;
}

bool credentials_refresh(struct arena *arena, struct connection *connection,
                         struct failure *failure)
{
	const struct credentials *held = &connection->credentials;
	return (credentials_are_set(held) && !has_expired(held)) || obtain(arena, connection, failure);
}

bool credentials_renew(struct arena *arena, struct connection *connection, bool *are_new,
                       struct failure *failure)
{
	struct credentials refused = connection->credentials;
	if (!obtain(arena, connection, failure))
		return false;
	*are_new = !text_equal(refused.token, connection->credentials.token) ||
	           !text_equal(refused.certificate, connection->credentials.certificate);
	return true;
}

static const char *token_advice(const char *token)
{
	if (text_equal(token, "REDACTED"))
		return "\"kubectl config view\" left the token out; copy the kubeconfig again with --raw";
	if (text_starts(token, "Bearer "))
		return "write the token without \"Bearer\"";
	for (; token && *token; token++)
		if (!isgraph((unsigned char)*token))
			return "the token holds a space, a curly quote or an invisible character; copy it "
				   "again";
	return "they may have expired; log in to the cluster again";
}

const char *credentials_advice(struct arena *arena, const struct connection *connection)
{
	const struct kubeconfig *config = &connection->config;
	if (credentials_are_set(&connection->credentials))
		return token_advice(connection->credentials.token);
	if (!text_equal(connection->server.scheme, "https"))
		return "credentials are sent only to an https address";
	if (!config->user_name)
		return "give the context a user";
	return arena_printf(
		arena,
		config->user_is_defined
			? "user \"%s\" has none; check its spelling and indentation in the kubeconfig"
			: "the context names user \"%s\", which is not in the kubeconfig",
		config->user_name);
}
