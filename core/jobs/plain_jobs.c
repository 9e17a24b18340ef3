#include "core/jobs/plain_jobs.h"

#include "core/document/json.h"

static const char *pod_template(struct arena *arena, const char *amounts)
{
	return arena_printf(arena,
	                    "{\"spec\":{\"restartPolicy\":\"Never\",\"containers\":[{\"name\":\"main\","
	                    "\"image\":\"image:1\",\"resources\":{\"requests\":%s,\"limits\":%s}}]}}",
	                    amounts, amounts);
}

struct node *plain_job(struct arena *arena, size_t index, const char *name, const char *amounts)
{
	const char *worker = pod_template(arena, amounts),
			   *launcher = pod_template(arena, "{\"cpu\":\"100m\",\"memory\":\"128Mi\"}");
	const struct {
		const char *api_version, *kind, *spec;
	} jobs[PLAIN_JOB_COUNT] = {
		{"kubeflow.org/v2beta1", "MPIJob",
	     arena_printf(arena,
	                  "{\"mpiReplicaSpecs\":{\"Launcher\":{\"replicas\":1,\"template\":%s},"
	                  "\"Worker\":{\"replicas\":1,\"template\":%s}}}",
	                  launcher, worker)},
		{"batch.volcano.sh/v1alpha1", "Job",
	     arena_printf(arena, "{\"tasks\":[{\"name\":\"worker\",\"replicas\":1,\"template\":%s}]}",
	                  worker)},
		{"batch/v1", "Job", arena_printf(arena, "{\"template\":%s}", worker)},
	};
	return json_value(
		arena, "{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"metadata\":{\"name\":%s},\"spec\":%s}",
		jobs[index].api_version, jobs[index].kind, json_quoted(arena, name), jobs[index].spec);
}
