#ifndef DIAGNOSE_REMEDIES_REMEDIES_H
#define DIAGNOSE_REMEDIES_REMEDIES_H

/* What might clear each cause. These only propose; find_fixes.h tries them in the model. */

#include "kubectl-mpijob/diagnose/findings/findings.h"
#include "rules/kube_scheduler/elastic_quota.h"
#include "rules/kueue/admission.h"
#include "rules/nodes/refusals.h"
#include "rules/volcano/session.h"

/* job.c: changes to the job, and to what stands beside it. */

/* A field of the job's scheduling policy: patched where the controller follows, else resubmitted.
 */
void edit_policy(struct findings *findings, struct remedy *remedy, const char *field,
                 const struct node *value);
/* A field below a role's `template`, which always means submitting the job again. */
void edit_template(struct findings *findings, struct remedy *remedy, const struct role *role,
                   const char *pointer, const struct node *value);
/* It may round the count down. False if the role cannot be given it. */
bool edit_replicas(struct findings *findings, struct remedy *remedy, const struct role *role,
                   int64_t *count);
/* Keeps a literal -np in step with a new count of workers. False if there is none to keep. */
bool edit_ranks(struct findings *findings, struct remedy *remedy, int64_t replicas, int64_t count);
void edit_flags(struct findings *findings, struct remedy *remedy,
                const struct deployment *deployment, const char *flag);
/* Says that a fix takes a while, if the job's pods have been refused and its operator backs off. */
void note_back_off(struct findings *findings, struct cause *cause);
void edit_retry(struct findings *findings, struct remedy *remedy);
struct node *quantity_value(struct findings *findings, const char *resource, double units);
/* Where minResources asks for more of the cause's resource than all the pods together. */
void propose_true_minimum(struct findings *findings, struct cause *cause);
void propose_start(struct findings *findings, struct cause *cause,
                   const struct deployment *deployment);
void propose_lint(struct findings *findings, struct cause *cause, const char *hint);
/* Fewer pods of the largest role, so that the job asks for at most `units`. */
void propose_shrinking(struct findings *findings, struct cause *cause, double wanted, double units);
void propose_fewer_pods(struct findings *findings, struct cause *cause, const struct role *role,
                        int64_t fewer);
void propose_gang_scheduling(struct findings *findings, struct cause *cause);

/* other_work.c */

/* Deleting a leftover, or suspending work of which nothing runs. No target if neither applies. */
struct edit setting_aside(struct findings *findings, const struct job_state *job_state);
/* Setting aside holders that have `units` between them. */
void propose_setting_aside(struct findings *findings, struct cause *cause, double units);

/* volcano.c */
void propose_other_queue(struct findings *findings, struct cause *cause, const char *name);
void propose_opening(struct findings *findings, struct cause *cause, const struct queue *queue);
void propose_for_capability(struct findings *findings, struct cause *cause,
                            const struct limit_test *test);
void propose_for_deserved(struct findings *findings, struct cause *cause,
                          const struct limit_test *test);
/* One resource in a field such as "capability"; a negative amount removes it. */
void edit_queue(struct findings *findings, struct remedy *remedy, const struct queue *queue,
                const char *field, const char *resource, double units);

/* queue_tree.c */
void propose_for_stop(struct findings *findings, struct cause *cause, const struct stop *stop);
/* Lowers by `units` the guarantees of the accounts beside `spared`, the largest first. */
void propose_lower_guarantees(struct findings *findings, struct cause *cause,
                              const struct queue_sums *queue_sums, const struct account *parent,
                              const struct account *spared, int dimension, double units);

/* kueue.c */
void propose_listing_flavor(struct findings *findings, struct cause *cause,
                            const struct workload_state *workload_state, const char *flavor,
                            const char *resource);
void propose_for_standing(struct findings *findings, struct cause *cause,
                          const struct workload_state *workload_state);

/* kueue_eviction.c */
void propose_kueue_eviction(struct findings *findings, struct cause *cause,
                            const struct workload_state *workload_state);

/* kueue_topology.c */
void propose_looser_topology(struct findings *findings, struct cause *cause,
                             const struct placement_ask *ask);
/* For a flavor that does not go with what the pod set asks of a topology. */
void propose_topology_request(struct findings *findings, struct cause *cause,
                              const struct assignment *assignment);

/* nodes.c */
void propose_for_misfit(struct findings *findings, struct cause *cause,
                        const struct node_refusal *refused);
void propose_toleration(struct findings *findings, struct cause *cause, const struct role *role,
                        const struct taint *taint);
void propose_wider_scope(struct findings *findings, struct cause *cause,
                         const struct node_scope *scope);

/* scheduler_plugins.c */
void propose_raising_elastic_quota(struct findings *findings, struct cause *cause,
                                   const struct elastic_budget *budget, task_list pending);
void propose_coscheduling_group(struct findings *findings, struct cause *cause, const char *name);

#endif
