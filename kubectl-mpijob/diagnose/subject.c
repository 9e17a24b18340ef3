#include "kubectl-mpijob/diagnose/subject.h"

#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"

/* A range of kinds, the likeliest first, and a name. */
struct target {
	enum kind first, last;
	const char *name;
};

static struct target parse_target(const char *text)
{
	const char *slash = strchr(text, '/');
	if (!slash)
		return (struct target){KIND_DEFAULT_JOB, KIND_POD, text};
	struct arena scratch = {0};
	enum kind kind = kind_typed(arena_strndup(&scratch, text, (size_t)(slash - text)));
	bool is_any_group = kind == KIND_POD_GROUP && !memchr(text, '.', (size_t)(slash - text));
	arena_release(&scratch);
	return (struct target){kind, is_any_group ? KIND_COSCHEDULING_GROUP : kind, slash + 1};
}

bool target_is_valid(struct arena *arena, const char *text, struct failure *failure)
{
	struct target target = parse_target(text);
	if (target.first > KIND_POD) {
		struct suggestion near = {.typed = arena_strndup(arena, text, strcspn(text, "/"))};
		string_list kinds = subject_kind_words(arena);
		EACH(kind, kinds)
			suggestion_offer(&near, kind);
		fail(failure, "\"%s\" is not a kind of job", near.typed);
		return near.best
		           ? fail_hint(failure, "did you mean %s?", near.best)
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
	for (enum kind kind = target.first; kind <= target.last && !found.count; kind++)
		EACH(object, snapshot->shelves[kind].objects)
			if (text_equal(object->name, target.name) &&
			    (!namespace || text_equal(object->namespace, namespace)))
				PUSH(arena, found, object);
	return found;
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
		explain_absence(question, target, namespace, failure);
		return NULL;
	}
	fail(failure, "%zu namespaces have a job \"%s\"", found.count, target.name);
	fail_hint(failure, "choose one, such as -n %s",
	          shell_word(question->arena, found.items[0]->namespace));
	return NULL;
}
