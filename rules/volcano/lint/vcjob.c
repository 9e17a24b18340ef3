/* What Volcano's webhook demands of a Job's tasks, plugins and volumes. */

#include <string.h>

#include "core/base/text.h"
#include "rules/review/choices.h"
#include "rules/review/names.h"
#include "rules/review/roles.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/webhook_switches.h"

static const struct rule bad_task = {
	.id = "bad-task",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Volcano Job has no tasks, or a task's name is invalid or repeated",
	.why = "Pods are named after their task, so Volcano's webhook wants at least one task, each "
		   "with its own DNS label as a name. A task that omits replicas gets no pods; that is a "
		   "warning.",
	.frame = IN_VCJOB_SPEC,
	.bad = "tasks:\n" EXAMPLE_TASK("worker", "1") EXAMPLE_TASK("worker", "2"),
	.good = "tasks:\n" EXAMPLE_TASK("master", "1") EXAMPLE_TASK("worker", "2"),
};

static const struct rule bad_count = {
	.id = "bad-vcjob-count",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Volcano Job's counts are negative or do not add up",
	.why = "Volcano's webhook refuses a minAvailable above the replicas of its job or task, and "
		   "partitions that do not multiply out to the task's replicas. A minSuccess above the "
		   "number of pods is accepted, and the job then ends as Failed; that is a warning.",
	.frame = IN_VCJOB_SPEC,
	.bad = "minAvailable: 3\n",
	.good = "minAvailable: 2\n",
};

static const struct rule bad_plugin = {
	.id = "bad-job-plugin",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a Volcano Job's plugin is unknown, or lacks the tasks that it needs",
	.why = "Volcano's webhook refuses a plugin that its release does not have. The mpi plugin "
		   "needs tasks named master and worker, unless --master and --worker rename them. From "
		   "v1.15 a missing worker task is accepted, and leaves MPI_HOST unset; that is a warning.",
	.frame = IN_VCJOB_SPEC,
	.bad = "plugins: {shh: [], svc: []}\n",
	.good = "plugins: {ssh: [], svc: []}\n",
};

static const struct rule bad_volume = {
	.id = "bad-vcjob-volume",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "an entry of a Volcano Job's own volumes is incomplete or repeated",
	.why = "Each needs its own mountPath, and either volumeClaimName for a claim that exists or "
		   "volumeClaim for one that Volcano creates. The webhook refuses both and neither.",
	.frame = IN_VCJOB_SPEC,
	.bad = "volumes:\n- mountPath: /data\n",
	.good = "volumes:\n- {mountPath: /data, volumeClaimName: datasets}\n",
};

static const struct rule bad_topology = {
	.id = "bad-volcano-topology",
	.severity = SEVERITY_ERROR,
	.stage = AT_WEBHOOK,
	.summary = "a NUMA or network topology setting is one that Volcano refuses",
	.why = "A task with a topologyPolicy must request whole cpus in every container, and up to "
		   "v1.6 have equal requests and limits. A networkTopology names its highest tier by "
		   "number or by name, never both.",
	.frame = IN_VCJOB_SPEC,
	.bad = "networkTopology: {highestTierAllowed: 1, highestTierName: rack}\n",
	.good = "networkTopology: {highestTierName: rack}\n",
};

rule_set vcjob_rules = {&bad_task, &bad_count, &bad_plugin, &bad_volume, &bad_topology, NULL};

void check_network_topology(struct review *review, const struct node *owner)
{
	const struct node *topology = node_get(owner, "networkTopology");
	const struct node *name = node_get(topology, "highestTierName");
	if (!node_get(topology, "highestTierAllowed") || text_empty(node_string(name)) ||
	    !node_is_sound(topology))
		return;
	report_key(review, &bad_topology, name,
	           "networkTopology has both highestTierAllowed and highestTierName");
	hint(review, "keep one of them");
}

static void check_not_negative(struct review *review, const struct node *owner, const char *fields)
{
	EACH_CHILD(field, owner) {
		if (node_integer(field, 0) >= 0 || !text_among(field->key, fields) || !node_is_sound(field))
			continue;
		report(review, &bad_count, field, "%s is negative, so Volcano refuses the job", field->key);
		hint(review, "use 0 or more");
	}
}

static void check_partitions(struct review *review, const struct role *task,
                             const struct node *node)
{
	const struct node *policy = node_get(node, "partitionPolicy");
	int64_t total = node_integer(node_get(policy, "totalPartitions"), 0);
	int64_t size = node_integer(node_get(policy, "partitionSize"), 0);
	int64_t least = node_integer(node_get(policy, "minPartitions"), 0);
	if (!node_is_sound(policy) || total <= 0 || size <= 0 || least < 0 ||
	    GREATER(total, GREATER(size, least)) > INT32_MAX)
		return;
	check_network_topology(review, policy);
	bool checks_minimum = least > 0 || volcano_webhook_has(review, ZERO_MIN_PARTITIONS_COUNTS);
	long long pods = (long long)total * size, least_pods = (long long)least * size;
	if (task->replicas != pods) {
		report(review, &bad_count, node_nearest(policy, "totalPartitions"),
		       "task \"%s\" has %lld replicas, but %lld partitions of %lld make %lld", task->name,
		       (long long)task->replicas, (long long)total, (long long)size, pods);
		hint(review, "make replicas equal totalPartitions times partitionSize");
	} else if (checks_minimum && task->min_available != UNSET &&
	           task->min_available != least_pods) {
		report(review, &bad_count, node_get(node, "minAvailable"),
		       "task \"%s\" has minAvailable %lld, but %lld minPartitions of %lld make %lld",
		       task->name, (long long)task->min_available, (long long)least, (long long)size,
		       least_pods);
		hint(review, "remove minAvailable, and Volcano works it out");
	}
}

/* Why the NUMA policy cannot pin the containers, or NULL. */
static const char *unpinnable(const struct review *review, container_span containers)
{
	EACH_AT(container, containers) {
		resources requests = container->requests.count ? container->requests : container->limits;
		quantity cpu = resources_get(requests, "cpu"), memory = resources_get(requests, "memory");
		if (!cpu || cpu % QUANTITY_ONE)
			return "a whole number of cpus";
		if (volcano_webhook_has(review, NUMA_NEEDS_GUARANTEED_POD) &&
		    (!memory || cpu != resources_get(container->limits, "cpu") ||
		     memory != resources_get(container->limits, "memory")))
			return "cpu and memory equal to its limits";
	}
	return NULL;
}

static void check_numa_policy(struct review *review, const struct role *task,
                              const struct node *node)
{
	const struct node *policy = node_get(node, "topologyPolicy");
	if (text_equal(text_or(node_string(policy), "none"), "none") || !node_is_sound(node))
		return;
	const char *need = text_or(unpinnable(review, task->spec->containers),
	                           unpinnable(review, task->spec->init_containers));
	if (!need)
		return;
	report(review, &bad_topology, policy,
	       "topologyPolicy \"%s\" needs every container of task \"%s\" to request %s", policy->text,
	       task->name, need);
	hint(review, "change the requests, or remove topologyPolicy");
}

static void check_task_name(struct review *review, const struct role *task, const struct node *node,
                            struct map *seen)
{
	const struct node *name = node_nearest(node, "name");
	const char *fault = dns_label_fault(task->name);
	if (fault && node_is_sound(name)) {
		report(review, &bad_task, name, "task name \"%s\" %s", task->name, fault);
		hint(review, "use a name such as \"%s\"",
		     text_or(dns_label_like(review->arena, task->name), "worker"));
	} else if (!fault && map_get(seen, task->name)) {
		report(review, &bad_task, name, "two tasks are named \"%s\"", task->name);
		hint(review, "rename one, or merge them and add up their replicas");
	}
	map_put(review->arena, seen, task->name, task);
}

static void check_task_counts(struct review *review, const struct role *task,
                              const struct node *node)
{
	const struct node *replicas = node_get(node, "replicas");
	check_not_negative(review, node,
	                   volcano_webhook_has(review, CHECKS_TASK_MINIMUM_SIGN)
	                       ? "replicas minAvailable"
	                       : "replicas");
	if (surely_lacks(node, "replicas") && !review->object->uid) {
		bool is_refused = task->min_available > 0 ||
		                  review->job->policy.min_available > job_pod_count(review->job);
		report(review, &bad_task, node, "task \"%s\" sets no replicas, so it gets no pods",
		       task->name)
			->severity = is_refused ? SEVERITY_ERROR : SEVERITY_WARNING;
		hint(review, "add \"replicas: 1\"; the default is 0");
	} else if (node_integer(replicas, -1) >= 0 && task->min_available > task->replicas) {
		report(review, &bad_count, node_get(node, "minAvailable"),
		       "task \"%s\" has minAvailable %lld but only %lld replica%s", task->name,
		       (long long)task->min_available, (long long)task->replicas,
		       plural((size_t)task->replicas));
		hint(review, "lower it, or remove it to count every replica");
	}
}

static void check_job_counts(struct review *review, const struct node *spec)
{
	check_not_negative(review, spec, "minAvailable maxRetry ttlSecondsAfterFinished");
	if (!pod_count_is_known(review))
		return;
	int64_t pods = job_pod_count(review->job);
	EACH_CHILD(field, spec) {
		if (node_integer(field, 0) <= pods || !text_among(field->key, "minAvailable minSuccess") ||
		    !node_is_sound(field))
			continue;
		bool is_refused = text_equal(field->key, "minAvailable");
		struct finding *finding =
			report(review, &bad_count, field, "%s is %lld but the tasks have %lld pod%s, so %s",
		           field->key, (long long)field->integer, (long long)pods, plural((size_t)pods),
		           is_refused ? "Volcano refuses the job" : "the job can only end as Failed");
		hint(review, "set it to at most %lld", (long long)pods);
		finding->severity = is_refused ? SEVERITY_ERROR : SEVERITY_WARNING;
		finding->stage = is_refused ? AT_WEBHOOK : AT_OPERATOR;
	}
}

/* Checks the task that the mpi plugin's flag of that name picks; the default is the flag's name. */
static bool check_mpi_task(struct review *review, const struct node *arguments, const char *flag,
                           bool is_required)
{
	const struct node *at = arguments;
	const char *name = flag;
	EACH_CHILD(word, arguments) {
		const char *text = text_or(node_string(word), "");
		text += strspn(text, "-");
		if (!text_starts(text, flag) || text == word->text)
			continue;
		text += strlen(flag);
		if (*text == '=' || (!*text && node_string(word->next))) {
			at = *text ? word : word->next;
			name = *text ? text + 1 : at->text;
		}
	}
	if (job_role(review->job, name))
		return true;
	struct finding *finding =
		report_key(review, &bad_plugin, at, "the mpi plugin finds no %s task named \"%s\", so %s",
	               flag, name, is_required ? "Volcano refuses the job" : "MPI_HOST is not set");
	hint(review, "give the plugin \"--%s=TASK\" with the name of one of the tasks", flag);
	finding->severity = is_required ? SEVERITY_ERROR : SEVERITY_WARNING;
	finding->stage = is_required ? AT_WEBHOOK : AT_LAUNCH;
	return false;
}

static void check_plugins(struct review *review, const struct node *plugins, bool tasks_are_named)
{
	struct version release = review_release(review, PROJECT_VOLCANO);
	EACH_CHILD(plugin, node_is(plugins, NODE_MAP) ? plugins : NULL) {
		if (!node_is_sound(plugin))
			continue;
		if (plugin->type == NODE_NULL) {
			struct finding *finding = report_key(
				review, &bad_plugin, plugin,
				"plugin \"%s\" has no value, so it is dropped and never runs", plugin->key);
			hint(review, "write \"%s: []\"", plugin->key);
			finding->severity = SEVERITY_WARNING;
			finding->stage = AT_OPERATOR;
		} else if (!release_has_name(job_plugins, plugin->key, release)) {
			report_key(review, &bad_plugin, plugin, "Volcano %s has no job plugin \"%s\"",
			           volcano_release_text(review), plugin->key);
			hint_volcano_name(review, job_plugins, plugin->key);
		} else if (text_equal(plugin->key, "mpi") && tasks_are_named &&
		           check_mpi_task(review, plugin, "master", true)) {
			check_mpi_task(review, plugin, "worker",
			               volcano_webhook_has(review, MPI_PLUGIN_NEEDS_WORKER));
		}
	}
}

static void check_volume(struct review *review, const struct node *volume, struct map *paths)
{
	const char *path = node_text(volume, "mountPath"),
			   *claim = node_text(volume, "volumeClaimName");
	/* The controller writes the name of the claim that it has made into the stored job. */
	bool creates = node_get(volume, "volumeClaim") && (text_empty(claim) || !review->object->uid);
	if (text_empty(path) || map_get(paths, path)) {
		report(review, &bad_volume, node_nearest(volume, "mountPath"), "mountPath \"%s\" is %s",
		       text_or(path, ""), text_empty(path) ? "empty" : "used twice");
		hint(review, "give each volume a path of its own");
		return;
	}
	map_put(review->arena, paths, path, volume);
	if (creates != text_empty(claim)) {
		report(review, &bad_volume, node_nearest(volume, "volumeClaimName"),
		       "the volume at \"%s\" has %s", path,
		       creates ? "both volumeClaim and volumeClaimName"
		               : "neither volumeClaim nor volumeClaimName");
		hint(review, "name an existing claim with volumeClaimName, or describe one in volumeClaim");
	} else if (!creates && dns_subdomain_fault(claim)) {
		report(review, &bad_volume, node_get(volume, "volumeClaimName"),
		       "volumeClaimName \"%s\" %s", claim, dns_subdomain_fault(claim));
		hint(review, "give the name of a PersistentVolumeClaim");
	}
}

void check_vcjob(struct review *review)
{
	const struct node *spec = node_get(review->root, "spec"), *tasks = node_get(spec, "tasks");
	if (!review->job->roles.count && node_is_sound(review->root)) {
		report_key(review, &bad_task,
		           spec ? node_nearest(spec, "tasks") : node_get(review->root, "kind"),
		           "the job has no tasks, so Volcano refuses it");
		hint(review, "list them under spec.tasks");
	}
	struct map names = {0}, paths = {0};
	const struct node *node = node_first(tasks);
	bool tasks_are_named = review->job->roles.count && node_is_sound(tasks);
	EACH_AT(task, review->job->roles) {
		size_t before = review->findings.count;
		check_task_name(review, task, node, &names);
		tasks_are_named &= review->findings.count == before;
		check_task_counts(review, task, node);
		check_partitions(review, task, node);
		check_numa_policy(review, task, node);
		node = node->next;
	}
	check_job_counts(review, spec);
	check_plugins(review, node_get(spec, "plugins"), tasks_are_named);
	check_network_topology(review, spec);
	EACH_CHILD(volume, node_get(spec, "volumes"))
		if (volume->type == NODE_MAP && node_is_sound(volume))
			check_volume(review, volume, &paths);
}
