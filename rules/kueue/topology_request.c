#include "rules/kueue/topology_request.h"

#include "core/base/text.h"
#include "core/document/json.h"

static void read_slicings(struct arena *arena, label_set annotations, bool reads_layers,
                          struct topology_request *request)
{
	const char *layers = reads_layers ? label_value(annotations, KUEUE_SLICE_LAYERS) : NULL;
	const struct node *list = layers ? json_parse(arena, layers, strlen(layers)) : NULL;
	EACH_CHILD(layer, list)
		PUSH(arena, request->slicings,
		     (struct slicing){text_or(node_text(layer, "topology"), ""),
		                      node_integer(node_get(layer, "size"), 0)});
	struct slicing only = {label_value(annotations, KUEUE_SLICE_TOPOLOGY), 0};
	text_to_integer(label_value(annotations, KUEUE_SLICE_SIZE), &only.size);
	if (only.level && !request->slicings.count)
		PUSH(arena, request->slicings, only);
}

const struct topology_request *topology_request_of(struct arena *arena, const struct role *role,
                                                   bool reads_layers)
{
	label_set annotations = role->annotations;
	const char *required = label_value(annotations, KUEUE_REQUIRED_TOPOLOGY),
			   *preferred = label_value(annotations, KUEUE_PREFERRED_TOPOLOGY);
	struct topology_request request = {.mode = required    ? TOPOLOGY_REQUIRED
	                                           : preferred ? TOPOLOGY_PREFERRED
	                                                       : TOPOLOGY_UNCONSTRAINED,
	                                   .level = required ? required : preferred,
	                                   .group = label_value(annotations, KUEUE_POD_SET_GROUP)};
	read_slicings(arena, annotations, reads_layers, &request);
	bool asks =
		request.level || request.slicings.count ||
		text_among(label_value(annotations, KUEUE_UNCONSTRAINED_TOPOLOGY), "true True TRUE t T 1");
	return asks ? arena_copy(arena, &request, sizeof(request)) : NULL;
}

bool are_grouped(const struct topology_request *a, const struct topology_request *b)
{
	return a && b && a->group && text_equal(a->group, b->group);
}

size_t level_index(const struct topology *topology, const char *level)
{
	size_t index = 0;
	while (index < topology->levels.count && !text_equal(topology->levels.items[index], level))
		index++;
	return index;
}

const char *missing_level(const struct topology_request *request, const struct topology *topology)
{
	if (request->level && !strings_have(topology->levels, request->level))
		return request->level;
	EACH_AT(slicing, request->slicings)
		if (!strings_have(topology->levels, slicing->level))
			return slicing->level;
	return NULL;
}

const char *misplaced_slice_level(const struct topology_request *request,
                                  const struct topology *topology)
{
	size_t highest = request->level ? level_index(topology, request->level) : 0;
	EACH_AT(slicing, request->slicings) {
		if (level_index(topology, slicing->level) < highest)
			return slicing->level;
		highest = level_index(topology, slicing->level) + 1;
	}
	return NULL;
}
