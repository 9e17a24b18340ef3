#include "rules/operator/gang_flag.h"

#include "core/base/text.h"
#include "rules/operator/switches.h"

struct gang_setting gang_setting_of(struct arena *arena, const struct deployment *deployment,
                                    enum project project, struct version release)
{
	bool is_mpi_operator = project == PROJECT_MPI_OPERATOR;
	const char *name = deployment_flag(arena, deployment,
	                                   is_mpi_operator ? "gang-scheduling" : "gang-scheduler-name");
	if (operator_has(project, release, GANG_FLAG_IS_BOOLEAN))
		name = text_among(deployment_flag(arena, deployment, "enable-gang-scheduling"),
		                  "true 1 t T TRUE True")
		           ? "volcano"
		           : NULL;
	if (text_empty(name) || text_contains(name, "$"))
		return (struct gang_setting){deployment->words_are_opaque ? GANG_UNKNOWN : GANG_OFF, NULL};
	if (is_mpi_operator ? text_equal(name, "volcano") : text_equal_ignoring_case(name, "volcano"))
		return (struct gang_setting){GANG_VOLCANO, "volcano"};
	if (operator_has(project, release, ANY_GANG_NAME_IS_VOLCANO))
		return (struct gang_setting){GANG_VOLCANO, name};
	bool coschedules = operator_has(project, release, ANY_GANG_NAME_IS_COSCHEDULING) ||
	                   text_equal_ignoring_case(name, "scheduler-plugins");
	return (struct gang_setting){coschedules ? GANG_COSCHEDULING : GANG_OFF, name};
}

const char *volcano_gang_flag(enum project project, struct version release)
{
	if (project == PROJECT_MPI_OPERATOR)
		return "--gang-scheduling=volcano";
	return operator_has(project, release, GANG_FLAG_IS_BOOLEAN) ? "--enable-gang-scheduling=true"
	                                                            : "--gang-scheduler-name=volcano";
}
