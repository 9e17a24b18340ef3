#include "kubectl-mpijob/diagnose/stages/evidence.h"

#include <string.h>

#include "core/base/text.h"
#include "rules/kueue/admission.h"
#include "rules/volcano/usage.h"

typedef LIST(const struct event *) event_list;

static const char *event_key(struct arena *arena, const char *namespace, const char *name)
{
	return arena_printf(arena, "%s/%s", namespace, text_or(name, ""));
}

static const struct map *events_by_name(struct findings *findings)
{
	struct arena *arena = &findings->world->cycle;
	struct map *index = map_get(findings->shared, "events");
	if (index)
		return index;
	index = NEW(arena, struct map);
	map_put(arena, findings->shared, "events", index);
	EACH_OBJECT(event, event, findings->world->snapshot, KIND_EVENT) {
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
	struct findings *findings;
	const char *reasons, *containing;
	const struct event *newest;
};

/* An event outlives its object, so one that names another uid is about a namesake. */
static void search_events(struct event_search *search, const struct object *object)
{
	struct findings *findings = search->findings;
	if (!object || object->proposed ||
	    !findings->world->snapshot->shelves[KIND_EVENT].objects.count)
		return;
	const event_list *events =
		map_get(events_by_name(findings),
	            event_key(&findings->world->cycle, object->namespace, object->name));
	for (size_t i = 0; events && i < events->count; i++) {
		const struct event *event = events->items[i];
		bool is_about =
			text_equal(event->about_kind, kind_info(object->kind)->name) &&
			(!event->about_uid || !object->uid || text_equal(event->about_uid, object->uid));
		if (is_about && text_among(event->reason, search->reasons) &&
		    text_contains(event->message, text_or(search->containing, "")) &&
		    (!search->newest || event->last_seen > search->newest->last_seen))
			search->newest = event;
	}
}

const struct event *latest_event(struct findings *findings, const char *reasons,
                                 const char *containing)
{
	const struct job_state *job_state = findings->job_state;
	struct event_search search = {findings, reasons, containing, NULL};
	if (job_state->subject->proposed)
		return NULL;
	search_events(&search, job_state->subject);
	search_events(&search, snapshot_child_job(&findings->world->cycle, findings->world->snapshot,
	                                          job_state->job));
	EACH(gang, job_state->gangs)
		search_events(&search, &gang->group->meta);
	EACH(task, job_state->tasks)
		search_events(&search, task->pod ? &task->pod->meta : NULL);
	return search.newest;
}

const char *scheduler_message(const struct findings *findings)
{
	EACH(task, findings->job_state->tasks) {
		const struct condition *unplaced = task->pod && !task->pod->node_name
		                                       ? object_condition(&task->pod->meta, "PodScheduled")
		                                       : NULL;
		const char *message = unplaced ? unplaced->message : NULL;
		/* Volcano says these two whatever the cause. */
		if (text_empty(message) || text_starts(message, "pod group is not ready") ||
		    text_contains(message, "can possibly be assigned"))
			continue;
		const char *aside = strstr(message, " no new claims to deallocate");
		aside = aside ? aside : strstr(message, " preemption:");
		return arena_strndup(findings->arena, message,
		                     aside ? (size_t)(aside - message) : strlen(message));
	}
	return NULL;
}

const char *workload_message(const struct findings *findings)
{
	const struct workload_state *workload_state = findings->job_state->workload_state;
	const struct condition *reserved =
		workload_state && workload_state->workload
			? object_condition(&workload_state->workload->meta, "QuotaReserved")
			: NULL;
	return reserved && text_equal(reserved->status, "False") ? text_or(reserved->message, NULL)
	                                                         : NULL;
}

static const struct event *enqueue_refusal(struct findings *findings)
{
	const struct event *queue =
		latest_event(findings, "Unschedulable", "resource quota insufficient");
	const struct event *cluster =
		latest_event(findings, "Unschedulable", "resource in cluster is overused");
	return !queue || (cluster && cluster->last_seen > queue->last_seen) ? cluster : queue;
}

void gather_evidence(struct findings *findings)
{
	string_list *evidence = &findings->diagnosis->evidence;
	const char *kueue = workload_message(findings), *scheduler = scheduler_message(findings);
	bool is_pending = false;
	EACH(gang, findings->job_state->gangs)
		is_pending = is_pending || text_equal(gang->group->phase, "Pending");
	const struct event *refusal = is_pending ? enqueue_refusal(findings) : NULL;
	if (kueue)
		PUSH(findings->arena, *evidence, say(findings, "Kueue says: %s", kueue));
	if (refusal)
		PUSH(findings->arena, *evidence, say(findings, "Volcano says: %s", refusal->message));
	if (scheduler)
		PUSH(findings->arena, *evidence, say(findings, "The scheduler says: %s", scheduler));
}

/* The word after the marker, or NULL. */
static const char *word_after(const struct findings *findings, const char *message,
                              const char *marker)
{
	const char *at = message ? strstr(message, marker) : NULL;
	if (!at)
		return NULL;
	at += strlen(marker);
	size_t length = strcspn(at, " ,;");
	return arena_strndup(findings->arena, at, length - (length && at[length - 1] == '.'));
}

static void mark_reported(struct cause *cause, bool is_permanent)
{
	cause->is_reported = true;
	cause->is_permanent = is_permanent;
}

void report_admission(struct findings *findings)
{
	static const struct {
		const char *phrase;
		enum cause_id id;
		bool is_permanent;
		const char *resource_after, *meaning;
	} reports[] = {
		{"doesn't exist", CAUSE_QUEUE_MISSING, true, NULL, "its ClusterQueue does not exist"},
		{"is inactive", CAUSE_QUEUE_INACTIVE, true, NULL, "its ClusterQueue is inactive"},
		{"namespace doesn't match", CAUSE_NAMESPACE_NOT_SELECTED, true, NULL,
	     "its ClusterQueue does not admit this namespace"},
		{"unavailable in ClusterQueue", CAUSE_RESOURCE_NOT_COVERED, true, ": resource ",
	     "its ClusterQueue has no quota for"},
		{"insufficient unused quota", CAUSE_KUEUE_QUOTA, false, " for ",
	     "its ClusterQueue has too little free of"},
		{"borrowing limit for", CAUSE_KUEUE_QUOTA, false, " for ",
	     "its ClusterQueue cannot borrow enough"},
		{"insufficient quota", CAUSE_KUEUE_QUOTA, true, " for ",
	     "it needs more than its ClusterQueue can ever have of"},
		{"untolerated taint", CAUSE_FLAVOR_MISMATCH, true, NULL,
	     "it does not tolerate its flavor's taint"},
		{"doesn't match node affinity", CAUSE_FLAVOR_MISMATCH, true, NULL,
	     "no flavor matches its node selector"},
		{"TopologyAwareScheduling", CAUSE_FLAVOR_MISMATCH, true, NULL,
	     "no flavor suits its topology request"},
		{"the requested level", CAUSE_FLAVOR_MISMATCH, true, NULL,
	     "no flavor has the topology level that it asks for"},
		{"to fit", CAUSE_NODES_FULL, false, NULL, "no topology domain has room for it"},
		{"PodsReady condition", CAUSE_HEAD_OF_LINE, false, NULL,
	     "another admitted Workload is not ready"},
	};
	const char *message = workload_message(findings);
	const struct local_queue *local = findings->job_state->workload_state->local_queue;
	for (size_t i = 0; message && i < ARRAY_SIZE(reports); i++) {
		const char *at = strstr(message, reports[i].phrase);
		if (!at)
			continue;
		const char *resource = NULL, *flavor = word_after(findings, message, "flavor ");
		if (reports[i].resource_after)
			resource = word_after(findings, reports[i].id == CAUSE_KUEUE_QUOTA ? at : message,
			                      reports[i].resource_after);
		const char *object =
			local ? reference_to(findings, KIND_CLUSTER_QUEUE, local->cluster_queue) : NULL;
		if (reports[i].id == CAUSE_FLAVOR_MISMATCH && flavor)
			object = reference_to(findings, KIND_RESOURCE_FLAVOR, flavor);
		mark_reported(add_cause(findings, reports[i].id, STAGE_ADMISSION, object, resource,
		                        "Kueue reports that %s%s%s", reports[i].meaning,
		                        resource ? " " : "", text_or(resource, "")),
		              reports[i].is_permanent);
		return;
	}
}

void report_enqueue(struct findings *findings, const struct gang *gang)
{
	const struct event *event =
		text_equal(gang->group->phase, "Pending") ? enqueue_refusal(findings) : NULL;
	const char *queue = gang_queue(findings->world, gang);
	struct cause *cause;
	if (!event)
		return;
	if (text_starts(event->message, "queue "))
		cause = add_cause(findings, CAUSE_QUEUE_CAPABILITY, STAGE_ENQUEUE,
		                  reference_to(findings, KIND_QUEUE, queue),
		                  word_after(findings, event->message, ": insufficient "),
		                  "Volcano reports that queue \"%s\" has no room for it", queue);
	else if (text_starts(event->message, "resource quota"))
		cause = add_cause(findings, CAUSE_NAMESPACE_QUOTA, STAGE_ENQUEUE, NULL, NULL,
		                  "Volcano reports that the namespace's quota has no room for it");
	else
		cause = add_cause(findings, CAUSE_CLUSTER_OVERCOMMITTED, STAGE_ENQUEUE, NULL,
		                  word_after(findings, event->message, ": overused "),
		                  "Volcano reports that the cluster is too full to enqueue it");
	mark_reported(cause, false);
}

void report_placement(struct findings *findings)
{
	const char *message = scheduler_message(findings);
	const char *resource = word_after(findings, message, "Insufficient ");
	if (resource)
		mark_reported(add_cause(findings, CAUSE_NODES_FULL, STAGE_ALLOCATE, NULL, resource,
		                        "the scheduler reports that no node has enough %s free", resource),
		              false);
	else if (text_contains(message, "node affinity/selector") || text_contains(message, "taint"))
		mark_reported(
			add_cause(findings, CAUSE_NO_MATCHING_NODE, STAGE_ALLOCATE, NULL, NULL,
		              "the scheduler reports that no node passes its selectors and tolerations"),
			false);
}
