#include "kubectl-mpijob/diagnose/find_wait.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/rivals.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/kueue/admission.h"
#include "rules/model/eviction.h"
#include "rules/simulation/least_work.h"
#include "rules/simulation/simulation.h"

/* Each round of a replay visits every pod, so a larger cluster gets fewer of them. */
enum { MOST_ROUNDS = 2000, FEWEST_ROUNDS = 6, PODS_PER_SEARCH = 400000, LONGEST_LINE = 32 };

/* In the order in which they are likely to be in the way. */
enum relation { NAMED_HOLDER, AHEAD, RUNNING_RIVAL, RUNNING_ELSEWHERE, BEHIND, WAITING_ELSEWHERE };

struct other {
	size_t index;
	enum relation relation;
	double rank; /* within its relation, the lowest first */
	int64_t seconds;
	bool runs, is_same_size, is_smaller;
};
typedef LIST(struct other) other_list;

static int by_likelihood(const void *left, const void *right)
{
	const struct other *a = left, *b = right;
	if (a->relation != b->relation)
		return COMPARE(a->relation, b->relation);
	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	/* As unsigned, NO_DEADLINE comes last. */
	return a->seconds != b->seconds ? COMPARE((uint64_t)a->seconds, (uint64_t)b->seconds)
	                                : COMPARE(a->index, b->index);
}

static bool asks_less_of_some(resources a, resources b)
{
	EACH_AT(amount, b)
		if (resources_get(a, amount->name) < amount->value)
			return true;
	return false;
}

static const struct holder *holder_among(holder_list holders, const struct job_state *job_state)
{
	EACH_AT(holder, holders)
		if (holder->subject == job_state->subject)
			return holder;
	return NULL;
}

static struct other relate(struct world *world, const struct diagnosis *diagnosis, size_t index)
{
	const struct job_state *job_state = world->job_states.items[index];
	const struct place_in_line *place = &diagnosis->place;
	struct arena *arena = world->arena;
	resources requests = requests_of(arena, job_state);
	struct queues queues = queues_of(arena, world, job_state);
	bool is_rival =
		asks_for_contested(&place->contest, requests) &&
		string_list_has(pools_of(arena, &queues, job_state->namespace), place->contest.pool);
	struct other other = {.index = index,
	                      .seconds = seconds_left(world, job_state),
	                      .runs = job_state->started != NOT_STARTED,
	                      .is_smaller = asks_less_of_some(requests, diagnosis->requests)};
	other.is_same_size = !other.is_smaller && !asks_less_of_some(diagnosis->requests, requests);
	const struct holder *ahead = holder_among(place->ahead, job_state), *named = NULL;
	EACH(cause, diagnosis->causes)
		named = named ? named : holder_among(cause->holders, job_state);
	if (named && other.runs) {
		other.relation = NAMED_HOLDER;
		other.rank = -named->amount;
	} else if (ahead) {
		other.relation = AHEAD;
		other.rank = (double)(ahead - place->ahead.items);
	} else if (other.runs) {
		other.relation = is_rival ? RUNNING_RIVAL : RUNNING_ELSEWHERE;
	} else {
		other.relation = is_rival ? BEHIND : WAITING_ELSEWHERE;
	}
	return other;
}

/* All the work that can end, now or once it has started. */
static other_list others_than(struct world *world, const struct diagnosis *diagnosis, size_t own)
{
	other_list others = {0};
	for (size_t i = 0; i < world->job_states.count; i++) {
		const struct job_state *job_state = world->job_states.items[i];
		bool is_over = job_state->job && job_state->job->state >= JOB_SUCCEEDED;
		bool may_start = job_state->started == NOT_STARTED && !is_over;
		if (i != own && !job_state->ended && (may_start || job_frees_room(job_state)))
			PUSH(world->arena, others, relate(world, diagnosis, i));
	}
	SORT(others, by_likelihood);
	return others;
}

/* Whether it could start before the job if others ended in another order. */
static bool may_overtake(const struct world *world, const struct job_state *own,
                         const struct other *other)
{
	const struct workload_state *mine = own->workload_state,
								*its = world->job_states.items[other->index]->workload_state;
	bool is_held_back =
		mine && its && mine->queue && mine->queue == its->queue && mine->queue->object->strict_fifo;
	return other->relation == BEHIND && other->is_smaller && !is_held_back;
}

/* With one order of starts whatever ends when, an early end only helps: each round's longest. */
static int64_t bound_in_order(struct world *world, const struct endings *endings)
{
	int64_t *longest = NEW_ARRAY(world->arena, int64_t, MOST_ROUNDS + 2), total = 0;
	for (size_t i = 0; i < endings->work.count; i++) {
		int64_t seconds = seconds_left(world, world->job_states.items[endings->work.items[i]]),
				*round = &longest[endings->rounds.items[i]];
		if (seconds == NO_DEADLINE)
			return NO_DEADLINE;
		total += GREATER(seconds - *round, 0);
		*round = GREATER(*round, seconds);
	}
	return total;
}

/* Otherwise all that may start first could run one at a time, after all that runs now. */
static int64_t bound_in_any_order(const struct world *world, const struct job_state *own,
                                  other_list others)
{
	int64_t running = 0, waiting = 0;
	EACH_AT(other, others) {
		if (other->relation > RUNNING_RIVAL && !may_overtake(world, own, other))
			continue;
		if (other->seconds == NO_DEADLINE)
			return NO_DEADLINE;
		running = GREATER(running, other->runs ? other->seconds : 0);
		waiting += other->runs ? 0 : other->seconds;
	}
	return running + waiting;
}

static void describe_wait(struct findings *findings, other_list others,
                          const struct endings *endings)
{
	struct world *world = findings->world;
	struct place_in_line *place = &findings->diagnosis->place;
	bool sizes_differ = false;
	EACH_AT(other, others) {
		bool waits_ahead = other->relation == AHEAD && !other->runs;
		sizes_differ |= waits_ahead && !other->is_same_size;
		place->gets_past |= waits_ahead && !endings->has_started[other->index];
		place->may_be_passed |= may_overtake(world, findings->job_state, other);
	}
	for (int round = 1; place->awaited.count < endings->work.count; round++)
		for (size_t i = 0; i < endings->work.count; i++)
			if (endings->rounds.items[i] == round)
				PUSH(findings->arena, place->awaited,
				     holder_of(findings, world->job_states.items[endings->work.items[i]], 0));
	int64_t seconds = bound_in_order(world, endings);
	/* After one ending, the job has its turn before any that is behind it. */
	place->may_be_passed &= endings->work.count > 1;
	if (seconds != NO_DEADLINE && (sizes_differ || place->gets_past || place->may_be_passed)) {
		int64_t longer = bound_in_any_order(world, findings->job_state, others);
		seconds = longer == NO_DEADLINE ? longer : GREATER(seconds, longer);
	}
	place->has_bound = seconds != NO_DEADLINE;
	place->seconds_at_most = seconds;
}

void find_wait(const struct question *question, struct diagnosis *diagnosis)
{
	if (!diagnosis->place.contest.pool || diagnosis->place.ahead_count > LONGEST_LINE)
		return;
	struct arena scratch = {0};
	struct world *world = world_open(&scratch, question->snapshot, &question->premises);
	world_settle(world);
	struct findings findings = {.arena = question->arena,
	                            .question = question,
	                            .world = world,
	                            .job_state = world_job_of(world, diagnosis->subject),
	                            .diagnosis = diagnosis};
	size_t affordable =
		PODS_PER_SEARCH / (world->tasks.count + world->job_states.count + eviction_effort(world));
	struct ending_search search = {.arena = &scratch,
	                               .snapshot = question->snapshot,
	                               .premises = &question->premises,
	                               .rounds_left =
	                                   GREATER(FEWEST_ROUNDS, LESSER(affordable, MOST_ROUNDS))};
	while (world->job_states.items[search.job] != findings.job_state)
		search.job++;
	other_list others = others_than(world, diagnosis, search.job);
	EACH_AT(other, others)
		PUSH(&scratch, search.candidates, other->index);
	struct endings endings;
	if (find_least_work(&search, &endings) && endings.work.count)
		describe_wait(&findings, others, &endings);
	world_close(world);
	arena_release(&scratch);
}
