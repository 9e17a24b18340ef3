#include "kubectl-mpijob/cluster/http/transfer.h"

#include <string.h>
#include <strings.h>

#include "core/base/text.h"

enum {
	BODY_MAX_BYTES = 256 * 1024 * 1024, /* after decompression */
	CONNECT_SECONDS = 10,
	STALL_SECONDS = 30,
	REQUEST_SECONDS = 120,
	RECEIVE_BYTES = 256 * 1024,
};

/* Keeps the first refusal, since an option that is ignored could weaken TLS. */
struct setup {
	CURL *handle;
	struct arena *arena;
	CURLcode result;
};

static void check(struct setup *setup, CURLcode result)
{
	if (setup->result == CURLE_OK)
		setup->result = result;
}

#define SET(setup, option, value) check(setup, libcurl.easy_setopt((setup)->handle, option, value))

static void set_pem(struct setup *setup, CURLoption option, const char *pem)
{
	struct curl_blob blob = {(void *)pem, strlen(pem), CURL_BLOB_COPY};
	SET(setup, option, &blob);
}

static struct curl_slist *prepend(struct setup *setup, const char *line, struct curl_slist *rest)
{
	return arena_copy(setup->arena, &(struct curl_slist){(char *)line, rest}, sizeof(*rest));
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	if (transfer->body.length + size * count > transfer->most_bytes)
		return 0;
	buffer_add(&transfer->body, bytes, size * count);
	return size * count;
}

/* Warning: 299 - "text, with \"escapes\"" */
static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
	static const char warning[] = "Warning: 299 ", date[] = "Date: ";
	struct transfer *transfer = context;
	const char *end = bytes + size * count, *quote = memchr(bytes, '"', size * count);
	const char *line = arena_strndup(&transfer->arena, bytes, size * count);
	if (strncasecmp(line, date, strlen(date)) == 0)
		transfer->date = libcurl.getdate(line + strlen(date), NULL);
	if (quote && strncasecmp(line, warning, strlen(warning)) == 0) {
		struct buffer text = {0};
		for (const char *at = quote + 1; at < end && *at != '"'; at++) {
			at += *at == '\\' && at + 1 < end;
			buffer_add_char(&text, *at);
		}
		PUSH(&transfer->arena, transfer->warnings, buffer_finish(&text, &transfer->arena));
	}
	return size * count;
}

/* libcurl checks the certificate against the URL's host, so tls-server-name goes there. */
static void set_address(struct setup *setup, const struct connection *connection, const char *path)
{
	const struct url *server = &connection->server;
	const char *host = text_or(connection->tls_name, server->host);
	if (strchr(host, ':') && *host != '[')
		host = arena_printf(setup->arena, "[%s]", host);
	SET(setup, CURLOPT_URL,
	    arena_printf(setup->arena, "%s://%s:%s%s%s", server->scheme, host, server->port,
	                 server->path, path));
	if (connection->tls_name)
		SET(setup, CURLOPT_CONNECT_TO,
		    prepend(setup, arena_printf(setup->arena, "::%s:%s", server->host, server->port),
		            NULL));
}

static void set_trust(struct setup *setup, const struct connection *connection)
{
	SET(setup, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	SET(setup, CURLOPT_SSL_VERIFYPEER, connection->insecure ? 0L : 1L);
	SET(setup, CURLOPT_SSL_VERIFYHOST, connection->insecure ? 0L : 2L);
	if (!connection->roots)
		return;
	set_pem(setup, CURLOPT_CAINFO_BLOB, connection->roots);
	SET(setup, CURLOPT_CAINFO, (char *)NULL);
	/* The system's folder would be trusted as well. A TLS library that refuses this has none. */
	libcurl.easy_setopt(setup->handle, CURLOPT_CAPATH, (char *)NULL);
}

static void set_proxy(struct setup *setup, const struct connection *connection)
{
	const struct url *proxy = &connection->proxy;
	SET(setup, CURLOPT_NOPROXY, "");
	if (!proxy->host) {
		SET(setup, CURLOPT_PROXY, "");
		return;
	}
	const char *scheme = text_equal(proxy->scheme, "socks5") ? "socks5h" : proxy->scheme;
	SET(setup, CURLOPT_PROXY,
	    arena_printf(setup->arena, "%s://%s:%s", scheme, proxy->host, proxy->port));
	SET(setup, CURLOPT_PROXYUSERNAME, proxy->user);
	SET(setup, CURLOPT_PROXYPASSWORD, proxy->password);
	if (text_equal(scheme, "https") && connection->roots)
		set_pem(setup, CURLOPT_PROXY_CAINFO_BLOB, connection->roots);
}

static void set_identity(struct setup *setup, const struct connection *connection)
{
	const struct credentials *credentials = &connection->credentials;
	struct curl_slist *headers = prepend(setup, "Accept: application/json", NULL);
	headers = prepend(setup, arena_printf(setup->arena, "Host: %s", connection->server.authority),
	                  headers);
	for (size_t i = connection->impersonation.count; i > 0; i--)
		headers = prepend(setup, connection->impersonation.items[i - 1], headers);
	if (credentials->token)
		headers = prepend(
			setup, arena_printf(setup->arena, "Authorization: Bearer %s", credentials->token),
			headers);
	SET(setup, CURLOPT_HTTPHEADER, headers);
	SET(setup, CURLOPT_USERAGENT, "kubectl-mpijob");
	if (credentials->username) {
		SET(setup, CURLOPT_USERNAME, credentials->username);
		SET(setup, CURLOPT_PASSWORD, text_or(credentials->password, ""));
	}
	if (credentials->certificate) {
		set_pem(setup, CURLOPT_SSLCERT_BLOB, credentials->certificate);
		set_pem(setup, CURLOPT_SSLKEY_BLOB, credentials->key);
		/* Or OpenSSL would prompt for the password of an encrypted key. */
		SET(setup, CURLOPT_KEYPASSWD, "");
	}
}

static void set_limits(struct setup *setup, const struct connection *connection,
                       struct request_limits limits)
{
	double usual = limits.seconds > 0 ? limits.seconds : REQUEST_SECONDS;
	double seconds = connection->timeout > 0 ? connection->timeout : usual;
	SET(setup, CURLOPT_NOSIGNAL, 1L);
	SET(setup, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
	SET(setup, CURLOPT_TIMEOUT_MS, (long)(seconds * 1000) + 1);
	SET(setup, CURLOPT_LOW_SPEED_LIMIT, connection->timeout > 0 ? 0L : 1L);
	SET(setup, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
}

CURLcode transfer_prepare(struct transfer *transfer, const struct connection *connection,
                          const char *path, struct request_limits limits)
{
	transfer->most_bytes = limits.bytes ? limits.bytes : BODY_MAX_BYTES;
	transfer->handle = libcurl.easy_init();
	struct setup setup = {transfer->handle, &transfer->arena, CURLE_OK};
	SET(&setup, CURLOPT_HTTPGET, 1L);
	/* With a connection to each request, one that stalls holds up no other. */
	SET(&setup, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	/* Empty asks for what this libcurl can decode, which without zlib is not gzip. */
	SET(&setup, CURLOPT_ACCEPT_ENCODING, connection->compressed ? "" : NULL);
	SET(&setup, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
	SET(&setup, CURLOPT_ERRORBUFFER, transfer->error);
	SET(&setup, CURLOPT_WRITEFUNCTION, take_body);
	SET(&setup, CURLOPT_WRITEDATA, transfer);
	SET(&setup, CURLOPT_HEADERFUNCTION, take_header);
	SET(&setup, CURLOPT_HEADERDATA, transfer);
	set_address(&setup, connection, path);
	set_trust(&setup, connection);
	set_proxy(&setup, connection);
	set_identity(&setup, connection);
	set_limits(&setup, connection, limits);
	return setup.result;
}

void transfer_release(struct transfer *transfer)
{
	libcurl.easy_cleanup(transfer->handle);
	buffer_release(&transfer->body);
	arena_release(&transfer->arena);
	*transfer = (struct transfer){0};
}

#define CHECK_THE_NETWORK \
	"check your network or VPN, and the context: kubectl config current-context"
#define RENEW_THE_KUBECONFIG "get a new kubeconfig from the cluster's administrator"

/* The first row whose code matches, and whose `detail` is in libcurl's message, gives the words. */
static const struct {
	CURLcode code;
	const char *detail, *problem, *hint;
} explanations[] = {
	{CURLE_COULDNT_RESOLVE_HOST, "", "its name does not resolve", CHECK_THE_NETWORK},
	{CURLE_COULDNT_RESOLVE_PROXY, "", "the proxy's name does not resolve", CHECK_THE_NETWORK},
	{CURLE_COULDNT_CONNECT, "", "nothing accepts the connection", CHECK_THE_NETWORK},
	{CURLE_OPERATION_TIMEDOUT, "", "it did not answer in time",
     "check your network or VPN, or allow longer with --request-timeout"},
	{CURLE_PEER_FAILED_VERIFICATION, "expired", "its certificate has expired",
     "check this machine's clock, then tell the cluster's administrator"},
	{CURLE_PEER_FAILED_VERIFICATION, "host name", "its certificate is for another name",
     "set tls-server-name to a name that the certificate bears"},
	{CURLE_PEER_FAILED_VERIFICATION, "", "its certificate is not trusted",
     "set certificate-authority to the cluster's CA, or get a new kubeconfig"},
	{CURLE_SSL_CACERT_BADFILE, "", "the certificate authority is not valid", RENEW_THE_KUBECONFIG},
	{CURLE_SSL_CERTPROBLEM, "", "the client certificate or its key is not valid",
     RENEW_THE_KUBECONFIG},
	{CURLE_BAD_FUNCTION_ARGUMENT, "key", "the client certificate or its key is not valid",
     RENEW_THE_KUBECONFIG},
	{CURLE_SSL_CONNECT_ERROR, "", "the TLS handshake failed",
     "check that the address and port are the API server's"},
	{CURLE_RECV_ERROR, "alert", "it refused the client certificate", RENEW_THE_KUBECONFIG},
	{CURLE_RECV_ERROR, "CONNECT", "the proxy refused", "check the proxy's user and password"},
	{CURLE_WRITE_ERROR, "", "its reply is larger than 256 MiB",
     "check that the address and port are the API server's"},
	{CURLE_NOT_BUILT_IN, "", "this libcurl cannot take certificates from memory",
     "install libcurl 7.77 or newer, built with OpenSSL"},
	{CURLE_UNKNOWN_OPTION, "", "this libcurl is too old", "install libcurl 7.77 or newer"},
};

void transfer_explain(struct transfer *transfer, const struct connection *connection, CURLcode code,
                      struct failure *failure)
{
	const char *problem = libcurl.easy_strerror(code), *hint = CHECK_THE_NETWORK;
	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++) {
		if (explanations[i].code == code && strstr(transfer->error, explanations[i].detail)) {
			problem = explanations[i].problem;
			hint = explanations[i].hint;
			break;
		}
	}
	const struct url *proxy = &connection->proxy;
	fail(failure, "cannot reach \"%s\"%s%s: %s", connection->address,
	     proxy->host ? " through the proxy " : "", text_or(proxy->authority, ""), problem);
	fail_hint(failure, "%s", hint);
}
