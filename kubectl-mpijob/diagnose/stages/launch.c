#include "kubectl-mpijob/diagnose/stages/launch.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/launch.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/circumstances.h"

static const char *log_title(const struct findings *findings, const struct pod_log *log)
{
	const char *title = log->pod    ? say(findings, "the log of pod %s", log->pod)
	                    : log->file ? say(findings, "the log in %s", log->file)
	                                : "the log";
	return log->is_previous ? say(findings, "%s (an earlier run)", title) : title;
}

static void quote_lines(struct findings *findings, const struct pod_log *log)
{
	enum { MOST_LINES = 12 };
	string_list *evidence = &findings->diagnosis->evidence;
	for (size_t i = 0; log && i < log->lines.count && evidence->count < MOST_LINES; i++)
		string_list_add_once(findings->arena, evidence, log->lines.items[i]);
}

static const char *root_text(const struct findings *findings, struct run_summary run,
                             const char *text)
{
	return signature_text(findings->arena, text, run.root->names);
}

static struct cause *describe(struct findings *findings, const struct launch_failure *failure)
{
	struct run_summary run = failure->run;
	const struct circumstance *kill = find_circumstance(failure, RAN_OUT_OF_MEMORY);
	const char *message = root_text(findings, run, run.signature->message);
	bool is_overruled = failure->refusal.cause != run.signature->cause;
	struct cause *cause = add_cause(findings, &failure->refusal, "%s",
	                                is_overruled ? circumstance_text(findings, kill) : message);
	cause->heading = log_title(findings, run.root);
	cause->signature = failure->refusal.rule;
	cause->names = is_overruled ? (label_set){0} : run.root->names;
	if (is_overruled)
		add_detail(findings, cause, "%s", message);
	else if (!find_circumstance(failure, OPERATOR_HAS_NO_SSH))
		add_detail(findings, cause, "%s", run.signature->why);
	EACH_AT(circumstance, failure->circumstances)
		if (!is_overruled || circumstance != kill)
			add_detail(findings, cause, "%s", circumstance_text(findings, circumstance));
	findings->diagnosis->evidence.count = 0;
	quote_lines(findings, run.root);
	quote_lines(findings, run.witness);
	propose_for_launch(findings, cause, failure);
	return cause;
}

struct cause *describe_launch(struct findings *findings)
{
	if (!findings->world->snapshot->logs.count)
		return NULL;
	struct launch_failure failure = launch_failure(findings->world, findings->job_state);
	return failure.run.signature ? describe(findings, &failure) : NULL;
}

void describe_unexplained(struct findings *findings, struct cause *cause)
{
	if (!findings->in_depth)
		return;
	struct launch_failure failure = launch_failure(findings->world, findings->job_state);
	EACH_AT(circumstance, failure.circumstances)
		add_detail(findings, cause, "%s", circumstance_text(findings, circumstance));
	propose_for_launch(findings, cause, &failure);
	const struct pod_log *log = failure.run.root;
	if (log && log->last_line)
		add_detail(findings, cause, "%s shows no fault that is recognised",
		           log_title(findings, log));
	quote_lines(findings, log);
}

void describe_progress(struct findings *findings)
{
	enum launch_state state = launch_state(findings->world, findings->job_state);
	findings->diagnosis->is_training = state == LAUNCH_TRAINING;
	if (state == LAUNCH_TRAINING)
		add_note(findings, STAGE_LAUNCH, "its log shows steps, and no fault since");
	if (state != LAUNCH_TROUBLED)
		return;
	struct run_summary run = launch_failure(findings->world, findings->job_state).run;
	findings->diagnosis->is_retrying = run.root->outcome >= LOG_HANGING;
	struct warning *warning =
		add_warning(findings, "launch-in-doubt", "%s ends in a fault, which may yet pass: %s",
	                log_title(findings, run.root),
	                run.signature ? root_text(findings, run, run.signature->message)
	                              : "its error is not recognised");
	if (warning)
		warning->details = run.root->lines;
}

static bool quotes_a_log(const struct diagnosis *diagnosis)
{
	EACH(cause, diagnosis->causes)
		if (cause->signature)
			return true;
	return false;
}

void warn_of_early_launch(struct findings *findings)
{
	if (!findings->world->snapshot->logs.count || !findings->diagnosis->causes.count ||
	    quotes_a_log(findings->diagnosis))
		return;
	struct launch_failure failure = launch_failure(findings->world, findings->job_state);
	struct run_summary run = failure.run;
	struct warning *warning =
		run.signature ? add_warning(findings, "launch-fails", "meanwhile, %s says that %s",
	                                log_title(findings, run.root),
	                                root_text(findings, run, run.signature->message))
					  : NULL;
	if (!warning)
		return;
	EACH_AT(circumstance, failure.circumstances)
		PUSH(findings->arena, warning->details, circumstance_text(findings, circumstance));
	EACH(line, run.root->lines)
		PUSH(findings->arena, warning->details, line);
}

static void offer_access(struct findings *findings, struct warning *warning)
{
	const char *kubectl = findings->question->kubectl;
	const char *namespace = shell_word(findings->arena, findings->job_state->namespace);
	PUSH(findings->arena, warning->details,
	     "an administrator can grant it, with the user's name for USER:");
	PUSH(findings->arena, warning->commands,
	     say(findings, "%s create role read-logs -n %s --verb get --resource pods/log", kubectl,
	         namespace));
	PUSH(findings->arena, warning->commands,
	     say(findings, "%s create rolebinding read-logs -n %s --role read-logs --user USER",
	         kubectl, namespace));
}

void warn_of_unread_logs(struct findings *findings)
{
	log_list logs =
		logs_of(findings->arena, findings->world->snapshot, findings->job_state->subject);
	EACH(log, logs) {
		if (!log->why_unread || log->is_previous)
			continue;
		bool is_forbidden = text_equal(log->why_unread, "forbidden");
		findings->diagnosis->may_not_read_logs |= is_forbidden;
		struct warning *warning =
			is_forbidden ? add_warning(findings, "log-not-read",
		                               "you may not read its pods' logs (pods/log is forbidden), "
		                               "so this is only what the objects show")
						 : add_warning(findings, "log-not-read", "%s could not be read: %s",
		                               log_title(findings, log), log->why_unread);
		if (warning && is_forbidden)
			offer_access(findings, warning);
	}
}

void describe_logs_alone(struct findings *findings)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	struct run_summary run =
		summarise_run(logs_of(findings->arena, findings->question->snapshot, diagnosis->subject));
	struct launch_failure failure = failure_of_run(run);
	enum launch_state state = state_of_run(run);
	if (run.signature) {
		diagnosis->lead = describe(findings, &failure);
		diagnosis->verdict = state == LAUNCH_STUCK ? VERDICT_BLOCKED : VERDICT_FAILED;
		return;
	}
	if (state == LAUNCH_TRAINING && !run.root) {
		diagnosis->verdict = VERDICT_RUNNING;
		diagnosis->notes[STAGE_LAUNCH] = "its log shows steps, and no fault since";
		return;
	}
	diagnosis->verdict = VERDICT_UNKNOWN;
	quote_lines(findings, run.root);
	add_gap(findings, &diagnosis->unread,
	        state == LAUNCH_TROUBLED ? "the run failed, and its first error is not recognised"
	        : run.root               ? "the log ends with an error that is not recognised"
	                                 : "the log shows no known fault, and no step of training",
	        NULL);
}
