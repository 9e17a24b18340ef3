#include "kubectl-mpijob/cluster/files/redact.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/jobs/job.h"
#include "core/objects/component.h"
#include "kubectl-mpijob/cluster/files/scrub.h"
#include "rules/review/names.h"

/* Stands for a text that is refused as a name, and is refused too. */
#define REDACTED_INVALID "[" REDACTED "]"

bool text_is_plain(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("._/+-,:=", *at))
			return false;
	return !text_contains(text, "://");
}

/* Empty for a word that is no flag. */
static const char *flag_name(struct arena *arena, const char *word)
{
	const char *name = word + strspn(word, "-");
	return arena_strndup(arena, name, name > word ? strcspn(name, "=") : 0);
}

/* A word stays a flag or a value, with or without "=", so that the others are read as before. */
static const char *redact_word(struct arena *arena, const char *word, const char *before,
                               bool (*is_read)(const char *flag))
{
	const char *name = flag_name(arena, word), *equals = *name ? strchr(word, '=') : NULL;
	const char *owner = strchr(before, '=') ? "" : flag_name(arena, before);
	bool is_wanted = *name ? is_read(name) : is_read(owner) && !flag_is_switch(owner);
	if (!word[strspn(word, "-")] || (is_wanted && text_is_plain(word)) ||
	    (!equals && flag_is_switch(name)))
		return word;
	/* A variable that cannot be resolved may hide flags, and must still do so. */
	const char *value = text_contains(word, "$(") ? "$(" REDACTED ")" : REDACTED;
	if (equals)
		return arena_printf(arena, "--%s=%s", is_wanted ? name : REDACTED, value);
	return arena_printf(arena, "%s%s", *name ? "--" : "", value);
}

static bool plugin_flag_is_read(const char *name)
{
	return text_among(name, "master worker");
}

static bool annotation_is_validated(const char *key)
{
	return text_starts(key, "seccomp.security.alpha.kubernetes.io/") ||
	       text_starts(key, "container.seccomp.security.alpha.kubernetes.io/") ||
	       text_starts(key, "container.apparmor.security.beta.kubernetes.io/") ||
	       text_equal(key, "controller.kubernetes.io/pod-deletion-cost");
}

static bool annotation_key_is_valid(struct arena *arena, const char *key)
{
	char *lower = arena_strdup(arena, key);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return !qualified_name_fault(lower);
}

static struct node *redact_labels(struct arena *arena, const struct node *map)
{
	struct node *copy = node_new(arena, NODE_MAP);
	EACH_CHILD(label, map) {
		const char *value = text_or(node_string(label), "");
		node_add_text(arena, copy, qualified_name_fault(label->key) ? REDACTED_INVALID : label->key,
		              label_value_fault(value) ? REDACTED_INVALID : value);
	}
	return copy;
}

static struct node *redact_annotations(struct arena *arena, const struct node *map,
                                       bool are_validated)
{
	struct node *copy = node_new(arena, NODE_MAP);
	EACH_CHILD(entry, map) {
		const char *key = entry->key, *value = node_string(entry);
		if (are_validated && !annotation_key_is_valid(arena, key))
			node_set(copy, REDACTED_INVALID, node_new_string(arena, ""));
		else if (value &&
		         (annotation_is_read(key) || (are_validated && annotation_is_validated(key))))
			node_add_text(arena, copy, key, text_is_plain(value) ? value : REDACTED_INVALID);
	}
	return copy;
}

static struct node *scrub_names(struct arena *arena, struct node *node)
{
	if (node->type == NODE_STRING)
		node->text = scrub_name(arena, node->text);
	for (struct node *child = node->first; child; child = child->next)
		scrub_names(arena, child);
	return node;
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

static struct node *redact_member(struct arena *arena, const struct node *member,
                                  const struct saved_fields *saved_fields)
{
	if (text_among(member->key, saved_fields->kept))
		return scrub_names(arena, node_copy(arena, member));
	for (const struct saved_part *part = saved_fields->parts; part && part->keys; part++)
		if (*part->keys == '*' || text_among(member->key, part->keys))
			return redact_to(arena, member, part->saved_fields);
	if (saved_fields->treatment == DROP_OTHERS)
		return NULL;
	return redact_to(arena, member, &(struct saved_fields){saved_fields->treatment, "", NULL});
}

static struct node *redact_scalar(struct arena *arena, const struct node *node, const char *before,
                                  enum treatment treatment)
{
	if (node->type == NODE_STRING && treatment == PLUGIN_FLAGS)
		return node_new_string(arena, redact_word(arena, node->text, before, plugin_flag_is_read));
	/* Some releases of Volcano take a flag in quotes. */
	bool is_flag =
		treatment == BLANK_SETTINGS && text_among(node->text, TRUE_WORDS " " FALSE_WORDS);
	if (node->type == NODE_STRING && !is_flag)
		return node_new_string(arena, *node->text ? REDACTED : "");
	struct node *copy = node_copy(arena, node);
	if (treatment == BLANK_SETTINGS && (node->type == NODE_INT || node->type == NODE_FLOAT))
		copy->text = node->type == NODE_FLOAT         ? "1.5"
		             : text_contains(node->text, ".") ? "1.0"
		                                              : "1";
	return copy;
}

struct node *redact_to(struct arena *arena, const struct node *node,
                       const struct saved_fields *saved_fields)
{
	enum treatment treatment = saved_fields->treatment;
	if (node->type != NODE_LIST && node->type != NODE_MAP)
		return redact_scalar(arena, node, "", treatment);
	if (node->type == NODE_MAP && treatment == LABELS)
		return redact_labels(arena, node);
	if (node->type == NODE_MAP &&
	    (treatment == READ_ANNOTATIONS || treatment == TEMPLATE_ANNOTATIONS))
		return redact_annotations(arena, node, treatment == TEMPLATE_ANNOTATIONS);
	struct node *copy = node_new(arena, node->type);
	const char *before = "";
	EACH_CHILD(child, node) {
		struct node *kept = node->type == NODE_MAP ? redact_member(arena, child, saved_fields)
		                    : node_string(child)   ? redact_scalar(arena, child, before, treatment)
		                                           : redact_to(arena, child, saved_fields);
		if (kept)
			node_add(copy, child->key, kept);
		before = text_or(node_string(child), "");
	}
	if (treatment == COMMAND_WORDS)
		restore_rank_counts(node, copy);
	return copy;
}

/* Only a shell matters, since it may hide flags. */
static const char *redact_program(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	return text_among(name, "sh bash") ? name : REDACTED;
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
				text = redact_program(text);
			} else {
				const char *expanded = deployment->words.items[index++];
				const char *redacted = redact_word(arena, expanded, before, flag_is_read);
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
		if (!variable_is_read(name) &&
		    !text_contains(words.data, arena_printf(arena, "$(%s)", name)))
			continue;
		bool is_plain = text_is_plain(text_or(node_text(variable, "value"), ""));
		struct saved_fields saved_fields = {BLANK_OTHERS,
		                                    is_plain ? "name value valueFrom" : "name", NULL};
		node_add(variables, NULL, redact_to(arena, variable, &saved_fields));
	}
	if (variables->count)
		node_add(copy, "env", variables);
	buffer_release(&words);
}

struct node *redact(struct arena *arena, const struct object *object, const struct node *node)
{
	const struct saved_fields *saved_fields = kind_info(object->kind)->saved;
	bool is_deployment = kind_runs_components(object->kind);
	if (!saved_fields || (is_deployment && AS(deployment, object)->component == COMPONENT_NONE))
		return NULL;
	struct node *copy = redact_to(arena, node, saved_fields);
	if (is_deployment)
		restore_settings(arena, AS(deployment, object), node, copy);
	return copy;
}
