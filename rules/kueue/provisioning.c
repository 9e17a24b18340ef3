#include "rules/kueue/provisioning.h"

#include "core/base/text.h"
#include "rules/kueue/pods.h"

bool awaits_provisioning(const struct world *world, const struct workload_state *workload_state)
{
	const struct object *check =
		snapshot_find(world->snapshot, KIND_ADMISSION_CHECK, NULL, workload_state->check);
	return workload_state->standing == AWAITS_CHECK && check &&
	       text_equal(AS(admission_check, check)->controller, KUEUE_PROVISIONING);
}

/* By their Workloads; each attempt makes a new request. */
static const struct map *latest_requests(struct world *world)
{
	const struct shelf *shelf = &world->snapshot->shelves[KIND_PROVISIONING_REQUEST];
	struct map *latest = map_get_at(&world->of_cycle, shelf);
	if (latest)
		return latest;
	latest = NEW(&world->cycle, struct map);
	map_put_at(&world->cycle, &world->of_cycle, shelf, latest);
	EACH(request, shelf->objects) {
		const struct object *owner =
			snapshot_find(world->snapshot, KIND_WORKLOAD, request->namespace,
		                  request->owner ? request->owner->name : NULL);
		const struct object *known = map_get_at(latest, owner);
		if (owner && object_is_owned_by(request, owner) &&
		    (!known || object_compare_age(known, request) < 0))
			map_put_at(&world->cycle, latest, owner, request);
	}
	return latest;
}

static void read_conditions(struct provisioning *found)
{
	static const char *const failures[] = {"Failed", "CapacityRevoked", "BookingExpired"};
	const struct object *request = &found->request->meta;
	for (size_t i = 0; i < ARRAY_SIZE(failures) && !found->condition; i++)
		found->condition = object_is(request, failures[i]);
	found->has_failed = found->condition;
	if (!found->condition)
		found->condition = object_condition(request, "Provisioned");
	if (!found->condition)
		found->condition = object_condition(request, "Accepted");
}

static void add_flaw(struct world *world, struct provisioning *found, struct template_flaw flaw)
{
	PUSH(&world->cycle, found->flaws, flaw);
	found->cannot_succeed |=
		(flaw.kind == TAINT_NOT_TOLERATED && !flaw.node) || flaw.kind == LABEL_CONTRADICTED;
}

/* New nodes are likely to be like those that the pool has. */
static void compare_with_nodes(struct world *world, struct provisioning *found,
                               struct template_flaw like, const struct pod_spec *spec)
{
	like.kind = TAINT_NOT_TOLERATED;
	EACH_OBJECT(cluster_node, node, world->snapshot, KIND_NODE) {
		if (!like.flavor->node_labels.count || !flavor_has_node(like.flavor, node) ||
		    !node_is_in_service(node))
			continue;
		like.taint = untolerated_taint(node->taints, spec->tolerations);
		like.node = node->meta.name;
		if (!like.taint)
			return;
	}
	if (like.taint)
		add_flaw(world, found, like);
}

static void compare(struct world *world, struct provisioning *found, struct template_flaw like,
                    const struct pod_spec *spec)
{
	const struct resource_flavor *flavor = like.flavor;
	struct template_flaw flaw = like;
	flaw.kind = TAINT_NOT_TOLERATED;
	flaw.taint = untolerated_taint(flavor->taints, spec->tolerations);
	if (flaw.taint)
		add_flaw(world, found, flaw);
	else
		compare_with_nodes(world, found, like, spec);
	flaw = like;
	EACH(label, flavor->node_labels) {
		flaw.label = label;
		flaw.selected = label_value(spec->node_selector, label.key);
		flaw.kind = flaw.selected ? LABEL_CONTRADICTED : LABEL_NOT_SELECTED;
		if (!text_equal(flaw.selected, label.value))
			add_flaw(world, found, flaw);
	}
	flaw.kind = LABEL_NOT_OF_FLAVOR;
	EACH(label, spec->node_selector) {
		flaw.label = label;
		if (!label_value(flavor->node_labels, label.key))
			add_flaw(world, found, flaw);
	}
}

/* Kueue names a template after its request and pod set. */
static const char *template_of(struct world *world, const struct provisioning_request *request,
                               const struct role *pod_set)
{
	const char *suffix = arena_printf(&world->cycle, "-%s", pod_set->name);
	EACH(name, request->templates)
		if (text_ends(name, suffix))
			return name;
	return NULL;
}

static void compare_pod_set(struct world *world, const struct workload_state *workload_state,
                            const struct role *pod_set, struct provisioning *found)
{
	const char *name = found->request ? template_of(world, found->request, pod_set) : NULL;
	const struct object *written = snapshot_find(world->snapshot, KIND_POD_TEMPLATE,
	                                             workload_state->job_state->namespace, name);
	/* A request leaves out the pod sets that ask for none of its managedResources. */
	if (found->request && !name)
		return;
	struct pod_spec derived = *pod_set->spec;
	kueue_amend_pod(world, workload_state->job_state, pod_set, &derived);
	string_list flavors = {0};
	EACH_AT(claim, workload_state->held)
		if (claim->role == pod_set)
			string_list_add_once(&world->cycle, &flavors, claim->cell->flavor);
	EACH(flavor_name, flavors) {
		const struct object *flavor =
			snapshot_find(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, flavor_name);
		if (flavor)
			compare(world, found,
			        (struct template_flaw){.template_name = written ? name : NULL,
			                               .pod_set = pod_set,
			                               .flavor = AS(resource_flavor, flavor)},
			        written ? AS(pod_template, written)->spec : &derived);
	}
}

struct provisioning provisioning_of(struct world *world,
                                    const struct workload_state *workload_state)
{
	struct provisioning found = {.request =
	                                 map_get_at(latest_requests(world), workload_state->workload)};
	if (found.request)
		read_conditions(&found);
	if (found.request && object_is(&found.request->meta, "Provisioned") && !found.has_failed)
		return found;
	EACH_AT(set, workload_state->pod_sets)
		compare_pod_set(world, workload_state, set->role, &found);
	return found;
}
