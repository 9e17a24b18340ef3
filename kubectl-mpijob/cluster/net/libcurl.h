#ifndef PLUGIN_CLUSTER_NET_LIBCURL_H
#define PLUGIN_CLUSTER_NET_LIBCURL_H

/*
 * libcurl is loaded on first use, and `lint` needs none. Linked in, it and the 30 libraries that it
 * brings make `lint` on one job take 11.9 ms in place of 3.6 (Debian 12, the median of 300 runs).
 */

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "core/base/failure.h"

/* clang-format off */
#define LIBCURL_FUNCTIONS(X) \
	X(global_init) X(free) X(getdate) X(easy_init) X(easy_cleanup) X(easy_setopt) \
	X(easy_getinfo) X(easy_strerror) X(easy_escape) X(multi_init) X(multi_cleanup) \
	X(multi_add_handle) X(multi_remove_handle) X(multi_perform) X(multi_poll) \
	X(multi_info_read) X(url) X(url_cleanup) X(url_set) X(url_get)
/* clang-format on */

#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *(name);
extern struct libcurl {
	LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
} libcurl;

/* Must have succeeded before `libcurl`, or anything in url.h, is used. */
bool libcurl_load(struct failure *failure);

#endif
