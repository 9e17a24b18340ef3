#include "rules/nodes/attachment.h"

#include "core/base/text.h"

static bool runs(const struct task *task)
{
	return real_node(task) && task->pod->phase == POD_RUNNING;
}

/* Two pods that both run show that the volume can be shared after all. */
static bool clash(const struct binding *binding, const struct task *a, const struct task *b)
{
	return a != b && real_node(a) && real_node(b) && !(runs(a) && runs(b)) &&
	       (binding_is_for_one_pod(binding) || !text_equal(real_node(a), real_node(b)));
}

static bool keeps_to_one_node(const struct task *task)
{
	EACH_AT(term, task->shape->spec->affinity)
		if (text_equal(term->topology_key, "kubernetes.io/hostname"))
			return true;
	return false;
}

static unsigned foresee(struct world *world, task_list own, bool has_rival)
{
	static const struct node_policy policy = {.filters = EVERY_FILTER};
	struct vector demand = {0};
	const struct node_state *only = NULL;
	bool has_choice = false, one_would_do = false;
	EACH(task, own)
		vector_add_demand(&demand, task->shape->demand, 1);
	EACH(task, own) {
		const node_state_list *matching =
			matching_nodes(&(struct node_query){world, &policy, task});
		if (!matching->count)
			return ATTACHMENT_IS_SOUND;
		only = only ? only : matching->items[0];
		has_choice = has_choice || (!keeps_to_one_node(task) &&
		                            (matching->count > 1 || matching->items[0] != only));
	}
	EACH(node_state, world->node_states)
		one_would_do = one_would_do || vector_within(&demand, &node_state->allocatable);
	if (!has_choice || (own.count == 1 && !has_rival))
		return ATTACHMENT_IS_SOUND;
	return one_would_do || own.count == 1 ? ATTACHMENT_IS_CHANCY : ATTACHMENT_MUST_SPLIT;
}

static struct attachment examine(struct world *world, const struct job_state *job_state,
                                 const struct binding *binding)
{
	const struct job *job = job_state->job;
	const struct gang *gang = job_own_gang(job_state);
	bool take_turns = !job || (job->type->pods.may_take_turns && !job_state->gangs.count) ||
	                  (gang && job_runs_at_minimum(job_state) && gang->group->min_member <= 1);
	task_list own = {0}, others = claimants(world);
	bool all_placed = true, has_rival = false;
	EACH(task, job_state->tasks) {
		if (task->state > TASK_BOUND || !task_mounts(task, binding->claim) ||
		    (take_turns && own.count))
			continue;
		PUSH(&world->cycle, own, task);
		all_placed = all_placed && real_node(task);
	}
	struct attachment found = {.binding = binding, .pods = own.count};
	found.refusal = (struct refusal){.job_state = job_state,
	                                 .cause = CAUSE_VOLUME_CONFLICT,
	                                 .stage = STAGE_ALLOCATE,
	                                 .object = {KIND_CLAIM, binding->name},
	                                 .outlook = PERMANENT};
	EACH(other, others) {
		bool is_own = other->job_state == job_state;
		if (!real_node(other) || !task_mounts(other, binding->claim) || (is_own && take_turns))
			continue;
		has_rival = has_rival || !is_own;
		EACH(task, own) {
			if (!clash(binding, task, other) || (!is_own && (runs(task) || found.state)))
				continue;
			found.state = is_own ? ATTACHMENT_IS_SPLIT : ATTACHMENT_IS_HELD;
			found.nodes[0] = real_node(other);
			found.nodes[1] = real_node(task);
			if (is_own)
				return found;
			add_holders(world, &found.refusal, HELD_IN_USE, tally_of_one(world, other->job_state));
			found.refusal.outlook = permanent_if(
				!other->job_state->job &&
				text_equal(text_or(other->shape->spec->restart_policy, "Always"), "Always") &&
				other->state == TASK_BOUND);
		}
	}
	if (!found.state && !all_placed && !binding_is_for_one_pod(binding))
		found.state = foresee(world, own, has_rival);
	return found;
}

struct attachment find_attachment(struct world *world, const struct job_state *job_state)
{
	struct attachment worst = {0};
	struct map seen = {0};
	EACH(task, job_state->tasks) {
		binding_list bindings = bindings_of(world, task);
		EACH(binding, bindings) {
			if (map_get_at(&seen, binding) ||
			    !(binding_is_for_one_pod(binding) || binding_is_for_one_node(world, binding)))
				continue;
			map_put_at(&world->cycle, &seen, binding, binding);
			struct attachment found = examine(world, job_state, binding);
			worst = found.state > worst.state ? found : worst;
		}
	}
	return worst;
}
