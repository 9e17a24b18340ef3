#include "kubectl-mpijob/diagnose/remedies/commands.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "kubectl-mpijob/diagnose/remedies/resubmission.h"
#include "kubectl-mpijob/diagnose/remedies/scheduler_config.h"

static bool passes_through_list(struct arena *arena, const struct node *root, const char *pointer)
{
	for (const char *slash = pointer; slash; slash = strchr(slash + 1, '/'))
		if (node_is(node_at_pointer(root, arena_strndup(arena, pointer, (size_t)(slash - pointer))),
		            NODE_LIST))
			return true;
	return text_ends(pointer, "/-");
}

/* "--type merge -p '{...}'", or a JSON patch where a list is involved. Empty if nothing changes. */
static const char *patch_flags(struct arena *arena, edit_list step)
{
	struct node *root = object_tree(arena, step.items[0].target),
				*patch = node_new(arena, NODE_MAP);
	edit_list nulled = {0};
	bool needs_json_patch = false;
	EACH(edit, step) {
		needs_json_patch =
			needs_json_patch || (edit.pointer && passes_through_list(arena, root, edit.pointer));
		edit.value = edit.value ? edit.value : node_new(arena, NODE_NULL);
		PUSH(arena, nulled, edit);
	}
	if (needs_json_patch && root)
		patch = apply_edits(arena, root, step);
	else
		apply_edits(arena, patch, nulled);
	return patch->count
	           ? arena_printf(arena, "--type %s -p %s", needs_json_patch ? "json" : "merge",
	                          shell_word(arena, json_text(arena, patch)))
	           : "";
}

static const char *submit_command(const struct question *question, edit_list step)
{
	struct arena *arena = question->arena;
	const struct object *job = step.items[0].target;
	const char *flags = patch_flags(arena, step), *kubectl = question->kubectl;
	if (!job->proposed)
		return resubmission_command(question, job, flags);
	if (!question->job_file || !*flags)
		return NULL;
	return arena_printf(arena, "kubectl patch --local -f %s -o json %s | %s create -n %s -f -",
	                    shell_word(arena, question->job_file), flags, kubectl,
	                    shell_word(arena, job->namespace));
}

static const char *create_command(const struct question *question, const struct node *object)
{
	return arena_printf(question->arena, "printf %%s %s | %s create -f -",
	                    shell_word(question->arena, json_text(question->arena, object)),
	                    question->kubectl);
}

static const char *command_for(const struct question *question, edit_list step)
{
	struct arena *arena = question->arena;
	const struct edit *edit = &step.items[0];
	const struct object *target = edit->target;
	if (edit->action == EDIT_CREATE)
		return create_command(question, edit->value);
	if (edit->action == EDIT_SUSPEND && !edit->pointer)
		return create_command(question,
		                      AS(job, target)->type->editing.suspension_order(arena, target));
	if (!target || !text_equal(printable(arena, target->name), target->name))
		return NULL;
	if (kind_is_job(target->kind) &&
	    (edit->action == EDIT_RESUBMIT || (target->proposed && edit->action == EDIT_PATCH)))
		return submit_command(question, step);
	switch (edit->action) {
	case EDIT_CONFIG:
		return config_command(question, step);
	case EDIT_DELETE:
		return command_on(question, "delete", target);
	case EDIT_UNCORDON:
		return *target->name == '-' ? NULL
		                            : arena_printf(arena, "%s uncordon %s", question->kubectl,
		                                           shell_word(arena, target->name));
	case EDIT_RETRY:
		return arena_printf(arena, "%s --overwrite retried-at=%" PRId64,
		                    command_on(question, "annotate", target), question->snapshot->time);
	default:
		return arena_printf(arena, "%s %s%s", command_on(question, "patch", target),
		                    edit->action == EDIT_PATCH_STATUS ? "--subresource status " : "",
		                    patch_flags(arena, step));
	}
}

string_list commands_for(const struct question *question, edit_list edits)
{
	string_list commands = {0};
	step_list steps = edit_steps(question->arena, edits);
	EACH(step, steps) {
		if (step.items[0].action == EDIT_SUPPOSE)
			continue;
		const char *command = command_for(question, step);
		if (!command)
			return (string_list){0};
		PUSH(question->arena, commands, command);
	}
	return commands;
}

/* The next shell word, or within a quoted JSON document the next piece up to a comma or a map. */
static size_t piece_length(const char *text, bool *in_quotes, bool *in_json)
{
	bool in_string = false;
	size_t at = 0;
	for (; text[at] && (*in_quotes || text[at] != ' '); at++) {
		if (text[at] == '\\' && text[at + 1] &&
		    (!*in_quotes || (in_string && text[at + 1] != '\''))) {
			at++;
		} else if (text[at] == '\'') {
			*in_quotes = !*in_quotes;
			*in_json = *in_json || (at == 0 && (text[1] == '{' || text[1] == '['));
		} else if (*in_json && text[at] == '"') {
			in_string = !in_string;
		} else if (*in_json && *in_quotes && !in_string && strchr(",:", text[at]) &&
		           (text[at] == ',' || text[at + 1] == '{')) {
			return at + 1;
		}
	}
	*in_json = false;
	return at;
}

static size_t word_length(const char *text)
{
	bool in_quotes = false, in_json = false;
	size_t length = 0;
	do
		length += piece_length(text + length, &in_quotes, &in_json);
	while (in_quotes && text[length]);
	return length;
}

void print_command(struct page *page, size_t indent, const char *command)
{
	const size_t room = PAGE_WIDTH - strlen(" \\");
	bool in_quotes = false, in_json = false, is_first = true;
	bool is_long = indent + strlen(command) > PAGE_WIDTH;
	page_pad(page, indent);
	while (*command) {
		bool starts_word = !in_quotes;
		/* A flag stays with its value, and a patch starts a line if it does not fit on this one. */
		size_t wanted = starts_word ? word_length(command) : 0;
		if (*command == '-' && starts_word && command[wanted] &&
		    !strchr("-|&", command[wanted + 1]))
			wanted += 1 + word_length(command + wanted + 1);
		size_t length = piece_length(command, &in_quotes, &in_json);
		bool follows_flag = !is_first && starts_word && page->column <= indent + strlen("  -p");
		bool starts_step = starts_word && strchr("|&", *command) && is_long;
		if (starts_step || (!is_first && !follows_flag &&
		                    page->column + starts_word + GREATER(wanted, length) > room)) {
			page_add(page, TONE_PLAIN, "%s", starts_word ? " \\" : "");
			page_end_line(page);
			page_pad(page, indent + 2);
		} else if (starts_word && !is_first) {
			page_add(page, TONE_PLAIN, " ");
		}
		page_add(page, TONE_PLAIN, "%.*s", (int)length, command);
		command += length + (!in_quotes && command[length] == ' ');
		is_first = false;
	}
	page_end_line(page);
}
