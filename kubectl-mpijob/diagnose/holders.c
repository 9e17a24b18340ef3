#include "kubectl-mpijob/diagnose/holders.h"

#include "core/text.h"
#include "core/timestamp.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/kueue/admission.h"
#include "rules/model/simulation.h"
#include "rules/volcano/enqueue.h"

enum { MOST_HOLDERS = 20 };

void tally_add(struct inquiry *inquiry, struct tally *tally, const struct work *work, double units)
{
	struct arena *arena = &inquiry->world->cycle;
	if (units <= 0)
		return;
	struct tally_entry *entry = map_get_at(&tally->by_work, work);
	if (!entry) {
		entry = NEW(arena, struct tally_entry);
		*entry = (struct tally_entry){work, 0, tally->entries.count, work_stays(work)};
		map_put_at(arena, &tally->by_work, work, entry);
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

static const char *state_of(struct inquiry *inquiry, const struct work *work)
{
	int64_t since = 0;
	EACH(task, work->tasks)
		if (task->pod && task->state == TASK_BOUND)
			since =
				GREATER(since, task->pod->started ? task->pod->started : task->pod->meta.created);
	if (work->subject->deleting || (count_tasks(work->tasks, TASK_RELEASING) && !since))
		return "terminating";
	if (work->job && work->job->state >= JOB_SUCCEEDED)
		return "finished, but its pods were not cleaned up";
	if (work_is_leftover(inquiry->world, work))
		return "a leftover, with no owner and no pods";
	if (work->started == NOT_STARTED)
		return count_tasks(work->tasks, TASK_BOUND) ? "partly started" : "not started";
	if (work_stays(work))
		return work->job ? "stuck" : "never ends";
	if (!since)
		return work->tasks.count ? "ahead in line" : "admitted";
	return say(inquiry, "running for %s",
	           age_text(inquiry->arena, inquiry->world->snapshot->time - since));
}

struct holder holder_of(struct inquiry *inquiry, const struct work *work, double units)
{
	const struct object *subject = work->subject;
	const struct owner *owner =
		work->job || work_is_leftover(inquiry->world, work) ? NULL : subject->owner;
	return (struct holder){
		.kind = owner ? owner->kind : kind_info(subject->kind)->name,
		.namespace = work->namespace,
		.name = owner ? owner->name : subject->name,
		.title = owner ? say(inquiry, "%s %s/%s", owner->kind, work->namespace, owner->name)
	                   : object_title(inquiry->arena, subject),
		.amount = units,
		.state = state_of(inquiry, work),
		.setting_aside = inquiry->in_depth ? setting_aside(inquiry, work) : (struct edit){0}};
}

void name_holders(struct inquiry *inquiry, struct cause *cause, struct tally *tally)
{
	if (!tally->sorted)
		SORT(tally->entries, by_importance);
	tally->sorted = true;
	size_t others = tally->entries.count - (map_get_at(&tally->by_work, inquiry->work) != NULL),
		   named = 0;
	for (size_t i = 0; i < tally->entries.count && named < MOST_HOLDERS; i++) {
		const struct tally_entry *entry = tally->entries.items[i];
		if (entry->work == inquiry->work)
			continue;
		PUSH(inquiry->arena, cause->holders, holder_of(inquiry, entry->work, entry->amount));
		named++;
	}
	cause->more_holders += others - named;
}

bool shared_tally(struct inquiry *inquiry, const void *scope, int dimension, struct tally **tally)
{
	struct arena *arena = &inquiry->world->cycle;
	const intptr_t key[] = {(intptr_t)scope, dimension};
	*tally = map_get_bytes(inquiry->shared, key, sizeof(key));
	if (*tally)
		return false;
	*tally = NEW(arena, struct tally);
	*map_slot_bytes(arena, inquiry->shared, arena_copy(arena, key, sizeof(key)), sizeof(key)) =
		*tally;
	return true;
}

static void add_hosts(struct inquiry *inquiry, struct tally *tally, const host_list *hosts,
                      int dimension)
{
	EACH(host, *hosts)
		EACH(task, host->tasks)
			tally_add(inquiry, tally, task->work,
			          dimension_units(dimension, demand_amount(task->shape->demand, dimension)));
}

struct tally *holders_on_hosts(struct inquiry *inquiry, const host_list *hosts, int dimension)
{
	struct tally *tally;
	if (shared_tally(inquiry, hosts, dimension, &tally))
		add_hosts(inquiry, tally, hosts, dimension);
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

static void add_queue(struct inquiry *inquiry, struct tally *tally, const struct account *account,
                      int dimension)
{
	struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	EACH(gang, account->gangs) {
		struct gang_usage usage = gang_usage(scheduler, gang);
		tally_add(inquiry, tally, gang->work,
		          dimension_units(dimension, usage.allocated.at[dimension] +
		                                         usage.reserved.at[dimension] +
		                                         kept_though_refused(scheduler, gang, dimension)));
	}
	EACH(child, account->children)
		add_queue(inquiry, tally, child, dimension);
}

struct tally *holders_in_queue(struct inquiry *inquiry, const struct account *account,
                               int dimension)
{
	struct tally *tally;
	if (shared_tally(inquiry, account, dimension, &tally))
		add_queue(inquiry, tally, account, dimension);
	return tally;
}

struct tally *holders_in_cluster(struct inquiry *inquiry, int dimension)
{
	struct volcano_scheduler *scheduler = examined_scheduler(inquiry);
	struct tally *tally;
	if (!shared_tally(inquiry, scheduler, dimension, &tally))
		return tally;
	add_hosts(inquiry, tally, &scheduler->scope.seen, dimension);
	EACH(account, scheduler->session->main->accounts)
		EACH(gang, account->gangs)
			tally_add(
				inquiry, tally, gang->work,
				dimension_units(dimension,
			                    gang_usage(scheduler, gang).reserved_cluster_wide.at[dimension]));
	return tally;
}
