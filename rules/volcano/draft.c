#include "rules/volcano/draft.h"

#include <assert.h>

#include "rules/nodes/packing.h"
#include "rules/volcano/predicates.h"

static void add_freeing(struct draft *draft, const struct task *task, double sign)
{
	struct vector **freeing = &draft->freeing[task->node_state->index];
	if (!*freeing)
		*freeing = NEW(draft->session->arena, struct vector);
	vector_add_demand(*freeing, task->shape->demand, sign);
}

struct draft *draft_open(struct session *session)
{
	struct world *world = session->world;
	struct draft *draft = NEW(session->arena, struct draft);
	draft->session = session;
	draft->precedes_allocate = true;
	draft->freeing = NEW_ARRAY(session->arena, struct vector *, world->node_states.count);
	EACH(task, world->tasks) {
		if (task->state != TASK_RELEASING || !task->node_state)
			continue;
		add_freeing(draft, task, 1);
		draft->has_terminating_pods = true;
	}
	return draft;
}

void draft_note_allocate(struct draft *draft)
{
	draft->parties = draft->has_victims = (struct map){0};
	draft->precedes_allocate = false;
}

struct party *party_of(struct draft *draft, struct gang *gang)
{
	struct session *session = draft->session;
	struct party *party = gang ? map_get_at(&draft->parties, gang) : NULL;
	if (party || !gang || !gang_is_in_session(gang) || !gang_account(session, gang))
		return party;
	party = NEW(session->arena, struct party);
	party->gang = gang;
	party->account = gang_account(session, gang);
	party->priority = gang_priority(session->scheduler, gang);
	EACH(task, gang->tasks) {
		party->placed += task->state == TASK_BOUND || task->state == TASK_SUCCEEDED;
		party->promised += task->trial_node != NULL;
		if (task->state == TASK_BOUND || task->trial_node)
			vector_add_demand(&party->held, volcano_demand(session->scheduler, task->shape), 1);
	}
	map_put_at(session->arena, &draft->parties, gang, party);
	return party;
}

struct rank party_rank(const struct draft *draft, struct party *party)
{
	if (!party->is_ranked)
		party->rank = rank_of(draft->session, party->gang);
	party->is_ranked = true;
	return party->rank;
}

static void charge(struct draft *draft, const struct move *move, double sign)
{
	struct demand demand = volcano_demand(draft->session->scheduler, move->task->shape);
	vector_add_demand(&move->party->held, demand, sign);
	session_add_allocated(draft->session, move->party->gang, demand, sign);
	move->party->is_ranked = false;
}

static void set_evicted(struct draft *draft, const struct move *move, bool is_evicted)
{
	int sign = is_evicted ? 1 : -1;
	move->task->state = is_evicted ? TASK_RELEASING : TASK_BOUND;
	move->party->placed -= sign;
	add_freeing(draft, move->task, sign);
	charge(draft, move, -sign);
}

static void set_promised(struct draft *draft, const struct move *move,
                         struct node_state *node_state)
{
	struct task *task = move->task;
	int sign = node_state ? 1 : -1;
	vector_add_demand(node_state ? &node_state->trial : &task->trial_node->trial,
	                  task->shape->demand, sign);
	task->trial_node = node_state;
	move->party->promised += sign;
	charge(draft, move, sign);
}

void draft_evict(struct draft *draft, struct task *task, struct grounds grounds)
{
	struct move move = {.task = task, .party = party_of(draft, task->gang), .grounds = grounds};
	set_evicted(draft, &move, true);
	PUSH(draft->session->arena, draft->moves, move);
}

void draft_promise(struct draft *draft, struct task *task, struct node_state *node_state,
                   bool nominates)
{
	struct move move = {.task = task, .party = party_of(draft, task->gang), .nominates = nominates};
	assert(move.party);
	set_promised(draft, &move, node_state);
	PUSH(draft->session->arena, draft->moves, move);
}

void draft_undo(struct draft *draft, size_t kept)
{
	while (draft->moves.count > kept) {
		const struct move *move = &draft->moves.items[--draft->moves.count];
		if (move->task->trial_node)
			set_promised(draft, move, NULL);
		else
			set_evicted(draft, move, false);
	}
}

double draft_freeing(const struct draft *draft, const struct node_state *node_state, int dimension)
{
	const struct vector *freeing = draft->freeing[node_state->index];
	return freeing ? freeing->at[dimension] : 0;
}

/* A victim's devices are not counted on, so no pod is evicted for them. */
static bool has_devices(const struct draft *draft, const struct node_state *node_state,
                        const struct task *task)
{
	struct volcano_scheduler *scheduler = draft->session->scheduler;
	struct node_policy policy = volcano_node_policy(scheduler, task->gang);
	struct arena scratch = {0};
	struct packing packing = {.arena = &scratch, .world = scheduler->world, .policy = &policy};
	EACH_AT(move, draft->moves)
		if (move->task->trial_node)
			PUSH(&scratch, packing.on_trial, move->task);
	bool has_room = !(policy.filters & filter_bit(&free_device_filter)) ||
	                free_device_filter.has_room(&packing, task, node_state);
	arena_release(&scratch);
	return has_room;
}

bool draft_has_room(const struct draft *draft, const struct node_state *node_state,
                    const struct task *task)
{
	struct demand demand = task->shape->demand;
	for (size_t i = demand.count; i--;) {
		int d = demand.items[i].dimension;
		if (demand.items[i].amount > 0 &&
		    demand.items[i].amount >
		        node_room(node_state, d, false) + draft_freeing(draft, node_state, d) + EPSILON)
			return false;
	}
	return !task->shape->spec->device_claims.count || has_devices(draft, node_state, task);
}

/* A group that has lost every running pod must be enqueued again, and may get no new ones before.
 */
static void send_back_if_emptied(struct world *world, struct gang *gang)
{
	const struct job *job = gang->job_state->job;
	if (gang->phase != GANG_RUNNING || count_tasks(gang->tasks, TASK_BOUND) ||
	    (int64_t)count_tasks(gang->tasks, TASK_SUCCEEDED) >= gang->group->min_member)
		return;
	gang->phase = GANG_PENDING;
	EACH(task, gang->tasks)
		if (task->was_evicted && job && job_always_has_group(job))
			world_end_task(world, task);
}

static void await_room(struct world *world, const struct task *task)
{
	struct node_state *node_state = task->trial_node;
	for (size_t i = node_state->tasks.count; i--;) {
		struct task *other = node_state->tasks.items[i];
		bool is_short = false;
		EACH_AT(part, other->shape->demand)
			is_short = is_short || node_room(node_state, part->dimension, false) < -EPSILON;
		if (is_short && task_is_leaving(world, other))
			await_pod(world, task->job_state, other);
	}
}

void draft_carry_out(struct draft *draft)
{
	struct world *world = draft->session->world;
	EACH_AT(move, draft->moves) {
		if (!move->terms)
			continue;
		struct eviction eviction = *move->terms;
		eviction.grounds = move->grounds;
		move->task->state = TASK_BOUND;
		move->task->is_nominated = false;
		evict_pod(world, move->task, &eviction);
	}
	EACH_AT(move, draft->moves) {
		if (move->terms)
			send_back_if_emptied(world, move->party->gang);
		else if (draft->has_terminating_pods)
			await_room(world, move->task);
	}
	EACH_AT(move, draft->moves) {
		if (move->terms)
			continue;
		move->task->is_nominated |= move->nominates;
		set_promised(draft, move, NULL);
	}
}
