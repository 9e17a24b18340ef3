#include "core/document/json.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/groups.h"
#include "kubectl-mpijob/diagnose/print/access.h"
#include "kubectl-mpijob/diagnose/print/print.h"
#include "kubectl-mpijob/diagnose/print/waiting.h"

static void add_cause_json(struct arena *arena, struct node *list, const struct cause *cause,
                           bool is_lead)
{
	struct node *map = node_add_map(arena, list, NULL);
	node_add_text(arena, map, "id", cause_info(cause->id)->id);
	node_add_text(arena, map, "stage", stage_name(cause->stage));
	node_add_text(arena, map, "object", cause->object);
	node_add_text(arena, map, "resource", cause->resource);
	node_add_text(arena, map, "message", cause->message);
	node_add_texts(arena, map, "details", cause->details);
	node_add(map, "numbers", table_json(arena, &cause->table));
	struct node *holders = node_add(map, "holders", node_new(arena, NODE_LIST));
	EACH_AT(holder, cause->holders) {
		struct node *entry = node_add_map(arena, holders, NULL);
		node_add_text(arena, entry, "kind", holder->kind);
		node_add_text(arena, entry, "namespace", text_or(holder->namespace, NULL));
		node_add_text(arena, entry, "name", holder->name);
		node_add(entry, "amount", node_new_number(arena, holder->amount));
		node_add_text(arena, entry, "state", holder->state);
	}
	node_add_text(arena, map, "upstream", cause->upstream);
	if (cause->signature) {
		node_add_text(arena, map, "signature", cause->signature);
		int64_t rank = 0;
		bool has_rank = text_to_integer(label_value(cause->names, "rank"), &rank);
		node_add(map, "rank",
		         has_rank ? node_new_integer(arena, rank) : node_new(arena, NODE_NULL));
		node_add_text(arena, map, "host", label_value(cause->names, "host"));
	}
	node_add(map, "decisive", node_new_boolean(arena, is_lead));
	node_add(map, "recomputed", node_new_boolean(arena, !cause->is_reported));
}

static void add_victims(struct arena *arena, struct node *map, victim_list victims)
{
	struct node *list = node_add(map, "evicts", node_new(arena, NODE_LIST));
	EACH_AT(victim, victims) {
		struct node *entry = node_add_map(arena, list, NULL);
		node_add_text(arena, entry, "kind", victim->kind);
		node_add_text(arena, entry, "namespace", victim->namespace);
		node_add_text(arena, entry, "name", victim->name);
		node_add(entry, "pods", node_new_integer(arena, (int64_t)victim->pods));
		node_add_text(arena, entry, "by", victim->by);
		node_add_text(arena, entry, "rule", victim->rule);
		node_add_text(arena, entry, "reason", victim->reason);
		node_add(entry, "inTurn", node_new_boolean(arena, victim->in_turn_for));
		node_add(entry, "mayDiffer", node_new_boolean(arena, victim->may_differ));
	}
}

static struct node *answer_json(struct arena *arena, enum answer answer)
{
	return answer == ANSWER_UNKNOWN ? node_new(arena, NODE_NULL)
	                                : node_new_boolean(arena, answer == ANSWER_YES);
}

static void add_risks(struct arena *arena, struct node *map, const struct diagnosis *diagnosis)
{
	struct node *list = node_add(map, "exposure", node_new(arena, NODE_LIST));
	EACH_AT(risk, diagnosis->risks) {
		struct node *entry = node_add_map(arena, list, NULL);
		node_add_text(arena, entry, "by", risk->by);
		node_add(entry, "borrowing", answer_json(arena, risk->is_borrowing));
		node_add(entry, "evictable", answer_json(arena, risk->is_evictable));
		node_add_texts(arena, entry, "details", risk->details);
	}
}

static struct node *fix_json(struct arena *arena, const struct fix *fix)
{
	struct node *map = node_new(arena, NODE_MAP);
	node_add_text(arena, map, "summary", fix->summary);
	node_add_text(arena, map, "by", fix->actor == BY_OWNER ? "owner" : "administrator");
	node_add(map, "needsBoth", node_new_boolean(arena, fix->actor == BY_BOTH));
	node_add_texts(arena, map, "commands", fix->commands);
	if (fix->manifest)
		node_add_text(arena, map, "manifest", fix->manifest);
	if (fix->dockerfile)
		node_add_text(arena, map, "dockerfile", fix->dockerfile);
	node_add(map, "checked", node_new_boolean(arena, fix->checked));
	add_victims(arena, map, fix->victims);
	return map;
}

static void add_workings(struct arena *arena, struct node *map, const struct diagnosis *diagnosis)
{
	struct node *list = node_add(map, "workings", node_new(arena, NODE_LIST));
	EACH_AT(working, diagnosis->workings) {
		struct node *entry = node_add_map(arena, list, NULL);
		node_add_text(arena, entry, "stage", stage_name(working->stage));
		node_add_text(arena, entry, "title", working->title);
		node_add(entry, "numbers", table_json(arena, &working->table));
	}
}

static struct node *diagnosis_json(struct arena *arena, const struct question *question,
                                   const struct diagnosis *diagnosis)
{
	struct node *map = node_new(arena, NODE_MAP);
	const struct object *subject = diagnosis->subject;
	node_add_text(arena, map, "apiVersion", subject ? subject->api_version : NULL);
	node_add_text(arena, map, "kind", subject ? kind_info(subject->kind)->name : NULL);
	node_add_text(arena, map, "namespace", subject ? subject->namespace : NULL);
	node_add_text(arena, map, "name", subject ? subject->name : NULL);
	node_add_text(arena, map, "verdict", verdict_name(diagnosis->verdict));
	add_wait_json(arena, map, diagnosis);
	struct node *list = node_add(map, "causes", node_new(arena, NODE_LIST));
	EACH(cause, diagnosis->causes)
		add_cause_json(arena, list, cause, cause == diagnosis->lead);
	add_victims(arena, map, diagnosis->victims);
	list = node_add(map, "fixes", node_new(arena, NODE_LIST));
	EACH_AT(fix, diagnosis->fixes)
		node_add(list, NULL, fix_json(arena, fix));
	list = node_add(map, "warnings", node_new(arena, NODE_LIST));
	EACH_AT(warning, diagnosis->warnings) {
		struct node *entry = node_add_map(arena, list, NULL);
		node_add_text(arena, entry, "id", warning->id);
		node_add_text(arena, entry, "message", warning->message);
		node_add_texts(arena, entry, "details", warning->details);
		node_add_texts(arena, entry, "commands", warning->commands);
	}
	node_add_texts(arena, map, "evidence", diagnosis->evidence);
	node_add_texts(arena, map, "unread", gap_texts(arena, diagnosis->unread));
	struct fix access = access_fix(question, diagnosis->unread);
	node_add(map, "access", access.summary ? fix_json(arena, &access) : node_new(arena, NODE_NULL));
	return map;
}

static struct node *jobs_json(struct arena *arena, const struct question *question,
                              diagnosis_list diagnoses, bool with_workings)
{
	struct node *document = node_new(arena, NODE_MAP),
				*jobs = node_add(document, "jobs", node_new(arena, NODE_LIST));
	EACH(diagnosis, diagnoses) {
		struct node *job = node_add(jobs, NULL, diagnosis_json(arena, question, diagnosis));
		if (!with_workings)
			continue;
		add_workings(arena, job, diagnosis);
		add_risks(arena, job, diagnosis);
	}
	return document;
}

void print_json(const struct question *question, diagnosis_list diagnoses, bool with_workings,
                bool on_one_line)
{
	struct arena arena = {0};
	json_print(jobs_json(&arena, question, diagnoses, with_workings),
	           on_one_line ? JSON_COMPACT : JSON_INDENTED);
	arena_release(&arena);
}

/* The jobs go in the document's first list one at a time, since all their trees would be huge. */
static void print_with_jobs(const struct node *document, const struct question *question,
                            diagnosis_list diagnoses)
{
	struct buffer frame = {0}, job = {0};
	struct arena scratch = {0};
	json_write(&frame, document, JSON_INDENTED);
	int opening = (int)strcspn(frame.data, "]");
	printf("%.*s", opening, frame.data);
	for (size_t i = 0; i < diagnoses.count; i++) {
		json_write(&job, diagnosis_json(&scratch, question, diagnoses.items[i]), JSON_INDENTED);
		char *rest = job.data;
		printf("%s%s", i ? ", " : "", strsep(&rest, "\n"));
		while (rest)
			printf("\n\t\t%s", strsep(&rest, "\n"));
		buffer_truncate(&job, 0);
		arena_reset(&scratch);
	}
	puts(frame.data + opening);
	arena_release(&scratch);
	buffer_release(&job);
	buffer_release(&frame);
}

static void add_group(struct arena *arena, struct node *list, const struct group *group)
{
	struct node *map = node_add_map(arena, list, NULL);
	node_add_text(arena, map, "verdict", verdict_name(group->verdict));
	node_add_text(arena, map, "title", group->title);
	struct node *members = node_add(map, "members", node_new(arena, NODE_LIST));
	EACH(member, group->members)
		node_add(members, NULL, node_new_string(arena, object_title(arena, member->subject)));
	node_add(map, "fix",
	         group->fix.summary ? fix_json(arena, &group->fix) : node_new(arena, NODE_NULL));
}

void print_job_list_json(const struct question *question, diagnosis_list diagnoses,
                         const struct scheduler_health *health, const struct node *more)
{
	struct arena arena = {0};
	struct node *document = jobs_json(&arena, question, (diagnosis_list){0}, false);
	struct node *list = node_add(document, "groups", node_new(&arena, NODE_LIST));
	group_list groups = group_jobs(question, diagnoses);
	EACH(group, groups)
		add_group(&arena, list, group);
	struct node *stopped = node_add(document, "stopped", node_new(&arena, NODE_LIST));
	EACH(cause, health->causes) {
		struct node *map = node_add_map(&arena, stopped, NULL);
		node_add_text(&arena, map, "id", cause_info(cause->id)->id);
		node_add_text(&arena, map, "object", cause->object);
		node_add_text(&arena, map, "message", cause->message);
		node_add_text(&arena, map, "upstream", cause->upstream);
	}
	node_add_texts(&arena, document, "unread", gap_texts(&arena, health->unmodelled));
	EACH_CHILD(member, more)
		node_add(document, member->key, node_copy(&arena, member));
	print_with_jobs(document, question, diagnoses);
	arena_release(&arena);
}
