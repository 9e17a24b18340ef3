#include "rules/launch/rules.h"

#include "rules/launch/counts.h"
#include "rules/review/roles.h"

const struct rule *const *const launch_rule_sets[] = {
	rank_rules,    option_rules,     ssh_rules,     role_rules,
	process_rules, typography_rules, network_rules, NULL};

/* For every kind of job. Returns whether the commands are written so that they can be judged. */
static bool check_pods_and_commands(struct review *review, start_list *starts)
{
	bool is_legible = true;
	const struct node *node = NULL;
	EACH_AT(role, review->job->roles) {
		node = next_role_node(review, role, node);
		const struct node *pod = node_find(node, "template.spec");
		if (!pod || role->replicas < 1 || !node_is_sound(node))
			continue;
		check_network(review, role, pod);
		EACH_CHILD(container, node_get(pod, "containers")) {
			command_list commands = container_commands(review->arena, container);
			if (check_typography(review, commands))
				find_starts(review, role, container, commands, starts);
			else
				is_legible = false;
		}
	}
	return is_legible;
}

void check_launch(struct review *review)
{
	if (!review->job)
		return;
	start_list starts = {0};
	bool is_legible = check_pods_and_commands(review, &starts);
	struct launch launch;
	bool is_mpi = launch_read(review, &launch) && check_container_order(&launch);
	check_starts(review, is_mpi ? &launch : NULL, starts);
	if (!is_mpi)
		return;
	if (is_legible) {
		check_ranks(&launch);
		check_options(&launch);
	}
	check_ssh(&launch);
	check_roles(&launch);
}
