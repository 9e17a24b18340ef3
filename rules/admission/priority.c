#include "rules/admission/priority.h"

#include "core/base/text.h"

static const struct priority_class *class_in_force(const struct snapshot *snapshot,
                                                   const char *name)
{
	const struct object *named = snapshot_find(snapshot, KIND_PRIORITY_CLASS, NULL, name);
	if (named)
		return AS(priority_class, named);
	EACH_OBJECT(priority_class, candidate, snapshot, KIND_PRIORITY_CLASS)
		if (candidate->global_default)
			return candidate;
	return NULL;
}

int64_t priority_of_class(const struct snapshot *snapshot, const char *name)
{
	const struct priority_class *in_force = class_in_force(snapshot, name);
	return in_force ? in_force->value : 0;
}

bool class_never_preempts(const struct snapshot *snapshot, const char *name)
{
	const struct priority_class *in_force = class_in_force(snapshot, name);
	return in_force && in_force->never_preempts;
}

static int by_value(const void *left, const void *right)
{
	const struct priority_class *a = *(const struct priority_class *const *)left,
								*b = *(const struct priority_class *const *)right;
	return a->value != b->value ? COMPARE(a->value, b->value)
	                            : text_compare(a->meta.name, b->meta.name);
}

static priority_class_list listed_above(struct arena *arena, const struct snapshot *snapshot,
                                        enum kind kind, int64_t priority)
{
	priority_class_list classes = {0};
	EACH_OBJECT(priority_class, candidate, snapshot, kind)
		if (candidate->value > priority && !candidate->never_preempts &&
		    !text_starts(candidate->meta.name, "system-"))
			PUSH(arena, classes, candidate);
	SORT(classes, by_value);
	return classes;
}

priority_class_list classes_above(struct arena *arena, const struct snapshot *snapshot,
                                  int64_t priority)
{
	return listed_above(arena, snapshot, KIND_PRIORITY_CLASS, priority);
}

priority_class_list workload_classes_above(struct arena *arena, const struct snapshot *snapshot,
                                           int64_t priority)
{
	return listed_above(arena, snapshot, KIND_WORKLOAD_PRIORITY_CLASS, priority);
}

bool preemption_is_in_play(struct arena *arena, const struct snapshot *snapshot)
{
	int64_t lowest = INT64_MAX, highest = priority_of_class(snapshot, NULL);
	EACH_OBJECT(pod, pod, snapshot, KIND_POD) {
		if (pod->node_name)
			lowest = LESSER(lowest, pod->spec->priority);
		else
			highest = GREATER(highest, pod->spec->priority);
	}
	return highest > lowest || classes_above(arena, snapshot, lowest).count;
}
