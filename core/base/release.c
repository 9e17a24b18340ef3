#include "core/base/release.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

enum { ANY_PATCH = -1, LARGEST_PART = 9999 };

#define MINORS(...) \
	{ \
		(const struct version[]){__VA_ARGS__}, ARRAY_SIZE(((const struct version[]){__VA_ARGS__})) \
	}

/* Each minor release, with its last known patch. */
static const struct {
	const char *name;
	struct {
		const struct version *items;
		size_t count;
	} minors;
} projects[PROJECT_COUNT] = {
	[PROJECT_MPI_OPERATOR] = {"mpi-operator", MINORS({0, 3, 0}, {0, 4, 0}, {0, 5, 0}, {0, 6, 0},
                                                     {0, 7, 0}, {0, 8, 2})},
	[PROJECT_TRAINING_OPERATOR] = {"training-operator", MINORS({1, 4, 0}, {1, 5, 0}, {1, 6, 0},
                                                               {1, 7, 0}, {1, 8, 1}, {1, 9, 4})},
	[PROJECT_VOLCANO] = {"volcano", MINORS({1, 4, 1}, {1, 5, 1}, {1, 6, 0}, {1, 7, 0}, {1, 8, 2},
                                           {1, 9, 1}, {1, 10, 2}, {1, 11, 2}, {1, 12, 4},
                                           {1, 13, 3}, {1, 14, 4}, {1, 15, 1})},
	[PROJECT_KUEUE] = {"kueue", MINORS({0, 9, 5}, {0, 10, 6}, {0, 11, 9}, {0, 12, 10}, {0, 13, 10},
                                       {0, 14, 8}, {0, 15, 8}, {0, 16, 9}, {0, 17, 8}, {0, 18, 6},
                                       {0, 19, 2})},
	[PROJECT_SCHEDULER_PLUGINS] = {"scheduler-plugins", MINORS({0, 34, 7})},
	[PROJECT_TRAINER] = {"trainer", MINORS({2, 0, 1}, {2, 1, 0}, {2, 2, 1}, {2, 3, 0})},
	[PROJECT_JOBSET] = {"jobset", MINORS({0, 8, 2}, {0, 9, 1}, {0, 10, 1}, {0, 11, 1}, {0, 12, 0})},
};

const char *project_name(enum project project)
{
	return projects[project].name;
}

enum project project_named(const char *name)
{
	enum project project = 0;
	while (project < PROJECT_COUNT && !text_equal(projects[project].name, name))
		project++;
	return project;
}

/* Returns the rest of the text, or NULL if it does not start with MAJOR.MINOR. */
static const char *read_version(const char *text, struct version *version)
{
	int parts[3] = {0, 0, ANY_PATCH};
	size_t count = 0;
	while (count < 3 && isdigit((unsigned char)text[count > 0]) && (!count || *text == '.')) {
		int part = 0;
		for (text += count > 0; isdigit((unsigned char)*text); text++)
			part = LESSER(part * 10 + (*text - '0'), LARGEST_PART);
		parts[count++] = part;
		if (*text != '.')
			break;
	}
	*version = (struct version){parts[0], parts[1], parts[2]};
	return count >= 2 ? text : NULL;
}

bool version_parse(enum project project, const char *text, struct version *version)
{
	struct version read;
	const char *rest = text ? read_version(text + (*text == 'v'), &read) : NULL;
	if (!rest || (*rest && !strchr("-+_.", *rest)) || !version_known(read))
		return false;
	if (read.patch == ANY_PATCH) {
		read.patch = LARGEST_PART;
		struct version nearest = release_nearest(project, read);
		read.patch = nearest.major == read.major && nearest.minor == read.minor ? nearest.patch : 0;
	}
	*version = read;
	return true;
}

bool version_known(struct version version)
{
	return version.major || version.minor;
}

int version_compare(struct version a, struct version b)
{
	if (a.major != b.major)
		return COMPARE(a.major, b.major);
	return a.minor != b.minor ? COMPARE(a.minor, b.minor) : COMPARE(a.patch, b.patch);
}

const char *version_text(struct arena *arena, struct version version)
{
	return arena_printf(arena, "v%d.%d.%d", version.major, version.minor, version.patch);
}

bool version_within(struct version version, const char *ranges)
{
	while (!text_empty(ranges)) {
		struct version first = {0}, last = {LARGEST_PART, 0, 0};
		if (*ranges != '-')
			ranges = read_version(ranges, &first);
		if (text_starts(ranges, "-"))
			ranges = read_version(ranges + 1, &last);
		else if (!text_starts(ranges, "+"))
			last = first;
		if (last.patch == ANY_PATCH)
			last.patch = LARGEST_PART;
		if (version_compare(first, version) <= 0 && version_compare(version, last) <= 0)
			return true;
		ranges = ranges ? ranges + strspn(ranges, "+") : NULL;
		ranges = ranges ? ranges + strspn(ranges, " ") : NULL;
	}
	return false;
}

version_list release_list(struct arena *arena, enum project project)
{
	version_list releases = {0};
	EACH_AT(last, projects[project].minors)
		for (int patch = 0; patch <= last->patch; patch++)
			PUSH(arena, releases, (struct version){last->major, last->minor, patch});
	return releases;
}

struct version release_newest(enum project project)
{
	return projects[project].minors.items[projects[project].minors.count - 1];
}

struct version release_nearest(enum project project, struct version version)
{
	const struct version *oldest = projects[project].minors.items;
	const struct version *last = oldest + projects[project].minors.count - 1;
	/* Every rule of every object asks, mostly for the newest, so the search starts there. */
	while (last > oldest &&
	       version_compare((struct version){last->major, last->minor, 0}, version) > 0)
		last--;
	struct version first = {last->major, last->minor, 0};
	if (version_compare(version, first) < 0)
		return first;
	return version_compare(version, *last) > 0 ? *last : version;
}

struct version release_or_newest(const struct releases *releases, enum project project)
{
	struct version chosen = releases->chosen[project];
	return version_known(chosen) ? chosen : release_newest(project);
}

bool release_choose(struct releases *releases, const char *name, const char *version,
                    struct failure *failure)
{
	enum project project = project_named(name);
	if (project == PROJECT_COUNT) {
		fail(failure, "no project is named \"%s\"", name);
		return fail_hint(failure, "use mpi-operator, training-operator, trainer, jobset, volcano, "
		                          "kueue or scheduler-plugins");
	}
	if (version_parse(project, version, &releases->chosen[project]))
		return true;
	struct version newest = release_newest(project);
	fail(failure, "\"%s\" is not a release of %s", text_or(version, ""), name);
	return fail_hint(failure, "write it as v%d.%d.%d", newest.major, newest.minor, newest.patch);
}
