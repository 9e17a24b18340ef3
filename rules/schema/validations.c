/* A CRD's rules in CEL, on each value as the API server would store it. */

#include "core/base/text.h"
#include "rules/cel/evaluate.h"
#include "rules/schema/validation_wording.h"
#include "rules/schema/walk.h"

static const struct cel_value *stored_value(struct arena *arena, const struct node *node,
                                            const struct shape *shape);

static struct cel_value *stored_collection(struct arena *arena, const struct node *node,
                                           const struct shape *shape)
{
	struct cel_value *value = cel_new(arena, node->type == NODE_LIST ? CEL_LIST : CEL_MAP);
	EACH_CHILD(child, node) {
		const struct cel_value *item = stored_value(arena, child, shape_child(shape, child->key));
		if (!child->key)
			PUSH(arena, value->items, item);
		else if (child->type != NODE_NULL)
			cel_put(arena, value, child->key, item);
	}
	for (size_t i = 0; node->type == NODE_MAP && shape && shape->record && i < shape->record->count;
	     i++) {
		const struct field *field = &shape->record->items[i];
		if (field->shape->default_value && !node_get(node, field->name))
			cel_put(arena, value, field->name,
			        stored_value(arena, field->shape->default_value, field->shape));
	}
	return value;
}

static const struct cel_value *stored_value(struct arena *arena, const struct node *node,
                                            const struct shape *shape)
{
	struct cel_value *value;
	if (node->type == NODE_UNKNOWN || node->flags & NODE_OPEN)
		value = cel_failure(arena, CEL_UNKNOWN, "a template decides the value");
	else if (node->type == NODE_LIST || node->type == NODE_MAP)
		value = stored_collection(arena, node, shape);
	else if (!node_is_sound(node) ||
	         (shape && text_among(shape->format, "byte date date-time duration")))
		value = cel_failure(arena, CEL_UNKNOWN, "the value is not known");
	else if (shape && shape->type == SHAPE_NUMBER && node->type == NODE_INT)
		value = cel_double(arena, (double)node->integer);
	else
		value = cel_of_node(arena, node);
	value->source = node->at.line ? node : NULL;
	return value;
}

/* By the time that the rules run, the status is dropped and a generated name is filled in. */
static const struct node *as_created(const struct walk *walk, const struct node *root)
{
	struct node *copy = node_copy(walk->arena, root);
	struct node *metadata = (struct node *)node_get(copy, "metadata");
	const char *prefix = node_text(metadata, "generateName");
	if (walk->table->drops_status)
		node_set(copy, "status", NULL);
	if (prefix && text_empty(node_text(metadata, "name")))
		node_set(metadata, "name",
		         node_new_string(walk->arena, arena_printf(walk->arena, "%.58sxxxxx", prefix)));
	return copy;
}

static void refuse(struct walk *walk, const struct validation *validation,
                   const struct cel_result *result, const struct node *node)
{
	const struct validation_wording *wording =
		walk->table->project == PROJECT_COUNT ? NULL : wording_of_validation(validation->rule);
	const char *message = wording ? wording->message : validation->message;
	if (!message)
		message =
			arena_printf(walk->arena, "%s breaks a rule of its CRD", walk_subject(walk, node));
	(node->type < NODE_LIST ? report : report_key)(walk->review, &rule_crd_validation, node, "%s",
	                                               message);
	if (wording)
		hint(walk->review, "%s", wording->advice);
	else
		hint(walk->review, "%s requires that %.300s%s%s", table_origin(walk->arena, walk->table),
		     text_or(result->clause, validation->rule), result->problem ? "; " : "",
		     text_or(result->problem, ""));
}

static void validate(struct walk *walk, const struct node *node, const struct shape *shape)
{
	const struct node *subject = node == walk->review->root ? as_created(walk, node) : node;
	struct cel_value *variables = cel_new(walk->arena, CEL_MAP);
	cel_put(walk->arena, variables, "self", stored_value(walk->arena, subject, shape));
	EACH(validation, shape->validations) {
		struct cel_program program = cel_parse(walk->arena, validation->rule);
		struct cel_result result = cel_test(walk->arena, &program, variables);
		if (!program.root || (result.outcome != CEL_DOES_NOT_HOLD && result.outcome != CEL_FAILS))
			continue;
		const struct node *place =
			result.place
				? node_at_pointer(walk->review->root, node_pointer(walk->arena, result.place))
				: NULL;
		if (walk_fault(walk))
			refuse(walk, validation, &result, place ? place : node);
		return;
	}
}

void check_validations(struct walk *walk)
{
	/* A mistake that is already reported would break the rules too, in its own way. */
	LIST(const struct guarded_node *) sound = {0};
	EACH_AT(guarded, walk->guarded)
		if (!(guarded->node->flags & (NODE_FLAWED | NODE_BAD_MEMBER)))
			PUSH(walk->arena, sound, guarded);
	EACH(guarded, sound)
		validate(walk, guarded->node, guarded->shape);
}
