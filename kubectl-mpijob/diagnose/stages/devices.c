#include "kubectl-mpijob/diagnose/stages/devices.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "kubectl-mpijob/diagnose/stages/device_misses.h"
#include "rules/model/scheduler.h"
#include "rules/nodes/device_quota.h"
#include "rules/volcano/devices.h"
#include "rules/volcano/type.h"

enum { MOST_ROWS = 12 };

static const char *claim_text(struct findings *findings, const struct task *task,
                              struct pod_claim claim)
{
	return say(findings, "the %s's %s \"%s\"", task_noun(findings, task),
	           kind_info(claim.named.kind)->name, claim.named.name);
}

static void propose_near_claim(struct findings *findings, struct cause *cause,
                               const struct task *task, struct object_name missing,
                               const char *near)
{
	bool is_claim = missing.kind == KIND_DEVICE_CLAIM;
	const struct job *job = findings->job_state->job;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_OWNER, "submit it again with the %s \"%s\"",
	               kind_info(missing.kind)->name, near);
	for (size_t r = 0; task->role && missing.kind != KIND_DEVICE_CLASS && r < job->roles.count;
	     r++) {
		const struct role *role = &job->roles.items[r];
		EACH_AT(use, role->spec->device_claims)
			if (text_equal(is_claim ? use->claim : use->template, missing.name))
				edit_template(findings, remedy, role,
				              say(findings, "/spec/resourceClaims/%td/resourceClaim%sName",
				                  use - role->spec->device_claims.items,
				                  is_claim ? "" : "Template"),
				              node_new_string(findings->arena, near));
	}
}

static void add_missing_cause(struct findings *findings, const struct refusal *refusal,
                              const struct task *task, const struct device_obstacle *obstacle)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const char *namespace = findings->job_state->namespace;
	const char *subject = claim_text(findings, task, obstacle->claim);
	struct object_name missing = obstacle->object;
	const char *near = snapshot_near_name(snapshot, missing.kind, namespace, missing.name);
	bool is_class = missing.kind == KIND_DEVICE_CLASS;
	struct cause *cause =
		is_class
			? add_cause(findings, refusal, "%s asks for DeviceClass \"%s\", which does not exist",
	                    subject, missing.name)
			: add_cause(findings, refusal, "%s %s", subject,
	                    obstacle->reason == DEVICE_CLAIM_DELETED ? "is being deleted"
	                                                             : "does not exist");
	enum kind other =
		missing.kind == KIND_DEVICE_CLAIM ? KIND_DEVICE_CLAIM_TEMPLATE : KIND_DEVICE_CLAIM;
	if (!is_class && snapshot_find(snapshot, other, namespace, missing.name))
		add_detail(findings, cause, "there is a %s of that name, which a pod names with %s",
		           kind_info(other)->name,
		           other == KIND_DEVICE_CLAIM ? "resourceClaimName" : "resourceClaimTemplateName");
	if (near && obstacle->reason == DEVICE_OBJECT_MISSING)
		propose_near_claim(findings, cause, task, missing, near);
	if (is_class)
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "create the class, which its driver's installation normally does")
			->command = say(findings, "%s get deviceclasses", findings->question->kubectl);
	else
		add_remedy(findings, cause, BY_OWNER, "create the %s in namespace \"%s\"",
		           kind_info(missing.kind)->name, namespace);
}

static void add_failing_selector_cause(struct findings *findings, const struct refusal *refusal,
                                       const struct device_obstacle *obstacle, const char *subject)
{
	const struct unit *unit = obstacle->unit;
	struct cel_result result = deciding_selector(
		&findings->world->cycle, inventory_of(findings->world), obstacle->option, unit);
	struct cause *cause =
		add_cause(findings, refusal, "a selector of %s fails on device %s of node %s with \"%s\"",
	              subject, unit->device->name, unit->device->node_name, result.problem);
	add_detail(findings, cause, "an error on one device stops the pod on every node");
	add_remedy(findings, cause, BY_OWNER,
	           "submit it again with a new %s whose selector tests with has() or `in` before it "
	           "reads what some devices lack",
	           kind_info(obstacle->claim.named.kind)->name);
}

static void add_constraint_cause(struct findings *findings, const struct refusal *refusal,
                                 const struct device_obstacle *obstacle, const char *subject)
{
	string_list wants = {0};
	EACH_AT(constraint, obstacle->claim.spec->constraints)
		PUSH(findings->arena, wants,
		     say(findings, "%s %s", constraint->must_differ ? "a different" : "the same",
		         constraint->attribute));
	struct cause *cause =
		add_cause(findings, refusal, "%s needs devices with %s, and no node has enough of those",
	              subject, text_join(findings->arena, wants, " and ", 3));
	add_remedy(findings, cause, BY_OWNER,
	           "submit it again with a new %s that has fewer devices, or no such constraint",
	           kind_info(obstacle->claim.named.kind)->name);
}

void add_device_obstacle_cause(struct findings *findings, const struct refusal *refusal,
                               const struct node_query *query)
{
	const struct device_obstacle *obstacle = device_obstacle(query);
	const char *subject = claim_text(findings, query->task, obstacle->claim);
	if (obstacle->reason == DEVICE_UNMATCHED)
		add_unmatched_cause(findings, refusal, obstacle, subject);
	else if (obstacle->reason == DEVICE_SELECTOR_FAILS)
		add_failing_selector_cause(findings, refusal, obstacle, subject);
	else if (obstacle->reason == DEVICE_CONSTRAINT_UNMET)
		add_constraint_cause(findings, refusal, obstacle, subject);
	else
		add_missing_cause(findings, refusal, query->task, obstacle);
}

static const char *holding_text(struct findings *findings, const struct device_count *count)
{
	string_list names = {0};
	EACH(claim, count->claims)
		PUSH(findings->arena, names,
		     say(findings, "%s/%s", claim->meta.namespace, claim->meta.name));
	if (!names.count && count->takers.count)
		return "pods that are yet to be placed";
	return text_join(findings->arena, names, " and ", 2);
}

static int by_falling_room(const void *left, const void *right)
{
	const struct device_count *a = left, *b = right;
	return a->free != b->free ? COMPARE(b->free, a->free)
	                          : COMPARE(a->node_state->index, b->node_state->index);
}

static struct table device_table(struct findings *findings, const struct node_query *query,
                                 const struct device_option *option)
{
	struct table table = {0};
	device_count_list counts = count_devices(&findings->world->cycle, query, option);
	SORT(counts, by_falling_room);
	table_row(findings->arena, &table, "node", "devices", "free", "claims", NULL);
	for (size_t i = 0; i < LESSER(counts.count, MOST_ROWS); i++) {
		const struct device_count *count = &counts.items[i];
		table_row(findings->arena, &table, count->node_state->node->meta.name, NULL);
		table_amount(findings->arena, &table, "devices", (double)count->suiting);
		table_amount(findings->arena, &table, "devices", (double)count->free);
		table_cell(findings->arena, &table, holding_text(findings, count));
	}
	if (counts.count > MOST_ROWS)
		table_row(findings->arena, &table, say(findings, "%zu more", counts.count - MOST_ROWS), "",
		          "", "", NULL);
	return table;
}

static bool has_some(const struct job_state *job_state)
{
	EACH(task, job_state->tasks)
		if (task->state == TASK_BOUND && task->shape->spec->device_claims.count)
			return true;
	return false;
}

static const char *shortage_text(struct findings *findings, const struct node_refusal *refused)
{
	const struct claim_blame *blame = &refused->claims;
	const char *noun = task_noun(findings, blame->task), *class_name = blame->option->class_name;
	bool is_full = refused->misfit.reason == MISFIT_FULL;
	size_t each = (size_t)blame->option->count;
	if (blame->claim.is_shared && (blame->most >= each || blame->claim.claim->is_allocated))
		return say(
			findings,
			"its %ss share ResourceClaim \"%s\", so they must all run where its devices are, "
			"and %s",
			noun, blame->claim.named.name,
			is_full ? "there is no room there" : "no such node can hold them");
	if (!is_full && blame->most < each)
		return say(findings,
		           "a %s claims %zu devices of class %s and no matching node has over %zu", noun,
		           each, class_name, blame->most);
	if (blame->available < blame->wanted)
		return say(
			findings, "it claims %zu %sdevice%s of class %s and the matching nodes have %zu %s",
			blame->wanted, is_full && has_some(findings->job_state) ? "more " : "",
			plural(blame->wanted), class_name, blame->available, is_full ? "free" : "in all");
	size_t fitting = LESSER(blame->fitting, refused->misfit.fitting);
	if (fitting >= blame->pods)
		return say(findings, "the devices of class %s do not go round among all its pods",
		           class_name);
	return say(findings, "the nodes with %sdevices of class %s can take only %zu of its %zu %s%s",
	           is_full ? "free " : "", class_name, fitting, blame->pods, noun, plural(blame->pods));
}

struct cause *add_device_shortage_cause(struct findings *findings,
                                        const struct node_refusal *refused)
{
	const struct claim_blame *blame = &refused->claims;
	struct cause *cause =
		add_cause(findings, &refused->refusal, "%s", shortage_text(findings, refused));
	if (!findings->in_depth)
		return cause;
	const struct node_query query = {findings->world, refused->query.policy, blame->task};
	cause->table = device_table(findings, &query, blame->option);
	if (blame->claim.is_shared && blame->pods > 1)
		add_remedy(
			findings, cause, BY_OWNER,
			"submit it again with a ResourceClaimTemplate, so that each pod has its own claim");
	else if (refused->misfit.reason == MISFIT_TOO_SMALL && blame->most)
		add_remedy(findings, cause, BY_OWNER,
		           "submit it again with claims for at most %zu devices a pod, and %zu in all",
		           blame->most, blame->available);
	else
		add_remedy(findings, cause, BY_ADMINISTRATOR, "add nodes with such devices");
	return cause;
}

static void add_unallocated_cause(struct findings *findings, struct volcano_scheduler *scheduler,
                                  enum device_support support)
{
	static const char *const changes[] = {
		[DEVICES_NEED_NEWER_RELEASE] =
			"upgrade Volcano to v1.15, which allocates claims by default",
		[DEVICES_NEED_PLUGIN] = "enable the predicates plugin in the scheduler's configuration",
		[DEVICES_NEED_ARGUMENT] = "give the predicates plugin the argument " DEVICE_ARGUMENT
								  ": true; before v1.14, also start the scheduler with "
								  "--feature-gates=" DEVICE_GATE "=true",
		[DEVICES_NEED_GATE] = "start the scheduler with --feature-gates=" DEVICE_GATE "=true",
	};
	struct refusal refusal = claims_never_allocated(scheduler, findings->job_state);
	struct cause *cause = add_cause(
		findings, &refusal,
		"its ResourceClaims are never allocated: Volcano %s %s, and binds pods that cannot start",
		version_text(findings->arena, scheduler->release),
		support == DEVICES_NEED_NEWER_RELEASE ? "knows nothing of them" : "is not set up for them");
	add_remedy(findings, cause, BY_ADMINISTRATOR, "%s", changes[support]);
}

/* A pod that was placed with its claims allocated shows that some scheduler saw to them. */
static bool lacks_allocation(const struct world *world, const struct task *task)
{
	bool is_placed = real_node(task);
	EACH_AT(use, task->shape->spec->device_claims) {
		const struct device_claim *claim = pod_claim(world, task, use).claim;
		if (!is_placed || (claim && !claim->is_allocated))
			return true;
	}
	return false;
}

static void note_gaps(struct findings *findings, const struct task *task)
{
	struct diagnosis *diagnosis = findings->diagnosis;
	bool is_read = was_read(findings, &diagnosis->unread, KIND_DEVICE_CLAIM, true);
	EACH_AT(use, task->shape->spec->device_claims)
		if (use->template && !pod_claim(findings->world, task, use).spec)
			is_read &= was_read(findings, &diagnosis->unread, KIND_DEVICE_CLAIM_TEMPLATE, false);
	is_read &= was_read(findings, &diagnosis->unread, KIND_DEVICE_CLASS, true);
	is_read &= was_read(findings, &diagnosis->unread, KIND_DEVICE_SLICE, true);
	/* Few clusters have these, so files that lack them are taken to mean none. */
	if (findings->world->snapshot->shelves[KIND_DEVICE_TAINT_RULE].why_unread)
		was_read(findings, &diagnosis->unmodelled, KIND_DEVICE_TAINT_RULE, true);
	const struct node_policy policy = {.filters = EVERY_FILTER};
	if (!is_read || device_obstacle(&(struct node_query){findings->world, &policy, task})->reason)
		return;
	const char *spot = device_blind_spot(findings->arena, findings->world, task);
	if (spot)
		add_gap(findings, &diagnosis->unread, say(findings, "%s is not modelled", spot), NULL);
}

static bool examine_allocation(struct findings *findings, const struct task *task)
{
	if (!lacks_allocation(findings->world, task))
		return true;
	const struct scheduler *scheduler = scheduler_of(findings->world, task);
	enum device_support support = scheduler->type == &volcano_type
	                                  ? volcano_device_support(scheduler->state)
	                                  : DEVICES_ALLOCATED;
	if (support > DEVICES_MAY_BE_ALLOCATED) {
		add_unallocated_cause(findings, scheduler->state, support);
		return false;
	}
	if (support == DEVICES_MAY_BE_ALLOCATED)
		add_gap(findings, &findings->diagnosis->unread,
		        "whether Volcano is set up to allocate ResourceClaims", NULL);
	if (!real_node(task))
		note_gaps(findings, task);
	return true;
}

static void note_devices(struct findings *findings, const struct task *task)
{
	const struct node_policy policy = {.filters = EVERY_FILTER};
	const struct node_query query = {findings->world, &policy, task};
	if (!devices_are_read(findings->world) || device_obstacle(&query)->reason)
		return;
	EACH_AT(use, task->shape->spec->device_claims) {
		const struct device_claim_spec *spec = pod_claim(findings->world, task, use).spec;
		for (size_t i = 0; spec && i < spec->requests.count; i++)
			EACH_AT(option, spec->requests.items[i].options)
				add_working(findings,
				            (struct working){STAGE_ALLOCATE,
				                             say(findings, "devices for the %s's request \"%s\"",
				                                 task_noun(findings, task), option->name),
				                             device_table(findings, &query, option)});
	}
}

static bool examine_quota(struct findings *findings)
{
	struct refusal refusal;
	if (!find_device_quota_refusal(findings->world, findings->job_state, &refusal))
		return true;
	const struct shortage *shortage = &refusal.shortage;
	const char *resource = shortage->resource;
	struct cause *cause = add_cause(
		findings, &refusal, "its pods' ResourceClaims need %s, and quota \"%s\" has %s left",
		say_amount(findings, resource, shortage->wanted), refusal.object.name,
		say_units(findings, resource, shortage->free));
	double enough = shortage->used + shortage->wanted;
	add_edit(findings,
	         add_remedy(findings, cause, BY_ADMINISTRATOR, "raise the quota to %s",
	                    say_amount(findings, resource, enough)),
	         EDIT_PATCH,
	         snapshot_find(findings->world->snapshot, KIND_RESOURCE_QUOTA,
	                       findings->job_state->namespace, refusal.object.name),
	         pointer_below(findings->arena, "/spec/hard", resource),
	         quantity_value(findings, resource, enough));
	return false;
}

bool examine_device_claims(struct findings *findings)
{
	bool is_allocated = true;
	const struct task *last = NULL;
	EACH(task, findings->job_state->tasks) {
		if (!task->shape->spec->device_claims.count || task->state > TASK_BOUND)
			continue;
		bool is_alike = last && last->shape == task->shape;
		if (!is_alike || real_node(task) || real_node(last))
			is_allocated = examine_allocation(findings, task) && is_allocated;
		if (findings->in_depth && !is_alike)
			note_devices(findings, task);
		last = task;
	}
	return (!last || examine_quota(findings)) && is_allocated;
}
