#include "kubectl-mpijob/cluster/redact.h"

#include <string.h>

#include "core/buffer.h"
#include "core/component.h"
#include "core/job.h"
#include "core/kubernetes_objects.h"
#include "core/text.h"
#include "kubectl-mpijob/cluster/scrub.h"
#include "kubectl-mpijob/cluster/shapes.h"

/* Of the components, and of a Volcano Job's plugins. */
static const char FLAGS_THAT_ARE_READ[] =
	"config scheduler-conf scheduler-name default-queue node-selector feature-gates controllers "
	"ignored-provisioners namespace lock-namespace gang-scheduling gang-scheduler-name "
	"enable-scheme plugins-dir scheduler-sharding-mode cluster-domain master worker port";
static const char VARIABLES_THAT_ARE_READ[] = "KUBEFLOW_NAMESPACE PANIC_ON_ERROR";
/* These quote a command, or what it printed. */
static const char EVENTS_WITH_OUTPUT[] =
	"Unhealthy ProbeWarning FailedPostStartHook FailedPreStopHook";

static bool flag_is_read(struct arena *arena, const char *word)
{
	const char *name = word + strspn(word, "-");
	return *word == '-' &&
	       text_among(arena_strndup(arena, name, strcspn(name, "=")), FLAGS_THAT_ARE_READ);
}

/* A flag keeps its name, and its value if that is read or is a switch's. */
static const char *redact_word(struct arena *arena, const char *word, const char *before)
{
	size_t name_length = *word == '-' ? strcspn(word, "= ") : 0;
	bool is_value_of_read_flag =
		!name_length && !strchr(before, '=') && flag_is_read(arena, before);
	const char *value = word + name_length + (word[name_length] == '=');
	if (flag_is_read(arena, word) || is_value_of_read_flag || !*value ||
	    text_among(value, "true false"))
		return word;
	/* A variable that cannot be resolved may hide flags, and must still do so. */
	return arena_printf(arena, "%.*s%s", (int)(value - word), word,
	                    text_contains(value, "$(") ? "$(" REDACTED ")" : REDACTED);
}

static const char *redact_text(struct arena *arena, const char *text, enum treatment treatment)
{
	if (treatment == SCRUB_OTHERS)
		return scrub(arena, text);
	if (treatment == PLUGIN_FLAGS)
		return redact_word(arena, text, "");
	return *text ? REDACTED : "";
}

static bool annotation_is_validated(const char *key)
{
	return text_contains(key, "security.alpha.kubernetes.io/") ||
	       text_starts(key, "container.apparmor.security.beta.kubernetes.io/") ||
	       text_equal(key, "controller.kubernetes.io/pod-deletion-cost");
}

static bool is_kept(const struct shape *shape, const char *key)
{
	if (shape->treatment == TEMPLATE_ANNOTATIONS)
		return annotation_is_read(key) || annotation_is_validated(key);
	return shape->treatment == READ_ANNOTATIONS ? annotation_is_read(key)
	                                            : text_among(key, shape->kept);
}

/* The list's copy gets back each "-np" and the number after it. */
static void restore_rank_counts(const struct node *words, struct node *copy)
{
	struct node *blank = copy->first;
	EACH_CHILD(word, words) {
		int64_t ranks = 0;
		if (!blank || !blank->next)
			break;
		if (text_among(node_string(word), RANK_COUNT_FLAGS) &&
		    text_to_integer(node_string(word->next), &ranks)) {
			blank->text = word->text;
			blank->next->text = word->next->text;
		}
		blank = blank->next;
	}
}

static struct node *apply(struct arena *arena, const struct node *node, const struct shape *shape);

static struct node *apply_to_member(struct arena *arena, const struct node *member,
                                    const struct shape *shape)
{
	if (is_kept(shape, member->key))
		return node_copy(arena, member);
	for (const struct shape_part *part = shape->parts; part && part->keys; part++)
		if (*part->keys == '*' || text_among(member->key, part->keys))
			return apply(arena, member, part->shape);
	if (shape->treatment == DROP_OTHERS || shape->treatment == READ_ANNOTATIONS)
		return NULL;
	return apply(arena, member, &(struct shape){shape->treatment, "", NULL});
}

static struct node *apply(struct arena *arena, const struct node *node, const struct shape *shape)
{
	if (node->type == NODE_STRING)
		return node_new_string(arena, redact_text(arena, node->text, shape->treatment));
	if (node->type != NODE_LIST && node->type != NODE_MAP)
		return node_copy(arena, node);
	struct node *copy = node_new(arena, node->type);
	EACH_CHILD(child, node) {
		struct node *kept = node->type == NODE_MAP ? apply_to_member(arena, child, shape)
		                                           : apply(arena, child, shape);
		if (kept)
			node_add(copy, child->key, kept);
	}
	if (shape->treatment == COMMAND_WORDS)
		restore_rank_counts(node, copy);
	return copy;
}

/* Words are blanked and not dropped, since a suggested patch counts them. */
static void restore_words(struct arena *arena, const struct deployment *deployment,
                          const struct node *container, struct node *copy, struct buffer *kept_text)
{
	static const char *const fields[] = {"command", "args"};
	size_t index = 0;
	const char *before = "";
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const struct node *words = node_get(container, fields[i]);
		struct node *list = words ? node_add(copy, fields[i], node_new(arena, NODE_LIST)) : NULL;
		EACH_CHILD(word, words) {
			const char *text = text_or(node_string(word), "");
			if (i == 0 && word == node_first(words)) {
				text = arena_strndup(arena, text, strcspn(text, " "));
			} else {
				const char *expanded = deployment->words.items[index++];
				const char *redacted = redact_word(arena, expanded, before);
				text = redacted == expanded ? text : redacted;
				before = expanded;
			}
			buffer_add_text(kept_text, text);
			node_add(list, NULL, node_new_string(arena, text));
		}
	}
}

static void restore_settings(struct arena *arena, const struct deployment *deployment,
                             const struct node *original, struct node *redacted)
{
	static const char path[] = "spec.template.spec.containers";
	const struct node *container =
		node_item(node_find(original, path), deployment->container_index);
	struct node *copy =
		(struct node *)node_item(node_find(redacted, path), deployment->container_index);
	if (!node_is(copy, NODE_MAP))
		return;
	struct buffer words = {0};
	restore_words(arena, deployment, container, copy, &words);
	struct node *variables = node_new(arena, NODE_LIST);
	EACH_CHILD(variable, node_get(container, "env")) {
		const char *name = text_or(node_text(variable, "name"), "");
		bool is_read = text_among(name, VARIABLES_THAT_ARE_READ) ||
		               text_contains(words.data, arena_printf(arena, "$(%s)", name));
		struct shape shape = {BLANK_OTHERS, is_read ? "name value valueFrom" : "name", NULL};
		node_add(variables, NULL, apply(arena, variable, &shape));
	}
	if (variables->count)
		node_add(copy, "env", variables);
	buffer_release(&words);
}

struct node *redact(struct arena *arena, const struct object *object, const struct node *node)
{
	const struct shape *shape = shape_of(object->kind);
	bool is_deployment = object->kind == KIND_DEPLOYMENT;
	if (!shape || (is_deployment && AS(deployment, object)->component == COMPONENT_NONE))
		return NULL;
	struct node *copy = apply(arena, node, shape);
	if (is_deployment)
		restore_settings(arena, AS(deployment, object), node, copy);
	if (object->kind == KIND_EVENT && text_among(AS(event, object)->reason, EVENTS_WITH_OUTPUT))
		node_set(copy, "message", node_new_string(arena, REDACTED));
	return copy;
}
