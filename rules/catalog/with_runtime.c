#include "rules/catalog/with_runtime.h"

#include "core/base/text.h"
#include "core/document/json.h"
#include "core/objects/runtimes.h"

typedef LIST(struct finding *) findings;

static bool lies_in(const struct node *node, const struct node *outer)
{
	while (node && node != outer)
		node = node->parent;
	return node;
}

static bool lies_under(const struct node *node, const char *keys)
{
	while (node && !text_among(node->key, keys))
		node = node->parent;
	return node;
}

static const struct job *job_of(struct arena *arena, const struct node *root)
{
	struct pool pool = {.arena = arena};
	return AS(job, decode_object(&(struct decoder){&pool, arena, false}, root));
}

static void take_back(const struct tracing *tracing, struct finding *finding)
{
	const struct node *built = finding->node, *origin = traced_origin(tracing, built);
	bool is_copy = map_get_at(&tracing->origins, built) && text_equal(built->key, origin->key);
	if (!map_get_at(&tracing->origins, built))
		finding->at = origin->key_at.line ? origin->key_at : origin->at;
	if (!is_copy || finding->repair.action >= REPAIR_FLATTEN)
		finding->repair.action = REPAIR_NONE;
	finding->built = built;
	finding->node = origin;
}

/* With `is_blank`, the job stands for any, so its size is not known. */
static findings review_pair(const struct review *outer, const struct node *root,
                            const struct node *runtime, built_stages *stages, bool is_blank)
{
	const struct job *job = job_of(outer->arena, root);
	struct built_job built =
		build_job(outer->arena, job, root, runtime, review_release(outer, job_project(job)));
	built.job->count_varies = is_blank;
	struct review review = {.arena = outer->arena,
	                        .setting = outer->setting,
	                        .root = built.root,
	                        .object = &built.job->meta,
	                        .survey = outer->survey};
	review_take_job(&review, built.job);
	stages(&review);
	EACH(finding, review.findings)
		take_back(&built.tracing, finding);
	return (findings){review.findings.items, review.findings.count, 0};
}

static findings review_alone(const struct review *outer, const struct job_runtime *api,
                             const struct node *runtime, built_stages *stages)
{
	return review_pair(outer, json_value(outer->arena, "%s", api->blank_job), runtime, stages,
	                   true);
}

static const char *key_of(struct arena *arena, const struct finding *finding)
{
	return arena_printf(arena, "%s %p", finding->rule->id, (const void *)finding->node);
}

static struct map index_of(struct arena *arena, findings found)
{
	struct map index = {0};
	EACH(finding, found)
		map_put(arena, &index, key_of(arena, finding), finding);
	return index;
}

/* One line of a job goes into several steps. */
static void keep_once(struct review *review, struct map *kept, struct finding *finding)
{
	const char *key = key_of(review->arena, finding);
	if (!map_get(kept, key))
		PUSH(review->arena, review->findings, finding);
	map_put(review->arena, kept, key, finding);
}

static void lower_to_warning(struct finding *finding)
{
	finding->severity = LESSER(finding->severity, SEVERITY_WARNING);
}

/* Whatever the runtime is, the job's own container ends up in some pod. */
static void review_without_runtime(struct review *review, built_stages *stages)
{
	const struct node *plain =
		json_value(review->arena, "%s", review->job->type->runtime->plain_runtime);
	findings found = review_pair(review, review->root, plain, stages, false);
	struct map kept = {0};
	EACH(finding, found) {
		const struct node *node = finding->node;
		bool is_own = lies_in(node, node_get(review->root, "metadata")) ||
		              lies_in(node, node_find(review->root, "spec.suspend"));
		if (!is_own && !lies_in(node, node_find(review->root, "spec.trainer")))
			continue;
		if (is_own ? finding->stage == AT_OPERATOR
		           : finding->stage != AT_POD || lies_under(node, "resourcesPerNode"))
			lower_to_warning(finding);
		keep_once(review, &kept, finding);
	}
}

static const struct object *trusted_runtime(const struct snapshot *known, const struct job *job)
{
	const struct object *runtime = snapshot_runtime(known, job);
	return runtime && !runtime->ambiguous ? runtime : NULL;
}

/* Whether the runtime's own review tries it with this job. */
static bool is_tried_there(const struct review *review)
{
	const struct object *job = review->object;
	const struct object *known =
		snapshot_find(review->setting->known, job->kind, job->namespace, job->name);
	return review->setting->reviews_runtimes && known && !known->ambiguous;
}

static void report_at_reference(struct review *review, const struct object *runtime,
                                struct finding *finding)
{
	const struct node *reference = job_field(review->root, review->job->type->runtime->reference);
	finding->hint =
		arena_printf(review->arena, "in %s, at %s: %s", object_title(review->arena, runtime),
	                 node_path(review->arena, finding->node), finding->hint);
	finding->node = node_nearest(reference ? reference : review->root, "name");
	finding->at = finding->node->at;
	finding->repair.action = REPAIR_NONE;
}

void review_with_runtime(struct review *review, built_stages *stages)
{
	const struct object *runtime = trusted_runtime(review->setting->known, review->job);
	if (!node_is_sound(review->root))
		return;
	if (!runtime) {
		review_without_runtime(review, stages);
		return;
	}
	const struct node *tree = object_tree(review->arena, runtime);
	findings found = review_pair(review, review->root, tree, stages, false);
	bool is_tried = is_tried_there(review);
	struct map kept = {0}, its_own = {0};
	if (review->setting->reviews_runtimes && !is_tried)
		its_own =
			index_of(review->arena, review_alone(review, review->job->type->runtime, tree, stages));
	EACH(finding, found) {
		if (lies_in(finding->node, tree)) {
			if (is_tried || map_get(&its_own, key_of(review->arena, finding)))
				continue;
			report_at_reference(review, runtime, finding);
		}
		keep_once(review, &kept, finding);
	}
}

static bool names(const struct snapshot *known, const struct job *job, const struct object *runtime)
{
	const struct object *named =
		text_equal(job->runtime.name, runtime->name) ? snapshot_runtime(known, job) : NULL;
	return named && named->kind == runtime->kind &&
	       text_equal(named->namespace, runtime->namespace);
}

/* Returns whether any job names the runtime. */
static bool try_with_jobs(struct review *review, enum kind kind, findings alone,
                          built_stages *stages)
{
	const struct snapshot *known = review->setting->known;
	struct map kept = {0}, its_own = index_of(review->arena, alone);
	bool is_named = false;
	EACH_OBJECT(job, job, known, kind) {
		if (job->meta.ambiguous || !job->meta.source || !names(known, job, review->object))
			continue;
		is_named = true;
		findings found = review_pair(review, object_tree(review->arena, &job->meta), review->root,
		                             stages, false);
		EACH(finding, found) {
			if (!lies_in(finding->node, review->root))
				continue;
			if (!map_get(&its_own, key_of(review->arena, finding)))
				finding->message =
					arena_printf(review->arena, "for %s, %s",
				                 object_title(review->arena, &job->meta), finding->message);
			keep_once(review, &kept, finding);
		}
	}
	return is_named;
}

void review_runtime(struct review *review, built_stages *stages)
{
	enum kind kind = kind_with_runtime();
	if (!node_is_sound(review->root))
		return;
	findings alone = review_alone(review, job_types[kind]->runtime, review->root, stages);
	if (try_with_jobs(review, kind, alone, stages))
		return;
	struct map kept = {0};
	EACH(finding, alone) {
		bool job_may_mend = lies_under(finding->node, "resources command args volumeMounts");
		if (!lies_in(finding->node, review->root) || (job_may_mend && finding->rule->is_modelled))
			continue;
		if (job_may_mend)
			lower_to_warning(finding);
		keep_once(review, &kept, finding);
	}
}

const char *why_runtime_is_unchecked(struct arena *arena, const struct setting *setting,
                                     const struct node *root)
{
	if (kind_of(root) != kind_with_runtime() || !node_is_sound(root))
		return NULL;
	const struct job *job = job_of(arena, root);
	if (trusted_runtime(setting->known, job))
		return NULL;
	return arena_printf(arena,
	                    "was checked without its runtime, so its pods were not: %.80s \"%.80s\" %s",
	                    job->runtime.kind, job->runtime.name,
	                    snapshot_runtime(setting->known, job)
	                        ? "is refused, defined twice, or left open by a template"
	                        : "is not in the files");
}
