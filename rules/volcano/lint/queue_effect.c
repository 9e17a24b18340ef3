/* Queues that are accepted, and that the scheduler then ignores or trips over. */

#include "core/base/text.h"
#include "rules/volcano/lint/checks.h"
#include "rules/volcano/lint/survey.h"
#include "rules/volcano/lint/webhook_switches.h"

#define TREE_DESERVING(parent_spec) \
	EXAMPLE_QUEUE("physics") \
	"  deserved: {cpu: 64, nvidia.com/gpu: 8}\n" parent_spec "---\n" EXAMPLE_QUEUE( \
		"plasma") "  parent: physics\n  deserved: {cpu: 32, nvidia.com/gpu: 4}\n"

static const struct rule tree_stops_cluster = {
	.id = "queue-tree-stops-scheduler",
	.severity = SEVERITY_ERROR,
	.stage = AT_SCHEDULING,
	.summary = "this queue tree stops every queue of the cluster on the chosen release",
	.why = "With the capacity plugin's hierarchy on, Volcano v1.11 to v1.13 checks the whole tree "
		   "in every cycle, and schedules nothing anywhere if one parent fails to cover its "
		   "children. No event says so. v1.11 also fails a sound tree while a parent that "
		   "deserves a device is idle (volcano#4227). This is a warning unless the scheduler's "
		   "ConfigMap is among the files.",
	.bad = TREE_DESERVING(""),
	.good = TREE_DESERVING("  guarantee:\n    resource: {nvidia.com/gpu: 1}\n"),
	.release = "volcano=v1.11.2",
};

static const struct rule capability_defect = {
	.id = "capability-meets-volcano-defect",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "Volcano v1.4 misreads this capability",
	.why = "v1.4.0 admits no job to an idle queue unless the job asks for every device that the "
		   "capability lists (volcano#2014). v1.4.0 and v1.4.1 take an omitted cpu or memory for "
		   "a limit of 0 (volcano#1851).",
	.bad = EXAMPLE_QUEUE("research") "  capability: {cpu: 64}\n",
	.good = EXAMPLE_QUEUE("research") "  capability: {cpu: 64, memory: 256Gi}\n",
	.release = "volcano=v1.4.1",
};

static const struct rule needs_plugin = {
	.id = "queue-field-needs-plugin",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "a Queue does not suit the scheduler configuration in the files",
	.why = "Only the capacity plugin reads deserved, and parent only with enableHierarchy. Only "
		   "proportion reads weight, and only nodegroup reads affinity. With nodegroup on, a "
		   "queue that has no affinity gets no node.",
	.bad = EXAMPLE_SCHEDULER("allocate", "proportion") "---\n" EXAMPLE_QUEUE(
		"research") "  deserved: {cpu: 8}\n",
	.good = EXAMPLE_SCHEDULER("allocate", "capacity") "---\n" EXAMPLE_QUEUE(
		"research") "  deserved: {cpu: 8}\n",
};

rule_set queue_effect_rules = {&tree_stops_cluster, &capability_defect, &needs_plugin, NULL};

static void check_old_capability(struct review *review, const struct queue *queue)
{
	if (!queue->capability.count || !volcano_scheduler_has(review, OMITTED_CAPABILITY_IS_ZERO))
		return;
	const char *omitted = !resources_find(queue->capability, "cpu")      ? "cpu"
	                      : !resources_find(queue->capability, "memory") ? "memory"
	                                                                     : NULL;
	if (omitted) {
		report_key(review, &capability_defect, node_find(review->root, "spec.capability"),
		           "Volcano %s reads the omitted %s as a limit of 0 (volcano#1851)",
		           volcano_release_text(review), omitted);
		hint(review, "add a large amount of %s, or upgrade to v1.5.0", omitted);
	}
	EACH_AT(amount, queue->capability) {
		if (text_among(amount->name, "cpu memory") || !volcano_counts(review, amount->name) ||
		    !volcano_scheduler_has(review, CAPABILITY_NEEDS_EVERY_KEY))
			continue;
		report_key(review, &capability_defect,
		           queue_amount_node(review, "spec.capability", amount->name),
		           "while this queue is idle, Volcano v1.4.0 admits no job that does not request "
		           "%s (volcano#2014)",
		           amount->name);
		hint(review, "upgrade to v1.4.1, or list it in each job's minResources; 0 is enough");
		return;
	}
}

static void hint_stop(struct review *review, const struct stop *stop, const char *resource,
                      const char *wanted)
{
	const char *parent = stop->queue->meta.name;
	if (stop->defect == DESERVED_CLAMPED_TO_REQUEST)
		hint(review, "upgrade to v1.12.0, or give \"%s\" a guarantee of %s", parent, resource);
	else if (stop->defect == MAXIMUM_DROPS_ZEROS)
		hint(review, "remove the zero entries for %s, or upgrade to v1.12.3", resource);
	else
		hint(review, "give \"%s\" at least %s %s, or lower its children's", parent, wanted,
		     resource);
}

static void check_stop(struct review *review, const struct volcano_survey *survey)
{
	const struct stop *stop = &survey->stop;
	const struct queue *culprit = stop->child ? stop->child : stop->queue;
	if (!stop->reason || stop->dimension == NO_DIMENSION ||
	    !text_equal(culprit->meta.name, review->object->name) ||
	    survey_has_hierarchy(survey) == ANSWER_NO)
		return;
	const char *resource = survey->dimensions.names[stop->dimension];
	const char *wanted =
		amount_text(review->arena, resource, dimension_units(stop->dimension, stop->wanted));
	const char *limit =
		amount_text(review->arena, resource, dimension_units(stop->dimension, stop->limit));
	const char *path = stop->reason == STOP_CHILD_CAPABILITY        ? "spec.capability"
	                   : stop->reason == STOP_CHILDREN_DESERVE_MORE ? "spec.deserved"
	                                                                : "spec.guarantee.resource";
	const char *cause =
		stop->defect == DESERVED_CLAMPED_TO_REQUEST
			? arena_printf(review->arena, "while no job below \"%s\" asks for %s (volcano#4227)",
	                       stop->queue->meta.name, resource)
		: stop->defect == MAXIMUM_DROPS_ZEROS
			? arena_printf(review->arena, "because \"%s\" deserves 0 %s (volcano#4346)",
	                       stop->queue->meta.name, resource)
			: arena_printf(review->arena, "because %s of \"%s\" covers %s of its children's %s %s",
	                       stop->reason == STOP_CRASH ? "the capability" : path,
	                       stop->queue->meta.name, limit, wanted, resource);
	report(review, &tree_stops_cluster, queue_amount_node(review, path, resource),
	       "Volcano %s %s %s", volcano_release_text(review),
	       stop->reason == STOP_CRASH ? "crashes" : "stops every queue", cause)
		->severity = survey->scheduler ? SEVERITY_ERROR : SEVERITY_WARNING;
	hint_stop(review, stop, resource, wanted);
}

static struct finding *report_unread(struct review *review, const char *field, const char *reader)
{
	struct finding *finding =
		report_key(review, &needs_plugin, node_get(node_get(review->root, "spec"), field),
	               "%s is ignored, because the scheduler's configuration lacks %s", field, reader);
	hint(review, "add that to volcano-scheduler.conf, or remove the field");
	return finding;
}

static void check_node_groups(struct review *review, const struct queue *queue,
                              const struct plugin *plugin)
{
	if (!plugin && queue->has_affinity)
		report_unread(review, "affinity", "the nodegroup plugin");
	if (!plugin || queue->has_affinity || plugin_is_hierarchical(plugin) ||
	    !node_boolean(plugin_argument(plugin, "strict"), true) ||
	    map_get(&volcano_survey(review)->families, queue->meta.name))
		return;
	report_key(review, &needs_plugin, node_nearest(review->root, "spec"),
	           "the nodegroup plugin gives no node to a queue that has no affinity");
	hint(review, "add spec.affinity, or from v1.13 set the plugin's argument \"strict: false\"");
}

static void check_plugins(struct review *review, const struct queue *queue,
                          const struct volcano_survey *survey)
{
	const struct plugin *capacity = config_plugin(survey->scheduler, "capacity");
	const struct plugin *proportion = config_plugin(survey->scheduler, "proportion");
	if (queue->parent && !text_equal(queue->parent, "root") && !plugin_is_hierarchical(capacity))
		report_unread(review, "parent", "the capacity plugin with \"enableHierarchy: true\"");
	/* The webhook wants deserved beside a guarantee, whichever plugin runs. */
	else if (queue->deserved.count && !capacity && !queue->guarantee.count)
		report_unread(review, "deserved", "the capacity plugin");
	else if (queue->capability.count && !capacity && !proportion)
		report_unread(review, "capability", "the proportion or capacity plugin");
	else if (queue->weight > 1 && !proportion)
		report_unread(review, "weight", "the proportion plugin")->severity = SEVERITY_NOTE;
	check_node_groups(review, queue, config_plugin(survey->scheduler, "nodegroup"));
}

void check_queue_effects(struct review *review)
{
	const struct queue *queue = AS(queue, review->object);
	const struct volcano_survey *survey = volcano_survey(review);
	check_old_capability(review, queue);
	check_stop(review, survey);
	if (survey->scheduler && !text_equal(queue->meta.name, "root"))
		check_plugins(review, queue, survey);
}
