#include "core/base/text.h"
#include "core/document/json.h"
#include "core/jobs/decode.h"
#include "core/jobs/list.h"

static void decode(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct node *spec = node_get(root, "spec"), *state = node_find(root, "status.state");
	job->roles = decode_listed_roles(decoder, root, "tasks", "replicas", 0);
	job->topology = decode_network_topology(decoder, spec);
	EACH_CHILD(plugin, node_get(spec, "plugins"))
		job->has_service |= text_among(plugin->key, "svc mpi tensorflow pytorch ray");
	EACH_CHILD(volume, node_get(spec, "volumes"))
		if (!text_empty(node_text(volume, "volumeClaimName")))
			SPAN_APPEND(decoder->pool->arena, job->claims,
			            decode_text(decoder, volume, "volumeClaimName"));
	job->phase = decode_text(decoder, state, "phase");
	job->state_reason = text_or(decode_text(decoder, state, "reason"), job->phase);
	job->state_message = decode_text(decoder, state, "message");
	job->suspended = text_among(job->phase, "Aborting Aborted");
	if (text_among(job->phase, "Completing Completed"))
		job->state = JOB_SUCCEEDED;
	else if (text_among(job->phase, "Failed Terminating Terminated"))
		job->state = JOB_FAILED;
	else if (!text_empty(job->phase))
		job->state = text_equal(job->phase, "Running") ? JOB_RUNNING : JOB_SEEN;
}

/* What `vcctl job suspend` sends. */
static struct node *abort_order(struct arena *arena, const struct object *job)
{
	return json_value(arena,
	                  "{\"apiVersion\":\"bus.volcano.sh/v1alpha1\",\"kind\":\"Command\","
	                  "\"metadata\":{\"generateName\":\"suspend-\",\"namespace\":%s},"
	                  "\"action\":\"AbortJob\",\"target\":{\"apiVersion\":%s,\"kind\":\"Job\","
	                  "\"name\":%s,\"uid\":%s}}",
	                  json_quoted(arena, job->namespace), json_quoted(arena, job->api_version),
	                  json_quoted(arena, job->name), json_quoted(arena, text_or(job->uid, "")));
}

static const struct added_volume volumes[] = {
	{"-ssh", "/root/.ssh", .content = "the ssh plugin's keys", .plugin = "ssh"},
	{"-svc", "/etc/volcano", .content = "the svc plugin's host lists", .plugin = "svc"},
	{0},
};

static const struct field_note notes[] = {
	{"",
     "Volcano's own job: named tasks, each with a count and a pod template, placed as one gang.",
     NULL, NULL},
	{"spec.minAvailable",
     "How many pods, over all tasks, must fit before any is placed. The default is all of them.",
     "The webhook refuses more than the tasks have. A task that waits on dependsOn has no pods "
     "yet, so a gang that counts it never forms.",
     "minAvailable: 3"},
	{"spec.queue", "The Volcano queue that the gang is charged to.",
     "The queue must exist and be Open. In a queue tree it must have no children.",
     "queue: research"},
	{"spec.schedulerName", "The scheduler of the job's pods.",
     "Only Volcano's scheduler reads the queue and keeps the gang together.",
     "schedulerName: volcano"},
	{"spec.plugins", "Helpers that the controller adds to the pods, each with a list of arguments.",
     "mpirun needs both ssh, for the keys, and svc, for the host names.",
     "plugins:\n  ssh: []\n  svc: []"},
	{"policies", "What the controller does when an event or an exit code occurs.",
     "Workers that run sshd never end, so an MPI job needs CompleteJob when its launcher's task "
     "completes.",
     "policies:\n- event: TaskCompleted\n  action: CompleteJob"},
	{"spec.maxRetry", "How many times the job is restarted before it is marked as failed.", NULL,
     "maxRetry: 3"},
	{"spec.tasks", "The job's roles. Each has a name, a number of replicas and a pod template.",
     "Pods are named JOB-TASK-INDEX, so both names must be short DNS labels.", NULL},
	{"tasks.replicas", "How many pods the task has.", "Left out, it is 0.", "replicas: 4"},
	{"tasks.minAvailable",
     "How many of this task's pods the gang needs. The default is all of them.",
     "It cannot be above the task's replicas.", "minAvailable: 2"},
	{"tasks.dependsOn", "Tasks whose pods must be running before this task's pods are created.",
     "If the job's minAvailable counts this task's pods, each side waits for the other.",
     "dependsOn:\n  name: [worker]"},
	{0},
};

const struct job_type volcano_job_type = {
	.kind =
		{
			.name = "Job",
			.title = "Volcano Job",
			JOB_KIND,
			.group = "batch.volcano.sh",
			.plural = "jobs",
			.versions = "v1alpha1",
			.aliases = "vcjob vcjobs vj",
			.custom = true,
			.saved = SAVED_JOB("schedulerName queue priorityClassName policies volumes "
                               "runningEstimate networkTopology",
                               {"tasks", &saved_role}, {"plugins", TREATED_AS(PLUGIN_FLAGS)}),
		},
	.article = "a",
	.project = PROJECT_VOLCANO,
	.group = GROUP_ALWAYS,
	.decode = decode,
	.role_list = "tasks",
	.role_noun = "task",
	.paths = {.policy = "/spec",
              .priority_field = "priorityClassName",
              .scheduler_name = "/spec/schedulerName",
              .volumes = "/spec/volumes"},
	.pods = {.name_use = NAME_IN_ROLE_HOSTS,
             .name_labels = WORDS("volcano.sh/job-name"),
             .role_label = VOLCANO_ROLE_KEY,
             .keeps_role_case = true,
             .run_at_minimum = true},
	.adds = {.volumes = volumes, .fills_dns_policy = true},
	.kueue = {.unmanaged = "Volcano Jobs",
              .advice = "remove the label, and name a Volcano Queue in spec.queue"},
	.editing = {.count_field = "replicas",
                .live_fields = "minAvailable",
                .suspension_order = abort_order},
	.notes = notes,
};
