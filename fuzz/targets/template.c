/* A template, a script or a page through lint, and through --fix, which must spare its actions. */

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/manifest.h"
#include "fuzz/harness.h"
#include "lint/template/graft.h"

static action_list actions_in(struct arena *arena, const char *text, struct piece *piece)
{
	struct manifest decoded = manifest_decode(arena, text, strlen(text));
	*piece = (struct piece){.text = decoded.text, .length = decoded.length};
	return decoded.notes.fault.message ? (action_list){0} : actions_of(arena, piece);
}

static void require_same_trees(struct arena *arena, const struct mask *mask,
                               const struct mask *donor_mask)
{
	struct manifest donor = manifest_parse_decoded(arena, donor_mask->text, donor_mask->length);
	struct manifest whole = manifest_parse_decoded(arena, mask->text, mask->length), grafted;
	if (strpbrk(mask->text, "\r\x85\xA8\xA9") || strpbrk(donor_mask->text, "\r\x85\xA8\xA9") ||
	    !parse_by_grafting(arena, mask, donor_mask, &donor, &grafted))
		return;
	REQUIRE(!whole.notes.fault.message && whole.documents.count == grafted.documents.count);
	for (size_t i = 0; i < whole.documents.count; i++)
		REQUIRE(node_equal(whole.documents.items[i], grafted.documents.items[i]));
}

static void require_sound_masks(struct arena *arena, const char *text)
{
	struct piece piece;
	action_list actions = actions_in(arena, text, &piece);
	if (!actions.count)
		return;
	bool *taken = NEW_ARRAY(arena, bool, actions.count);
	for (size_t i = 0; i < actions.count; i++)
		taken[i] = actions.items[i].type == ACTION_IF;
	struct mask first = mask_of(arena, &piece, actions, taken);
	for (size_t i = 0; i < actions.count; i++)
		taken[i] = (piece.length >> i % 8) & 1;
	struct mask mask = mask_of(arena, &piece, actions, taken);
	require_same_trees(arena, &mask, &first);
	REQUIRE(count_line_breaks(mask.text, mask.text + mask.length) ==
	        count_line_breaks(piece.text, piece.text + piece.length));
}

static void require_same_actions(struct arena *arena, const char *text, const char *fixed)
{
	struct piece piece;
	action_list actions = actions_in(arena, text, &piece);
	EACH_AT(action, actions)
		if (action->line == action->last_line && !action->is_variable)
			REQUIRE(strstr(
				fixed, arena_strndup(arena, action->start, (size_t)(action->end - action->start))));
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	require_sound_masks(arena, text);
	/* The first byte picks the kind of file, so that an input keeps it as it grows. */
	const char *name = *text == '!'   ? "a.sh"
	                   : *text == '*' ? "a.md"
	                   : *text == '#' ? "a.tpl"
	                                  : "a.yaml";
	const char *path = fuzz_file_named(name, text, length);
	struct fuzz_result result = COMMAND(arena, "lint", "--no-config", "--fix", "-o", "json", path,
	                                    "--set", "N=2", "--set", "L=[a, {b: 1}]", "--set", "E=");
	REQUIRE(!*result.output || json_parse(arena, result.output, strlen(result.output)));
	const char *fixed = fuzz_read(arena, path);
	if (!text_equal(fixed, text))
		require_same_actions(arena, text, fixed);
}
