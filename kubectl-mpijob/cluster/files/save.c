#include "kubectl-mpijob/cluster/files/save.h"

#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/cluster/files/config_files.h"
#include "kubectl-mpijob/cluster/files/coverage.h"
#include "kubectl-mpijob/cluster/files/withhold.h"
#include "rules/simulation/job_review.h"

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

/* NULL for an object that is left out. */
static struct node *copy_of(struct arena *arena, const struct intake *intake,
                            const struct object *object)
{
	if (object->kind == KIND_CONFIG_MAP)
		return redact_config_map(arena, intake->snapshot, AS(config_map, object));
	const char *text = map_get_at(&intake->copies, object);
	return text ? json_parse(arena, text, strlen(text)) : NULL;
}

static void gather_mentions(const struct intake *intake, struct mentions *mentions)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		EACH(object, intake->snapshot->shelves[kind].objects) {
			struct arena scratch = {0};
			mentions_add(mentions, copy_of(&scratch, intake, object));
			arena_release(&scratch);
		}
	}
}

static void record_launch_rules(struct arena *arena, const struct snapshot *snapshot,
                                const struct job *job, struct node *copy)
{
	const char *ids = saved_launch_rules(arena, snapshot, job);
	struct node *metadata = (struct node *)node_get(copy, "metadata");
	struct node *annotations = (struct node *)node_get(metadata, "annotations");
	if (!annotations && metadata && *ids)
		annotations = node_add(metadata, "annotations", node_new(arena, NODE_MAP));
	if (node_is(annotations, NODE_MAP))
		node_set(annotations, SAVED_FLAWS_ANNOTATION, *ids ? node_new_string(arena, ids) : NULL);
}

static void write_items(struct buffer *out, const struct intake *intake,
                        const struct mentions *mentions)
{
	const char *separator = "\n";
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		EACH(object, intake->snapshot->shelves[kind].objects) {
			struct arena scratch = {0};
			struct node *copy = copy_of(&scratch, intake, object);
			if (copy) {
				withhold(&scratch, mentions, copy);
				if (kind_is_job(kind))
					record_launch_rules(&scratch, intake->snapshot, AS(job, object), copy);
				buffer_add_text(out, separator);
				json_write(out, copy, JSON_COMPACT);
				separator = ",\n";
			}
			arena_release(&scratch);
		}
	}
}

bool save_snapshot(const struct intake *intake, const char *path, struct failure *failure)
{
	struct arena arena = {0};
	struct mentions mentions = {.arena = &arena};
	struct buffer out = {0};
	gather_mentions(intake, &mentions);
	buffer_printf(&out, "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"snapshot\":%s,\"items\":[",
	              json_text(&arena, coverage_write(&arena, intake->snapshot)));
	write_items(&out, intake, &mentions);
	buffer_add_text(&out, "\n]}\n");
	bool saved = file_replace(path, out.data, out.length, failure);
	buffer_release(&out);
	arena_release(&arena);
	return saved;
}
