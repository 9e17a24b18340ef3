#include "rules/review/survey.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/yaml_tree.h"
#include "core/objects/kubernetes_objects.h"
#include "core/objects/kueue_objects.h"
#include "rules/operator/gang_flag.h"
#include "rules/operator/switches.h"
#include "rules/volcano/hierarchy.h"

enum { MOST_QUOTA_CELLS = 250000 };

/* Returns how many objects the key now has. */
static size_t file_under(struct arena *arena, struct map *map, const char *key,
                         const struct object *object)
{
	object_list *list = map_get(map, key);
	if (!list) {
		list = NEW(arena, object_list);
		map_put(arena, map, key, list);
	}
	PUSH(arena, *list, object);
	return list->count;
}

static void add_child(struct arena *arena, struct survey *survey, const struct queue *queue)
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

static void survey_queues(struct arena *arena, const struct setting *setting, struct survey *survey)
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

static bool is_kueue_config(const struct label *entry)
{
	return text_ends(entry->key, ".yaml") && text_contains(entry->value, "config.kueue.x-k8s.io/");
}

static bool is_scheduler_config(const struct label *entry)
{
	return is_scheduler_config_key(entry->key);
}

bool survey_reads(const struct config_map *map)
{
	EACH_AT(entry, map->data)
		if (is_scheduler_config(entry) || is_kueue_config(entry))
			return true;
	return false;
}

/* The text of the one such entry in all the ConfigMaps, or NULL. */
static const char *only_config(const struct snapshot *known,
                               bool (*is_wanted)(const struct label *))
{
	const char *text = NULL;
	EACH_OBJECT(config_map, map, known, KIND_CONFIG_MAP) {
		EACH_AT(entry, map->data) {
			if (!is_wanted(entry))
				continue;
			if (text || map->meta.ambiguous)
				return NULL;
			text = entry->value;
		}
	}
	return text;
}

static void survey_kueue(struct arena *arena, const struct snapshot *known, struct survey *survey)
{
	const char *text = only_config(known, is_kueue_config);
	struct yaml_notes notes = {0};
	if (text)
		survey->kueue_config = yaml_tree_parse(
			arena, (struct yaml_text){.bytes = text, .length = strlen(text)}, &notes);
}

static void survey_operator(struct arena *arena, const struct setting *setting,
                            enum component component, enum project project, struct survey *survey)
{
	const struct deployment *only = NULL;
	EACH_OBJECT(deployment, deployment, setting->known, KIND_DEPLOYMENT) {
		if (deployment->component != component)
			continue;
		if (only || deployment->meta.ambiguous)
			return;
		only = deployment;
	}
	if (only)
		survey->gang[project] =
			gang_setting_of(arena, only, project, release_or_newest(&setting->releases, project))
				.scheduler;
}

static void survey_scheduler(struct arena *arena, const struct setting *setting,
                             struct survey *survey)
{
	const char *text = only_config(setting->known, is_scheduler_config);
	if (!text)
		return;
	struct scheduler_config config =
		scheduler_config_parse(arena, text, release_or_newest(&setting->releases, PROJECT_VOLCANO));
	if (!config.refusal)
		survey->scheduler = arena_copy(arena, &config, sizeof(config));
}

static void survey_cohorts(struct arena *arena, const struct snapshot *known, enum kind kind,
                           struct survey *survey)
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

const struct survey *survey_make(struct arena *arena, const struct setting *setting)
{
	const struct snapshot *known = setting->known;
	struct survey *survey = NEW(arena, struct survey);
	survey_queues(arena, setting, survey);
	survey_scheduler(arena, setting, survey);
	survey_kueue(arena, known, survey);
	survey_operator(arena, setting, COMPONENT_MPI_OPERATOR, PROJECT_MPI_OPERATOR, survey);
	survey_operator(arena, setting, COMPONENT_TRAINING_OPERATOR, PROJECT_TRAINING_OPERATOR, survey);
	survey_cohorts(arena, known, KIND_CLUSTER_QUEUE, survey);
	survey_cohorts(arena, known, KIND_COHORT, survey);
	if (survey->cohorts.count)
		survey->quota_tree = survey_quota_tree(arena, known);
	EACH(quota, known->shelves[KIND_RESOURCE_QUOTA].objects)
		if (!quota->ambiguous)
			file_under(arena, &survey->quotas, quota->namespace, quota);
	EACH(queue, known->shelves[KIND_LOCAL_QUEUE].objects)
		map_put(arena, &survey->local_queues, queue->name, queue);
	return survey;
}

const struct survey *review_survey(struct review *review)
{
	if (!review->setting->survey) {
		struct setting *own = arena_copy(review->arena, review->setting, sizeof(*own));
		own->survey = survey_make(review->arena, own);
		review->setting = own;
	}
	return review->setting->survey;
}

enum gang_scheduler review_gang(struct review *review)
{
	enum project project = review->job ? job_project(review->job) : PROJECT_COUNT;
	if (review->setting->gang_scheduler != GANG_UNKNOWN || project == PROJECT_COUNT ||
	    !review->setting->known->shelves[KIND_DEPLOYMENT].objects.count)
		return review->setting->gang_scheduler;
	return review_survey(review)->gang[project];
}

enum answer survey_has_hierarchy(const struct survey *survey)
{
	if (!survey->scheduler)
		return ANSWER_UNKNOWN;
	return plugin_is_hierarchical(config_plugin(survey->scheduler, "capacity")) ? ANSWER_YES
	                                                                            : ANSWER_NO;
}

const struct object *review_trusted(const struct review *review, enum kind kind,
                                    const char *namespace, const char *name)
{
	const struct object *object = snapshot_find(review->setting->known, kind, namespace, name);
	return object && !object->ambiguous ? object : NULL;
}
