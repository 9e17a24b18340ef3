#include "core/base/text.h"
#include "rules/cel/functions.h"

static const struct cel_value *mismatch(const struct cel_call *call)
{
	return cel_failure(call->arena, CEL_ERROR, "%s does not apply to values of these types",
	                   call->name);
}

static const struct cel_value *integer_result(const struct cel_call *call, int64_t a, int64_t b)
{
	char sign = *call->name;
	int64_t result = 0;
	bool fails = sign == '+'   ? __builtin_add_overflow(a, b, &result)
	             : sign == '-' ? __builtin_sub_overflow(a, b, &result)
	             : sign == '*' ? __builtin_mul_overflow(a, b, &result)
	                           : !b || (a == INT64_MIN && b == -1);
	if (fails)
		return cel_failure(call->arena, CEL_ERROR, b ? "integer overflow" : "division by zero");
	return cel_int(call->arena, sign == '/' ? a / b : sign == '%' ? a % b : result);
}

static const struct cel_value *arithmetic(const struct cel_call *call, const struct cel_value *a,
                                          const struct cel_value *b)
{
	char sign = *call->name;
	if (a->type != b->type)
		return mismatch(call);
	if (a->type == CEL_INT)
		return integer_result(call, a->integer, b->integer);
	if (a->type == CEL_DOUBLE && sign != '%')
		return cel_double(call->arena, sign == '+'   ? a->real + b->real
		                               : sign == '-' ? a->real - b->real
		                               : sign == '*' ? a->real * b->real
		                                             : a->real / b->real);
	if (a->type == CEL_STRING && sign == '+')
		return cel_string(call->arena, arena_printf(call->arena, "%s%s", a->text, b->text));
	if (a->type != CEL_LIST || sign != '+')
		return mismatch(call);
	struct cel_value *both = cel_new(call->arena, CEL_LIST);
	EACH(list, call->operands)
		EACH(item, list->items)
			PUSH(call->arena, both->items, item);
	return both;
}

static const struct cel_value *membership(const struct cel_call *call, const struct cel_value *item,
                                          const struct cel_value *collection)
{
	const struct cel_value *result = cel_bool(call->arena, false);
	if (collection->type == CEL_MAP && cel_member(collection, item))
		return cel_bool(call->arena, true);
	if (collection->type == CEL_MAP)
		return collection->otherwise && cel_failed(collection->otherwise) ? collection->otherwise
		                                                                  : result;
	if (collection->type != CEL_LIST)
		return mismatch(call);
	EACH(other, collection->items) {
		const struct cel_value *same = cel_equal(call->arena, item, other, call->steps);
		if (cel_failed(same))
			result = same;
		else if (same->boolean)
			return same;
	}
	return result;
}

static const struct cel_value *negation(const struct cel_call *call, const struct cel_value *value)
{
	if (cel_failed(value))
		return value;
	if (*call->name == '!')
		return value->type == CEL_BOOL ? cel_bool(call->arena, !value->boolean) : mismatch(call);
	if (value->type == CEL_INT)
		return integer_result(call, 0, value->integer);
	return value->type == CEL_DOUBLE ? cel_double(call->arena, -value->real) : mismatch(call);
}

static bool is_opaque(const struct cel_value *value)
{
	return value->type == CEL_QUANTITY || value->type == CEL_SEMVER;
}

const struct cel_value *cel_operate(const struct cel_call *call)
{
	const struct cel_value *a = call->operands.items[0];
	if (call->operands.count == 1)
		return negation(call, a);
	const struct cel_value *b = call->operands.items[1];
	if (text_among(call->name, "== !=")) {
		/* Kubernetes' own types refuse to be compared with any other. */
		const struct cel_value *same = is_opaque(a) && a->type != b->type
		                                   ? mismatch(call)
		                                   : cel_equal(call->arena, a, b, call->steps);
		return *call->name == '!' ? negation(call, same) : same;
	}
	if (text_equal(call->name, "in"))
		return membership(call, a, b);
	if (text_among(call->name, "+ - * / %"))
		return arithmetic(call, a, b);
	int order;
	if (is_opaque(a) || !cel_compare(a, b, &order))
		return mismatch(call);
	return cel_bool(call->arena,
	                order ? (order < 0) == (*call->name == '<') : call->name[1] == '=');
}
