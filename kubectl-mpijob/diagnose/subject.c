#include "kubectl-mpijob/diagnose/subject.h"

#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/objects/volcano_objects.h"

/* A range of kinds, the likeliest first, and a name. */
struct target {
	enum kind first, last;
	const char *name;
	const char *owner_kind; /* as typed, for a kind that is known only by its Workload or group */
	size_t owner_length;
};

static struct target parse_target(const char *text)
{
	const char *slash = strchr(text, '/');
	if (!slash)
		return (struct target){KIND_DEFAULT_JOB, KIND_POD, text, NULL, 0};
	struct arena scratch = {0};
	enum kind kind = kind_typed(arena_strndup(&scratch, text, (size_t)(slash - text)));
	bool is_any_group = kind == KIND_POD_GROUP && !memchr(text, '.', (size_t)(slash - text));
	arena_release(&scratch);
	if (kind == KIND_COUNT)
		return (struct target){KIND_POD_GROUP, KIND_WORKLOAD, slash + 1, text,
		                       (size_t)(slash - text)};
	return (struct target){kind, is_any_group ? KIND_COSCHEDULING_GROUP : kind, slash + 1, NULL, 0};
}

/* As kubectl takes a kind: singular or plural, with or without its group, or by a short name. */
static bool is_word_for(struct arena *arena, const char *word, const struct owner *owner)
{
	static const struct {
		const char *word, *kind;
	} short_names[] = {{"lws", "LeaderWorkerSet"},
	                   {"aw", "AppWrapper"},
	                   {"sts", "StatefulSet"},
	                   {"sparkapp", "SparkApplication"},
	                   {"rs", "ReplicaSet"}};
	const char *dot = strchr(word, '.');
	const char *bare = arena_strndup(arena, word, strcspn(word, "."));
	if (dot && !text_starts(owner->api_version, arena_printf(arena, "%s/", dot + 1)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(short_names); i++)
		if (text_equal(bare, short_names[i].word))
			return text_equal(owner->kind, short_names[i].kind);
	return text_equal_ignoring_case(bare, owner->kind) ||
	       text_equal_ignoring_case(bare, arena_printf(arena, "%ss", owner->kind));
}

/* A LeaderWorkerSet's group belongs to its leader pod, and only a label names the set. */
static struct owner sponsor_of(const struct object *object)
{
	const char *set = label_value(object->labels, LEADER_SET_LABEL);
	if (set)
		return (struct owner){"leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", set, ""};
	return object->sponsor ? *object->sponsor : (struct owner){0};
}

/* An owner may have several. Kueue's comes before a group, and one that is held before one that is
 * not. */
static int urgency(const struct object *object)
{
	if (object->kind != KIND_WORKLOAD)
		return text_among(AS(pod_group, object)->phase, "Running Completed Finished") ? 1 : 4;
	if (object_is(object, "Finished"))
		return 0;
	return !object_is(object, "Admitted") ? 5 : object_is(object, "PodsReady") ? 2 : 3;
}

/* One for each namespace that has such an owner. */
static object_list sponsored(struct arena *arena, const struct snapshot *snapshot,
                             struct target target, const char *namespace)
{
	const char *word =
		target.owner_kind ? arena_strndup(arena, target.owner_kind, target.owner_length) : NULL;
	object_list found = {0};
	for (enum kind kind = KIND_POD_GROUP; kind <= KIND_WORKLOAD; kind++) {
		EACH(object, snapshot->shelves[kind].objects) {
			struct owner owner = sponsor_of(object);
			if (!text_equal(owner.name, target.name) ||
			    (word && !is_word_for(arena, word, &owner)) ||
			    (namespace && !text_equal(object->namespace, namespace)))
				continue;
			size_t at = 0;
			while (at < found.count && !text_equal(found.items[at]->namespace, object->namespace))
				at++;
			if (at == found.count)
				PUSH(arena, found, object);
			else if (urgency(object) > urgency(found.items[at]))
				found.items[at] = object;
		}
	}
	return found;
}

/* NULL unless the word is one slip away from a kind that is known. */
static const char *kind_meant(struct arena *arena, const char *word)
{
	struct suggestion near = {.typed = word};
	string_list kinds = subject_kind_words(arena);
	EACH(kind, kinds)
		suggestion_offer(&near, kind);
	return near.distance <= 1 ? near.best : NULL;
}

bool target_is_valid(struct arena *arena, const char *text, struct failure *failure)
{
	struct target target = parse_target(text);
	const char *word = arena_strndup(arena, text, strcspn(text, "/"));
	const char *meant = target.owner_kind ? kind_meant(arena, word) : NULL;
	if (target.first > KIND_POD || meant || !*word) {
		string_list kinds = subject_kind_words(arena);
		fail(failure, "\"%s\" is not a kind of job", word);
		return meant ? fail_hint(failure, "did you mean %s?", meant)
		             : fail_hint(failure, "use %s", text_join(arena, kinds, " or ", kinds.count));
	}
	if (*target.name)
		return true;
	fail(failure, "\"%s\" names no job", text);
	return fail_hint(failure, "write NAME or KIND/NAME");
}

static object_list namesakes(struct arena *arena, const struct snapshot *snapshot,
                             struct target target, const char *namespace)
{
	object_list found = {0};
	if (target.owner_kind)
		return sponsored(arena, snapshot, target, namespace);
	for (enum kind kind = target.first; kind <= target.last && !found.count; kind++)
		EACH(object, snapshot->shelves[kind].objects)
			if (text_equal(object->name, target.name) &&
			    (!namespace || text_equal(object->namespace, namespace)))
				PUSH(arena, found, object);
	bool is_bare = target.first == KIND_DEFAULT_JOB && target.last == KIND_POD;
	return found.count || !is_bare ? found : sponsored(arena, snapshot, target, namespace);
}

const struct object *find_subject(const struct snapshot *snapshot, const char *target,
                                  const char *namespace)
{
	struct arena scratch = {0};
	object_list found = namesakes(&scratch, snapshot, parse_target(target), namespace);
	const struct object *subject = found.count == 1 ? found.items[0] : NULL;
	arena_release(&scratch);
	return subject;
}

static bool is_rare(enum kind kind)
{
	return kind != KIND_COUNT && kind_info(kind)->fetch == FETCH_IF_ASKED;
}

bool target_names_rare_job(const char *target)
{
	return is_rare(parse_target(target).first);
}

bool target_leads_to_rare_job(const struct snapshot *snapshot, const char *target,
                              const char *namespace)
{
	const struct object *object = find_subject(snapshot, target, namespace);
	if (!strchr(target, '/') && (!object || !kind_is_job(object->kind)))
		return true;
	/* A group that Volcano made belongs to a Job, and that to a set. */
	for (int depth = 0; object && object->owner && depth < 3; depth++) {
		enum kind kind = kind_named(object->owner->api_version, object->owner->kind);
		if (is_rare(kind))
			return true;
		object = snapshot_find(snapshot, kind, object->namespace, object->owner->name);
	}
	return false;
}

bool require_kind(struct arena *arena, const struct snapshot *snapshot, enum kind kind,
                  const char *namespace, struct failure *failure)
{
	const char *resource = kind_resource(arena, kind), *why = snapshot->shelves[kind].why_unread;
	const char *where = namespace && kind_info(kind)->namespaced
	                        ? arena_printf(arena, " in namespace \"%s\"", namespace)
	                        : "";
	if (kind_info(kind)->custom && snapshot_serves(snapshot, kind, NULL) == ANSWER_NO) {
		fail(failure, "the cluster has no CRD %s", resource);
		return fail_hint(failure, "install the project that provides it, or check --context");
	}
	if (snapshot_covers(snapshot, kind, namespace))
		return true;
	fail(failure, "cannot list %s%s: %s", resource, where,
	     text_or(why, "the files do not hold them"));
	if (text_equal(why, "forbidden"))
		return fail_hint(failure, "ask an administrator for the verb list on %s%s, or check -n",
		                 resource, where);
	return fail_hint(failure, why ? "try again, or check the API server's health"
	                              : "add them with another --from");
}

/* A snapshot that is older than a kind never asked for it, which is no sign of it. */
static bool may_be_installed(const struct snapshot *snapshot, enum kind kind)
{
	const struct shelf *shelf = &snapshot->shelves[kind];
	enum answer served =
		kind_info(kind)->custom ? snapshot_serves(snapshot, kind, NULL) : ANSWER_NO;
	return served == ANSWER_UNKNOWN ? shelf->extent != EXTENT_UNREAD || shelf->why_unread
	                                : served == ANSWER_YES;
}

static void explain_absent_owner(const struct question *question, struct target target,
                                 const char *namespace, struct failure *failure)
{
	struct arena *arena = question->arena;
	object_list elsewhere = sponsored(arena, question->snapshot, target, NULL);
	string_list kinds = subject_kind_words(arena);
	for (enum kind kind = target.first; kind <= target.last; kind++)
		if (!elsewhere.count && question->snapshot->shelves[kind].why_unread &&
		    !require_kind(arena, question->snapshot, kind, namespace, failure))
			return;
	fail(failure, "no Workload or PodGroup%s belongs to a %.*s \"%s\"",
	     namespace ? arena_printf(arena, " in namespace \"%s\"", namespace) : "",
	     (int)target.owner_length, target.owner_kind, target.name);
	if (elsewhere.count)
		fail_hint(failure, "there is one in another namespace: add -n %s",
		          shell_word(arena, elsewhere.items[0]->namespace));
	else
		fail_hint(failure, "ask about one of its pods; the kinds that are read are %s",
		          text_join(arena, kinds, " and ", kinds.count));
}

static void explain_absence(const struct question *question, struct target target,
                            const char *namespace, struct failure *failure)
{
	struct arena *arena = question->arena;
	const struct snapshot *snapshot = question->snapshot;
	object_list elsewhere = namesakes(arena, snapshot, target, NULL);
	struct suggestion near = {.typed = target.name};
	bool any_installed = false;
	for (enum kind kind = target.first; kind <= target.last; kind++) {
		any_installed = any_installed || may_be_installed(snapshot, kind);
		EACH(object, snapshot->shelves[kind].objects)
			if (!namespace || text_equal(object->namespace, namespace))
				suggestion_offer(&near, object->name);
	}
	bool kind_is_to_blame =
		target.first == target.last || !any_installed || snapshot->shelves[target.first].why_unread;
	if (!near.best && !elsewhere.count && kind_is_to_blame && !snapshot->assembled &&
	    !require_kind(arena, snapshot, target.first, namespace, failure))
		return;
	fail(failure, "no %s \"%s\"%s",
	     target.last == KIND_POD && target.first != KIND_POD ? "job"
	                                                         : kind_info(target.first)->name,
	     target.name, namespace ? arena_printf(arena, " in namespace \"%s\"", namespace) : "");
	if (elsewhere.count)
		fail_hint(failure, "there is one in another namespace: add -n %s",
		          shell_word(arena, elsewhere.items[0]->namespace));
	else if (near.best)
		fail_hint(failure, "did you mean \"%s\"?", near.best);
	else
		fail_hint(failure, "check -n; with no name, diagnose lists the jobs that are not running");
}

const struct object *require_subject(const struct question *question, const char *text,
                                     const char *namespace, struct failure *failure)
{
	struct target target = parse_target(text);
	EACH(job, question->premises.submitted)
		if (job->kind >= target.first && job->kind <= target.last &&
		    text_equal(job->name, target.name) &&
		    (!namespace || text_equal(job->namespace, namespace)))
			return job;
	object_list found = namesakes(question->arena, question->snapshot, target, namespace);
	if (found.count == 1)
		return found.items[0];
	if (!found.count) {
		(target.owner_kind ? explain_absent_owner : explain_absence)(question, target, namespace,
		                                                             failure);
		return NULL;
	}
	fail(failure, "%zu namespaces have a job \"%s\"", found.count, target.name);
	fail_hint(failure, "choose one, such as -n %s",
	          shell_word(question->arena, found.items[0]->namespace));
	return NULL;
}
