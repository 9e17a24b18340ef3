#include "rules/admission/match_conditions.h"

#include "core/base/text.h"
#include "rules/cel/evaluate.h"

static struct cel_value *partly_known(struct arena *arena, struct cel_value *parent,
                                      const char *key)
{
	struct cel_value *map = cel_new(arena, CEL_MAP);
	map->otherwise = cel_failure(arena, CEL_UNKNOWN, "it is not known before the request is made");
	cel_put(arena, parent, key, map);
	return map;
}

static void put_type(struct arena *arena, struct cel_value *parent, const char *key,
                     const char *name, const struct api_request *request)
{
	struct cel_value *type = partly_known(arena, parent, key);
	cel_put(arena, type, "group", cel_string(arena, kind_info(request->kind)->group));
	cel_put(arena, type, key, cel_string(arena, name));
}

static const struct cel_value *variables_of(struct arena *arena, const struct api_request *request)
{
	struct cel_value *variables = cel_new(arena, CEL_MAP), *labels = cel_new(arena, CEL_MAP);
	struct cel_value *asked = partly_known(arena, variables, "request");
	cel_put(arena, asked, "operation", cel_string(arena, request->operation));
	put_type(arena, asked, "kind", kind_info(request->kind)->name, request);
	put_type(arena, asked, "resource", kind_info(request->kind)->plural, request);
	if (*request->namespace)
		cel_put(arena, asked, "namespace", cel_string(arena, request->namespace));
	if (text_equal(request->operation, "DELETE"))
		return variables;
	struct cel_value *metadata =
		partly_known(arena, partly_known(arena, variables, "object"), "metadata");
	if (*request->namespace)
		cel_put(arena, metadata, "namespace", cel_string(arena, request->namespace));
	EACH_AT(label, request->labels)
		cel_put(arena, labels, label->key, cel_string(arena, label->value));
	if (request->labels.count)
		cel_put(arena, metadata, "labels", labels);
	return variables;
}

enum answer conditions_match(struct strings conditions, const struct api_request *request)
{
	if (!conditions.count)
		return ANSWER_YES;
	struct arena scratch = {0};
	const struct cel_value *variables = variables_of(&scratch, request);
	enum answer answer = ANSWER_YES;
	for (size_t i = 0; i < conditions.count && answer != ANSWER_NO; i++) {
		struct cel_program program = cel_parse(&scratch, conditions.items[i]);
		struct cel_result result = cel_test(&scratch, &program, variables);
		if (result.outcome == CEL_DOES_NOT_HOLD)
			answer = ANSWER_NO;
		else if (result.outcome == CEL_CANNOT_TELL || !program.root)
			answer = ANSWER_UNKNOWN;
	}
	arena_release(&scratch);
	return answer;
}

bool condition_may_be_decided(const char *expression)
{
	static const char *const known[] = {"operation", "kind", "resource", "namespace", "labels"};
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (text_contains(expression, known[i]))
			return true;
	return text_among(expression, "true false");
}
