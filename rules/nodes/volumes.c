#include "rules/nodes/volumes.h"

#include "core/base/text.h"

/* A provisioner that is there at all takes a claim up within this time. */
enum { PROVISIONER_SECONDS = 10 };

static bool is_kept_for(const struct volume *volume, const struct claim *claim)
{
	return claim && text_equal(volume->claim.name, claim->meta.name) &&
	       text_equal(volume->claim.namespace, claim->meta.namespace) &&
	       (!volume->claim.uid || text_equal(volume->claim.uid, claim->meta.uid));
}

enum volume_miss volume_miss(const struct binding *binding, const struct volume *volume)
{
	const struct volume_request *request = binding->request;
	bool is_kept = is_kept_for(volume, binding->claim);
	if (!is_kept && text_compare(volume->class_name, binding->class_name))
		return MISS_CLASS;
	if (volume->meta.deleting ||
	    (!is_kept && (volume->claim.name || !text_among(volume->phase, "Available Pending"))))
		return MISS_TAKEN;
	if (!is_kept && !request->volume_name && request->volumes.items &&
	    !selector_matches(request->volumes, volume->meta.labels))
		return MISS_LABELS;
	if (!text_equal(volume->volume_mode, request->volume_mode) ||
	    text_compare(volume->attributes_class, request->attributes_class))
		return MISS_VOLUME_MODE;
	EACH(mode, request->access_modes)
		if (!strings_have(volume->access_modes, mode))
			return MISS_ACCESS_MODE;
	return volume->size < request->size ? MISS_SIZE : MISS_NONE;
}

static int by_size(const void *left, const void *right)
{
	const struct volume *a = *(const struct volume *const *)left,
						*b = *(const struct volume *const *)right;
	return a->size != b->size ? COMPARE(a->size, b->size) : strcmp(a->meta.name, b->meta.name);
}

/* A volume that is kept for the claim is the only one that it gets. */
static void find_candidates(struct world *world, struct binding *binding)
{
	const char *named = binding->request->volume_name;
	EACH_OBJECT(volume, volume, world->snapshot, KIND_VOLUME) {
		if ((named && !text_equal(named, volume->meta.name)) ||
		    volume_miss(binding, volume) != MISS_NONE)
			continue;
		if (is_kept_for(volume, binding->claim)) {
			binding->volume = volume;
			return;
		}
		PUSH(world->arena, binding->candidates, volume);
	}
	SORT(binding->candidates, by_size);
}

/* Of several defaults, the newest counts. */
static const char *default_class_name(const struct snapshot *snapshot)
{
	const struct storage_class *newest = NULL;
	EACH_OBJECT(storage_class, candidate, snapshot, KIND_STORAGE_CLASS)
		if (candidate->is_default && (!newest || candidate->meta.created > newest->meta.created))
			newest = candidate;
	return newest ? newest->meta.name : "";
}

static const struct event *provisioning_failure(const struct snapshot *snapshot,
                                                const struct claim *claim)
{
	const struct event *latest = NULL;
	EACH_OBJECT(event, event, snapshot, KIND_EVENT)
		if (text_equal(event->about_name, claim->meta.name) &&
		    text_equal(event->about_uid, claim->meta.uid) &&
		    text_equal(event->meta.namespace, claim->meta.namespace) &&
		    text_equal(event->reason, "ProvisioningFailed") &&
		    (!latest || event->last_seen > latest->last_seen))
			latest = event;
	return latest;
}

static bool provisioner_has_shown_itself(const struct world *world, const struct binding *binding)
{
	EACH_OBJECT(volume, volume, world->snapshot, KIND_VOLUME)
		if (text_equal(volume->class_name, binding->class_name) && volume->claim.uid)
			return true;
	return binding_driver(world, binding) ||
	       !snapshot_covers(world->snapshot, KIND_STORAGE_DRIVER, NULL);
}

/* Nothing says when a node was selected, so there only a failure or an absent provisioner counts.
 */
static bool provisioning_is_stuck(const struct world *world, struct binding *binding)
{
	const struct claim *claim = binding->claim;
	if (!claim || claim->meta.proposed || binding->storage_class->meta.proposed)
		return false;
	bool is_immediate = !binding->storage_class->waits_for_consumer;
	int64_t age = claim->meta.created ? world->snapshot->time - claim->meta.created : 0;
	if (!is_immediate && !claim->selected_node)
		return false;
	binding->failure = provisioning_failure(world->snapshot, claim);
	return binding->failure || (is_immediate && age >= PATIENCE_SECONDS) ||
	       (age >= PROVISIONER_SECONDS && !provisioner_has_shown_itself(world, binding));
}

static void settle_unbound(struct world *world, struct binding *binding)
{
	const struct storage_class *storage_class = binding->storage_class;
	bool is_named = binding->request->volume_name;
	bool waits = storage_class && storage_class->waits_for_consumer && !is_named;
	bool is_provisioned = storage_class && storage_class->provisioner && !is_named;
	find_candidates(world, binding);
	if (!binding->volume && !waits && binding->candidates.count)
		binding->volume = binding->candidates.items[0];
	if (binding->volume)
		binding->state = BINDING_SETTLED;
	else if (!binding->candidates.count && !is_provisioned)
		binding->state = *binding->class_name && !storage_class && !is_named ? BINDING_CLASS_MISSING
		                                                                     : BINDING_NO_VOLUME;
	else if (is_provisioned && provisioning_is_stuck(world, binding))
		binding->state = BINDING_NOT_PROVISIONED;
	else
		binding->state = waits ? BINDING_FIRST_CONSUMER : BINDING_SETTLED;
}

static const struct binding *resolve(struct world *world, struct binding model)
{
	const struct snapshot *snapshot = world->snapshot;
	struct binding *binding = map_get_at(&world->claims, model.request);
	if (binding)
		return binding;
	binding = arena_copy(world->arena, &model, sizeof(model));
	map_put_at(world->arena, &world->claims, model.request, binding);
	const char *phase = model.claim ? model.claim->phase : NULL;
	binding->class_name =
		model.request->class_name ? model.request->class_name : default_class_name(snapshot);
	binding->storage_class =
		AS(storage_class, snapshot_find(snapshot, KIND_STORAGE_CLASS, NULL, binding->class_name));
	if (model.claim && model.claim->meta.deleting) {
		binding->state = BINDING_CLAIM_DELETED;
	} else if (text_equal(phase, "Lost")) {
		binding->state = BINDING_LOST;
	} else if (text_equal(phase, "Bound")) {
		binding->state = BINDING_SETTLED;
		binding->volume =
			AS(volume, snapshot_find(snapshot, KIND_VOLUME, NULL, model.request->volume_name));
	} else if (model.request->access_modes.count && snapshot_covers(snapshot, KIND_VOLUME, NULL) &&
	           snapshot_covers(snapshot, KIND_STORAGE_CLASS, NULL)) {
		settle_unbound(world, binding);
	}
	return binding;
}

static struct binding of_claim(const struct claim *claim, bool is_per_pod)
{
	return (struct binding){.name = claim->meta.name,
	                        .claim = claim,
	                        .request = &claim->request,
	                        .is_per_pod = is_per_pod};
}

/* The claim of one pod says nothing of where its siblings can go, unless it is in trouble. */
static const struct binding *own_binding(struct world *world, const struct task *task,
                                         const struct own_claim *own)
{
	const struct pod *pod = standing_pod(task);
	const struct object *made =
		pod ? snapshot_find(world->snapshot, KIND_CLAIM, pod->meta.namespace,
	                        arena_printf(&world->cycle, "%s-%s", pod->meta.name, own->name))
			: NULL;
	const struct binding *binding = made ? resolve(world, of_claim(AS(claim, made), true)) : NULL;
	if (binding && (binding_stops_pod(binding) || binding->state == BINDING_SETTLED))
		return binding_stops_pod(binding) ? binding : NULL;
	return resolve(
		world, (struct binding){.name = own->name, .request = &own->request, .is_per_pod = true});
}

binding_list bindings_of(struct world *world, const struct task *task)
{
	const struct pod_spec *spec = task->shape->spec;
	if (!task_has_volumes(task))
		return (binding_list){0};
	struct filter_inputs inputs = volume_filter.inputs(task);
	const uint64_t key[] = {(uintptr_t)&volume_filter, inputs.first, inputs.second};
	binding_list *bindings = map_get_bytes(&world->claims, key, sizeof(key));
	if (bindings)
		return *bindings;
	bindings = NEW(world->arena, binding_list);
	EACH(name, spec->claims) {
		const struct object *claim =
			snapshot_find(world->snapshot, KIND_CLAIM, task->job_state->namespace, name);
		if (claim)
			PUSH(world->arena, *bindings, resolve(world, of_claim(AS(claim, claim), false)));
	}
	EACH_AT(own, spec->own_claims) {
		const struct binding *binding = own_binding(world, task, own);
		if (binding)
			PUSH(world->arena, *bindings, binding);
	}
	*map_slot_bytes(world->arena, &world->claims, arena_copy(world->arena, key, sizeof(key)),
	                sizeof(key)) = bindings;
	return *bindings;
}

bool binding_stops_pod(const struct binding *binding)
{
	return binding->state > BINDING_FIRST_CONSUMER;
}

/* A volume in several zones joins their names with two underscores. */
static bool names_zone(const char *zones, const char *zone)
{
	size_t length = zone ? strlen(zone) : 0;
	for (const char *at = zones; at && length; at = strstr(at, "__"), at = at ? at + 2 : NULL)
		if (text_starts(at, zone) && (!at[length] || text_starts(at + length, "__")))
			return true;
	return false;
}

static bool is_in_zone(const struct volume *volume, label_set node)
{
	static const char *const keys[][2] = {
		{"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"},
		{"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"}};
	bool node_is_zoned = false, agrees = true;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *current = label_value(node, keys[i][0]), *old = label_value(node, keys[i][1]);
		const char *wanted = label_value(volume->meta.labels, keys[i][0]);
		const char *wanted_of_old = label_value(volume->meta.labels, keys[i][1]);
		node_is_zoned = node_is_zoned || current || old;
		agrees = agrees && (!wanted || names_zone(wanted, current)) &&
		         (!wanted_of_old || names_zone(wanted_of_old, old ? old : current));
	}
	return agrees || !node_is_zoned;
}

bool volume_is_reached(const struct volume *volume, const struct node_state *node_state)
{
	return node_terms_hold(volume->nodes, node_state) &&
	       (!volume->meta.labels.count || is_in_zone(volume, node_state->node->meta.labels));
}

bool binding_can_provision(const struct binding *binding, const struct node_state *node_state)
{
	const struct storage_class *storage_class = binding->storage_class;
	return storage_class && storage_class->provisioner &&
	       node_terms_hold(storage_class->nodes, node_state);
}

bool binding_allows(const struct binding *binding, const struct node_state *node_state)
{
	if (binding->volume)
		return volume_is_reached(binding->volume, node_state);
	if (binding->state != BINDING_FIRST_CONSUMER)
		return true;
	EACH(volume, binding->candidates)
		if (node_terms_hold(volume->nodes, node_state))
			return true;
	return binding_can_provision(binding, node_state);
}

bool binding_is_for_one_pod(const struct binding *binding)
{
	return !binding->is_per_pod && strings_have(binding->request->access_modes, "ReadWriteOncePod");
}

const struct storage_driver *binding_driver(const struct world *world,
                                            const struct binding *binding)
{
	const char *name = binding->volume          ? binding->volume->driver
	                   : binding->storage_class ? binding->storage_class->provisioner
	                                            : NULL;
	return AS(storage_driver, snapshot_find(world->snapshot, KIND_STORAGE_DRIVER, NULL, name));
}

bool binding_is_for_one_node(const struct world *world, const struct binding *binding)
{
	const struct volume *volume = binding->volume;
	const struct storage_driver *driver = binding_driver(world, binding);
	struct strings modes = volume ? volume->access_modes : binding->request->access_modes;
	if (binding->is_per_pod || binding_stops_pod(binding) || binding->candidates.count > 1 ||
	    !strings_have(modes, "ReadWriteOnce") || strings_have(modes, "ReadWriteMany") ||
	    strings_have(modes, "ReadOnlyMany"))
		return false;
	if (driver)
		return driver->attaches;
	/* A CSI driver that has no object of its own is taken to attach. */
	return volume &&
	       (volume->is_disk ||
	        (volume->driver && snapshot_covers(world->snapshot, KIND_STORAGE_DRIVER, NULL)));
}

bool task_mounts(const struct task *task, const struct claim *claim)
{
	return claim && strings_have(task->shape->spec->claims, claim->meta.name) &&
	       text_equal(task->job_state->namespace, claim->meta.namespace);
}
