#include <inttypes.h>

#include "core/base/text.h"
#include "core/jobs/list.h"
#include "core/jobs/steps.h"

/* clang-format off */
const struct saved_fields saved_step_metadata = {
	DROP_OTHERS, "",
	SAVED_PARTS({"labels", &saved_labels}, {"annotations", TREATED_AS(READ_ANNOTATIONS)})};

static const struct saved_fields saved_step_template = {
	BLANK_OTHERS, "",
	SAVED_PARTS({"metadata", &saved_step_metadata},
	      {"spec", SAVED(BLANK_OTHERS, "completionMode podFailurePolicy podReplacementPolicy "
	                     "successPolicy managedBy", {"template", &saved_pod_template})})};

const struct saved_fields saved_steps = {
	BLANK_OTHERS, "managedBy",
	SAVED_PARTS({"network startupPolicy successPolicy coordinator",
	       BLANK_BUT("subdomain startupPolicyOrder operator targetReplicatedJobs replicatedJob")},
	      {STEP_LIST, SAVED(BLANK_OTHERS, "name groupName", {"dependsOn", BLANK_BUT("name status")},
	                              {"template", &saved_step_template})},
	      {"failurePolicy", SAVED(BLANK_OTHERS, "restartStrategy",
	             {"rules", BLANK_BUT("name action onJobFailureReasons targetReplicatedJobs")})},
	      {"volumeClaimPolicies", SAVED(BLANK_OTHERS, "retentionPolicy",
	             {"templates", SAVED(DROP_OTHERS, "spec", {"metadata", ONLY("name")})})})};

const struct saved_fields saved_step_status = {
	DROP_OTHERS, "restarts terminalState",
	SAVED_PARTS({"conditions", &saved_condition},
	      {"replicatedJobsStatus jobsStatus", ONLY("name ready succeeded failed active suspended")})};
/* clang-format on */

int64_t step_width(const struct node *step)
{
	const struct node *spec = node_find(step, "template.spec");
	int64_t parallelism = decode_count(node_get(spec, "parallelism"), 1);
	return GREATER(0, LESSER(parallelism, decode_count(node_get(spec, "completions"), INT32_MAX)));
}

const struct job_type *step_job_type(void)
{
	return &batch_job_type;
}

const char *step_job_name(struct arena *arena, const struct job *job, const struct role *role,
                          int64_t index)
{
	return arena_printf(arena, "%s-%s-%" PRId64, job->meta.name, role->name, GREATER(index, 0));
}

static void decode_dependencies(struct decoder *decoder, const struct node *step,
                                const char *previous, struct role *role)
{
	string_list all = {0}, ending = {0};
	if (previous)
		PUSH(decoder->scratch, all, previous);
	EACH_CHILD(dependency, node_get(step, "dependsOn")) {
		const char *name = text_or(decode_text(decoder, dependency, "name"), "");
		PUSH(decoder->scratch, all, name);
		if (text_equal(node_text(dependency, "status"), "Complete"))
			PUSH(decoder->scratch, ending, name);
	}
	POOL_LIST(decoder->pool, role->depends_on, all);
	POOL_LIST(decoder->pool, role->awaits_end_of, ending);
}

static void mark_preludes(struct arena *scratch, role_list roles)
{
	struct map awaited = {0};
	EACH_AT(role, roles)
		EACH(name, role->awaits_end_of)
			map_put(scratch, &awaited, name, role);
	EACH_AT(role, roles)
		role->is_prelude = map_get(&awaited, role->name) != NULL;
}

void decode_steps(struct decoder *decoder, const struct node *root, struct job *job)
{
	struct arena *scratch = decoder->scratch;
	const struct node *spec = node_get(root, "spec"), *steps = node_get(spec, STEP_LIST);
	const struct node *statuses = node_find(root, "status.replicatedJobsStatus");
	bool is_in_order = text_equal(node_text(spec, "startupPolicy.startupPolicyOrder"), "InOrder");
	role_list found = {0};
	job->has_exclusive_placement = label_value(job->meta.annotations, EXCLUSIVE_TOPOLOGY);
	EACH_CHILD(step, node_is(steps, NODE_LIST) ? steps : NULL) {
		const char *name = text_or(node_text(step, "name"), "");
		int64_t copies = GREATER(decode_count(node_get(step, "replicas"), 1), 0);
		struct role role =
			decode_role(decoder, node_find(step, "template.spec"), name,
		                arena_printf(scratch, "/spec/" STEP_LIST "/%zu/template/spec", found.count),
		                LESSER(copies * step_width(step), INT32_MAX));
		const struct node *ended = node_get(node_item_with(statuses, "name", name), "succeeded");
		role.copies = copies;
		role.is_done = copies && node_integer(ended, 0) >= copies;
		decode_dependencies(decoder, step,
		                    is_in_order && found.count ? found.items[found.count - 1].name : NULL,
		                    &role);
		job->has_exclusive_placement |=
			node_get(node_find(step, "template.metadata.annotations"), EXCLUSIVE_TOPOLOGY) != NULL;
		PUSH(scratch, found, role);
	}
	mark_preludes(scratch, found);
	POOL_LIST(decoder->pool, job->roles, found);
	job->has_service = node_boolean(node_find(spec, "network.enableDNSHostnames"), true);
}

void decode_step_state(const struct node *statuses, const char *succeeded, struct job *job)
{
	bool any_ready = false, all_up = true;
	decode_job_state(job, succeeded);
	if (job->state >= JOB_SUCCEEDED || !node_count(statuses))
		return;
	EACH_CHILD(status, statuses) {
		int64_t ready = node_integer(node_get(status, "ready"), 0);
		any_ready |= ready > 0;
		all_up &= ready >= node_integer(node_get(status, "active"), 0) &&
		          (ready > 0 || node_integer(node_get(status, "succeeded"), 0) > 0);
	}
	job->state = any_ready && all_up ? JOB_RUNNING : JOB_SEEN;
}

static void decode(struct decoder *decoder, const struct node *root, struct job *job)
{
	decode_steps(decoder, root, job);
	decode_step_state(node_find(root, "status.replicatedJobsStatus"), "Completed", job);
}

/* Its Jobs stay alike, so a step of several loses whole Jobs. */
static count_change_list resize(struct arena *arena, const struct job *job, const struct role *role,
                                int64_t *fewer)
{
	count_change_list changes = {0};
	if (role->copies > 1) {
		int64_t width = role->replicas / role->copies;
		*fewer -= *fewer % width;
		PUSH(arena, changes,
		     (struct count_change){
				 arena_printf(arena, "/spec/" STEP_LIST "/%td/replicas", role - job->roles.items),
				 *fewer / width});
		return changes;
	}
	PUSH(arena, changes,
	     (struct count_change){pointer_below(arena, role->pointer, "parallelism"), *fewer});
	PUSH(arena, changes,
	     (struct count_change){pointer_below(arena, role->pointer, "completions"), *fewer});
	return changes;
}

static const struct field_note notes[] = {
	{"", "Groups of batch Jobs that start, fail and end together, with a DNS name for each pod.",
     "The Jobs are checked only when they are created. One that is refused shows as an event on "
     "the JobSet, and nowhere else.",
     NULL},
	{"spec." STEP_LIST, "The steps. Each has a name, a number of Jobs and a Job template.",
     "Pods are named SET-STEP-JOB-POD-xxxxx, which must fit in 63 characters.", NULL},
	{STEP_LIST ".replicas", "How many Jobs are made from the template.",
     "The number of pods is this times the template's parallelism.", "replicas: 2"},
	{STEP_LIST ".dependsOn",
     "Earlier steps that must be Ready, or Complete, before this step's Jobs are created.",
     "A gang that counts this step's pods never forms, since they do not exist yet.",
     "dependsOn:\n- {name: workers, status: Ready}"},
	{"template.spec.completions", "How many pods of one Job must succeed.",
     "The Jobs are Indexed by default, so one that sets parallelism is refused without this.",
     "parallelism: 4\ncompletions: 4"},
	{"spec.successPolicy", "Which steps must end for the set to succeed. The default is all.",
     "Workers that run sshd never end, so an MPI job names only its launcher.",
     "successPolicy:\n  operator: All\n  targetReplicatedJobs: [launcher]"},
	{0},
};

const struct job_type jobset_type = {
	.kind =
		{
			.name = "JobSet",
			RARE_JOB_KIND,
			.group = "jobset.x-k8s.io",
			.plural = "jobsets",
			.versions = "v1alpha2",
			.aliases = "jobset jobsets js",
			.is_often_a_child = true,
			.saved = SAVED_STEPPED_JOB(&saved_steps),
		},
	JOB_OF_STEPS,
	.project = PROJECT_JOBSET,
	.manager = "jobset.sigs.k8s.io/jobset-controller",
	.refusal_event = "JobCreationFailed",
	.decode = decode,
	.kueue = {.framework = "jobset.x-k8s.io/jobset"},
	.editing = {.resize = resize, .retries_when_touched = true},
	.notes = notes,
	.named_by_webhook = "/spec/failurePolicy/rules",
};
