#include "rules/admission/priority.h"

#include "core/objects/kubernetes_objects.h"

int64_t priority_of_class(const struct snapshot *snapshot, const char *name)
{
	const struct object *named = snapshot_find(snapshot, KIND_PRIORITY_CLASS, NULL, name);
	if (named)
		return AS(priority_class, named)->value;
	EACH_OBJECT(priority_class, candidate, snapshot, KIND_PRIORITY_CLASS)
		if (candidate->global_default)
			return candidate->value;
	return 0;
}
