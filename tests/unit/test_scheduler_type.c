/* A kind of scheduler that the simulation has never heard of, given only as a record. */

#include "core/base/text.h"
#include "core_test.h"
#include "rules/kube_scheduler/type.h"
#include "rules/model/scheduler.h"
#include "rules/simulation/simulation.h"
#include "rules/volcano/type.h"

static const struct scheduler_type last_node_type;

static bool recognise(struct world *world, const char *name, struct scheduler *scheduler)
{
	scheduler->state = world->node_states.items[world->node_states.count - 1];
	return text_starts(name, "last-");
}

static void list_names(struct arena *names_arena, const struct world *world, string_list *names)
{
	(void)world;
	PUSH(names_arena, *names, "last-a");
}

static void cycle(struct world *world)
{
	EACH(task, world->tasks) {
		const struct scheduler *scheduler = scheduler_of(world, task);
		if (task->state == TASK_PENDING && scheduler->type == &last_node_type) {
			world_bind(world, task, scheduler->state);
			world->changes++;
		}
	}
}

static void list_blind_spots(struct arena *spots_arena, struct world *world,
                             const struct task *task, blind_spot_list *spots)
{
	(void)world;
	(void)task;
	PUSH(spots_arena, *spots, (struct blind_spot){.what = "whether the node has room"});
}

static const struct scheduler_type last_node_type = {.recognise = recognise,
                                                     .list_names = list_names,
                                                     .cycle = cycle,
                                                     .list_blind_spots = list_blind_spots};

/* Nodes a and b, and a pending pod for each of four schedulers' names. */
static struct world *settled_world(void)
{
	static const struct scheduler_type *const types[] = {&volcano_type, &last_node_type,
	                                                     &kube_scheduler_type};
	static const char *const names[] = {"default-scheduler", "last-a", "last-b", "absent"};
	static const struct premises premises;
	struct snapshot *snapshot = snapshot_new(arena);
	for (const char *name = "ab"; *name; name++)
		snapshot_add(snapshot,
		             tree(arena_printf(arena,
		                               "{apiVersion: v1, kind: Node, metadata: {name: %c}, "
		                               "status: {allocatable: {cpu: 8, pods: 9}}}",
		                               *name)),
		             arena);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		snapshot_add(
			snapshot,
			tree(arena_printf(arena,
		                      "{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: ml}, "
		                      "spec: {schedulerName: %s, containers: [{name: main}]}}",
		                      names[i], names[i])),
			arena);
	struct world *world = world_open(arena, snapshot, &premises);
	world->scheduler_types.items = types;
	world->scheduler_types.count = ARRAY_SIZE(types);
	world_settle(world);
	world_close(world);
	return world;
}

TEST(each_pod_goes_to_the_type_that_knows_its_name)
{
	struct world *world = settled_world();
	struct task **tasks = world->tasks.items;
	assert_ptr_equal(scheduler_of(world, tasks[0])->type, &kube_scheduler_type);
	assert_int_equal(tasks[0]->state, TASK_BOUND);
	for (size_t i = 1; i <= 2; i++) {
		assert_ptr_equal(tasks[i]->node_state, world->node_states.items[1]);
		assert_int_not_equal(tasks[i]->job_state->started, NOT_STARTED);
	}
	assert_int_equal(scheduler_of(world, tasks[3])->identity, SCHEDULER_NOBODY);
	assert_int_equal(tasks[3]->state, TASK_PENDING);
}

TEST(its_names_and_blind_spots_are_told)
{
	struct world *world = settled_world();
	assert_true(string_list_has(scheduler_names(arena, world), "last-a"));
	assert_int_equal(scheduler_blind_spots(arena, world, world->tasks.items[0]).count, 0);
	assert_int_equal(scheduler_blind_spots(arena, world, world->tasks.items[1]).count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_pod_goes_to_the_type_that_knows_its_name),
		cmocka_unit_test(its_names_and_blind_spots_are_told),
	};
	return RUN_TESTS(tests);
}
