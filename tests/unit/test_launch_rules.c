#include "tests/unit/review_test.h"

#include "rules/launch/rules.h"

/* An MPIJob with 2 workers. Each field holds more keys, in flow style, for that part. */
struct sketch {
	const char *version, *spec, *launcher, *launcher_pod, *worker, *worker_pod, *before;
};

static const char *launch(struct sketch job)
{
	return findings_of(
		check_launch,
		arena_printf(
			arena,
			"%s\n---\n{apiVersion: kubeflow.org/%s, kind: MPIJob, metadata: {name: j, namespace: "
			"ml}, spec: {mpiReplicaSpecs: {"
			"Launcher: {template: {spec: {containers: [{name: l, %s}], %s}}},"
			"Worker: {replicas: 2, template: {spec: {containers: [{name: w, %s}], %s}}}}, %s}}",
			text_or(job.before, "{}"), text_or(job.version, "v2beta1"),
			text_or(job.launcher, "command: [mpirun, a]"), text_or(job.launcher_pod, ""),
			text_or(job.worker, ""), text_or(job.worker_pod, ""), text_or(job.spec, "")));
}

#define RAISES(expected, ...) assert_string_equal(launch((struct sketch){__VA_ARGS__}), expected)
#define SILENT(...) RAISES("", __VA_ARGS__)
#define RUN(line) "command: [sh, -c, '" line "']"
#define GPUS(count) "resources: {limits: {nvidia.com/gpu: " count "}}"
#define SHM "volumeMounts: [{name: shm, mountPath: /dev/shm}]"
#define USER(id) "securityContext: {runAsUser: " id "}"

TEST(too_many_ranks)
{
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun -np 3 a"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun -np 2 a : -np 1 b"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun -N 2 a"));
	RAISES("too-many-ranks:error", .version = "v1", .launcher = RUN("mpirun -x A -np 3 a"));
	RAISES("too-many-ranks:warning", .version = "v1", .launcher = RUN("mpirun -np 3 a"));
	SILENT(.launcher = RUN("mpirun -np 3 --oversubscribe a"), .worker = SHM);
	SILENT(.launcher = RUN("mpirun -np 3 --hostfile /h a"));
	SILENT(.launcher = "command: [mpirun, -np, $(RANKS), a]");
	SILENT(.worker = SHM,
	       .launcher = RUN("mpirun -np 3 a") ", env: [{name: OMPI_MCA_rmaps_base_oversubscribe}]");
	SILENT(.worker = SHM,
	       .launcher = RUN("mpirun -np 3 a") ", envFrom: [{configMapRef: {name: c}}]");
	SILENT(.launcher = "args: [mpirun, -np, '3', a]", .spec = "mpiImplementation: Intel",
	       .worker = SHM);
	SILENT(.launcher = RUN("mpirun -np 3 a"), .spec = "runLauncherAsWorker: true");
	SILENT(.version = "v1", .launcher = RUN("mpirun -np 3 a") ", " GPUS("1"));
}

TEST(ranks_on_each_host)
{
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun --map-by ppr:2:node a"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun --map-by ppr:2:node:pe=4 a"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun --map-by ppr:2:socket a"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun -np 3 --map-by slot:noover a"));
	RAISES("too-many-ranks:warning", .launcher = RUN("mpirun --map-by ppr:2:no a"));
	RAISES("too-many-ranks:warning", .launcher = RUN("mpirun -np 2 -N 2 a"));
	SILENT(.launcher = RUN("mpirun --map-by ppr:1:node a"));
	SILENT(.launcher = RUN("mpirun --map-by ppr:1:socket a"));
	SILENT(.launcher = RUN("mpirun --map-by ppr:$N:node a"));
	SILENT(.launcher = RUN("mpirun -np 1 -N 2 a"));
	SILENT(.launcher = RUN("mpirun --map-by ppr:2:node:o a"), .worker = SHM);
	SILENT(.launcher = RUN("mpirun -np 3 --map-by :OVERSUB a"), .worker = SHM);
	SILENT(.launcher = RUN("mpirun -np 3 --map-by node:span,over a"));
	RAISES("ranks-share-gpu:warning", .spec = "slotsPerWorker: 2", .worker = GPUS("1") ", " SHM,
	       .launcher = RUN("mpirun -x NCCL_DEBUG --map-by ppr:2:node a"));
}

TEST(a_count_for_each_host_caps_the_total)
{
	const char *roomy = "slotsPerWorker: 4";
	RAISES("too-many-ranks:error", .spec = roomy, .launcher = RUN("mpirun -np 3 -N 1 a"));
	RAISES("too-many-ranks:error", .spec = roomy, .launcher = RUN("mpirun -np 3 --pernode a"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun -np 3 --map-by ppr:1:node:oversub a"));
	SILENT(.spec = roomy, .launcher = RUN("mpirun -np 2 -N 1 a"));
	SILENT(.spec = roomy, .launcher = RUN("mpirun -np 2 -N 1 a : -np 2 -N 1 b"), .worker = SHM);
}

TEST(ranks_against_gpus)
{
	RAISES("ranks-share-gpu:note", .spec = "slotsPerWorker: 2", .worker = GPUS("1") ", " SHM);
	RAISES("idle-gpus:note", .worker = GPUS("8"));
	RAISES("too-many-ranks:error", .launcher = RUN("mpirun -np 16 a"), .worker = GPUS("8"));
	RAISES("small-shared-memory:note", .spec = "slotsPerWorker: 8", .worker = GPUS("8"));
	SILENT(.spec = "slotsPerWorker: 8", .worker = GPUS("8"), .worker_pod = "hostIPC: true");
	SILENT(.spec = "slotsPerWorker: 8", .worker = GPUS("1"),
	       .launcher = RUN("mpirun -x NCCL_DEBUG -np 2 -N 1 a"));
	SILENT(.spec = "slotsPerWorker: 8", .worker = GPUS("1"),
	       .launcher = RUN("mpirun -x NCCL_DEBUG -np 2 --map-by node a"));
}

TEST(options_of_the_other_implementation)
{
	RAISES("wrong-mpi-option:error", .spec = "mpiImplementation: MPICH",
	       .launcher = RUN("mpirun --allow-run-as-root a"));
	RAISES("wrong-mpi-option:warning", .launcher = RUN("mpirun -np 4 -ppn 2 a"), .worker = SHM);
	SILENT(.version = "v1", .launcher = RUN("mpirun -genvall a"));
	SILENT(.launcher = RUN("mpirun -genvall -f /hosts a"));
	SILENT(.spec = "mpiImplementation: Intel", .launcher = "args: [mpirun, -bind-to, core, a, -x]");
}

TEST(users_and_keys)
{
	RAISES("mpirun-as-root:warning", .launcher_pod = USER("0"));
	SILENT(.launcher_pod = USER("0"), .launcher = RUN("horovodrun -np 2 a"));
	SILENT(.launcher_pod = USER("0"),
	       .launcher = RUN("mpirun a") ", env: [{name: OMPI_ALLOW_RUN_AS_ROOT}, {name: "
	                                   "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM}]");
	RAISES("ssh-keys-unreadable:warning", .launcher_pod = USER("1000"), .worker_pod = USER("1000"));
	SILENT(.version = "v1", .launcher_pod = USER("1000"));
	SILENT(.launcher_pod = USER("1000"),
	       .launcher = RUN("mpirun a") ", volumeMounts: [{name: k, mountPath: /home/u/.ssh}]");
	RAISES("ssh-key-too-open:warning", .launcher_pod = "securityContext: {fsGroup: 100}");
	SILENT(.spec = "sshAuthMountPath: /home/u/.ssh",
	       .launcher_pod = "securityContext: {fsGroup: 100}");
	SILENT(.spec = "sshAuthMountPath: /root/keys", .launcher = RUN("cp -r keys .ssh; mpirun a"));
}

TEST(what_the_workers_run)
{
	RAISES("worker-without-sshd:warning", .worker = RUN("sleep infinity"));
	RAISES("worker-without-sshd:note", .worker = "args: [sleep, infinity]");
	RAISES("worker-runs-program:warning", .worker = "command: [a]");
	RAISES("worker-args-dropped:warning", .version = "v1", .worker = "args: [b]");
	SILENT(.worker = RUN("sleep 5; /usr/sbin/sshd -D"));
	SILENT(.worker = RUN("service ssh start; sleep infinity"));
	SILENT(.worker = "command: [/start.sh]");
	SILENT(.worker = RUN("sleep infinity") ", lifecycle: {postStart: {exec: {command: [sshd]}}}");
	SILENT(.version = "v1", .worker = RUN("sleep infinity"));
	SILENT(.version = "v1", .worker = "args: [sleep, 365d]");
}

TEST(the_order_of_containers)
{
	RAISES("sidecar-listed-first:warning", .worker = "}, {name: main, " GPUS("1"));
	SILENT(.worker = GPUS("1") "}, {name: logs");
	SILENT(.version = "v1", .spec = "mainContainer: main", .worker = "}, {name: main, " GPUS("1"));
}

TEST(networks)
{
	const char *injected = "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: "
						   "{istio-injection: enabled}}}";
	RAISES("istio-sidecar:warning istio-sidecar:warning", .before = injected);
	RAISES("ssh-on-host-network:warning", .worker = "ports: [{containerPort: 22}]",
	       .worker_pod = "hostNetwork: true");
	SILENT(.worker = "ports: [{containerPort: 2222}]", .worker_pod = "hostNetwork: true");
	SILENT(.version = "v1", .worker_pod = "hostNetwork: true");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(too_many_ranks),
		cmocka_unit_test(ranks_on_each_host),
		cmocka_unit_test(a_count_for_each_host_caps_the_total),
		cmocka_unit_test(ranks_against_gpus),
		cmocka_unit_test(options_of_the_other_implementation),
		cmocka_unit_test(users_and_keys),
		cmocka_unit_test(what_the_workers_run),
		cmocka_unit_test(the_order_of_containers),
		cmocka_unit_test(networks),
	};
	return RUN_TESTS(tests);
}
