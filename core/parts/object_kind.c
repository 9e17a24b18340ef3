#include "core/parts/object_kind.h"

#include <string.h>

#include "core/base/text.h"

const char *api_version_suffix(const char *api_version)
{
	const char *slash = api_version ? strrchr(api_version, '/') : NULL;
	return slash ? slash + 1 : text_or(api_version, "");
}

bool kind_matches(const struct kind_info *kind, const char *api_version, const char *name)
{
	if (!api_version || !text_equal(kind->name, name))
		return false;
	const char *slash = strchr(api_version, '/');
	size_t length = slash ? (size_t)(slash - api_version) : 0;
	return strlen(kind->group) == length && strncmp(kind->group, api_version, length) == 0;
}
