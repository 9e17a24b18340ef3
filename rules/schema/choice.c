#include "rules/schema/choice.h"

#include <string.h>

#include "core/base/text.h"
#include "core/jobs/list.h"

/* The releases with tables on either side of a wanted one. One of them may be unknown. */
struct neighbours {
	struct version older, newer;
};

bool api_version_in_group(const char *api_version, const char *group)
{
	return text_starts(api_version, group) && api_version[strlen(group)] == '/';
}

static int compare_minors(struct version a, struct version b)
{
	a.patch = b.patch = 0;
	return version_compare(a, b);
}

/* Both are the same release if one of the wanted minor has tables. */
static struct neighbours neighbours_of(table_list tables, enum project project,
                                       struct version wanted)
{
	struct neighbours found = {0};
	EACH(table, tables) {
		if (table->project != project)
			continue;
		int order = compare_minors(table->release, wanted);
		if (order <= 0)
			found.older = table->release;
		if (order >= 0) {
			found.newer = table->release;
			break;
		}
	}
	return found;
}

static const struct kind_table *find_table(table_list tables, enum project project,
                                           struct version release, const char *api_version)
{
	EACH(table, tables)
		if (table->project == project && version_compare(table->release, release) == 0 &&
		    text_equal(table->api_version, api_version))
			return table;
	return NULL;
}

/* Of the two projects that share a CRD. */
static enum project serving_project(const struct releases *releases, const struct job_type *type,
                                    const char *api_version)
{
	const struct job_type *sibling = type->sibling;
	bool only_old_operator =
		version_within(release_or_newest(releases, type->project), type->serves_sibling) &&
		!version_known(releases->chosen[sibling->project]);
	return text_equal(api_version_suffix(api_version), sibling->version) && !only_old_operator
	           ? sibling->project
	           : type->project;
}

/* A CRD that the user gave comes last, and wins. */
static const struct kind_table *any_table(table_list tables, const char *api_version)
{
	const struct kind_table *found = NULL;
	for (size_t i = tables.count; i-- > 0;) {
		const struct kind_table *table = tables.items[i];
		if (!api_version_in_group(api_version, table->group))
			continue;
		if (table->project != PROJECT_COUNT || text_equal(table->api_version, api_version))
			return table;
		found = table;
	}
	return found;
}

bool choose_table(const struct tables *tables, const struct releases *releases,
                  const char *api_version, const char *kind, struct table_choice *choice)
{
	table_list of_kind = tables_of_kind(tables, kind);
	const struct kind_table *any = any_table(of_kind, api_version);
	if (!any)
		return false;
	*choice = (struct table_choice){.project = any->project};
	if (any->project == PROJECT_COUNT) {
		choice->table = text_equal(any->api_version, api_version) ? any : NULL;
		return true;
	}
	const struct job_type *type = job_type_named(api_version, kind);
	if (type && type->sibling)
		choice->project = serving_project(releases, type, api_version);
	struct version wanted = release_or_newest(releases, choice->project);
	struct neighbours near = neighbours_of(of_kind, choice->project, wanted);
	choice->approximate = !version_known(near.older) || !version_known(near.newer);
	choice->release = version_known(near.newer) ? near.newer : near.older;
	choice->table = find_table(of_kind, choice->project, choice->release, api_version);
	if (version_compare(near.older, choice->release) != 0)
		choice->fallback = find_table(of_kind, choice->project, near.older, api_version);
	if (!choice->table) {
		choice->table = choice->fallback;
		choice->fallback = NULL;
	}
	return true;
}

static int newest_first(const void *left, const void *right)
{
	return strcmp(*(const char *const *)right, *(const char *const *)left);
}

string_list served_versions(struct arena *arena, const struct tables *tables,
                            const struct releases *releases, const struct kind_table *table)
{
	string_list known = {0}, served = {0};
	EACH(other, tables->kinds)
		if (text_equal(other->kind, table->kind) && text_equal(other->group, table->group))
			string_list_add_once(arena, &known, other->api_version);
	struct table_choice choice;
	EACH(api_version, known)
		if (choose_table(tables, releases, api_version, table->kind, &choice) && choice.table)
			PUSH(arena, served, api_version);
	SORT(served, newest_first);
	return served;
}

const char *table_origin(struct arena *arena, const struct kind_table *table)
{
	if (table->project == PROJECT_COUNT)
		return "the given CRD";
	return arena_printf(arena, "%s %s", project_name(table->project),
	                    version_text(arena, table->release));
}

string_list stand_in_notes(struct arena *arena, const struct tables *tables,
                           const struct releases *releases)
{
	string_list notes = {0};
	for (enum project project = 0; project < PROJECT_COUNT; project++) {
		struct version chosen = releases->chosen[project];
		struct neighbours near = neighbours_of(tables->kinds, project, chosen);
		if (!version_known(chosen) || version_compare(near.newer, chosen) == 0)
			continue;
		string_list used = {0};
		if (version_known(near.older))
			PUSH(arena, used, version_text(arena, near.older));
		if (version_known(near.newer))
			string_list_add_once(arena, &used, version_text(arena, near.newer));
		PUSH(arena, notes,
		     arena_printf(arena, "%s %s has no field table, so fields are checked against %s",
		                  project_name(project), version_text(arena, chosen),
		                  text_join(arena, used, " and ", used.count)));
	}
	return notes;
}
