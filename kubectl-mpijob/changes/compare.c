#include "core/base/text.h"
#include "kubectl-mpijob/changes/changes.h"
#include "kubectl-mpijob/changes/restarts.h"
#include "kubectl-mpijob/changes/stopped_queues.h"
#include "kubectl-mpijob/diagnose/answer.h"
#include "kubectl-mpijob/diagnose/displace.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "kubectl-mpijob/diagnose/stages/observed.h"
#include "rules/simulation/simulation.h"

struct comparison {
	struct arena *arena;
	const struct question *question;
	struct findings findings;  /* on no job, in the world as it is without the change */
	struct map before, after;  /* diagnoses, by title */
	struct map evictors;       /* by the victim's title: what takes its pods */
	struct map evicted_anyway; /* likewise, without the change */
	struct map displacers;     /* by subject: what in the change itself evicts it */
	struct change_report report;
};

static struct map by_title(struct arena *arena, diagnosis_list diagnoses)
{
	struct map titled = {0};
	EACH(diagnosis, diagnoses)
		map_put(arena, &titled, object_title(arena, diagnosis->subject), diagnosis);
	return titled;
}

static struct map by_victim(struct arena *arena, diagnosis_list diagnoses)
{
	struct map evictors = {0};
	EACH(diagnosis, diagnoses)
		EACH_AT(victim, diagnosis->victims)
			map_put(arena, &evictors, victim->title,
			        arena_printf(
						arena, "%s for %s", victim->by,
						text_or(victim->in_turn_for, object_title(arena, diagnosis->subject))));
	return evictors;
}

static struct diagnosis *find(const struct comparison *comparison, const struct map *titled,
                              const struct job_state *job_state)
{
	return map_get(titled, object_title(comparison->arena, job_state->subject));
}

/* "would wait: it needs ..." */
static const char *prospect(struct arena *arena, const struct diagnosis *diagnosis)
{
	if (diagnosis->verdict == VERDICT_UNKNOWN && diagnosis->lead)
		return arena_printf(arena, "may not start: %s", diagnosis->lead->message);
	if (diagnosis->verdict == VERDICT_UNKNOWN)
		return arena_printf(arena, "may or may not start; unknown: %s",
		                    diagnosis->unread.count ? diagnosis->unread.items[0].what : "why");
	if (diagnosis->lead)
		return arena_printf(arena, "would %s: %s",
		                    diagnosis->verdict == VERDICT_WAITING ? "wait" : "be blocked",
		                    diagnosis->lead->message);
	return diagnosis->victims.count ? arena_printf(arena, "would start, by evicting %s",
	                                               victims_text(arena, diagnosis->victims))
	                                : "would start";
}

static void add_change(struct comparison *comparison, const struct job_state *job_state,
                       struct job_change change)
{
	const struct object *subject = job_state->subject;
	struct holder named = {.kind = kind_info(subject->kind)->name,
	                       .name = subject->name,
	                       .title = object_title(comparison->arena, subject)};
	/* One pod stands for all those of its owner. */
	if (subject->kind == KIND_POD)
		named = holder_of(&comparison->findings, job_state, 0);
	change.kind = named.kind;
	change.namespace = subject->namespace;
	change.name = named.name;
	change.title = named.title;
	PUSH(comparison->arena, comparison->report.jobs, change);
}

/* A list that was not read leaves a verdict unknown on both sides, whatever the change does. */
static void note_unread(struct comparison *comparison, const struct diagnosis *diagnosis)
{
	EACH(gap, diagnosis->unread)
		if (diagnosis->verdict == VERDICT_UNKNOWN && gap.kind != KIND_COUNT &&
		    !gaps_include(comparison->report.unread, &gap))
			PUSH(comparison->arena, comparison->report.unread, gap);
}

static enum effect effect_of(enum verdict before, enum verdict after)
{
	if (after == VERDICT_STARTS)
		return EFFECT_STARTS;
	if (after == VERDICT_UNKNOWN || before == VERDICT_UNKNOWN)
		return EFFECT_UNCERTAIN;
	if (after == VERDICT_BLOCKED)
		return EFFECT_BLOCKED;
	return before == VERDICT_BLOCKED ? EFFECT_UNBLOCKED : EFFECT_DELAYED;
}

/* Both may be `unknown`, and the change still close a gate. */
static bool answers_differ(const struct diagnosis *before, const struct diagnosis *after)
{
	if (before->verdict != after->verdict)
		return true;
	return after->verdict == VERDICT_UNKNOWN && after->lead &&
	       !(before->lead && causes_match(before->lead, after->lead));
}

static void compare_verdicts(struct comparison *comparison, const struct job_state *job_state,
                             const struct diagnosis *before, const struct diagnosis *after)
{
	note_unread(comparison, after);
	if (answers_differ(before, after))
		add_change(
			comparison, job_state,
			(struct job_change){.before = before->verdict,
		                        .after = after->verdict,
		                        .effect = effect_of(before->verdict, after->verdict),
		                        .message = arena_printf(comparison->arena, "it %s",
		                                                prospect(comparison->arena, after))});
}

static const char *evictor_of(struct comparison *comparison, const struct job_state *job_state)
{
	const char *displacer = map_get_at(&comparison->displacers, job_state->subject);
	if (displacer || !comparison->evictors.count)
		return displacer;
	const char *title = holder_of(&comparison->findings, job_state, 0).title;
	return map_get(&comparison->evicted_anyway, title) ? NULL
	                                                   : map_get(&comparison->evictors, title);
}

static void add_eviction(struct comparison *comparison, const struct job_state *job_state,
                         const struct diagnosis *again)
{
	struct arena *arena = comparison->arena;
	const struct diagnosis *before = find(comparison, &comparison->before, job_state);
	const char *sequel =
		again ? arena_printf(arena, "; submitted again, it %s", prospect(arena, again)) : "";
	add_change(
		comparison, job_state,
		(struct job_change){.before = before ? before->verdict : VERDICT_RUNNING,
	                        .after = again ? again->verdict : VERDICT_UNKNOWN,
	                        .effect = EFFECT_EVICTED,
	                        .message = arena_printf(arena, "it would be evicted by %s%s",
	                                                evictor_of(comparison, job_state), sequel)});
}

static void compare_victims(struct comparison *comparison, job_state_list victims)
{
	diagnosis_list again = answer_restarts(comparison->question, victims);
	for (size_t i = 0; i < victims.count; i++)
		add_eviction(comparison, victims.items[i], again.items[i]);
}

static void compare_restarts(struct comparison *comparison, job_state_list running)
{
	struct arena *arena = comparison->arena;
	diagnosis_list again = answer_restarts(comparison->question, running), after = {0};
	job_state_list suspects = {0};
	for (size_t i = 0; i < running.count; i++) {
		if (again.items[i] && again.items[i]->verdict >= VERDICT_BLOCKED) {
			PUSH(arena, suspects, running.items[i]);
			PUSH(arena, after, again.items[i]);
		}
	}
	diagnosis_list before = answer_restarts(comparison->question->before, suspects);
	for (size_t i = 0; i < suspects.count; i++) {
		enum verdict verdict = after.items[i]->verdict;
		note_unread(comparison, after.items[i]);
		if (before.items[i]->verdict == VERDICT_BLOCKED ||
		    !answers_differ(before.items[i], after.items[i]))
			continue;
		add_change(
			comparison, suspects.items[i],
			(struct job_change){
				.before = VERDICT_RUNNING,
				.after = verdict,
				.effect = verdict == VERDICT_BLOCKED ? EFFECT_CANNOT_RESTART : EFFECT_UNCERTAIN,
				.message = arena_printf(arena, "it keeps running; submitted again, it %s",
		                                prospect(arena, after.items[i]))});
	}
}

static bool is_running_job(const struct world *world, const struct job_state *job_state)
{
	bool is_queued = job_state->gangs.count || job_state->workload_state;
	return (job_state->job || is_queued) && !job_state->subject->deleting &&
	       observed_verdict(world, job_state->subject) == VERDICT_RUNNING;
}

static void compare_jobs(struct comparison *comparison)
{
	struct world *world = comparison->findings.world;
	job_state_list running = {0}, victims = {0};
	EACH(job_state, world->job_states) {
		const struct diagnosis *before = find(comparison, &comparison->before, job_state),
							   *after = find(comparison, &comparison->after, job_state);
		bool is_evicted = evictor_of(comparison, job_state);
		if (is_evicted && after)
			add_eviction(comparison, job_state, after);
		else if (is_evicted)
			PUSH(world->arena, victims, job_state);
		else if (after)
			compare_verdicts(comparison, job_state,
			                 before ? before
			                        : &(struct diagnosis){.verdict = observed_verdict(
															  world, job_state->subject)},
			                 after);
		else if (!before && is_running_job(world, job_state))
			PUSH(world->arena, running, job_state);
	}
	compare_victims(comparison, victims);
	compare_restarts(comparison, running);
}

static void compare_health(struct comparison *comparison, const struct scheduler_health *after)
{
	struct scheduler_health before = {0};
	if (after->causes.count || after->unmodelled.count)
		before = check_scheduler_health(comparison->question->before);
	EACH(cause, after->causes) {
		bool is_new = true;
		EACH(old, before.causes)
			is_new = is_new && !causes_match(old, cause);
		if (is_new)
			PUSH(comparison->arena, comparison->report.outages, cause);
	}
	EACH(gap, after->unmodelled)
		if (!gaps_include(before.unmodelled, &gap))
			PUSH(comparison->arena, comparison->report.unread, gap);
}

struct change_report find_changes(const struct question *question, diagnosis_list after,
                                  const struct scheduler_health *health)
{
	struct arena *arena = question->arena, scratch = {0};
	const struct question *unchanged = question->before;
	diagnosis_list before = answer_all(unchanged, NULL);
	struct job_state nobody = {.namespace = ""};
	struct comparison comparison = {
		.arena = arena,
		.question = question,
		.findings = {.arena = arena,
	                 .question = unchanged,
	                 .world = world_open(&scratch, unchanged->snapshot, &unchanged->premises),
	                 .job_state = &nobody},
		.before = by_title(arena, before),
		.after = by_title(arena, after),
		.evictors = by_victim(arena, after),
		.evicted_anyway = by_victim(arena, before),
		.report = {.warnings = warn_of_new_objects(question)}};
	EACH_AT(displacement, question->displaced)
		map_put_at(arena, &comparison.displacers, displacement->subject, displacement->reason);
	was_read(&comparison.findings, &comparison.report.unread, KIND_POD, true);
	compare_jobs(&comparison);
	compare_health(&comparison, health);
	struct world *changed = world_open(&scratch, question->snapshot, &question->premises);
	comparison.report.queues = find_stopped_queues(arena, comparison.findings.world, changed);
	world_close(changed);
	world_close(comparison.findings.world);
	arena_release(&scratch);
	return comparison.report;
}

enum exit_status change_status(const struct change_report *report)
{
	bool is_uncertain = report->unread.count;
	EACH_AT(change, report->jobs) {
		if (change->effect < EFFECT_UNCERTAIN)
			return EXIT_PROBLEM;
		is_uncertain = is_uncertain || change->effect == EFFECT_UNCERTAIN;
	}
	return report->outages.count ? EXIT_PROBLEM : is_uncertain ? EXIT_UNKNOWN : EXIT_FINE;
}
