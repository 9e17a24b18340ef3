#include "rules/cel/evaluate.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "rules/cel/functions.h"

#define OPERAND(index) (expression->operands.items[index])

/* A name that a macro binds. */
struct scope {
	const char *name;
	const struct cel_value *value;
	const struct scope *outer;
};

struct run {
	struct arena *arena;
	const struct cel_value *variables;
	const struct scope *scope;
	long steps;
	cel_values read;
	const struct node *place;
	size_t place_depth;
};

static const struct cel_value *evaluate(struct run *run, const struct cel_expression *expression);

static const struct cel_value *evaluate_with(struct run *run, const char *name,
                                             const struct cel_value *value,
                                             const struct cel_expression *expression)
{
	struct scope scope = {name, value, run->scope};
	run->scope = &scope;
	const struct cel_value *result = evaluate(run, expression);
	run->scope = scope.outer;
	return result;
}

static const struct cel_value *look_up(struct run *run, const char *name)
{
	for (const struct scope *scope = run->scope; scope; scope = scope->outer)
		if (text_equal(scope->name, name))
			return scope->value;
	const struct cel_value *value = cel_member(run->variables, cel_string(run->arena, name));
	return value ? value : cel_failure(run->arena, CEL_UNKNOWN, "\"%s\" is not known", name);
}

static const struct cel_value *as_condition(struct run *run, const struct cel_value *value)
{
	return value->type == CEL_BOOL || cel_failed(value)
	           ? value
	           : cel_failure(run->arena, CEL_ERROR, "a condition is neither true nor false");
}

/* What is unknown might have settled the matter, so it outranks an error. */
static const struct cel_value *worse(const struct cel_value *a, const struct cel_value *b)
{
	return cel_failed(b) && b->type > a->type ? b : a;
}

static bool is_bool(const struct cel_value *value, bool which)
{
	return value->type == CEL_BOOL && value->boolean == which;
}

/* Either side settles it, even if the other fails. */
static const struct cel_value *logical(struct run *run, const struct cel_expression *expression)
{
	bool settling = *expression->name == '|';
	const struct cel_value *left = as_condition(run, evaluate(run, OPERAND(0)));
	if (is_bool(left, settling))
		return left;
	const struct cel_value *right = as_condition(run, evaluate(run, OPERAND(1)));
	return is_bool(right, settling) ? right : worse(left, right);
}

/* Kubernetes writes a field whose name is no CEL name as in max__dash__age or __namespace__. */
static const char *unescaped_field(struct arena *arena, const char *name)
{
	static const char *const escapes[][2] = {
		{"__underscores__", "__"}, {"__dot__", "."}, {"__dash__", "-"}, {"__slash__", "/"}};
	struct buffer out = {0};
	for (const char *at = name; *at;) {
		size_t i = 0;
		while (i < ARRAY_SIZE(escapes) && !text_starts(at, escapes[i][0]))
			i++;
		if (i < ARRAY_SIZE(escapes))
			buffer_add_text(&out, escapes[i][1]);
		else
			buffer_add_char(&out, *at);
		at += i < ARRAY_SIZE(escapes) ? strlen(escapes[i][0]) : 1;
	}
	const char *plain = buffer_finish(&out, arena);
	size_t length = strlen(plain);
	bool is_keyword = length > 4 && text_starts(plain, "__") && text_ends(plain, "__");
	return is_keyword ? arena_strndup(arena, plain + 2, length - 4) : plain;
}

/* A member that is absent is placed at its parent, and counts as deep as it would have been. */
static void note_reading(struct run *run, const struct cel_value *whole,
                         const struct cel_value *found)
{
	size_t depth = 0;
	for (const struct node *node = whole->source; node; node = node->parent)
		depth++;
	if (depth && depth >= run->place_depth) {
		run->place = found && found->source ? found->source : whole->source;
		run->place_depth = depth;
	}
	if (found && found->label)
		PUSH(run->arena, run->read, found);
}

/* What a selection or an index finds, as an optional. */
static const struct cel_value *find(struct run *run, const struct cel_expression *expression,
                                    const struct cel_value **key, bool *is_chained)
{
	const struct cel_value *whole = evaluate(run, OPERAND(0)), *found = NULL;
	*key = expression->form == CEL_INDEX ? evaluate(run, OPERAND(1))
	                                     : cel_string(run->arena, expression->name);
	*is_chained = whole->type == CEL_OPTIONAL;
	if (*is_chained && !whole->items.count)
		return whole;
	whole = *is_chained ? whole->items.items[0] : whole;
	if (cel_failed(whole) || cel_failed(*key))
		return worse(whole, *key);
	run->steps -= (long)whole->keys.count / 8;
	if (whole->type == CEL_MAP) {
		found = cel_member(whole, *key);
		if (!found && text_contains(expression->name, "__"))
			found = cel_member(
				whole, cel_string(run->arena, unescaped_field(run->arena, expression->name)));
		found = found ? found : whole->otherwise;
	} else if (whole->type == CEL_LIST && (*key)->type == CEL_INT) {
		bool is_within = (uint64_t)(*key)->integer < whole->items.count;
		found = is_within ? whole->items.items[(*key)->integer] : NULL;
	} else {
		return cel_failure(run->arena, CEL_ERROR, "it looks for a member of what has none");
	}
	note_reading(run, whole, found);
	return found && cel_failed(found) ? found : cel_optional(run->arena, found);
}

static const struct cel_value *member(struct run *run, const struct cel_expression *expression,
                                      bool only_asks)
{
	const struct cel_value *key;
	bool is_chained;
	const struct cel_value *found = find(run, expression, &key, &is_chained);
	if (only_asks && !cel_failed(found))
		return cel_bool(run->arena, found->items.count);
	if (cel_failed(found) || is_chained || expression->is_optional)
		return found;
	return found->items.count ? found->items.items[0]
	                          : cel_failure(run->arena, CEL_ERROR, "no such key: %.80s",
	                                        text_or(cel_text(run->arena, key), ""));
}

static const struct cel_value *comprehension(struct run *run,
                                             const struct cel_expression *expression)
{
	const char *macro = expression->name, *name = OPERAND(1)->name;
	const struct cel_value *range = evaluate(run, OPERAND(0));
	if (cel_failed(range) || (range->otherwise && cel_failed(range->otherwise)))
		return cel_failed(range) ? range : range->otherwise;
	if (range->type != CEL_LIST && range->type != CEL_MAP)
		return cel_failure(run->arena, range->type == CEL_OPTIONAL ? CEL_UNKNOWN : CEL_ERROR,
		                   "%s() takes a list or a map", macro);
	bool is_all = text_equal(macro, "all"), may_settle = is_all || text_equal(macro, "exists");
	struct cel_value *kept = cel_new(run->arena, CEL_LIST);
	const struct cel_value *trouble = kept;
	cel_values items = range->type == CEL_MAP ? range->keys : range->items;
	for (size_t i = 0; i < items.count && (!cel_failed(trouble) || run->steps > 0); i++) {
		const struct cel_value *result = evaluate_with(run, name, items.items[i], OPERAND(2));
		result = text_equal(macro, "map") ? result : as_condition(run, result);
		if (may_settle && is_bool(result, !is_all))
			return result;
		trouble = worse(trouble, result);
		if (text_equal(macro, "map") || is_bool(result, true))
			PUSH(run->arena, kept->items, text_equal(macro, "map") ? result : items.items[i]);
	}
	if (cel_failed(trouble) || text_among(macro, "map filter"))
		return trouble;
	return cel_bool(run->arena, may_settle ? is_all : kept->items.count == 1);
}

static long weight_of(const struct cel_value *value)
{
	return (long)(value->items.count + (value->type == CEL_STRING ? strlen(value->text) / 8 : 0));
}

/* The first trouble among the operands, or NULL. */
static const struct cel_value *
evaluate_operands(struct run *run, const struct cel_expression *expression, cel_values *operands)
{
	const struct cel_value *trouble = NULL;
	EACH(operand, expression->operands) {
		const struct cel_value *value = evaluate(run, operand);
		if (cel_failed(value))
			trouble = trouble ? worse(trouble, value) : value;
		run->steps -= weight_of(value);
		PUSH(run->arena, *operands, value);
	}
	return trouble;
}

static const struct cel_value *strict(struct run *run, const struct cel_expression *expression)
{
	struct cel_call call = {run->arena, expression->name, {0}, &run->steps};
	const struct cel_value *trouble = evaluate_operands(run, expression, &call.operands);
	if (trouble)
		return trouble;
	if (expression->form == CEL_OPERATOR)
		return cel_operate(&call);
	if (expression->form < CEL_LIST_OF)
		return cel_apply(&call);
	bool is_map = expression->form == CEL_MAP_OF;
	struct cel_value *collection = cel_new(run->arena, is_map ? CEL_MAP : CEL_LIST);
	for (size_t i = 0; i < call.operands.count; i++) {
		cel_values *into = is_map && i % 2 == 0 ? &collection->keys : &collection->items;
		PUSH(run->arena, *into, call.operands.items[i]);
	}
	return collection;
}

static const struct cel_value *method(struct run *run, const struct cel_expression *expression)
{
	size_t count = expression->operands.count;
	bool binds = count > 2 && OPERAND(1)->form == CEL_NAME;
	if (binds && count == 3 && text_among(expression->name, "all exists exists_one map filter"))
		return comprehension(run, expression);
	if (binds && count == 4 && text_equal(expression->name, "bind") &&
	    text_equal(OPERAND(0)->name, "cel"))
		return evaluate_with(run, OPERAND(1)->name, evaluate(run, OPERAND(2)), OPERAND(3));
	return strict(run, expression);
}

static const struct cel_value *evaluate(struct run *run, const struct cel_expression *expression)
{
	if (--run->steps < 0)
		return cel_failure(run->arena, CEL_UNKNOWN, "it costs too much to work out");
	switch (expression->form) {
	case CEL_LITERAL:
		return expression->literal;
	case CEL_NAME:
		return look_up(run, expression->name);
	case CEL_SELECT:
	case CEL_INDEX:
		return member(run, expression, false);
	case CEL_METHOD:
		return method(run, expression);
	case CEL_FUNCTION:
		if (text_equal(expression->name, "has") && expression->operands.count == 1 &&
		    OPERAND(0)->form == CEL_SELECT)
			return member(run, OPERAND(0), true);
		break;
	default:
		break;
	}
	if (text_among(expression->name, "&& ||"))
		return logical(run, expression);
	if (!text_equal(expression->name, "?"))
		return strict(run, expression);
	const struct cel_value *condition = as_condition(run, evaluate(run, OPERAND(0)));
	return cel_failed(condition) ? condition : evaluate(run, OPERAND(condition->boolean ? 1 : 2));
}

/* In x.compareTo(quantity('80Gi')) >= 0 that is 80Gi: not the 0, nor a key in brackets. */
static const char *compared_literal(struct arena *arena, const struct cel_expression *expression)
{
	const char *found = NULL;
	if (expression->form == CEL_LITERAL)
		return cel_text(arena, expression->literal);
	for (size_t i = 0; expression->form != CEL_INDEX && i < expression->operands.count; i++) {
		const char *literal = compared_literal(arena, OPERAND(i));
		if (literal && text_equal(OPERAND(i)->name, "compareTo"))
			return literal;
		if (literal && found &&
		    (expression->form == CEL_LIST_OF || text_equal(expression->name, "||")))
			literal = arena_printf(arena, "%s or %s", found, literal);
		found = literal ? literal : found;
	}
	return found;
}

/* Returns whether the clause that gives the whole its value was found. */
static bool find_clause(struct run *run, const struct cel_program *program,
                        const struct cel_expression *expression, enum cel_type outcome,
                        struct cel_result *result)
{
	if (expression->form == CEL_OPERATOR && text_equal(expression->name, "&&"))
		return find_clause(run, program, OPERAND(0), outcome, result) ||
		       find_clause(run, program, OPERAND(1), outcome, result);
	run->read = (cel_values){0};
	run->place = NULL;
	run->place_depth = 0;
	const struct cel_value *value = as_condition(run, evaluate(run, expression));
	if (value->type != outcome || is_bool(value, true))
		return false;
	result->clause = arena_strndup(run->arena, program->text + expression->start,
	                               expression->end - expression->start);
	result->asked = compared_literal(run->arena, expression);
	result->read = run->read;
	result->place = run->place;
	return true;
}

struct cel_result cel_test(struct arena *arena, const struct cel_program *program,
                           const struct cel_value *variables)
{
	if (!program->root)
		return (struct cel_result){.outcome = program->is_invalid ? CEL_FAILS : CEL_CANNOT_TELL,
		                           .problem = program->problem};
	struct run run = {.arena = arena, .variables = variables, .steps = CEL_MOST_STEPS};
	const struct cel_value *value = as_condition(&run, evaluate(&run, program->root));
	if (is_bool(value, true))
		return (struct cel_result){.outcome = CEL_HOLDS};
	struct cel_result result = {.outcome = value->type == CEL_BOOL    ? CEL_DOES_NOT_HOLD
	                                       : value->type == CEL_ERROR ? CEL_FAILS
	                                                                  : CEL_CANNOT_TELL,
	                            .problem = cel_failed(value) ? value->text : NULL};
	run.steps = CEL_MOST_STEPS;
	find_clause(&run, program, program->root, value->type, &result);
	return result;
}
