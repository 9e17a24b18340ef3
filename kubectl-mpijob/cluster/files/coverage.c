#include "kubectl-mpijob/cluster/files/coverage.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/cluster/files/log_records.h"

enum { FORMAT_VERSION = 1 };

static const char *const extent_names[] = {
	[EXTENT_UNREAD] = "unread", [EXTENT_NAMESPACE] = "namespace", [EXTENT_ALL] = "all"};

static enum extent extent_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(extent_names); i++)
		if (text_equal(name, extent_names[i]))
			return (enum extent)i;
	return EXTENT_UNREAD;
}

static void read_kind(const struct node *key, enum kind kind, struct decoder *decoder,
                      struct shelf *shelf)
{
	const struct node *kinds = node_get(key, "kinds");
	const struct node *entry = node_get(kinds, kind_resource(decoder->scratch, kind));
	bool has_namespace = !text_empty(node_text(key, "namespace"));
	/* A kind that `kinds` leaves out is one that the release that saved the file did not know. */
	enum extent extent = kinds           ? extent_named(node_text(entry, "extent"))
	                     : has_namespace ? EXTENT_NAMESPACE
	                                     : EXTENT_ALL;
	if (extent == EXTENT_NAMESPACE && !(has_namespace && kind_info(kind)->namespaced))
		extent = EXTENT_UNREAD;
	if (extent >= shelf->extent) {
		shelf->extent = extent;
		shelf->why_unread = decode_text(decoder, entry, "reason");
	}
	if (node_is(node_get(entry, "served"), NODE_LIST))
		shelf->served = decode_strings(decoder, node_get(entry, "served"));
}

static bool is_readable(const struct node *key, const char *path, const struct snapshot *snapshot,
                        struct failure *failure)
{
	int64_t version = node_integer(node_get(key, "version"), 0);
	const char *namespace = node_text(key, "namespace");
	if (version > FORMAT_VERSION) {
		fail(failure, "\"%s\" is a version %" PRId64 " snapshot, and this release reads version %d",
		     path, version, FORMAT_VERSION);
		return fail_hint(failure, "upgrade kubectl-mpijob");
	}
	if (version < 1 || (node_get(key, "time") && !timestamp_parse(node_text(key, "time")))) {
		fail(failure, "\"%s\" has a \"snapshot\" key with no valid %s", path,
		     version < 1 ? "version" : "time");
		return fail_hint(failure, "save it again with --save");
	}
	if (!text_empty(namespace) && snapshot->namespace &&
	    !text_equal(namespace, snapshot->namespace)) {
		fail(failure, "\"%s\" is a snapshot of namespace \"%s\", and an earlier file of \"%s\"",
		     path, namespace, snapshot->namespace);
		return fail_hint(failure, "give them one at a time, or save one snapshot with -A");
	}
	return true;
}

bool coverage_read(const struct node *key, const char *path, struct snapshot *snapshot,
                   struct failure *failure)
{
	if (!is_readable(key, path, snapshot, failure))
		return false;
	struct arena scratch = {0};
	struct decoder decoder = {.pool = &snapshot->pool, .scratch = &scratch};
	int64_t time = timestamp_parse(node_text(key, "time"));
	snapshot->time = GREATER(snapshot->time, time);
	snapshot->namespace = text_or(decode_text(&decoder, key, "namespace"), snapshot->namespace);
	snapshot->assembled |= node_boolean(node_get(key, "assembled"), false);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		read_kind(key, kind, &decoder, &snapshot->shelves[kind]);
	log_records_read(node_get(key, "logs"), snapshot);
	arena_release(&scratch);
	return true;
}

static struct node *write_kind(struct arena *arena, const struct shelf *shelf)
{
	struct node *entry = node_new(arena, NODE_MAP);
	node_add(entry, "extent", node_new_string(arena, extent_names[shelf->extent]));
	if (shelf->why_unread)
		node_add(entry, "reason", node_new_string(arena, shelf->why_unread));
	if (shelf->served.items) {
		struct node *served = node_add(entry, "served", node_new(arena, NODE_LIST));
		EACH(version, shelf->served)
			node_add(served, NULL, node_new_string(arena, version));
	}
	return entry;
}

struct node *coverage_write(struct arena *arena, const struct snapshot *snapshot)
{
	struct node *key = node_new(arena, NODE_MAP);
	node_add(key, "version", node_new_integer(arena, FORMAT_VERSION));
	if (snapshot->time)
		node_add(key, "time", node_new_string(arena, timestamp_text(arena, snapshot->time)));
	if (snapshot->namespace)
		node_add(key, "namespace", node_new_string(arena, snapshot->namespace));
	if (snapshot->assembled)
		node_add(key, "assembled", node_new_boolean(arena, true));
	struct node *kinds = node_add(key, "kinds", node_new(arena, NODE_MAP));
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		node_add(kinds, kind_resource(arena, kind), write_kind(arena, &snapshot->shelves[kind]));
	if (snapshot->logs.count)
		node_add(key, "logs", log_records_write(arena, snapshot));
	return key;
}
