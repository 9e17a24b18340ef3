#ifndef RULES_LAUNCH_MPIRUN_H
#define RULES_LAUNCH_MPIRUN_H

/* What an mpirun command line asks for. Its pointers point into the words. */

#include "rules/launch/words.h"

struct mpirun {
	const struct word *command;
	word_list program; /* the first program that it starts, and all that follows */
	/* Each count is zero if the line leaves it open or takes it from a variable. */
	int64_t ranks, ranks_per_host, ranks_per_socket;
	size_t programs;
	const struct word *ranks_word, *per_host_word;
	/* The first option that only Open MPI has, and that only Intel's and MPICH's Hydra has. */
	const struct word *open_mpi_option, *hydra_option;
	bool names_hosts;      /* so the operator's hostfile does not apply */
	bool maps_ranks;       /* otherwise than one to a slot */
	bool abbreviates_node; /* in ppr:N:node, or writes it in capitals */
	bool may_oversubscribe;
	bool allows_root;
	bool chooses_transport; /* its own ssh arguments, or another way to reach the hosts */
};

/* False unless the words are an mpirun, mpiexec or orterun with a program and only known options.
 */
bool mpirun_parse(word_list words, struct mpirun *mpirun);
/* Notes what an Open MPI parameter changes, given its name without the OMPI_MCA_ prefix. */
void mpirun_apply_parameter(struct mpirun *mpirun, const char *name);

#endif
