#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/kueue/pods.h"
#include "rules/kueue/shortages.h"

enum { MOST_OTHER_QUEUES = 3 };

static void propose_local_queue(struct findings *findings, struct cause *cause, const char *name,
                                bool is_guess)
{
	const struct object *asked = findings->question->asked;
	/* An earlier step of the same fix has left that one. */
	if (!findings->job_state->job ||
	    (is_guess && asked && text_equal(label_value(asked->labels, KUEUE_QUEUE_LABEL), name)))
		return;
	struct remedy *remedy = add_remedy(findings, cause, BY_OWNER, "use LocalQueue \"%s\"", name);
	add_edit(findings, remedy, EDIT_PATCH, findings->job_state->subject,
	         pointer_below(findings->arena, "/metadata/labels", KUEUE_QUEUE_LABEL),
	         node_new_string(findings->arena, name));
	remedy->is_guess = is_guess;
}

static void propose_other_local_queues(struct findings *findings, struct cause *cause,
                                       const struct workload_state *workload_state)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const char *near =
		workload_state->local_queue
			? NULL
			: snapshot_near_name(snapshot, KIND_LOCAL_QUEUE, findings->job_state->namespace,
	                             workload_state->queue_name);
	size_t offered = 0;
	if (near)
		propose_local_queue(findings, cause, near, false);
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE)
		if (!near && queue != workload_state->local_queue &&
		    text_equal(queue->meta.namespace, findings->job_state->namespace) &&
		    offered++ < MOST_OTHER_QUEUES)
			propose_local_queue(findings, cause, queue->meta.name, true);
}

static void propose_creating(struct findings *findings, struct cause *cause, enum kind kind,
                             const char *name, const char *spec, const char *summary)
{
	struct arena *arena = findings->arena;
	struct node *object = json_value(
		arena, "{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"metadata\":{\"name\":%s},\"spec\":%s}",
		snapshot_api_version(arena, findings->world->snapshot, kind), kind_info(kind)->name,
		json_quoted(arena, name), spec);
	if (kind_info(kind)->namespaced)
		node_set((struct node *)node_get(object, "metadata"), "namespace",
		         node_new_string(arena, findings->job_state->namespace));
	add_edit(findings, add_remedy(findings, cause, BY_ADMINISTRATOR, "%s", summary), EDIT_CREATE,
	         NULL, NULL, object);
}

static void propose_new_local_queue(struct findings *findings, struct cause *cause,
                                    const struct workload_state *workload_state)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	const char *target = NULL;
	size_t open = 0;
	EACH_OBJECT(cluster_queue, queue, snapshot, KIND_CLUSTER_QUEUE) {
		if (namespace_matches(snapshot, queue->namespace_selector,
		                      findings->job_state->namespace) == ANSWER_YES) {
			target = queue->meta.name;
			open++;
		}
	}
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE) {
		if (!text_equal(queue->meta.name, workload_state->queue_name))
			continue;
		add_detail(
			findings, cause,
			"namespace \"%s\" has one of that name, but a LocalQueue serves only its own namespace",
			queue->meta.namespace);
		target = queue->cluster_queue;
		open = 1;
		break;
	}
	if (text_empty(workload_state->queue_name))
		add_remedy(findings, cause, BY_OWNER, "label the job with a LocalQueue's name");
	else if (open == 1)
		propose_creating(
			findings, cause, KIND_LOCAL_QUEUE, workload_state->queue_name,
			say(findings, "{\"clusterQueue\":%s}", json_quoted(findings->arena, target)),
			say(findings, "create it, pointing at ClusterQueue \"%s\"", target));
	else
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "create that LocalQueue, pointing at the team's ClusterQueue");
}

static const struct node *quota_entry(const struct node *root, const struct quota_cell *cell)
{
	EACH_CHILD(group, node_find(root, "spec.resourceGroups"))
		EACH_CHILD(flavor, node_get(group, "flavors"))
			EACH_CHILD(entry, text_equal(node_text(flavor, "name"), cell->flavor)
			                      ? node_get(flavor, "resources")
			                      : NULL)
				if (text_equal(node_text(entry, "name"), cell->resource))
					return entry;
	return NULL;
}

/* Raises the quota of the flavor that came closest, or of `other` in its place. */
static void propose_raise(struct findings *findings, struct cause *cause,
                          const struct workload_state *workload_state, const char *other)
{
	const struct assignment *assignment = &workload_state->assignment;
	const struct object *queue = &workload_state->queue->object->meta;
	const struct node *root = object_tree(findings->arena, queue);
	struct remedy remedy = {.actor = BY_ADMINISTRATOR, .is_guess = other};
	string_list amounts = {0};
	EACH_AT(claim, assignment->claims) {
		const struct quota_cell *cell = claim->cell;
		if (other && text_equal(cell->flavor, assignment->short_cell->flavor))
			cell = quota_cell(findings->world->kueue->tree, workload_state->queue, other,
			                  cell->resource);
		quantity lacking = claimed_of(assignment->claims, claim->cell) - quota_available(cell);
		const struct node *entry = lacking > 0 ? quota_entry(root, cell) : NULL;
		if (!entry)
			continue;
		const struct node *value =
			quantity_value(findings, cell->resource, quantity_real(cell->nominal + lacking));
		add_edit(findings, &remedy, EDIT_PATCH, queue,
		         say(findings, "%s/nominalQuota", node_pointer(findings->arena, entry)), value);
		string_list_add_once(findings->arena, &amounts,
		                     say(findings, "%s %s", value->text, cell->resource));
	}
	remedy.summary = say(findings, "raise the nominalQuota of \"%s\" to %s%s", queue->name,
	                     text_join(findings->arena, amounts, " and ", 4),
	                     other ? say(findings, " in flavor \"%s\"", other) : "");
	if (remedy.edits.count)
		PUSH(findings->arena, cause->remedies, remedy);
}

static void propose_more_quota(struct findings *findings, struct cause *cause,
                               const struct workload_state *workload_state)
{
	const struct assignment *assignment = &workload_state->assignment;
	const struct quota_cell *closest = assignment->short_cell;
	propose_raise(findings, cause, workload_state, NULL);
	/* The closest flavor may have no nodes to go with its quota. */
	EACH_AT(group, workload_state->queue->object->groups)
		EACH_AT(quota, group->flavors)
			if (strings_have(group->covered, closest->resource) &&
			    !text_equal(quota->flavor, closest->flavor))
				propose_raise(findings, cause, workload_state, quota->flavor);
	struct shortage shortage = assignment_shortage(assignment);
	propose_setting_aside(findings, cause, shortage_lacking(&shortage));
	propose_shrinking(findings, cause, shortage.wanted, shortage.free);
}

static void propose_covering(struct findings *findings, struct cause *cause,
                             const struct workload_state *workload_state)
{
	struct arena *arena = findings->arena;
	const struct cluster_queue *queue = workload_state->queue->object;
	quantity total = 0;
	EACH_AT(set, workload_state->pod_sets)
		total += resources_get(set->total, cause->resource);
	const char *amount = quantity_value(findings, cause->resource, quantity_real(total))->text;
	struct remedy *remedy =
		add_remedy(findings, cause, BY_ADMINISTRATOR, "give \"%s\" a quota of at least %s %s",
	               queue->meta.name, amount, cause->resource);
	if (queue->groups.count)
		add_edit(findings, remedy, EDIT_PATCH, &queue->meta,
		         "/spec/resourceGroups/0/coveredResources/-",
		         node_new_string(arena, cause->resource));
	for (size_t i = 0; queue->groups.count && i < queue->groups.items[0].flavors.count; i++)
		add_edit(findings, remedy, EDIT_PATCH, &queue->meta,
		         say(findings, "/spec/resourceGroups/0/flavors/%zu/resources/-", i),
		         json_value(arena, "{\"name\":%s,\"nominalQuota\":\"%s\"}",
		                    json_quoted(arena, cause->resource), amount));
}

static void propose_matching(struct findings *findings, struct cause *cause,
                             const struct assignment *assignment)
{
	const struct role *role = role_of_pod_set(findings->job_state->job, assignment->role);
	if (role && assignment->taint) {
		propose_toleration(findings, cause, role, assignment->taint);
		return;
	}
	if (assignment->is_about_topology) {
		propose_topology_request(findings, cause, assignment);
		return;
	}
	struct remedy *remedy = add_remedy(
		findings, cause, BY_OWNER, "submit it again with a selector that agrees with the flavor");
	for (size_t i = 0; role && i < role->spec->node_selector.count; i++) {
		const struct label *asked = &role->spec->node_selector.items[i];
		const char *value = label_value(assignment->flavor->node_labels, asked->key);
		if (value && !text_equal(value, asked->value))
			edit_template(findings, remedy, role,
			              pointer_below(findings->arena, "/spec/nodeSelector", asked->key),
			              node_new_string(findings->arena, value));
	}
}

static void propose_patch(struct findings *findings, struct cause *cause,
                          const struct object *target, const char *pointer,
                          const struct node *value, const char *summary)
{
	add_edit(findings, add_remedy(findings, cause, BY_ADMINISTRATOR, "%s", summary), EDIT_PATCH,
	         target, pointer, value);
}

static void propose_activating(struct findings *findings, struct cause *cause,
                               const struct workload_state *workload_state)
{
	struct inactivity why = cluster_queue_inactivity(findings->world, workload_state->queue);
	if (why.reason == QUEUE_STOPPED)
		propose_patch(findings, cause, &workload_state->queue->object->meta, "/spec/stopPolicy",
		              node_new_string(findings->arena, "None"), "start the ClusterQueue");
	else if (why.reason == QUEUE_FLAVOR_MISSING)
		propose_creating(findings, cause, KIND_RESOURCE_FLAVOR, why.name, "{}",
		                 "create the flavor, then give it the nodeLabels that it needs");
	else
		add_remedy(findings, cause, BY_ADMINISTRATOR, "mend the ClusterQueue")->command =
			command_on(findings->question, "describe", &workload_state->queue->object->meta);
}

static void propose_selecting(struct findings *findings, struct cause *cause,
                              const struct workload_state *workload_state)
{
	struct arena *arena = findings->arena;
	const struct cluster_queue *queue = workload_state->queue->object;
	const char *name = findings->job_state->namespace;
	const struct object *namespace =
		snapshot_find(findings->world->snapshot, KIND_NAMESPACE, NULL, name);
	if (!queue->namespace_selector.items) {
		propose_patch(findings, cause, &queue->meta, "/spec/namespaceSelector",
		              json_value(arena, "{\"matchLabels\":{\"kubernetes.io/metadata.name\":%s}}",
		                         json_quoted(arena, name)),
		              "have the ClusterQueue select this namespace");
		return;
	}
	struct remedy *remedy = add_remedy(findings, cause, BY_ADMINISTRATOR,
	                                   "make the ClusterQueue's selector match the namespace");
	EACH_AT(wanted, queue->namespace_selector) {
		if (!namespace || !text_equal(wanted->operator_name, "In") || !wanted->values.count ||
		    text_equal(wanted->key, "kubernetes.io/metadata.name"))
			continue;
		remedy->summary = "label the namespace";
		add_edit(findings, remedy, EDIT_PATCH, namespace,
		         pointer_below(arena, "/metadata/labels", wanted->key),
		         node_new_string(arena, wanted->values.items[0]));
	}
}

static void propose_for_misfit_quota(struct findings *findings, struct cause *cause,
                                     const struct workload_state *workload_state)
{
	if (workload_state->assignment.fit == RESOURCE_NOT_COVERED)
		propose_covering(findings, cause, workload_state);
	else if (workload_state->assignment.fit == FLAVOR_MISMATCH)
		propose_matching(findings, cause, &workload_state->assignment);
	else
		propose_more_quota(findings, cause, workload_state);
}

void propose_for_standing(struct findings *findings, struct cause *cause,
                          const struct workload_state *workload_state)
{
	struct arena *arena = findings->arena;
	switch (workload_state->standing) {
	case KUEUE_IS_DOWN:
		propose_start(findings, cause, findings->world->kueue->deployment);
		return;
	case WORKLOAD_DEACTIVATED:
		propose_patch(findings, cause, &workload_state->workload->meta, "/spec/active",
		              node_new_boolean(arena, true), "reactivate the Workload");
		return;
	case LOCAL_QUEUE_MISSING:
		propose_other_local_queues(findings, cause, workload_state);
		propose_new_local_queue(findings, cause, workload_state);
		return;
	case LOCAL_QUEUE_STOPPED:
		propose_patch(findings, cause, &workload_state->local_queue->meta, "/spec/stopPolicy",
		              node_new_string(arena, "None"), "start the LocalQueue");
		break;
	case CLUSTER_QUEUE_INACTIVE:
		propose_activating(findings, cause, workload_state);
		break;
	case NAMESPACE_NOT_SELECTED:
		propose_selecting(findings, cause, workload_state);
		break;
	case BEHIND_ANOTHER:
		propose_patch(findings, cause, &workload_state->queue->object->meta,
		              "/spec/queueingStrategy", node_new_string(arena, "BestEffortFIFO"),
		              "let jobs go round one that does not fit");
		propose_setting_aside(findings, cause, 0);
		break;
	case BEHIND_LENDER:
		propose_patch(findings, cause, &workload_state->ahead->queue->object->meta,
		              "/spec/queueingStrategy", node_new_string(arena, "BestEffortFIFO"),
		              "let that queue lend what its head cannot use yet");
		break;
	case FINDS_NO_DOMAIN:
		break;
	case DOES_NOT_FIT:
		propose_for_misfit_quota(findings, cause, workload_state);
		break;
	default:
		return;
	}
	propose_other_local_queues(findings, cause, workload_state);
}

/* Every flavor of a group lists all its resources, so those that nobody lends get a quota. */
void propose_listing_flavor(struct findings *findings, struct cause *cause,
                            const struct workload_state *workload_state, const char *flavor,
                            const char *resource)
{
	struct arena *arena = findings->arena;
	const struct cluster_queue *queue = workload_state->queue->object;
	EACH_AT(group, queue->groups) {
		if (!strings_have(group->covered, resource))
			continue;
		struct node *entry = json_value(arena, "{\"name\":%s}", json_quoted(arena, flavor));
		struct node *quotas = node_add(entry, "resources", node_new(arena, NODE_LIST));
		EACH(name, group->covered) {
			quantity lacking = lacking_in_flavor(findings->world, workload_state, flavor, name);
			const struct node *own =
				quantity_value(findings, name, quantity_real(GREATER(lacking, 0)));
			node_add(quotas, NULL,
			         json_value(arena, "{\"name\":%s,\"nominalQuota\":\"%s\"}",
			                    json_quoted(arena, name), lacking > 0 ? own->text : "0"));
		}
		struct remedy *remedy = add_remedy(
			findings, cause, BY_ADMINISTRATOR,
			"list flavor \"%s\" in \"%s\" with a nominalQuota of 0 %s, so that it can borrow",
			flavor, queue->meta.name, resource);
		add_edit(findings, remedy, EDIT_PATCH, &queue->meta,
		         say(findings, "/spec/resourceGroups/%td/flavors/-", group - queue->groups.items),
		         entry);
		remedy->is_guess = true;
	}
}
