#include "rules/volcano/installation.h"

#include <string.h>

#include "core/text.h"

struct version volcano_release(const struct snapshot *snapshot, const struct releases *releases)
{
	struct version release = releases->chosen[PROJECT_VOLCANO];
	const struct deployment *scheduler =
		component_deployment(snapshot, COMPONENT_VOLCANO_SCHEDULER);
	if (!version_known(release) && scheduler &&
	    !version_parse(PROJECT_VOLCANO, scheduler->tag, &release))
		version_parse(PROJECT_VOLCANO,
		              label_value(scheduler->meta.labels, "app.kubernetes.io/version"), &release);
	return release;
}

/* A managed Volcano has no Deployment in the cluster, but still writes to its groups. */
static enum answer is_installed(const struct snapshot *snapshot, const struct deployment *scheduler)
{
	if (scheduler)
		return ANSWER_YES;
	EACH_OBJECT(pod_group, group, snapshot, KIND_POD_GROUP)
		if (group->meta.conditions.count || !text_empty(group->phase))
			return ANSWER_YES;
	return snapshot_covers(snapshot, KIND_DEPLOYMENT, NULL) && !snapshot->assembled
	           ? ANSWER_NO
	           : ANSWER_UNKNOWN;
}

const char *volcano_config_text(const struct snapshot *snapshot, const struct premises *premises)
{
	const struct deployment *scheduler =
		component_deployment(snapshot, COMPONENT_VOLCANO_SCHEDULER);
	const char *text = premises->scheduler_config ? premises->scheduler_config
	                                              : deployment_config(snapshot, scheduler);
	EACH_OBJECT(config_map, map, snapshot, KIND_CONFIG_MAP)
		if (!text && !scheduler)
			text = label_value(map->data, "volcano-scheduler.conf");
	return text;
}

static void read_config(struct world *world, struct volcano *volcano)
{
	const struct deployment *scheduler = volcano->scheduler;
	const char *text = volcano_config_text(world->snapshot, world->premises);
	bool has_no_file = scheduler && !scheduler->words_are_opaque &&
	                   !deployment_flag(world->arena, scheduler, "scheduler-conf");
	volcano->config_is_known = text || has_no_file;
	volcano->config = scheduler_config_parse(world->arena, text, volcano->release);
}

static void read_flags(struct arena *arena, struct volcano *volcano)
{
	const struct deployment *scheduler = volcano->scheduler;
	volcano->scheduler_names = deployment_flag_values(arena, scheduler, "scheduler-name");
	volcano->default_queue = deployment_flag(arena, scheduler, "default-queue");
	volcano->reads_priority_classes =
		!text_equal(deployment_flag(arena, scheduler, "priority-class"), "false");
	volcano->survives_bad_sums =
		text_equal(label_value(scheduler->environment, "PANIC_ON_ERROR"), "false");
}

static bool is_in_scope(string_list selectors, const struct host *host)
{
	EACH(item, selectors) {
		const char *colon = strchr(item, ':');
		EACH_AT(label, host->node->meta.labels)
			if (colon && strlen(label->key) == (size_t)(colon - item) &&
			    text_starts(item, label->key) && text_equal(label->value, colon + 1))
				return true;
	}
	return !selectors.count;
}

static void hide_hosts(struct world *world, struct volcano *volcano)
{
	string_list selectors = {0}, flags = {0};
	if (volcano->scheduler)
		flags = deployment_flag_values(world->arena, volcano->scheduler, "node-selector");
	EACH(flag, flags) {
		string_list items = text_split(world->arena, flag, ",");
		EACH(item, items)
			PUSH(world->arena, selectors, item);
	}
	EACH(host, world->hosts) {
		const struct object *node = &host->node->meta;
		bool is_unready = object_condition(node, "Ready") && !object_is(node, "Ready");
		host->hidden_from_volcano =
			!is_in_scope(selectors, host) ||
			(is_unready && volcano_has(&volcano->rules, DROPS_UNREADY_NODES)) ||
			(!vector_within(&host->used, &host->allocatable) &&
		     volcano_suffers(&volcano->rules, DROPS_OVERFULL_NODES));
	}
}

struct volcano *volcano_open(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	struct volcano *volcano = NEW(world->arena, struct volcano);
	volcano->scheduler = component_deployment(snapshot, COMPONENT_VOLCANO_SCHEDULER);
	volcano->controller = component_deployment(snapshot, COMPONENT_VOLCANO_CONTROLLER);
	volcano->installed = is_installed(snapshot, volcano->scheduler);
	volcano->release = volcano_release(snapshot, &world->premises->releases);
	volcano->release_is_known = version_known(volcano->release);
	if (!volcano->release_is_known)
		volcano->release = release_newest(PROJECT_VOLCANO);
	volcano->rules = (struct volcano_rules){
		volcano_switches(volcano->release) & ~world->premises->mended, 0, &world->dimensions};
	volcano->reads_priority_classes = true;
	if (volcano->scheduler)
		read_flags(world->arena, volcano);
	if (!volcano->scheduler_names.count)
		PUSH(world->arena, volcano->scheduler_names, "volcano");
	volcano->default_queue = text_or(volcano->default_queue, "default");
	if (volcano->survives_bad_sums)
		volcano->rules.switches &= ~(BIT(GUARANTEES_CAN_CRASH) | BIT(SHARING_CAN_CRASH) |
		                             BIT(TREE_GUARANTEES_CAN_CRASH) | BIT(OVERCOMMIT_CAN_CRASH));
	read_config(world, volcano);
	hide_hosts(world, volcano);
	return volcano;
}

bool volcano_scheduler_is_down(const struct volcano *volcano)
{
	return volcano->installed == ANSWER_NO ||
	       (volcano->scheduler && !volcano->scheduler->ready_replicas);
}

bool volcano_runs(const struct volcano *volcano, const char *action)
{
	return string_list_has(volcano->config.actions, action);
}

const struct plugin *volcano_plugin(const struct volcano *volcano, const char *name,
                                    const char *hook)
{
	const struct plugin *plugin = config_plugin(&volcano->config, name);
	return plugin_enables(plugin, hook) ? plugin : NULL;
}

const char *volcano_fallback_queue(const struct world *world, const char *namespace)
{
	const struct object *object = snapshot_find(world->snapshot, KIND_NAMESPACE, NULL, namespace);
	bool reads_namespace = object && volcano_has(&world->volcano->rules, NAMESPACE_NAMES_QUEUE);
	return text_or(reads_namespace ? label_value(object->annotations, VOLCANO_QUEUE_ANNOTATION)
	                               : NULL,
	               world->volcano->default_queue);
}
