#include "kubectl-mpijob/diagnose/groups.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/answer.h"
#include "kubectl-mpijob/diagnose/find_fixes.h"

/* A group's fix takes several replays, so a larger cluster has fewer of them worked out. */
enum { MOST_SEARCHES = 30, PODS_PER_LIST = 20000 };

static const char *title_of(struct arena *arena, const struct diagnosis *diagnosis)
{
	const struct cause *lead = diagnosis->lead;
	if (!lead && diagnosis->verdict == VERDICT_STARTS)
		return diagnosis->victims.count ? "by evicting others" : "nothing holds them";
	if (!lead)
		return "no cause found";
	/* A fault in the job itself is grouped by its kind, since each job is its own object. */
	bool is_shared = lead->object && !text_starts(lead->object, "Pod/") &&
	                 !text_equal(lead->object, object_reference(arena, diagnosis->subject));
	return arena_printf(arena, "%s%s%s%s%s", cause_info(lead->id)->id, is_shared ? ", " : "",
	                    is_shared ? lead->object : "", lead->resource ? ", " : "",
	                    text_or(lead->resource, ""));
}

static int by_urgency(const void *left, const void *right)
{
	static const int urgency[] = {
		[VERDICT_BLOCKED] = 4, [VERDICT_UNKNOWN] = 3, [VERDICT_WAITING] = 2, [VERDICT_FAILED] = 1};
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
	if (a->verdict != b->verdict)
		return COMPARE(urgency[b->verdict], urgency[a->verdict]);
	return a->members.count != b->members.count ? COMPARE(b->members.count, a->members.count)
	                                            : text_compare(a->title, b->title);
}

static int by_place(const void *left, const void *right)
{
	const struct diagnosis *a = *(struct diagnosis *const *)left,
						   *b = *(struct diagnosis *const *)right;
	return a->place.ahead_count != b->place.ahead_count
	           ? COMPARE(a->place.ahead_count, b->place.ahead_count)
	           : object_compare_age(a->subject, b->subject);
}

/* Of those that are checked, a change to what the jobs share serves the rest of them too. */
static int worth_of(const struct fix *fix, const struct group *group)
{
	return 4 * !fix->victims.count + 2 * fix->checked +
	       (fix->checked && group->members.count > 1 && fix->actor == BY_ADMINISTRATOR);
}

static void search_for_fix(const struct question *question, struct group *group)
{
	struct question brief = *question;
	brief.is_brief = true;
	const struct diagnosis *answer = answer_one(&brief, group->members.items[0]->subject);
	EACH_AT(fix, answer->fixes)
		if (!group->fix.summary || worth_of(fix, group) > worth_of(&group->fix, group))
			group->fix = *fix;
}

static void add_fixes(const struct question *question, group_list groups)
{
	size_t affordable = PODS_PER_LIST / (pods_in_a_world(question->snapshot) + 1),
		   searches = LESSER(affordable, MOST_SEARCHES);
	EACH(group, groups) {
		struct diagnosis *first = group->members.items[0];
		if (!first->lead)
			continue;
		if (searches) {
			searches--;
			search_for_fix(question, group);
		}
		if (!group->fix.summary)
			group->fix = general_fix(question->arena, first->lead);
		PUSH(question->arena, first->fixes, group->fix);
	}
}

group_list group_jobs(const struct question *question, diagnosis_list diagnoses)
{
	struct arena *arena = question->arena;
	struct map by_key = {0};
	group_list groups = {0};
	EACH(diagnosis, diagnoses) {
		const char *title = title_of(arena, diagnosis),
				   *key = arena_printf(arena, "%d %s", diagnosis->verdict, title);
		struct group *group = map_get(&by_key, key);
		if (!group) {
			group = NEW(arena, struct group);
			*group = (struct group){.title = title, .verdict = diagnosis->verdict};
			map_put(arena, &by_key, key, group);
			PUSH(arena, groups, group);
		}
		PUSH(arena, group->members, diagnosis);
	}
	SORT(groups, by_urgency);
	EACH(group, groups)
		SORT(group->members, by_place);
	add_fixes(question, groups);
	return groups;
}
