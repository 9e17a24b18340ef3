#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/print/print.h"

enum { SHOWN_JOBS = 10 };

struct group {
	const char *title;
	enum verdict verdict;
	diagnosis_list members;
};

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

static const char *gist_of(struct arena *arena, const struct diagnosis *diagnosis)
{
	if (diagnosis->lead)
		return diagnosis->lead->message;
	if (diagnosis->unread.count)
		return arena_printf(arena, "unknown: %s", diagnosis->unread.items[0].what);
	if (!diagnosis->victims.count)
		return NULL;
	return arena_printf(arena, "evicts %s%s", victims_text(arena, diagnosis->victims),
	                    victims_may_differ(diagnosis->victims) ? "; the victims may differ" : "");
}

static void print_group(struct page *page, struct arena *arena, const struct group *group)
{
	page_end_line(page);
	page_add(page, group->verdict == VERDICT_BLOCKED ? TONE_BAD : TONE_WARNING, "%zu %s",
	         group->members.count, verdict_name(group->verdict));
	page_wrap(page, TONE_STRONG, 2, ": %s", group->title);
	page_end_line(page);
	string_list others = {0};
	for (size_t i = 0; i < group->members.count; i++) {
		const struct diagnosis *diagnosis = group->members.items[i];
		if (i >= SHOWN_JOBS) {
			PUSH(arena, others,
			     arena_printf(arena, "%s/%s", diagnosis->subject->namespace,
			                  diagnosis->subject->name));
			continue;
		}
		const char *said = gist_of(arena, diagnosis);
		page_pad(page, 2);
		page_wrap(page, TONE_PLAIN, 4, "%s%s%s", object_title(arena, diagnosis->subject),
		          said ? ": " : "", text_or(said, ""));
		page_end_line(page);
	}
	if (!others.count)
		return;
	page_pad(page, 2);
	page_wrap(page, TONE_PLAIN, 4, "also %s", text_join(arena, others, " and ", others.count));
	page_end_line(page);
}

static void print_scheduler_health(struct page *page, struct arena *arena,
                                   const struct scheduler_health *health)
{
	EACH(cause, health->causes) {
		page_add(page, TONE_BAD, "Stopped:");
		page_wrap(page, TONE_PLAIN, 2, " %s [%s%s%s]", cause->message, cause_info(cause->id)->id,
		          cause->object ? ", " : "", text_or(cause->object, ""));
		page_end_line(page);
	}
	string_list unmodelled = gap_texts(arena, health->unmodelled);
	EACH(gap, unmodelled) {
		page_add(page, TONE_WARNING, "Unknown:");
		page_wrap(page, TONE_PLAIN, 2, " %s", gap);
		page_end_line(page);
	}
	if (health->causes.count || unmodelled.count)
		page_end_line(page);
}

void print_job_list(const struct question *question, diagnosis_list diagnoses,
                    const struct scheduler_health *health, const char *namespace)
{
	struct arena *arena = question->arena;
	struct page page = page_for(stdout);
	struct map by_key = {0};
	LIST(struct group *) groups = {0};
	gap_list gaps = {0};
	EACH(diagnosis, diagnoses) {
		const char *title = title_of(arena, diagnosis),
				   *key = arena_printf(arena, "%d %s", diagnosis->verdict, title);
		struct group *group = map_get(&by_key, key);
		if (!group) {
			group =
				arena_copy(arena, &(struct group){title, diagnosis->verdict, {0}}, sizeof(*group));
			map_put(arena, &by_key, key, group);
			PUSH(arena, groups, group);
		}
		PUSH(arena, group->members, diagnosis);
		EACH(gap, diagnosis->unread)
			if (diagnosis->verdict == VERDICT_UNKNOWN && gap.kind != KIND_COUNT &&
			    !gaps_include(gaps, &gap))
				PUSH(arena, gaps, gap);
	}
	SORT(groups, by_urgency);
	const char *where = namespace ? arena_printf(arena, " in namespace \"%s\"", namespace) : "";
	print_scheduler_health(&page, arena, health);
	if (diagnoses.count)
		page_add(&page, TONE_STRONG, "%zu job%s not running%s", diagnoses.count,
		         diagnoses.count == 1 ? " is" : "s are", where);
	else if (health->causes.count || health->unmodelled.count)
		page_add(&page, TONE_STRONG, "No job%s is waiting now, but the next one %s", where,
		         health->causes.count ? "that goes there will not start" : "may not start");
	else
		page_add(&page, TONE_GOOD, "No job is held up%s", where);
	page_end_line(&page);
	EACH(group, groups)
		print_group(&page, arena, group);
	print_access(&page, question, gaps);
	if (diagnoses.count) {
		page_end_line(&page);
		page_add(&page, TONE_FAINT,
		         "For one job's numbers and fixes: kubectl mpijob diagnose NAME -n NAMESPACE");
		page_end_line(&page);
	}
	page_print(&page, stdout);
}
