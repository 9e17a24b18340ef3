#include "kubectl-mpijob/diagnose/stages/cohort_flavors.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"

enum { MOST_FLAVORS = 3 };

static quantity asked_of(const struct workload_state *workload_state, const char *resource)
{
	quantity total = 0;
	EACH_AT(set, workload_state->pod_sets)
		total += resources_get(set->total, resource);
	return total;
}

static quantity idle_in(struct findings *findings, const struct workload_state *workload_state,
                        const char *flavor, const char *resource)
{
	return quota_available(
		quota_cell(findings->world->kueue->tree, workload_state->queue, flavor, resource));
}

/* A mismatch is over no one resource, and a device is what tells flavors apart. */
static const char *decisive_resource(const struct workload_state *workload_state)
{
	const struct assignment *assignment = &workload_state->assignment;
	const char *resource = assignment->resource;
	EACH_AT(set, workload_state->pod_sets)
		EACH_AT(amount, set->total)
			if (!assignment->resource && set->role == assignment->role &&
			    (!resource || resource_is_extended(amount->name)))
				resource = amount->name;
	return resource;
}

/* Every flavor of a group lists all its resources, so those that nobody lends get a quota. */
static void propose_listing(struct findings *findings, struct cause *cause,
                            const struct workload_state *workload_state, const char *flavor,
                            const char *resource)
{
	struct arena *arena = findings->arena;
	const struct cluster_queue *queue = workload_state->queue->object;
	EACH_AT(group, queue->groups) {
		if (!strings_have(group->covered, resource))
			continue;
		struct node *entry = json_value(arena, "{\"name\":%s}", json_quoted(arena, flavor));
		struct node *quotas = node_add(entry, "resources", node_new(arena, NODE_LIST));
		EACH(name, group->covered) {
			quantity lacking =
				asked_of(workload_state, name) - idle_in(findings, workload_state, flavor, name);
			const struct node *own =
				quantity_value(findings, name, quantity_real(GREATER(lacking, 0)));
			node_add(quotas, NULL,
			         json_value(arena, "{\"name\":%s,\"nominalQuota\":\"%s\"}",
			                    json_quoted(arena, name), lacking > 0 ? own->text : "0"));
		}
		struct remedy *remedy = add_remedy(
			findings, cause, BY_ADMINISTRATOR,
			"list flavor \"%s\" in \"%s\" with a nominalQuota of 0 %s, so that it can borrow",
			flavor, queue->meta.name, resource);
		add_edit(findings, remedy, EDIT_PATCH, &queue->meta,
		         say(findings, "/spec/resourceGroups/%td/flavors/-", group - queue->groups.items),
		         entry);
		remedy->is_guess = true;
	}
}

void note_unlisted_flavors(struct findings *findings, struct cause *cause,
                           const struct workload_state *workload_state)
{
	const struct quota_node *queue = workload_state->queue;
	const char *resource = decisive_resource(workload_state);
	lender_list lenders = quota_in_unlisted_flavors(&findings->world->cycle, queue, resource);
	size_t named = 0;
	EACH_AT(lender, lenders) {
		quantity idle = idle_in(findings, workload_state, lender->flavor, resource);
		if (idle <= 0 || named++ >= MOST_FLAVORS)
			continue;
		add_detail(findings, cause,
		           "cohort \"%s\" has %s idle in flavor \"%s\", as in %s, but a queue borrows only "
		           "in flavors that it lists",
		           queue->parent->name, say_amount(findings, resource, quantity_real(idle)),
		           lender->flavor, object_title(findings->arena, &lender->owner->meta));
		if (findings->in_depth && idle >= asked_of(workload_state, resource))
			propose_listing(findings, cause, workload_state, lender->flavor, resource);
	}
}
