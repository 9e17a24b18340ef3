#include "tests/unit/core_test.h"

#include "core/objects/component.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/snapshot.h"
#include "core/objects/volcano_objects.h"

#define QUEUE "scheduling.volcano.sh/v1beta1", "Queue"

static const struct object *add(struct snapshot *snapshot, const char *api_version,
                                const char *kind, const char *rest)
{
	const char *text =
		arena_printf(arena, "apiVersion: %s\nkind: %s\nmetadata: {name: train, namespace: ml}\n%s",
	                 api_version, kind, rest);
	return snapshot_add(snapshot, tree(text), arena);
}

static const struct object *decoded(const char *api_version, const char *kind, const char *rest)
{
	return add(snapshot_new(arena), api_version, kind, rest);
}

static int64_t weight_in(const struct snapshot *snapshot)
{
	return AS(queue, snapshot_find(snapshot, KIND_QUEUE, NULL, "train"))->weight;
}

TEST(kinds_go_by_group_and_name)
{
	assert_int_equal(kind_named("batch/v1", "Job"), kind_of_type(&batch_job_type));
	assert_int_equal(kind_named("batch.volcano.sh/v1alpha1", "Job"),
	                 kind_of_type(&volcano_job_type));
	assert_int_equal(kind_named("example.com/v1", "Pod"), KIND_COUNT);
	assert_int_equal(kind_typed("VCJob"), kind_of_type(&volcano_job_type));
	assert_int_equal(kind_typed("mpijobs.kubeflow.org"), kind_of_type(&mpijob_v2_type));
	assert_null(decoded("v1", "Secret", ""));
}

TEST(an_overlay_leaves_its_base_alone)
{
	struct snapshot *base = snapshot_new(arena);
	add(base, QUEUE, "spec: {weight: 2}");
	struct snapshot *overlay = snapshot_overlay(arena, base);
	add(overlay, QUEUE, "spec: {weight: 3}");
	assert_int_equal(overlay->shelves[KIND_QUEUE].objects.count, 1);
	assert_int_equal(weight_in(overlay), 3);
	assert_int_equal(weight_in(base), 2);
}

TEST(a_list_covers_only_what_was_read)
{
	struct snapshot *snapshot = snapshot_new(arena);
	add(snapshot, "v1", "Pod", "");
	assert_false(snapshot_covers(snapshot, KIND_POD, "ml"));
	snapshot->namespace = "ml";
	snapshot->shelves[KIND_POD].extent = EXTENT_NAMESPACE;
	assert_true(snapshot_covers(snapshot, KIND_POD, "ml"));
	assert_false(snapshot_covers(snapshot, KIND_POD, NULL));
	assert_int_equal(snapshot_serves(snapshot, KIND_QUEUE, NULL), ANSWER_UNKNOWN);
	assert_null(snapshot_find(snapshot, KIND_POD, "other", "train"));
	assert_string_equal(snapshot_near_name(snapshot, KIND_POD, "ml", "trian"), "train");
}

TEST(every_kind_of_job_becomes_roles)
{
	const struct job *mpi =
		AS(job, decoded("kubeflow.org/v2beta1", "MPIJob",
	                    "spec: {mpiReplicaSpecs: {Launcher: {}, worker: {replicas: 4}}}"));
	assert_int_equal(job_pod_count(mpi), 1);
	assert_null(job_role(mpi, "Worker"));
	const struct job *torch =
		AS(job, decoded("kubeflow.org/v1", "PyTorchJob",
	                    "spec: {pytorchReplicaSpecs: {worker: {replicas: 4}}}"));
	assert_int_equal(job_role(torch, "Worker")->replicas, 4);
	const struct job *volcano =
		AS(job, decoded("batch.volcano.sh/v1alpha1", "Job",
	                    "spec: {queue: q, tasks: [{name: a, replicas: 2}, {replicas: 3}]}"));
	assert_int_equal(job_pod_count(volcano), 5);
	assert_string_equal(volcano->policy.queue, "q");
	const struct job *batch =
		AS(job, decoded("batch/v1", "Job",
	                    "spec: {parallelism: 4, completions: 5}\nstatus: {succeeded: 3}"));
	assert_int_equal(job_pod_count(batch), 2);
}

TEST(equal_pods_share_one_spec)
{
	struct snapshot *snapshot = snapshot_new(arena);
	const char *spec = "spec: {containers: [{name: a, resources: {limits: {cpu: 1}}}]}";
	assert_ptr_equal(AS(pod, add(snapshot, "v1", "Pod", spec))->spec,
	                 AS(pod, add(snapshot, "v1", "Pod", spec))->spec);
}

TEST(both_kueue_versions_decode_alike)
{
	const struct object *older =
		decoded("kueue.x-k8s.io/v1beta1", "ClusterQueue", "spec: {cohort: all}");
	const struct object *newer =
		decoded("kueue.x-k8s.io/v1beta2", "ClusterQueue", "spec: {cohortName: all}");
	assert_string_equal(AS(cluster_queue, older)->parent, "all");
	assert_string_equal(AS(cluster_queue, newer)->parent, "all");
}

TEST(a_mirrored_scheduler_is_recognised_with_its_configuration)
{
	const struct deployment *deployment =
		AS(deployment, decoded("apps/v1", "Deployment",
	                           "spec:\n template:\n  spec:\n"
	                           "   volumes: [{name: v, configMap: {name: settings}}]\n"
	                           "   containers:\n"
	                           "   - image: example.com:5000/vc-scheduler:v1.9.0@sha256:00\n"
	                           "     env: [{name: DIR, value: /etc/v}]\n"
	                           "     args: [--scheduler-conf, $(DIR)/a.conf, -default-queue=q]\n"
	                           "     volumeMounts: [{name: v, mountPath: /etc/v}]\n"));
	assert_int_equal(deployment->component, COMPONENT_VOLCANO_SCHEDULER);
	assert_string_equal(deployment->tag, "v1.9.0");
	assert_string_equal(deployment->config_map, "settings");
	assert_string_equal(deployment->config_key, "a.conf");
	assert_string_equal(deployment_flag(arena, deployment, "default-queue"), "q");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kinds_go_by_group_and_name),
		cmocka_unit_test(an_overlay_leaves_its_base_alone),
		cmocka_unit_test(a_list_covers_only_what_was_read),
		cmocka_unit_test(every_kind_of_job_becomes_roles),
		cmocka_unit_test(equal_pods_share_one_spec),
		cmocka_unit_test(both_kueue_versions_decode_alike),
		cmocka_unit_test(a_mirrored_scheduler_is_recognised_with_its_configuration),
	};
	return RUN_TESTS(tests);
}
