#include "kubectl-mpijob/diagnose/cohort_flavors.h"

#include "core/text.h"
#include "kubectl-mpijob/diagnose/remedies.h"

enum { MOST_FLAVORS = 3 };

static quantity asked_of(const struct applicant *applicant, const char *resource)
{
	quantity total = 0;
	EACH_AT(set, applicant->pod_sets)
		total += resources_get(set->total, resource);
	return total;
}

static quantity idle_in(struct inquiry *inquiry, const struct applicant *applicant,
                        const char *flavor, const char *resource)
{
	return quota_available(
		quota_cell(inquiry->world->kueue->tree, applicant->queue, flavor, resource));
}

/* A mismatch is over no one resource, and a device is what tells flavors apart. */
static const char *decisive_resource(const struct applicant *applicant)
{
	const struct assignment *assignment = &applicant->assignment;
	const char *resource = assignment->resource;
	EACH_AT(set, applicant->pod_sets)
		EACH_AT(amount, set->total)
			if (!assignment->resource && set->role == assignment->role &&
			    (!resource || resource_is_extended(amount->name)))
				resource = amount->name;
	return resource;
}

/* Every flavor of a group lists all its resources, so those that nobody lends get a quota. */
static void propose_listing(struct inquiry *inquiry, struct cause *cause,
                            const struct applicant *applicant, const char *flavor,
                            const char *resource)
{
	struct arena *arena = inquiry->arena;
	const struct cluster_queue *queue = applicant->queue->object;
	EACH_AT(group, queue->groups) {
		if (!strings_have(group->covered, resource))
			continue;
		struct node *entry = json_value(arena, "{\"name\":%s}", json_quoted(arena, flavor));
		struct node *quotas = node_add(entry, "resources", node_new(arena, NODE_LIST));
		EACH(name, group->covered) {
			quantity lacking =
				asked_of(applicant, name) - idle_in(inquiry, applicant, flavor, name);
			const struct node *own =
				quantity_value(inquiry, name, quantity_real(GREATER(lacking, 0)));
			node_add(quotas, NULL,
			         json_value(arena, "{\"name\":%s,\"nominalQuota\":\"%s\"}",
			                    json_quoted(arena, name), lacking > 0 ? own->text : "0"));
		}
		struct remedy *remedy = add_remedy(
			inquiry, cause, BY_ADMINISTRATOR,
			"list flavor \"%s\" in \"%s\" with a nominalQuota of 0 %s, so that it can borrow",
			flavor, queue->meta.name, resource);
		add_edit(inquiry, remedy, EDIT_PATCH, &queue->meta,
		         say(inquiry, "/spec/resourceGroups/%td/flavors/-", group - queue->groups.items),
		         entry);
		remedy->is_guess = true;
	}
}

void note_unlisted_flavors(struct inquiry *inquiry, struct cause *cause,
                           const struct applicant *applicant)
{
	const struct quota_node *queue = applicant->queue;
	const char *resource = decisive_resource(applicant);
	lender_list lenders = quota_in_unlisted_flavors(&inquiry->world->cycle, queue, resource);
	size_t named = 0;
	EACH_AT(lender, lenders) {
		quantity idle = idle_in(inquiry, applicant, lender->flavor, resource);
		if (idle <= 0 || named++ >= MOST_FLAVORS)
			continue;
		add_detail(inquiry, cause,
		           "cohort \"%s\" has %s idle in flavor \"%s\", as in %s, but a queue borrows only "
		           "in flavors that it lists",
		           queue->parent->name, say_amount(inquiry, resource, quantity_real(idle)),
		           lender->flavor, object_title(inquiry->arena, &lender->owner->meta));
		if (inquiry->in_depth && idle >= asked_of(applicant, resource))
			propose_listing(inquiry, cause, applicant, lender->flavor, resource);
	}
}
