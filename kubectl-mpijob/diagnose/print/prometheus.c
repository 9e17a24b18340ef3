/* Prometheus's text exposition format. Every metric is a gauge. */

#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/print/print.h"

static void add_label(struct buffer *labels, const char *name, const char *value)
{
	struct arena scratch = {0};
	buffer_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
	for (const char *at = printable(&scratch, text_or(value, "")); *at; at++) {
		if (strchr("\"\\\n", *at))
			buffer_add_char(labels, '\\');
		buffer_add_char(labels, (char)(*at == '\n' ? 'n' : *at));
	}
	buffer_add_char(labels, '"');
	arena_release(&scratch);
}

/* Two APIs have a kind called Job, so only the group makes a series unique. */
static struct buffer labels_of(const struct diagnosis *diagnosis)
{
	const struct kind_info *kind = kind_info(diagnosis->subject->kind);
	struct buffer labels = {0};
	add_label(&labels, "group", kind->group);
	add_label(&labels, "kind", kind->name);
	add_label(&labels, "namespace", diagnosis->subject->namespace);
	add_label(&labels, "name", diagnosis->subject->name);
	add_label(&labels, "queue", diagnosis->queues.named);
	return labels;
}

static const char *open_metric(const char *name, const char *help)
{
	printf("# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
	return name;
}

/* Releases the labels. */
static void print_sample(const char *metric, struct buffer *labels, double value)
{
	printf("%s%s%s%s %.15g\n", metric, labels->length ? "{" : "", buffer_text(labels),
	       labels->length ? "}" : "", value);
	buffer_release(labels);
}

static void print_jobs(diagnosis_list diagnoses)
{
	const char *metric =
		open_metric("training_job_verdict", "1 for a job's verdict and the cause to act on.");
	EACH(diagnosis, diagnoses) {
		struct buffer labels = labels_of(diagnosis);
		add_label(&labels, "verdict", verdict_name(diagnosis->verdict));
		add_label(&labels, "cause", diagnosis->lead ? cause_info(diagnosis->lead->id)->id : NULL);
		print_sample(metric, &labels, 1);
	}
	metric = open_metric("training_job_pending_seconds", "How long a job has been held.");
	EACH(diagnosis, diagnoses) {
		struct buffer labels = labels_of(diagnosis);
		print_sample(metric, &labels, (double)diagnosis->pending_seconds);
	}
	metric = open_metric("training_jobs_ahead", "How many jobs are ahead of one that waits.");
	EACH(diagnosis, diagnoses) {
		if (diagnosis->verdict != VERDICT_WAITING)
			continue;
		struct buffer labels = labels_of(diagnosis);
		print_sample(metric, &labels, (double)diagnosis->place.ahead_count);
	}
	metric =
		open_metric("training_job_requests", "A job's whole demand, in cores, bytes or devices.");
	EACH(diagnosis, diagnoses) {
		EACH_AT(amount, diagnosis->requests) {
			struct buffer labels = labels_of(diagnosis);
			add_label(&labels, "resource", amount->name);
			print_sample(metric, &labels, quantity_real(amount->value));
		}
	}
}

static void print_totals(diagnosis_list diagnoses)
{
	const char *metric = open_metric("training_jobs", "How many jobs are not running, by verdict.");
	for (enum verdict verdict = VERDICT_STARTS; verdict <= VERDICT_UNKNOWN; verdict++) {
		size_t count = 0;
		EACH(diagnosis, diagnoses)
			count += diagnosis->verdict == verdict;
		struct buffer labels = {0};
		add_label(&labels, "verdict", verdict_name(verdict));
		print_sample(metric, &labels, (double)count);
	}
}

void print_prometheus(const struct question *question, diagnosis_list diagnoses,
                      const struct scheduler_health *health)
{
	print_jobs(diagnoses);
	print_totals(diagnoses);
	print_sample(
		open_metric("training_scheduler_faults", "How many faults stop a whole scheduler."),
		&(struct buffer){0}, (double)health->causes.count);
	print_sample(open_metric("training_snapshot_timestamp_seconds", "When the cluster was read."),
	             &(struct buffer){0}, (double)question->snapshot->time);
}
