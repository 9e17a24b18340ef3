#include "kubectl-mpijob/diagnose/filter.h"

#include "core/base/text.h"
#include "core/parts/selector_syntax.h"

bool read_job_filter(struct arena *arena, const struct arguments *arguments,
                     struct job_filter *filter, struct failure *failure)
{
	const char *labels = option_value(arguments, "selector");
	*filter = (struct job_filter){.queue = text_or(option_value(arguments, "queue"), NULL)};
	if (!labels || selector_parse(arena, labels, &filter->labels))
		return true;
	fail(failure, "-l \"%s\" is not a label selector", labels);
	return fail_hint(failure, "write it as kubectl takes it: -l 'team=vision,tier in (a,b),!test'");
}

static bool any_job_has_label(const struct snapshot *snapshot, diagnosis_list diagnoses,
                              const char *key)
{
	for (enum kind kind = 0; kind_is_job(kind); kind++)
		EACH(job, snapshot->shelves[kind].objects)
			if (label_value(job->labels, key))
				return true;
	EACH(diagnosis, diagnoses)
		if (label_value(diagnosis->subject->labels, key))
			return true;
	return false;
}

static bool queue_is_seen(const struct snapshot *snapshot, diagnosis_list diagnoses,
                          const char *name)
{
	static const enum kind kinds[] = {KIND_QUEUE, KIND_LOCAL_QUEUE, KIND_CLUSTER_QUEUE};
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		EACH(queue, snapshot->shelves[kinds[i]].objects)
			if (text_equal(queue->name, name))
				return true;
	EACH(diagnosis, diagnoses)
		if (queues_include(&diagnosis->queues, name))
			return true;
	return false;
}

diagnosis_list filter_jobs(const struct question *question, const struct job_filter *filter,
                           diagnosis_list diagnoses)
{
	struct page page = page_for(stderr);
	EACH_AT(requirement, filter->labels)
		if (!any_job_has_label(question->snapshot, diagnoses, requirement->key))
			page_line(
				&page, TONE_WARNING, 0,
				"warning: no job has the label \"%s\"; in a file of --save, few labels are kept",
				requirement->key);
	if (filter->queue && !queue_is_seen(question->snapshot, diagnoses, filter->queue))
		page_line(&page, TONE_WARNING, 0, "warning: no queue named \"%s\" was found",
		          filter->queue);
	page_print(&page, stderr);
	diagnosis_list kept = {0};
	EACH(diagnosis, diagnoses)
		if ((!filter->labels.count ||
		     selector_matches(filter->labels, diagnosis->subject->labels)) &&
		    (!filter->queue || queues_include(&diagnosis->queues, filter->queue)))
			PUSH(question->arena, kept, diagnosis);
	return kept;
}

const char *filter_text(struct arena *arena, const struct job_filter *filter, const char *namespace)
{
	return arena_printf(arena, "%s%s%s",
	                    filter->queue ? arena_printf(arena, " in queue \"%s\"", filter->queue) : "",
	                    namespace ? arena_printf(arena, " in namespace \"%s\"", namespace) : "",
	                    filter->labels.count ? arena_printf(arena, " among those with %s",
	                                                        selector_text(arena, filter->labels))
	                                         : "");
}
