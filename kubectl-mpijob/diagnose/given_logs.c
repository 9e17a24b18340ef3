#include "kubectl-mpijob/diagnose/given_logs.h"

#include <ctype.h>

#include "core/base/text.h"
#include "kubectl-mpijob/cluster/files/log_files.h"
#include "kubectl-mpijob/cluster/files/log_records.h"
#include "kubectl-mpijob/cluster/files/object_files.h"
#include "kubectl-mpijob/diagnose/answer.h"
#include "kubectl-mpijob/diagnose/find_fixes.h"
#include "kubectl-mpijob/diagnose/stages/launch.h"
#include "kubectl-mpijob/diagnose/subject.h"
#include "rules/launch/failure/failure.h"

/* The job has run, so it is not submitted anew; one that the objects hold is that job. */
static bool add_jobs_of_file(const struct question_arguments *asked, struct question *question,
                             const char *path, object_list *jobs, struct failure *failure)
{
	struct manifest manifest;
	size_t before = jobs->count;
	if (!load_file_to_apply(question->arena, path, &manifest, failure))
		return false;
	EACH(root, manifest.objects) {
		enum kind kind = kind_of(root);
		struct node *copy = node_copy(question->arena, root),
					*metadata = (struct node *)node_get(copy, "metadata");
		const char *name =
			text_or(node_text(metadata, "name"), node_text(metadata, "generateName"));
		if (!kind_is_job(kind) || !name)
			continue;
		const char *namespace =
			text_or(node_text(metadata, "namespace"), text_or(asked->namespace, "default"));
		const struct object *job = snapshot_find(question->snapshot, kind, namespace, name);
		node_set(metadata, "namespace", node_new_string(question->arena, namespace));
		if (!job) {
			struct object *added = (struct object *)source_add(asked->source, copy);
			added->proposed = true;
			job = added;
		}
		PUSH(question->arena, *jobs, job);
	}
	question->job_file = manifest.objects.count == 1 && !text_equal(path, "-") ? path : NULL;
	if (jobs->count > before)
		return true;
	fail(failure, "\"%s\" holds no job", path);
	return fail_hint(failure, "give -f the manifest of the job that printed the log");
}

static object_list stored_jobs(const struct question *question, const char *namespace)
{
	object_list jobs = {0};
	for (enum kind kind = 0; kind_is_job(kind); kind++)
		EACH(job, question->snapshot->shelves[kind].objects)
			if ((!namespace || text_equal(job->namespace, namespace)) &&
			    !(job->owner && kind_is_job(kind_named(job->owner->api_version, job->owner->kind))))
				PUSH(question->arena, jobs, job);
	return jobs;
}

static bool is_named_in(pod_log_list logs, const struct object *job)
{
	size_t length = strlen(job->name);
	EACH_AT(log, logs) {
		const char *host = text_or(log->pod, label_value(log->names, "host"));
		if (text_starts(host, job->name) && host[length] == '-')
			return true;
	}
	return false;
}

static const struct object *job_of_logs(object_list jobs, pod_log_list logs,
                                        struct failure *failure)
{
	const struct object *named = NULL;
	size_t count = 0;
	EACH(job, jobs) {
		bool is_named = jobs.count == 1 || is_named_in(logs, job);
		named = is_named ? job : named;
		count += is_named;
	}
	if (count == 1)
		return named;
	fail(failure, jobs.count
	                  ? "the files hold several jobs, and the log does not say which is its own"
	                  : "the files hold no job to join the log with");
	fail_hint(failure, jobs.count ? "name it: kubectl mpijob diagnose NAME --log ..."
	                              : "add its manifest with -f");
	return NULL;
}

/* A file that is named after a pod is taken for its log. */
static const char *pod_of_file(const struct snapshot *snapshot, const struct pod_log *log)
{
	const char *longest = NULL;
	EACH(pod, snapshot->shelves[KIND_POD].objects) {
		const char *at =
			text_equal(pod->namespace, log->namespace) ? strstr(log->file, pod->name) : NULL;
		if (at && !isalnum((unsigned char)at[strlen(pod->name)]) &&
		    (!longest || strlen(pod->name) > strlen(longest)))
			longest = pod->name;
	}
	return longest;
}

static void add_logs(struct arena *arena, struct snapshot *snapshot, pod_log_list logs,
                     const struct object *job)
{
	snapshot->logs = (pod_log_list){0};
	EACH_AT(log, logs) {
		log->namespace = job ? job->namespace : NULL;
		log->job = job ? object_reference(arena, job) : NULL;
		log->pod = log->pod ? log->pod : pod_of_file(snapshot, log);
		log_record_add(snapshot, log);
	}
}

static struct diagnosis *answer_alone(const struct question *question, const struct object *job)
{
	struct diagnosis *diagnosis = NEW(question->arena, struct diagnosis);
	diagnosis->subject = job;
	diagnosis->is_of_log = true;
	describe_logs_alone(
		&(struct findings){.arena = question->arena, .question = question, .diagnosis = diagnosis});
	find_fixes(question, diagnosis);
	return diagnosis;
}

static const struct object *find_job(const struct question_arguments *asked,
                                     struct question *question, pod_log_list logs,
                                     struct failure *failure)
{
	string_list files = option_values(question->arena, asked->arguments, "filename");
	object_list jobs = files.count ? (object_list){0} : stored_jobs(question, asked->namespace);
	EACH(path, files)
		if (!add_jobs_of_file(asked, question, path, &jobs, failure))
			return NULL;
	const struct object *job =
		asked->target ? require_subject(question, asked->target, asked->namespace, failure)
					  : job_of_logs(jobs, logs, failure);
	if (!job || kind_is_job(job->kind))
		return job;
	fail(failure, "--log goes with a job, and \"%s\" is none", asked->target);
	fail_hint(failure, "name the job that owns it, or give the log alone");
	return NULL;
}

struct diagnosis *answer_given_logs(struct arena *arena, const struct question_arguments *asked,
                                    struct question *question, struct failure *failure)
{
	const struct arguments *arguments = asked->arguments;
	struct snapshot *snapshot = snapshot_new(arena);
	pod_log_list logs = {0};
	if (!log_files_read(arena, option_values(arena, arguments, "log"), &logs, failure) ||
	    !read_question(arena, asked, snapshot, question, failure))
		return NULL;
	bool has_objects =
		asked->target || option_value(arguments, "filename") || option_value(arguments, "from");
	const struct object *job = has_objects ? find_job(asked, question, logs, failure) : NULL;
	if (has_objects && !job)
		return NULL;
	add_logs(arena, snapshot, logs, job);
	if (!job)
		return answer_alone(question, NULL);
	if (!source_read_logs(asked->source, job, failure) || !source_save(asked->source, failure))
		return NULL;
	/* A manifest adds nothing to a log that shows no known fault. */
	if (job->proposed && !summarise_run(logs_of(arena, snapshot, job)).signature)
		return answer_alone(question, job);
	return answer_one(question, job);
}
