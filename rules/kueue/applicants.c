/* Finds the work that Kueue manages, and what it holds already. */

#include "core/text.h"
#include "rules/kueue/admission.h"
#include "rules/kueue/switches.h"
#include "rules/model/populate.h"
#include "rules/operator/derive.h"

static struct applicant *add_applicant(struct world *world, struct work *work,
                                       const char *queue_name, role_span roles)
{
	struct applicant *applicant = NEW(world->arena, struct applicant);
	applicant->work = work;
	applicant->queue_name = queue_name;
	applicant->local_queue = AS(
		local_queue, snapshot_find(world->snapshot, KIND_LOCAL_QUEUE, work->namespace, queue_name));
	if (applicant->local_queue)
		applicant->queue = quota_queue(world->kueue->tree, applicant->local_queue->cluster_queue);
	EACH_AT(role, roles)
		PUSH(world->arena, applicant->pod_sets,
		     (struct pod_set){role, kueue_role_total(world, work->namespace, role)});
	work->applicant = applicant;
	PUSH(world->arena, world->kueue->applicants, applicant);
	return applicant;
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

static void note_reservation(struct world *world, struct applicant *applicant)
{
	const struct workload *workload = applicant->workload;
	applicant->queue = quota_queue(world->kueue->tree, workload->admitted_by);
	applicant->standing = ADMITTED;
	EACH_AT(check, workload->checks) {
		if (!text_equal(check->state, "Ready") && !object_is(&workload->meta, "Admitted")) {
			applicant->standing = AWAITS_CHECK;
			applicant->check = check->name;
		}
	}
	if (applicant->queue)
		applicant->held = charge_usage(world, applicant->queue, workload->usage,
		                               snapshot_covers(world->snapshot, KIND_WORKLOAD, NULL));
}

static void add_workload(struct world *world, const struct workload *workload)
{
	struct work *work = world_work_for(world, &workload->meta);
	if (object_is(&workload->meta, "Finished"))
		return;
	if (work->applicant) {
		work = world_add_work(world, &workload->meta);
		map_put_at(world->arena, &world->works_by_object, workload, work);
	}
	const char *label = work->job && !workload->admitted_by
	                        ? label_value(work->subject->labels, KUEUE_QUEUE_LABEL)
	                        : NULL;
	struct applicant *applicant =
		add_applicant(world, work, text_or(label, workload->queue), workload->pod_sets);
	const struct condition *evicted = object_is(&workload->meta, "Evicted");
	bool lost_its_place = evicted && text_among(evicted->reason, "PodsReadyTimeout AdmissionCheck");
	applicant->workload = workload;
	applicant->priority = workload->priority;
	applicant->since = lost_its_place ? evicted->since : workload->meta.created;
	for (size_t i = 0;
	     workload->requests.count == workload->pod_sets.count && i < workload->requests.count; i++)
		applicant->pod_sets.items[i].total = workload->requests.items[i];
	if (workload->admitted_by)
		note_reservation(world, applicant);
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
                          struct applicant *applicant)
{
	applicant->class_kind = KIND_WORKLOAD_PRIORITY_CLASS;
	applicant->class_name = label_value(job->meta.labels, KUEUE_PRIORITY_LABEL);
	const struct object *named =
		snapshot_find(snapshot, applicant->class_kind, NULL, applicant->class_name);
	if (applicant->class_name) {
		applicant->priority = named ? AS(priority_class, named)->value : 0;
		return;
	}
	applicant->class_kind = KIND_PRIORITY_CLASS;
	applicant->class_name = job->policy.priority_class;
	EACH_AT(role, job->roles)
		applicant->class_name =
			text_or(applicant->class_name, text_or(role->spec->priority_class, NULL));
	applicant->priority = priority_of_class(snapshot, applicant->class_name);
}

/* A job that Kueue has suspended, or would suspend, and that has no Workload yet. */
static void add_job(struct world *world, struct work *work)
{
	const struct job *job = work->job;
	if (!kueue_framework(job) || job->state >= JOB_SUCCEEDED ||
	    !(job->suspended || job->meta.proposed))
		return;
	/* With no LocalQueue in sight and no Workload for a suspended job, there is no sign of Kueue.
	 */
	if (world->kueue->installed == ANSWER_UNKNOWN && !job->meta.proposed &&
	    snapshot_covers(world->snapshot, KIND_LOCAL_QUEUE, work->namespace))
		return;
	const char *name = queue_name_of(world, job);
	if (!name || (!job->suspended && !kueue_integrates(world->kueue->config, job)))
		return;
	struct applicant *applicant = add_applicant(world, work, name, job_known_roles(job));
	applicant->since = INT64_MAX;
	find_priority(world->snapshot, job, applicant);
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
	struct work *work = world_work_for(world, &workload->meta);
	if (finished && text_equal(finished->reason, "FailedToStart") && !work->applicant &&
	    work->job && work->job->suspended)
		add_applicant(world, work, workload->queue, workload->pod_sets)->workload = workload;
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
	EACH(work, world->works)
		if (work->job && !work->applicant)
			add_job(world, work);
}

void kueue_amend_pod(struct world *world, const struct work *work, const struct role *role,
                     struct pod_spec *spec)
{
	struct arena *arena = world->arena;
	if (!work->applicant)
		return;
	const char *level = NULL;
	EACH_AT(claim, work->applicant->held) {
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
			level = label_value(role->annotations, "kueue.x-k8s.io/podset-required-topology");
	}
	if (!level)
		return;
	/* A required topology keeps the role's pods in one domain, as an affinity to each other would.
	 */
	label_set labels = derive_pod_labels(arena, work->job, role);
	struct pod_term together = {.topology_key = level};
	EACH_AT(label, labels)
		SPAN_APPEND(arena, together.pods,
		            (struct requirement){label->key, "In", {&label->value, 1}});
	SPAN_APPEND(arena, spec->affinity, together);
}
