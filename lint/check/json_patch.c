#include "lint/check/json_patch.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/document/yaml_tree.h"
#include "lint/template/unknowns.h"
#include "rules/schema/choice.h"
#include "rules/schema/rules.h"

static const char *unescaped(struct arena *arena, const char *step)
{
	struct buffer key = {0};
	for (; *step; step++) {
		if (*step == '~' && step[1])
			buffer_add_text(&key, *++step == '1' ? "/" : "~");
		else
			buffer_add_char(&key, *step);
	}
	return buffer_finish(&key, arena);
}

static bool is_index(const char *step)
{
	return text_equal(step, "-") || !step[strspn(step, "0123456789")];
}

/* Each key is at its own step of the path. NULL if the operation says too little. */
static struct node *object_of(struct arena *arena, const struct node *operation)
{
	const struct node *path = node_get(operation, "path"), *value = node_get(operation, "value");
	string_list steps = text_split(arena, node_string(path), "/");
	if (!steps.count || steps.count > YAML_MAX_DEPTH || is_index(steps.items[0]))
		return NULL;
	struct node *root = node_new(arena, NODE_MAP), *parent = root;
	struct position at = root->at = path->at;
	bool is_pinned = path->end.column == path->at.column;
	at.column += is_pinned ? 0 : 1 + !!(path->flags & NODE_QUOTED);
	for (size_t i = 0; i < steps.count; i++) {
		struct node *child =
			i + 1 < steps.count
				? node_new(arena, is_index(steps.items[i + 1]) ? NODE_LIST : NODE_MAP)
			: value ? node_copy(arena, value)
					: node_new(arena, NODE_UNKNOWN);
		child->key_at = at;
		if (!child->at.line)
			child->at = child->end = at;
		parent = node_add(
			parent, parent->type == NODE_MAP ? unescaped(arena, steps.items[i]) : NULL, child);
		at.column += is_pinned ? 0 : (int)utf8_length(steps.items[i]) + 1;
	}
	mark_partial(root);
	return root;
}

static finding_list check_as(struct arena *arena, const struct checker *checker,
                             const char *api_version, const char *kind,
                             const struct node *operations)
{
	finding_list findings = {0};
	EACH_CHILD(operation, operations) {
		struct node *root = object_of(arena, operation);
		if (!root || node_member(root, "apiVersion") || node_member(root, "kind"))
			continue;
		node_add_text(arena, root, "apiVersion", api_version);
		node_add_text(arena, root, "kind", kind);
		struct review review = {.arena = arena, .setting = &checker->setting, .root = root};
		check_schema(&review, checker->tables);
		EACH(finding, review.findings) {
			finding->repair.action = REPAIR_NONE;
			if (finding->at.line)
				PUSH(arena, findings, finding);
		}
	}
	return findings;
}

/* Where the target leaves the version open, the one that suits the patch best is taken. */
bool check_json_patch(struct arena *arena, const struct checker *checker, const struct node *target,
                      const struct node *operations, finding_list *findings)
{
	const char *kind = node_text(target, "kind"), *group = node_text(target, "group");
	const char *version = node_text(target, "version");
	string_list tried = {0};
	finding_list best = {0};
	/* Without a group, the name may be that of one of Kubernetes' own kinds. */
	if (!group && kind_named("batch/v1", kind) != KIND_COUNT)
		group = "batch";
	EACH(table, checker->tables->kinds) {
		struct table_choice choice;
		if (!text_equal(table->kind, kind) || (group && !text_equal(table->group, group)) ||
		    (version && !text_equal(api_version_suffix(table->api_version), version)) ||
		    string_list_has(tried, table->api_version) ||
		    !choose_table(checker->tables, &checker->setting.releases, table->api_version, kind,
		                  &choice) ||
		    !choice.table)
			continue;
		finding_list found = check_as(arena, checker, table->api_version, kind, operations);
		best = !tried.count || found.count <= best.count ? found : best;
		PUSH(arena, tried, table->api_version);
	}
	EACH(finding, best)
		PUSH(arena, *findings, finding);
	return tried.count;
}
