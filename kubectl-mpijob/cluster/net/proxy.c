#include "kubectl-mpijob/cluster/net/proxy.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

struct address {
	unsigned char bytes[16];
	int64_t bits; /* 0 for a name */
};

static struct address parse_address(struct arena *arena, const char *host)
{
	struct address address = {0};
	host += *host == '[';
	host = arena_strndup(arena, host, strcspn(host, "]/"));
	if (inet_pton(AF_INET, host, address.bytes) == 1)
		address.bits = 32;
	else if (inet_pton(AF_INET6, host, address.bytes) == 1)
		address.bits = 128;
	return address;
}

static bool range_holds(struct arena *arena, const char *range, struct address address)
{
	struct address base = parse_address(arena, range);
	const char *slash = strchr(range, '/');
	int64_t bits = base.bits;
	if (base.bits != address.bits || (slash && !text_to_integer(slash + 1, &bits)) || bits < 0 ||
	    bits > base.bits)
		return false;
	for (int64_t bit = 0; bit < bits; bit++)
		if ((base.bytes[bit / 8] ^ address.bytes[bit / 8]) & (0x80 >> bit % 8))
			return false;
	return true;
}

/* "example.com" holds itself and what is below it; ".example.com" only what is below. */
static bool domain_holds(const char *domain, const char *host)
{
	domain += strncmp(domain, "*.", 2) == 0;
	size_t length = strlen(domain), host_length = strlen(host);
	if (!length || length > host_length)
		return false;
	const char *end = host + host_length - length;
	return text_equal_ignoring_case(end, domain) &&
	       (end == host || *domain == '.' || end[-1] == '.');
}

static bool entry_holds(struct arena *arena, const char *entry, const char *host, const char *port)
{
	const char *colon = strrchr(entry, ':');
	if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
		if (!text_equal(colon + 1, port))
			return false;
		entry = arena_strndup(arena, entry, (size_t)(colon - entry));
	}
	struct address address = parse_address(arena, host);
	return address.bits ? range_holds(arena, entry, address) : domain_holds(entry, host);
}

bool proxy_is_bypassed(struct arena *arena, const char *no_proxy, const char *host,
                       const char *port)
{
	string_list entries =
		text_split(arena, arena_printf(arena, "127.0.0.0/8,::1,%s", no_proxy), ",");
	EACH(entry, entries)
		if (text_equal(entry, "*") || entry_holds(arena, entry, host, port))
			return true;
	return text_equal(host, "localhost");
}

static const char *variable(const char *upper, const char *lower)
{
	return text_or(getenv(upper), text_or(getenv(lower), ""));
}

bool proxy_choose(struct arena *arena, const char *configured, const struct url *server,
                  struct url *proxy, struct failure *failure)
{
	const char *origin = "proxy-url", *text = configured;
	if (text_empty(configured)) {
		bool secure = text_equal(server->scheme, "https");
		origin = secure ? "HTTPS_PROXY" : "HTTP_PROXY";
		text = variable(origin, secure ? "https_proxy" : "http_proxy");
		if (!*text ||
		    proxy_is_bypassed(arena, variable("NO_PROXY", "no_proxy"), server->host, server->port))
			return true;
	}
	if (url_parse(arena, text, proxy) && text_among(proxy->scheme, "http https socks5 socks5h"))
		return true;
	/* It is not shown, since it may hold a password. */
	fail(failure, "%s is not an http, https or socks5 address", origin);
	return fail_hint(failure, "write it as http://HOST:PORT, with any password percent-encoded");
}
