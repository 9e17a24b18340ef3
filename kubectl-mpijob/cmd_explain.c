#include <string.h>

#include "core/base/text.h"
#include "kubectl-mpijob/capacity/capacity.h"
#include "kubectl-mpijob/changes/changes.h"
#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/diagnose/answer.h"
#include "kubectl-mpijob/diagnose/arguments.h"
#include "kubectl-mpijob/diagnose/displace.h"
#include "kubectl-mpijob/diagnose/print/print.h"
#include "kubectl-mpijob/diagnose/subject.h"
#include "kubectl-mpijob/explain/cause.h"
#include "kubectl-mpijob/explain/field.h"
#include "kubectl-mpijob/explain/queue_report.h"
#include "kubectl-mpijob/explain/rule.h"
#include "rules/catalog/catalog.h"

static const struct option own_options[] = {
	{"output", 'o', "FORMAT", "how to print the explanation", "text json"},
	{"filename", 'f', "FILE", "with capacity, count workers like those of the job in this file",
     NULL},
	{"api-version", 0, "GROUP/VERSION", "explain a field of this version, not of the preferred one",
     NULL},
	{0},
};

static enum exit_status explain_capacity(const struct question_arguments *asked,
                                         const struct question *question, object_list jobs,
                                         struct failure *failure)
{
	struct capacity capacity;
	if (jobs.count > 1) {
		fail(failure, "explain capacity takes one job, and -f gives %zu", jobs.count);
		fail_hint(failure, "put the one to ask about in a file of its own");
		return EXIT_TROUBLE;
	}
	if (!measure_capacity(question, jobs.count ? jobs.items[0] : NULL, asked->namespace, &capacity,
	                      failure))
		return EXIT_TROUBLE;
	if (wants_json(asked->arguments))
		print_capacity_json(question->arena, &capacity);
	else
		print_capacity(question, &capacity);
	return capacity.unread.count ? EXIT_UNKNOWN : EXIT_FINE;
}

static enum exit_status explain_in_cluster(struct arena *arena, const struct arguments *arguments,
                                           const char *topic, enum kind kind,
                                           struct failure *failure)
{
	const char *slash = strchr(topic, '/');
	bool is_queue = kind == KIND_QUEUE || kind == KIND_CLUSTER_QUEUE;
	bool is_capacity = text_equal(topic, "capacity");
	struct question_arguments asked = {.arguments = arguments,
	                                   .target = is_queue || is_capacity ? NULL : topic,
	                                   .needs_cluster = true};
	if ((asked.target && !target_is_valid(arena, topic, failure)) ||
	    !(asked.source = source_open(arena, arguments, failure)))
		return EXIT_TROUBLE;
	asked.namespace = source_namespace(asked.source);
	struct question question;
	object_list subjects = {0};
	enum exit_status status =
		ask_question(arena, &asked, &question, &subjects, failure) ? EXIT_FINE : EXIT_TROUBLE;
	if (status == EXIT_FINE && is_capacity) {
		status = explain_capacity(&asked, &question, subjects, failure);
	} else if (status == EXIT_FINE && is_queue) {
		status = explain_queues(&question, kind, slash ? slash + 1 : NULL, asked.namespace,
		                        wants_json(arguments), failure);
	} else if (status == EXIT_FINE) {
		struct diagnosis *diagnosis = answer_one(&question, subjects.items[0]);
		if (wants_json(arguments))
			print_json(&question, (diagnosis_list){&diagnosis, 1, 1}, true, false);
		else
			print_diagnosis(&question, diagnosis, true);
		status = diagnosis->verdict == VERDICT_UNKNOWN ? EXIT_UNKNOWN : EXIT_FINE;
	}
	if (status != EXIT_TROUBLE)
		print_warnings_aside(warn_of_new_objects(&question));
	source_close(asked.source);
	return status;
}

static enum exit_status explain_path(struct arena *arena, const struct arguments *arguments,
                                     const char *path, struct failure *failure)
{
	struct releases releases = {0};
	struct field_request asked = {path, option_value(arguments, "api-version"), &releases,
	                              wants_json(arguments)};
	return read_release_flags(arena, arguments, &releases, failure) &&
	               explain_field(arena, &asked, failure)
	           ? EXIT_FINE
	           : EXIT_TROUBLE;
}

static enum exit_status refuse_topic(struct arena *arena, const char *topic,
                                     struct failure *failure)
{
	struct suggestion near = {.typed = topic};
	rule_list rules = catalog_rules(arena);
	string_list topics = text_split(arena, "rules causes queues clusterqueues capacity", " ");
	PUSH(arena, topics, kind_word(arena, KIND_DEFAULT_JOB));
	EACH(rule, rules)
		suggestion_offer(&near, rule->id);
	for (enum cause_id id = 0; id < CAUSE_COUNT; id++)
		suggestion_offer(&near, cause_info(id)->id);
	EACH(name, topics)
		suggestion_offer(&near, name);
	fail(failure, "\"%s\" is no field, rule or cause", topic);
	if (near.best)
		fail_hint(failure, "did you mean %s?", near.best);
	else
		fail_hint(failure,
		          "explain rules and explain causes list them; for a job, write mpijob/NAME");
	return EXIT_TROUBLE;
}

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	if (arguments->operands.count != 1) {
		fail(failure, "explain takes one field, rule, cause, queue or job");
		fail_hint(failure, "see kubectl mpijob explain --help");
		return EXIT_TROUBLE;
	}
	const char *topic = arguments->operands.items[0];
	const char *first = arena_strndup(arena, topic, strcspn(topic, "/"));
	enum kind kind = kind_typed(first);
	bool names_object = topic[strlen(first)] && (kind != KIND_COUNT || !text_contains(first, "."));
	if (option_value(arguments, "filename") && !text_equal(topic, "capacity")) {
		fail(failure, "explain takes -f only with capacity");
		fail_hint(failure, "write kubectl mpijob explain capacity -f job.yaml");
		return EXIT_TROUBLE;
	}
	if (names_object || text_among(topic, "queues clusterqueues capacity"))
		return explain_in_cluster(arena, arguments, topic, kind, failure);
	if (text_equal(topic, "rules"))
		explain_rule_list(arena, wants_json(arguments));
	else if (text_equal(topic, "causes"))
		explain_cause_list(arena, wants_json(arguments));
	else if (cause_named(topic) != CAUSE_COUNT)
		explain_cause(arena, cause_named(topic), wants_json(arguments));
	else if (catalog_find(topic))
		explain_rule(arena, catalog_find(topic), wants_json(arguments));
	else
		return is_field_path(arena, topic) ? explain_path(arena, arguments, topic, failure)
		                                   : refuse_topic(arena, topic, failure);
	return EXIT_FINE;
}

const struct command explain_command = {
	.name = "explain",
	.summary = "Describe a field, a rule or a cause, or show the working for a queue or a job",
	.operands = "FIELD | RULE | CAUSE | rules | queues | capacity | KIND/NAME",
	.examples = "# A field: its type, default, releases and pitfalls\n"
				"kubectl mpijob explain mpijob.spec.runPolicy.schedulingPolicy.minResources\n"
				"# A lint rule or a cause, or the list of either\n"
				"kubectl mpijob explain too-many-ranks\n"
				"kubectl mpijob explain causes\n"
				"# The queue tree, and one queue's sums step by step\n"
				"kubectl mpijob explain queues\n"
				"kubectl mpijob explain queue/research\n"
				"kubectl mpijob explain clusterqueue/research\n"
				"# What is idle, and how many workers of this job would start in each queue\n"
				"kubectl mpijob explain capacity -n ml\n"
				"kubectl mpijob explain capacity -f job.yaml\n"
				"# One job's whole calculation\n"
				"kubectl mpijob explain mpijob/train -n ml\n",
	.option_groups = QUESTION_OPTION_GROUPS(own_options),
	.run = run,
};
