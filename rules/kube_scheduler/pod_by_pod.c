#include "rules/kube_scheduler/pod_by_pod.h"

#include "rules/kube_scheduler/play.h"
#include "rules/kube_scheduler/profiles.h"
#include "rules/kube_scheduler/scores.h"
#include "rules/model/eviction.h"

/* A result that comes once in twenty plays is then missed once in a hundred. */
enum { MOST_PLAYS = 90, ENOUGH_TO_AGREE = 18, ALLOWANCE_SHARES = 4 };

struct node_state *nominated_node(const struct world *world, const struct task *task)
{
	return task->pod && !task->was_evicted
	           ? map_get(&world->nodes_by_name, task->pod->nominated_node)
	           : NULL;
}

static bool may_preempt(struct world *world, const struct task *task)
{
	const struct pod_spec *spec = task->shape->spec;
	return !spec->never_preempts && kube_profile_of(world, task).preempts &&
	       eviction_may_help(world, task, spec->priority);
}

bool may_get_room_made(struct world *world, task_list pending)
{
	const struct pod_shape *tested = NULL;
	EACH(task, pending) {
		if (nominated_node(world, task) || (task->shape != tested && may_preempt(world, task)))
			return true;
		tested = task->shape;
	}
	return false;
}

/* Pods that are alike fill the same places in any order, under at most one rule about each other.
 */
static bool alike_pods_commute(const struct packing *packing, const struct task *task)
{
	constraint_list constraints = constraints_for(packing, task);
	size_t rules = 0;
	EACH_AT(constraint, constraints)
		rules += constraint->counts_itself && constraint->filter != &pod_affinity_filter;
	return rules < 2 && !constraints_open_key(constraints);
}

/* Whether the batch fits even if each of the other pods spoils one of its best nodes. */
static bool has_room_to_spare(const struct batch *batch, size_t pods)
{
	size_t slots = 0, most = 0, others = pods - batch->tasks.count;
	EACH(node_state, *batch->node_states) {
		size_t here = LESSER(node_slots(node_state, batch->shape, false), batch->tasks.count);
		slots += here;
		most = GREATER(most, here);
		if (slots >= (others + 1) * batch->tasks.count)
			return true;
	}
	return slots >= batch->tasks.count + others * most;
}

static bool order_matters(const struct packing *packing, batch_list batches, size_t pods)
{
	EACH_AT(batch, batches)
		if (!any_has_room(packing, batch))
			return false;
	if (batches.count == 1)
		return !alike_pods_commute(packing, batches.items[0].tasks.items[0]);
	EACH_AT(batch, batches)
		if (batch->shape->spec->host_ports.count || !has_room_to_spare(batch, pods) ||
		    constraints_for(packing, batch->tasks.items[0]).count)
			return true;
	return false;
}

bool packing_will_do(struct world *world, task_list pending)
{
	EACH(task, pending)
		if (nominated_node(world, task))
			return false;
	/* Once work has ended in an order that nobody knows, all that can be asked is whether they fit.
	 */
	if (world->round || pending.count == 1 ||
	    pending.count * (pending.count + world->node_states.count) >
	        kube_state_of(world)->allowance)
		return true;
	struct arena scratch = {0};
	struct packing packing = {.arena = &scratch, .world = world, .policy = &kube_scheduler_policy};
	bool matters = order_matters(&packing, batches_of(&packing, pending), pending.count);
	arena_release(&scratch);
	return !matters;
}

/* With a `priority`, as if they had a class of that value which preempts. */
static contender_list contenders_of(struct arena *arena, struct world *world, task_list pending,
                                    const int64_t *priority)
{
	contender_list contenders = {0};
	struct contender like = {0};
	bool goes_nowhere = false;
	EACH(task, pending) {
		if (!like.task || like.task->shape != task->shape) {
			goes_nowhere =
				missing_object(&(struct node_query){world, &kube_scheduler_policy, task}).filter;
			like = (struct contender){
				.priority = priority ? *priority : task->shape->spec->priority,
				.may_preempt =
					priority ? eviction_may_help(world, task, *priority) : may_preempt(world, task),
				.knows_scores = !world->round && scores_are_known(world, task)};
		}
		like.task = task;
		like.nominated = nominated_node(world, task);
		if (!goes_nowhere)
			PUSH(arena, contenders, like);
	}
	return contenders;
}

/* An operator that has a launcher creates it last. Other pods arrive, or are retried, in any order.
 */
static bool order_is_known(contender_list contenders)
{
	bool are_alike = true, are_new = true;
	EACH_AT(contender, contenders) {
		const struct task *task = contender->task;
		are_alike = are_alike && task->shape == contenders.items[0].task->shape;
		are_new = are_new && !task->pod && job_has_launcher(task->job_state->job);
	}
	return are_alike || are_new;
}

struct queued {
	struct contender contender;
	size_t place;
};

static int by_priority_and_place(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;
	return a->contender.priority != b->contender.priority
	           ? COMPARE(b->contender.priority, a->contender.priority)
	           : COMPARE(a->place, b->place);
}

static struct play play_once(struct arena *arena, struct world *world, contender_list contenders,
                             unsigned seed)
{
	LIST(struct queued) queue = {0};
	struct dice dice = dice_for(seed);
	bool shuffles = !order_is_known(contenders);
	EACH(contender, contenders)
		PUSH(arena, queue,
		     (struct queued){contender, (shuffles ? roll(&dice, INT16_MAX) * contenders.count : 0) +
		                                    queue.count});
	SORT(queue, by_priority_and_place);
	contender_list ordered = {0};
	EACH_AT(entry, queue)
		PUSH(arena, ordered, entry->contender);
	struct play play = play_out(arena, world, ordered, seed);
	play.involves_chance |= shuffles;
	return play;
}

static bool is_eviction(const struct move *move)
{
	return move->kind == MOVE_DOOM && !move->was_terminating;
}

static int by_address(const void *left, const void *right)
{
	return COMPARE(*(const uintptr_t *)left, *(const uintptr_t *)right);
}

/* The plays in which the same jobs lose as many pods, and which agree on whether this one starts.
 */
struct result {
	struct play first;
	size_t plays;
};

static struct result *result_of(struct arena *arena, struct map *results, struct play play)
{
	LIST(uintptr_t) key = {0};
	PUSH(arena, key, play.places_all);
	EACH_AT(move, play.moves)
		if (is_eviction(move))
			PUSH(arena, key, (uintptr_t)move->task->job_state);
	SORT(key, by_address);
	void **slot = map_slot_bytes(arena, results, key.items, key.count * sizeof(uintptr_t));
	if (!*slot)
		*slot = arena_copy(arena, &(struct result){play, 0}, sizeof(struct result));
	return *slot;
}

struct forecast {
	struct play play; /* the commonest of those that fail, or if none does, of all */
	bool start_varies, victims_vary;
};

static struct forecast compare_plays(struct arena *arena, struct world *world,
                                     contender_list contenders)
{
	struct kube_state *state = kube_state_of(world);
	size_t affordable = world->round ? 0 : state->allowance / ALLOWANCE_SHARES, spent = 0;
	struct map results = {0};
	const struct result *best = NULL;
	unsigned plays = 0, successes = 0;
	struct play play;
	do {
		play = play_once(arena, world, contenders, plays++);
		spent += play.tests + contenders.count * contenders.count;
		successes += play.places_all;
		struct result *result = result_of(arena, &results, play);
		result->plays++;
		if (!best || (play.places_all == best->first.places_all ? result->plays > best->plays
		                                                        : !play.places_all))
			best = result;
	} while ((plays > 1 || play.involves_chance) && plays < MOST_PLAYS && spent < affordable);
	state->allowance -= LESSER(spent, state->allowance);
	/* Pods that preempt side by side race the deletions, and now and then take more than they need.
	 */
	bool victims_vary = results.count > 1 || best->first.is_from_sample ||
	                    best->first.preemptions > 1 ||
	                    (play.involves_chance && plays < ENOUGH_TO_AGREE);
	return (struct forecast){best->first, successes && successes != plays, victims_vary};
}

static void evict(struct world *world, struct job_state *beneficiary, const struct move *move,
                  bool may_differ)
{
	evict_pod(world, move->task,
	          &(struct eviction){.beneficiary = beneficiary,
	                             .stage = STAGE_ALLOCATE,
	                             .by = KUBE_SCHEDULER_NAME,
	                             .rule = PREEMPTION_RULE,
	                             .grounds = {.ground = GROUND_LOWER_PRIORITY,
	                                         .value = (double)move->task->shape->spec->priority,
	                                         .bar = (double)move->preemptor_priority},
	                             .preference = move->preference,
	                             .may_differ = may_differ,
	                             .breaks_budget = move->broken ? &move->broken->meta : NULL});
}

bool place_pod_by_pod(struct world *world, task_list pending)
{
	struct arena scratch = {0};
	struct job_state *job_state = pending.items[0]->job_state;
	struct forecast forecast =
		compare_plays(&scratch, world, contenders_of(&scratch, world, pending, NULL));
	bool may_differ =
		forecast.victims_vary || !snapshot_covers(world->snapshot, KIND_DISRUPTION_BUDGET, NULL);
	if (forecast.start_varies)
		map_put_at(world->arena, &kube_state_of(world)->chancy, job_state, job_state);
	EACH_AT(move, forecast.play.moves) {
		if (move->kind == MOVE_BIND)
			world_bind(world, move->task, move->node_state);
		else if (is_eviction(move))
			evict(world, job_state, move, may_differ);
		else if (move->kind == MOVE_DOOM)
			await_pod(world, job_state, move->task);
	}
	arena_release(&scratch);
	return forecast.play.moves.count;
}

bool preemption_would_do(struct world *world, task_list pending, const int64_t *priority)
{
	struct arena scratch = {0};
	contender_list contenders = contenders_of(&scratch, world, pending, priority);
	bool may_all = contenders.count == pending.count, may_any = false, evicts = false;
	EACH_AT(contender, contenders)
		may_any = may_any || contender->may_preempt;
	struct play play =
		may_all && may_any ? play_once(&scratch, world, contenders, 0) : (struct play){0};
	EACH_AT(move, play.moves)
		evicts = evicts || is_eviction(move);
	arena_release(&scratch);
	return play.places_all && evicts;
}

bool start_is_chancy(struct world *world, const struct job_state *job_state)
{
	return map_get_at(&kube_state_of(world)->chancy, job_state);
}
