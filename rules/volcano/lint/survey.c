#include "rules/volcano/lint/survey.h"

#include "core/base/text.h"
#include "rules/volcano/hierarchy.h"

static void add_child(struct arena *arena, struct volcano_survey *survey, const struct queue *queue)
{
	struct family *family = map_get(&survey->families, queue->parent);
	if (!family) {
		family = NEW(arena, struct family);
		map_put(arena, &survey->families, queue->parent, family);
	}
	PUSH(arena, family->children, queue);
	if (text_equal(queue->parent, "root"))
		return;
	struct shares *total = &family->total;
	map_put(arena, &survey->shares_ahead, queue->meta.name,
	        arena_copy(arena, total, sizeof(*total)));
	total->deserved = resources_add(arena, total->deserved, queue->deserved);
	total->guarantee = resources_add(arena, total->guarantee, queue->guarantee);
}

static void survey_queues(struct arena *arena, const struct setting *setting,
                          struct volcano_survey *survey)
{
	struct snapshot *trusted = snapshot_new(arena);
	/* Queues that exist already come before those that are about to be applied. */
	for (int proposed = 0; proposed <= 1; proposed++) {
		EACH_OBJECT(queue, queue, setting->known, KIND_QUEUE) {
			if (queue->meta.ambiguous || queue->meta.proposed != proposed)
				continue;
			snapshot_put(trusted, &queue->meta);
			if (queue->parent && !text_equal(queue->parent, queue->meta.name))
				add_child(arena, survey, queue);
		}
	}
	struct version release = release_or_newest(&setting->releases, PROJECT_VOLCANO);
	survey->dimensions = dimensions_new();
	if (survey->families.count && volcano_switches(release) & BIT(TREE_SUMS_STOP_CLUSTER))
		survey->stop = hierarchy_check_offline(arena, trusted, release, &survey->dimensions);
}

bool is_scheduler_config_key(const char *key)
{
	return text_starts(key, "volcano-scheduler") && text_ends(key, ".conf");
}

bool is_scheduler_config(const struct label *entry)
{
	return is_scheduler_config_key(entry->key);
}

static const struct scheduler_config *valid_config(struct arena *arena, const char *text,
                                                   struct version release)
{
	struct scheduler_config config = scheduler_config_parse(arena, text, release);
	return config.refusal ? NULL : arena_copy(arena, &config, sizeof(config));
}

static void survey_scheduler(struct arena *arena, const struct setting *setting,
                             struct volcano_survey *survey)
{
	static const char flat[] = "actions: enqueue, allocate\ntiers: [plugins: [name: proportion]]\n";
	static const char with_tree[] = "actions: enqueue, allocate\n"
									"tiers: [plugins: [{name: capacity, enableHierarchy: true}]]\n";
	struct version release = release_or_newest(&setting->releases, PROJECT_VOLCANO);
	const char *text = only_config(setting->known, is_scheduler_config);
	if (text)
		survey->scheduler = valid_config(arena, text, release);
	if (survey->scheduler || !setting->known->shelves[KIND_QUEUE].objects.count)
		return;
	survey->flat = valid_config(arena, flat, release);
	if (survey->families.count && volcano_switches(release) & BIT(HAS_HIERARCHY))
		survey->with_tree = valid_config(arena, with_tree, release);
}

const struct volcano_survey *volcano_survey_make(struct arena *arena, const struct setting *setting)
{
	struct volcano_survey *survey = NEW(arena, struct volcano_survey);
	survey_queues(arena, setting, survey);
	survey_scheduler(arena, setting, survey);
	return survey;
}

const struct volcano_survey *volcano_survey(struct review *review)
{
	if (!review->survey.volcano)
		review->survey.volcano = volcano_survey_make(review->arena, review->setting);
	return review->survey.volcano;
}

enum answer survey_has_hierarchy(const struct volcano_survey *survey)
{
	if (!survey->scheduler)
		return ANSWER_UNKNOWN;
	return plugin_is_hierarchical(config_plugin(survey->scheduler, "capacity")) ? ANSWER_YES
	                                                                            : ANSWER_NO;
}
