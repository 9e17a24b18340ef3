#include "kubectl-mpijob/cluster/files/withhold.h"

#include <ctype.h>

#include "core/base/text.h"
#include "core/objects/kueue_objects.h"
#include "core/objects/volcano_objects.h"
#include "kubectl-mpijob/cluster/files/phrases.h"
#include "rules/admission/match_conditions.h"

/* Of objects other than nodes, namespaces, pods and volumes. */
static const char LABELS_THAT_ARE_READ[] = KUEUE_QUEUE_LABEL
	" " KUEUE_PRIORITY_LABEL " " KUEUE_JOB_UID_LABEL " " COSCHEDULING_GROUP_LABEL
	" " LEADER_SET_LABEL " " KUEUE_DEADLINE_LABEL " kueue.x-k8s.io/prebuilt-workload-name "
	"app.kubernetes.io/version kubernetes.io/service-name "
	"volcano.sh/preemptable volcano.sh/cooldown-time";

/* A reason is one word by convention, and some controllers write a sentence there. */
static bool is_free_text(const struct node *node)
{
	const char *end = text_equal(node->key, "reason") ? node_string(node) : NULL;
	while (end && isalnum((unsigned char)*end))
		end++;
	return !text_empty(end) || (text_equal(node->key, "message") && node_string(node));
}

static void note(struct arena *arena, struct map *set, const char *text)
{
	if (text && !map_get(set, text))
		map_put(arena, set, arena_strdup(arena, text), set);
}

void mentions_add(struct mentions *mentions, const struct node *object)
{
	const struct node *chooser = node_get(object, "objectSelector");
	EACH_CHILD(label, node_get(chooser, "matchLabels"))
		note(mentions->arena, &mentions->selected, label->key);
	EACH_CHILD(requirement, node_get(chooser, "matchExpressions"))
		note(mentions->arena, &mentions->selected, node_text(requirement, "key"));
	EACH_CHILD(condition, node_get(object, "matchConditions"))
		mentions->reads_any_label |= text_contains(node_text(condition, "expression"), "labels");
	EACH_CHILD(child, object) {
		if (is_free_text(child) || text_among(child->key, "labels uid expression"))
			continue;
		note(mentions->arena, &mentions->names, child->key);
		note(mentions->arena, &mentions->names, node_string(child));
		mentions_add(mentions, child);
	}
}

static void withhold_labels(const struct mentions *mentions, struct node *object)
{
	/* A job that is tried against the file may select these by any label. */
	enum kind kind = kind_of(object);
	struct node *labels = (struct node *)node_find(object, "metadata.labels");
	if (!labels || mentions->reads_any_label || kind == KIND_NODE || kind == KIND_NAMESPACE ||
	    kind == KIND_POD || kind == KIND_VOLUME)
		return;
	for (struct node *label = labels->first, *next; label; label = next) {
		next = label->next;
		if (!text_among(label->key, LABELS_THAT_ARE_READ) &&
		    !map_get(&mentions->selected, label->key))
			node_remove(label);
	}
	if (!labels->count)
		node_remove(labels);
}

static void withhold_free_text(struct arena *arena, const struct map *names, struct node *node)
{
	for (struct node *child = node->first; child; child = child->next) {
		if (is_free_text(child))
			child->text = known_phrases(arena, names, child->text);
		else if (!text_among(child->key, "metadata spec"))
			withhold_free_text(arena, names, child);
	}
}

static void withhold_conditions(const struct node *object)
{
	EACH_CHILD(webhook, node_get(object, "webhooks")) {
		EACH_CHILD(condition, node_get(webhook, "matchConditions")) {
			struct node *expression = (struct node *)node_get(condition, "expression");
			if (expression && !condition_may_be_decided(node_string(expression)))
				expression->text = REDACTED;
		}
	}
}

void withhold(struct arena *arena, const struct mentions *mentions, struct node *object)
{
	withhold_labels(mentions, object);
	withhold_conditions(object);
	withhold_free_text(arena, &mentions->names, object);
}
