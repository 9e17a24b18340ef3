#include "core/text.h"
#include "kubectl-mpijob/diagnose/remedies.h"

enum { MOST_OTHER_QUEUES = 3 };

static void propose_local_queue(struct inquiry *inquiry, struct cause *cause, const char *name,
                                bool is_guess)
{
	if (!inquiry->work->job)
		return;
	struct remedy *remedy = add_remedy(inquiry, cause, BY_OWNER, "use LocalQueue \"%s\"", name);
	add_edit(inquiry, remedy, EDIT_PATCH, inquiry->work->subject,
	         pointer_below(inquiry->arena, "/metadata/labels", KUEUE_QUEUE_LABEL),
	         node_new_string(inquiry->arena, name));
	remedy->is_guess = is_guess;
}

static void propose_other_local_queues(struct inquiry *inquiry, struct cause *cause,
                                       const struct applicant *applicant)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	const char *near = applicant->local_queue
	                       ? NULL
	                       : snapshot_near_name(snapshot, KIND_LOCAL_QUEUE,
	                                            inquiry->work->namespace, applicant->queue_name);
	size_t offered = 0;
	if (near)
		propose_local_queue(inquiry, cause, near, false);
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE)
		if (!near && queue != applicant->local_queue &&
		    text_equal(queue->meta.namespace, inquiry->work->namespace) &&
		    offered++ < MOST_OTHER_QUEUES)
			propose_local_queue(inquiry, cause, queue->meta.name, true);
}

static void propose_creating(struct inquiry *inquiry, struct cause *cause, enum kind kind,
                             const char *name, const char *spec, const char *summary)
{
	struct arena *arena = inquiry->arena;
	struct node *object = json_value(
		arena, "{\"apiVersion\":\"%s\",\"kind\":\"%s\",\"metadata\":{\"name\":%s},\"spec\":%s}",
		snapshot_api_version(arena, inquiry->world->snapshot, kind), kind_info(kind)->name,
		json_quoted(arena, name), spec);
	if (kind_info(kind)->namespaced)
		node_set((struct node *)node_get(object, "metadata"), "namespace",
		         node_new_string(arena, inquiry->work->namespace));
	add_edit(inquiry, add_remedy(inquiry, cause, BY_ADMINISTRATOR, "%s", summary), EDIT_CREATE,
	         NULL, NULL, object);
}

static void propose_new_local_queue(struct inquiry *inquiry, struct cause *cause,
                                    const struct applicant *applicant)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	const char *target = NULL;
	size_t open = 0;
	EACH_OBJECT(cluster_queue, queue, snapshot, KIND_CLUSTER_QUEUE) {
		if (namespace_matches(snapshot, queue->namespace_selector, inquiry->work->namespace) ==
		    ANSWER_YES) {
			target = queue->meta.name;
			open++;
		}
	}
	EACH_OBJECT(local_queue, queue, snapshot, KIND_LOCAL_QUEUE) {
		if (!text_equal(queue->meta.name, applicant->queue_name))
			continue;
		add_detail(
			inquiry, cause,
			"namespace \"%s\" has one of that name, but a LocalQueue serves only its own namespace",
			queue->meta.namespace);
		target = queue->cluster_queue;
		open = 1;
		break;
	}
	if (text_empty(applicant->queue_name))
		add_remedy(inquiry, cause, BY_OWNER, "label the job with a LocalQueue's name");
	else if (open == 1)
		propose_creating(inquiry, cause, KIND_LOCAL_QUEUE, applicant->queue_name,
		                 say(inquiry, "{\"clusterQueue\":%s}", json_quoted(inquiry->arena, target)),
		                 say(inquiry, "create it, pointing at ClusterQueue \"%s\"", target));
	else
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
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
static void propose_raise(struct inquiry *inquiry, struct cause *cause,
                          const struct applicant *applicant, const char *other)
{
	const struct assignment *assignment = &applicant->assignment;
	const struct object *queue = &applicant->queue->object->meta;
	const struct node *root = object_tree(inquiry->arena, queue);
	struct remedy remedy = {.actor = BY_ADMINISTRATOR, .is_guess = other};
	string_list amounts = {0};
	EACH_AT(claim, assignment->claims) {
		const struct quota_cell *cell = claim->cell;
		if (other && text_equal(cell->flavor, assignment->short_cell->flavor))
			cell = quota_cell(inquiry->world->kueue->tree, applicant->queue, other, cell->resource);
		quantity lacking = claimed_of(assignment->claims, claim->cell) - quota_available(cell);
		const struct node *entry = lacking > 0 ? quota_entry(root, cell) : NULL;
		if (!entry)
			continue;
		const struct node *value =
			quantity_value(inquiry, cell->resource, quantity_real(cell->nominal + lacking));
		add_edit(inquiry, &remedy, EDIT_PATCH, queue,
		         say(inquiry, "%s/nominalQuota", node_pointer(inquiry->arena, entry)), value);
		string_list_add_once(inquiry->arena, &amounts,
		                     say(inquiry, "%s %s", value->text, cell->resource));
	}
	remedy.summary = say(inquiry, "raise the nominalQuota of \"%s\" to %s%s", queue->name,
	                     text_join(inquiry->arena, amounts, " and ", 4),
	                     other ? say(inquiry, " in flavor \"%s\"", other) : "");
	if (remedy.edits.count)
		PUSH(inquiry->arena, cause->remedies, remedy);
}

static void propose_more_quota(struct inquiry *inquiry, struct cause *cause,
                               const struct applicant *applicant)
{
	const struct assignment *assignment = &applicant->assignment;
	const struct quota_cell *closest = assignment->short_cell;
	propose_raise(inquiry, cause, applicant, NULL);
	/* The closest flavor may have no nodes to go with its quota. */
	EACH_AT(group, applicant->queue->object->groups)
		EACH_AT(quota, group->flavors)
			if (strings_have(group->covered, closest->resource) &&
			    !text_equal(quota->flavor, closest->flavor))
				propose_raise(inquiry, cause, applicant, quota->flavor);
	double wanted = quantity_real(claimed_of(assignment->claims, assignment->short_cell));
	double free = quantity_real(quota_available(assignment->short_cell));
	propose_removal(inquiry, cause, wanted - free);
	propose_shrinking(inquiry, cause, wanted, free);
}

static void propose_covering(struct inquiry *inquiry, struct cause *cause,
                             const struct applicant *applicant)
{
	struct arena *arena = inquiry->arena;
	const struct cluster_queue *queue = applicant->queue->object;
	quantity total = 0;
	EACH_AT(set, applicant->pod_sets)
		total += resources_get(set->total, cause->resource);
	const char *amount = quantity_value(inquiry, cause->resource, quantity_real(total))->text;
	struct remedy *remedy =
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "give \"%s\" a quota of at least %s %s",
	               queue->meta.name, amount, cause->resource);
	if (queue->groups.count)
		add_edit(inquiry, remedy, EDIT_PATCH, &queue->meta,
		         "/spec/resourceGroups/0/coveredResources/-",
		         node_new_string(arena, cause->resource));
	for (size_t i = 0; queue->groups.count && i < queue->groups.items[0].flavors.count; i++)
		add_edit(inquiry, remedy, EDIT_PATCH, &queue->meta,
		         say(inquiry, "/spec/resourceGroups/0/flavors/%zu/resources/-", i),
		         json_value(arena, "{\"name\":%s,\"nominalQuota\":\"%s\"}",
		                    json_quoted(arena, cause->resource), amount));
}

static void propose_matching(struct inquiry *inquiry, struct cause *cause,
                             const struct assignment *assignment)
{
	const struct job *job = inquiry->work->job;
	const struct role *role = NULL;
	for (size_t i = 0; job && i < job->roles.count; i++)
		if (text_equal_ignoring_case(job->roles.items[i].name, assignment->role->name))
			role = &job->roles.items[i];
	const struct taint *taint =
		untolerated_taint(assignment->flavor->taints, assignment->role->spec->tolerations);
	if (role && taint && text_contains(assignment->mismatch, "taint")) {
		propose_toleration(inquiry, cause, role, taint);
		return;
	}
	struct remedy *remedy = add_remedy(
		inquiry, cause, BY_OWNER, "submit it again with a selector that agrees with the flavor");
	for (size_t i = 0; role && i < role->spec->node_selector.count; i++) {
		const struct label *asked = &role->spec->node_selector.items[i];
		const char *value = label_value(assignment->flavor->node_labels, asked->key);
		if (value && !text_equal(value, asked->value))
			edit_template(inquiry, remedy, role,
			              pointer_below(inquiry->arena, "/spec/nodeSelector", asked->key),
			              node_new_string(inquiry->arena, value));
	}
}

static void propose_patch(struct inquiry *inquiry, struct cause *cause, const struct object *target,
                          const char *pointer, const struct node *value, const char *summary)
{
	add_edit(inquiry, add_remedy(inquiry, cause, BY_ADMINISTRATOR, "%s", summary), EDIT_PATCH,
	         target, pointer, value);
}

static void propose_activating(struct inquiry *inquiry, struct cause *cause,
                               const struct applicant *applicant)
{
	struct inactivity why = cluster_queue_inactivity(inquiry->world, applicant->queue);
	if (why.reason == QUEUE_STOPPED)
		propose_patch(inquiry, cause, &applicant->queue->object->meta, "/spec/stopPolicy",
		              node_new_string(inquiry->arena, "None"), "start the ClusterQueue");
	else if (why.reason == QUEUE_FLAVOR_MISSING)
		propose_creating(inquiry, cause, KIND_RESOURCE_FLAVOR, why.name, "{}",
		                 "create the flavor, then give it the nodeLabels that it needs");
	else
		add_remedy(inquiry, cause, BY_ADMINISTRATOR, "mend the ClusterQueue")->command =
			command_on(inquiry->question, "describe", &applicant->queue->object->meta);
}

static void propose_selecting(struct inquiry *inquiry, struct cause *cause,
                              const struct applicant *applicant)
{
	struct arena *arena = inquiry->arena;
	const struct cluster_queue *queue = applicant->queue->object;
	const char *name = inquiry->work->namespace;
	const struct object *namespace =
		snapshot_find(inquiry->world->snapshot, KIND_NAMESPACE, NULL, name);
	if (!queue->namespace_selector.items) {
		propose_patch(inquiry, cause, &queue->meta, "/spec/namespaceSelector",
		              json_value(arena, "{\"matchLabels\":{\"kubernetes.io/metadata.name\":%s}}",
		                         json_quoted(arena, name)),
		              "have the ClusterQueue select this namespace");
		return;
	}
	struct remedy *remedy = add_remedy(inquiry, cause, BY_ADMINISTRATOR,
	                                   "make the ClusterQueue's selector match the namespace");
	EACH_AT(wanted, queue->namespace_selector) {
		if (!namespace || !text_equal(wanted->operator_name, "In") || !wanted->values.count ||
		    text_equal(wanted->key, "kubernetes.io/metadata.name"))
			continue;
		remedy->summary = "label the namespace";
		add_edit(inquiry, remedy, EDIT_PATCH, namespace,
		         pointer_below(arena, "/metadata/labels", wanted->key),
		         node_new_string(arena, wanted->values.items[0]));
	}
}

static void propose_for_misfit_quota(struct inquiry *inquiry, struct cause *cause,
                                     const struct applicant *applicant)
{
	if (applicant->assignment.fit == RESOURCE_NOT_COVERED)
		propose_covering(inquiry, cause, applicant);
	else if (applicant->assignment.fit == FLAVOR_MISMATCH)
		propose_matching(inquiry, cause, &applicant->assignment);
	else
		propose_more_quota(inquiry, cause, applicant);
}

void propose_for_standing(struct inquiry *inquiry, struct cause *cause,
                          const struct applicant *applicant)
{
	struct arena *arena = inquiry->arena;
	switch (applicant->standing) {
	case KUEUE_IS_DOWN:
		propose_start(inquiry, cause, inquiry->world->kueue->deployment);
		return;
	case WORKLOAD_DEACTIVATED:
		propose_patch(inquiry, cause, &applicant->workload->meta, "/spec/active",
		              node_new_boolean(arena, true), "reactivate the Workload");
		return;
	case LOCAL_QUEUE_MISSING:
		propose_other_local_queues(inquiry, cause, applicant);
		propose_new_local_queue(inquiry, cause, applicant);
		return;
	case LOCAL_QUEUE_STOPPED:
		propose_patch(inquiry, cause, &applicant->local_queue->meta, "/spec/stopPolicy",
		              node_new_string(arena, "None"), "start the LocalQueue");
		break;
	case CLUSTER_QUEUE_INACTIVE:
		propose_activating(inquiry, cause, applicant);
		break;
	case NAMESPACE_NOT_SELECTED:
		propose_selecting(inquiry, cause, applicant);
		break;
	case BEHIND_ANOTHER:
		propose_patch(inquiry, cause, &applicant->queue->object->meta, "/spec/queueingStrategy",
		              node_new_string(arena, "BestEffortFIFO"),
		              "let jobs go round one that does not fit");
		propose_removal(inquiry, cause, 0);
		break;
	case DOES_NOT_FIT:
		propose_for_misfit_quota(inquiry, cause, applicant);
		break;
	default:
		return;
	}
	propose_other_local_queues(inquiry, cause, applicant);
}
