#include "kubectl-mpijob/explain/field_path.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "core/objects/kind.h"

enum { DEEPEST_SEARCH = 5 };

const struct shape *innermost_shape(const struct shape *shape)
{
	while (shape->element)
		shape = shape->element;
	return shape;
}

/* What a user types for the kind, the usual word first. */
static string_list kind_words(struct arena *arena, const struct kind_table *table)
{
	enum kind kind = kind_named(table->api_version, table->kind);
	string_list words = text_split(arena, kind == KIND_COUNT ? "" : kind_info(kind)->aliases, " ");
	char *singular = arena_strdup(arena, table->kind);
	for (char *letter = singular; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	string_list_add_once(arena, &words, singular);
	string_list_add_once(arena, &words, table->plural);
	return words;
}

/* The length of the prefix, if the path starts with it as whole steps; otherwise 0. */
static size_t steps_length(const char *path, const char *prefix)
{
	size_t length = strlen(prefix);
	return strncasecmp(path, prefix, length) == 0 && (!path[length] || path[length] == '.') ? length
	                                                                                        : 0;
}

/* The kind that the path starts with, with or without its group. `rest` gets what follows. */
static const struct kind_table *leading_kind(struct arena *arena, const char *path,
                                             const char *api_version, const char **rest)
{
	const struct kind_table *found = NULL;
	size_t longest = 0;
	EACH(table, builtin_tables()->kinds) {
		if (text_contains(api_version, "/") && !api_version_in_group(api_version, table->group))
			continue;
		string_list words = kind_words(arena, table);
		EACH(word, words) {
			size_t length =
				GREATER(steps_length(path, word),
			            steps_length(path, arena_printf(arena, "%s.%s", word, table->group)));
			found = length > longest ? table : found;
			longest = GREATER(length, longest);
		}
	}
	*rest = path + longest;
	return found;
}

static string_list all_kind_words(struct arena *arena)
{
	string_list words = {0};
	EACH(table, builtin_tables()->kinds)
		string_list_add_once(arena, &words, kind_words(arena, table).items[0]);
	return words;
}

bool is_field_path(struct arena *arena, const char *word)
{
	const char *rest;
	return !strchr(word, '/') && (strchr(word, '.') || leading_kind(arena, word, NULL, &rest));
}

static const char *extended(struct arena *arena, const char *path, const char *step)
{
	return arena_printf(arena, "%s%s%s", path, *path ? "." : "", step);
}

static bool take_step(struct arena *arena, struct field_path *path, const char *step)
{
	const struct field *field = shape_field(innermost_shape(path->shape), step);
	bool through_map = path->shape->type == SHAPE_MAP;
	/* Any word may be a map's key, but the keys of the replica specs are capitalised. */
	if (!field &&
	    (!through_map || (path->shape->element->record && !isupper((unsigned char)*step))))
		return false;
	if (through_map)
		path->general = extended(arena, path->general, "*");
	if (field)
		path->general = extended(arena, path->general, step);
	path->exact = extended(arena, path->exact, step);
	path->shape = field ? field->shape : path->shape->element;
	path->required = field && field->required;
	return true;
}

/* Returns the step that the table lacks, or NULL. Indexes such as [0] are passed over. */
static const char *follow(struct arena *arena, const struct kind_table *table, const char *steps,
                          struct field_path *path)
{
	*path = (struct field_path){.table = table, .shape = table->shape, .exact = "", .general = ""};
	string_list words = text_split(arena, steps, ".[]");
	EACH(step, words)
		if (step[strspn(step, "0123456789")] && !take_step(arena, path, step))
			return step;
	return NULL;
}

bool table_has_path(struct arena *arena, const struct kind_table *table,
                    const struct field_path *path)
{
	struct field_path other;
	/* An old CRD takes a pod template whole, without listing its fields. */
	return !follow(arena, table, path->exact, &other) ||
	       (other.shape->open && !other.shape->record->count);
}

/* The path to a field of that name exactly `depth` levels below the shape, or NULL. */
static const char *find_below(struct arena *arena, const struct shape *shape, const char *name,
                              int depth)
{
	const struct record *record = innermost_shape(shape)->record;
	for (size_t i = 0; record && i < record->count; i++) {
		const struct field *field = &record->items[i];
		const char *below = depth ? find_below(arena, field->shape, name, depth - 1) : NULL;
		if (below)
			return extended(arena, field->name, below);
		if (!depth && text_equal_ignoring_case(field->name, name))
			return field->name;
	}
	return NULL;
}

static bool refuse_step(struct arena *arena, const struct field_path *path, const char *typed_kind,
                        const char *step, struct failure *failure)
{
	const char *known = *path->exact ? extended(arena, typed_kind, path->exact) : typed_kind;
	fail(failure, "%s has no field \"%s\"", known, step);
	struct suggestion suggestion = {.typed = step};
	const struct record *record = innermost_shape(path->shape)->record;
	for (size_t i = 0; record && i < record->count; i++)
		suggestion_offer(&suggestion, record->items[i].name);
	if (suggestion.best)
		return fail_hint(failure, "did you mean %s.%s?", known, suggestion.best);
	for (int depth = 0; depth <= DEEPEST_SEARCH; depth++) {
		const char *below = find_below(arena, path->shape, step, depth);
		const char *elsewhere = find_below(arena, path->table->shape, step, depth);
		if (below || elsewhere)
			return fail_hint(failure, "did you mean %s.%s?", below ? known : typed_kind,
			                 below ? below : elsewhere);
	}
	return fail_hint(failure, "\"kubectl mpijob explain %s\" shows what it has", known);
}

static bool refuse_kind(struct arena *arena, const char *path, struct failure *failure)
{
	size_t length = strcspn(path, ".");
	struct suggestion suggestion = {.typed = arena_strndup(arena, path, length)};
	string_list words = all_kind_words(arena);
	EACH(word, words)
		suggestion_offer(&suggestion, word);
	fail(failure, "no field table has a kind \"%s\"", suggestion.typed);
	if (suggestion.best)
		return fail_hint(failure, "did you mean %s%s?", suggestion.best, path + length);
	return fail_hint(failure, "start with the kind, as in mpijob.spec, vcjob.spec or queue.spec");
}

/* The table in use if it has the path, and otherwise the newest that does. */
bool field_path_resolve(struct arena *arena, const struct field_request *request,
                        struct field_path *path, struct failure *failure)
{
	const struct tables *tables = builtin_tables();
	const char *rest, *wanted = request->api_version;
	const struct kind_table *kind = leading_kind(arena, request->path, wanted, &rest);
	if (!kind)
		return refuse_kind(arena, request->path, failure);
	string_list served = served_versions(arena, tables, request->releases, kind);
	const char *preferred = served.count ? served.items[0] : kind->api_version;
	if (wanted && !strchr(wanted, '/'))
		wanted = arena_printf(arena, "%s/%s", kind->group, wanted);
	struct table_choice choice = {0};
	choose_table(tables, request->releases, text_or(wanted, preferred), kind->kind, &choice);
	if (!choice.table) {
		fail(failure, "%s is not served as \"%s\"", kind->kind, text_or(wanted, preferred));
		return fail_hint(failure, "use %s, or name another release with --release", preferred);
	}
	const char *missing = follow(arena, choice.table, rest, path);
	struct field_path other;
	for (size_t i = tables->kinds.count; missing && i-- > 0;) {
		const struct kind_table *table = tables->kinds.items[i];
		if (text_equal(table->kind, kind->kind) && text_equal(table->group, kind->group) &&
		    (!wanted || text_equal(table->api_version, wanted)) &&
		    !follow(arena, table, rest, &other)) {
			*path = other;
			return true;
		}
	}
	const char *typed_kind = arena_strndup(arena, request->path, (size_t)(rest - request->path));
	return !missing || refuse_step(arena, path, typed_kind, missing, failure);
}

string_list field_path_completions(struct arena *arena, const char *prefix)
{
	static const struct releases newest;
	string_list paths = {0}, offered = {0};
	const char *dot = strrchr(prefix, '.');
	struct field_request request = {
		.path = arena_strndup(arena, prefix, dot ? (size_t)(dot - prefix) : 0),
		.releases = &newest};
	struct field_path path = {0};
	struct failure ignored;
	if (!dot) {
		string_list words = all_kind_words(arena);
		EACH(word, words)
			PUSH(arena, offered, arena_printf(arena, "%s.", word));
	} else if (field_path_resolve(arena, &request, &path, &ignored) && path.shape &&
	           innermost_shape(path.shape)->record) {
		EACH_AT(field, *innermost_shape(path.shape)->record)
			PUSH(arena, offered,
			     arena_printf(arena, "%s.%s%s", request.path, field->name,
			                  innermost_shape(field->shape)->record ? "." : ""));
	}
	EACH(candidate, offered)
		if (text_starts(candidate, prefix))
			PUSH(arena, paths, candidate);
	return paths;
}
