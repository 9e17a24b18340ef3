#include "lint/template/actions.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "lint/template/layout.h"
#include "lint/template/tokens.h"

enum { WIDEST_INDENT = 10000 };

/* A condition or a definition whose end has not come yet. */
struct opening {
	int first, latest;  /* its first action, and that of its latest branch */
	const char *scalar; /* see layout_scalar_at */
};

struct sorter {
	struct arena *arena;
	const struct piece *piece;
	struct layout layout;
	const char *line; /* where the line of the token in hand starts */
	action_list actions;
	LIST(struct opening) openings;
};

static const char *line_start(const char *at, const char *limit)
{
	while (at > limit && at[-1] != '\n')
		at--;
	return at;
}

static const char *scalar_in_hand(struct sorter *sorter)
{
	return *sorter->line == ' ' ? layout_scalar_at(&sorter->layout, sorter->line) : NULL;
}

/* A script's own braces must not swallow the fields after it. */
static bool outruns_scalar(struct sorter *sorter, const struct action *token)
{
	if (token->last_line == token->line || !scalar_in_hand(sorter))
		return false;
	for (const char *at = token->start; (at = find_text(at, token->end, "\n"));) {
		size_t indent = strspn(++at, " ");
		if ((long)indent <= sorter->layout.column && !strchr("\r\n", at[indent]))
			return true;
	}
	return false;
}

static void add_action(struct sorter *sorter, struct action action)
{
	size_t open = sorter->openings.count;
	action.within = open ? sorter->openings.items[open - 1].latest : NO_ACTION;
	PUSH(sorter->arena, sorter->actions, action);
}

static void close_branch(struct sorter *sorter, struct action token)
{
	struct opening opening = sorter->openings.items[--sorter->openings.count];
	struct action *first = &sorter->actions.items[opening.first];
	bool is_inline = token.type == ACTION_END && first->type == ACTION_IF &&
	                 (first->line == token.last_line ||
	                  (opening.scalar && opening.scalar == scalar_in_hand(sorter)));
	if (is_inline) {
		first->type = ACTION_VALUE;
		first->end = token.end;
		first->last_line = token.last_line;
		first->closer = NO_ACTION;
		sorter->actions.count = (size_t)opening.first + 1;
		return;
	}
	int index = (int)sorter->actions.count;
	sorter->actions.items[opening.latest].closer = index;
	token.opener = opening.latest;
	add_action(sorter, token);
	opening.latest = index;
	if (token.type == ACTION_ELSE)
		PUSH(sorter->arena, sorter->openings, opening);
}

static void add_token(struct sorter *sorter, struct action token)
{
	if (token.type >= ACTION_ELSE && sorter->openings.count) {
		close_branch(sorter, token);
		return;
	}
	/* In a piece of a file, the rest of the condition may be outside. */
	if (token.type >= ACTION_ELSE)
		token.type = token.starts_line ? ACTION_SILENT : ACTION_VALUE;
	int index = (int)sorter->actions.count;
	add_action(sorter, token);
	if (token.type >= ACTION_DEFINE)
		PUSH(sorter->arena, sorter->openings,
		     (struct opening){index, index, scalar_in_hand(sorter)});
}

/* What is never closed is more likely a variable that has a keyword's name. */
static void drop_openings(struct sorter *sorter)
{
	struct action *actions = sorter->actions.items;
	EACH_AT(opening, sorter->openings) {
		for (int index = opening->first; index != NO_ACTION; index = actions[index].closer)
			actions[index].type = actions[index].starts_line ? ACTION_SILENT : ACTION_VALUE;
	}
	EACH_AT(action, sorter->actions)
		if (action->within != NO_ACTION && actions[action->within].type < ACTION_DEFINE)
			action->within = actions[action->within].within;
}

/* The N of Helm's `indent N` or `nindent N`, or -1. */
static int indent_of(const struct action *action, bool *breaks_line)
{
	int indent = -1;
	for (const char *at = action->start; (at = find_text(at, action->end, "indent ")); at++) {
		char *end;
		long number = strtol(at + strlen("indent "), &end, 10);
		if (end > at + strlen("indent ") && number >= 0 && number < WIDEST_INDENT) {
			indent = (int)number;
			*breaks_line = at[-1] == 'n';
		}
	}
	return indent;
}

static bool follows_key(const struct action *action, const char *line)
{
	const char *at = action->start;
	while (at > line && at[-1] == ' ')
		at--;
	return at > line && (at[-1] == ':' || (at[-1] == '-' && at < action->start));
}

/* For an action that prints, and that nothing follows on its line. */
static void place_insertion(struct sorter *sorter, struct action *action)
{
	bool breaks_line = false;
	int indent = action->is_variable ? -1 : indent_of(action, &breaks_line);
	bool trims = !action->is_variable && action->start[2] == '-';
	int column = trims || !action->starts_line ? 0 : (int)(action->start - sorter->line);
	if (action->type == ACTION_VALUE &&
	    (action->starts_line ? indent < 0 && !trims && scalar_in_hand(sorter)
	                         : !breaks_line || !follows_key(action, sorter->line)))
		return;
	action->type = ACTION_INSERTION;
	action->least = indent < 0 ? column : indent;
	action->most = indent >= 0 ? indent + (breaks_line ? 0 : column) : column ? column : ANY_COLUMN;
}

static void find_insertions(struct sorter *sorter)
{
	const char *text = sorter->piece->text, *end = text + sorter->piece->length;
	action_list actions = sorter->actions;
	bool *ends_line = NEW_ARRAY(sorter->arena, bool, actions.count);
	for (size_t i = actions.count; i-- > 0;) {
		const char *after = skip_blanks(actions.items[i].end, end);
		ends_line[i] = i + 1 < actions.count && actions.items[i + 1].start == after
		                   ? ends_line[i + 1]
		                   : after == end || *after == '\r' || *after == '\n' ||
		                         (*after == '#' && after > actions.items[i].end);
	}
	sorter->layout = (struct layout){.next = text};
	for (size_t i = 0; i < actions.count; i++) {
		struct action *action = &actions.items[i];
		if (!i || action->line != action[-1].line)
			sorter->line = line_start(action->start, text);
		if (action->type == ACTION_INSERTION || (action->type == ACTION_VALUE && ends_line[i]))
			place_insertion(sorter, action);
	}
}

action_list actions_of(struct arena *arena, const struct piece *piece)
{
	action_list tokens = tokens_of(arena, piece);
	struct sorter sorter = {.arena = arena, .piece = piece, .layout.next = piece->text};
	EACH_AT(token, tokens) {
		const struct action *before = token > tokens.items ? token - 1 : NULL;
		bool shares_line = before && before->last_line == token->line;
		if (!shares_line || before->line != token->line)
			sorter.line = line_start(token->start, piece->text);
		token->starts_line =
			(!shares_line || before->starts_line) &&
			skip_blanks(shares_line ? before->end : sorter.line, token->start) == token->start;
		if (!outruns_scalar(&sorter, token))
			add_token(&sorter, *token);
	}
	drop_openings(&sorter);
	find_insertions(&sorter);
	return sorter.actions;
}
