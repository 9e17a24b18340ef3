#include "kubectl-mpijob/diagnose/remedies/volcano_eviction.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/remedies/scheduler_config.h"
#include "rules/admission/priority.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/pod_eviction.h"
#include "rules/volcano/victims.h"

enum { MOST_QUEUES = 3 };

/* The lowest class above that priority. If it is not enough, its trial proposes the next. */
static void propose_class(struct findings *findings, struct cause *cause, const struct gang *gang,
                          int64_t priority)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const struct job *job = findings->job_state->job;
	priority_class_list classes = classes_above(findings->arena, snapshot, priority);
	if (!classes.count || (!job && gang->group->meta.proposed))
		return;
	const char *name = classes.items[0]->meta.name;
	const struct node *value = node_new_string(findings->arena, name);
	struct remedy *remedy = add_remedy(findings, cause, BY_OWNER, "%s priority class \"%s\"",
	                                   job ? "submit it again with" : "give its group the", name);
	bool has_policy = job && gang == job_own_gang(findings->job_state);
	if (has_policy)
		edit_policy(findings, remedy, job->type->paths.priority_field, value);
	else if (!gang->group->meta.proposed && !text_starts(gang->group->meta.name, "podgroup-"))
		add_edit(findings, remedy, EDIT_PATCH, &gang->group->meta, "/spec/priorityClassName",
		         value);
	for (size_t i = 0; job && i < job->roles.count; i++) {
		const struct role *role = &job->roles.items[i];
		if (!has_policy || (role->spec->priority_class &&
		                    class_never_preempts(snapshot, role->spec->priority_class)))
			edit_template(findings, remedy, role, "/spec/priorityClassName", value);
	}
}

static const struct queue *queue_of(const struct findings *findings, const struct grounds *grounds)
{
	return AS(queue,
	          snapshot_find(findings->world->snapshot, KIND_QUEUE, NULL, grounds->queue.name));
}

static double written(resources amounts, const char *resource)
{
	return quantity_real(resources_get(amounts, resource));
}

/* Ancestors first, since the webhook wants a parent to deserve what its children do. */
static void edit_deserved(struct findings *findings, struct remedy *remedy,
                          const struct account *account, const char *resource, double units)
{
	const struct account *parent = account->parent;
	if (parent && parent->parent) {
		double sum = units;
		EACH(child, parent->children)
			sum += child == account ? 0 : written(child->queue->deserved, resource);
		if (sum > written(parent->queue->deserved, resource))
			edit_deserved(findings, remedy, parent, resource, sum);
	}
	edit_queue(findings, remedy, account->queue, "deserved", resource, units);
}

static void propose_deserving(struct findings *findings, struct cause *cause,
                              const struct grounds *grounds, const char *verb, double units)
{
	const struct session *session = examined_scheduler(findings)->session;
	const struct account *account =
		queue_account(session_queue_sums(session, "capacity"), grounds->queue.name);
	if (account && grounds->resource && units >= 0)
		edit_deserved(findings,
		              add_remedy(findings, cause, BY_ADMINISTRATOR,
		                         "%s what queue \"%s\" deserves to %s", verb, grounds->queue.name,
		                         say_amount(findings, grounds->resource, units)),
		              account, grounds->resource, units);
}

static double use_once_placed(struct findings *findings, const struct gang *gang,
                              const char *resource)
{
	struct volcano_scheduler *scheduler = examined_scheduler(findings);
	int d = dimension_of(&findings->world->dimensions, resource);
	struct vector wanted =
		tasks_demand(gang_needed_tasks(&findings->world->cycle, scheduler, gang));
	return dimension_units(d,
	                       gang_account(scheduler->session, gang)->allocated.at[d] + wanted.at[d]);
}

static void propose_gang_action(struct findings *findings, struct cause *cause)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	string_list actions = {0};
	EACH(action, scheduler->config.actions)
		PUSH(findings->arena, actions, text_equal(action, "preempt") ? "gangpreempt" : action);
	if (release_has_name(volcano_actions, "gangpreempt", scheduler->release) &&
	    !volcano_runs(scheduler, "gangpreempt"))
		propose_actions(findings, cause, actions,
		                "have Volcano run gangpreempt in the place of preempt, for every job");
}

static void propose_for_bar(struct findings *findings, struct cause *cause, const struct gang *gang,
                            const struct grounds *bar, int64_t holders_priority)
{
	if (bar->ground == GROUND_WOULD_EXCEED_DESERVED)
		propose_deserving(findings, cause, bar, "raise",
		                  use_once_placed(findings, gang, bar->resource));
	else if (text_equal(bar->setting, NEVER_PREEMPTS))
		propose_class(findings, cause, gang, holders_priority);
	else if (text_equal(bar->setting, HAS_TOPOLOGY))
		propose_gang_action(findings, cause);
	else if (text_equal(bar->setting, IS_NOMINATED) && findings->job_state->job)
		add_edit(findings, add_remedy(findings, cause, BY_OWNER, "submit it again"), EDIT_RESUBMIT,
		         findings->job_state->subject, NULL, NULL);
}

/* Where gang votes in a tier of its own, conformance would be left to allow everything. */
static void propose_breaking_gangs(struct findings *findings, struct cause *cause,
                                   const struct gang *gang, const struct job_state *holder)
{
	const struct volcano_scheduler *scheduler = examined_scheduler(findings);
	bool is_reclaim =
		!holder->gangs.count || !text_equal(gang_queue(findings->world, gang),
	                                        gang_queue(findings->world, holder->gangs.items[0]));
	const char *hook = is_reclaim ? "enableReclaimable" : "enablePreemptable";
	const struct plugin *own = volcano_plugin(scheduler, "gang", hook),
						*other = volcano_plugin(
							scheduler, is_reclaim ? scheduler->session->main->plugin : "priority",
							hook);
	if (own && other && other->tier == own->tier)
		propose_switching_off(findings, cause, "gang", hook);
}

static void propose_for_queue(struct findings *findings, struct cause *cause,
                              const struct grounds *grounds, double lacking)
{
	const struct queue *queue = queue_of(findings, grounds);
	if (text_equal(grounds->setting, UNRECLAIMABLE)) {
		add_edit(findings,
		         add_remedy(findings, cause, BY_ADMINISTRATOR, "make queue \"%s\" reclaimable",
		                    queue->meta.name),
		         EDIT_PATCH, &queue->meta, "/spec/reclaimable",
		         json_value(findings->arena, "true"));
	} else if (grounds->ground == GROUND_WITHIN_GUARANTEE) {
		double units = GREATER(grounds->value, 0);
		edit_queue(findings,
		           add_remedy(findings, cause, BY_ADMINISTRATOR,
		                      "lower the guarantee of queue \"%s\" to %s", queue->meta.name,
		                      say_amount(findings, grounds->resource, units)),
		           queue, "guarantee/resource", grounds->resource, units);
	} else if (grounds->ground == GROUND_WITHIN_DESERVED &&
	           text_equal(grounds->resource, cause->resource)) {
		propose_deserving(findings, cause, grounds, "lower",
		                  GREATER(grounds->value - GREATER(lacking, 1), 0));
	}
}

void propose_for_futility(struct findings *findings, struct cause *cause, const struct gang *gang,
                          const struct futility *futility)
{
	size_t first = cause->remedies.count;
	int64_t lowest = INT64_MAX;
	string_list queues = {0};
	const struct job_state *at_minimum = NULL;
	EACH_AT(protection, futility->futile.protections) {
		const struct grounds *grounds = &protection->grounds;
		if (grounds->ground == GROUND_NO_LOWER_PRIORITY)
			lowest = LESSER(lowest, (int64_t)grounds->value);
		if (grounds->ground == GROUND_AT_GANG_MINIMUM)
			at_minimum = protection->holder;
		if (grounds->queue.kind != KIND_QUEUE || grounds->ground == GROUND_IN_OTHER_QUEUE ||
		    queues.count == MOST_QUEUES || string_list_has(queues, grounds->queue.name))
			continue;
		PUSH(findings->arena, queues, grounds->queue.name);
		propose_for_queue(findings, cause, grounds, futility->lacking);
	}
	if (lowest != INT64_MAX)
		propose_class(findings, cause, gang, lowest);
	EACH_AT(bar, futility->bars)
		propose_for_bar(findings, cause, gang, &bar->grounds,
		                bar->action->crosses_queues ? INT64_MIN : futility->lowest_priority);
	if (at_minimum)
		propose_breaking_gangs(findings, cause, gang, at_minimum);
	if (futility->is_at_minimum && findings->job_state->job &&
	    findings->job_state->job->policy.min_available != UNSET)
		edit_policy(findings,
		            add_remedy(findings, cause, BY_OWNER, "make every pod a part of its gang"),
		            "minAvailable",
		            node_new_integer(findings->arena, job_pod_count(findings->job_state->job)));
	/* Mere advice would evict others, with no way to say whom. */
	size_t kept = first;
	for (size_t i = first; i < cause->remedies.count; i++)
		if (cause->remedies.items[i].edits.count)
			cause->remedies.items[kept++] = cause->remedies.items[i];
	cause->remedies.count = kept;
}
