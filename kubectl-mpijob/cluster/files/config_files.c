#include "kubectl-mpijob/cluster/files/config_files.h"

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/document/yaml_tree.h"
#include "core/objects/component.h"
#include "kubectl-mpijob/cluster/files/redact.h"
#include "kubectl-mpijob/cluster/files/scrub.h"
#include "rules/nodes/autoscaler.h"

/* What --save keeps of the files of Volcano, Kueue and kube-scheduler alike. */
/* clang-format off */
/* A setting of the wrong type can make a scheduler refuse the file, so types are kept. */

static const struct saved_fields plugin = {
	BLANK_SETTINGS, "name",
	SAVED_PARTS({"arguments",
	       &(const struct saved_fields){BLANK_SETTINGS, "overcommit-factor sla-waiting-time ancestorReclaimLevel "
"leastrequested.weight mostrequested.weight balancedresource.weight binpack.weight "
"binpack.cpu binpack.memory binpack.resources binpack.resources.nvidia.com/gpu "
"hypernode.gradient.evict.max-hypernodes", NULL}})};

static const struct saved_fields action = {
	BLANK_SETTINGS, "name",
	SAVED_PARTS({"arguments",
	       &(const struct saved_fields){BLANK_SETTINGS, "maxDomains minCandidateNodesPercentage "
	                                    "minCandidateNodesAbsolute maxCandidateNodesAbsolute", NULL}})};

static const struct saved_fields named_settings = {BLANK_SETTINGS, "name", NULL};

static const struct saved_fields profile = {
	BLANK_SETTINGS, "schedulerName",
	SAVED_PARTS({"plugins", WITHIN({"*", WITHIN({"enabled disabled", ONLY("name")})})},
	      {"pluginConfig", &named_settings})};

static const struct saved_fields config_file_fields = {
	DROP_OTHERS,
	"apiVersion kind actions manageJobsWithoutQueueName managedJobsNamespaceSelector featureGates",
	SAVED_PARTS({"tiers", &(const struct saved_fields){BLANK_SETTINGS, "", SAVED_PARTS({"plugins", &plugin})}},
	      {"configurations", &action}, {"metrics", &named_settings},
	      {"integrations", ONLY("frameworks")},
	      {"fairSharing", ONLY("enable preemptionStrategies")},
	      {"admissionFairSharing", ONLY("usageHalfLifeTime")},
	      {"waitForPodsReady", ONLY("enable blockAdmission timeout")},
	      {"resources", ONLY("excludeResourcePrefixes transformations quotaCheckStrategy")},
	      {"profiles", &profile})};
/* clang-format on */

static void write_scalar(struct buffer *out, const struct node *node)
{
	/* Volcano tells 2.0 from 2, so a number stays as it was written. */
	bool is_bare = node->type == NODE_STRING
	                   ? !(node->flags & (NODE_QUOTED | NODE_BLOCK_SCALAR | NODE_ANCHORED)) &&
	                         !text_empty(node->text) && !strpbrk(node->text, "\n[")
	                   : !text_empty(node->text);
	if (is_bare)
		buffer_add_text(out, node->text);
	else
		json_write(out, node, JSON_COMPACT);
}

static void write_yaml(struct buffer *out, const struct node *node, int indent)
{
	if (!node->count) {
		write_scalar(out, node);
		buffer_add_char(out, '\n');
	}
	EACH_CHILD(child, node) {
		if (child != node->first)
			buffer_printf(out, "%*s", indent, "");
		bool needs_quotes = child->key && (!*child->key || !text_is_plain(child->key));
		write_scalar(out, &(struct node){.type = NODE_STRING,
		                                 .flags = needs_quotes ? NODE_QUOTED : 0,
		                                 .text = child->key ? child->key : "-"});
		if (child->key && child->count)
			buffer_printf(out, ":\n%*s", indent + 2, "");
		else
			buffer_add_text(out, child->key ? ": " : " ");
		write_yaml(out, child, indent + 2);
	}
}

/* It is written afresh, which also leaves out its comments. */
static const char *redact_file(struct arena *arena, const char *text)
{
	struct yaml_notes notes = {0};
	const struct node *root =
		yaml_tree_parse(arena, (struct yaml_text){.bytes = text, .length = strlen(text)}, &notes);
	if (!root)
		return notes.fault.message ? "[" REDACTED ", and not valid YAML\n" : "";
	struct buffer out = {0};
	write_yaml(&out, redact_to(arena, root, &config_file_fields), 0);
	return buffer_finish(&out, arena);
}

static bool is_loaded(const struct snapshot *snapshot, const struct config_map *map,
                      const char *key)
{
	EACH_DEPLOYMENT(deployment, snapshot)
		if (text_equal(deployment->config_map, map->meta.name) &&
		    text_equal(deployment->meta.namespace, map->meta.namespace) &&
		    text_equal(deployment->config_key, key))
			return true;
	/* A managed Volcano has this file, and no Deployment. */
	return text_equal(key, "volcano-scheduler.conf");
}

struct node *redact_config_map(struct arena *arena, const struct snapshot *snapshot,
                               const struct config_map *map)
{
	struct node *data = node_new(arena, NODE_MAP);
	EACH_AT(file, map->data)
		if (is_loaded(snapshot, map, file->key))
			node_add_text(arena, data, file->key, redact_file(arena, file->value));
	/* That the autoscaler's status exists is all that is read of it. */
	if (!data->count && !text_equal(map->meta.name, AUTOSCALER_STATUS_NAME))
		return NULL;
	struct node *object = node_new(arena, NODE_MAP);
	node_add_text(arena, object, "apiVersion", "v1");
	node_add_text(arena, object, "kind", "ConfigMap");
	struct node *metadata = node_add(object, "metadata", node_new(arena, NODE_MAP));
	node_add_text(arena, metadata, "name", scrub_name(arena, map->meta.name));
	node_add_text(arena, metadata, "namespace", scrub_name(arena, map->meta.namespace));
	node_add(object, "data", data);
	return object;
}
