#include "kubectl-mpijob/diagnose/remedies/scheduler_config.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "rules/volcano/evictions.h"

/* An edit's pointer is one of these. Its value has the two strings that it is made with. */
static const char NEW_ACTIONS[] = "/actions", /* the list as written, and the new one */
	SWITCH_OFF[] = "/plugins/-";              /* the plugin, and its switch */

static const struct object *config_map_of(const struct findings *findings)
{
	const struct deployment *deployment = examined_scheduler(findings)->deployment;
	if (!deployment || findings->world->premises->scheduler_config ||
	    examined_scheduler(findings)->config.refusal)
		return NULL;
	const struct object *map = snapshot_find(findings->world->snapshot, KIND_CONFIG_MAP,
	                                         deployment->meta.namespace, deployment->config_map);
	return map && !map->proposed ? map : NULL;
}

/* NULL if the text has no such place. */
static const char *substituted(struct arena *arena, const char *text, const struct edit *edit)
{
	const char *first = edit->value->first->text, *second = edit->value->first->next->text;
	if (edit->pointer == NEW_ACTIONS) {
		struct buffer out = {0};
		const char *at = strstr(text, first);
		if (!at)
			return NULL;
		for (; at; text = at + strlen(first), at = strstr(text, first))
			buffer_printf(&out, "%.*s%s", (int)(at - text), text, second);
		buffer_add_text(&out, text);
		return buffer_finish(&out, arena);
	}
	const char *entry = arena_printf(arena, "- name: %s\n", first);
	for (const char *line = strchr(text, '\n'); line; line = strchr(line + 1, '\n')) {
		int indent = (int)strspn(line + 1, " ");
		const char *dash = line + 1 + indent;
		if (text_starts(dash, entry))
			return arena_printf(arena, "%.*s%s%*s  %s: false\n%s", (int)(dash - text), text, entry,
			                    indent, "", second, dash + strlen(entry));
	}
	return NULL;
}

static void edit_config(struct findings *findings, struct remedy *remedy, const char *pointer,
                        const char *first, const char *second)
{
	struct arena *arena = findings->arena;
	struct edit edit = {
		EDIT_CONFIG, config_map_of(findings), pointer,
		json_value(arena, "[%s,%s]", json_quoted(arena, first), json_quoted(arena, second))};
	bool is_plain = *first && !first[strspn(first, "abcdefghijklmnopqrstuvwxyz, ")];
	if (edit.target && is_plain &&
	    substituted(arena, text_or(examined_scheduler(findings)->config_text, ""), &edit))
		PUSH(arena, remedy->edits, edit);
}

struct remedy *propose_actions(struct findings *findings, struct cause *cause, string_list actions,
                               const char *summary)
{
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR, "%s", summary);
	edit_config(findings, remedy, NEW_ACTIONS,
	            text_or(examined_scheduler(findings)->config.written_actions, ""),
	            text_join(findings->arena, actions, ", ", actions.count));
	return remedy;
}

struct remedy *propose_dropping_enqueue(struct findings *findings, struct cause *cause,
                                        const char *purpose)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	string_list actions = {0};
	EACH(action, scheduler->config.actions)
		if (!text_equal(action, "enqueue"))
			PUSH(findings->arena, actions, action);
	if (!volcano_has(&scheduler->rules, ALLOCATE_CAN_ENQUEUE) ||
	    !volcano_runs(scheduler, "allocate"))
		return NULL;
	return propose_actions(
		findings, cause, actions,
		say(findings, "take enqueue out of Volcano's actions, for every job%s", purpose));
}

void propose_allocating_first(struct findings *findings, struct cause *cause)
{
	string_list actions = {0};
	for (int evicts = 0; evicts <= 1; evicts++)
		EACH(action, examined_scheduler(findings)->config.actions)
			if ((evicting_action_named(action) != NULL) == evicts)
				PUSH(findings->arena, actions, action);
	propose_actions(findings, cause, actions, "put the actions that evict after allocate");
}

void propose_switching_off(struct findings *findings, struct cause *cause, const char *plugin,
                           const char *hook)
{
	const struct plugin *entry = config_plugin(&examined_scheduler(findings)->config, plugin);
	struct remedy *remedy =
		add_remedy(findings, cause, BY_ADMINISTRATOR,
	               "set %s: false on Volcano's %s plugin, for every job", hook, plugin);
	if (entry && !node_get(entry->entry, hook))
		edit_config(findings, remedy, SWITCH_OFF, plugin, hook);
}

const struct object *config_after(struct arena *arena, const struct object *map, edit_list step)
{
	struct config_map *changed = arena_copy(arena, map, sizeof(*changed));
	changed->data = (label_set){0};
	EACH(file, AS(config_map, map)->data) {
		EACH_AT(edit, step)
			file.value = text_or(substituted(arena, file.value, edit), file.value);
		SPAN_APPEND(arena, changed->data, file);
	}
	return &changed->meta;
}

/* In kubectl's JSON the file is one line, with \n for each of its line breaks. */
const char *config_command(const struct question *question, edit_list step)
{
	struct arena *arena = question->arena;
	const char *scripts = "";
	EACH_AT(edit, step) {
		const char *first = edit->value->first->text, *second = edit->value->first->next->text;
		const char *script =
			edit->pointer == NEW_ACTIONS
				? arena_printf(arena, "s/%s/%s/g", first, second)
				: arena_printf(arena, "s/\\\\n\\( *\\)- name: %s\\\\n/&\\1  %s: false\\\\n/", first,
		                       second);
		scripts = arena_printf(arena, "%s -e %s", scripts, shell_word(arena, script));
	}
	return arena_printf(arena, "%s -o json | sed%s | %s replace -f -",
	                    command_on(question, "get", step.items[0].target), scripts,
	                    question->kubectl);
}
