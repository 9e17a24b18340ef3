#include "rules/kube_scheduler/turn.h"

#include <stdlib.h>
#include <string.h>

struct dice dice_for(unsigned seed)
{
	/* Neighbouring seeds would start with nearly the same roll. */
	uint64_t mixed = seed * UINT64_C(0x9E3779B97F4A7C15);
	struct dice dice = {.is_loaded = !seed};
	memcpy(dice.state, &mixed, sizeof(dice.state));
	return dice;
}

size_t roll(struct dice *dice, size_t sides)
{
	if (sides < 2)
		return 0;
	dice->were_rolled = true;
	return dice->is_loaded ? 0 : (size_t)(erand48(dice->state) * (double)sides);
}

void drop_task(task_list *tasks, const struct task *task)
{
	for (size_t i = tasks->count; i--;) {
		if (tasks->items[i] == task) {
			tasks->items[i] = tasks->items[--tasks->count];
			return;
		}
	}
}

struct pod_turn begin_turn(struct arena *arena, struct world *world, const struct task *task)
{
	struct packing packing = {.arena = arena, .world = world, .policy = &kube_scheduler_policy};
	return (struct pod_turn){.attempt = {.packing = packing},
	                         .task = task,
	                         .priority = task->shape->spec->priority,
	                         .node_states =
	                             matching_nodes(&(struct node_query){world, packing.policy, task}),
	                         .constraints = constraints_for(&packing, task)};
}

static task_list nominees_on(const struct pod_turn *turn, const struct node_state *node_state)
{
	return turn->nominees ? turn->nominees[node_state->index] : (task_list){0};
}

static bool passes(struct pod_turn *turn, const struct node_state *node_state)
{
	turn->tests++;
	return node_takes(&turn->attempt, turn->task, turn->constraints, node_state);
}

bool fits_on(struct pod_turn *turn, const struct node_state *node_state)
{
	if (!passes(turn, node_state))
		return false;
	if (!nominees_on(turn, node_state).count)
		return true;
	struct sketch sketch;
	sketch_open(&sketch, turn, node_state);
	bool fits = sketch_fits(&sketch);
	sketch_close(&sketch);
	return fits;
}

void sketch_open(struct sketch *sketch, struct pod_turn *turn, const struct node_state *node_state)
{
	sketch->turn = turn;
	sketch->node_state = *node_state;
	sketch->node_state.tasks = (task_list){0};
	EACH(task, node_state->tasks)
		PUSH(turn->attempt.packing.arena, sketch->node_state.tasks, task);
}

static void suppose(struct sketch *sketch, const struct task *task, int sign)
{
	struct pod_turn *turn = sketch->turn;
	vector_add_demand(&sketch->node_state.used, task->shape->demand, sign);
	constraints_suppose(&turn->attempt.packing, turn->task, &turn->constraints,
	                    (struct placement){task, &sketch->node_state}, sign);
}

void sketch_add(struct sketch *sketch, struct task *task)
{
	PUSH(sketch->turn->attempt.packing.arena, sketch->node_state.tasks, task);
	suppose(sketch, task, 1);
}

void sketch_remove(struct sketch *sketch, const struct task *task)
{
	drop_task(&sketch->node_state.tasks, task);
	suppose(sketch, task, -1);
}

static bool has_claim(const struct pod_turn *turn, const struct task *nominee)
{
	return nominee != turn->task &&
	       nominee->shape->spec->priority >= turn->task->shape->spec->priority;
}

/* A nominee may never arrive, so the pod must fit both with it and without. */
bool sketch_fits(struct sketch *sketch)
{
	struct pod_turn *turn = sketch->turn;
	task_list nominees = nominees_on(turn, &sketch->node_state);
	bool fits = passes(turn, &sketch->node_state);
	if (!fits || !nominees.count)
		return fits;
	EACH(nominee, nominees)
		if (has_claim(turn, nominee))
			sketch_add(sketch, nominee);
	fits = passes(turn, &sketch->node_state);
	EACH(nominee, nominees)
		if (has_claim(turn, nominee))
			sketch_remove(sketch, nominee);
	return fits;
}

void sketch_close(struct sketch *sketch)
{
	constraints_suppose_nothing(sketch->turn->constraints);
}
