#ifndef DIAGNOSE_REMEDIES_LAUNCH_H
#define DIAGNOSE_REMEDIES_LAUNCH_H

/* What may cure a launch. No model runs a program, so none of these is ever checked. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/launch/failure/failure.h"

/* launch.c: for what the objects show, and then for the signature. */
void propose_for_launch(struct findings *findings, struct cause *cause,
                        const struct launch_failure *failure);
void propose_no_sidecar(struct findings *findings, struct cause *cause, const char *sidecar);
void propose_cluster_dns(struct findings *findings, struct cause *cause);

/* launch_patches.c */
/* Gives the remedy the patch's lines, and its edits if the job is known. */
void add_patch(struct findings *findings, struct remedy *remedy, struct patch patch,
               const struct launch_failure *failure);
/* A field of the role's main container. */
void edit_container(struct findings *findings, struct remedy *remedy, const struct role *role,
                    const char *pointer, const struct node *value);

#endif
