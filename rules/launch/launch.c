#include "rules/launch/launch.h"

#include <string.h>

#include "core/base/text.h"

const struct node *container_variable(const struct node *container, const char *name)
{
	const struct node *last = NULL;
	EACH_CHILD(variable, node_get(container, "env"))
		if (text_equal(node_text(variable, "name"), name))
			last = variable;
	return last;
}

const struct node *side_user(const struct side *side)
{
	const struct node *own = node_find(side->container, "securityContext.runAsUser");
	return own ? own : node_find(side->spec, "securityContext.runAsUser");
}

static int64_t whole_amount(const struct node *amount)
{
	quantity value;
	if (!quantity_of_node(amount, &value) || value < 0 || value > INT32_MAX * QUANTITY_ONE)
		return 0;
	return (int64_t)(value / QUANTITY_ONE);
}

bool resource_is_gpu(const char *name)
{
	return text_ends(name, ".com/gpu");
}

const struct node *gpu_limit(const struct node *container)
{
	EACH_CHILD(limit, node_find(container, "resources.limits"))
		if (resource_is_gpu(limit->key) && whole_amount(limit) > 0)
			return limit;
	return NULL;
}

int64_t container_gpus(const struct node *container)
{
	return whole_amount(gpu_limit(container));
}

bool mentions_launcher_program(const struct node *container)
{
	return command_mentions(container, "mpirun") || command_mentions(container, "mpiexec") ||
	       command_mentions(container, "horovodrun");
}

static struct side read_side(const struct review *review, const char *name)
{
	const struct role *role = job_role(review->job, name);
	if (!role || role->replicas < 1)
		return (struct side){0};
	const struct node *spec = node_find(review_role_node(review, role), "template.spec");
	const struct node *containers = node_get(spec, "containers");
	const char *wanted = review->job->type->launch.container;
	const struct node *container =
		wanted ? node_item_with(containers, "name", wanted) : node_item(containers, 0);
	if (!container)
		return (struct side){0};
	return (struct side){role, spec, container, container_command(review->arena, container),
	                     container_gpus(container)};
}

/* training-operator counts the launcher as a host if any of its limits has "gpu" in its name. */
static bool launcher_is_host(const struct launch *launch)
{
	if (launch->uses_ssh)
		return launch->review->job->launcher_is_worker;
	EACH_AT(container, launch->launcher.role->spec->containers)
		EACH_AT(limit, container->limits)
			if (text_contains(limit->name, "gpu"))
				return true;
	return false;
}

static const struct mpirun *read_mpirun(const struct launch *launch)
{
	struct mpirun *mpirun = NEW(launch->review->arena, struct mpirun);
	const struct node *container = launch->launcher.container;
	if (!mpirun_parse(launch->launcher.command.words, mpirun))
		return NULL;
	EACH_CHILD(variable, node_get(container, "env")) {
		const char *name = node_text(variable, "name");
		bool keeps_hostfile = text_equal(name, PRTE_HOSTFILE) &&
		                      text_equal(node_text(variable, "value"), OPERATOR_HOSTFILE);
		if (!keeps_hostfile && (text_starts(name, "OMPI_MCA_") || text_starts(name, "PRTE_MCA_")))
			mpirun_apply_parameter(mpirun, name + strlen("OMPI_MCA_"));
	}
	mpirun->allows_root |= container_variable(container, "OMPI_ALLOW_RUN_AS_ROOT") &&
	                       container_variable(container, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM");
	/* Variables and parameter files that the manifest does not show could set either. */
	bool has_hidden_settings = node_count(node_get(container, "envFrom")) > 0;
	EACH_CHILD(mount, node_get(container, "volumeMounts"))
		has_hidden_settings |= text_contains(node_text(mount, "mountPath"), "openmpi");
	mpirun->may_oversubscribe |= has_hidden_settings;
	mpirun->allows_root |= has_hidden_settings;
	return mpirun;
}

static enum implementation read_implementation(const struct launch *launch)
{
	if (launch->uses_ssh)
		return text_among(node_text(launch->spec, "mpiImplementation"), "Intel MPICH") ? MPI_HYDRA
		                                                                               : MPI_OPEN;
	const struct mpirun *mpirun = launch->mpirun;
	if (mpirun && mpirun->hydra_option)
		return MPI_HYDRA;
	return mpirun && mpirun->open_mpi_option ? MPI_OPEN : MPI_UNKNOWN;
}

/* A misspelt or misplaced field there may be the very one that a rule finds missing. */
static bool may_hide_a_value(const struct node *map)
{
	return map && map->flags & NODE_BAD_MEMBER;
}

const char *slots_field(const struct launch *launch)
{
	return strrchr(launch->review->job->type->launch.slots, '/') + 1;
}

const struct node *slots_node(const struct launch *launch)
{
	return job_field(launch->review->root, launch->review->job->type->launch.slots);
}

/* A further role is a Worker with no replicas or a misspelt key, which has its own rule. */
static bool has_stray_role(const struct launch *launch)
{
	const struct job *job = launch->review->job;
	size_t roles = 0;
	if (!job_layout(job))
		return !launch->worker.role && job->roles.count > 1;
	EACH_CHILD(member, node_get(launch->spec, job_layout(job)->field))
		roles += member->type != NODE_NULL;
	return roles != (launch->worker.role ? 2U : 1U);
}

bool launch_read(struct review *review, struct launch *launch)
{
	const struct node *spec = node_get(review->root, "spec");
	if (!review->job || !job_has_launcher(review->job) || may_hide_a_value(review->root) ||
	    may_hide_a_value(spec) || may_hide_a_value(node_get(spec, "runPolicy")) ||
	    (job_layout(review->job) && !node_is_sound(node_get(spec, job_layout(review->job)->field))))
		return false;
	const struct job_launch *parts = &review->job->type->launch;
	*launch = (struct launch){.review = review,
	                          .spec = spec,
	                          .uses_ssh = parts->uses_ssh,
	                          .launcher = read_side(review, parts->launcher),
	                          .worker = read_side(review, parts->worker),
	                          .slots = review->job->slots_per_worker};
	if (!launch->launcher.role || has_stray_role(launch))
		return false;
	launch->hosts =
		(launch->worker.role ? launch->worker.role->replicas : 0) + launcher_is_host(launch);
	/* Each of several launchers is a host, and they have a rule of their own. */
	if (review->job->count_varies ||
	    (review->job->type->runtime && launch->launcher.role->replicas > 1))
		launch->hosts = 0;
	launch->mpirun = read_mpirun(launch);
	launch->implementation = read_implementation(launch);
	return true;
}
