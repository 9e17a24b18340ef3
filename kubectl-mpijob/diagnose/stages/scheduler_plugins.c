#include "kubectl-mpijob/diagnose/stages/scheduler_plugins.h"

#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "rules/kube_scheduler/refusals.h"

static void name_plugin(struct findings *findings, struct cause *cause, const struct task *task,
                        const char *plugin, bool is_known_to_run)
{
	cause->heading = say(findings, "scheduler \"%s\", %s", task_scheduler(task), plugin);
	if (!is_known_to_run)
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "whether scheduler \"%s\" runs the %s plugin", task_scheduler(task),
		            plugin),
		        NULL);
}

static const char *excess_text(struct findings *findings, const struct elastic_refusal *refused)
{
	const struct shortage *shortage = &refused->refusal.shortage;
	const char *quota = refused->refusal.object.name, *resource = shortage->resource;
	const char *wanted = say_amount(findings, resource, shortage->wanted);
	const char *left = say_units(findings, resource, shortage->free);
	bool is_own = refused->excess.reason == OVER_OWN_MAX;
	if (shortage->wanted <= 0)
		return say(findings, "ElasticQuota \"%s\" admits no pod while %s is used beyond %s", quota,
		           resource, is_own ? "its max" : "the sum of all mins");
	if (is_own)
		return say(findings, "it needs %s and ElasticQuota \"%s\" leaves it %s", wanted, quota,
		           left);
	return say(findings, "it needs %s, and the mins of ElasticQuota \"%s\" and all others leave %s",
	           wanted, quota, left);
}

void examine_elastic_quota(struct findings *findings, task_list pending)
{
	struct elastic_refusal refused = elastic_refusal(findings->world, findings->job_state, pending);
	if (!refused.excess.reason)
		return;
	struct cause *cause =
		add_cause(findings, &refused.refusal, "%s", excess_text(findings, &refused));
	name_plugin(findings, cause, pending.items[0], refused.refusal.rule, refused.is_certain);
	if (refused.excess.reason == OVER_OWN_MAX &&
	    !resources_find(refused.budget.quota->max, cause->resource))
		add_detail(findings, cause, "its max omits %s, which the plugin reads as 0",
		           cause->resource);
	if (refused.excess.reason == OVER_ALL_MINS && refused.refusal.shortage.limit <= 0)
		add_detail(findings, cause, "no quota has a min of %s, and only what a min holds is lent",
		           cause->resource);
	if (refused.may_evict) {
		add_detail(findings, cause,
		           "it is within its own min, so the plugin may evict pods that have borrowed");
		findings->diagnosis->may_evict = true;
	}
	if (findings->in_depth)
		propose_raising_elastic_quota(findings, cause, &refused.budget, pending);
}

void examine_group_label(struct findings *findings, const struct task *task)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	struct refusal refusal;
	if (!find_missing_group(findings->world, findings->job_state, task, &refusal))
		return;
	const char *namespace = findings->job_state->namespace, *name = refusal.object.name;
	struct cause *cause = add_cause(
		findings, &refusal, "its pods' label %s names PodGroup \"%s\", which does not exist",
		COSCHEDULING_GROUP_LABEL, name);
	name_plugin(findings, cause, task, refusal.rule, refusal.outlook == PERMANENT);
	const char *near = snapshot_near_name(snapshot, KIND_COSCHEDULING_GROUP, namespace, name);
	if (near)
		add_detail(findings, cause, "there is a PodGroup \"%s\"", near);
	if (snapshot_find(snapshot, KIND_POD_GROUP, namespace, name))
		add_detail(findings, cause,
		           "a Volcano PodGroup has that name, but the label names one of "
		           "scheduling.x-k8s.io");
	propose_coscheduling_group(findings, cause, name);
}
