#include "kubectl-mpijob/cluster/save.h"

#include <sys/stat.h>

#include "core/component.h"
#include "core/file.h"
#include "core/json.h"
#include "core/kubernetes_objects.h"
#include "core/text.h"
#include "kubectl-mpijob/cluster/coverage.h"
#include "kubectl-mpijob/cluster/scrub.h"

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;
	return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

bool save_path_is_safe(const struct arguments *arguments, struct failure *failure)
{
	const char *path = option_value(arguments, "save");
	if (text_empty(path) || text_equal(path, "-")) {
		fail(failure, "--save needs a file, since the answer goes to standard output");
		return fail_hint(failure, "give a name, such as --save snapshot.json");
	}
	EACH_AT(given, arguments->given) {
		if (text_equal(given->option->value_name, "FILE") &&
		    !text_equal(given->option->name, "save") && is_same_file(given->value, path)) {
			fail(failure, "--save would replace \"%s\", which --%s reads", path,
			     given->option->name);
			return fail_hint(failure, "save it under another name");
		}
	}
	return true;
}

/* With only the keys that components load; NULL if there are none. */
static const char *config_map_text(struct arena *arena, const struct snapshot *snapshot,
                                   const struct config_map *map)
{
	struct node *data = NULL;
	EACH_OBJECT(deployment, deployment, snapshot, KIND_DEPLOYMENT) {
		if (!text_equal(deployment->config_map, map->meta.name) ||
		    !text_equal(deployment->meta.namespace, map->meta.namespace))
			continue;
		data = data ? data : node_new(arena, NODE_MAP);
		const char *text = label_value(map->data, deployment->config_key);
		if (text)
			node_set(data, deployment->config_key, node_new_string(arena, scrub(arena, text)));
	}
	if (!data)
		return NULL;
	struct node *object = node_new(arena, NODE_MAP);
	node_add(object, "apiVersion", node_new_string(arena, "v1"));
	node_add(object, "kind", node_new_string(arena, "ConfigMap"));
	struct node *metadata = node_add(object, "metadata", node_new(arena, NODE_MAP));
	node_add(metadata, "name", node_new_string(arena, map->meta.name));
	node_add(metadata, "namespace", node_new_string(arena, map->meta.namespace));
	node_add(object, "data", data);
	return json_text(arena, object);
}

bool save_snapshot(const struct intake *intake, const char *path, struct failure *failure)
{
	const struct snapshot *snapshot = intake->snapshot;
	struct arena scratch = {0};
	struct buffer out = {0};
	buffer_printf(&out, "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"snapshot\":%s,\"items\":[",
	              json_text(&scratch, coverage_write(&scratch, snapshot)));
	const char *separator = "\n";
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		EACH(object, snapshot->shelves[kind].objects) {
			const char *text = kind == KIND_CONFIG_MAP
			                       ? config_map_text(&scratch, snapshot, AS(config_map, object))
			                       : map_get_at(&intake->copies, object);
			if (!text)
				continue;
			buffer_add_text(&out, separator);
			buffer_add_text(&out, text);
			separator = ",\n";
		}
	}
	buffer_add_text(&out, "\n]}\n");
	bool saved = file_replace(path, out.data, out.length, failure);
	buffer_release(&out);
	arena_release(&scratch);
	return saved;
}
