#include <string.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/findings/units.h"
#include "kubectl-mpijob/diagnose/print/access.h"
#include "kubectl-mpijob/diagnose/print/print.h"
#include "kubectl-mpijob/diagnose/print/waiting.h"
#include "kubectl-mpijob/diagnose/remedies/commands.h"
#include "kubectl-mpijob/diagnose/remedies/resubmission.h"

enum { MARK_COLUMN = 2, BODY_COLUMN = 15, FIX_COLUMN = 4, SHOWN_HOLDERS = 4, SHOWN_VICTIMS = 10 };

struct view {
	struct page page;
	struct arena *arena;
	const struct diagnosis *diagnosis;
	const struct cause *last_with_holders;
};

/* What follows "is starting" or "would start". */
static const char *manner_of_start(const struct question *question,
                                   const struct diagnosis *diagnosis)
{
	struct arena *arena = question->arena;
	if (diagnosis->victims.count)
		return arena_printf(arena, ", by evicting %s", victims_text(arena, diagnosis->victims));
	if (diagnosis->awaited.count)
		return arena_printf(arena, ", once the terminating pods of %s are gone",
		                    text_join(arena, diagnosis->awaited, " and ", SHOWN_HOLDERS));
	return NULL;
}

void print_headline(struct page *page, const struct question *question,
                    const struct diagnosis *diagnosis)
{
	static const struct {
		const char *present, *future;
		enum tone tone;
	} phrases[] = {
		[VERDICT_RUNNING] = {"is running", "would run", TONE_GOOD},
		[VERDICT_FINISHED] = {"has finished", "has finished", TONE_GOOD},
		[VERDICT_STARTS] = {"is starting", "would start", TONE_GOOD},
		[VERDICT_FAILED] = {"has failed", "has failed", TONE_BAD},
		[VERDICT_WAITING] = {"is waiting", "would wait", TONE_WARNING},
		[VERDICT_BLOCKED] = {"is blocked", "would be blocked", TONE_BAD},
		[VERDICT_UNKNOWN] = {"is not running", "may not start", TONE_WARNING},
	};
	const struct cause *lead = diagnosis->lead;
	bool is_puzzle = diagnosis->verdict == VERDICT_UNKNOWN && !lead;
	const char *phrase = question->is_hypothetical && diagnosis->verdict != VERDICT_RUNNING
	                         ? phrases[diagnosis->verdict].future
	                         : phrases[diagnosis->verdict].present;
	const char *manner =
		diagnosis->verdict == VERDICT_STARTS ? manner_of_start(question, diagnosis) : NULL;
	page_add(page, TONE_STRONG, "%s ",
	         diagnosis->subject ? object_title(question->arena, diagnosis->subject) : "The job");
	if (diagnosis->is_of_log && !lead) {
		page_line(page, phrases[diagnosis->verdict].tone, page->column,
		          "shows no %sfault in its log", is_puzzle ? "known " : "");
		return;
	}
	page_add(page, phrases[diagnosis->verdict].tone, "%s",
	         is_puzzle && question->is_hypothetical ? "may start" : phrase);
	if (lead)
		page_wrap(page, TONE_STRONG, 2, ": %s", lead->message);
	else if (manner)
		page_wrap(page, TONE_STRONG, 2, "%s", manner);
	else if (diagnosis->verdict == VERDICT_STARTS && !question->is_hypothetical)
		page_add(page, TONE_GOOD, ": nothing holds it");
	else if (is_puzzle)
		page_wrap(page, TONE_STRONG, 2,
		          question->is_hypothetical ? ": unknown, since not everything could be checked"
		                                    : ", and the cause is unknown");
	page_end_line(page);
}

static void start_line(struct view *view, enum tone tone, const char *mark, const char *label)
{
	page_pad(&view->page, MARK_COLUMN);
	page_add(&view->page, tone, "%s", mark);
	page_add(&view->page, TONE_PLAIN, " %s ", label);
	page_pad(&view->page, BODY_COLUMN);
}

/* Text may have lines of its own, such as the YAML of a hint. */
static void print_text(struct page *page, enum tone tone, size_t indent, const char *text)
{
	size_t first = strcspn(text, "\n");
	page_line(page, tone, indent, "%.*s", (int)first, text);
	if (text[first])
		page_block(page, tone, indent + 2, text + first + 1);
}

static void print_body(struct view *view, enum tone tone, const char *text)
{
	page_line(&view->page, tone, BODY_COLUMN, "%s", text);
}

static bool same_holders(const struct cause *a, const struct cause *b)
{
	bool same = a && a->holders.count == b->holders.count;
	for (size_t i = 0; same && i < a->holders.count; i++)
		same = text_equal(a->holders.items[i].title, b->holders.items[i].title) &&
		       a->holders.items[i].amount == b->holders.items[i].amount;
	return same;
}

static void print_holders(struct view *view, const struct cause *cause)
{
	if (!cause->holders.count || same_holders(view->last_with_holders, cause))
		return;
	view->last_with_holders = cause;
	size_t shown = LESSER(cause->holders.count, SHOWN_HOLDERS),
		   more = cause->holders.count - shown + cause->more_holders;
	for (size_t i = 0; i < shown; i++) {
		const struct holder *holder = &cause->holders.items[i];
		const char *title = holder->title;
		if (holder->amount > 0)
			print_body(view, TONE_PLAIN,
			           arena_printf(view->arena, "%s %s: %s, %s", i ? "       " : "held by", title,
			                        units_text(view->arena, cause->resource, holder->amount),
			                        holder->state));
		else if (cause->id == CAUSE_HEAD_OF_LINE)
			print_body(view, TONE_PLAIN, arena_printf(view->arena, "that job: %s", holder->state));
	}
	if (more)
		print_body(view, TONE_PLAIN, arena_printf(view->arena, "        and %zu more", more));
}

static void print_cause(struct view *view, const struct cause *cause, bool with_table)
{
	bool is_lead = cause == view->diagnosis->lead;
	const char *id = cause_info(cause->id)->id;
	const char *first =
		is_lead ? text_or(cause->heading, text_or(cause->object, "")) : cause->message;
	start_line(view, TONE_BAD, "✗", stage_name(cause->stage));
	page_wrap(&view->page, TONE_PLAIN, BODY_COLUMN, "%s", first);
	page_wrap(&view->page, TONE_FAINT, BODY_COLUMN, "%s[%s]", *first ? " " : "", id);
	page_end_line(&view->page);
	if (!is_lead && text_contains(cause->heading, "→"))
		print_body(view, TONE_PLAIN, cause->heading);
	if (with_table)
		table_print(&view->page, &cause->table, BODY_COLUMN);
	EACH(detail, cause->details)
		print_body(view, TONE_PLAIN, detail);
	print_holders(view, cause);
}

static void print_victims(struct view *view, victim_list victims, enum stage stage,
                          const char *verb)
{
	size_t count = 0;
	bool may_differ = false;
	EACH_AT(victim, victims) {
		if (victim->stage != stage)
			continue;
		may_differ = may_differ || victim->may_differ;
		if (!count)
			start_line(view, TONE_WARNING, "!", stage_name(stage));
		if (count++ < SHOWN_VICTIMS)
			page_line(&view->page, TONE_PLAIN, BODY_COLUMN, "%s %s %s%s%s (%s): %s", victim->by,
			          verb, victim_text(view->arena, victim),
			          victim->in_turn_for ? " in turn, for " : "", text_or(victim->in_turn_for, ""),
			          victim->rule, victim->reason);
	}
	if (count > SHOWN_VICTIMS)
		page_line(&view->page, TONE_PLAIN, BODY_COLUMN, "and %zu more", count - SHOWN_VICTIMS);
	if (may_differ)
		print_body(view, TONE_PLAIN,
		           "the victims may differ: the real choice depends on chance or on timing");
}

static void print_risks(struct view *view)
{
	EACH_AT(risk, view->diagnosis->risks) {
		page_end_line(&view->page);
		page_add(&view->page, TONE_STRONG, "Who could take its place, by %s:", risk->by);
		page_end_line(&view->page);
		EACH(detail, risk->details)
			page_line(&view->page, TONE_PLAIN, MARK_COLUMN, "%s", detail);
	}
}

/* A stage with no line of its own gets one, or its sums would seem to be those of the last. */
static void print_workings(struct view *view, enum stage stage, bool has_line)
{
	EACH_AT(working, view->diagnosis->workings) {
		if (working->stage != stage)
			continue;
		if (!has_line) {
			start_line(view, TONE_WARNING, "?", stage_name(stage));
			print_body(view, TONE_PLAIN, "by what could be read:");
		}
		has_line = true;
		print_body(view, TONE_STRONG, working->title);
		table_print(&view->page, &working->table, BODY_COLUMN + 2);
	}
}

static void print_gaps(struct view *view)
{
	string_list lists = {0};
	gap_list others = {0};
	EACH(gap, view->diagnosis->unread) {
		if (gap.kind != KIND_COUNT && !gap.hint)
			PUSH(view->arena, lists, gap.what);
		else
			PUSH(view->arena, others, gap);
	}
	start_line(view, TONE_WARNING, "?", "unknown");
	if (lists.count)
		print_body(view, TONE_PLAIN,
		           arena_printf(view->arena, "could not read %s",
		                        text_join(view->arena, lists, " or ", lists.count)));
	string_list texts = gap_texts(view->arena, others);
	EACH(text, texts)
		print_body(view, TONE_PLAIN, text);
}

static void print_stages(struct view *view, bool with_workings)
{
	const struct diagnosis *diagnosis = view->diagnosis;
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
		bool is_closed = false;
		EACH(cause, diagnosis->causes) {
			if (cause->stage != stage)
				continue;
			print_cause(view, cause, !with_workings || stage == STAGE_OPERATOR);
			is_closed = true;
		}
		if (!is_closed && diagnosis->notes[stage]) {
			start_line(view, TONE_GOOD, "✓", stage_name(stage));
			print_body(view, TONE_PLAIN, diagnosis->notes[stage]);
		}
		if (with_workings)
			print_workings(view, stage, is_closed || diagnosis->notes[stage]);
		print_victims(view, diagnosis->victims, stage,
		              diagnosis->verdict == VERDICT_UNKNOWN ? "may evict" : "evicts");
		print_victims(view, diagnosis->later_victims, stage, "would then evict");
	}
	if (diagnosis->verdict == VERDICT_UNKNOWN)
		print_gaps(view);
}

void print_fix(struct page *page, struct arena *arena, const struct fix *fix, const char *label)
{
	page_pad(page, MARK_COLUMN);
	page_add(page, fix->checked ? TONE_GOOD : TONE_PLAIN, "%s", label);
	print_text(page, TONE_PLAIN, FIX_COLUMN, arena_printf(arena, " %s", fix->summary));
	EACH(command, fix->commands)
		print_command(page, FIX_COLUMN, command);
	if (fix->manifest)
		page_block(page, TONE_PLAIN, FIX_COLUMN, fix->manifest);
	if (fix->dockerfile)
		page_block(page, TONE_PLAIN, FIX_COLUMN,
		           arena_printf(arena, "# in the Dockerfile\n%s", fix->dockerfile));
}

void print_access(struct page *page, const struct question *question, gap_list gaps)
{
	struct fix fix = access_fix(question, gaps);
	if (!fix.summary)
		return;
	page_end_line(page);
	page_add(page, TONE_STRONG, "To know more:");
	page_end_line(page);
	print_fix(page, question->arena, &fix, fix.actor == BY_OWNER ? "You:" : "Administrator:");
}

const char *actor_name(enum actor actor)
{
	static const char *const actors[] = {[BY_OWNER] = "Owner",
	                                     [BY_ADMINISTRATOR] = "Administrator",
	                                     [BY_BOTH] = "Owner and administrator"};
	return actors[actor];
}

static void print_fixes(struct view *view)
{
	const struct diagnosis *diagnosis = view->diagnosis;
	if (!diagnosis->fixes.count && diagnosis->verdict != VERDICT_WAITING)
		return;
	page_end_line(&view->page);
	if (diagnosis->verdict != VERDICT_WAITING)
		page_add(&view->page, TONE_STRONG,
		         diagnosis->verdict == VERDICT_FAILED ? "Next:"
		         : diagnosis->fixes.count > 1         ? "Fixes, any one of them:"
		                                              : "Fix:");
	else
		print_wait(&view->page, view->arena, diagnosis);
	if (diagnosis->verdict == VERDICT_WAITING && diagnosis->fixes.count &&
	    diagnosis->lead->id != CAUSE_DEPENDENCY_WAITING)
		page_wrap(&view->page, TONE_STRONG, 0, " To start it sooner:");
	page_end_line(&view->page);
	EACH_AT(fix, diagnosis->fixes)
		print_fix(&view->page, view->arena, fix,
		          arena_printf(view->arena, "%s%s:", actor_name(fix->actor),
		                       fix->checked ? ", checked" : ""));
	EACH_AT(fix, diagnosis->fixes) {
		if (fix->resubmits && fix->commands.count) {
			page_line(&view->page, TONE_FAINT, MARK_COLUMN, "%s", RESUBMISSION_NOTE);
			break;
		}
	}
}

static void print_warnings(struct view *view)
{
	const struct diagnosis *diagnosis = view->diagnosis;
	EACH_AT(warning, diagnosis->warnings) {
		/* The stages have said as much. */
		if (text_equal(warning->id, "preempts") ||
		    (diagnosis->lead && text_equal(warning->id, cause_info(diagnosis->lead->id)->id)))
			continue;
		page_end_line(&view->page);
		page_add(&view->page, TONE_WARNING, "warning:");
		page_wrap(&view->page, TONE_PLAIN, MARK_COLUMN, " %s [%s]", warning->message, warning->id);
		page_end_line(&view->page);
		EACH(detail, warning->details)
			print_text(&view->page, TONE_PLAIN, MARK_COLUMN, detail);
		EACH(command, warning->commands)
			print_command(&view->page, FIX_COLUMN, command);
	}
}

void print_diagnosis(const struct question *question, const struct diagnosis *diagnosis,
                     bool with_workings)
{
	struct view view = {page_for(stdout), question->arena, diagnosis, NULL};
	print_headline(&view.page, question, diagnosis);
	if (diagnosis->verdict != VERDICT_FINISHED) {
		page_end_line(&view.page);
		print_stages(&view, with_workings);
	}
	if (with_workings)
		print_risks(&view);
	if (diagnosis->evidence.count)
		page_end_line(&view.page);
	EACH(line, diagnosis->evidence) {
		page_pad(&view.page, MARK_COLUMN);
		page_wrap(&view.page, TONE_FAINT, FIX_COLUMN, "%s", line);
		page_end_line(&view.page);
	}
	print_warnings(&view);
	print_fixes(&view);
	if (diagnosis->verdict == VERDICT_UNKNOWN)
		print_access(&view.page, question, diagnosis->unread);
	page_print(&view.page, stdout);
}
