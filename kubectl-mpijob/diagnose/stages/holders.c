#include "kubectl-mpijob/diagnose/stages/holders.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/kueue/admission.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/enqueue.h"

enum { MOST_HOLDERS = 20 };

void tally_add(struct findings *findings, struct tally *tally, const struct job_state *job_state,
               double units)
{
	struct arena *arena = &findings->world->cycle;
	if (units <= 0)
		return;
	struct tally_entry *entry = map_get_at(&tally->by_job, job_state);
	if (!entry) {
		entry = NEW(arena, struct tally_entry);
		*entry = (struct tally_entry){job_state, 0, tally->entries.count, job_stays(job_state)};
		map_put_at(arena, &tally->by_job, job_state, entry);
		PUSH(arena, tally->entries, entry);
	}
	entry->amount += units;
}

static int by_importance(const void *left, const void *right)
{
	const struct tally_entry *a = *(struct tally_entry *const *)left,
							 *b = *(struct tally_entry *const *)right;
	if (a->stays != b->stays)
		return COMPARE(b->stays, a->stays);
	return a->amount != b->amount ? COMPARE(b->amount, a->amount) : COMPARE(a->order, b->order);
}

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
		.setting_aside =
			findings->in_depth ? setting_aside(findings, job_state) : (struct edit){0}};
}

void name_holders(struct findings *findings, struct cause *cause, struct tally *tally)
{
	if (!tally->sorted)
		SORT(tally->entries, by_importance);
	tally->sorted = true;
	size_t others =
			   tally->entries.count - (map_get_at(&tally->by_job, findings->job_state) != NULL),
		   named = 0;
	for (size_t i = 0; i < tally->entries.count && named < MOST_HOLDERS; i++) {
		const struct tally_entry *entry = tally->entries.items[i];
		if (entry->job_state == findings->job_state)
			continue;
		PUSH(findings->arena, cause->holders, holder_of(findings, entry->job_state, entry->amount));
		named++;
	}
	cause->more_holders += others - named;
}

bool shared_tally(struct findings *findings, const void *scope, int dimension, struct tally **tally)
{
	struct arena *arena = &findings->world->cycle;
	const intptr_t key[] = {(intptr_t)scope, dimension};
	*tally = map_get_bytes(findings->shared, key, sizeof(key));
	if (*tally)
		return false;
	*tally = NEW(arena, struct tally);
	*map_slot_bytes(arena, findings->shared, arena_copy(arena, key, sizeof(key)), sizeof(key)) =
		*tally;
	return true;
}

static void add_nodes(struct findings *findings, struct tally *tally,
                      const node_state_list *node_states, int dimension)
{
	EACH(node_state, *node_states)
		EACH(task, node_state->tasks)
			tally_add(findings, tally, task->job_state,
			          dimension_units(dimension, demand_amount(task->shape->demand, dimension)));
}

struct tally *holders_on_nodes(struct findings *findings, const node_state_list *node_states,
                               int dimension)
{
	struct tally *tally;
	if (shared_tally(findings, node_states, dimension, &tally))
		add_nodes(findings, tally, node_states, dimension);
	return tally;
}

/* With one defect, a group that the queue permits and a later plugin refuses keeps its room. */
static double kept_though_refused(struct volcano_scheduler *scheduler, const struct gang *gang,
                                  int dimension)
{
	if (!gang->vote || gang->vote->passed ||
	    !volcano_has(&scheduler->rules, REJECTED_GROUP_RESERVES))
		return 0;
	EACH_AT(ballot, gang->vote->ballots)
		if (ballot->choice != PERMITS || ballot->test.account)
			return ballot->choice == PERMITS ? gang_minimum(scheduler, gang).at[dimension] : 0;
	return 0;
}

static void add_queue(struct findings *findings, struct tally *tally, const struct account *account,
                      int dimension)
{
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	EACH(gang, account->gangs) {
		struct gang_usage usage = gang_usage(scheduler, gang);
		tally_add(findings, tally, gang->job_state,
		          dimension_units(dimension, usage.allocated.at[dimension] +
		                                         usage.reserved.at[dimension] +
		                                         kept_though_refused(scheduler, gang, dimension)));
	}
	EACH(child, account->children)
		add_queue(findings, tally, child, dimension);
}

struct tally *holders_in_queue(struct findings *findings, const struct account *account,
                               int dimension)
{
	struct tally *tally;
	if (shared_tally(findings, account, dimension, &tally))
		add_queue(findings, tally, account, dimension);
	return tally;
}

struct tally *holders_in_cluster(struct findings *findings, int dimension)
{
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	struct tally *tally;
	if (!shared_tally(findings, scheduler, dimension, &tally))
		return tally;
	add_nodes(findings, tally, &scheduler->scope.seen, dimension);
	EACH(account, scheduler->session->main->accounts)
		EACH(gang, account->gangs)
			tally_add(
				findings, tally, gang->job_state,
				dimension_units(dimension,
			                    gang_usage(scheduler, gang).reserved_cluster_wide.at[dimension]));
	return tally;
}
