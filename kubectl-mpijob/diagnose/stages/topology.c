#include "kubectl-mpijob/diagnose/stages/topology.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"

enum { SHOWN_DOMAINS = 8, SHOWN_NODES = 4 };

/* The most pods that one domain takes: now, or at best if that is never enough. */
static size_t most_pods(const struct topology_refusal *refused)
{
	return topology_room(refused, refused->refusal.outlook == PERMANENT);
}

static const char *message_of_span(struct findings *findings,
                                   const struct topology_refusal *refused)
{
	const char *need =
		say(findings, "%s needs %zu pod%s, and all the domains of %s together",
	        text_or(refused->part, "it"), refused->pods, plural(refused->pods), refused->level);
	size_t most = most_pods(refused);
	if (most >= refused->pods)
		return say(findings, "%s lack that room beside its other pods", need);
	return say(findings,
	           refused->refusal.outlook == PERMANENT ? "%s can hold %zu" : "%s have room for %zu",
	           need, most);
}

static const char *message_of(struct findings *findings, const struct topology_refusal *refused)
{
	if (refused->may_span)
		return message_of_span(findings, refused);
	const char *need =
		say(findings, "%s needs %zu pod%s in one domain of %s", text_or(refused->part, "it"),
	        refused->pods, plural(refused->pods), refused->level);
	size_t most = most_pods(refused);
	if (!refused->domains.count)
		return say(findings, "%s, and no node that suits it is in any", need);
	if (!most)
		return say(findings, "%s, and none %s any", need,
		           refused->refusal.outlook == PERMANENT ? "can hold" : "has room for");
	if (most >= refused->pods)
		return say(findings, "%s, and none has that room beside its other pods", need);
	return say(findings,
	           refused->refusal.outlook == PERMANENT ? "%s, and the largest can hold %zu"
	                                                 : "%s, and none has room for more than %zu",
	           need, most);
}

static struct table domain_table(struct findings *findings, const struct topology_refusal *refused)
{
	struct arena *arena = findings->arena;
	const struct shortage *shortage = &refused->refusal.shortage;
	struct table table = {0};
	table_row(arena, &table, "domain", "nodes", "pods", "room", "if empty", NULL);
	if (shortage->resource) {
		table_cell(arena, &table, "needs");
		table_cell(arena, &table, "free");
		table_cell(arena, &table, "resource");
	}
	for (size_t i = 0; i < LESSER(refused->domains.count, SHOWN_DOMAINS); i++) {
		const struct domain_room *domain = &refused->domains.items[i];
		table_row(arena, &table, say(findings, "%s", domain->name), NULL);
		const size_t counts[] = {domain->nodes, refused->pods, domain->pods,
		                         domain->pods_when_empty};
		for (size_t column = 0; column < ARRAY_SIZE(counts); column++)
			table_amount(arena, &table, "pods", (double)counts[column]);
		if (!shortage->resource)
			continue;
		table_amount(arena, &table, shortage->resource, shortage->wanted);
		table_amount(arena, &table, shortage->resource, domain->free);
		table_cell(arena, &table, say(findings, "%s", shortage->resource));
	}
	return table;
}

struct cause *add_topology_cause(struct findings *findings, const struct topology_refusal *refused)
{
	struct cause *cause =
		add_cause(findings, &refused->refusal, "%s", message_of(findings, refused));
	size_t domains = refused->domains.count, most = most_pods(refused);
	if (domains)
		cause->table = domain_table(findings, refused);
	if (domains > SHOWN_DOMAINS)
		add_detail(findings, cause, "and %zu more domain%s, with no more room than these",
		           domains - SHOWN_DOMAINS, plural(domains - SHOWN_DOMAINS));
	EACH_AT(unlabelled, refused->unlabelled)
		add_detail(findings, cause, "%s %s the label %s, and so %s in no domain",
		           text_join(findings->arena, unlabelled->nodes, " and ", SHOWN_NODES),
		           unlabelled->nodes.count == 1 ? "lacks" : "lack", unlabelled->label,
		           unlabelled->nodes.count == 1 ? "is" : "are");
	if (!findings->in_depth)
		return cause;
	if (refused->role && most && most < refused->pods)
		propose_fewer_pods(findings, cause, refused->role,
		                   refused->role->replicas - (int64_t)(refused->pods - most));
	EACH_AT(unlabelled, refused->unlabelled)
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "label the nodes that lack %s with where they really are", unlabelled->label)
			->command = say(findings, "%s get nodes --selector %s", findings->question->kubectl,
		                    shell_word(findings->arena, say(findings, "!%s", unlabelled->label)));
	return cause;
}
