#include "rules/catalog/catalog.h"

#include "core/base/text.h"
#include "core/objects/runtimes.h"
#include "rules/catalog/with_runtime.h"
#include "rules/kueue/lint/rules.h"
#include "rules/kueue/lint/survey.h"
#include "rules/launch/rules.h"
#include "rules/operator/lint/rules.h"
#include "rules/operator/lint/survey.h"
#include "rules/pod/rules.h"
#include "rules/schema/rules.h"
#include "rules/volcano/lint/rules.h"
#include "rules/volcano/lint/survey.h"

/* Each folder lists its own sets, ending in NULL. */
static const struct rule *const *const *const families[] = {
	schema_rule_sets,  pod_rule_sets,   operator_rule_sets,
	volcano_rule_sets, kueue_rule_sets, launch_rule_sets,
};

static int by_stage_and_id(const void *left, const void *right)
{
	const struct rule *a = *(const struct rule *const *)left,
					  *b = *(const struct rule *const *)right;
	return a->stage != b->stage ? COMPARE(a->stage, b->stage) : text_compare(a->id, b->id);
}

rule_list catalog_rules(struct arena *arena)
{
	rule_list rules = {0};
	for (size_t family = 0; family < ARRAY_SIZE(families); family++)
		for (const struct rule *const *const *set = families[family]; *set; set++)
			for (const struct rule *const *rule = *set; *rule; rule++)
				PUSH(arena, rules, *rule);
	SORT(rules, by_stage_and_id);
	return rules;
}

const struct rule *catalog_find(const char *id)
{
	struct arena scratch = {0};
	rule_list rules = catalog_rules(&scratch);
	const struct rule *found = NULL;
	EACH(rule, rules)
		if (text_equal(rule->id, id))
			found = rule;
	arena_release(&scratch);
	return found;
}

const struct survey *survey_make(struct arena *arena, const struct setting *setting)
{
	struct survey *survey = NEW(arena, struct survey);
	survey->operators = operator_survey_make(arena, setting);
	survey->volcano = volcano_survey_make(arena, setting);
	survey->kueue = kueue_survey_make(arena, setting);
	return survey;
}

bool survey_reads(const struct config_map *map)
{
	EACH_AT(entry, map->data)
		if (is_scheduler_config(entry) || is_kueue_config(entry))
			return true;
	return false;
}

struct review review_begin(struct arena *arena, const struct setting *setting,
                           const struct node *root)
{
	struct pool pool = {.arena = arena, .borrows_text = true};
	const struct object *object = decode_object(&(struct decoder){&pool, arena, false}, root);
	struct review review = {.arena = arena, .setting = setting, .root = root, .object = object};
	if (setting->survey)
		review.survey = *setting->survey;
	if (object && kind_is_job(object->kind))
		review_take_job(&review, AS(job, object));
	return review;
}

static void check_as_it_stands(struct review *review)
{
	check_pods(review);
	check_operator(review);
	check_volcano(review);
	check_kueue(review);
	check_launch(review);
}

void review_later_stages(struct review *review)
{
	if (!review->object)
		return;
	if (kind_is_runtime(review->object->kind)) {
		check_operator(review);
		if (!review->findings.count)
			review_runtime(review, check_as_it_stands);
	} else if (review->job && job_awaits_runtime(review->job)) {
		check_operator(review);
		review_with_runtime(review, check_as_it_stands);
	} else {
		check_as_it_stands(review);
	}
}

void review_launch(struct review *review)
{
	if (review->job && job_awaits_runtime(review->job))
		review_with_runtime(review, check_launch);
	else
		check_launch(review);
}
