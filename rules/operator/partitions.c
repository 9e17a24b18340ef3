#include "rules/operator/partitions.h"

#include <inttypes.h>

#include "core/base/text.h"

struct partition_filler partition_filler(struct world *world, const struct job_state *job_state,
                                         const struct task *model)
{
	struct partition_filler filler = {.partitions = model->role->partitions,
	                                  .labels = model->labels};
	if (!filler.partitions)
		return filler;
	filler.count = model->role->replicas / filler.partitions->size + 1;
	filler.sizes = NEW_ARRAY(&world->cycle, int64_t, (size_t)filler.count);
	EACH(task, job_state->tasks) {
		int64_t id;
		if (task->role == model->role && task->state != TASK_GONE &&
		    task->state != TASK_RELEASING &&
		    text_to_integer(label_value(task->labels, VOLCANO_PARTITION_LABEL), &id) && id >= 0 &&
		    id < filler.count)
			filler.sizes[id]++;
	}
	return filler;
}

label_set next_partition_labels(struct world *world, struct partition_filler *filler)
{
	label_set labels = filler->labels;
	if (!filler->partitions)
		return labels;
	while (filler->next + 1 < filler->count &&
	       filler->sizes[filler->next] >= filler->partitions->size)
		filler->next++;
	filler->sizes[filler->next]++;
	SPAN_APPEND(world->arena, labels,
	            (struct label){VOLCANO_PARTITION_LABEL,
	                           arena_printf(world->arena, "%" PRId64, filler->next)});
	return labels;
}
