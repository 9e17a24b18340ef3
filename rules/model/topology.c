#include "rules/model/topology.h"

#include <math.h>

#include "core/base/text.h"

struct topology_refusal topology_refusal(const struct job_state *job_state, enum stage stage,
                                         const char *level, size_t pods)
{
	return (struct topology_refusal){
		.refusal = {.job_state = job_state, .cause = CAUSE_NO_TOPOLOGY_DOMAIN, .stage = stage},
		.level = level,
		.pods = pods};
}

void add_unlabelled(struct world *world, struct topology_refusal *refused, const char *label,
                    const struct node_state *node_state)
{
	size_t at = 0;
	while (at < refused->unlabelled.count &&
	       !text_equal(refused->unlabelled.items[at].label, label))
		at++;
	if (at == refused->unlabelled.count)
		PUSH(&world->cycle, refused->unlabelled, (struct unlabelled){.label = label});
	PUSH(&world->cycle, refused->unlabelled.items[at].nodes, node_state->node->meta.name);
}

static int by_falling_room(const void *left, const void *right)
{
	const struct domain_room *a = left, *b = right;
	if (a->pods != b->pods)
		return COMPARE(b->pods, a->pods);
	return a->pods_when_empty != b->pods_when_empty
	           ? COMPARE(b->pods_when_empty, a->pods_when_empty)
	           : text_compare(a->name, b->name);
}

size_t topology_room(const struct topology_refusal *refused, bool when_empty)
{
	size_t most = 0;
	EACH_AT(domain, refused->domains) {
		size_t pods = when_empty ? domain->pods_when_empty : domain->pods;
		most = refused->may_span ? most + pods : GREATER(most, pods);
	}
	return most;
}

void conclude_topology(struct topology_refusal *refused)
{
	SORT(refused->domains, by_falling_room);
	refused->refusal.outlook = permanent_if(topology_room(refused, true) < refused->pods);
	refused->refusal.shortage.free = refused->domains.count ? refused->domains.items[0].free : 0;
	refused->refusal.shortage.limit = INFINITY;
}
