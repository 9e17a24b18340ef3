#include "kubectl-mpijob/diagnose/stages/holders.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/simulation/simulation.h"

enum { MOST_HOLDERS = 20 };

static const char *state_of(struct findings *findings, const struct job_state *job_state)
{
	int64_t since = 0;
	EACH(task, job_state->tasks)
		if (task->pod && task->state == TASK_BOUND)
			since =
				GREATER(since, task->pod->started ? task->pod->started : task->pod->meta.created);
	if (job_state->subject->deleting || (count_tasks(job_state->tasks, TASK_RELEASING) && !since))
		return "terminating";
	if (job_state->job && job_state->job->state >= JOB_SUCCEEDED)
		return "finished, but its pods were not cleaned up";
	if (job_is_leftover(findings->world, job_state))
		return "a leftover, with no owner and no pods";
	if (job_state->started == NOT_STARTED)
		return count_tasks(job_state->tasks, TASK_BOUND) ? "partly started" : "not started";
	if (job_stays(job_state))
		return job_state->job ? "stuck" : "never ends";
	if (!since)
		return job_state->tasks.count ? "ahead in line" : "admitted";
	return say(findings, "running for %s",
	           age_text(findings->arena, findings->world->snapshot->time - since));
}

struct holder holder_of(struct findings *findings, const struct job_state *job_state, double units)
{
	const struct object *subject = job_state->subject;
	const struct owner *owner =
		job_state->job || job_is_leftover(findings->world, job_state) ? NULL : subject->owner;
	return (struct holder){
		.kind = owner ? owner->kind : kind_info(subject->kind)->name,
		.namespace = job_state->namespace,
		.name = owner ? owner->name : subject->name,
		.title = owner ? say(findings, "%s %s/%s", owner->kind, job_state->namespace, owner->name)
	                   : object_title(findings->arena, subject),
		.amount = units,
		.state = state_of(findings, job_state),
		.subject = subject,
		.stays = job_state->started != NOT_STARTED && job_stays(job_state),
		.setting_aside =
			findings->in_depth ? setting_aside(findings, job_state) : (struct edit){0}};
}

struct ranked_holding {
	const struct holding *holding;
	size_t order;
	bool stays;
};
typedef LIST(struct ranked_holding) ranking;

static int by_importance(const void *left, const void *right)
{
	const struct ranked_holding *a = left, *b = right;
	if (a->stays != b->stays)
		return COMPARE(b->stays, a->stays);
	return a->holding->amount != b->holding->amount
	           ? COMPARE(b->holding->amount, a->holding->amount)
	           : COMPARE(a->order, b->order);
}

/* Sorted once, however many jobs share the tally. */
static const ranking *ranking_of(struct world *world, const struct tally *tally)
{
	ranking *ranked = map_get_at(&world->of_cycle, tally);
	if (ranked)
		return ranked;
	ranked = NEW(&world->cycle, ranking);
	EACH(holding, tally->entries)
		PUSH(&world->cycle, *ranked,
		     (struct ranked_holding){holding, ranked->count, job_stays(holding->job_state)});
	SORT(*ranked, by_importance);
	map_put_at(&world->cycle, &world->of_cycle, tally, ranked);
	return ranked;
}

static void name_jobs(struct findings *findings, struct cause *cause, const struct tally *tally)
{
	const ranking *ranked = ranking_of(findings->world, tally);
	size_t others = ranked->count - (map_get_at(&tally->by_job, findings->job_state) != NULL),
		   named = 0;
	for (size_t i = 0; i < ranked->count && named < MOST_HOLDERS; i++) {
		const struct holding *holding = ranked->items[i].holding;
		if (holding->job_state == findings->job_state)
			continue;
		PUSH(findings->arena, cause->holders,
		     holder_of(findings, holding->job_state, holding->amount));
		named++;
	}
	cause->more_holders += others - named;
}

static const char *share_text(struct findings *findings, const struct holding *holding,
                              const char *resource)
{
	return say(findings, "weight %" PRId64 ", asks for %s, uses %s", holding->share.weight,
	           say_units(findings, resource, holding->share.asked),
	           say_units(findings, resource, holding->share.used));
}

static void name_queues(struct findings *findings, struct cause *cause,
                        const struct holders *holders)
{
	size_t named = 0;
	for (; named < holders->tally->entries.count && cause->holders.count < MOST_HOLDERS; named++) {
		const struct holding *holding = holders->tally->entries.items[named];
		PUSH(findings->arena, cause->holders,
		     (struct holder){.kind = kind_info(holding->queue->kind)->name,
		                     .name = holding->queue->name,
		                     .title = object_title(findings->arena, holding->queue),
		                     .amount = holding->amount,
		                     .state = holders->how == HELD_AS_SHARE
		                                  ? share_text(findings, holding, cause->resource)
		                                  : "guaranteed, used or not"});
	}
	cause->more_holders += holders->tally->entries.count - named;
}

void name_holders(struct findings *findings, struct cause *cause, const struct refusal *refusal)
{
	EACH_AT(holders, refusal->holders) {
		if (holders->how == HELD_AS_GUARANTEE || holders->how == HELD_AS_SHARE)
			name_queues(findings, cause, holders);
		else if (holders->how == HELD_IN_USE || cause->holders.count < MOST_HOLDERS)
			name_jobs(findings, cause, holders->tally);
	}
}
