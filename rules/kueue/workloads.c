/* Finds the work that Kueue manages, and what it holds already. */

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/kueue/pods.h"
#include "rules/model/eviction.h"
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
	const struct kueue *kueue = world->kueue;
	EACH_AT(role, roles) {
		struct pod_set set = {.role = role,
		                      .total = kueue_role_total(world->arena, world->snapshot,
		                                                kueue->config, job_state->namespace, role)};
		if (role->annotations.count && kueue->places_topology != ANSWER_NO)
			set.topology =
				topology_request_of(world->arena, role, kueue_does(kueue, PLACES_SLICE_LAYERS));
		PUSH(world->arena, workload_state->pod_sets, set);
	}
	job_state->workload_state = workload_state;
	PUSH(world->arena, world->kueue->workload_states, workload_state);
	return workload_state;
}

static const struct role *role_named(role_span roles, const char *name)
{
	EACH_AT(role, roles)
		if (text_equal(role->name, name))
			return role;
	return NULL;
}

static claim_list claims_of(struct world *world, struct quota_node *queue, usage_span usage,
                            role_span roles)
{
	claim_list claims = {0};
	EACH_AT(entry, usage) {
		EACH_AT(amount, entry->amounts) {
			struct quota_cell *cell =
				quota_cell(world->kueue->tree, queue, entry->flavor, amount->name);
			PUSH(world->arena, claims,
			     (struct quota_claim){cell, role_named(roles, entry->pod_set), amount->value,
			                          false});
		}
	}
	return claims;
}

/* A leaf that has left the tree, such as a cordoned node, has no room to keep count of. */
static void note_spots(struct world *world, struct workload_state *workload_state)
{
	const struct workload *workload = workload_state->workload;
	EACH_AT(placed, workload->placed) {
		const struct role *role = role_named(workload->pod_sets, placed->pod_set);
		const struct domain_tree *tree = NULL;
		EACH_AT(claim, workload_state->held)
			if (!tree || claim->role == role) {
				const struct domain_tree *its = domain_tree_of(world, claim->cell->flavor);
				tree = its ? its : tree;
			}
		const struct domain *leaf = tree ? leaf_with(&world->cycle, tree, placed->domain) : NULL;
		if (leaf && role)
			PUSH(world->arena, workload_state->spots,
			     (struct spot){tree, leaf, role, pod_demand(world, workload->meta.namespace, role),
			                   placed->count});
	}
	charge_spots(workload_state->spots, 1);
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
	const struct condition *reserved = object_is(&workload->meta, "QuotaReserved");
	workload_state->reserved_at = reserved ? reserved->since : world->snapshot->time;
	workload_state->is_being_evicted = object_is(&workload->meta, "Evicted");
	if (!workload_state->queue)
		return;
	workload_state->held =
		claims_of(world, workload_state->queue, workload->usage, workload->pod_sets);
	if (snapshot_covers(world->snapshot, KIND_WORKLOAD, NULL))
		charge_claims(workload_state->held, 1);
	note_spots(world, workload_state);
	if (workload_state->spots.count)
		pin_gated_pods(world, workload_state->job_state);
}

static bool is_on_its_way_out(const struct world *world, const struct job_state *job_state,
                              const struct condition *evicted)
{
	bool is_recent = world->snapshot->time - evicted->since < PATIENCE_SECONDS;
	EACH(task, job_state->tasks)
		if (task_holds_room(task) && !is_recent && !task_is_leaving(world, task))
			return false;
	return is_recent || count_tasks(job_state->tasks, TASK_RELEASING);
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
	if (workload->admitted_by && evicted && is_on_its_way_out(world, job_state, evicted)) {
		restart_job(world, job_state);
		kueue_requeue(job_state);
	}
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

/* Kueue gives up on a job that it admitted and could not start, and leaves it suspended. */
static void add_if_abandoned(struct world *world, const struct workload *workload)
{
	const struct condition *finished = object_is(&workload->meta, "Finished");
	struct job_state *job_state = world_job_of(world, &workload->meta);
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
	/* Other namespaces' Workloads may be unread, but each ClusterQueue reports their sum. */
	if (!snapshot_covers(snapshot, KIND_WORKLOAD, NULL))
		EACH_OBJECT(cluster_queue, queue, snapshot, KIND_CLUSTER_QUEUE)
			charge_claims(claims_of(world, quota_queue(world->kueue->tree, queue->meta.name),
			                        queue->reserved, (role_span){0}),
			              1);
	EACH_OBJECT(workload, workload, snapshot, KIND_WORKLOAD)
		add_workload(world, workload);
	EACH_OBJECT(workload, workload, snapshot, KIND_WORKLOAD)
		add_if_abandoned(world, workload);
	EACH(job_state, world->job_states)
		if (job_state->job && !job_state->workload_state)
			add_job(world, job_state);
}
