#include "kubectl-mpijob/cluster/net/url.h"

#include <string.h>

#include "core/base/text.h"
#include "kubectl-mpijob/cluster/net/libcurl.h"

static char *adopt(struct arena *arena, char *text)
{
	char *copy = arena_strdup(arena, text);
	libcurl.free(text);
	return copy;
}

static char *part(struct arena *arena, CURLU *handle, CURLUPart which, unsigned flags)
{
	char *text = NULL;
	return libcurl.url_get(handle, which, &text, flags) == CURLUE_OK ? adopt(arena, text) : NULL;
}

static const char *usual_port(const char *scheme)
{
	return text_equal(scheme, "https") ? "443" : text_equal(scheme, "http") ? "80" : "1080";
}

bool url_parse(struct arena *arena, const char *text, struct url *url)
{
	if (!text_contains(text, "://"))
		text = arena_printf(arena, "http://%s", text);
	CURLU *handle = libcurl.url();
	bool parsed = libcurl.url_set(handle, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == 0;
	char *path = part(arena, handle, CURLUPART_PATH, 0);
	const char *port = part(arena, handle, CURLUPART_PORT, 0);
	*url = (struct url){.scheme = part(arena, handle, CURLUPART_SCHEME, 0),
	                    .user = part(arena, handle, CURLUPART_USER, CURLU_URLDECODE),
	                    .password = part(arena, handle, CURLUPART_PASSWORD, CURLU_URLDECODE),
	                    .host = part(arena, handle, CURLUPART_HOST, 0),
	                    .path = path};
	libcurl.url_cleanup(handle);
	if (!parsed || !url->host || !path)
		return false;
	while (text_ends(path, "/"))
		path[strlen(path) - 1] = '\0';
	url->port = port ? port : usual_port(url->scheme);
	url->authority = port ? arena_printf(arena, "%s:%s", url->host, port) : url->host;
	return true;
}

const char *url_text(struct arena *arena, const struct url *url)
{
	return arena_printf(arena, "%s://%s%s", url->scheme, url->authority, url->path);
}

const char *url_escape(struct arena *arena, const char *text)
{
	return text_or(adopt(arena, libcurl.easy_escape(NULL, text, 0)), "");
}

bool url_is_segment(const char *name)
{
	return !text_empty(name) && !text_among(name, ". ..") && !strpbrk(name, "/%");
}
