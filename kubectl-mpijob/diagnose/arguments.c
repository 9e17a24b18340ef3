#include "kubectl-mpijob/diagnose/arguments.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/document/manifest.h"
#include "core/jobs/job.h"
#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/cluster/files/object_files.h"
#include "kubectl-mpijob/diagnose/displace.h"
#include "kubectl-mpijob/diagnose/stages/observed.h"
#include "kubectl-mpijob/diagnose/subject.h"
#include "rules/volcano/installation.h"

const struct option model_options[] = {
	RELEASE_OPTION,
	{"scheduler-config", 0, "FILE",
     "use this volcano-scheduler.conf, or its ConfigMap, in place of the cluster's", NULL},
	{"with", 0, "FILE", "suppose that these objects were applied first; repeatable", NULL},
	{"drain", 0, "NODE", "suppose that this node were drained first; repeatable", NULL},
	{0},
};

static bool read_scheduler_config(struct arena *arena, const char *path, struct premises *premises,
                                  struct failure *failure)
{
	struct manifest manifest;
	if (!manifest_load(arena, path, &manifest, failure))
		return false;
	const struct node *root = manifest.objects.count ? manifest.objects.items[0] : NULL;
	premises->scheduler_config = node_get(root, "tiers") || node_get(root, "actions")
	                                 ? arena_strndup(arena, manifest.text, manifest.length)
	                                 : NULL;
	EACH(object, manifest.objects)
		EACH_CHILD(entry, node_get(object, "data"))
			if (text_contains(node_string(entry), "tiers"))
				premises->scheduler_config = entry->text;
	if (premises->scheduler_config)
		return true;
	fail(failure, "\"%s\" is no Volcano scheduler configuration", path);
	return fail_hint(
		failure, "it should have \"actions\" and \"tiers\", or be the ConfigMap that holds them");
}

/* A file of -f or --with. */
struct supposed_file {
	const char *path;
	struct manifest manifest;
	bool is_submitted;
};
typedef LIST(struct supposed_file) supposed_file_list;

static bool suppose_file(struct question *question, struct snapshot *overlay,
                         const struct supposed_file *file, const char *namespace, object_list *jobs,
                         struct failure *failure)
{
	const char *path = file->path;
	struct manifest manifest = file->manifest;
	size_t understood = 0;
	EACH(root, manifest.objects) {
		if (kind_of(root) != KIND_COUNT &&
		    text_empty(text_or(node_text(root, "metadata.name"),
		                       node_text(root, "metadata.generateName")))) {
			fail(failure, "%s:%d: this %s has no name", path, root->at.line,
			     node_text(root, "kind"));
			return fail_hint(failure, "set metadata.name");
		}
		const struct object *object = suppose_applied(question, overlay, root, namespace);
		understood += object && (!jobs || kind_is_job(object->kind));
		if (object && jobs && kind_is_job(object->kind))
			PUSH(question->arena, *jobs, object);
	}
	if (jobs)
		question->job_file = manifest.objects.count == 1 && !text_equal(path, "-") ? path : NULL;
	if (understood)
		return true;
	fail(failure, "\"%s\" holds no %s", path, jobs ? "job" : "object that the models read");
	return fail_hint(failure, "check its kind and apiVersion with: kubectl mpijob lint %s",
	                 shell_word(question->arena, path));
}

/* Of jobs that the files define twice, the last one stands. */
static object_list still_submitted(const struct question *question, object_list jobs)
{
	object_list kept = {0};
	EACH(job, jobs)
		EACH(submitted, question->premises.submitted)
			if (job == submitted)
				PUSH(question->arena, kept, job);
	return kept;
}

/* Before the cluster is read, since what they hold may call for more of it. */
static bool load_files(const struct question_arguments *asked, const struct question *question,
                       supposed_file_list *files, struct failure *failure)
{
	object_list expected = {0};
	for (int is_submitted = 0; is_submitted <= 1; is_submitted++) {
		string_list paths =
			option_values(question->arena, asked->arguments, is_submitted ? "filename" : "with");
		EACH(path, paths) {
			struct supposed_file file = {.path = path, .is_submitted = is_submitted};
			if (!load_file_to_apply(question->arena, path, &file.manifest, failure))
				return false;
			EACH(root, file.manifest.objects)
				if (kind_of(root) != KIND_COUNT && source_is_live(asked->source))
					PUSH(question->arena, expected, question_decode(question, root));
			PUSH(question->arena, *files, file);
		}
	}
	EACH(object, expected)
		if (kind_info(object->kind)->fetch == FETCH_IF_ASKED)
			source_ask_for_rare_jobs(asked->source);
	const char *slash = asked->target ? strchr(asked->target, '/') : NULL;
	source_expect(asked->source, expected, slash ? slash + 1 : asked->target);
	return true;
}

static struct pool *new_memo(struct arena *arena)
{
	return arena_copy(arena, &(struct pool){.arena = arena}, sizeof(struct pool));
}

bool asks_about_change(const struct arguments *arguments)
{
	return option_is_on(arguments, "all-namespaces") &&
	       (option_value(arguments, "with") || option_value(arguments, "release") ||
	        option_value(arguments, "drain"));
}

/* Where Volcano's image names no release, --release may only be saying which one runs. */
static bool may_only_name_release(const struct question *question)
{
	return version_known(question->premises.releases.chosen[PROJECT_VOLCANO]) &&
	       !version_known(volcano_release(question->snapshot, &(struct releases){0}));
}

static bool suppose_changes(const struct question_arguments *asked, struct question *question,
                            supposed_file_list files, object_list *jobs, struct failure *failure)
{
	string_list drained = option_values(question->arena, asked->arguments, "drain");
	bool edits_objects = files.count || drained.count;
	if (!edits_objects && !asks_about_change(asked->arguments))
		return true;
	struct question *before = arena_copy(question->arena, question, sizeof(*question));
	question->before = before;
	if (asks_about_change(asked->arguments)) {
		before->premises.releases = (struct releases){0};
		before->premises.memo = new_memo(question->arena);
	}
	if (!edits_objects && may_only_name_release(question))
		return true;
	struct snapshot *overlay = question_overlay(question, question->arena);
	const char *namespace = text_or(asked->namespace, "default");
	EACH_AT(file, files)
		if (!suppose_file(question, overlay, file, namespace, file->is_submitted ? jobs : NULL,
		                  failure))
			return false;
	*jobs = still_submitted(question, *jobs);
	return suppose_displacements(question, overlay, drained, failure);
}

/* Reads again with the rarer kinds of job, if what was read leads to one. */
static bool read_to(const struct question_arguments *asked, struct snapshot *snapshot,
                    const char *namespace, enum depth depth, struct failure *failure)
{
	if (!source_read(asked->source, namespace, depth, snapshot, failure))
		return false;
	bool reads_more = asked->target &&
	                  target_leads_to_rare_job(snapshot, asked->target, namespace) &&
	                  source_ask_for_rare_jobs(asked->source);
	return !reads_more || source_read(asked->source, namespace, depth, snapshot, failure);
}

/* Only a job that is not known to run or to have ended needs the rest of the cluster. */
static bool read_enough(const struct question_arguments *asked, struct snapshot *snapshot,
                        const char *namespace, struct failure *failure)
{
	const struct arguments *arguments = asked->arguments;
	bool needs_cluster = asked->needs_cluster || !asked->target ||
	                     option_value(arguments, "save") || option_value(arguments, "with") ||
	                     option_value(arguments, "drain");
	if (asked->target ? target_names_rare_job(asked->target)
	                  : !asked->needs_cluster && !option_value(arguments, "filename"))
		source_ask_for_rare_jobs(asked->source);
	if (!needs_cluster && source_is_live(asked->source)) {
		if (!read_to(asked, snapshot, namespace, DEPTH_JOBS, failure))
			return false;
		const struct object *job = find_subject(snapshot, asked->target, namespace);
		bool looks_settled = !job || (kind_is_job(job->kind) && AS(job, job)->state >= JOB_RUNNING);
		if (looks_settled && !read_to(asked, snapshot, namespace, DEPTH_NAMESPACE, failure))
			return false;
		job = find_subject(snapshot, asked->target, namespace);
		if (looks_settled && (!job || observed_verdict_in(snapshot, job) != VERDICT_UNKNOWN))
			return true;
	}
	return read_to(asked, snapshot, namespace, DEPTH_CLUSTER, failure);
}

/* A manifest that names its namespace is predicted there, as kubectl would apply it there. */
static const char *namespace_to_read(const struct question_arguments *asked,
                                     supposed_file_list files)
{
	const char *namespace = asked->namespace;
	EACH_AT(file, files)
		EACH(root, file->manifest.objects)
			if (file->is_submitted && kind_is_job(kind_of(root)) && source_is_live(asked->source))
	namespace = text_or(node_text(root, "metadata.namespace"), namespace);
	return namespace;
}

static bool open_question(struct arena *arena, const struct question_arguments *asked,
                          const struct snapshot *snapshot, struct question *question,
                          struct failure *failure)
{
	const char *config = option_value(asked->arguments, "scheduler-config");
	*question = (struct question){
		.arena = arena, .snapshot = snapshot, .kubectl = source_kubectl(asked->source)};
	question->premises.memo = new_memo(arena);
	return read_release_flags(arena, asked->arguments, &question->premises.releases, failure) &&
	       (!config || read_scheduler_config(arena, config, &question->premises, failure));
}

bool read_question(struct arena *arena, const struct question_arguments *asked,
                   struct snapshot *snapshot, struct question *question, struct failure *failure)
{
	return open_question(arena, asked, snapshot, question, failure) &&
	       read_enough(asked, snapshot, asked->namespace, failure);
}

static bool read_logs_of_target(const struct question_arguments *asked,
                                const struct snapshot *snapshot, struct failure *failure)
{
	const struct object *named =
		asked->target ? find_subject(snapshot, asked->target, asked->namespace) : NULL;
	return !named || source_read_logs(asked->source, named, failure);
}

bool ask_question(struct arena *arena, const struct question_arguments *asked,
                  struct question *question, object_list *subjects, struct failure *failure)
{
	struct snapshot *snapshot = snapshot_new(arena);
	supposed_file_list files = {0};
	if (!open_question(arena, asked, snapshot, question, failure) ||
	    !load_files(asked, question, &files, failure) ||
	    !read_enough(asked, snapshot, namespace_to_read(asked, files), failure) ||
	    !read_logs_of_target(asked, snapshot, failure) || !source_save(asked->source, failure) ||
	    !suppose_changes(asked, question, files, subjects, failure))
		return false;
	if (!asked->target)
		return true;
	const struct object *subject =
		require_subject(question, asked->target, asked->namespace, failure);
	if (subject)
		PUSH(arena, *subjects, subject);
	return subject;
}
