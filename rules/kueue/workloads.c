/* Finds the work that Kueue manages, and what it holds already. */

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/kueue/admission.h"
#include "rules/kueue/switches.h"
#include "rules/model/populate.h"

static struct workload_state *add_workload_state(struct world *world, struct job_state *job_state,
                                                 const char *queue_name, role_span roles)
{
	struct workload_state *workload_state = NEW(world->arena, struct workload_state);
	workload_state->job_state = job_state;
	workload_state->queue_name = queue_name;
	workload_state->local_queue = AS(local_queue, snapshot_find(world->snapshot, KIND_LOCAL_QUEUE,
	                                                            job_state->namespace, queue_name));
	if (workload_state->local_queue)
		workload_state->queue =
			quota_queue(world->kueue->tree, workload_state->local_queue->cluster_queue);
	EACH_AT(role, roles)
		PUSH(world->arena, workload_state->pod_sets,
		     (struct pod_set){role,
		                      kueue_role_total(world->arena, world->snapshot, world->kueue->config,
		                                       job_state->namespace, role)});
	job_state->workload_state = workload_state;
	PUSH(world->arena, world->kueue->workload_states, workload_state);
	return workload_state;
}

static claim_list charge_usage(struct world *world, struct quota_node *queue, usage_span usage,
                               bool charges)
{
	claim_list claims = {0};
	EACH_AT(entry, usage) {
		EACH_AT(amount, entry->amounts) {
			struct quota_cell *cell =
				quota_cell(world->kueue->tree, queue, entry->flavor, amount->name);
			PUSH(world->arena, claims, (struct quota_claim){cell, NULL, amount->value});
			quota_charge(cell, charges ? amount->value : 0);
		}
	}
	return claims;
}

static void note_reservation(struct world *world, struct workload_state *workload_state)
{
	const struct workload *workload = workload_state->workload;
	workload_state->queue = quota_queue(world->kueue->tree, workload->admitted_by);
	workload_state->standing = ADMITTED;
	EACH_AT(check, workload->checks) {
		if (!text_equal(check->state, "Ready") && !object_is(&workload->meta, "Admitted")) {
			workload_state->standing = AWAITS_CHECK;
			workload_state->check = check->name;
		}
	}
	if (workload_state->queue)
		workload_state->held = charge_usage(world, workload_state->queue, workload->usage,
		                                    snapshot_covers(world->snapshot, KIND_WORKLOAD, NULL));
}

static void add_workload(struct world *world, const struct workload *workload)
{
	struct job_state *job_state = world_job_for(world, &workload->meta);
	if (object_is(&workload->meta, "Finished"))
		return;
	if (job_state->workload_state) {
		job_state = world_add_job(world, &workload->meta);
		map_put_at(world->arena, &world->jobs_by_object, workload, job_state);
	}
	const char *label = job_state->job && !workload->admitted_by
	                        ? label_value(job_state->subject->labels, KUEUE_QUEUE_LABEL)
	                        : NULL;
	struct workload_state *workload_state =
		add_workload_state(world, job_state, text_or(label, workload->queue), workload->pod_sets);
	const struct condition *evicted = object_is(&workload->meta, "Evicted");
	bool lost_its_place = evicted && text_among(evicted->reason, "PodsReadyTimeout AdmissionCheck");
	workload_state->workload = workload;
	workload_state->priority = workload->priority;
	workload_state->since = lost_its_place ? evicted->since : workload->meta.created;
	for (size_t i = 0;
	     workload->requests.count == workload->pod_sets.count && i < workload->requests.count; i++)
		workload_state->pod_sets.items[i].total = workload->requests.items[i];
	if (workload->admitted_by)
		note_reservation(world, workload_state);
}

static const char *queue_name_of(struct world *world, const struct job *job)
{
	const struct kueue *kueue = world->kueue;
	const char *name = label_value(job->meta.labels, KUEUE_QUEUE_LABEL);
	if (!name && kueue_has(kueue->release, READS_QUEUE_NAME_ANNOTATION))
		name = label_value(job->meta.annotations, KUEUE_QUEUE_LABEL);
	if (name || job->meta.owner ||
	    kueue_manages_namespace(world, job->meta.namespace) == ANSWER_NO ||
	    !kueue_integrates(kueue->config, job))
		return name;
	if (job->meta.proposed && kueue_has(kueue->release, DEFAULTS_LOCAL_QUEUE) &&
	    snapshot_find(world->snapshot, KIND_LOCAL_QUEUE, job->meta.namespace, "default"))
		return "default";
	return kueue_takes_unlabelled_jobs(kueue) ? "" : NULL;
}

static void find_priority(const struct snapshot *snapshot, const struct job *job,
                          struct workload_state *workload_state)
{
	workload_state->class_kind = KIND_WORKLOAD_PRIORITY_CLASS;
	workload_state->class_name = label_value(job->meta.labels, KUEUE_PRIORITY_LABEL);
	const struct object *named =
		snapshot_find(snapshot, workload_state->class_kind, NULL, workload_state->class_name);
	if (workload_state->class_name) {
		workload_state->priority = named ? AS(priority_class, named)->value : 0;
		return;
	}
	workload_state->class_kind = KIND_PRIORITY_CLASS;
	workload_state->class_name = job->policy.priority_class;
	EACH_AT(role, job->roles)
		workload_state->class_name =
			text_or(workload_state->class_name, text_or(role->spec->priority_class, NULL));
	workload_state->priority = priority_of_class(snapshot, workload_state->class_name);
}

/* A job that Kueue has suspended, or would suspend, and that has no Workload yet. */
static void add_job(struct world *world, struct job_state *job_state)
{
	const struct job *job = job_state->job;
	if (!kueue_can_manage(world->kueue->release, job) || job->state >= JOB_SUCCEEDED ||
	    !(job->suspended || job->meta.proposed))
		return;
	/* With no LocalQueue in sight and no Workload for a suspended job, there is no sign of Kueue.
	 */
	if (world->kueue->installed == ANSWER_UNKNOWN && !job->meta.proposed &&
	    snapshot_covers(world->snapshot, KIND_LOCAL_QUEUE, job_state->namespace))
		return;
	const char *name = queue_name_of(world, job);
	if (!name || (!job->suspended && !kueue_integrates(world->kueue->config, job)))
		return;
	struct workload_state *workload_state =
		add_workload_state(world, job_state, name, job_known_roles(job));
	workload_state->since = INT64_MAX;
	find_priority(world->snapshot, job, workload_state);
}

static bool places_topology(struct world *world)
{
	const struct kueue *kueue = world->kueue;
	if (!kueue->config || !kueue->release_is_known || !kueue->deployment)
		return false;
	const char *gates = deployment_flag(world->arena, kueue->deployment, "feature-gates");
	if (text_contains(gates, "TopologyAwareScheduling="))
		return text_contains(gates, "TopologyAwareScheduling=true");
	return node_boolean(node_find(kueue->config, "featureGates.TopologyAwareScheduling"),
	                    kueue_has(kueue->release, PLACES_TOPOLOGY_BY_DEFAULT));
}

/* Kueue gives up on a job that it admitted and could not start, and leaves it suspended. */
static void add_if_abandoned(struct world *world, const struct workload *workload)
{
	const struct condition *finished = object_is(&workload->meta, "Finished");
	struct job_state *job_state = world_job_for(world, &workload->meta);
	if (finished && text_equal(finished->reason, "FailedToStart") && !job_state->workload_state &&
	    job_state->job && job_state->job->suspended)
		add_workload_state(world, job_state, workload->queue, workload->pod_sets)->workload =
			workload;
}

void kueue_open(struct world *world)
{
	const struct snapshot *snapshot = world->snapshot;
	world->kueue = kueue_installation(world);
	if (world->kueue->installed == ANSWER_NO)
		return;
	world->kueue->places_topology = places_topology(world);
	/* Other namespaces' Workloads may be unread, but each ClusterQueue reports their sum. */
	if (!snapshot_covers(snapshot, KIND_WORKLOAD, NULL))
		EACH_OBJECT(cluster_queue, queue, snapshot, KIND_CLUSTER_QUEUE)
			charge_usage(world, quota_queue(world->kueue->tree, queue->meta.name), queue->reserved,
			             true);
	EACH_OBJECT(workload, workload, snapshot, KIND_WORKLOAD)
		add_workload(world, workload);
	EACH_OBJECT(workload, workload, snapshot, KIND_WORKLOAD)
		add_if_abandoned(world, workload);
	EACH(job_state, world->job_states)
		if (job_state->job && !job_state->workload_state)
			add_job(world, job_state);
}

void kueue_amend_pod(struct world *world, const struct job_state *job_state,
                     const struct role *role, label_set labels, struct pod_spec *spec)
{
	struct arena *arena = world->arena;
	const char *level = NULL;
	EACH_AT(claim, job_state->workload_state->held) {
		const struct resource_flavor *flavor =
			AS(resource_flavor,
		       snapshot_find(world->snapshot, KIND_RESOURCE_FLAVOR, NULL, claim->cell->flavor));
		if (!flavor || !claim->role || !text_equal_ignoring_case(claim->role->name, role->name))
			continue;
		EACH(label, flavor->node_labels)
			if (!text_equal(label_value(spec->node_selector, label.key), label.value))
				SPAN_APPEND(arena, spec->node_selector, label);
		EACH(toleration, flavor->tolerations)
			SPAN_APPEND(arena, spec->tolerations, toleration);
		if (flavor->topology)
			level = label_value(role->annotations, KUEUE_REQUIRED_TOPOLOGY);
	}
	if (!level)
		return;
	/* A required topology keeps the role's pods in one domain, as an affinity to each other would.
	 */
	struct pod_term together = {.topology_key = level};
	EACH_AT(label, labels)
		SPAN_APPEND(arena, together.pods,
		            (struct requirement){label->key, "In", {&label->value, 1}});
	SPAN_APPEND(arena, spec->affinity, together);
}
