#include "lint/template/reading.h"

#include <string.h>

#include "core/base/text.h"
#include "core/objects/kind.h"
#include "lint/template/headings.h"

/* Such as a job in a here-document, in a CronJob's script, in a Markdown fence. */
enum { DEEPEST_PIECE = 5 };

struct reader {
	struct arena *arena;
	const struct map *values;
	reading_list readings;
};

bool is_plain_manifest(const struct input *input)
{
	return input->type.language == LANGUAGE_YAML && !input->type.is_template;
}

/* By what comes first: an object, or a here-document that holds one. */
static bool is_script(struct arena *arena, const struct piece *piece, piece_list here_documents)
{
	if (!here_documents.count)
		return false;
	heading_list headings = headings_of(arena, piece->text, piece->length);
	return headings.count &&
	       here_documents.items[0].lines_before < piece->lines_before + headings.items[0].line;
}

/* The strings of a job or a queue are its own business. */
static bool may_hold_manifests(const struct node *root)
{
	enum kind kind = kind_of(root);
	return kind == KIND_COUNT || !kind_info(kind)->custom;
}

/* A string that is outside the conditions is in every variant. */
static void drop_repeated_pieces(struct arena *arena, piece_list *pieces)
{
	struct map seen = {0};
	size_t kept = 0;
	EACH_AT(piece, *pieces) {
		const char *place = arena_printf(arena, "%d %d %d", piece->lines_before, piece->pin.line,
		                                 piece->pin.column);
		if (!map_get(&seen, place))
			pieces->items[kept++] = *piece;
		map_put(arena, &seen, place, place);
	}
	pieces->count = kept;
}

static void read_yaml(struct arena *arena, struct reading *reading)
{
	struct template *template = &reading->template;
	line_list lines = {0};
	template->actions = actions_of(arena, &template->piece);
	reading->variants = covering_variants(arena, template, &reading->has_all_branches);
	add_definitions(arena, &template->piece, template->actions, &reading->inner);
	EACH_AT(variant, reading->variants)
		EACH(root, variant->manifest.objects)
			if (may_hold_manifests(root))
				add_strings(arena, &template->piece, &lines, root, &reading->inner);
	if (reading->variants.count > 1)
		drop_repeated_pieces(arena, &reading->inner);
}

static void read_piece(struct reader *reader, struct piece piece)
{
	struct arena *arena = reader->arena;
	struct reading reading = {.template = {.piece = piece, .values = reader->values}};
	if (piece.language == LANGUAGE_MARKDOWN)
		add_fences(arena, &piece, &reading.inner);
	else if (piece.language == LANGUAGE_SCRIPT || piece.is_unfinished)
		add_here_documents(arena, &piece, &reading.inner);
	if (piece.language == LANGUAGE_YAML && !is_script(arena, &piece, reading.inner)) {
		reading.inner.count = 0;
		if (!piece.depth || piece.is_manifest || starts_as_manifest(arena, &piece))
			read_yaml(arena, &reading);
	}
	if (piece.depth == DEEPEST_PIECE)
		reading.inner.count = 0;
	PUSH(arena, reader->readings, reading);
	EACH_AT(inner, reading.inner)
		read_piece(reader, *inner);
}

reading_list read_pieces(struct arena *arena, const struct input *input,
                         const struct manifest *decoded, const struct map *values)
{
	struct reader reader = {.arena = arena, .values = values};
	struct piece file = {.text = decoded->text,
	                     .length = decoded->length,
	                     .language = input->type.language,
	                     .target = input->patch_target,
	                     .is_manifest = input->type.says_yaml,
	                     .is_partial = input->is_patch,
	                     .is_unfinished = input->type.is_template,
	                     .is_prose = input->type.language == LANGUAGE_MARKDOWN};
	if (!input->type.is_wanted && text_starts(file.text, "#!/"))
		file.language = LANGUAGE_SCRIPT;
	if (!decoded->notes.fault.message &&
	    (is_plain_manifest(input) || strstr(file.text, "kind") || strstr(file.text, "apiVersion")))
		read_piece(&reader, file);
	return reader.readings;
}
