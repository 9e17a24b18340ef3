#include "rules/operator/derive.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "rules/admission/limit_range.h"
#include "rules/admission/priority.h"
#include "rules/model/requests.h"
#include "rules/operator/switches.h"
#include "rules/operator/training.h"
#include "rules/volcano/usage.h"

struct ranked_role {
	const struct role *role;
	int64_t priority, counted;
};

typedef LIST(struct ranked_role) ranking;

static int by_falling_priority(const void *left, const void *right)
{
	const struct ranked_role *a = left, *b = right;
	return a->priority != b->priority ? COMPARE(b->priority, a->priority)
	                                  : COMPARE(a->role, b->role);
}

static ranking rank_roles(struct arena *arena, const struct snapshot *snapshot,
                          const struct job *job)
{
	ranking roles = {0};
	EACH_AT(role, job->roles) {
		const char *name = role->spec->priority_class;
		PUSH(arena, roles,
		     (struct ranked_role){role, name ? priority_of_class(snapshot, name) : 0, 0});
	}
	SORT(roles, by_falling_priority);
	return roles;
}

static void count_first_pods(ranking roles, int64_t wanted)
{
	EACH_AT(ranked, roles)
		wanted -= ranked->counted;
	EACH_AT(ranked, roles) {
		int64_t more = GREATER(0, LESSER(wanted, ranked->role->replicas - ranked->counted));
		ranked->counted += more;
		wanted -= more;
	}
}

static resources sum_counted(struct arena *arena, const struct job *job, ranking roles,
                             struct version release)
{
	resources sum = {NEW(arena, struct amount), 0};
	EACH_AT(ranked, roles) {
		const struct pod_spec *spec = ranked->role->spec;
		resources one =
			job_project(job) == PROJECT_VOLCANO
				? volcano_pod_minimum(arena, spec, release)
				: containers_share(arena, spec,
		                           operator_has(job_project(job), release, LIMITS_FILL_REQUESTS));
		if (ranked->counted > 0)
			sum = resources_add(arena, sum, resources_times(arena, one, ranked->counted));
	}
	return sum;
}

static void derive_volcano_minimums(struct arena *arena, const struct job *job, ranking roles,
                                    struct version release, struct pod_group *group)
{
	EACH_AT(role, job->roles)
		group->min_task_member =
			resources_add(arena, group->min_task_member,
		                  resources_of(arena, role->name, role_minimum(role) * QUANTITY_ONE));
	if (volcano_switches(release) & BIT(MINIMUM_TAKES_EACH_TASK) &&
	    group->min_member >= sum_of_role_minimums(job))
		EACH_AT(ranked, roles)
			ranked->counted = role_minimum(ranked->role);
	count_first_pods(roles, group->min_member);
	group->min_resources = sum_counted(arena, job, roles, release);
}

static void derive_kubeflow_minimums(struct arena *arena, const struct job *job, ranking roles,
                                     struct version release, struct pod_group *group)
{
	group->min_resources = job->policy.min_resources;
	if (group->min_resources.items ||
	    !operator_has(job_project(job), release, COMPUTES_MIN_RESOURCES))
		return;
	if (operator_has(job_project(job), release, COUNTS_ALL_OF_FIRST_ROLE) && roles.count == 2 &&
	    job_pod_count(job) > group->min_member) {
		roles.items[0].counted = roles.items[0].role->replicas;
		roles.items[1].counted = group->min_member - 1;
	} else {
		count_first_pods(roles, group->min_member);
	}
	group->min_resources = sum_counted(arena, job, roles, release);
}

static void derive_subgroups(struct arena *arena, const struct job *job, struct pod_group *group)
{
	static const char *const partition_key[] = {VOLCANO_PARTITION_LABEL};
	EACH_AT(role, job->roles) {
		const struct partitions *partitions = role->partitions;
		if (!partitions)
			continue;
		struct requirement in_role = {VOLCANO_ROLE_KEY, "In", {&role->name, 1}};
		SPAN_APPEND(arena, group->subgroups,
		            (struct subgroup_policy){role->name,
		                                     {arena_copy(arena, &in_role, sizeof(in_role)), 1},
		                                     {partition_key, 1},
		                                     partitions->size,
		                                     partitions->minimum,
		                                     partitions->topology});
	}
}

static bool reads_policy(const struct job *job, struct version release)
{
	return job_always_has_group(job) || job->own_group ||
	       operator_has(job_project(job), release, READS_SCHEDULING_POLICY);
}

int64_t derive_gang_size(const struct job *job, struct version release)
{
	int64_t written = reads_policy(job, release) ? job->policy.min_available : UNSET;
	if (job_project(job) == PROJECT_VOLCANO)
		return written > 0 ? written : sum_of_role_minimums(job);
	return written == UNSET ? job_pod_count(job) : written;
}

struct pod_group *derive_pod_group(struct arena *arena, const struct snapshot *snapshot,
                                   const struct job *job, struct version release)
{
	struct job as_read = *job;
	if (!reads_policy(job, release))
		as_read.policy = (struct scheduling_policy){.min_available = UNSET};
	job = &as_read;

	struct pod_group *group = NEW(arena, struct pod_group);
	group->meta = (struct object){.kind = KIND_POD_GROUP,
	                              .proposed = true,
	                              .name = job->meta.name,
	                              .namespace = job->meta.namespace,
	                              .created = job->meta.created};
	if (!operator_has(job_project(job), release, GROUP_LACKS_ANNOTATIONS))
		group->meta.annotations = job->meta.annotations;
	group->topology = job->topology;
	derive_subgroups(arena, job, group);
	group->queue = job->policy.queue;
	if (!group->queue && operator_has(job_project(job), release, READS_QUEUE_ANNOTATION))
		group->queue = text_or(label_value(job->meta.annotations, VOLCANO_QUEUE_ANNOTATION), NULL);
	group->priority_class = job->policy.priority_class;
	EACH_AT(role, job->roles)
		if (!group->priority_class &&
		    operator_has(job_project(job), release, GROUP_TAKES_ROLE_PRIORITY))
			group->priority_class = role->spec->priority_class;
	group->min_member = derive_gang_size(job, release);
	ranking roles = rank_roles(arena, snapshot, job);
	if (job_project(job) == PROJECT_VOLCANO)
		derive_volcano_minimums(arena, job, roles, release, group);
	else
		derive_kubeflow_minimums(arena, job, roles, release, group);
	return group;
}

struct pod_spec *derive_pod_spec(struct arena *arena, const struct snapshot *snapshot,
                                 const struct job *job, const struct role *role)
{
	struct pod_spec *spec = arena_copy(arena, role->spec, sizeof(*spec));
	const struct added_container *added = added_container(snapshot, job, role);
	if (added) {
		struct container container = added->container;
		SPAN_APPEND(arena, spec->init_containers, container);
	}
	if (role->added_port && spec->host_network)
		SPAN_APPEND(arena, spec->host_ports,
		            (struct host_port){"TCP", "0.0.0.0", role->added_port});
	if (job->type->paths.scheduler_name && text_empty(spec->scheduler_name))
		spec->scheduler_name = text_or(job->scheduler_name, "volcano");
	return spec;
}

const struct pod_spec *derive_stored_spec(struct arena *arena, const struct snapshot *snapshot,
                                          const struct job *job, const struct role *role)
{
	return limit_range_defaulted(arena, snapshot, job->meta.namespace,
	                             derive_pod_spec(arena, snapshot, job, role), LIMITS_BY_API_SERVER);
}

const char *derive_dns_policy(const struct job *job, const struct role *role,
                              struct version release)
{
	const struct pod_spec *spec = role->spec;
	bool is_set = job->type->adds.fills_dns_policy
	                  ? text_empty(spec->dns_policy)
	                  : operator_has(job_project(job), release, OVERWRITES_DNS_POLICY);
	return spec->host_network && is_set ? "ClusterFirstWithHostNet" : spec->dns_policy;
}

const char *derive_role_name(struct arena *arena, const struct job *job, const struct role *role)
{
	char *name = arena_strdup(arena, role->name);
	for (char *letter = name; *letter && !job->type->pods.keeps_role_case; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return name;
}

label_set derive_pod_labels(struct arena *arena, const struct job *job, const struct role *role)
{
	const struct job_pods *pods = &job->type->pods;
	label_set labels = role->labels;
	for (const char *const *key = pods->name_labels; *key; key++)
		SPAN_APPEND(arena, labels, (struct label){*key, job->meta.name});
	if (pods->role_label)
		SPAN_APPEND(arena, labels,
		            (struct label){pods->role_label, derive_role_name(arena, job, role)});
	/* The rest hold its uid, by which matchLabelKeys tells its pods from those of other jobs. */
	for (const char *const *key = job->type->editing.generated_labels; key && *key; key++)
		if (!label_value(labels, *key))
			SPAN_APPEND(arena, labels,
			            (struct label){*key, text_or(job->meta.uid, job->meta.name)});
	return labels;
}
