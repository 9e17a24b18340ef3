#include "rules/model/reports.h"

#include <ctype.h>

#include "core/base/text.h"

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || (character && strchr("_-/", character));
}

/* A full stop joins two words into one name, as in a label's key. */
static const char *find_phrase(const char *message, const char *phrase)
{
	size_t length = strlen(phrase);
	for (const char *at = message; at && (at = strstr(at, phrase)); at++) {
		const char *end = at + length;
		bool starts_in_word =
			at > message && is_word_character(*at) && (is_word_character(at[-1]) || at[-1] == '.');
		bool ends_in_word = is_word_character(end[-1]) && is_word_character(end[*end == '.']);
		if (!starts_in_word && !ends_in_word)
			return at;
	}
	return NULL;
}

bool message_says(const char *message, const char *phrase)
{
	return find_phrase(message, phrase);
}

const struct report_row *find_report(const struct report_row *rows, const char *message)
{
	for (const struct report_row *row = rows; row->phrase; row++)
		if (message_says(message, row->phrase))
			return row;
	return NULL;
}

const char *word_after(struct arena *arena, const char *message, const char *marker)
{
	const char *at = message ? strstr(message, marker) : NULL;
	if (!at)
		return NULL;
	at += strlen(marker);
	size_t length = strcspn(at, " ,;)");
	return arena_strndup(arena, at, length - (length && at[length - 1] == '.'));
}

struct refusal reported_refusal(struct world *world, const struct job_state *job_state,
                                enum stage stage, const struct report_row *row, const char *message)
{
	struct refusal refusal = {.job_state = job_state,
	                          .cause = row->cause,
	                          .stage = stage,
	                          .outlook = row->outlook,
	                          .report = message};
	if (row->resource_after)
		refusal.shortage.resource = word_after(
			&world->cycle, row->resource_comes_first ? message : find_phrase(message, row->phrase),
			row->resource_after);
	return refusal;
}

typedef LIST(const struct event *) event_list;

static const char *event_key(struct arena *arena, const char *namespace, const char *name)
{
	return arena_printf(arena, "%s/%s", namespace, text_or(name, ""));
}

static const struct map *events_by_name(struct world *world)
{
	struct arena *arena = &world->cycle;
	struct map *index = map_get(&world->of_cycle, "events");
	if (index)
		return index;
	index = NEW(arena, struct map);
	map_put(arena, &world->of_cycle, "events", index);
	EACH_OBJECT(event, event, world->snapshot, KIND_EVENT) {
		const char *key = event_key(arena, event->meta.namespace, event->about_name);
		event_list *events = map_get(index, key);
		if (!events) {
			events = NEW(arena, event_list);
			map_put(arena, index, key, events);
		}
		PUSH(arena, *events, event);
	}
	return index;
}

struct event_search {
	struct world *world;
	const char *reasons, *phrase;
	const struct event *newest;
};

/* An event outlives its object, so one that names another uid is about a namesake. */
static void search_events(struct event_search *search, const struct object *object)
{
	struct world *world = search->world;
	if (!object || object->proposed || !world->snapshot->shelves[KIND_EVENT].objects.count)
		return;
	const event_list *events =
		map_get(events_by_name(world), event_key(&world->cycle, object->namespace, object->name));
	for (size_t i = 0; events && i < events->count; i++) {
		const struct event *event = events->items[i];
		bool is_about =
			text_equal(event->about_kind, kind_info(object->kind)->name) &&
			(!event->about_uid || !object->uid || text_equal(event->about_uid, object->uid));
		if (is_about && text_among(event->reason, search->reasons) &&
		    (search->phrase ? message_says(event->message, search->phrase)
		                    : event->message != NULL) &&
		    (!search->newest || event->last_seen > search->newest->last_seen))
			search->newest = event;
	}
}

static void search_step(struct event_search *search, const struct job *job, const struct role *role)
{
	for (int64_t i = 0; i < role->copies; i++) {
		const struct object *child =
			snapshot_step_job(&search->world->cycle, search->world->snapshot, job, role, i);
		if (!child)
			return;
		search_events(search, child);
	}
}

const struct event *latest_event(struct world *world, const struct job_state *job_state,
                                 const char *reasons, const char *phrase)
{
	struct event_search search = {world, reasons, phrase, NULL};
	if (job_state->subject->proposed)
		return NULL;
	search_events(&search, job_state->subject);
	search_events(&search, snapshot_child_job(&world->cycle, world->snapshot, job_state->job));
	for (size_t i = 0; job_state->job && i < job_state->job->roles.count; i++)
		search_step(&search, job_state->job, &job_state->job->roles.items[i]);
	EACH(gang, job_state->gangs)
		search_events(&search, &gang->group->meta);
	EACH(task, job_state->tasks)
		search_events(&search, task->pod ? &task->pod->meta : NULL);
	return search.newest;
}

/* Controllers name a pod after its job. Of jobs "train" and "train-2", the longer name has it. */
static bool is_named_after(const struct world *world, const char *pod_name,
                           const struct object *owner)
{
	size_t length = strlen(owner->name);
	if (!text_starts(pod_name, owner->name) || pod_name[length] != '-')
		return false;
	for (enum kind kind = 0; kind_is_job(kind); kind++)
		EACH(other, world->snapshot->shelves[kind].objects)
			if (text_equal(other->namespace, owner->namespace) && strlen(other->name) > length &&
			    text_starts(pod_name, other->name) && pod_name[strlen(other->name)] == '-' &&
			    world_job_of(world, other) != world_job_of(world, owner))
				return false;
	return true;
}

const struct event *latest_event_on_any_pod(struct world *world, const struct job_state *job_state,
                                            const char *reasons)
{
	const struct object *subject = job_state->subject;
	const struct event *newest = latest_event(world, job_state, reasons, NULL);
	if (!job_state->job || subject->proposed)
		return newest;
	EACH_OBJECT(event, event, world->snapshot, KIND_EVENT)
		if (text_among(event->reason, reasons) && text_equal(event->about_kind, "Pod") &&
		    text_equal(event->meta.namespace, subject->namespace) &&
		    event->last_seen >= subject->created &&
		    (!newest || event->last_seen > newest->last_seen) &&
		    is_named_after(world, event->about_name, subject))
			newest = event;
	return newest;
}
