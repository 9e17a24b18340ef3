/* The records of eviction and topology that every system shares, and their wording. */

#include "core/base/text.h"
#include "core_test.h"
#include "kubectl-mpijob/diagnose/stages/protection.h"
#include "kubectl-mpijob/diagnose/stages/topology.h"
#include "rules/model/eviction.h"
#include "rules/simulation/simulation.h"

#define OWNED_BY(name) \
	"ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, controller: true, name: " name "}]"

/* Node a, with a pod for each piece of metadata. */
static struct world *world_with(const char *first, const char *second, const char *third)
{
	static const struct premises premises;
	const char *const metadata[] = {first, second, third};
	struct snapshot *snapshot = snapshot_new(arena);
	snapshot->time = 1000;
	snapshot_add(snapshot, tree("{apiVersion: v1, kind: Node, metadata: {name: a}}"), arena);
	for (size_t i = 0; i < ARRAY_SIZE(metadata); i++)
		snapshot_add(snapshot,
		             tree(arena_printf(arena,
		                               "{apiVersion: v1, kind: Pod, spec: {nodeName: a}, "
		                               "metadata: {name: p%zu, namespace: ml, %s}}",
		                               i, metadata[i])),
		             arena);
	struct world *world = world_open(arena, snapshot, &premises);
	world_settle(world);
	return world;
}

static void evict(struct world *world, size_t victim, size_t beneficiary)
{
	evict_pod(world, world->tasks.items[victim],
	          &(struct eviction){.beneficiary = world->tasks.items[beneficiary]->job_state,
	                             .rule = "test"});
}

static struct findings findings_in(struct world *world)
{
	return (struct findings){.arena = arena,
	                         .world = world,
	                         .job_state = world->job_states.items[0],
	                         .diagnosis = NEW(arena, struct diagnosis)};
}

TEST(an_owned_pod_comes_back_pending_and_a_bare_one_is_gone)
{
	struct world *world = world_with("", OWNED_BY("web"), "");
	struct task **tasks = world->tasks.items;
	evict(world, 1, 0);
	evict(world, 2, 0);
	assert_int_equal(world->node_states.items[0]->tasks.count, 1);
	assert_int_equal(tasks[1]->state, TASK_PENDING);
	assert_int_equal(tasks[1]->job_state->started, NOT_STARTED);
	assert_true(tasks[2]->job_state->ended);
	assert_int_equal(tasks[0]->job_state->evictions.count, 2);
	world_close(world);
}

TEST(no_job_evicts_back_along_a_chain_until_the_next_round)
{
	struct world *world = world_with(OWNED_BY("a"), OWNED_BY("b"), OWNED_BY("c"));
	struct job_state **jobs = world->job_states.items;
	evict(world, 1, 0);
	evict(world, 2, 1);
	assert_true(may_evict(world, jobs[0], jobs[2]));
	assert_false(may_evict(world, jobs[1], jobs[0]));
	assert_false(may_evict(world, jobs[2], jobs[0]));
	world->round++;
	assert_true(may_evict(world, jobs[2], jobs[0]));
	world_close(world);
}

TEST(a_pod_long_past_its_grace_period_is_not_leaving)
{
	struct world *world = world_with("", "deletionTimestamp: '1970-01-01T00:16:50Z'",
	                                 "deletionTimestamp: '1970-01-01T00:01:00Z'");
	assert_false(task_is_leaving(world, world->tasks.items[0]));
	assert_true(task_is_leaving(world, world->tasks.items[1]));
	assert_false(task_is_leaving(world, world->tasks.items[2]));
	world_close(world);
}

TEST(each_protected_holder_is_named_once)
{
	struct world *world = world_with("", OWNED_BY("web"), OWNED_BY("web"));
	struct findings findings = findings_in(world);
	struct futile_eviction futile = {.by = "Volcano"};
	struct cause cause = {0};
	for (size_t i = 1; i <= 2; i++)
		add_protection(world, &futile,
		               (struct protection){world->tasks.items[i]->job_state,
		                                   {.ground = GROUND_AT_GANG_MINIMUM, .bar = 2},
		                                   1});
	explain_futile_eviction(&findings, &cause, &futile);
	assert_int_equal(cause.details.count, 2);
	assert_string_equal(cause.details.items[1], "ReplicaSet ml/web is protected: it would fall "
	                                            "below its gang's minimum of 2");
	world_close(world);
}

static const struct cause *cause_for_racks(size_t pods)
{
	struct world *world = world_with("", "", "");
	struct findings findings = findings_in(world);
	struct topology_refusal refused =
		topology_refusal(findings.job_state, STAGE_ALLOCATE, "rack", pods);
	PUSH(arena, refused.domains, (struct domain_room){"r0", 2, 1, 4, 0});
	PUSH(arena, refused.domains, (struct domain_room){"r1", 1, 2, 2, 0});
	add_unlabelled(world, &refused, "rack", world->node_states.items[0]);
	conclude_topology(&refused);
	const struct cause *cause = add_topology_cause(&findings, &refused);
	world_close(world);
	return cause;
}

TEST(a_topology_refusal_is_permanent_only_if_no_empty_domain_would_do)
{
	const struct cause *full = cause_for_racks(3), *small = cause_for_racks(5);
	assert_int_equal(full->outlook, MAY_CLEAR);
	assert_string_equal(full->message,
	                    "it needs 3 pods in one domain of rack, and none has room for more than 2");
	assert_string_equal(full->table.rows.items[1].items[0], "r1");
	assert_string_equal(full->details.items[0], "a lacks the label rack, and so is in no domain");
	assert_int_equal(small->outlook, PERMANENT);
	assert_true(text_ends(small->message, "the largest can hold 4"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_owned_pod_comes_back_pending_and_a_bare_one_is_gone),
		cmocka_unit_test(no_job_evicts_back_along_a_chain_until_the_next_round),
		cmocka_unit_test(a_pod_long_past_its_grace_period_is_not_leaving),
		cmocka_unit_test(each_protected_holder_is_named_once),
		cmocka_unit_test(a_topology_refusal_is_permanent_only_if_no_empty_domain_would_do),
	};
	return RUN_TESTS(tests);
}
