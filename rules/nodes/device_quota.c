#include "rules/nodes/device_quota.h"

#include "core/base/text.h"

#define CLAIM_COUNT "count/resourceclaims.resource.k8s.io"
#define CLASS_SUFFIX ".deviceclass.resource.k8s.io/devices"

/* What a request for all devices is charged: the most that a claim can hold. */
enum { MOST_DEVICES_IN_CLAIM = 32 };

static double charge_for(const struct device_claim_spec *spec, const char *resource)
{
	double charge = text_equal(resource, CLAIM_COUNT);
	EACH_AT(request, spec->requests) {
		int64_t most = 0;
		EACH_AT(option, request->options)
			if (text_starts(resource, option->class_name) &&
			    text_equal(resource + strlen(option->class_name), CLASS_SUFFIX))
				most = GREATER(most, option->count ? option->count : MOST_DEVICES_IN_CLAIM);
		charge += (double)most;
	}
	return charge;
}

/* For the pod's own claims: those that exist, or those that do not. */
static double charge_of(const struct world *world, const struct task *task, const char *resource,
                        bool are_made)
{
	double charge = 0;
	EACH_AT(use, task->shape->spec->device_claims) {
		struct pod_claim own = pod_claim(world, task, use);
		if (own.spec && !own.is_shared && (own.claim != NULL) == are_made)
			charge += charge_for(own.spec, resource);
	}
	return charge;
}

static bool may_end(const struct task *task)
{
	return task->job_state->job ||
	       !text_equal(text_or(task->shape->spec->restart_policy, "Always"), "Always");
}

static bool refuses(struct world *world, const struct resource_quota *quota,
                    const struct amount *hard, struct refusal *refusal)
{
	const struct job_state *job_state = refusal->job_state;
	struct shortage shortage = {.resource = hard->name,
	                            .used = quantity_real(resources_get(quota->used, hard->name)),
	                            .limit = quantity_real(hard->value)};
	EACH(task, job_state->tasks)
		if (task->state <= TASK_BOUND && !real_node(task))
			shortage.wanted += charge_of(world, task, hard->name, false);
	struct tally *tally = NEW(&world->cycle, struct tally);
	double passing = 0;
	EACH(task, job_state->tenancy->tasks) {
		double held = charge_of(world, task, hard->name, true);
		if (task->state == TASK_GONE) {
			shortage.used -= held;
			continue;
		}
		tally_add(world, tally, task->job_state, held);
		passing += task->job_state != job_state && may_end(task) ? held : 0;
	}
	shortage.free = shortage.limit - shortage.used;
	if (shortage.wanted <= GREATER(shortage.free, 0))
		return false;
	refusal->object = name_of(&quota->meta);
	refusal->shortage = shortage;
	refusal->outlook = permanent_if(shortage.wanted > shortage.free + passing);
	add_holders(world, refusal, HELD_IN_USE, tally);
	return true;
}

bool find_device_quota_refusal(struct world *world, const struct job_state *job_state,
                               struct refusal *refusal)
{
	*refusal = (struct refusal){
		.job_state = job_state, .cause = CAUSE_NAMESPACE_QUOTA, .stage = STAGE_OPERATOR};
	if (!snapshot_covers(world->snapshot, KIND_DEVICE_CLAIM, job_state->namespace))
		return false;
	EACH_AT(account, job_state->tenancy->quotas)
		EACH_AT(hard, account->quota->hard)
			if ((text_equal(hard->name, CLAIM_COUNT) || text_ends(hard->name, CLASS_SUFFIX)) &&
			    !account->quota->scopes.count && refuses(world, account->quota, hard, refusal))
				return true;
	return false;
}
