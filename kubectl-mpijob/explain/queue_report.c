#include "kubectl-mpijob/explain/queue_report.h"

#include "core/json.h"
#include "core/text.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/subject.h"
#include "kubectl-mpijob/diagnose/view.h"
#include "kubectl-mpijob/explain/queues.h"
#include "rules/model/simulation.h"

static bool require_queue(const struct question *question, enum kind kind, const char *name,
                          struct failure *failure)
{
	const struct snapshot *snapshot = question->snapshot;
	if (name ? snapshot_find(snapshot, kind, NULL, name) != NULL
	         : snapshot->shelves[kind].objects.count > 0)
		return true;
	if (!require_kind(question->arena, snapshot, kind, NULL, failure))
		return false;
	const char *near = name ? snapshot_near_name(snapshot, kind, NULL, name) : NULL;
	if (name)
		fail(failure, "no %s \"%s\"", kind_info(kind)->name, name);
	else
		fail(failure, "the cluster has no %s", kind_info(kind)->name);
	return near ? fail_hint(failure, "did you mean \"%s\"?", near)
	            : fail_hint(failure, name ? "explain queues lists them" : "check --context");
}

static struct node *other_schedulers_json(struct inquiry *inquiry, bool has_volcano,
                                          const char *name)
{
	struct arena *arena = inquiry->arena;
	struct node *list = node_new(arena, NODE_LIST);
	for (size_t i = 1; has_volcano && i < inquiry->world->volcano->schedulers.count; i++) {
		inquiry->scheduler = inquiry->world->volcano->schedulers.items[i];
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_texts(arena, map, "names", inquiry->scheduler->names);
		node_add(map, "queues", volcano_queues_json(inquiry, name));
		node_add_text(arena, map, "stopped", volcano_stopped_text(inquiry));
	}
	return list;
}

static void print_as_json(struct inquiry *inquiry, bool has_volcano, bool has_kueue,
                          const char *name)
{
	struct arena *arena = inquiry->arena;
	struct node *document = node_new(arena, NODE_MAP);
	inquiry->scheduler = inquiry->world->volcano->schedulers.items[0];
	node_add(document, "queues",
	         has_volcano ? volcano_queues_json(inquiry, name) : node_new(arena, NODE_LIST));
	node_add(document, "clusterQueues",
	         has_kueue ? cluster_queues_json(inquiry, name) : node_new(arena, NODE_LIST));
	node_add_text(arena, document, "stopped", has_volcano ? volcano_stopped_text(inquiry) : NULL);
	node_add(document, "otherSchedulers", other_schedulers_json(inquiry, has_volcano, name));
	node_add_texts(arena, document, "unread", gap_texts(arena, inquiry->diagnosis->unread));
	json_print(document, JSON_INDENTED);
}

static void print_as_text(struct inquiry *inquiry, bool has_volcano, bool has_kueue,
                          const char *name)
{
	struct page page = page_for(stdout);
	for (size_t i = 0; has_volcano && i < inquiry->world->volcano->schedulers.count; i++) {
		inquiry->scheduler = inquiry->world->volcano->schedulers.items[i];
		if (i)
			page_end_line(&page);
		print_volcano_queues(inquiry, &page, name);
	}
	string_list gaps = gap_texts(inquiry->arena, inquiry->diagnosis->unread);
	if (has_volcano && has_kueue)
		page_end_line(&page);
	if (has_kueue)
		print_cluster_queues(inquiry, &page, name);
	if (gaps.count) {
		page_end_line(&page);
		page_line(&page, TONE_WARNING, 0, "These sums may be wrong, for want of:");
	}
	EACH(gap, gaps)
		page_line(&page, TONE_PLAIN, 2, "%s", gap);
	print_access(&page, inquiry->question, inquiry->diagnosis->unread);
	page_print(&page, stdout);
}

enum exit_status explain_queues(const struct question *question, enum kind kind, const char *name,
                                bool as_json, struct failure *failure)
{
	const struct snapshot *snapshot = question->snapshot;
	bool has_kueue = kind == KIND_CLUSTER_QUEUE ||
	                 (!name && snapshot->shelves[KIND_CLUSTER_QUEUE].objects.count);
	bool has_volcano =
		kind == KIND_QUEUE && (!has_kueue || snapshot->shelves[KIND_QUEUE].objects.count);
	if (!require_queue(question, has_volcano ? KIND_QUEUE : KIND_CLUSTER_QUEUE, name, failure))
		return EXIT_TROUBLE;
	struct diagnosis findings = {0};
	struct work nobody = {.namespace = text_or(snapshot->namespace, "")};
	struct inquiry inquiry = {.arena = question->arena,
	                          .question = question,
	                          .world = world_open(question->arena, snapshot, &question->premises),
	                          .work = &nobody,
	                          .diagnosis = &findings};
	for (size_t i = 0; has_volcano && i < inquiry.world->volcano->schedulers.count; i++) {
		inquiry.scheduler = inquiry.world->volcano->schedulers.items[i];
		session_open(inquiry.scheduler);
		require_volcano_inputs(&inquiry);
	}
	if (has_kueue) {
		was_read(&inquiry, &findings.unread, KIND_CLUSTER_QUEUE, true);
		was_read(&inquiry, &findings.unread, KIND_COHORT, true);
	}
	(as_json ? print_as_json : print_as_text)(&inquiry, has_volcano, has_kueue, name);
	world_close(inquiry.world);
	return findings.unread.count ? EXIT_UNKNOWN : EXIT_FINE;
}
