#include "lint/check/context.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/objects/component.h"
#include "core/objects/kubernetes_objects.h"
#include "lint/files/inputs.h"
#include "lint/files/kustomize.h"
#include "lint/files/lines.h"
#include "rules/catalog/catalog.h"
#include "rules/schema/rules.h"

static const enum kind kinds[] = {
	KIND_QUEUE,           KIND_POD_GROUP,      KIND_CLUSTER_QUEUE,
	KIND_COHORT,          KIND_LOCAL_QUEUE,    KIND_RESOURCE_FLAVOR,
	KIND_ADMISSION_CHECK, KIND_PRIORITY_CLASS, KIND_WORKLOAD_PRIORITY_CLASS,
	KIND_RESOURCE_QUOTA,  KIND_LIMIT_RANGE,    KIND_NAMESPACE,
	KIND_CONFIG_MAP,      KIND_DEPLOYMENT,     KIND_COSCHEDULING_GROUP,
};

struct gatherer {
	const struct checker *checker;
	struct snapshot *snapshot;
	struct arena *scratch;
	struct map definitions; /* each kept object's JSON, by its address */
};

bool is_context(const struct object *object)
{
	if (object && object->kind == KIND_CONFIG_MAP)
		return survey_reads(AS(config_map, object));
	if (object && kind_runs_components(object->kind))
		return AS(deployment, object)->component != COMPONENT_NONE;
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
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
			const char *name = kind_info(kinds[i])->name;
			if ((size_t)(end - at) >= strlen(name) && memcmp(at, name, strlen(name)) == 0)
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

static void gather_object(struct gatherer *gatherer, const struct input *input,
                          const struct node *root)
{
	struct snapshot *snapshot = gatherer->snapshot;
	struct arena *scratch = gatherer->scratch, *arena = snapshot->pool.arena;
	struct pool pool = {.arena = scratch};
	const struct object *trial = decode_object(&(struct decoder){&pool, scratch, false}, root);
	if (!is_context(trial) || !*trial->name)
		return;
	bool doubtful = input->is_patch || is_refused(gatherer, root) || has_patch_directive(root);
	struct object *object =
		(struct object *)snapshot_find(snapshot, trial->kind, trial->namespace, trial->name);
	if (object) {
		const char *json = map_get_at(&gatherer->definitions, object);
		doubtful = doubtful || object->ambiguous ||
		           !node_equal(json_parse(scratch, json, strlen(json)), root);
	} else {
		object = snapshot_decode(snapshot, root, scratch);
		snapshot_put(snapshot, object);
		map_put_at(arena, &gatherer->definitions, object,
		           object->source ? object->source : json_text(arena, root));
	}
	object->ambiguous = doubtful;
	object->proposed |= !input->is_context;
}

void gather_context(struct arena *arena, struct checker *checker, input_list inputs)
{
	struct arena scratch = {0};
	struct buffer buffer = {0};
	struct gatherer gatherer = {checker, snapshot_new(arena), &scratch, {0}};
	EACH_AT(input, inputs) {
		if (!input->has_context)
			continue;
		struct text_range text = input_read(arena, input, &buffer);
		struct manifest manifest = manifest_parse_all(&scratch, text.bytes, text.length);
		EACH(root, manifest.objects)
			gather_object(&gatherer, input, root);
		arena_reset(&scratch);
	}
	buffer_release(&buffer);
	arena_release(&scratch);
	checker->setting.known = gatherer.snapshot;
	checker->setting.survey = survey_make(arena, &checker->setting);
}
