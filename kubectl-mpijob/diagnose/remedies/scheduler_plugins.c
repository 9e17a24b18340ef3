#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"

void propose_raising_elastic_quota(struct findings *findings, struct cause *cause,
                                   const struct elastic_budget *budget, task_list pending)
{
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR,
	                                   "raise ElasticQuota \"%s\"", budget->quota->meta.name);
	struct vector wanted = {0};
	EACH(task, pending)
		vector_add_demand(&wanted, task->shape->demand, 1);
	EACH_DIMENSION(d, (vector_keys(&wanted) | budget->all_used.scalars) & ~BIT(DIM_PODS)) {
		const char *resource = findings->world->dimensions.names[d];
		double lacking = budget->all_used.at[d] + wanted.at[d] - budget->all_least.at[d];
		double least = budget->least.at[d] + GREATER(lacking, 0);
		double most = GREATER(budget->used.at[d] + wanted.at[d], least);
		if (most > budget->most.at[d])
			add_edit(findings, remedy, EDIT_PATCH, &budget->quota->meta,
			         pointer_below(findings->arena, "/spec/max", resource),
			         quantity_value(findings, resource, dimension_units(d, most)));
		if (lacking > 0)
			add_edit(findings, remedy, EDIT_PATCH, &budget->quota->meta,
			         pointer_below(findings->arena, "/spec/min", resource),
			         quantity_value(findings, resource, dimension_units(d, least)));
	}
}

void propose_coscheduling_group(struct findings *findings, struct cause *cause, const char *name)
{
	struct arena *arena = findings->arena;
	int64_t members = 0;
	EACH(task, findings->job_state->tasks)
		members += task->state == TASK_PENDING &&
		           text_equal(label_value(task->labels, COSCHEDULING_GROUP_LABEL), name);
	add_edit(findings,
	         add_remedy(findings, cause, BY_OWNER, "create the PodGroup, for its %" PRId64 " pod%s",
	                    members, plural((size_t)members)),
	         EDIT_CREATE, NULL, NULL,
	         json_value(arena,
	                    "{\"apiVersion\":\"scheduling.x-k8s.io/v1alpha1\",\"kind\":\"PodGroup\","
	                    "\"metadata\":{\"name\":%s,\"namespace\":%s},"
	                    "\"spec\":{\"minMember\":%" PRId64 "}}",
	                    json_quoted(arena, name),
	                    json_quoted(arena, findings->job_state->namespace), members));
}
