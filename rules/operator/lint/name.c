/* The names that the controllers derive from a job's. */

#include <string.h>

#include "core/base/text.h"
#include "core/jobs/steps.h"
#include "rules/operator/derive.h"
#include "rules/operator/lint/checks.h"
#include "rules/operator/validation_switches.h"
#include "rules/review/names.h"
#include "rules/review/roles.h"

enum { LONGEST_LABEL = 63 };

static const struct rule bad_job_name = {
	.id = "bad-job-name",
	.severity = SEVERITY_ERROR,
	.stage = AT_OPERATOR,
	.summary = "the job's name makes an invalid host, Service or label name",
	.why = "The API server takes a name of up to 253 characters, with dots. Pods are called "
		   "NAME-worker-N, and that must be a DNS label: at most 63 characters, no dots, and a "
		   "letter first. generateName adds five characters. Volcano Jobs have the same limit on "
		   "NAME-TASK-N, and a JobSet or a TrainJob on NAME-STEP-N-N-xxxxx.",
	.frame = IN_MPIJOB,
	.bad = "metadata:\n  name: llama-3.1-finetune\n",
	.good = "metadata:\n  name: llama-3-1-finetune\n",
};

rule_set name_rules = {&bad_job_name, NULL};

static const struct node *name_node(const struct review *review)
{
	const struct node *metadata = node_get(review->root, "metadata");
	bool generated = text_empty(node_text(metadata, "name"));
	return node_get(metadata, generated ? "generateName" : "name");
}

/* `derived` is the job's name with a suffix. */
static struct finding *report_name(struct review *review, const char *what, const char *derived,
                                   const char *fault, const char *consequence)
{
	const struct node *name = name_node(review);
	size_t length = strlen(derived);
	if (length > LONGEST_LABEL) {
		struct finding *finding = report(
			review, &bad_job_name, name,
			"the name is too long: %s \"NAME%s\" has %zu characters of at most %d, so %s", what,
			derived + strlen(review->object->name), length, LONGEST_LABEL, consequence);
		long room = (long)strlen(name->text) - (long)(length - LONGEST_LABEL);
		if (room > 0)
			hint(review, "shorten %s to %ld characters", name->key, room);
		else
			hint(review, "shorten the task's name");
		return finding;
	}
	struct finding *finding = report(review, &bad_job_name, name, "%s \"%s\" %s, so %s", what,
	                                 derived, fault, consequence);
	hint(review, "start the name with a letter, and use only lowercase letters, digits and \"-\"");
	return finding;
}

static const char *pod_name(struct review *review, const char *role, int64_t index)
{
	return arena_printf(review->arena, "%s-%s-%lld", review->object->name, role,
	                    (long long)GREATER(index, 0));
}

static void check_worker_host(struct review *review)
{
	const struct role *worker = job_role(review->job, "Worker");
	const char *host = pod_name(review, "worker", worker ? worker->replicas - 1 : 0);
	const char *fault = dns_1035_label_fault(host);
	if (fault && !validation_has(review, MPI_NAME_STARTS_WITH_LETTER))
		fault = dns_label_fault(host);
	if (fault)
		report_name(review, "the host name", host, fault, "mpi-operator refuses the job");
}

static void check_service_names(struct review *review)
{
	const char *name = review->object->name, *fault = dns_1035_label_fault(name);
	if (fault && validation_has(review, TRAINING_CHECKS_NAME)) {
		refused_by_operator(review, report_name(review, "the label", name, fault,
		                                        "training-operator refuses the job"));
		return;
	}
	EACH_AT(role, review->job->roles) {
		const char *service = pod_name(review, derive_role_name(review->arena, review->job, role),
		                               role->replicas - 1);
		fault = role->replicas ? dns_1035_label_fault(service) : NULL;
		if (fault && strlen(service) <= LONGEST_LABEL && !dns_1035_label_fault(name)) {
			report_key(review, &bad_job_name, review_role_node(review, role),
			           "the Service name \"%s\" %s, so the API server refuses it", service, fault)
				->stage = AT_POD;
			hint(review, "use only letters, digits and \"-\" in the role's name");
			return;
		}
		if (fault) {
			report_name(review, "the Service name", service, fault, "the API server refuses it")
				->stage = AT_POD;
			return;
		}
	}
}

/* The webhook puts a task's position where the replica's number will be, so it misses some. */
static void check_task_hosts(struct review *review)
{
	static const char refused[] = "Volcano's webhook refuses the job";
	const char *name = review->object->name;
	bool has_service = review->job->has_service;
	EACH_AT(task, review->job->roles) {
		if (dns_label_fault(task->name))
			continue;
		const char *tested = pod_name(review, task->name, task - review->job->roles.items);
		const char *last = pod_name(review, task->name, task->replicas - 1);
		if (strlen(tested) > LONGEST_LABEL) {
			report_name(review, "the pod name", tested, NULL, refused)->stage = AT_WEBHOOK;
			return;
		}
		if (has_service && strlen(last) > LONGEST_LABEL) {
			report_name(review, "the host name", last, NULL, "that pod is refused")->stage = AT_POD;
			return;
		}
	}
	const char *fault = has_service ? dns_1035_label_fault(name) : NULL;
	if (fault)
		report_name(review, "the Service name", name, fault, "the job gets no pods")->stage =
			AT_POD;
}

/* A pod's name ends in five random characters, which the webhook counts if the pods are numbered.
 */
static void check_step_pods(struct review *review)
{
	const struct job *job = review->job;
	const struct node *spec = NULL, *culprit = NULL;
	const char *worst = NULL, *what = NULL;
	EACH_AT(role, job->roles) {
		spec = next_role_node(review, role, spec);
		const struct node *completions = node_get(spec, "completions");
		bool is_numbered =
			completions && !text_equal(node_text(spec, "completionMode"), "NonIndexed");
		const char *name = step_job_name(review->arena, job, role, role->copies - 1);
		if (is_numbered)
			name = arena_printf(review->arena, "%s-%lld-xxxxx", name,
			                    (long long)GREATER(decode_count(completions, 1) - 1, 0));
		if (spec && dns_label_fault(role->name))
			culprit = node_get(spec->parent->parent, "name");
		if (dns_1035_label_fault(name) && (!worst || strlen(name) > strlen(worst))) {
			worst = name;
			what = is_numbered ? "the pod name" : "the Job name";
		}
	}
	if (!worst)
		return;
	struct finding *finding;
	if (culprit && node_string(culprit)) {
		finding = report(review, &bad_job_name, culprit, "\"%s\" goes into pod names, and %s",
		                 culprit->text, dns_label_fault(culprit->text));
		hint(review, "use only lowercase letters, digits and \"-\"");
	} else {
		finding =
			report_name(review, what, worst, dns_1035_label_fault(worst), "the JobSet is refused");
	}
	finding->stage = job->type->runtime ? AT_OPERATOR : AT_WEBHOOK;
}

void check_job_name(struct review *review)
{
	const char *name = review->object->name;
	if (!*name || !node_is_sound(name_node(review)))
		return;
	switch (review->job->type->pods.name_use) {
	case NAME_IN_WORKER_HOSTS:
		check_worker_host(review);
		break;
	case NAME_IN_LABELS:
		if (strlen(name) > LONGEST_LABEL)
			report_name(review, "the label", name, NULL, "training-operator creates no pods");
		break;
	case NAME_IN_POD_SERVICES:
		check_service_names(review);
		break;
	case NAME_IN_ROLE_HOSTS:
		check_task_hosts(review);
		break;
	case NAME_IN_STEP_PODS:
		check_step_pods(review);
		break;
	case NAME_ANYWHERE:
		break;
	}
}
