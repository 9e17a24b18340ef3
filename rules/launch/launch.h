#ifndef RULES_LAUNCH_LAUNCH_H
#define RULES_LAUNCH_LAUNCH_H

/* An MPIJob as the launch rules see it, and those rules by the file that holds them. */

#include "rules/launch/mpirun.h"
#include "rules/review/rule.h"

#define OPERATOR_HOSTFILE "/etc/mpi/hostfile"
#define PRTE_HOSTFILE "PRTE_MCA_prte_default_hostfile"

/* The launcher or the workers. All zero if the job has no such role. */
struct side {
	const struct role *role;
	const struct node *spec;
	const struct node *container; /* the one that the operator sets up */
	struct command_line command;
	int64_t gpus;
};

enum implementation { MPI_UNKNOWN, MPI_OPEN, MPI_HYDRA };

struct launch {
	struct review *review;
	const struct node *spec;
	bool uses_ssh; /* v2beta1; v1 reaches its workers with kubectl exec */
	enum implementation implementation;
	struct side launcher, worker;
	int64_t hosts, slots;        /* the hostfile's lines, and the slots of each */
	const struct mpirun *mpirun; /* NULL unless the launcher's command is understood in full */
};

/* launch.c */
/* False if the manifest does not show enough to judge by. */
bool launch_read(struct review *review, struct launch *launch);
/* The field that sets the slots, and the node that they come from, which may be NULL. */
const char *slots_field(const struct launch *launch);
const struct node *slots_node(const struct launch *launch);
/* The last entry of `env` with that name, or NULL. */
const struct node *container_variable(const struct node *container, const char *name);
/* The runAsUser that applies to the first container, or NULL. */
const struct node *side_user(const struct side *side);
/* The first limit of the container that asks for GPUs, or NULL. */
const struct node *gpu_limit(const struct node *container);
int64_t container_gpus(const struct node *container);
bool resource_is_gpu(const char *name);
bool mentions_launcher_program(const struct node *container);

/* ranks.c */
extern rule_set rank_rules;
void check_ranks(const struct launch *launch);

/* options.c */
extern rule_set option_rules;
void check_options(const struct launch *launch);

/* ssh.c */
extern rule_set ssh_rules;
void check_ssh(const struct launch *launch);

/* roles.c */
extern rule_set role_rules;
/* False if the first containers are not the ones meant, so that no other rule should read them. */
bool check_container_order(const struct launch *launch);
void check_roles(const struct launch *launch);

/* typography.c, for every kind of job */
extern rule_set typography_rules;
/* Returns whether it found nothing. */
bool check_typography(struct review *review, command_list commands);

/* network.c, for every kind of job */
extern rule_set network_rules;
void check_network(struct review *review, const struct role *role, const struct node *pod);
/* Whether the job has several pods, which those of this template can find by name. */
bool pods_are_peers(const struct job *job, const struct node *pod);

#endif
