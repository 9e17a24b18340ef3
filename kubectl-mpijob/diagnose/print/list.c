#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/groups.h"
#include "kubectl-mpijob/diagnose/print/print.h"
#include "kubectl-mpijob/diagnose/remedies/resubmission.h"

enum { SHOWN_JOBS = 10 };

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
		size_t ahead = diagnosis->place.ahead_count;
		page_pad(page, 2);
		page_wrap(page, TONE_PLAIN, 4, "%s%s%s%s", object_title(arena, diagnosis->subject),
		          ahead ? arena_printf(arena, " (%zu ahead)", ahead) : "", said ? ": " : "",
		          text_or(said, ""));
		page_end_line(page);
	}
	if (!others.count)
		return;
	page_pad(page, 2);
	page_wrap(page, TONE_PLAIN, 4, "also %s", text_join(arena, others, " and ", others.count));
	page_end_line(page);
}

static void print_group_fix(struct page *page, struct arena *arena, const struct group *group)
{
	const struct fix *fix = &group->fix;
	const struct object *first = group->members.items[0]->subject;
	if (!fix->summary)
		return;
	if (fix->is_general) {
		print_fix(page, arena, fix, "In general:");
		return;
	}
	print_fix(page, arena, fix,
	          arena_printf(arena, "%s%s%s:", actor_name(fix->actor),
	                       fix->checked ? ", checked" : "",
	                       group->members.count > 1
	                           ? arena_printf(arena, "%s for %s/%s", fix->checked ? "" : ",",
	                                          first->namespace, first->name)
	                           : ""));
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
                    const struct scheduler_health *health, const char *where)
{
	struct arena *arena = question->arena;
	struct page page = page_for(stdout);
	group_list groups = group_jobs(question, diagnoses);
	gap_list gaps = {0};
	EACH(diagnosis, diagnoses) {
		EACH(gap, diagnosis->unread)
			if (diagnosis->verdict == VERDICT_UNKNOWN && gap.kind != KIND_COUNT &&
			    !gaps_include(gaps, &gap))
				PUSH(arena, gaps, gap);
	}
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
	bool resubmits = false;
	EACH(group, groups) {
		print_group(&page, arena, group);
		print_group_fix(&page, arena, group);
		resubmits |= group->fix.resubmits && group->fix.commands.count;
	}
	if (resubmits)
		page_line(&page, TONE_FAINT, 2, "%s", RESUBMISSION_NOTE);
	print_access(&page, question, gaps);
	if (diagnoses.count) {
		page_end_line(&page);
		page_add(&page, TONE_FAINT,
		         "For one job's numbers and fixes: kubectl mpijob diagnose NAME -n NAMESPACE");
		page_end_line(&page);
	}
	page_print(&page, stdout);
}
