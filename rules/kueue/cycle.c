/* One cycle of Kueue's scheduler: the heads of the queues take turns until none can be admitted. */

#include "rules/admission/limit_range.h"
#include "rules/kueue/turns.h"

static bool breaks_limit_range(struct world *world, struct workload_state *workload_state)
{
	const char *namespace = workload_state->job_state->namespace;
	EACH_AT(set, workload_state->pod_sets) {
		const struct pod_spec *spec = limit_range_defaulted(
			&world->cycle, world->snapshot, namespace, set->role->spec, LIMITS_BY_KUEUE);
		workload_state->breach =
			limit_range_breach(&world->cycle, world->snapshot, namespace, spec, LIMITS_BY_KUEUE);
		if (workload_state->breach)
			return true;
	}
	return false;
}

static const struct workload_state *first_unready(const struct world *world)
{
	if (kueue_blocks_admission(world->kueue))
		EACH(other, world->kueue->admitted)
			if (other->standing == ADMITTED && other->job_state->started == NOT_STARTED)
				return other;
	return NULL;
}

static const char *check_to_await(const struct workload_state *workload_state)
{
	EACH_AT(rule, workload_state->queue->object->checks) {
		bool applies = !rule->flavors.count;
		EACH_AT(claim, workload_state->held)
			applies = applies || strings_have(rule->flavors, claim->cell->flavor);
		if (applies)
			return rule->name;
	}
	return NULL;
}

static enum standing reserve(struct world *world, struct workload_state *workload_state,
                             spot_list spots)
{
	EACH(claim, workload_state->assignment.claims)
		PUSH(world->arena, workload_state->held, claim);
	EACH(spot, spots)
		PUSH(world->arena, workload_state->spots, spot);
	charge_holding(workload_state, 1);
	workload_state->assignment.claims = workload_state->held;
	workload_state->reserved_at = world->snapshot->time + (int64_t)++world->changes;
	if (!workload_state->queue)
		return ADMITTED;
	add_holder(world, workload_state);
	workload_state->check = check_to_await(workload_state);
	return workload_state->check ? AWAITS_CHECK : ADMITTED;
}

static void end_turn(struct world *world, struct workload_state *workload_state,
                     enum standing standing)
{
	if (standing != ADMITTED && workload_state->job_state->waived & WAIVE_ADMISSION) {
		if (standing < AWAITS_CHECK)
			reserve(world, workload_state, (spot_list){0});
		standing = ADMITTED;
		world->changes++;
	}
	workload_state->standing = standing;
	if (standing == ADMITTED)
		PUSH(world->arena, world->kueue->admitted, workload_state);
}

static void plan_for_head(struct world *world, struct line *line, reservation_list reservations)
{
	struct workload_state *head = line->head;
	line->plan = make_plan(
		world, head, head->job_state->waived & WAIVE_LINE ? (reservation_list){0} : reservations);
	line->planned_at = world->changes;
	head->assignment = line->plan.assignment;
	head->asks = line->plan.need.asks;
	head->ahead = line->plan.lender;
}

static void end_heads_turn(struct world *world, struct line *line, enum standing standing)
{
	struct workload_state *head = line->head;
	end_turn(world, head, standing);
	line->head = NULL;
	if (head->standing >= AWAITS_CHECK || !head->queue->object->strict_fifo || line->stuck)
		return;
	line->stuck = arena_copy(&world->cycle, line, sizeof(*line));
	line->stuck->head = head;
}

/* Passes over those that cannot be admitted, as far as the first that may be. */
static void find_head(struct world *world, struct line *line)
{
	while (line->head || line->next < line->waiting.count) {
		if (!line->head)
			line->head = line->waiting.items[line->next++];
		line->plan = (struct plan){.standing = BREAKS_LIMIT_RANGE};
		if (line->stuck && !(line->head->job_state->waived & WAIVE_LINE)) {
			line->head->ahead = line->stuck->head;
			line->plan.standing = BEHIND_ANOTHER;
		} else if (!breaks_limit_range(world, line->head)) {
			plan_for_head(world, line, (reservation_list){0});
		}
		if (line->plan.standing == ADMITTED)
			return;
		end_heads_turn(world, line, line->plan.standing);
	}
}

/* A head whose plan an earlier one has spoilt stays for the next round. */
static void admit_head(struct world *world, struct line *line, reservation_list reservations)
{
	struct workload_state *head = line->head;
	struct flavor_rank promised = line->plan.assignment.rank;
	if (line->planned_at != world->changes || reservations.count)
		plan_for_head(world, line, reservations);
	struct flavor_rank rank = line->plan.assignment.rank;
	if (!line->plan.lender && !reservations.count &&
	    (rank.grade < promised.grade || rank.distance > promised.distance))
		return;
	/* With its victims gone it is tried afresh, and may take another flavor. */
	while (line->plan.standing == ADMITTED && line->plan.victims.count) {
		evict_victims(world, line->plan.victims);
		plan_for_head(world, line, (reservation_list){0});
	}
	enum standing standing = line->plan.standing;
	if (standing == ADMITTED) {
		head->ahead = head->job_state->waived & WAIVE_LINE ? NULL : first_unready(world);
		standing = head->ahead ? BEHIND_UNREADY_WORKLOAD : reserve(world, head, line->plan.spots);
	}
	end_heads_turn(world, line, standing);
}

/* Gives a turn to the head of each line, and drops the lines that have nothing more to say. */
static bool run_round(struct world *world, line_list *lines)
{
	line_list turns = {0};
	size_t kept = 0, heads = 0;
	EACH(line, *lines) {
		find_head(world, line);
		bool reserves = line->stuck && line->stuck->plan.reserved.count;
		if (line->head)
			PUSH(&world->cycle, turns, line);
		else if (reserves)
			PUSH(&world->cycle, turns, line->stuck);
		if (line->head || reserves)
			lines->items[kept++] = line;
		heads += line->head != NULL;
	}
	lines->count = kept;
	if (!heads)
		return false;
	sort_by_turn(world, turns);
	reservation_list reservations = {0};
	EACH(line, turns) {
		const struct plan *plan = &line->plan;
		if (plan->standing == ADMITTED)
			admit_head(world, line, reservations);
		else
			PUSH(&world->cycle, reservations,
			     (struct reservation){line->head, plan->reserved, plan->assignment.rank.distance});
	}
	return true;
}

static line_list form_lines(struct world *world, workload_state_list waiting)
{
	line_list lines = {0};
	struct map by_queue = {0};
	sort_by_place_in_line(waiting);
	EACH(workload_state, waiting) {
		workload_state->assignment = (struct assignment){0};
		workload_state->asks = (layout){0};
		enum standing standing = standing_before_the_line(world, workload_state);
		if (standing == STANDING_UNREAD && breaks_limit_range(world, workload_state))
			standing = BREAKS_LIMIT_RANGE;
		if (standing != ADMITTED) {
			end_turn(world, workload_state, standing);
			continue;
		}
		struct line *line = map_get_at(&by_queue, workload_state->queue);
		if (!line) {
			line = NEW(&world->cycle, struct line);
			map_put_at(&world->cycle, &by_queue, workload_state->queue, line);
			PUSH(&world->cycle, lines, line);
		}
		PUSH(&world->cycle, line->waiting, workload_state);
	}
	return lines;
}

void kueue_cycle(struct world *world)
{
	struct kueue *kueue = world->kueue;
	workload_state_list waiting = {0};
	kueue->admitted.count = 0;
	kueue->holders = kueue->failures = kueue->trials = (struct map){0};
	EACH(workload_state, kueue->workload_states) {
		if (workload_state->standing < AWAITS_CHECK) {
			PUSH(&world->cycle, waiting, workload_state);
		} else if (workload_state->standing != FINISHED) {
			end_turn(world, workload_state, workload_state->standing);
			if (workload_state->queue)
				add_holder(world, workload_state);
		}
	}
	line_list lines = form_lines(world, waiting);
	while (run_round(world, &lines))
		;
}
