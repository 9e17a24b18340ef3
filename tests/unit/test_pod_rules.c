/* What depends on the job around a template; test_pod_verdicts.py covers the template itself. */

#include "tests/unit/review_test.h"

#include "rules/admission/limit_range.h"
#include "rules/pod/rules.h"
#include "rules/review/plausible.h"

#define MPI_V2 \
	"kubeflow.org/v2beta1, kind: MPIJob, spec: {mpiReplicaSpecs: {Worker: {replicas: 2, %s}}}"
#define MPI_V1 "kubeflow.org/v1, kind: MPIJob, spec: {mpiReplicaSpecs: {Launcher: {%s}}}"
#define PYTORCH "kubeflow.org/v1, kind: PyTorchJob, spec: {pytorchReplicaSpecs: {master: {%s}}}"
#define BATCH "batch/v1, kind: Job, spec: {%s}"
#define VOLCANO \
	"batch.volcano.sh/v1alpha1, kind: Job, spec: {plugins: {ssh: []}, volumes: [{mountPath: " \
	"/in}], tasks: [{%s}]}"

#define TEMPLATE(container, pod) \
	"template: {spec: {containers: [{name: c, image: i, " container "}], " pod "}}"
#define RAISES(expected, kind, container, pod) \
	assert_string_equal( \
		findings_of(check_pods, arena_printf(arena, "{metadata: {name: j}, apiVersion: " kind "}", \
	                                         TEMPLATE(container, pod))), \
		expected)
#define MOUNT(name, path) "volumeMounts: [{name: " name ", mountPath: " path "}]"
#define VOLUME "volumes: [{name: v}]"

TEST(every_kind_of_job_is_checked)
{
	RAISES("invalid-container:error", PYTORCH, "imagePullPolicy: always", "");
	RAISES("invalid-container:error", BATCH, "imagePullPolicy: always", "");
	RAISES("invalid-container:error", MPI_V1, "imagePullPolicy: always", "");
}

TEST(what_a_controller_overwrites_is_not_judged)
{
	RAISES("", MPI_V2, "", "hostname: A_B, restartPolicy: ExitCode");
	RAISES("", MPI_V2, "", "hostNetwork: true, dnsPolicy: None");
	RAISES("invalid-pod-dns:error", MPI_V1, "", "hostname: A_B");
	RAISES("invalid-pod-setting:error", VOLCANO, "", "restartPolicy: ExitCode");
}

TEST(controllers_add_volumes_and_mounts)
{
	RAISES("", MPI_V2, MOUNT("ssh-auth", "/keys"), "");
	RAISES("", MPI_V1, MOUNT("mpi-job-kubectl", "/bin2"), "");
	RAISES("", VOLCANO, MOUNT("j-ssh", "/keys"), "");
	RAISES("mount-without-volume:error", MPI_V2, MOUNT("mpi-job-config", "/c"), "");
	RAISES("mount-without-volume:error", VOLCANO, MOUNT("j-svc", "/c"), "");
	RAISES("", MPI_V2, MOUNT("v", "/etc/mpi"), VOLUME);
	RAISES("", MPI_V2, "}, {name: d, image: i, " MOUNT("v", "/root/.ssh"), VOLUME);
	RAISES("duplicate-mount-path:error", MPI_V1, MOUNT("v", "/opt/kube"), VOLUME);
	RAISES("duplicate-mount-path:error", VOLCANO, MOUNT("v", "/in"), VOLUME);
}

TEST(one_mistake_gives_one_finding)
{
	RAISES("invalid-volume:error", MPI_V2, MOUNT("data", "/d"), "volumes: [{name: Data}]");
	RAISES("invalid-volume:error", MPI_V2, MOUNT("my_data", "/d"), "volumes: [{name: my_data}]");
	RAISES("device-limit-mismatch:error", MPI_V2,
	       "resources: {requests: {nvidia.com/gpus: 1}, limits: {nvidia.com/gpu: 1}}", "");
	RAISES("misspelt-device:warning", MPI_V2, "resources: {limits: {nvidia.com/gpus: 1}}", "");
	RAISES("invalid-resource-amount:error", MPI_V2,
	       "resources: {requests: {cpu: 1}, limits: {cpu: -1}}", "");
}

TEST(a_saved_job_has_no_commands_or_values)
{
	const char *template = TEMPLATE("env: [{name: A}], livenessProbe: {exec: {}}", "");
	assert_string_equal(
		findings_of(
			check_pods,
			arena_printf(arena, "{metadata: {name: j, uid: u}, apiVersion: " MPI_V2 "}", template)),
		"");
}

#define TERMS(terms) \
	"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " \
	"{nodeSelectorTerms: [" terms "]}}}"
#define ALL(expressions) "{matchExpressions: [" expressions "]}"
#define KEY(operator, values) "{key: k, operator: " operator", values: [" values "]},"

TEST(contradictions)
{
	const char *never = "contradictory-node-selection:error";
	RAISES(never, MPI_V2, "", TERMS(ALL(KEY("In", "a") KEY("In", "b"))));
	RAISES(never, MPI_V2, "", TERMS(ALL(KEY("In", "a") KEY("NotIn", "a, b"))));
	RAISES(never, MPI_V2, "", TERMS(ALL(KEY("Exists", "") KEY("DoesNotExist", ""))));
	RAISES(never, MPI_V2, "", TERMS(ALL(KEY("Gt", "'4'") KEY("Lt", "'5'"))));
	RAISES(never, MPI_V2, "", TERMS(ALL(KEY("Gt", "16Gi"))));
	RAISES(never, MPI_V2, "", TERMS("{}"));
	RAISES(never, MPI_V2, "", "nodeSelector: {k: a}, " TERMS(ALL(KEY("NotIn", "a"))));
	RAISES("contradictory-node-selection:warning", MPI_V2, "",
	       "nodeSelector: {k: a}, " TERMS(ALL(KEY("In", "a")) ", " ALL(KEY("In", "b"))));
	RAISES("", MPI_V2, "", TERMS(ALL(KEY("In", "a")) ", " ALL(KEY("In", "b"))));
	RAISES("", MPI_V2, "", TERMS(ALL(KEY("In", "a, b") KEY("In", "b, c") KEY("NotIn", "a"))));
	RAISES("", MPI_V2, "", TERMS(ALL(KEY("NotIn", "a") KEY("DoesNotExist", ""))));
	RAISES("", MPI_V2, "", TERMS(ALL(KEY("Gt", "'4'") KEY("Lt", "'6'"))));
}

TEST(implausible_resources)
{
	RAISES("implausible-amount:warning", MPI_V2, "resources: {limits: {memory: 16}}", "");
	RAISES("implausible-amount:warning", MPI_V2, "resources: {limits: {cpu: 500M}}", "");
	RAISES("", MPI_V2, "resources: {limits: {cpu: 500m, memory: 1288490188800m}}", "");
	RAISES("", MPI_V2, "resources: {limits: {memory: 0, rdma/hca: 1k}}", "");
	assert_string_equal(resource_meant("Memory"), "memory");
	assert_string_equal(resource_meant("nvdia.com/gpu"), "nvidia.com/gpu");
	assert_string_equal(resource_meant("hugepages-2mi"), "hugepages-2Mi");
	assert_null(resource_meant("nvidia.com/vgpu"));
	assert_null(resource_meant("nvidia.com/gpumem"));
	assert_null(resource_meant("hugepages-32Mi"));
}

TEST(kueue_and_the_api_server_default_in_different_orders)
{
	struct snapshot *known = snapshot_new(arena);
	snapshot_add(
		known,
		tree(
			"{apiVersion: v1, kind: LimitRange, metadata: {name: r, namespace: ml}, spec: {limits: "
			"[{type: Container, defaultRequest: {cpu: 1}}, {type: Pod, max: {memory: 1Gi}}]}}"),
		arena);
	struct pool pool = {.arena = arena};
	const struct pod_spec *spec =
		decode_pod_spec(&(struct decoder){&pool, arena, false},
	                    tree("{containers: [{resources: {limits: {cpu: 4}}}]}"));
	const struct pod_spec *served =
		limit_range_defaulted(arena, known, "ml", spec, LIMITS_BY_API_SERVER);
	const struct pod_spec *queued =
		limit_range_defaulted(arena, known, "ml", spec, LIMITS_BY_KUEUE);
	assert_string_equal(resources_text(arena, pod_requests(arena, served)), "4 cpu");
	assert_string_equal(resources_text(arena, pod_requests(arena, queued)), "1 cpu");
	assert_ptr_equal(limit_range_defaulted(arena, known, "other", spec, LIMITS_BY_KUEUE), spec);
	assert_string_equal(
		limit_range_breach(arena, known, "ml", served, LIMITS_BY_API_SERVER)->problem,
		"has no memory limit, despite the maximum of 1Gi");
	assert_null(limit_range_breach(arena, known, "ml", queued, LIMITS_BY_KUEUE));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_job_is_checked),
		cmocka_unit_test(what_a_controller_overwrites_is_not_judged),
		cmocka_unit_test(controllers_add_volumes_and_mounts),
		cmocka_unit_test(one_mistake_gives_one_finding),
		cmocka_unit_test(a_saved_job_has_no_commands_or_values),
		cmocka_unit_test(contradictions),
		cmocka_unit_test(implausible_resources),
		cmocka_unit_test(kueue_and_the_api_server_default_in_different_orders),
	};
	return RUN_TESTS(tests);
}
