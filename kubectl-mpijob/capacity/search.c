#include "kubectl-mpijob/capacity/search.h"

#include <assert.h>
#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/answer.h"
#include "rules/operator/reconcile.h"
#include "rules/volcano/session.h"

enum {
	MOST_LANES_TRIED_APART = 8,
	MOST_PODS_TRIED_TOGETHER = 3 * MOST_PREDICTED_PODS,
	STRIDE_GROWTH = 4,
};

struct
try {
	struct lane *lane;
	int64_t workers;
};
typedef LIST(struct try) try_list;

/* Whether they could run one after another does not matter here: they do not start together. */
static bool only_turns_are_in_doubt(const struct diagnosis *diagnosis)
{
	return AS(job, diagnosis->subject)->type->pods.may_take_turns && diagnosis->lead &&
	       diagnosis->lead->id == CAUSE_NODES_TOO_SMALL && diagnosis->unread.count == 1 &&
	       diagnosis->unread.items[0].kind == KIND_COUNT;
}

/* All in one world. A job that is tried alone keeps its name, which may replace another's. */
static diagnosis_list submit(const struct question *question, try_list tries)
{
	struct arena scratch = {0};
	struct question supposed = *question;
	struct snapshot *overlay = question_overlay(&supposed, &scratch);
	object_list jobs = {0};
	suppose_deleted(&supposed, tries.items[0].lane->specimen->job_state->subject);
	EACH(try, tries) {
		struct node *root = sized_manifest(&scratch, try.lane, try.workers);
		if (tries.count > 1)
			node_set((struct node *)node_get(root, "metadata"), "name",
			         node_new_string(&scratch, arena_printf(&scratch, "trial-%zu", jobs.count)));
		const struct object *job = suppose_applied(&supposed, overlay, root, try.lane->namespace);
		PUSH(&scratch, jobs, job);
	}
	diagnosis_list diagnoses = answer_these(&supposed, jobs, AT_ONCE);
	EACH(diagnosis, diagnoses)
		if (only_turns_are_in_doubt(diagnosis))
			diagnosis->verdict = VERDICT_BLOCKED;
	arena_release(&scratch);
	return diagnoses;
}

static int64_t most_units(const struct specimen *specimen)
{
	int64_t others = job_pod_count(specimen->job_state->job) - specimen->worker->replicas;
	return (MOST_PREDICTED_PODS - others) / specimen->unit;
}

static bool starts(const struct diagnosis *diagnosis, bool may_evict)
{
	return diagnosis->verdict == VERDICT_STARTS && (may_evict || !diagnosis->victims.count);
}

/* Strides away from the guess until the answer changes, then halves what lies between. */
static void widen(const struct question *question, struct lane *lane, int64_t guess, bool may_evict)
{
	struct reach *reach = may_evict ? &lane->evicting : &lane->peaceful;
	int64_t unit = lane->specimen->unit;
	int64_t low = reach->workers / unit, high = most_units(lane->specimen) + 1, next = guess / unit;
	bool any_started = false;
	for (int64_t stride = 1; high - low > 1;) {
		next = LESSER(GREATER(next, low + 1), high - 1);
		struct try try = {.lane = lane, .workers = next * unit};
		diagnosis_list answers = submit(question, (try_list){.items = &try, .count = 1});
		assert(answers.items);
		const struct diagnosis *diagnosis = answers.items[0];
		if (starts(diagnosis, may_evict)) {
			low = next;
			any_started = true;
			reach->workers = try.workers;
			reach->victims = diagnosis->victims;
		} else {
			high = next;
			reach->beyond = diagnosis;
		}
		if (any_started && reach->beyond) {
			next = (low + high) / 2;
		} else {
			next += any_started ? stride : -stride;
			stride *= STRIDE_GROWTH;
		}
	}
}

static void search_alone(const struct question *question, struct lane *lane)
{
	widen(question, lane, lane->guess, false);
	const struct diagnosis *beyond = lane->peaceful.beyond;
	lane->evicting = lane->peaceful;
	if (!beyond || !starts(beyond, true))
		return;
	lane->evicting = (struct reach){.workers = lane->peaceful.workers + lane->specimen->unit,
	                                .victims = beyond->victims};
	widen(question, lane, 0, true);
}

static bool is_held_by_its_queue(const struct lane *lane, const struct diagnosis *diagnosis,
                                 struct arena *arena)
{
	const struct cause *first = diagnosis->causes.count ? diagnosis->causes.items[0] : NULL;
	return first && diagnosis->verdict != VERDICT_UNKNOWN &&
	       (first->id == CAUSE_QUEUE_CAPABILITY || first->id == CAUSE_QUEUE_CLOSED) &&
	       text_equal(first->object, object_reference(arena, lane->queue));
}

static bool finds_no_node(const struct diagnosis *diagnosis)
{
	const struct cause *first = diagnosis->causes.count ? diagnosis->causes.items[0] : NULL;
	return first && diagnosis->verdict != VERDICT_UNKNOWN &&
	       (first->id == CAUSE_NODES_FULL || first->id == CAUSE_NODES_TOO_SMALL ||
	        first->id == CAUSE_NO_MATCHING_NODE);
}

static void settle(struct lane *lane, int64_t workers)
{
	lane->peaceful.workers = workers;
	lane->evicting = lane->peaceful;
	lane->is_settled = true;
}

/* Tries one unit more than each guess. Returns the guesses that are too low for none. */
static try_list bound_together(const struct question *question, lane_list lanes)
{
	struct arena *arena = question->arena;
	try_list above = {0}, bounded = {0};
	int64_t pods = 0;
	EACH_AT(lane, lanes) {
		if ((!lane->guess_is_queues && lane->guess) || pods > MOST_PODS_TRIED_TOGETHER)
			continue;
		PUSH(arena, above,
		     (struct try){.lane = lane, .workers = lane->guess + lane->specimen->unit});
		pods += above.items[above.count - 1].workers;
	}
	diagnosis_list diagnoses = above.count ? submit(question, above) : (diagnosis_list){0};
	bool any_started = false;
	EACH(diagnosis, diagnoses)
		any_started = any_started || starts(diagnosis, true);
	for (size_t i = 0; i < above.count; i++) {
		struct lane *lane = above.items[i].lane;
		if (!is_held_by_its_queue(lane, diagnoses.items[i], arena) &&
		    (any_started || lane->guess || !finds_no_node(diagnoses.items[i])))
			continue;
		lane->peaceful.beyond = diagnoses.items[i];
		if (lane->guess)
			PUSH(arena, bounded, (struct try){.lane = lane, .workers = lane->guess});
		else
			settle(lane, 0);
	}
	return bounded;
}

/*
 * A job that its own queue refuses is refused whatever the other queues do, and one that starts
 * among others starts alone. So a few worlds settle hundreds of queues that have limits.
 */
static void search_together(const struct question *question, lane_list lanes)
{
	for (try_list left = bound_together(question, lanes); left.count;) {
		diagnosis_list diagnoses = submit(question, left);
		try_list crowded_out = {0};
		for (size_t i = 0; i < left.count; i++) {
			if (starts(diagnoses.items[i], false))
				settle(left.items[i].lane, left.items[i].workers);
			else
				PUSH(question->arena, crowded_out, left.items[i]);
		}
		left = crowded_out.count < left.count ? crowded_out : (try_list){0};
	}
}

static double room_in(const struct account *account, int dimension)
{
	double room = INFINITY;
	for (; account; account = account->parent)
		if (vector_keys(&account->real_capability) & BIT(dimension))
			room =
				fmin(room, account->real_capability.at[dimension] -
			                   account->allocated.at[dimension] - account->inqueue.at[dimension]);
	return room;
}

/* From Volcano's sums as they stand. A wrong guess costs time, and changes no answer. */
static void guess(struct arena *arena, struct world *world, struct lane *lane, int64_t slots)
{
	const struct specimen *specimen = lane->specimen;
	lane->guess = slots;
	if (!lane->queue || lane->queue->kind != KIND_QUEUE)
		return;
	const struct queue_sums *sums = volcano_for_job(world, specimen->job_state)->session->main;
	resources each = pod_requests(arena, specimen->worker->spec),
			  with_one = sized_demand(arena, specimen, 1);
	EACH_AT(request, each) {
		int d = dimension_of(&world->dimensions, request->name);
		if (d == NO_DIMENSION || request->value <= 0 || !sums->plugin)
			continue;
		double room = room_in(queue_account(sums, lane->queue->name), d) + EPSILON -
		              dimension_amount(d, resources_get(with_one, request->name));
		double workers = fmax(floor(room / dimension_amount(d, request->value)) + 1, 0);
		if (workers < (double)lane->guess) {
			lane->guess = (int64_t)workers;
			lane->guess_is_queues = true;
		}
	}
	lane->guess -= lane->guess % specimen->unit;
}

void search_lanes(const struct question *question, struct world *world, lane_list lanes,
                  int64_t slots)
{
	EACH_AT(lane, lanes)
		guess(question->arena, world, lane, slots);
	if (lanes.count > MOST_LANES_TRIED_APART)
		search_together(question, lanes);
	EACH_AT(lane, lanes) {
		if (lane->is_settled)
			continue;
		lane->peaceful.beyond = NULL;
		search_alone(question, lane);
	}
}
