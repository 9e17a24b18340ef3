#include "lint/files/config.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/manifest.h"
#include "rules/catalog/catalog.h"

#define CONFIG_VERSION "1"

struct reader {
	struct arena *arena;
	struct lint_config *config;
	const char *folder;
	struct failure *failure;
	const struct node *current; /* where a failure is reported */
};

const char *config_find(struct arena *arena, const char *start)
{
	const char *real = path_real(arena, start);
	for (const char *folder = start; real; folder = path_join(arena, folder, "..")) {
		const char *path = path_join(arena, folder, CONFIG_FILE_NAME);
		if (path_exists(path))
			return path;
		if (text_equal(real, "/") || path_exists(path_join(arena, folder, ".git")))
			break;
		real = path_folder(arena, real);
	}
	return NULL;
}

/* The position of the word among the choices, or -1 with a failure that suggests one. */
static int choose(const char *what, const char *word, const char *choices, struct failure *failure)
{
	struct arena scratch = {0};
	string_list words = text_split(&scratch, choices, " ");
	struct suggestion suggestion = {.typed = word};
	int chosen = (int)words.count;
	while (--chosen >= 0 && !text_equal(words.items[chosen], word))
		suggestion_offer(&suggestion, words.items[chosen]);
	if (chosen < 0) {
		fail(failure, "unknown %s \"%s\"", what, text_or(word, ""));
		if (suggestion.best)
			fail_hint(failure, "did you mean \"%s\"?", suggestion.best);
		else
			fail_hint(failure, "use %s", text_join(&scratch, words, " or ", words.count));
	}
	arena_release(&scratch);
	return chosen;
}

bool config_set_gang_scheduler(struct lint_config *config, const char *name,
                               struct failure *failure)
{
	static const enum gang_scheduler named[] = {GANG_OFF, GANG_VOLCANO, GANG_COSCHEDULING};
	int chosen = choose("gang scheduler", name, GANG_SCHEDULER_NAMES, failure);
	if (chosen >= 0)
		config->gang_scheduler = named[chosen];
	return chosen >= 0;
}

const char *rule_id_like(const char *typed)
{
	struct arena scratch = {0};
	struct suggestion suggestion = {.typed = typed};
	rule_list rules = catalog_rules(&scratch);
	EACH(rule, rules)
		suggestion_offer(&suggestion, rule->id);
	arena_release(&scratch);
	return suggestion.best;
}

static bool add_level(struct arena *arena, struct lint_config *config, const struct rule *rule,
                      const char *level, struct failure *failure)
{
	int chosen = choose("severity", level, "note warning error off", failure);
	if (chosen >= 0)
		PUSH(arena, config->levels,
		     (struct rule_level){.rule = rule,
		                         .off = chosen > SEVERITY_ERROR,
		                         .severity = (enum severity)LESSER(chosen, SEVERITY_ERROR)});
	return chosen >= 0;
}

bool config_set_level(struct arena *arena, struct lint_config *config, const char *rule_id,
                      const char *level, struct failure *failure)
{
	const struct rule *rule = catalog_find(rule_id);
	if (!rule) {
		const char *meant = rule_id_like(rule_id);
		fail(failure, "no rule is named \"%s\"", rule_id);
		return meant ? fail_hint(failure, "did you mean \"%s\"?", meant)
		             : fail_hint(failure, "\"kubectl mpijob explain rules\" lists them");
	}
	return add_level(arena, config, rule, level, failure);
}

static bool any_matches(pattern_list patterns, const char *real)
{
	EACH_AT(pattern, patterns)
		if (path_matches(pattern, real))
			return true;
	return false;
}

bool config_adjust(const struct lint_config *config, const char *real, struct finding *finding)
{
	bool is_off = false;
	EACH_AT(level, config->levels) {
		if ((level->rule && level->rule != finding->rule) ||
		    (level->paths.count && !any_matches(level->paths, real)))
			continue;
		is_off = level->off || (is_off && !level->rule);
		finding->severity =
			level->rule ? level->severity : LESSER(finding->severity, level->severity);
	}
	return !is_off;
}

static struct path_pattern pattern_in(struct arena *arena, const char *folder, const char *text)
{
	return (struct path_pattern){text_or(path_real(arena, folder), "/"), text};
}

void config_exclude(struct arena *arena, struct lint_config *config, const char *folder,
                    const char *pattern)
{
	PUSH(arena, config->exclusions, pattern_in(arena, folder, pattern));
}

bool config_excludes(const struct lint_config *config, const char *real)
{
	return any_matches(config->exclusions, real);
}

static bool expect(struct reader *reader, const struct node *node, enum node_type type,
                   const char *example)
{
	reader->current = node;
	if (node->type == type)
		return true;
	fail(reader->failure, "expected %s, but found %s", node_type_name(type),
	     node_type_name(node->type));
	return fail_hint(reader->failure, "write it as %s", example);
}

static bool read_version(struct reader *reader, const struct node *node)
{
	if (text_equal(node->text, CONFIG_VERSION))
		return true;
	if (!expect(reader, node, NODE_INT, "version: " CONFIG_VERSION))
		return false;
	fail(reader->failure, "this release reads version %s of the file, not %s", CONFIG_VERSION,
	     node->text);
	return fail_hint(reader->failure, "upgrade kubectl-mpijob, or write version: 1");
}

/* Scalars are taken as they were written, since YAML reads 1.10 as 1.1 and off as false. */
static bool read_releases(struct reader *reader, const struct node *node)
{
	if (!expect(reader, node, NODE_MAP, "releases: {volcano: v1.12.2}"))
		return false;
	EACH_CHILD(member, node) {
		reader->current = member;
		if (!release_choose(&reader->config->releases, member->key, member->text, reader->failure))
			return false;
	}
	return true;
}

static bool read_gang_scheduler(struct reader *reader, const struct node *node)
{
	return config_set_gang_scheduler(reader->config, node->text, reader->failure);
}

static bool read_strict(struct reader *reader, const struct node *node)
{
	reader->config->strict = node_boolean(node, false);
	return expect(reader, node, NODE_BOOL, "strict: true");
}

static const char *level_of(const struct node *node)
{
	return node_boolean(node, true) ? node->text : "off";
}

static bool read_severities(struct reader *reader, const struct node *node)
{
	if (!expect(reader, node, NODE_MAP, "severities: {repeated-key: error}"))
		return false;
	EACH_CHILD(member, node) {
		reader->current = member;
		if (!config_set_level(reader->arena, reader->config, member->key, level_of(member),
		                      reader->failure))
			return false;
	}
	return true;
}

/* One path may stand for a list of one. */
static bool read_texts(struct reader *reader, const struct node *node, string_list *texts)
{
	const char *example = arena_printf(reader->arena, "%s: [PATH, PATH]", node->key);
	if (node->type == NODE_STRING)
		PUSH(reader->arena, *texts, node->text);
	else if (!expect(reader, node, NODE_LIST, example))
		return false;
	EACH_CHILD(item, node) {
		if (text_empty(item->text) && !expect(reader, item, NODE_STRING, example))
			return false;
		PUSH(reader->arena, *texts, item->text);
	}
	return true;
}

static bool read_exclude(struct reader *reader, const struct node *node)
{
	string_list patterns = {0};
	bool read = read_texts(reader, node, &patterns);
	EACH(pattern, patterns)
		config_exclude(reader->arena, reader->config, reader->folder, pattern);
	return read;
}

static bool read_paths(struct reader *reader, const struct node *node)
{
	string_list names = {0};
	string_list *paths =
		text_equal(node->key, "crds") ? &reader->config->crd_paths : &reader->config->context_paths;
	if (!read_texts(reader, node, &names))
		return false;
	EACH(name, names) {
		const char *path = path_join(reader->arena, reader->folder, name);
		if (!path_exists(path)) {
			reader->current = node;
			fail(reader->failure, "\"%s\" does not exist", name);
			return fail_hint(reader->failure, "paths start from the folder of this file");
		}
		PUSH(reader->arena, *paths, path);
	}
	return true;
}

static bool read_baseline(struct reader *reader, const struct node *node)
{
	if (!expect(reader, node, NODE_STRING, "baseline: .mpijob-baseline.json"))
		return false;
	reader->config->baseline = path_join(reader->arena, reader->folder, node->text);
	return true;
}

#define OVERRIDE_EXAMPLE "overrides: [{paths: [examples], severities: {repeated-key: off}}]"

static bool read_override(struct reader *reader, const struct node *item)
{
	struct lint_config *config = reader->config;
	const struct node *paths = node_get(item, "paths"), *ceiling = node_get(item, "atMost");
	const struct node *severities = node_get(item, "severities");
	if (!expect(reader, item, NODE_MAP, OVERRIDE_EXAMPLE))
		return false;
	EACH_CHILD(member, item) {
		reader->current = member;
		if (choose("setting", member->key, "paths atMost severities", reader->failure) < 0)
			return false;
	}
	string_list texts = {0};
	if (paths && !read_texts(reader, paths, &texts))
		return false;
	reader->current = texts.count && ceiling ? ceiling : item;
	if (!texts.count) {
		fail(reader->failure, "the override names no paths");
		return fail_hint(reader->failure, "write it as " OVERRIDE_EXAMPLE);
	}
	size_t first = config->levels.count;
	if ((ceiling && !add_level(reader->arena, config, NULL, level_of(ceiling), reader->failure)) ||
	    (severities && !read_severities(reader, severities)))
		return false;
	pattern_list patterns = {0};
	EACH(text, texts)
		PUSH(reader->arena, patterns, pattern_in(reader->arena, reader->folder, text));
	for (size_t i = first; i < config->levels.count; i++)
		config->levels.items[i].paths = patterns;
	return true;
}

static bool read_overrides(struct reader *reader, const struct node *node)
{
	if (!expect(reader, node, NODE_LIST, OVERRIDE_EXAMPLE))
		return false;
	EACH_CHILD(item, node)
		if (!read_override(reader, item))
			return false;
	return true;
}

static bool read_settings(struct reader *reader, const struct node *root)
{
	static const char keys[] =
		"version releases gangScheduler strict severities exclude context crds baseline overrides";
	static bool (*const readers[])(struct reader *, const struct node *) = {
		read_version, read_releases, read_gang_scheduler, read_strict,   read_severities,
		read_exclude, read_paths,    read_paths,          read_baseline, NULL};
	const struct node *version = node_get(root, "version");
	if (!expect(reader, root, NODE_MAP, "lines of KEY: VALUE") ||
	    (version && !read_version(reader, version)))
		return false;
	EACH_CHILD(member, root) {
		reader->current = member;
		int key = choose("setting", member->key, keys, reader->failure);
		if (key < 0 || (member->type != NODE_NULL && readers[key] && !readers[key](reader, member)))
			return false;
	}
	/* Last, wherever they are written, so that they override the severities. */
	return !node_get(root, "overrides") || read_overrides(reader, node_get(root, "overrides"));
}

static bool read_manifest(struct reader *reader, const struct manifest *manifest)
{
	if (manifest->notes.repeats.count) {
		reader->current = manifest->notes.repeats.items[0].kept;
		fail(reader->failure, "\"%s\" is written twice", reader->current->key);
		return fail_hint(reader->failure, "merge it with the one on line %d",
		                 manifest->notes.repeats.items[0].earlier.line);
	}
	if (manifest->documents.count > 1) {
		reader->current = manifest->documents.items[1];
		fail(reader->failure, "a second document starts here");
		return fail_hint(reader->failure, "remove the --- line");
	}
	return !manifest->documents.count || read_settings(reader, manifest->documents.items[0]);
}

bool config_load(struct arena *arena, const char *path, struct lint_config *config,
                 struct failure *failure)
{
	struct manifest manifest;
	struct failure inner = {0};
	struct reader reader = {arena, config, path_folder(arena, path), &inner, NULL};
	if (!manifest_load(arena, path, &manifest, failure))
		return false;
	if (read_manifest(&reader, &manifest))
		return true;
	struct position at = reader.current->key ? reader.current->key_at : reader.current->at;
	fail(failure, "%s:%d:%d: %s", path, at.line, at.column, inner.message);
	return fail_hint(failure, "%s", inner.hint);
}
