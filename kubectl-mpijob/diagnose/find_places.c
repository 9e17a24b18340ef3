#include "kubectl-mpijob/diagnose/find_places.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/rivals.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/nodes/filters.h"
#include "rules/simulation/starts.h"

/* Each set of nodes costs a pass over all the jobs. Beyond these, any node counts. */
enum { MOST_NODE_SETS = 64 };

struct entrant {
	const struct start *start;
	size_t order;
	resources requests;
};
typedef LIST(const struct entrant *) entrant_list;

/* Those that start within one contest, in order. All of them share it, and its names. */
struct line {
	entrant_list entrants;
	LIST(double) taken; /* by all those before each place */
	holder_list names;
};

struct survey_of_lines {
	struct findings findings;
	struct arena *scratch;
	struct map entrants, pools, lines, node_sets;
	size_t most;
};

static void enter_all(struct survey_of_lines *survey)
{
	struct arena *scratch = survey->scratch;
	start_list starts = starts_in_order(scratch, survey->findings.world);
	for (size_t order = 0; order < starts.count; order++) {
		const struct job_state *job_state = starts.items[order]->job_state;
		struct entrant *entrant = NEW(scratch, struct entrant);
		*entrant = (struct entrant){starts.items[order], order, requests_of(scratch, job_state)};
		map_put_at(scratch, &survey->entrants, job_state, entrant);
		struct queues queues = queues_of(scratch, survey->findings.world, job_state);
		string_list pools = pools_of(scratch, &queues, job_state->namespace);
		EACH(pool, pools) {
			entrant_list *members = map_get(&survey->pools, pool);
			if (!members) {
				members = NEW(scratch, entrant_list);
				map_put(scratch, &survey->pools, pool, members);
			}
			PUSH(scratch, *members, entrant);
		}
	}
}

static bool takes(struct world *world, const struct pod_shape *shape, const char *resource)
{
	return !resource ||
	       demand_amount(shape->demand, dimension_of(&world->dimensions, resource)) > 0;
}

static bool takes_its_nodes(const struct entrant *entrant, const struct node_query *query,
                            const char *resource)
{
	EACH_AT(pod, entrant->start->pods)
		if (takes(query->world, pod->shape, resource) && !filter_against(query, pod->node_state))
			return true;
	return !entrant->start->pods.count;
}

/* NULL if any node counts. Otherwise the query gets the pod that has these nodes. */
static const node_state_list *contested_nodes(struct survey_of_lines *survey,
                                              const struct contest *contest,
                                              const struct job_state *job_state,
                                              struct node_query *query)
{
	EACH(task, job_state->tasks)
		if (takes(query->world, task->shape, contest->resource) &&
		    (!query->task || !task->role || !role_is_launcher(job_state->job, task->role)))
			query->task = task;
	if (!contest->is_over_nodes || !query->task)
		return NULL;
	const node_state_list *nodes = matching_nodes(query);
	if (survey->node_sets.count < MOST_NODE_SETS)
		map_put_at(survey->scratch, &survey->node_sets, nodes, nodes);
	return map_get_at(&survey->node_sets, nodes);
}

static const struct line *line_of(struct survey_of_lines *survey, const struct contest *contest,
                                  const struct job_state *job_state)
{
	struct arena *scratch = survey->scratch;
	struct node_policy policy = {.filters =
	                                 filter_bit(&selector_filter) | filter_bit(&taint_filter)};
	struct node_query query = {.world = survey->findings.world, .policy = &policy};
	const node_state_list *nodes = contested_nodes(survey, contest, job_state, &query);
	const char *resource = contest->resource,
			   *key = arena_printf(scratch, "%p %s %s", (const void *)nodes, text_or(resource, ""),
	                               contest->pool);
	struct line *line = map_get(&survey->lines, key);
	if (line)
		return line;
	line = NEW(scratch, struct line);
	map_put(scratch, &survey->lines, key, line);
	const entrant_list *members = map_get(&survey->pools, contest->pool);
	double taken = 0;
	PUSH(scratch, line->taken, taken);
	for (size_t i = 0; members && i < members->count; i++) {
		const struct entrant *entrant = members->items[i];
		if (!asks_for_contested(contest, entrant->requests) ||
		    (nodes && !takes_its_nodes(entrant, &query, resource)))
			continue;
		double amount = resource ? quantity_real(resources_get(entrant->requests, resource)) : 0;
		taken += amount;
		PUSH(scratch, line->entrants, entrant);
		PUSH(scratch, line->taken, taken);
		if (line->names.count < survey->most)
			PUSH(survey->findings.arena, line->names,
			     holder_of(&survey->findings, entrant->start->job_state, amount));
	}
	return line;
}

/* How many start in an earlier round, or in this one before that order. */
static size_t count_before(const struct line *line, int round, size_t order)
{
	size_t low = 0, high = line->entrants.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct entrant *entrant = line->entrants.items[middle];
		if (entrant->start->round < round ||
		    (entrant->start->round == round && entrant->order < order))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Each round empties the pool. If the last one left room there, others held the job back. */
static bool waited_with_room(const struct line *line, const struct contest *contest,
                             const struct entrant *entrant)
{
	int round = entrant->start->round;
	if (round < 2 || contest->is_whole_cluster)
		return false;
	size_t first = count_before(line, round - 1, 0), end = count_before(line, round, 0);
	if (first == end || !contest->resource)
		return first == end;
	double wanted = quantity_real(resources_get(entrant->requests, contest->resource));
	return line->taken.items[end] - line->taken.items[first] + wanted <= contest->limit;
}

static void find_place(struct survey_of_lines *survey, struct diagnosis *diagnosis)
{
	struct arena *arena = survey->findings.arena;
	struct place_in_line *place = &diagnosis->place;
	const struct job_state *job_state = world_job_of(survey->findings.world, diagnosis->subject);
	const struct entrant *entrant = map_get_at(&survey->entrants, job_state);
	if (!entrant || !find_contest(arena, diagnosis, &place->contest))
		return;
	const struct line *line = line_of(survey, &place->contest, job_state);
	if (waited_with_room(line, &place->contest, entrant)) {
		place->contest = wider_contest(arena, diagnosis, place->contest);
		line = line_of(survey, &place->contest, job_state);
	}
	place->ahead_count = count_before(line, entrant->start->round, entrant->order);
	size_t named = LESSER(place->ahead_count, line->names.count);
	place->ahead = (holder_list){line->names.items, named, named};
}

void find_places(const struct question *question, struct world *world, diagnosis_list diagnoses,
                 size_t most)
{
	struct survey_of_lines survey = {
		.findings = {.arena = question->arena, .question = question, .world = world},
		.scratch = world->arena,
		.most = most};
	EACH(diagnosis, diagnoses) {
		if (diagnosis->verdict != VERDICT_WAITING)
			continue;
		if (!survey.entrants.count)
			enter_all(&survey);
		find_place(&survey, diagnosis);
	}
}
