#include "kubectl-mpijob/explain/queue_report.h"

#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/diagnose/print/print.h"
#include "kubectl-mpijob/diagnose/stages/volcano_limits.h"
#include "kubectl-mpijob/diagnose/subject.h"
#include "kubectl-mpijob/explain/local_queues.h"
#include "kubectl-mpijob/explain/queues.h"
#include "rules/simulation/simulation.h"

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

static struct node *other_schedulers_json(struct findings *findings, bool has_volcano,
                                          const char *name)
{
	struct arena *arena = findings->arena;
	struct node *list = node_new(arena, NODE_LIST);
	for (size_t i = 1; has_volcano && i < findings->world->volcano->schedulers.count; i++) {
		findings->scheduler = findings->world->volcano->schedulers.items[i];
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		node_add_texts(arena, map, "names", findings->scheduler->names);
		node_add(map, "queues", volcano_queues_json(findings, name));
		node_add_text(arena, map, "stopped", volcano_stopped_text(findings));
	}
	return list;
}

static void print_as_json(struct findings *findings, bool has_volcano, bool has_kueue,
                          const char *name)
{
	struct arena *arena = findings->arena;
	struct node *document = node_new(arena, NODE_MAP);
	findings->scheduler = findings->world->volcano->schedulers.items[0];
	node_add(document, "queues",
	         has_volcano ? volcano_queues_json(findings, name) : node_new(arena, NODE_LIST));
	node_add(document, "clusterQueues",
	         has_kueue ? cluster_queues_json(findings, name) : node_new(arena, NODE_LIST));
	node_add(document, "localQueues",
	         has_kueue ? local_queues_json(findings, name) : node_new(arena, NODE_LIST));
	node_add_text(arena, document, "stopped", has_volcano ? volcano_stopped_text(findings) : NULL);
	node_add(document, "otherSchedulers", other_schedulers_json(findings, has_volcano, name));
	node_add_texts(arena, document, "unread", gap_texts(arena, findings->diagnosis->unread));
	json_print(document, JSON_INDENTED);
}

static void print_as_text(struct findings *findings, bool has_volcano, bool has_kueue,
                          const char *name)
{
	struct page page = page_for(stdout);
	for (size_t i = 0; has_volcano && i < findings->world->volcano->schedulers.count; i++) {
		findings->scheduler = findings->world->volcano->schedulers.items[i];
		if (i)
			page_end_line(&page);
		print_volcano_queues(findings, &page, name);
	}
	string_list gaps = gap_texts(findings->arena, findings->diagnosis->unread);
	if (has_volcano && has_kueue)
		page_end_line(&page);
	if (has_kueue) {
		if (findings->world->snapshot->shelves[KIND_CLUSTER_QUEUE].objects.count)
			print_cluster_queues(findings, &page, name);
		print_local_queues(findings, &page, name);
	}
	if (gaps.count) {
		page_end_line(&page);
		page_line(&page, TONE_WARNING, 0, "These sums may be wrong, for want of:");
	}
	EACH(gap, gaps)
		page_line(&page, TONE_PLAIN, 2, "%s", gap);
	print_access(&page, findings->question, findings->diagnosis->unread);
	page_print(&page, stdout);
}

enum exit_status explain_queues(const struct question *question, enum kind kind, const char *name,
                                const char *namespace, bool as_json, struct failure *failure)
{
	const struct snapshot *snapshot = question->snapshot;
	bool has_local = !name && snapshot->shelves[KIND_LOCAL_QUEUE].objects.count;
	bool has_kueue = kind == KIND_CLUSTER_QUEUE || has_local ||
	                 (!name && snapshot->shelves[KIND_CLUSTER_QUEUE].objects.count);
	bool has_volcano =
		kind == KIND_QUEUE && (!has_kueue || snapshot->shelves[KIND_QUEUE].objects.count);
	if (!has_local &&
	    !require_queue(question, has_volcano ? KIND_QUEUE : KIND_CLUSTER_QUEUE, name, failure))
		return EXIT_TROUBLE;
	struct diagnosis diagnosis = {0};
	struct job_state nobody = {.namespace = text_or(namespace, text_or(snapshot->namespace, ""))};
	struct findings findings = {.arena = question->arena,
	                            .question = question,
	                            .world = world_open(question->arena, snapshot, &question->premises),
	                            .job_state = &nobody,
	                            .diagnosis = &diagnosis};
	for (size_t i = 0; has_volcano && i < findings.world->volcano->schedulers.count; i++) {
		findings.scheduler = findings.world->volcano->schedulers.items[i];
		session_open(findings.scheduler);
		require_volcano_inputs(&findings);
	}
	if (has_kueue) {
		was_read(&findings, &diagnosis.unread, KIND_CLUSTER_QUEUE, true);
		was_read(&findings, &diagnosis.unread, KIND_COHORT, true);
	}
	(as_json ? print_as_json : print_as_text)(&findings, has_volcano, has_kueue, name);
	world_close(findings.world);
	return diagnosis.unread.count ? EXIT_UNKNOWN : EXIT_FINE;
}
