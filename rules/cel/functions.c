#include "rules/cel/functions.h"

#include <ctype.h>

#include "core/base/escape.h"
#include "core/base/pattern.h"
#include "core/base/text.h"
#include "rules/cel/semver.h"

#define FIRST (call->operands.items[0])
#define SECOND (call->operands.items[1])

typedef const struct cel_value *implementation(const struct cel_call *call);

static const struct cel_value *size(const struct cel_call *call)
{
	if (FIRST->otherwise && cel_failed(FIRST->otherwise))
		return FIRST->otherwise;
	return cel_int(call->arena, (int64_t)(FIRST->type == CEL_STRING ? utf8_length(FIRST->text)
	                                                                : FIRST->items.count));
}

static const struct cel_value *has_part(const struct cel_call *call)
{
	const char *text = FIRST->text, *part = SECOND->text;
	return cel_bool(call->arena, text_equal(call->name, "startsWith") ? text_starts(text, part)
	                             : text_equal(call->name, "endsWith") ? text_ends(text, part)
	                                                                  : text_contains(text, part));
}

static const struct cel_value *matches(const struct cel_call *call)
{
	enum { STEPS_TO_MATCH = 200 };
	struct pattern pattern = {.source = SECOND->text};
	enum answer answer = pattern_matches(&pattern, FIRST->text);
	pattern_release(&pattern);
	*call->steps -= STEPS_TO_MATCH;
	return answer == ANSWER_UNKNOWN
	           ? cel_failure(call->arena, CEL_UNKNOWN, "its regular expression cannot be run")
	           : cel_bool(call->arena, answer == ANSWER_YES);
}

static const struct cel_value *change_case(const struct cel_call *call)
{
	char *text = arena_strdup(call->arena, FIRST->text);
	for (char *letter = text; *letter; letter++)
		*letter = (char)(*call->name == 'l' ? tolower : toupper)((unsigned char)*letter);
	return cel_string(call->arena, text);
}

static const struct cel_value *split(const struct cel_call *call)
{
	struct cel_value *pieces = cel_new(call->arena, CEL_LIST);
	const char *rest = FIRST->text, *separator = SECOND->text;
	if (!*separator)
		return cel_failure(call->arena, CEL_UNKNOWN, "splitting at nothing is not modelled");
	for (const char *end; (end = strstr(rest, separator)); rest = end + strlen(separator))
		PUSH(call->arena, pieces->items,
		     cel_string(call->arena, arena_strndup(call->arena, rest, (size_t)(end - rest))));
	PUSH(call->arena, pieces->items, cel_string(call->arena, rest));
	return pieces;
}

static const struct cel_value *to_int(const struct cel_call *call)
{
	int64_t integer;
	if (FIRST->type == CEL_INT)
		return FIRST;
	return text_to_integer(FIRST->text, &integer)
	           ? cel_int(call->arena, integer)
	           : cel_failure(call->arena, CEL_ERROR, "\"%.80s\" is not an integer", FIRST->text);
}

static const struct cel_value *to_double(const struct cel_call *call)
{
	return cel_double(call->arena, FIRST->type == CEL_INT        ? (double)FIRST->integer
	                               : FIRST->type == CEL_QUANTITY ? quantity_real(FIRST->amount)
	                                                             : FIRST->real);
}

static const struct cel_value *to_string(const struct cel_call *call)
{
	return cel_string(call->arena, cel_text(call->arena, FIRST));
}

static const struct cel_value *itself(const struct cel_call *call)
{
	return FIRST;
}

static const struct cel_value *to_quantity(const struct cel_call *call)
{
	const struct cel_value *value = cel_quantity(call->arena, FIRST->text);
	return text_starts(call->name, "is") ? cel_bool(call->arena, !cel_failed(value)) : value;
}

static const struct cel_value *to_semver(const struct cel_call *call)
{
	const struct cel_value *value = cel_semver(call->arena, FIRST->text);
	return text_starts(call->name, "is") ? cel_bool(call->arena, !cel_failed(value)) : value;
}

static const struct cel_value *order_of(const struct cel_call *call)
{
	int order = 0;
	if (!cel_compare(FIRST, SECOND, &order) || FIRST->type < CEL_QUANTITY)
		return cel_failure(call->arena, CEL_ERROR, "%s takes two quantities or two versions",
		                   call->name);
	if (text_equal(call->name, "compareTo"))
		return cel_int(call->arena, order);
	return cel_bool(call->arena, text_equal(call->name, "isLessThan") ? order < 0 : order > 0);
}

static const struct cel_value *whole_amount(const struct cel_call *call)
{
	bool is_whole = FIRST->amount % QUANTITY_ONE == 0;
	if (text_equal(call->name, "isInteger"))
		return cel_bool(call->arena, is_whole);
	return is_whole ? cel_int(call->arena, (int64_t)(FIRST->amount / QUANTITY_ONE))
	                : cel_failure(call->arena, CEL_ERROR, "%s is not an integer", FIRST->text);
}

static const struct cel_value *version_part(const struct cel_call *call)
{
	int index = text_equal(call->name, "major") ? 0 : text_equal(call->name, "minor") ? 1 : 2;
	return cel_int(call->arena, semver_part(FIRST->text, index));
}

static const struct cel_value *unwrap(const struct cel_call *call)
{
	if (text_equal(call->name, "hasValue"))
		return cel_bool(call->arena, FIRST->items.count);
	if (FIRST->items.count)
		return FIRST->items.items[0];
	return call->operands.count > 1 ? SECOND
	                                : cel_failure(call->arena, CEL_ERROR, "there is no value");
}

/* A signature has a letter for each operand: the type's, below, or a dot for any. */
static const char type_letters[] = "nbidsqvlmo";

static const struct {
	const char *names, *signatures;
	implementation *run;
} functions[] = {
	{"size", "s l m", size},
	{"contains startsWith endsWith", "ss", has_part},
	{"matches", "ss", matches},
	{"lowerAscii upperAscii", "s", change_case},
	{"split", "ss", split},
	{"int", "i s", to_int},
	{"double", "i d", to_double},
	{"asApproximateFloat", "q", to_double},
	{"string", "b i s", to_string},
	{"dyn", ".", itself},
	{"quantity isQuantity", "s", to_quantity},
	{"semver isSemver", "s", to_semver},
	{"compareTo isLessThan isGreaterThan", "..", order_of},
	{"isInteger asInteger", "q", whole_amount},
	{"major minor patch", "v", version_part},
	{"hasValue value", "o", unwrap},
	{"orValue", "o.", unwrap},
};

static bool suits(const char *signature, cel_values operands)
{
	EACH(operand, operands) {
		if (*signature != '.' && *signature != type_letters[operand->type])
			return false;
		signature++;
	}
	return !*signature;
}

const struct cel_value *cel_apply(const struct cel_call *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		if (!text_among(call->name, functions[i].names))
			continue;
		string_list signatures = text_split(call->arena, functions[i].signatures, " ");
		EACH(signature, signatures)
			if (call->operands.count && suits(signature, call->operands))
				return functions[i].run(call);
	}
	return cel_failure(call->arena, CEL_UNKNOWN, "this use of %s() is not modelled", call->name);
}
