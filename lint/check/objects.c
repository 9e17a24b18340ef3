#include "lint/check/objects.h"

#include "core/base/text.h"
#include "lint/check/context.h"
#include "lint/check/invisible_findings.h"
#include "lint/check/json_patch.h"
#include "lint/check/stand_ins.h"
#include "lint/check/trials.h"
#include "lint/files/kustomize.h"
#include "rules/catalog/catalog.h"
#include "rules/launch/rules.h"
#include "rules/schema/rules.h"

struct objects_check {
	struct arena *arena;
	const struct file_check *file;
	const struct piece *piece;
	struct outcome outcome;
	struct map reviewed; /* the objects that were checked, by address */
	bool has_repeats;
};

bool names_a_known_group(const struct tables *tables, const char *text, size_t length)
{
	const char *searched = NULL;
	EACH(table, tables->kinds) {
		if (!text_equal(table->group, searched) && find_text(text, text + length, table->group))
			return true;
		searched = table->group;
	}
	return false;
}

bool is_partial_object(const struct piece *piece, const struct node *root)
{
	return piece->is_partial || (piece->is_prose && !member_meant(root, "apiVersion")) ||
	       has_patch_directive(root);
}

/* A patch that has a target may give any name. */
static void open_up(struct node *root)
{
	struct node *name = (struct node *)node_find(root, "metadata.name");
	mark_partial(root);
	if (name && name->type < NODE_LIST)
		name->type = NODE_UNKNOWN;
}

static void check_object(struct objects_check *check, struct node *root)
{
	const struct file_check *file = check->file;
	const struct tables *tables = file->checker->tables;
	struct outcome *outcome = &check->outcome;
	bool is_partial = is_partial_object(check->piece, root);
	if (is_partial)
		open_up(root);
	if (root->type == NODE_LIST && check->piece->target &&
	    check_json_patch(check->arena, file->checker, check->piece->target, root,
	                     &outcome->findings)) {
		PUSH(check->arena, outcome->checked, root);
		return;
	}
	if (root->flags & (NODE_TEMPLATED | NODE_OPEN) && has_unknown_identity(root)) {
		PUSH(check->arena, outcome->others, root);
		return;
	}
	const struct setting *setting = &file->checker->setting;
	bool gets_stand_ins =
		root->flags & NODE_TEMPLATED && shape_of_object(tables, &setting->releases, root);
	struct review review =
		gets_stand_ins ? (struct review){.arena = check->arena, .setting = setting, .root = root}
					   : review_begin(check->arena, setting, root);
	bool is_known = check_schema(&review, tables) || (!is_partial && is_context(review.object));
	bool is_garbled = (is_known ? file->lines.count > 0 : file->is_ours) &&
	                  report_invisible_structure(&review, is_known);
	bool is_other = !is_known && !is_garbled;
	/* A job that has no table to check its fields against needs none for its launch. */
	if (!is_garbled && !is_partial && (is_known || review.job))
		review_despite_unknowns(&review, file->checker,
		                        is_known ? review_later_stages : check_launch);
	if (is_known && !is_garbled && file->lines.count && outcome->findings.count <= MOST_FINDINGS)
		report_invisible_text(&review, file->lines);
	if (is_other)
		PUSH(check->arena, outcome->others, root);
	else
		PUSH(check->arena, outcome->checked, root);
	if (check->has_repeats && is_known && !is_garbled)
		map_put_at(check->arena, &check->reviewed, root, root);
	EACH(finding, review.findings)
		PUSH(check->arena, outcome->findings, finding);
}

static void report_repeats(struct objects_check *check, const struct manifest *manifest)
{
	struct arena *arena = check->arena;
	EACH_AT(repeat, manifest->notes.repeats) {
		const struct node *owner = repeat->kept;
		while (owner && !map_get_at(&check->reviewed, owner))
			owner = owner->parent;
		if (!owner)
			continue;
		add_file_finding(arena, &check->outcome.findings, &rule_repeated_key, repeat->kept->key_at,
		                 arena_printf(arena,
		                              "\"%.80s\" is written twice, so the one on line %d is lost",
		                              repeat->kept->key, repeat->earlier.line),
		                 "merge the two, or remove one")
			->node = repeat->kept;
	}
}

/* What kubectl would not apply. An include between two objects may print the --- itself. */
static void report_dropped_text(struct objects_check *check, const struct manifest *manifest)
{
	finding_list *findings = &check->outcome.findings;
	struct position unread = manifest->notes.unread_at;
	if ((!manifest->appended.count && !unread.line) ||
	    !names_a_known_group(check->file->checker->tables, manifest->text, manifest->length))
		return;
	EACH(root, manifest->appended)
		if (!(root->flags & NODE_OPEN))
			add_file_finding(check->arena, findings, &rule_repeated_key, root->at,
			                 "a --- is missing before this line, so kubectl drops the object above",
			                 "put a --- line between the two");
	if (unread.line)
		add_file_finding(check->arena, findings, &rule_unread_document, unread,
		                 "kubectl ignores the text from here to the next ---",
		                 "put a --- line before it, or check its indentation");
}

struct outcome check_objects(struct arena *arena, const struct file_check *file,
                             const struct piece *piece, const struct manifest *manifest)
{
	struct objects_check check = {
		.arena = arena, .file = file, .piece = piece, .has_repeats = manifest->notes.repeats.count};
	EACH(root, manifest->objects)
		check_object(&check, root);
	report_repeats(&check, manifest);
	report_dropped_text(&check, manifest);
	return check.outcome;
}
