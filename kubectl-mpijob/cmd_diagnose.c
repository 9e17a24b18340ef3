#include <unistd.h>

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/changes/changes.h"
#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/diagnose/answer.h"
#include "kubectl-mpijob/diagnose/arguments.h"
#include "kubectl-mpijob/diagnose/displace.h"
#include "kubectl-mpijob/diagnose/given_logs.h"
#include "kubectl-mpijob/diagnose/print/print.h"
#include "kubectl-mpijob/diagnose/subject.h"

enum { DEFAULT_INTERVAL_SECONDS = 5, MOST_FAILED_POLLS = 5 };

static const struct option own_options[] = {
	{"output", 'o', "FORMAT", "how to print the answer", "text json prometheus"},
	{"all-namespaces", 'A', NULL, "list the jobs of every namespace", NULL},
	{"selector", 'l', "SELECTOR", "list only the jobs with these labels", NULL},
	{"queue", 0, "NAME", "list only the jobs of this queue, or of the queues below it", NULL},
	{"filename", 'f', "FILE", "predict what would happen to the jobs in this file; repeatable",
     NULL},
	{"log", 0, "FILE", "say why the run in this log, folder of logs or - failed; repeatable", NULL},
	{"watch", 'w', NULL, "print each change of verdict until the job runs or ends", NULL},
	{"until", 0, "STATE", "with training, --watch goes on until the log shows a step",
     "running training"},
	{"interval", 0, "DURATION", "how often --watch asks (default 5s)", NULL},
	{0},
};

static bool wants_prometheus(const struct arguments *arguments)
{
	return text_equal(option_value(arguments, "output"), "prometheus");
}

static enum exit_status status_of(diagnosis_list diagnoses)
{
	enum exit_status status = EXIT_FINE;
	EACH(diagnosis, diagnoses) {
		if (diagnosis->verdict == VERDICT_UNKNOWN)
			status = status ? status : EXIT_UNKNOWN;
		else if (diagnosis->verdict >= VERDICT_FAILED)
			status = EXIT_PROBLEM;
	}
	return status;
}

/* An unreadable list is not an empty one, so "no job is held up" needs the jobs to have been read.
 */
static bool can_list(const struct question *question, const char *namespace,
                     struct failure *failure)
{
	const struct snapshot *snapshot = question->snapshot;
	for (enum kind kind = 0; kind_is_job(kind); kind++) {
		if (!snapshot->shelves[kind].why_unread ||
		    snapshot_covers(snapshot, kind,
		                    kind_info(kind)->stays_in_namespace && !namespace ? snapshot->namespace
		                                                                      : namespace))
			continue;
		if (require_kind(question->arena, snapshot, kind, namespace, failure) ||
		    kind == KIND_DEFAULT_JOB)
			return false;
		struct page page = page_for(stderr);
		page_add(&page, TONE_WARNING, "warning:");
		page_add(&page, TONE_PLAIN, " %s", failure->message);
		page_end_line(&page);
		page_print(&page, stderr);
	}
	return true;
}

/* As text at once, since it comes first; as JSON into `more`. */
static enum exit_status tell_changes(const struct question_arguments *asked,
                                     const struct question *question, diagnosis_list after,
                                     const struct scheduler_health *health, struct node *more)
{
	struct change_report report = find_changes(question, after, health);
	if (wants_json(asked->arguments))
		add_changes_json(question->arena, more, &report);
	else if (text_equal(text_or(option_value(asked->arguments, "output"), "text"), "text"))
		print_changes(question->arena, &report);
	return change_status(&report);
}

static enum exit_status list_jobs(const struct question_arguments *asked,
                                  const struct question *question, struct failure *failure)
{
	const struct snapshot *snapshot = question->snapshot;
	if (!can_list(question, asked->namespace, failure))
		return EXIT_TROUBLE;
	diagnosis_list all = answer_all(question, asked->namespace),
				   diagnoses = filter_jobs(question, &asked->filter, all);
	struct scheduler_health health = check_scheduler_health(question);
	const char *only_read =
		snapshot->shelves[KIND_DEFAULT_JOB].extent == EXTENT_NAMESPACE ? snapshot->namespace : NULL;
	struct node *more = node_new(question->arena, NODE_MAP);
	bool is_change = asks_about_change(asked->arguments);
	enum exit_status of_change = is_change ? tell_changes(asked, question, all, &health, more) : 0;
	if (wants_json(asked->arguments))
		print_job_list_json(question, diagnoses, &health, more);
	else if (wants_prometheus(asked->arguments))
		print_prometheus(question, diagnoses, &health);
	else
		print_job_list(
			question, diagnoses, &health,
			filter_text(question->arena, &asked->filter, text_or(asked->namespace, only_read)));
	if (is_change)
		return of_change;
	print_warnings_aside(warn_of_new_objects(question));
	enum exit_status status = health.causes.count ? EXIT_PROBLEM : status_of(diagnoses);
	return status == EXIT_FINE && health.unmodelled.count ? EXIT_UNKNOWN : status;
}

static enum exit_status diagnose_once(struct arena *arena, const struct question_arguments *asked,
                                      struct failure *failure)
{
	struct question question;
	object_list subjects = {0};
	diagnosis_list diagnoses = {0};
	if (option_value(asked->arguments, "log")) {
		PUSH(arena, diagnoses, answer_given_logs(arena, asked, &question, failure));
		if (!diagnoses.items[0])
			return EXIT_TROUBLE;
	} else if (!ask_question(arena, asked, &question, &subjects, failure)) {
		return EXIT_TROUBLE;
	} else if (!subjects.count) {
		return list_jobs(asked, &question, failure);
	}
	warning_list warnings = warn_of_new_objects(&question);
	EACH(subject, subjects) {
		struct diagnosis *diagnosis = answer_one(&question, subject);
		EACH(warning, warnings)
			PUSH(arena, diagnosis->warnings, warning);
		PUSH(arena, diagnoses, diagnosis);
	}
	if (wants_json(asked->arguments))
		print_json(&question, diagnoses, false, false);
	for (size_t i = 0; !wants_json(asked->arguments) && i < diagnoses.count; i++) {
		if (i)
			putchar('\n');
		print_diagnosis(&question, diagnoses.items[i], false);
	}
	return status_of(diagnoses);
}

static void print_change(const struct question_arguments *asked, const struct question *question,
                         struct diagnosis *diagnosis, bool is_first)
{
	if (wants_json(asked->arguments)) {
		print_json(question, (diagnosis_list){&diagnosis, 1, 1}, false, true);
	} else if (is_first) {
		print_diagnosis(question, diagnosis, false);
	} else {
		struct page page = page_for(stdout);
		page_end_line(&page);
		page_add(&page, TONE_FAINT, "%s ",
		         timestamp_text(question->arena, question->snapshot->time));
		print_headline(&page, question, diagnosis);
		if (diagnosis->is_training)
			page_line(&page, TONE_PLAIN, 2, "%s", diagnosis->notes[STAGE_LAUNCH]);
		EACH_AT(warning, diagnosis->warnings)
			if (text_among(warning->id, "launch-in-doubt log-not-read"))
				page_line(&page, TONE_PLAIN, 2, "%s", warning->message);
		page_print(&page, stdout);
	}
}

/* Returns whether there is no more to wait for. */
static bool ends_watch(const struct arguments *arguments, const struct diagnosis *diagnosis,
                       enum exit_status *status)
{
	bool awaits_steps =
		text_equal(option_value(arguments, "until"), "training") && !diagnosis->is_training;
	*status = diagnosis->verdict == VERDICT_FAILED ? EXIT_PROBLEM : EXIT_FINE;
	if (diagnosis->verdict != VERDICT_RUNNING)
		return diagnosis->verdict == VERDICT_FINISHED || diagnosis->verdict == VERDICT_FAILED;
	if (awaits_steps && diagnosis->may_not_read_logs) {
		*status = EXIT_UNKNOWN;
		return true;
	}
	return !awaits_steps && !diagnosis->is_retrying;
}

static enum exit_status watch(struct arena *arena, const struct question_arguments *asked,
                              double interval, struct failure *failure)
{
	const char *last = NULL;
	for (int failed_polls = 0;; usleep((useconds_t)(interval * 1e6))) {
		struct arena poll = {0};
		struct question question;
		object_list subjects = {0};
		if (!ask_question(&poll, asked, &question, &subjects, failure)) {
			arena_release(&poll);
			/* A job that is being submitted again is gone for a moment. */
			if (!last || ++failed_polls == MOST_FAILED_POLLS)
				return EXIT_TROUBLE;
			continue;
		}
		failed_polls = 0;
		struct diagnosis *diagnosis = answer_one(&question, subjects.items[0]);
		enum exit_status status;
		bool is_over = ends_watch(asked->arguments, diagnosis, &status);
		const char *state =
			arena_printf(&poll, "%d %d %d %d %s", diagnosis->verdict, diagnosis->is_training,
		                 diagnosis->is_retrying, diagnosis->lead ? (int)diagnosis->lead->id : -1,
		                 text_or(diagnosis->lead ? diagnosis->lead->object : NULL, ""));
		if (!text_equal(state, last)) {
			print_change(asked, &question, diagnosis, !last);
			last = arena_strdup(arena, state);
		}
		arena_release(&poll);
		if (fflush(stdout) != 0 || is_over)
			return status;
	}
}

static bool check_log_usage(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	static const char *const inputs[] = {"log", "filename", "from"};
	size_t from_input = 0;
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		from_input += string_list_has(option_values(arena, arguments, inputs[i]), "-");
	if (option_is_on(arguments, "all-namespaces") || option_is_on(arguments, "watch") ||
	    option_value(arguments, "with") || option_value(arguments, "drain")) {
		fail(failure, "--log is about one run that has happened, and does not go with -A, --watch, "
		              "--with or --drain");
		return fail_hint(failure,
		                 "write kubectl mpijob diagnose --log FILE, with -f or --from for the job");
	}
	if (option_value(arguments, "save") && !arguments->operands.count &&
	    !option_value(arguments, "filename") && !option_value(arguments, "from")) {
		fail(failure, "--save needs the job that the log belongs to");
		return fail_hint(failure, "add its name, -f or --from");
	}
	if (from_input < 2)
		return true;
	fail(failure, "only one of --log, -f and --from can read standard input");
	return fail_hint(failure, "put the other in a file");
}

static bool check_usage(struct arena *arena, const struct arguments *arguments,
                        struct question_arguments *asked, double *interval, struct failure *failure)
{
	string_list operands = arguments->operands;
	const char *every = option_value(arguments, "interval");
	bool predicts = option_value(arguments, "filename"),
		 lists_all = option_is_on(arguments, "all-namespaces");
	if (operands.count == 2 && kind_typed(operands.items[0]) <= KIND_POD)
		asked->target = arena_printf(arena, "%s/%s", operands.items[0], operands.items[1]);
	else if (operands.count == 1)
		asked->target = operands.items[0];
	if ((operands.count && !asked->target) || (asked->target != NULL) + predicts + lists_all > 1) {
		fail(failure, "diagnose takes one job's name, or -f, or -A");
		return fail_hint(failure, "see kubectl mpijob diagnose --help");
	}
	bool wants_list = option_value(arguments, "selector") || option_value(arguments, "queue") ||
	                  wants_prometheus(arguments);
	if (wants_list && (asked->target || predicts || option_value(arguments, "log"))) {
		fail(failure, "-l, --queue and -o prometheus are for a list, and not for one job");
		return fail_hint(failure, "write kubectl mpijob diagnose -A, or -n NAMESPACE, with them");
	}
	if (option_value(arguments, "log") && !check_log_usage(arena, arguments, failure))
		return false;
	if (option_is_on(arguments, "watch") && (!asked->target || option_value(arguments, "from"))) {
		fail(failure, "--watch needs the name of a job in a live cluster");
		return fail_hint(failure, "write kubectl mpijob diagnose NAME --watch");
	}
	if (option_value(arguments, "until") && !option_is_on(arguments, "watch")) {
		fail(failure, "--until needs --watch");
		return fail_hint(failure, "write kubectl mpijob diagnose NAME --watch --until training");
	}
	if (every && (!duration_parse(every, interval) || *interval <= 0 || *interval > 3600)) {
		fail(failure, "--interval \"%s\" is not a duration of up to an hour", every);
		return fail_hint(failure, "write it as 5s or 2m");
	}
	return !asked->target || target_is_valid(arena, asked->target, failure);
}

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	struct question_arguments asked = {.arguments = arguments};
	double interval = DEFAULT_INTERVAL_SECONDS;
	if (!check_usage(arena, arguments, &asked, &interval, failure) ||
	    !read_job_filter(arena, arguments, &asked.filter, failure))
		return EXIT_TROUBLE;
	asked.source = source_open(arena, arguments, failure);
	if (!asked.source)
		return EXIT_TROUBLE;
	asked.namespace =
		option_is_on(arguments, "all-namespaces") ? NULL : source_namespace(asked.source);
	enum exit_status status = option_is_on(arguments, "watch")
	                              ? watch(arena, &asked, interval, failure)
	                              : diagnose_once(arena, &asked, failure);
	source_close(asked.source);
	return status;
}

const struct command diagnose_command = {
	.name = "diagnose",
	.summary = "Say why a job is not running, with the numbers and a fix",
	.operands = "[NAME | KIND/NAME]",
	.examples =
		"# Why is this job not running?\n"
		"kubectl mpijob diagnose train -n ml\n" KINDS_COMMENT
		"kubectl mpijob diagnose vcjob/train\n"
		"# Every job that is not running, grouped by cause\n"
		"kubectl mpijob diagnose -A\n"
		"# Would this job start, if that queue were changed first?\n"
		"kubectl mpijob diagnose -f job.yaml --with queue.yaml\n"
		"# Would any job be worse off with this change, this upgrade, or without this node?\n"
		"kubectl mpijob diagnose -A --with queues.yaml\n"
		"kubectl mpijob diagnose -A --release volcano=v1.15.1 --drain gpu-3\n"
		"# Why did this run fail?\n"
		"kubectl mpijob diagnose --log launcher.log -f job.yaml\n"
		"# Keep a snapshot for a bug report, and replay it\n"
		"kubectl mpijob diagnose train --save cluster.json\n"
		"kubectl mpijob diagnose train --from cluster.json\n",
	.option_groups = QUESTION_OPTION_GROUPS(own_options),
	.run = run,
};
