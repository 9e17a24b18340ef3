#include "rules/operator/training.h"

#include "core/base/text.h"
#include "rules/operator/pytorch.h"
#include "rules/operator/switches.h"

#define MILLICORES(count) (QUANTITY_ONE * (count) / 1000)
#define MEBIBYTES(count) (QUANTITY_ONE * (count) << 20)

static const struct amount delivery_amounts[] = {
	{"cpu", MILLICORES(100)}, {"ephemeral-storage", MEBIBYTES(5120)}, {"memory", MEBIBYTES(512)}};
static const struct amount waiting_requests[] = {{"cpu", MILLICORES(50)},
                                                 {"memory", MEBIBYTES(10)}};
static const struct amount waiting_limits[] = {{"cpu", MILLICORES(100)}, {"memory", MEBIBYTES(20)}};

static const struct training_kind
	kinds[KIND_COUNT] =
		{
			[KIND_MPIJOB].added =
				{
					.role = "Launcher",
					.container = {.name = "kubectl-delivery",
                                  .requests = {delivery_amounts, ARRAY_SIZE(delivery_amounts)},
                                  .limits = {delivery_amounts, ARRAY_SIZE(delivery_amounts)}},
					.way_out = "an MPIJob v2beta1, which needs none",
				},
			[KIND_PYTORCHJOB] =
				{
					.predecessor = COMPONENT_PYTORCH_OPERATOR,
					.wants_written_count = "1.8+",
					.wants_positive_counts = "1.9+",
					.added =
						{
							.role = "Worker",
							.beside_role = "Master",
							.container = {.name = "init-pytorch",
                                          .requests = {waiting_requests,
                                                       ARRAY_SIZE(waiting_requests)},
                                          .limits = {waiting_limits, ARRAY_SIZE(waiting_limits)}},
							.template_flag = "pytorch-init-container-template-file",
							.template_file = "/etc/config/initContainer.yaml",
							.way_out = "an elasticPolicy with no Master, which needs none",
						},
					.check_spec = check_elastic_policy,
					.variable = pytorch_variable,
				},
			[KIND_TFJOB] = {.predecessor = COMPONENT_TF_OPERATOR, .rival_roles = "Chief Master"},
};

const struct training_kind *training_kind(const struct job *job)
{
	static const struct training_kind none;
	return job_project(job) == PROJECT_TRAINING_OPERATOR ? &kinds[job->meta.kind] : &none;
}

static bool is_replaced(const struct snapshot *known, const struct added_container *added)
{
	const struct deployment *deployment =
		added->template_file ? component_deployment(known, COMPONENT_TRAINING_OPERATOR) : NULL;
	if (!deployment)
		return false;
	struct arena scratch = {0};
	bool replaced = deployment_flag(&scratch, deployment, added->template_flag);
	arena_release(&scratch);
	EACH(path, deployment->mount_paths)
		replaced |= text_starts(added->template_file, path);
	return replaced;
}

const struct added_container *added_container(const struct snapshot *known, const struct job *job,
                                              const struct role *role)
{
	const struct added_container *added = &training_kind(job)->added;
	if (!text_equal(role->name, added->role) ||
	    (added->beside_role && !job_role(job, added->beside_role)) || is_replaced(known, added))
		return NULL;
	return added;
}

struct given_variable given_variable(const struct review *review, const char *name)
{
	const struct training_kind *kind = training_kind(review->job);
	return kind->variable ? kind->variable(review, name) : (struct given_variable){0};
}
