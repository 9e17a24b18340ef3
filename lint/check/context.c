#include "lint/check/context.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/objects/component.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/runtimes.h"
#include "lint/check/stand_ins.h"
#include "lint/files/inputs.h"
#include "lint/template/reading.h"
#include "rules/catalog/catalog.h"
#include "rules/schema/rules.h"

static const enum kind kinds[] = {
	KIND_QUEUE,
	KIND_POD_GROUP,
	KIND_CLUSTER_QUEUE,
	KIND_COHORT,
	KIND_LOCAL_QUEUE,
	KIND_RESOURCE_FLAVOR,
	KIND_ADMISSION_CHECK,
	KIND_PRIORITY_CLASS,
	KIND_WORKLOAD_PRIORITY_CLASS,
	KIND_RESOURCE_QUOTA,
	KIND_LIMIT_RANGE,
	KIND_NAMESPACE,
	KIND_CONFIG_MAP,
	KIND_DEPLOYMENT,
	KIND_COSCHEDULING_GROUP,
	KIND_DEVICE_CLAIM,
	KIND_DEVICE_CLAIM_TEMPLATE,
	KIND_DEVICE_CLASS,
	KIND_RUNTIME,
	KIND_CLUSTER_RUNTIME,
};

struct gatherer {
	const struct checker *checker;
	struct snapshot *snapshot;
	struct arena *scratch;
	int64_t amount; /* for those that are unknown */
	bool assumes_amounts;
	struct map definitions; /* each kept object's JSON, by its address */
};

bool is_context(const struct object *object)
{
	if (object && object->kind == KIND_CONFIG_MAP)
		return survey_reads(AS(config_map, object));
	if (object && kind_runs_components(object->kind))
		return AS(deployment, object)->component != COMPONENT_NONE;
	if (object && object->kind == kind_with_runtime())
		return true;
	for (size_t i = 0; object && i < ARRAY_SIZE(kinds); i++)
		if (kinds[i] == object->kind)
			return true;
	return false;
}

bool may_hold_context(struct arena *scratch, struct text_range text)
{
	struct manifest manifest = {.text = text.bytes, .length = text.length};
	if (memchr(text.bytes, '\0', text.length))
		manifest = manifest_decode(scratch, text.bytes, text.length);
	const char *end = manifest.text + manifest.length;
	for (const char *at = manifest.text; (at = find_text(at, end, "kind"));) {
		for (at += strlen("kind"); at < end && strchr("\"': \t\r\n", *at);)
			at++;
		for (size_t i = 0; i <= ARRAY_SIZE(kinds); i++) {
			const char *name =
				kind_info(i < ARRAY_SIZE(kinds) ? kinds[i] : kind_with_runtime())->name;
			if (at < end && *at == *name && (size_t)(end - at) >= strlen(name) &&
			    memcmp(at, name, strlen(name)) == 0)
				return true;
		}
	}
	return false;
}

static bool is_refused(struct gatherer *gatherer, const struct node *root)
{
	struct review review = {
		.arena = gatherer->scratch, .setting = &gatherer->checker->setting, .root = root};
	check_schema(&review, gatherer->checker->tables);
	return !node_is_sound(root);
}

/* Labels that a chart adds to all its objects are taken to change nothing. */
static bool is_left_open(const struct node *root, enum kind kind)
{
	EACH_CHILD(member, root) {
		bool is_metadata = text_equal(member->key, "metadata") && kind != KIND_NAMESPACE;
		if (is_metadata ? node_is(node_get(member, "namespace"), NODE_UNKNOWN)
		                : has_telling_unknown(member))
			return true;
	}
	return root->flags & (NODE_CONDITIONAL | NODE_OPEN);
}

/* The snapshot keeps JSON, which has no unknowns. An empty name or namespace may be any. */
static void spell_out_unknowns(struct node *node)
{
	for (struct node *child = node->first; child; child = child->next)
		if (child->flags & NODE_TEMPLATED)
			spell_out_unknowns(child);
	if (node->type != NODE_UNKNOWN)
		return;
	bool is_name =
		text_among(node->key, "name namespace") && text_equal(node->parent->key, "metadata");
	node->type = is_name || text_empty(node->text) ? NODE_NULL : NODE_STRING;
}

static void gather_object(struct gatherer *gatherer, const struct input *input,
                          const struct piece *piece, struct node *root)
{
	struct snapshot *snapshot = gatherer->snapshot;
	struct arena *scratch = gatherer->scratch, *arena = snapshot->pool.arena;
	struct pool pool = {.arena = scratch};
	const struct object *trial = decode_object(&(struct decoder){&pool, scratch, false}, root);
	bool is_nameless = node_is(node_find(root, "metadata.name"), NODE_UNKNOWN);
	if (!is_context(trial) || (!*trial->name && !is_nameless))
		return;
	bool doubtful = is_partial_object(piece, root) || is_nameless || is_refused(gatherer, root);
	if (root->flags & NODE_TEMPLATED) {
		const struct checker *checker = gatherer->checker;
		gatherer->assumes_amounts |=
			assume_numbers(root, shape_of_object(checker->tables, &checker->setting.releases, root),
		                   gatherer->amount);
		doubtful = doubtful || is_left_open(root, trial->kind);
	}
	spell_out_unknowns(root);
	struct object *object = snapshot_decode(snapshot, root, scratch);
	struct object *earlier =
		(struct object *)snapshot_find(snapshot, object->kind, object->namespace, object->name);
	if (earlier) {
		const char *json = map_get_at(&gatherer->definitions, earlier);
		doubtful = doubtful || earlier->ambiguous ||
		           !node_equal(json_parse(scratch, json, strlen(json)), root);
		object = earlier;
	} else {
		snapshot_put(snapshot, object);
		map_put_at(arena, &gatherer->definitions, object,
		           object->source ? object->source : json_text(arena, root));
	}
	object->ambiguous = doubtful;
	object->proposed |= !input->is_context;
}

static void gather_file(struct gatherer *gatherer, const struct input *input,
                        struct text_range text)
{
	struct manifest decoded = manifest_decode(gatherer->scratch, text.bytes, text.length);
	reading_list readings =
		read_pieces(gatherer->scratch, input, &decoded, &gatherer->checker->config->values);
	EACH_AT(reading, readings)
		EACH_AT(variant, reading->variants)
			EACH(root, variant->manifest.objects)
				gather_object(gatherer, input, &reading->template.piece, root);
}

/* Returns whether the amount stood in for any. */
static bool gather_setting(struct arena *arena, const struct checker *checker, input_list inputs,
                           int64_t amount, struct setting *setting)
{
	struct arena scratch = {0};
	struct buffer buffer = {0};
	struct gatherer gatherer = {
		.checker = checker, .snapshot = snapshot_new(arena), .scratch = &scratch, .amount = amount};
	EACH_AT(input, inputs) {
		if (!input->has_context)
			continue;
		gather_file(&gatherer, input, input_read(arena, input, &buffer));
		arena_reset(&scratch);
	}
	buffer_release(&buffer);
	arena_release(&scratch);
	setting->known = gatherer.snapshot;
	setting->reviews_runtimes = true;
	setting->survey = survey_make(arena, setting);
	return gatherer.assumes_amounts;
}

void gather_context(struct arena *arena, struct checker *checker, input_list inputs)
{
	checker->scant = NULL;
	if (!gather_setting(arena, checker, inputs, LARGE_NUMBER, &checker->setting))
		return;
	struct setting *scant = arena_copy(arena, &checker->setting, sizeof(*scant));
	gather_setting(arena, checker, inputs, 1, scant);
	checker->scant = scant;
}

bool keeps_to_itself(const struct input *input)
{
	return input->type.language == LANGUAGE_MARKDOWN;
}
