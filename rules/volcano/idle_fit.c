#include "rules/volcano/idle_fit.h"

#include "core/base/text.h"
#include "rules/model/requests.h"
#include "rules/volcano/allocate.h"
#include "rules/volcano/enqueue.h"

/* Just enough of a world for one session: the queues, and one group that waits. */
struct idle_world {
	struct world world;
	struct volcano_scheduler scheduler;
	struct job_state job_state;
	struct pod_group group;
	struct gang *gang;
	struct vector needed;
};

static bool is_among(const struct idle_gang *gang, const char *name)
{
	EACH(queue, gang->queues)
		if (text_equal(queue->meta.name, name))
			return true;
	return false;
}

/* The nodes offer every name that has a number. */
static void offer_names(struct idle_world *idle, resources amounts)
{
	EACH_AT(amount, amounts)
		dimension_of(&idle->world.dimensions, amount->name);
}

static struct snapshot *snapshot_of_queues(struct idle_world *idle, const struct idle_gang *gang)
{
	struct arena *arena = idle->world.arena;
	struct snapshot *snapshot = snapshot_new(arena);
	snapshot->shelves[KIND_NODE].extent = EXTENT_ALL;
	EACH(given, gang->queues) {
		struct queue *queue = arena_copy(arena, given, sizeof(*given));
		queue->state = "Open";
		if (!is_among(gang, queue->parent))
			queue->parent = NULL;
		snapshot_put(snapshot, &queue->meta);
		offer_names(idle, queue->capability);
	}
	return snapshot;
}

static void add_pod(struct idle_world *idle, const struct vector *request)
{
	static const struct pod_spec spec = {.scheduler_name = "volcano"};
	struct arena *arena = idle->world.arena;
	struct pod_shape *shape = NEW(arena, struct pod_shape);
	*shape = (struct pod_shape){.spec = &spec, .demand = demand_of(arena, request)};
	shape->volcano_demands = &shape->demand;
	struct task task = {.shape = shape, .job_state = &idle->job_state, .gang = idle->gang};
	PUSH(arena, idle->gang->tasks, arena_copy(arena, &task, sizeof(task)));
}

/*
 * Two pods stand for the smallest gang: its largest, and all the others. Some releases let the last
 * pod go over the limit, so this is the order that is most likely to pass.
 */
static void add_pods(struct idle_world *idle, const struct idle_gang *gang)
{
	struct arena *arena = idle->world.arena;
	const struct volcano_rules *rules = &idle->scheduler.rules;
	request_batches batches = {0};
	struct vector last = {0};
	EACH(pods, gang->pods) {
		resources each = volcano_pod_request(arena, rules, pods.spec);
		struct vector counted = volcano_vector(rules, each);
		if (!vector_is_empty(&counted) && volcano_has(rules, COUNTS_PODS)) {
			each = resources_add(arena, each, resources_of(arena, "pods", QUANTITY_ONE));
			vector_set(&counted, DIM_PODS, 1);
		}
		vector_raise(&last, &counted);
		PUSH(arena, batches, (struct request_batch){each, pods.count});
	}
	idle->needed = volcano_vector(rules, least_demand(arena, batches, gang->size));
	vector_cap_all(&last, &idle->needed);
	struct vector others = vector_excess(&idle->needed, &last);
	add_pod(idle, &others);
	add_pod(idle, &last);
}

static void open_idle_world(struct idle_world *idle, const struct scheduler_config *config,
                            const struct idle_gang *gang)
{
	struct world *world = &idle->world;
	/* In a later round every timer has run out. */
	*world = (struct world){.arena = &world->cycle, .dimensions = dimensions_new(), .round = 1};
	idle->scheduler = (struct volcano_scheduler){
		.world = world,
		.release = gang->release,
		.config = *config,
		.rules = {volcano_switches(gang->release), 0, &world->dimensions},
		.names = volcano_names_of(world->arena, NULL)};
	world->snapshot = snapshot_of_queues(idle, gang);
	idle->job_state = (struct job_state){.subject = &idle->group.meta, .namespace = ""};
	idle->group = (struct pod_group){.meta.kind = KIND_POD_GROUP,
	                                 .queue = gang->queues.items[0]->meta.name,
	                                 .min_resources = gang->min_resources};
	idle->gang = world_add_gang(world, &idle->job_state, &idle->group);
	add_pods(idle, gang);
	offer_names(idle, gang->min_resources);
}

/* With nodes that offer every name: without end, or only as much as the pods need. */
static struct session *open_session(struct idle_world *idle, bool is_small)
{
	struct vector *total = NEW(idle->world.arena, struct vector);
	for (int d = 0; d < idle->world.dimensions.count; d++)
		vector_set(total, d, is_small ? idle->needed.at[d] : UNLIMITED);
	idle->scheduler.total = total;
	struct session *session = session_open(&idle->scheduler);
	session->stop = (struct stop){0};
	return session;
}

/* A name that the gang does not ask for may come right once another job is in the queue. */
static struct idle_misfit misfit_in(const struct limit_test *test, bool at_enqueue)
{
	const struct test_row *row = test->queue ? worst_row(test) : NULL;
	if (!row || row->wanted <= 0)
		return (struct idle_misfit){0};
	return (struct idle_misfit){
		.queue = test->queue->meta.name, .row = *row, .at_enqueue = at_enqueue};
}

static struct idle_misfit try_allocate(struct session *session, const struct gang *gang)
{
	struct limit_test test = allocatable_test(session, session->arena, gang, gang->tasks);
	return misfit_in(&test, false);
}

static struct idle_misfit try_enqueue(struct session *session, const struct gang *gang)
{
	struct idle_misfit misfit = {0};
	if (!volcano_runs(session->scheduler, "enqueue"))
		return misfit;
	const struct vote *vote = enqueue_vote(session, gang);
	EACH_AT(ballot, vote->ballots)
		if (!misfit.queue)
			misfit = misfit_in(&ballot->test, true);
	return misfit;
}

struct idle_misfit idle_misfit(const struct scheduler_config *config, const struct idle_gang *gang)
{
	struct idle_world idle;
	open_idle_world(&idle, config, gang);
	struct session *session = open_session(&idle, false);
	struct idle_misfit of_pods = try_allocate(session, idle.gang);
	struct idle_misfit of_minimum = try_enqueue(session, idle.gang);
	if (of_pods.queue)
		of_pods.fits_a_small_cluster = !try_allocate(open_session(&idle, true), idle.gang).queue;
	arena_release(&idle.world.cycle);
	return of_minimum.queue && (!of_pods.queue || of_pods.fits_a_small_cluster) ? of_minimum
	                                                                            : of_pods;
}
