#include "lint/check/origins.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "lint/files/paths.h"

#define HELM_MARK "# Source: "
#define KUSTOMIZE_ANNOTATION "config.kubernetes.io/origin"

static const char *real_file(struct arena *arena, const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path_real(arena, path) : NULL;
}

/* Helm's path starts with the chart's name, which its folder need not have. */
static struct origin helm_origin(struct arena *arena, const struct input *input, const char *source)
{
	const char *slash = strchr(source, '/'), *folder = text_or(input->rendered_from, ".");
	const char *in_chart = path_join(arena, folder, slash ? slash + 1 : source);
	const char *real = input->rendered_from ? NULL : real_file(arena, source);
	if (real)
		return (struct origin){.name = source, .real_path = real};
	real = real_file(arena, in_chart);
	return (struct origin){.name = real ? path_tidy(arena, in_chart) : source, .real_path = real};
}

static void add_helm_origins(struct arena *arena, const struct input *input,
                             const struct piece *text, origin_list *origins)
{
	line_list lines = lines_of(arena, text->text, text->length);
	for (int number = 1; (size_t)number <= lines.count; number++) {
		const struct line *line = line_at(lines, number);
		if (!text_starts(line->start, HELM_MARK))
			continue;
		const char *path = line->start + strlen(HELM_MARK);
		struct origin origin =
			helm_origin(arena, input, arena_strndup(arena, path, (size_t)(line->end - path)));
		origin.first = number + 1;
		while ((size_t)number < lines.count &&
		       !text_starts(line_at(lines, number + 1)->start, "---"))
			number++;
		origin.last = number;
		/* A comment that people write names a web page or a paper. */
		if (file_type_of(origin.name).is_wanted && !strpbrk(origin.name, ": "))
			PUSH(arena, *origins, origin);
	}
}

static void add_kustomize_origin(struct arena *arena, const struct input *input,
                                 const struct node *root, origin_list *origins)
{
	const char *text =
		node_string(node_get(node_find(root, "metadata.annotations"), KUSTOMIZE_ANNOTATION));
	struct yaml_notes notes = {0};
	const struct node *fields =
		text ? yaml_tree_parse(arena, (struct yaml_text){.bytes = text, .length = strlen(text)},
	                           &notes)
			 : NULL;
	const char *path = text_or(node_text(fields, "path"), node_text(fields, "configuredIn"));
	if (!path)
		return;
	/* A remote base's address may hold a credential, so its path stands alone. */
	bool is_remote = node_get(fields, "repo");
	if (!is_remote)
		path = path_tidy(arena, path_join(arena, text_or(input->rendered_from, "."), path));
	PUSH(arena, *origins,
	     (struct origin){root->at.line, root->end.line, path,
	                     is_remote ? NULL : real_file(arena, path)});
}

origin_list origins_of(struct arena *arena, const struct input *input, reading_list readings)
{
	origin_list origins = {0};
	if (!input->is_stream || input->real_path || !readings.count ||
	    !readings.items[0].variants.count)
		return origins;
	const struct reading *file = readings.items;
	EACH(root, file->variants.items[0].manifest.documents)
		add_kustomize_origin(arena, input, root, &origins);
	if (!origins.count && strstr(file->template.piece.text, HELM_MARK))
		add_helm_origins(arena, input, &file->template.piece, &origins);
	return origins;
}

static int holds_line(const void *line, const void *element)
{
	const struct origin *origin = element;
	return *(const int *)line < origin->first ? -1 : *(const int *)line > origin->last;
}

const struct origin *origin_at(origin_list origins, int line)
{
	return origins.count
	           ? bsearch(&line, origins.items, origins.count, sizeof(*origins.items), holds_line)
	           : NULL;
}

static const document_list *documents_of(struct tracer *tracer, const struct origin *origin)
{
	struct arena *arena = tracer->arena;
	document_list *documents = map_get(&tracer->sources, origin->real_path);
	if (documents)
		return documents;
	documents = NEW(arena, document_list);
	map_put(arena, &tracer->sources, origin->real_path, documents);
	struct buffer contents = {0};
	struct failure ignored;
	size_t length =
		file_read(origin->real_path, MANIFEST_MAX_BYTES, &contents, &ignored) ? contents.length : 0;
	struct manifest decoded = manifest_decode(arena, buffer_finish(&contents, arena), length);
	struct input source = {.type = file_type_of(origin->real_path)};
	reading_list readings = {0};
	if (length)
		readings = read_pieces(arena, &source, &decoded, &(struct map){0});
	EACH_AT(reading, readings)
		EACH_AT(variant, reading->variants)
			EACH(root, variant->manifest.documents)
				PUSH(arena, *documents, root);
	return documents;
}

/* By its name; else by its place, if no other item can have come before it. */
static const struct node *same_item(const struct node *list, const struct node *item)
{
	const char *name = node_text(item, "name");
	const struct node *in_place = node_is(list, NODE_LIST) ? list->first : NULL;
	for (const struct node *before = item->parent->first; in_place && before != item;
	     before = before->next)
		in_place = in_place->next;
	if (in_place && text_equal(node_text(in_place, "name"), name) && name)
		return in_place;
	EACH_CHILD(other, name ? list : NULL)
		if (text_equal(node_text(other, "name"), name))
			return other;
	return node_text(in_place, "name") || node_count(list) != item->parent->count ? NULL : in_place;
}

struct match {
	const struct node *node;
	int depth;
	bool is_exact;
};

static struct match follow(const struct node *source, const struct node *rendered)
{
	if (!rendered->parent)
		return (struct match){source, 0, true};
	struct match above = follow(source, rendered->parent);
	const struct node *below = !above.is_exact ? NULL
	                           : rendered->key ? node_member(above.node, rendered->key)
	                                           : same_item(above.node, rendered);
	return (struct match){below ? below : above.node, above.depth + (below != NULL), below};
}

/* A template or a kustomization may add to the name. */
static int name_likeness(const struct node *source, const struct node *rendered)
{
	const char *written = node_text(source, "metadata.name");
	const char *name = node_text(rendered, "metadata.name");
	return text_equal(written, name) ? 2 : !written || text_contains(name, written);
}

static struct match best_match(const document_list *documents, const struct node *node)
{
	const struct node *root = node;
	while (root->parent)
		root = root->parent;
	struct match best = {0};
	int best_score = -1;
	EACH(source, *documents) {
		const char *kind = node_text(source, "kind");
		if (kind ? !text_equal(kind, node_text(root, "kind")) : !node_get(source, "kind"))
			continue;
		struct match match = follow(source, node);
		int score = (name_likeness(source, root) * (YAML_MAX_DEPTH + 1) + match.depth) * 2 +
		            (match.is_exact && text_equal(match.node->text, node->text));
		if (score > best_score) {
			best = match;
			best_score = score;
		}
	}
	return best;
}

void trace_finding(struct tracer *tracer, const struct origin *origin,
                   const struct finding *finding, struct diagnostic *diagnostic)
{
	const struct node *node = finding->node;
	struct match match = {0};
	if (node && origin->real_path)
		match = best_match(documents_of(tracer, origin), node);
	if (!match.node) {
		diagnostic->at.line -= origin->first - 1;
		diagnostic->end.line -= origin->first - 1;
		return;
	}
	const struct node *place = match.node;
	bool is_at_key = node->key && finding->at.column == node->key_at.column;
	if (place->key && (is_at_key || !match.is_exact)) {
		diagnostic->at = diagnostic->end = place->key_at;
		diagnostic->end.column += (int)strlen(place->key);
	} else {
		diagnostic->at = place->at;
		diagnostic->end = place->first ? (struct position){place->at.line + 1, 1} : place->end;
	}
	if (!match.is_exact)
		diagnostic->hint = arena_printf(tracer->arena, "%s (an include or a patch adds it here)",
		                                diagnostic->hint);
}
