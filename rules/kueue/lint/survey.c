#include "rules/kueue/lint/survey.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/yaml_tree.h"

enum { MOST_QUOTA_CELLS = 250000 };

bool is_kueue_config(const struct label *entry)
{
	return text_ends(entry->key, ".yaml") && text_contains(entry->value, "config.kueue.x-k8s.io/");
}

static void survey_config(struct arena *arena, const struct snapshot *known,
                          struct kueue_survey *survey)
{
	const char *text = only_config(known, is_kueue_config);
	struct yaml_notes notes = {0};
	if (text)
		survey->config = yaml_tree_parse(
			arena, (struct yaml_text){.bytes = text, .length = strlen(text)}, &notes);
}

static void survey_cohorts(struct arena *arena, const struct snapshot *known, enum kind kind,
                           struct kueue_survey *survey)
{
	EACH_OBJECT(cluster_queue, member, known, kind)
		if (member->parent && !member->meta.ambiguous &&
		    file_under(arena, &survey->cohorts, member->parent, &member->meta) == 1)
			PUSH(arena, survey->cohort_names, member->parent);
}

static const struct quota_tree *survey_quota_tree(struct arena *arena, const struct snapshot *known)
{
	struct quota_tree *tree = quota_tree_build(arena, known);
	size_t nodes = tree->queues.count + tree->cohorts.count;
	struct map pairs = {0};
	EACH_OBJECT(cluster_queue, queue, known, KIND_CLUSTER_QUEUE) {
		EACH_AT(group, queue->groups) {
			EACH_AT(quota, group->flavors) {
				EACH_AT(amount, quota->nominal) {
					map_put(arena, &pairs,
					        arena_printf(arena, "%s %s", quota->flavor, amount->name), amount);
					if (pairs.count * nodes > MOST_QUOTA_CELLS)
						return NULL;
					quota_cell(tree, quota_queue(tree, queue->meta.name), quota->flavor,
					           amount->name);
				}
			}
		}
	}
	return tree;
}

const struct kueue_survey *kueue_survey_make(struct arena *arena, const struct setting *setting)
{
	struct kueue_survey *survey = NEW(arena, struct kueue_survey);
	const struct snapshot *known = setting->known;
	survey_config(arena, known, survey);
	survey_cohorts(arena, known, KIND_CLUSTER_QUEUE, survey);
	survey_cohorts(arena, known, KIND_COHORT, survey);
	if (survey->cohorts.count)
		survey->quota_tree = survey_quota_tree(arena, known);
	EACH(queue, known->shelves[KIND_LOCAL_QUEUE].objects)
		map_put(arena, &survey->local_queues, queue->name, queue);
	return survey;
}

const struct kueue_survey *kueue_survey(struct review *review)
{
	if (!review->survey.kueue)
		review->survey.kueue = kueue_survey_make(review->arena, review->setting);
	return review->survey.kueue;
}
