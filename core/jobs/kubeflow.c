#include "core/jobs/kubeflow.h"

#include "core/base/text.h"

static int64_t added_port(const struct replica_layout *layout, const struct node *replica)
{
	EACH_CHILD(container, node_find(replica, "template.spec.containers"))
		if (text_equal(node_text(container, "name"), layout->container))
			EACH_CHILD(port, node_get(container, "ports"))
				if (text_equal(node_text(port, "name"), layout->port_name))
					return 0;
	return layout->port;
}

static struct role decode_replica(struct decoder *decoder, const struct job *job,
                                  const struct node *replica, const char *name)
{
	int64_t otherwise = text_equal(name, job_layout(job)->empty_role) ? 0 : 1;
	const char *specs = pointer_below(decoder->scratch, "/spec", job_layout(job)->field);
	struct role role =
		decode_role(decoder, replica, name, pointer_below(decoder->scratch, specs, replica->key),
	                decode_count(node_get(replica, "replicas"), otherwise));
	role.added_port = added_port(job_layout(job), replica);
	return role;
}

static const struct node *replica_named(const struct replica_layout *layout,
                                        const struct node *specs, const char *name)
{
	const struct node *replica = node_get(specs, name);
	EACH_CHILD(member, layout->mends_case ? specs : NULL)
		if (!replica && text_equal_ignoring_case(member->key, name))
			replica = member;
	return node_is(replica, NODE_MAP) ? replica : NULL;
}

static void decode_replica_specs(struct decoder *decoder, const struct node *spec, struct job *job)
{
	const struct replica_layout *layout = job_layout(job);
	const struct node *specs = node_get(spec, layout->field);
	string_list names = text_split(decoder->scratch, layout->roles, " ");
	role_list found = {0};
	EACH(name, names) {
		const struct node *replica = replica_named(layout, specs, name);
		if (replica)
			PUSH(decoder->scratch, found, decode_replica(decoder, job, replica, name));
	}
	EACH_CHILD(member, layout->takes_any_role && node_is(specs, NODE_MAP) ? specs : NULL) {
		bool is_known = false;
		EACH(name, names)
			is_known |= text_equal_ignoring_case(member->key, name);
		if (is_known || member->type != NODE_MAP)
			continue;
		PUSH(decoder->scratch, found, decode_replica(decoder, job, member, member->key));
		job->extra_roles++;
	}
	POOL_LIST(decoder->pool, job->roles, found);
}

void decode_kubeflow_job(struct decoder *decoder, const struct node *root, struct job *job)
{
	decode_replica_specs(decoder, node_get(root, "spec"), job);
	decode_job_state(job, "Succeeded");
}
