#ifndef CORE_PARTS_RESOURCES_H
#define CORE_PARTS_RESOURCES_H

/* Exact amounts by resource name. Values never change: each operation returns a new one. */

#include "core/base/quantity.h"
#include "core/parts/labels.h"

struct amount {
	const char *name;
	quantity value;
};

/* Sorted by name. */
typedef SPAN(struct amount) resources;

/* Members that are not quantities are left out. */
resources decode_resources(struct decoder *decoder, const struct node *map);

const struct amount *resources_find(resources amounts, const char *name);
/* Zero if it is absent. */
quantity resources_get(resources amounts, const char *name);
resources resources_of(struct arena *arena, const char *name, quantity value);
resources resources_add(struct arena *arena, resources a, resources b);
resources resources_max(struct arena *arena, resources a, resources b);
/* `a`, and from `b` the names that `a` lacks. */
resources resources_fill(struct arena *arena, resources a, resources b);
resources resources_times(struct arena *arena, resources amounts, int64_t factor);
/* "4 cpu, 16Gi memory and 2 nvidia.com/gpu" */
const char *resources_text(struct arena *arena, resources amounts);

/* A device-like name with its own domain, such as nvidia.com/gpu. */
bool resource_is_extended(const char *name);
/* A GPU or the like, or a slice of one, that is counted in whole devices. */
bool resource_is_accelerator(const char *name);

#endif
