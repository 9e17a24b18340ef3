#include "tests/unit/core_test.h"

#include "rules/nodes/refusals.h"
#include "rules/simulation/simulation.h"

#define GPU "nvidia.com/gpu"
#define TAINTED "taints: [{key: spot, effect: NoSchedule}]"
#define TERM(type, key) \
	"affinity: {" type ": {requiredDuringSchedulingIgnoredDuringExecution: " \
	"[{topologyKey: " key ", labelSelector: {matchLabels: {app: train}}}]}}"
#define SPREAD \
	"topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, " \
	"whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: train}}}]"

static const struct node_policy every_filter = {.filters = EVERY_FILTER};
static struct snapshot *snapshot;
static struct world *world;

static int begin(void **state)
{
	(void)state;
	snapshot = snapshot_new(arena);
	snapshot->shelves[KIND_CLAIM].extent = EXTENT_ALL;
	return 0;
}

static int end(void **state)
{
	(void)state;
	world_close(world);
	return 0;
}

static void add_node(const char *name, const char *zone, int gpus, const char *spec)
{
	const char *text = arena_printf(
		arena,
		"{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {host: %s, zone: %s}}, "
		"spec: {%s}, status: {allocatable: {cpu: 8, " GPU ": %d}}}",
		name, name, zone, spec, gpus);
	snapshot_add(snapshot, tree(text), arena);
}

/* The pods of one app are one job. Those of "train" are the ones to place. */
struct pods {
	const char *app;
	int count, cpu, gpus, host_port;
	const char *spec;
};

static void add_pods(struct pods pods)
{
	const char *app = pods.app ? pods.app : "train";
	const char *ports = pods.host_port ? arena_printf(arena, "{hostPort: %d}", pods.host_port) : "";
	for (int i = 0; i < pods.count; i++) {
		const char *text = arena_printf(
			arena,
			"{apiVersion: v1, kind: Pod, metadata: {name: p%zu, namespace: ml, labels: {app: %s}, "
			"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %s, controller: true}]"
			"}, spec: {containers: [{name: main, ports: [%s], resources: "
			"{requests: {cpu: %d, " GPU ": %d}}}], %s}}",
			snapshot->shelves[KIND_POD].objects.count, app, app, ports, pods.cpu, pods.gpus,
			pods.spec ? pods.spec : "");
		snapshot_add(snapshot, tree(text), arena);
	}
}

static task_list open_world(void)
{
	static const struct premises none;
	world = world_open(arena, snapshot, &none);
	return tasks_in_state(arena, world->tasks, TASK_PENDING);
}

/* The node of each pod, such as "aab", or "" if they do not fit. */
static const char *nodes_for(const struct node_policy *policy, task_list tasks)
{
	const char *names = "";
	placement_list placements = find_placements(arena, world, policy, tasks);
	EACH_AT(placement, placements)
		names = arena_printf(arena, "%s%s", names, placement->node_state->node->meta.name);
	return names;
}

static struct node_refusal refusal_of(task_list tasks)
{
	return node_refusal(world, &every_filter, tasks.count ? tasks.items[0]->job_state : NULL,
	                    tasks);
}

static int gpus_in_use(void)
{
	int d = dimension_of(&world->dimensions, GPU);
	double used = 0;
	EACH(node_state, world->node_states)
		used += node_state->used.at[d] + node_state->trial.at[d];
	return (int)dimension_units(d, used);
}

TEST(a_node_is_filled_before_the_next_and_looking_binds_nothing)
{
	add_node("a", "east", 4, "");
	add_node("b", "east", 4, "");
	add_pods((struct pods){.count = 3, .gpus = 2});
	task_list tasks = open_world();
	assert_string_equal(nodes_for(&every_filter, tasks), "aab");
	assert_int_equal(gpus_in_use(), 0);
	assert_true(place_together(world, &every_filter, tasks));
	assert_int_equal(count_tasks(tasks, TASK_BOUND), 3);
	assert_int_equal(gpus_in_use(), 6);
}

TEST(a_gang_that_does_not_fit_leaves_nothing_behind)
{
	add_node("a", "east", 4, "");
	add_pods((struct pods){.count = 3, .gpus = 2});
	task_list tasks = open_world();
	assert_false(place_together(world, &every_filter, tasks));
	assert_int_equal(count_tasks(tasks, TASK_PENDING), 3);
	assert_int_equal(gpus_in_use(), 0);
	struct node_refusal refused = refusal_of(tasks);
	assert_int_equal(refused.refusal.cause, CAUSE_NODES_TOO_SMALL);
	assert_int_equal(refused.refusal.outlook, PERMANENT);
	assert_int_equal(refused.misfit.fitting, 2);
	assert_int_equal(shortage_lacking(&refused.refusal.shortage), 2);
}

TEST(a_launcher_goes_where_it_costs_the_workers_least)
{
	add_node("a", "east", 1, "");
	add_node("b", "east", 1, "");
	add_node("c", "east", 1, "");
	add_pods((struct pods){.count = 1, .cpu = 1, .spec = "nodeSelector: {host: a}"});
	add_pods((struct pods){.count = 2, .cpu = 8, .gpus = 1});
	assert_string_equal(nodes_for(&every_filter, open_world()), "abc");
}

TEST(scattered_room_is_no_room_and_names_its_holders)
{
	add_node("a", "east", 4, "");
	add_node("b", "east", 4, "");
	add_pods((struct pods){.app = "web", .count = 1, .gpus = 1, .spec = "nodeName: a"});
	add_pods((struct pods){.app = "web", .count = 1, .gpus = 2, .spec = "nodeName: b"});
	add_pods((struct pods){.count = 1, .gpus = 4});
	struct node_refusal refused = refusal_of(open_world());
	const struct refusal *refusal = &refused.refusal;
	assert_int_equal(refusal->cause, CAUSE_NODES_FULL);
	assert_int_equal(refusal->outlook, MAY_CLEAR);
	assert_string_equal(refusal->shortage.resource, GPU);
	assert_int_equal(refusal->shortage.free, 5);
	assert_int_equal(refused.most_free, 3);
	assert_int_equal(refusal->holders.count, 1);
	EACH_AT(holders, refusal->holders) {
		assert_int_equal(holders->tally->entries.count, 1);
		assert_int_equal(holders->tally->entries.items[0]->amount, 3);
	}
}

TEST(room_that_is_freed_is_found)
{
	add_node("a", "east", 4, "");
	add_pods((struct pods){.app = "web", .count = 1, .gpus = 4, .spec = "nodeName: a"});
	add_pods((struct pods){.count = 1, .gpus = 4});
	task_list tasks = open_world();
	assert_string_equal(nodes_for(&every_filter, tasks), "");
	world_end_task(world, world->tasks.items[0]);
	assert_string_equal(nodes_for(&every_filter, tasks), "a");
}

TEST(a_failed_search_that_proves_nothing_is_not_permanent)
{
	add_node("a", "east", 7, "");
	add_node("b", "east", 7, "");
	add_pods((struct pods){.count = 2, .gpus = 3});
	add_pods((struct pods){.count = 4, .gpus = 2});
	struct node_refusal refused = refusal_of(open_world());
	assert_true(refused.misfit.jointly);
	assert_false(refused.misfit.proven);
	assert_int_equal(refused.refusal.outlook, MAY_CLEAR);
}

TEST(each_node_is_counted_against_the_first_filter_that_it_fails)
{
	add_node("a", "west", 0, TAINTED);
	add_node("b", "west", 4, TAINTED);
	add_node("c", "east", 4, "unschedulable: true");
	add_node("d", "east", 4, TAINTED);
	add_node("e", "east", 4, TAINTED);
	add_pods((struct pods){.count = 1, .gpus = 1, .spec = "nodeSelector: {zone: east}"});
	task_list tasks = open_world();
	struct node_refusal refused = refusal_of(tasks);
	assert_int_equal(refused.refusal.cause, CAUSE_NO_MATCHING_NODE);
	assert_int_equal(refused.refusal.outlook, PERMANENT);
	assert_ptr_equal(refused.closest.filter, &taint_filter);
	const char *text = "";
	filter_count_list counts = count_nodes(arena, &refused.query);
	EACH(count, counts)
		text = arena_printf(arena, "%s%s %zu; ", text, count.filter->key, count.left);
	assert_string_equal(text, "resources 4; selectors 3; cordons 2; taints 0; ");
	const struct node_policy lenient = {.filters = ~filter_bit(&taint_filter)};
	assert_string_equal(nodes_for(&lenient, tasks), "d");
}

TEST(a_missing_claim_keeps_a_pod_off_every_node)
{
	add_node("a", "east", 4, "");
	add_pods((struct pods){
		.count = 1, .spec = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"});
	task_list tasks = open_world();
	assert_string_equal(nodes_for(&every_filter, tasks), "");
	const struct node_policy lenient = {.filters = ~filter_bit(&claim_filter)};
	assert_string_equal(nodes_for(&lenient, tasks), "a");
}

TEST(a_host_port_that_is_taken_frees_up_with_its_pod)
{
	add_node("a", "east", 4, "");
	add_node("b", "east", 4, "");
	add_pods((struct pods){.app = "web", .count = 1, .host_port = 22, .spec = "nodeName: a"});
	add_pods((struct pods){.count = 2, .host_port = 22});
	task_list tasks = open_world();
	struct node_refusal refused = refusal_of(tasks);
	assert_int_equal(refused.refusal.cause, CAUSE_NODES_FULL);
	assert_ptr_equal(refused.misfit.blocker.filter, &host_port_filter);
	world_end_task(world, world->tasks.items[0]);
	assert_string_equal(nodes_for(&every_filter, tasks), "ab");
}

TEST(anti_affinity_allows_one_pod_a_domain)
{
	add_node("a", "east", 4, "");
	add_node("b", "east", 4, "");
	add_node("c", "west", 4, "");
	add_pods((struct pods){.count = 3, .gpus = 1, .spec = TERM("podAntiAffinity", "zone")});
	task_list tasks = open_world();
	struct node_refusal refused = refusal_of(tasks);
	assert_int_equal(refused.refusal.cause, CAUSE_NODES_TOO_SMALL);
	assert_ptr_equal(refused.misfit.blocker.filter, &pod_anti_affinity_filter);
	assert_string_equal(refused.misfit.blocker.topology_key, "zone");
	tasks.count--;
	assert_string_equal(nodes_for(&every_filter, tasks), "ac");
}

TEST(pods_that_keep_together_take_a_domain_with_room_for_all)
{
	add_node("a", "east", 4, "");
	add_node("b", "west", 4, "");
	add_node("c", "west", 4, "");
	add_pods((struct pods){.count = 3, .gpus = 2, .spec = TERM("podAffinity", "zone")});
	assert_string_equal(nodes_for(&every_filter, open_world()), "bbc");
}

TEST(a_spread_comes_back_to_a_node_once_the_others_have_caught_up)
{
	add_node("a", "east", 4, "");
	add_node("b", "west", 4, "");
	add_pods((struct pods){.count = 5, .gpus = 1, .spec = SPREAD});
	assert_string_equal(nodes_for(&every_filter, open_world()), "abbaa");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_node_is_filled_before_the_next_and_looking_binds_nothing),
		CASE(a_gang_that_does_not_fit_leaves_nothing_behind),
		CASE(a_launcher_goes_where_it_costs_the_workers_least),
		CASE(scattered_room_is_no_room_and_names_its_holders),
		CASE(room_that_is_freed_is_found),
		CASE(a_failed_search_that_proves_nothing_is_not_permanent),
		CASE(each_node_is_counted_against_the_first_filter_that_it_fails),
		CASE(a_missing_claim_keeps_a_pod_off_every_node),
		CASE(a_host_port_that_is_taken_frees_up_with_its_pod),
		CASE(anti_affinity_allows_one_pod_a_domain),
		CASE(pods_that_keep_together_take_a_domain_with_room_for_all),
		CASE(a_spread_comes_back_to_a_node_once_the_others_have_caught_up),
	};
	return RUN_TESTS(tests);
}
