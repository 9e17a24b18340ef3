#include "tests/unit/core_test.h"

#include "core/parts/pod_spec.h"

static struct decoder *decoder(void)
{
	struct pool *pool = NEW(arena, struct pool);
	pool->arena = arena;
	return arena_copy(arena, &(struct decoder){.pool = pool, .scratch = arena},
	                  sizeof(struct decoder));
}

static resources amounts(const char *yaml)
{
	return decode_resources(decoder(), tree(yaml));
}

static const char *requests(const char *yaml)
{
	return resources_text(arena, pod_requests(arena, decode_pod_spec(decoder(), tree(yaml))));
}

static bool selects(const char *expression, const char *labels)
{
	const struct node *list = tree(arena_printf(arena, "[{key: a, %s}]", expression));
	return selector_matches(decode_requirements(decoder(), list),
	                        decode_labels(decoder(), tree(labels)));
}

static bool tolerates(const char *toleration)
{
	const char *taints =
		"[{key: a, value: b, effect: NoSchedule}, {key: c, effect: PreferNoSchedule}]";
	return !untolerated_taint(
		decode_taints(decoder(), tree(taints)),
		decode_tolerations(decoder(), tree(arena_printf(arena, "[%s]", toleration))));
}

TEST(resources_combine_by_name)
{
	resources a = amounts("{memory: 1Gi, cpu: 1, bad: x}"), b = amounts("{cpu: 1500m, x/gpu: 2}");
	assert_string_equal(resources_text(arena, resources_add(arena, a, b)),
	                    "2500m cpu, 1Gi memory and 2 x/gpu");
	assert_true(resources_get(resources_max(arena, a, b), "cpu") == resources_get(b, "cpu"));
	assert_true(resources_get(resources_fill(arena, a, b), "cpu") == QUANTITY_ONE);
	assert_string_equal(resources_text(arena, resources_times(arena, b, 2)), "3 cpu and 4 x/gpu");
	assert_true(resources_get(resources_times(arena, amounts("a: 8Ei"), INT64_MAX), "a") > 0);
}

TEST(limits_stand_in_for_requests)
{
	assert_string_equal(
		requests("containers: [resources: {requests: {cpu: 1}, limits: {cpu: 2, x/gpu: 1}}]"),
		"1 cpu and 1 x/gpu");
}

static bool uses_node_dns(const char *yaml)
{
	return pod_uses_node_dns(decode_pod_spec(decoder(), tree(yaml)));
}

TEST(the_host_network_brings_the_nodes_dns)
{
	assert_true(uses_node_dns("hostNetwork: true"));
	assert_true(uses_node_dns("{hostNetwork: true, dnsPolicy: ClusterFirst}"));
	assert_true(uses_node_dns("dnsPolicy: Default"));
	assert_false(uses_node_dns("{hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}"));
	assert_false(uses_node_dns("{hostNetwork: true, dnsPolicy: None}"));
	assert_false(uses_node_dns("hostNetwork: false"));
}

TEST(init_containers_run_beside_earlier_sidecars_only)
{
	const char *init = "- resources: {requests: {cpu: 4}}\n";
	const char *sidecar = "- {restartPolicy: Always, resources: {requests: {cpu: 2}}}\n";
	const char *pod = "containers: [resources: {requests: {cpu: 1}}]\ninitContainers:\n";
	assert_string_equal(requests(arena_printf(arena, "%s%s", pod, sidecar)), "3 cpu");
	assert_string_equal(requests(arena_printf(arena, "%s%s%s", pod, init, sidecar)), "4 cpu");
	assert_string_equal(requests(arena_printf(arena, "%s%s%s", pod, sidecar, init)), "6 cpu");
}

TEST(pod_level_requests_replace_the_sum_and_overhead_adds_to_it)
{
	assert_string_equal(requests("containers: [resources: {requests: {cpu: 1}}]\n"
	                             "resources: {requests: {cpu: 3}}\noverhead: {cpu: 1}"),
	                    "4 cpu");
}

TEST(selectors_treat_an_absent_label_as_kubernetes_does)
{
	assert_true(selects("operator: In, values: [x, z]", "a: z"));
	assert_false(selects("operator: In, values: ['']", "b: z"));
	assert_true(selects("operator: NotIn, values: [x]", "b: x"));
	assert_true(selects("operator: Exists", "a: ''"));
	assert_true(selects("operator: Gt, values: ['9']", "a: '10'"));
	assert_false(selects("operator: Lt, values: ['9']", "a: x"));
	assert_true(selector_matches(decode_selector(decoder(), tree("{}")), (label_set){0}));
	assert_false(selector_matches(decode_selector(decoder(), NULL), (label_set){0}));
}

TEST(tolerations_match_key_value_and_effect)
{
	assert_true(tolerates("{key: a, value: b}"));
	assert_true(tolerates("{operator: Exists}"));
	assert_false(tolerates("{key: a}"));
	assert_false(tolerates("{key: a, operator: Exists, effect: NoExecute}"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(resources_combine_by_name),
		cmocka_unit_test(limits_stand_in_for_requests),
		cmocka_unit_test(the_host_network_brings_the_nodes_dns),
		cmocka_unit_test(init_containers_run_beside_earlier_sidecars_only),
		cmocka_unit_test(pod_level_requests_replace_the_sum_and_overhead_adds_to_it),
		cmocka_unit_test(selectors_treat_an_absent_label_as_kubernetes_does),
		cmocka_unit_test(tolerations_match_key_value_and_effect),
	};
	return RUN_TESTS(tests);
}
