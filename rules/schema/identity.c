/* An apiVersion and kind that name nothing the API server has. */

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "rules/schema/walk.h"

/* Kinds whose names other projects use as well, beside the jobs that have a title for that. */
static const char common_kinds[] = "Queue PodGroup Workload Topology Cohort";
/* Real groups that are a letter or two from a known one. */
static const char other_groups[] = "scheduling.k8s.io";

enum likeness { UNLIKE, NEAR, SAME };

static bool is_near(const char *typed, const char *word)
{
	struct suggestion suggestion = {.typed = typed};
	suggestion_offer(&suggestion, word);
	return suggestion.best;
}

/* Each release has a table of the kind, and comparing two spellings is slow. */
static bool is_near_kind(struct arena *arena, struct map *compared, const char *typed,
                         const char *kind)
{
	static const bool answers[] = {false, true};
	const bool *answer = map_get(compared, kind);
	if (!answer) {
		answer = &answers[is_near(typed, kind)];
		map_put(arena, compared, kind, answer);
	}
	return *answer;
}

static enum likeness kind_likeness(struct arena *arena, struct map *compared, const char *kind,
                                   const struct kind_table *table)
{
	if (text_equal(kind, table->kind))
		return SAME;
	bool renamed =
		text_starts(kind, "Volcano") && text_equal(kind + strlen("Volcano"), table->kind);
	/* Every alias is in lower case. */
	enum kind meant =
		islower((unsigned char)*kind) ? kind_named(table->api_version, table->kind) : KIND_COUNT;
	bool alias = meant != KIND_COUNT && text_among(kind, text_or(kind_info(meant)->aliases, ""));
	return renamed || alias || is_near_kind(arena, compared, kind, table->kind) ? NEAR : UNLIKE;
}

static enum likeness group_likeness(const struct review *review, const char *api_version,
                                    const struct kind_table *table)
{
	if (api_version_in_group(api_version, table->group))
		return SAME;
	const struct job_type *type = job_type_named(table->api_version, table->kind);
	bool has_its_roles =
		type && type->role_list && node_get(node_get(review->root, "spec"), type->role_list);
	bool is_common = type ? type->kind.title != NULL : text_among(table->kind, common_kinds);
	if (!api_version || !strchr(api_version, '/'))
		return has_its_roles || !is_common || text_contains(api_version, table->group) ||
		               (!type && text_starts(api_version, "v1"))
		           ? NEAR
		           : UNLIKE;
	const char *group = arena_strndup(review->arena, api_version, strcspn(api_version, "/"));
	static const char *const makers[] = {"kubeflow", "volcano", "kueue"};
	for (size_t i = 0; i < ARRAY_SIZE(makers); i++)
		if (text_contains(group, makers[i]) && text_contains(table->group, makers[i]))
			return NEAR;
	bool misspelt = is_near(group, table->group) && !text_among(group, other_groups);
	return misspelt || (has_its_roles && job_type_named(api_version, table->kind)) ? NEAR : UNLIKE;
}

/* With no kind, the one whose fields the spec uses most. */
static size_t shared_fields(const struct node *root, const struct kind_table *table)
{
	size_t shared = 0;
	EACH_CHILD(member, node_get(root, "spec"))
		shared += shape_field(shape_child(table->shape, "spec"), member->key) != NULL;
	return shared;
}

static const struct kind_table *likeliest_table(const struct review *review,
                                                const struct tables *tables,
                                                const char *api_version, const char *kind)
{
	const struct kind_table *best = NULL;
	size_t best_score = 0;
	struct map compared = {0};
	EACH(table, tables->kinds) {
		enum likeness of_kind = kind ? kind_likeness(review->arena, &compared, kind, table) : NEAR;
		enum likeness of_group = of_kind ? group_likeness(review, api_version, table) : UNLIKE;
		if (!of_group || (!kind && of_group != SAME))
			continue;
		size_t score = of_kind + of_group + (kind ? 0 : shared_fields(review->root, table));
		if (score >= best_score) {
			best = table;
			best_score = score;
		}
	}
	return best;
}

const struct node *member_meant(const struct node *root, const char *key)
{
	const struct node *exact = node_member(root, key);
	EACH_CHILD(member, exact ? NULL : root)
		if (member->key && is_near(member->key, key))
			return member;
	return exact;
}

/* Reports the apiVersion or kind as absent, misspelt or wrong. */
static void report_identity(struct review *review, const struct rule *rule, const char *key,
                            const char *meant, bool certain)
{
	const struct node *value = node_member(review->root, key);
	const struct node *misspelt = value ? NULL : member_meant(review->root, key);
	if (misspelt) {
		report_key(review, rule, misspelt, "unknown field \"%s\"", misspelt->key)->repair =
			(struct repair){.action = REPAIR_RENAME, .text = key};
		hint(review, "did you mean \"%s\"?", key);
	} else if (!value || text_empty(node_string(value))) {
		report_key(review, rule, value, "the object has no %s", key);
		hint(review, "write \"%s: %s\"", key, meant);
	} else {
		struct finding *finding =
			report(review, rule, value, "%s \"%.80s\" is not known for %s", key, value->text,
		           text_or(node_text(review->root, *key == 'k' ? "apiVersion" : "kind"), "it"));
		if (certain)
			finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = meant};
		hint(review, "did you mean \"%s\"?", meant);
	}
}

static void report_group(struct review *review, const struct tables *tables,
                         const struct kind_table *table, const char *api_version)
{
	string_list served = served_versions(review->arena, tables, &review->setting->releases, table);
	const char *meant = served.count ? served.items[0] : table->api_version;
	bool certain = served.count == 1;
	EACH(version, served) {
		if (text_equal(api_version_suffix(version), api_version_suffix(api_version))) {
			meant = version;
			certain = true;
		}
	}
	report_identity(review, &rule_unknown_api_version, "apiVersion", meant, certain);
}

static bool check_top_level_list(struct review *review, const struct tables *tables)
{
	const struct node *first = node_item(review->root, 0);
	struct table_choice choice;
	if (!choose_table(tables, &review->setting->releases, node_text(first, "apiVersion"),
	                  node_text(first, "kind"), &choice))
		return false;
	report(review, &rule_not_an_object, NULL,
	       "the document is a list, and kubectl needs an object");
	hint(review, "separate the objects with ---, or put them in the items of a \"kind: List\"");
	return true;
}

static bool could_be_a_kind(const char *text)
{
	while (text && isalnum((unsigned char)*text))
		text++;
	return text_empty(text);
}

bool check_near_miss(struct review *review, const struct tables *tables)
{
	const struct node *root = review->root;
	if (root->type != NODE_MAP)
		return check_top_level_list(review, tables);
	const char *api_version = node_string(member_meant(root, "apiVersion"));
	const char *kind = text_or(node_string(member_meant(root, "kind")), NULL);
	if ((!api_version || !kind) && !member_meant(root, "metadata") && !member_meant(root, "spec"))
		return false;
	const struct kind_table *table = likeliest_table(review, tables, api_version, kind);
	bool guessed = !table && !could_be_a_kind(kind);
	if (guessed)
		table = likeliest_table(review, tables, api_version, NULL);
	if (!table)
		return false;
	if (!api_version_in_group(node_text(root, "apiVersion"), table->group))
		report_group(review, tables, table, api_version);
	if (!text_equal(node_text(root, "kind"), table->kind))
		report_identity(review, &rule_unknown_kind, "kind", table->kind, !guessed);
	return true;
}

static bool report_retired(struct review *review, const struct node *api_version)
{
	const struct job_type *type =
		job_type_named(api_version->text, node_text(review->root, "kind"));
	for (const struct retired_version *old = type ? type->retired : NULL; old && old->version;
	     old++) {
		if (!text_equal(old->version, api_version_suffix(api_version->text)))
			continue;
		report(review, &rule_retired_api_version, api_version,
		       "%s %s is retired, and the operators no longer serve it", type->kind.name,
		       old->version);
		hint(review, "%s", old->advice);
		return true;
	}
	return false;
}

void report_unserved(struct review *review, const struct tables *tables,
                     const struct table_choice *choice)
{
	struct arena *arena = review->arena;
	const struct node *api_version = node_get(review->root, "apiVersion");
	const char *kind = node_text(review->root, "kind");
	if (report_retired(review, api_version) || choice->approximate)
		return;
	const struct kind_table *current = NULL, *serving = NULL;
	EACH(table, tables->kinds) {
		if (!text_equal(table->kind, kind) ||
		    !api_version_in_group(api_version->text, table->group))
			continue;
		int age = version_compare(table->release, choice->release);
		if (table->project == choice->project && age == 0)
			current = table;
		if (text_equal(table->api_version, api_version->text) && (age < 0 || !serving))
			serving = table;
	}
	string_list served = served_versions(arena, tables, &review->setting->releases, current);
	struct finding *finding =
		report(review, &rule_unknown_api_version, api_version, "%s does not serve %s as \"%.80s\"",
	           table_origin(arena, current), kind, api_version->text);
	if (served.count == 1 && !serving)
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = served.items[0]};
	hint(review, "use %s%s", text_join(arena, served, " or ", served.count),
	     serving ? arena_printf(arena, "; if you run %s, which serves it, say so with --release",
	                            table_origin(arena, serving))
	             : "");
}

void report_deprecated(const struct walk *walk)
{
	struct review *review = walk->review;
	string_list served =
		served_versions(walk->arena, walk->tables, &review->setting->releases, walk->table);
	if (served.count < 2)
		return;
	report(review, &rule_deprecated_api_version, node_get(review->root, "apiVersion"),
	       "%s is deprecated in %s", walk->table->api_version,
	       table_origin(walk->arena, walk->table));
	hint(review, "change it to %s, and lint will name the fields that differ", served.items[0]);
}
