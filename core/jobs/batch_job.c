#include "core/jobs/decode.h"
#include "core/jobs/list.h"

static void decode(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *spec = node_get(root, "spec");
	int64_t parallelism = decode_count(node_get(spec, "parallelism"), 1);
	int64_t completions = decode_count(node_get(spec, "completions"), INT32_MAX);
	int64_t left = completions - decode_count(node_find(root, "status.succeeded"), 0);
	struct role role = decode_role(decoder, spec, "main", "/spec", LESSER(parallelism, left));
	job->count_varies = left < completions;
	job->roles = (role_span){pool_bytes(decoder->pool, &role, sizeof(role)), 1};
	decode_job_state(job, "Complete");
	if (job->state == JOB_NEW && node_find(root, "status.startTime"))
		job->state = JOB_SEEN;
}

const struct job_type batch_job_type = {
	.kind =
		{
			.name = "Job",
			JOB_KIND,
			.group = "batch",
			.plural = "jobs",
			.versions = "v1",
			.aliases = "job jobs",
			.is_often_a_child = true,
			.stays_in_namespace = true,
			.saved = SAVED_JOB("managedBy selector completionMode podFailurePolicy "
                               "podReplacementPolicy successPolicy",
                               {"template", &saved_pod_template}),
		},
	.article = "a",
	.project = PROJECT_COUNT,
	.manager = "kubernetes.io/job-controller",
	.decode = decode,
	.paths = {.suspend = "/spec/suspend",
              .managed_by = "/spec/managedBy",
              .deadline = "/spec/activeDeadlineSeconds"},
	.pods = {.name_labels = WORDS("job-name", "batch.kubernetes.io/job-name"),
             .batch_role = EVERY_ROLE,
             .may_take_turns = true},
	.kueue = {.framework = "batch/job", .is_on_by_default = true},
	.editing =
		{
			.retries_when_touched = true,
			.generated_labels = WORDS("controller-uid", "batch.kubernetes.io/controller-uid",
                                      "job-name", "batch.kubernetes.io/job-name"),
		},
};
