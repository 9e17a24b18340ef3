#include "kubectl-mpijob/cluster/net/libcurl.h"

#include <dlfcn.h>

#ifdef __APPLE__
#define LIBRARY "libcurl.4.dylib"
#else
#define LIBRARY "libcurl.so.4"
#endif

struct libcurl libcurl;

#define SYMBOL(name) {"curl_" #name, (void **)&libcurl.name},
static const struct {
	const char *name;
	void **function;
} symbols[] = {LIBCURL_FUNCTIONS(SYMBOL)};

bool libcurl_load(struct failure *failure)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
	bool loaded = library;
	for (size_t i = 0; loaded && i < ARRAY_SIZE(symbols); i++) {
		*symbols[i].function = dlsym(library, symbols[i].name);
		loaded = *symbols[i].function;
	}
	if (loaded && libcurl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
		return true;
	fail(failure, "cannot load libcurl: %s", loaded ? "it did not start" : dlerror());
	return fail_hint(failure, "install libcurl 7.77 or newer, or read files with --from");
}
