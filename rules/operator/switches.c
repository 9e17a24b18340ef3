#include "rules/operator/switches.h"

#include "core/base/text.h"

static const struct {
	const char *mpi_operator, *training_operator;
} releases_with[OPERATOR_SWITCH_COUNT] = {
	[READS_SCHEDULING_POLICY] = {"0.4+", "1.4+"},
	[COMPUTES_MIN_RESOURCES] = {"0.5+", "1.4+"},
	[LIMITS_FILL_REQUESTS] = {"0.3+", ""},
	[COUNTS_ALL_OF_FIRST_ROLE] = {"0.3+", ""},
	[GROUP_LACKS_ANNOTATIONS] = {"0.3+", ""},
	[GROUP_TAKES_ROLE_PRIORITY] = {"0.3+", ""},
	[READS_QUEUE_ANNOTATION] = {"0.3+", ""},
	[REWRITES_GROUP] = {"0.4+", "1.6+"},
	[REWRITES_GROUP_QUEUE] = {"0.4+", "1.6-1.7"},
	[GANG_FLAG_IS_BOOLEAN] = {"", "-1.5"},
	[ANY_GANG_NAME_IS_VOLCANO] = {"-0.3", ""},
	[ANY_GANG_NAME_IS_COSCHEDULING] = {"0.4+", "1.7+"},
	[OVERWRITES_SCHEDULER_NAME] = {"0.3+", ""},
	[FILLS_SCHEDULER_NAME] = {"", "1.5+"},
	[OVERWRITES_DNS_POLICY] = {"0.4+", ""},
	[WAITS_FOR_ENQUEUE] = {"", "1.4+"},
	[SERVICE_IS_THE_WORKERS] = {"-0.4", ""},
	[CAN_SUSPEND] = {"0.4+", "1.7+"},
	[REFRESHES_SUSPENDED_LAUNCHER] = {"0.8+", "1.4+"},
};

static const struct {
	const char *commit;
	struct version release;
} training_operator_images[] = {
	{"174e881", {1, 4, 0}}, {"e1434f6", {1, 5, 0}}, {"5a5f92d", {1, 6, 0}}, {"855e096", {1, 7, 0}},
	{"9e52eb7", {1, 8, 0}}, {"04f9f13", {1, 8, 1}}, {"5170a36", {1, 9, 0}}, {"5c0e763", {1, 9, 1}},
	{"3f15cb8", {1, 9, 2}}, {"d6eb98e", {1, 9, 3}}, {"93c5489", {1, 9, 4}},
};

bool operator_has(enum project project, struct version release, enum operator_switch which)
{
	if (project != PROJECT_MPI_OPERATOR && project != PROJECT_TRAINING_OPERATOR)
		return false;
	return version_within(release_nearest(project, release),
	                      project == PROJECT_MPI_OPERATOR ? releases_with[which].mpi_operator
	                                                      : releases_with[which].training_operator);
}

struct version release_of_tag(enum project project, const char *tag)
{
	struct version release = {0};
	for (size_t i = 0; i < ARRAY_SIZE(training_operator_images); i++)
		if (project == PROJECT_TRAINING_OPERATOR &&
		    text_contains(tag, training_operator_images[i].commit))
			return training_operator_images[i].release;
	version_parse(project, tag, &release);
	return release;
}
