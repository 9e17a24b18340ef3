#include "core/parts/resources.h"

#include <string.h>

#include "core/base/text.h"

typedef LIST(struct amount) amount_list;
enum combination { COMBINE_SUM, COMBINE_LARGER, COMBINE_FIRST };

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct amount *)a)->name, ((const struct amount *)b)->name);
}

resources decode_resources(struct decoder *decoder, const struct node *map)
{
	amount_list found = {0};
	resources amounts = {0};
	if (!node_is(map, NODE_MAP))
		return amounts;
	EACH_CHILD(member, map) {
		quantity value;
		if (quantity_of_node(member, &value))
			PUSH(decoder->scratch, found,
			     (struct amount){pool_text(decoder->pool, member->key), value});
	}
	SORT(found, by_name);
	POOL_LIST(decoder->pool, amounts, found);
	return amounts;
}

const struct amount *resources_find(resources amounts, const char *name)
{
	for (size_t low = 0, high = name ? amounts.count : 0; low < high;) {
		size_t middle = (low + high) / 2;
		int order = strcmp(name, amounts.items[middle].name);
		if (!order)
			return &amounts.items[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

quantity resources_get(resources amounts, const char *name)
{
	const struct amount *amount = resources_find(amounts, name);
	return amount ? amount->value : 0;
}

resources resources_of(struct arena *arena, const char *name, quantity value)
{
	return (resources){arena_copy(arena, &(struct amount){name, value}, sizeof(struct amount)), 1};
}

static resources combine(struct arena *arena, resources a, resources b, enum combination how)
{
	if (!b.count || !a.count)
		return b.count || !a.items ? b : a;
	struct amount *merged = NEW_ARRAY(arena, struct amount, a.count + b.count);
	size_t count = 0;
	for (size_t i = 0, j = 0; i < a.count || j < b.count; count++) {
		int order = i == a.count ? 1 : j == b.count ? -1 : by_name(&a.items[i], &b.items[j]);
		merged[count] = order <= 0 ? a.items[i] : b.items[j];
		if (!order && how == COMBINE_SUM)
			merged[count].value += b.items[j].value;
		else if (!order && how == COMBINE_LARGER)
			merged[count].value = GREATER(a.items[i].value, b.items[j].value);
		i += order <= 0;
		j += order >= 0;
	}
	return (resources){merged, count};
}

resources resources_add(struct arena *arena, resources a, resources b)
{
	return combine(arena, a, b, COMBINE_SUM);
}

resources resources_max(struct arena *arena, resources a, resources b)
{
	return combine(arena, a, b, COMBINE_LARGER);
}

resources resources_fill(struct arena *arena, resources a, resources b)
{
	return combine(arena, a, b, COMBINE_FIRST);
}

resources resources_times(struct arena *arena, resources amounts, int64_t factor)
{
	/* Far past any real total, and far from overflow. */
	const quantity ceiling = (quantity)1 << 100;
	struct amount *scaled = arena_copy(arena, amounts.items, amounts.count * sizeof(*scaled));
	for (size_t i = 0; i < amounts.count; i++) {
		double estimate = (double)scaled[i].value * (double)factor;
		bool huge = estimate > (double)ceiling || estimate < -(double)ceiling;
		scaled[i].value = huge ? (estimate > 0 ? ceiling : -ceiling) : scaled[i].value * factor;
	}
	return (resources){scaled, amounts.count};
}

const char *resources_text(struct arena *arena, resources amounts)
{
	string_list parts = {0};
	EACH_AT(amount, amounts)
		PUSH(arena, parts,
		     arena_printf(arena, "%s %s", quantity_text(arena, amount->name, amount->value),
		                  amount->name));
	return parts.count ? text_join(arena, parts, " and ", parts.count) : "nothing";
}

bool resource_is_accelerator(const char *name)
{
	const char *slash = strchr(name, '/');
	return resource_is_extended(name) &&
	       (text_among(slash + 1,
	                   "gpu gpu.shared vgpu-number tpu neuron neuroncore gaudi i915 xe") ||
	        text_starts(slash + 1, "mig-") || text_starts(slash + 1, "Ascend"));
}

bool resource_is_extended(const char *name)
{
	return name && strchr(name, '/') && !text_contains(name, "kubernetes.io/") &&
	       !text_starts(name, "requests.");
}
