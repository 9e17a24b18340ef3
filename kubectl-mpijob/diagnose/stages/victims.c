#include "kubectl-mpijob/diagnose/stages/victims.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/stages/grounds.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/model/eviction.h"
#include "rules/simulation/evictors.h"

static const char *job_title(struct findings *findings, const struct job_state *job_state)
{
	return holder_of(findings, job_state, 0).title;
}

static const char *reason_text(struct findings *findings, const struct eviction *eviction)
{
	const char *text = grounds_text(findings, &eviction->grounds);
	if (eviction->preference)
		text = say(findings, "%s; %s", text, preference_text(eviction->preference));
	if (eviction->breaks_budget)
		text = say(findings, "%s; this breaks %s, since nothing else makes room", text,
		           object_title(findings->arena, eviction->breaks_budget));
	return text;
}

static void add_victim(struct findings *findings, victim_list *victims,
                       const struct eviction *eviction)
{
	struct holder holder = holder_of(findings, eviction->victim, 0);
	bool is_direct = eviction->beneficiary == findings->job_state;
	PUSH(findings->arena, *victims,
	     (struct victim){.kind = holder.kind,
	                     .namespace = holder.namespace,
	                     .name = holder.name,
	                     .title = holder.title,
	                     .stage = eviction->stage,
	                     .by = eviction->by,
	                     .rule = say(findings, "%s", eviction->rule),
	                     .reason = reason_text(findings, eviction),
	                     .in_turn_for =
	                         is_direct ? NULL : job_title(findings, eviction->beneficiary),
	                     .pods = eviction->pods,
	                     .is_whole = eviction->is_whole,
	                     .may_differ = eviction->may_differ});
}

static struct victim *victim_named(victim_list victims, const char *title)
{
	EACH_AT(victim, victims)
		if (text_equal(victim->title, title))
			return victim;
	return NULL;
}

struct evictor {
	const struct job_state *job_state;
	size_t since;
};

/* A victim that comes back may evict others in turn. One that loses pods twice is listed once. */
static victim_list list_victims(struct findings *findings)
{
	victim_list victims = {0};
	LIST(struct evictor) evictors = {0};
	struct map index_of = {0};
	struct arena *scratch = &findings->world->cycle;
	PUSH(scratch, evictors, (struct evictor){findings->job_state, 0});
	for (size_t i = 0; i < evictors.count; i++) {
		struct evictor evictor = evictors.items[i];
		EACH(eviction, evictor.job_state->evictions) {
			if (eviction->moment < evictor.since)
				continue;
			const size_t *index = map_get_at(&index_of, eviction->victim);
			if (index && *index < victims.count) {
				victims.items[*index].pods += eviction->pods;
				victims.items[*index].may_differ |= eviction->may_differ;
				continue;
			}
			map_put_at(scratch, &index_of, eviction->victim,
			           arena_copy(scratch, &victims.count, sizeof(size_t)));
			add_victim(findings, &victims, eviction);
			PUSH(scratch, evictors, (struct evictor){eviction->victim, eviction->moment});
		}
	}
	return victims;
}

/* Had the eviction been possible, it would have happened by now. */
static bool is_stalled(const struct diagnosis *diagnosis)
{
	EACH_AT(gap, diagnosis->unread)
		if (gap->is_stall)
			return true;
	return false;
}

void name_victims(struct findings *findings)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	if (findings->job_state->evictions.count && !is_stalled(diagnosis)) {
		diagnosis->victims = list_victims(findings);
		add_warning(findings, "preempts", "%s evicts %s for it", diagnosis->victims.items[0].by,
		            victims_text(findings->arena, diagnosis->victims));
	}
	EACH(task, findings->job_state->awaited)
		string_list_add_once(findings->arena, &diagnosis->awaited,
		                     job_title(findings, task->job_state));
}

void name_later_victims(struct findings *findings)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	victim_list all = findings->job_state->waived ? list_victims(findings) : (victim_list){0};
	EACH(victim, all)
		if (!victim_named(diagnosis->victims, victim.title))
			PUSH(findings->arena, diagnosis->later_victims, victim);
}

static void warn_of_past(struct findings *findings)
{
	struct past_eviction past;
	if (!find_past_eviction(findings->world, findings->job_state, &past))
		return;
	int64_t age = findings->world->snapshot->time - past.when;
	add_warning(findings, "evicted", "%s evicted it%s%s for %s (%s)", past.by,
	            past.when ? say(findings, " %s ago", age_text(findings->arena, age)) : "",
	            past.beneficiary && past.is_inferred ? ", it seems" : "",
	            past.beneficiary ? job_title(findings, past.beneficiary) : "another job",
	            past.rule);
}

void warn_of_eviction(struct findings *findings)
{
	warn_of_past(findings);
	EACH(loss, findings->job_state->losses)
		add_warning(findings, "eviction-ahead", "%s may be about to evict %s for %s (%s): %s",
		            loss->by, loss->is_whole ? "it" : say(findings, "%zu of its pods", loss->pods),
		            job_title(findings, loss->beneficiary), loss->rule,
		            reason_text(findings, loss));
}
