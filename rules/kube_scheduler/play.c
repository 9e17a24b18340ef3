#include "rules/kube_scheduler/play.h"

#include "rules/kube_scheduler/scores.h"
#include "rules/model/eviction.h"

/* Victims take anything from no time to their grace period, and a turn takes milliseconds. */
enum pace { VICTIMS_LINGER, VICTIMS_VANISH, VICTIMS_VARY, PACE_COUNT };

struct game {
	struct play play;
	struct arena *arena, scratch;
	struct world *world;
	contender_list contenders;
	struct dice dice;
	enum pace pace;
	bool budgets_keep_up;
	task_list *nominees;
	struct map doomed;
	task_list leaving, evicted;
};

static void nominate(struct game *game, struct contender *contender, struct node_state *node_state)
{
	if (!game->nominees && node_state)
		game->nominees = NEW_ARRAY(game->arena, task_list, game->world->node_states.count);
	if (contender->nominated && game->nominees)
		drop_task(&game->nominees[contender->nominated->index], contender->task);
	contender->nominated = node_state;
	if (node_state)
		PUSH(game->arena, game->nominees[node_state->index], contender->task);
}

/* A pod that is stuck terminating is doomed in vain: it stays, and its preemptor waits for it. */
static void doom(struct game *game, struct move move)
{
	struct task *task = move.task;
	if (map_get_at(&game->doomed, task))
		return;
	map_put_at(game->arena, &game->doomed, task, task);
	move.kind = MOVE_DOOM;
	move.was_terminating = task->state == TASK_RELEASING;
	if (move.was_terminating && !task_is_leaving(game->world, task))
		return;
	if (!move.was_terminating)
		PUSH(game->arena, game->evicted, task);
	task->state = TASK_RELEASING;
	PUSH(game->arena, game->leaving, task);
	PUSH(game->arena, game->play.moves, move);
}

static void let_victims_leave(struct game *game)
{
	EACH(task, game->leaving) {
		PUSH(game->arena, game->play.moves,
		     (struct move){.kind = MOVE_REMOVE, .task = task, .node_state = task->node_state});
		world_unbind(game->world, task);
	}
	game->leaving.count = 0;
}

static bool awaits_victims(const struct game *game, const struct contender *contender)
{
	EACH(other, contender->nominated->tasks)
		if (map_get_at(&game->doomed, other))
			return true;
	return false;
}

static bool still_matches(const struct pod_turn *turn, const struct node_state *node_state)
{
	const struct packing *packing = &turn->attempt.packing;
	return node_state &&
	       !filter_against(&(struct node_query){packing->world, packing->policy, turn->task},
	                       node_state);
}

static bool bind_pod(struct game *game, struct contender *contender, struct pod_turn *turn)
{
	struct node_state *node_state = contender->nominated;
	struct batch alone = {.shape = contender->task->shape, .node_states = turn->node_states};
	if (!any_has_room(&turn->attempt.packing, &alone))
		return false;
	if (!still_matches(turn, node_state) || !fits_on(turn, node_state))
		node_state = choose_node(turn, contender->knows_scores);
	if (!node_state)
		return false;
	nominate(game, contender, NULL);
	world_bind(game->world, contender->task, node_state);
	PUSH(game->arena, game->play.moves,
	     (struct move){.kind = MOVE_BIND, .task = contender->task, .node_state = node_state});
	return true;
}

static bool preempt(struct game *game, struct contender *contender, struct pod_turn *turn)
{
	if (!contender->may_preempt ||
	    (still_matches(turn, contender->nominated) && awaits_victims(game, contender)))
		return false;
	struct room_plan plan = plan_room(turn, game->budgets_keep_up ? game->evicted : (task_list){0});
	game->play.is_from_sample |= plan.is_from_sample;
	game->play.preemptions += plan.victims.count > 0;
	nominate(game, contender, plan.node_state);
	EACH_AT(victim, plan.victims)
		doom(game, (struct move){.task = victim->task,
		                         .preemptor_priority = contender->priority,
		                         .preference = plan.preference,
		                         .broken = victim->broken});
	return plan.node_state;
}

enum turn_result { TURN_FAILED, TURN_BOUND, TURN_PREEMPTED };

static enum turn_result take_turn(struct game *game, struct contender *contender)
{
	arena_reset(&game->scratch);
	struct pod_turn turn = begin_turn(&game->scratch, game->world, contender->task);
	turn.priority = contender->priority;
	turn.nominees = game->nominees;
	turn.dice = &game->dice;
	enum turn_result result = bind_pod(game, contender, &turn)  ? TURN_BOUND
	                          : preempt(game, contender, &turn) ? TURN_PREEMPTED
	                                                            : TURN_FAILED;
	game->play.tests += turn.tests;
	return result;
}

/* Between one pod's preemption and the next pod's turn. */
static void let_time_pass(struct game *game, struct contender *preemptor)
{
	game->dice.were_rolled |= game->contenders.count > 1;
	if (game->pace == VICTIMS_LINGER || (game->pace == VICTIMS_VARY && roll(&game->dice, 2)))
		return;
	let_victims_leave(game);
	if (roll(&game->dice, 2))
		take_turn(game, preemptor);
}

static void go_round(struct game *game)
{
	const struct pod_shape *hopeless = NULL;
	EACH_AT(contender, game->contenders) {
		bool is_nominated = contender->nominated;
		if (contender->task->state != TASK_PENDING ||
		    (contender->task->shape == hopeless && !is_nominated))
			continue;
		enum turn_result result = take_turn(game, contender);
		hopeless = result == TURN_FAILED && !is_nominated ? contender->task->shape : NULL;
		if (result == TURN_PREEMPTED)
			let_time_pass(game, contender);
	}
	let_victims_leave(game);
}

/* The terminating pods on a node that the scheduler has nominated are its earlier victims. */
static void resume(struct game *game, struct contender *contender)
{
	struct node_state *node_state = contender->nominated;
	contender->nominated = NULL;
	nominate(game, contender, node_state);
	EACH(other, node_state->tasks)
		if (other->state == TASK_RELEASING)
			doom(game, (struct move){.task = other});
}

static void take_back(struct world *world, move_list moves)
{
	for (size_t i = moves.count; i--;) {
		const struct move *move = &moves.items[i];
		if (move->kind == MOVE_BIND)
			world_unbind(world, move->task);
		else if (move->kind == MOVE_REMOVE)
			world_bind(world, move->task, move->node_state);
		else
			move->task->state = move->was_terminating ? TASK_RELEASING : TASK_BOUND;
	}
}

struct play play_out(struct arena *arena, struct world *world, contender_list contenders,
                     unsigned seed)
{
	struct game game = {.arena = arena,
	                    .world = world,
	                    .dice = dice_for(seed),
	                    .pace = seed % PACE_COUNT,
	                    .budgets_keep_up = seed % 2};
	EACH(contender, contenders)
		PUSH(arena, game.contenders, contender);
	EACH_AT(contender, game.contenders)
		if (contender->nominated)
			resume(&game, contender);
	size_t before;
	do {
		before = game.play.moves.count;
		go_round(&game);
	} while (game.play.moves.count > before);
	game.play.places_all = true;
	EACH_AT(contender, game.contenders)
		game.play.places_all &= contender->task->state == TASK_BOUND;
	game.play.involves_chance = game.dice.were_rolled;
	take_back(world, game.play.moves);
	arena_release(&game.scratch);
	return game.play;
}
