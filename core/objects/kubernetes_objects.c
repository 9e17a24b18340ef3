#include "core/objects/kubernetes_objects.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"

typedef LIST(struct container_state) state_list;

static void add_states(struct decoder *decoder, const struct node *list, bool is_init,
                       state_list *states)
{
	EACH_CHILD(item, list) {
		const struct node *state = node_first(node_get(item, "state"));
		const struct node *last = node_find(item, "lastState.terminated");
		const char *name = state ? text_or(state->key, "waiting") : "waiting";
		const struct node *ended = text_equal(name, "terminated") ? state : last;
		PUSH(decoder->scratch, *states,
		     (struct container_state){
				 .name = text_or(decode_text(decoder, item, "name"), ""),
				 .state = pool_text(decoder->pool, name),
				 .reason = decode_text(decoder, state, "reason"),
				 .message =
					 text_equal(name, "waiting") ? decode_text(decoder, state, "message") : NULL,
				 .last_reason = decode_text(decoder, last, "reason"),
				 .finished = timestamp_parse(node_text(ended, "finishedAt")),
				 .exit_code = (int32_t)node_integer(node_get(ended, "exitCode"), 0),
				 .restarts = (int32_t)node_integer(node_get(item, "restartCount"), 0),
				 .is_init = is_init,
				 .ready = node_boolean(node_get(item, "ready"), false)});
	}
}

void decode_pod(struct decoder *decoder, const struct node *node, struct object *object)
{
	static const char *const phases[] = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
	struct pod *pod = (struct pod *)object;
	const struct node *status = node_get(node, "status");
	pod->spec = decode_pod_spec(decoder, node_get(node, "spec"));
	pod->node_name = text_or(decode_text(decoder, node, "spec.nodeName"), NULL);
	pod->nominated_node = text_or(decode_text(decoder, status, "nominatedNodeName"), NULL);
	pod->address = decode_text(decoder, status, "podIP");
	pod->reason = decode_text(decoder, status, "reason");
	pod->started = timestamp_parse(node_text(status, "startTime"));
	if (object->deleting)
		pod->due_to_go = timestamp_parse(node_text(node, "metadata.deletionTimestamp"));
	const char *phase = node_text(status, "phase");
	for (size_t i = 0; i < ARRAY_SIZE(phases); i++)
		if (text_equal(phase, phases[i]))
			pod->phase = (enum pod_phase)i;
	state_list states = {0};
	add_states(decoder, node_get(status, "initContainerStatuses"), true, &states);
	add_states(decoder, node_get(status, "containerStatuses"), false, &states);
	POOL_LIST(decoder->pool, pod->states, states);
	EACH_CHILD(item, node_get(status, "resourceClaimStatuses"))
		if (node_text(item, "name"))
			SPAN_APPEND(decoder->pool->arena, pod->made_claims,
			            (struct label){decode_text(decoder, item, "name"),
			                           decode_text(decoder, item, "resourceClaimName")});
}

int64_t pod_placed_at(const struct pod *pod)
{
	return pod->started ? pod->started : pod->meta.created;
}

const struct container_state *running_init_container(const struct pod *pod)
{
	/* They start in order, so any before the last that runs are sidecars. */
	const struct container_state *last = NULL;
	EACH_AT(state, pod->states)
		if (pod->phase == POD_PENDING && state->is_init && text_equal(state->state, "running"))
			last = state->ready ? NULL : state;
	return last;
}

void decode_cluster_node(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct cluster_node *machine = (struct cluster_node *)object;
	machine->allocatable = decode_resources(decoder, node_find(node, "status.allocatable"));
	machine->taints = decode_taints(decoder, node_find(node, "spec.taints"));
	machine->cordoned = node_boolean(node_find(node, "spec.unschedulable"), false);
	string_list images = {0};
	EACH_CHILD(image, node_find(node, "status.images"))
		EACH_CHILD(name, node_get(image, "names"))
			if (node_string(name))
				PUSH(decoder->scratch, images, pool_text(decoder->pool, name->text));
	POOL_LIST(decoder->pool, machine->images, images);
}

void decode_event(struct decoder *decoder, const struct node *node, struct object *object)
{
	static const char *const times[] = {"lastTimestamp", "eventTime", "series.lastObservedTime"};
	struct event *event = (struct event *)object;
	event->about_kind = decode_text(decoder, node, "involvedObject.kind");
	event->about_name = decode_text(decoder, node, "involvedObject.name");
	event->about_uid = decode_text(decoder, node, "involvedObject.uid");
	event->type = decode_text(decoder, node, "type");
	event->reason = decode_text(decoder, node, "reason");
	event->message = text_or(decode_text(decoder, node, "message"), "");
	event->last_seen = object->created;
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		int64_t seen = timestamp_parse(node_text(node, times[i]));
		event->last_seen = GREATER(event->last_seen, seen);
	}
}

void decode_config_map(struct decoder *decoder, const struct node *node, struct object *object)
{
	((struct config_map *)object)->data = decode_labels(decoder, node_get(node, "data"));
}

void decode_resource_quota(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct resource_quota *quota = (struct resource_quota *)object;
	quota->hard = decode_resources(decoder, node_find(node, "spec.hard"));
	quota->used = decode_resources(decoder, node_find(node, "status.used"));
	LIST(struct requirement) scopes = {0};
	struct strings names = decode_strings(decoder, node_find(node, "spec.scopes"));
	EACH(name, names)
		PUSH(decoder->scratch, scopes, (struct requirement){name, "Exists", {0}});
	EACH_CHILD(item, node_find(node, "spec.scopeSelector.matchExpressions"))
		PUSH(decoder->scratch, scopes,
		     (struct requirement){text_or(decode_text(decoder, item, "scopeName"), ""),
		                          text_or(decode_text(decoder, item, "operator"), ""),
		                          decode_strings(decoder, node_get(item, "values"))});
	POOL_LIST(decoder->pool, quota->scopes, scopes);
}

void decode_limit_range(struct decoder *decoder, const struct node *node, struct object *object)
{
	LIST(struct limit_item) limits = {0};
	EACH_CHILD(item, node_find(node, "spec.limits"))
		PUSH(
			decoder->scratch, limits,
			(struct limit_item){decode_text(decoder, item, "type"),
		                        decode_resources(decoder, node_get(item, "min")),
		                        decode_resources(decoder, node_get(item, "max")),
		                        decode_resources(decoder, node_get(item, "default")),
		                        decode_resources(decoder, node_get(item, "defaultRequest")),
		                        decode_resources(decoder, node_get(item, "maxLimitRequestRatio"))});
	POOL_LIST(decoder->pool, ((struct limit_range *)object)->limits, limits);
}

void decode_priority_class(struct decoder *decoder, const struct node *node, struct object *object)
{
	(void)decoder;
	struct priority_class *priority = (struct priority_class *)object;
	priority->value = node_integer(node_get(node, "value"), 0);
	priority->global_default = node_boolean(node_get(node, "globalDefault"), false);
	priority->never_preempts = text_equal(node_text(node, "preemptionPolicy"), "Never");
}

void decode_disruption_budget(struct decoder *decoder, const struct node *node,
                              struct object *object)
{
	struct disruption_budget *budget = (struct disruption_budget *)object;
	budget->pods = decode_selector(decoder, node_find(node, "spec.selector"));
	budget->allowed = node_integer(node_find(node, "status.disruptionsAllowed"), 0);
	budget->disrupted = decode_labels(decoder, node_find(node, "status.disruptedPods"));
}

void decode_definition(struct decoder *decoder, const struct node *node, struct object *object)
{
	string_list served = {0};
	EACH_CHILD(version, node_find(node, "spec.versions"))
		if (node_boolean(node_get(version, "served"), false) && node_text(version, "name"))
			PUSH(decoder->scratch, served, decode_text(decoder, version, "name"));
	POOL_LIST(decoder->pool, ((struct definition *)object)->served, served);
}

void decode_elastic_quota(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct elastic_quota *quota = (struct elastic_quota *)object;
	quota->min = decode_resources(decoder, node_find(node, "spec.min"));
	quota->max = decode_resources(decoder, node_find(node, "spec.max"));
}
