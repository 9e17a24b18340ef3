#ifndef RULES_POD_PARTS_H
#define RULES_POD_PARTS_H

/* The parts of a pod template, by the file that judges them. */

#include "rules/pod/fields.h"

/* template.c */
extern rule_set template_rules;
void check_template(struct pod_check *check, const struct node *template);

/* containers.c */
extern rule_set container_rules;
void check_containers(struct pod_check *check, const struct node *list);

/* probes.c */
extern rule_set probe_rules;
extern const struct shape probe_shape, lifecycle_shape;

/* env.c */
extern rule_set env_rules;
extern const struct shape variable_shape, env_source_shape, downward_file_shape;

/* amounts.c */
extern rule_set amount_rules;
extern const struct shape container_resources_shape, pod_resources_shape;
/* Whether the node is a quantity of zero or more; reports it if not. */
bool check_quantity(struct pod_check *check, const struct node *node, quantity *value);

/* device_claims.c */
extern rule_set device_claim_rules;
void check_device_claim_uses(struct pod_check *check);

/* device_selectors.c */
extern rule_set device_selector_rules;
void check_device_selectors(struct review *review);

/* volumes.c */
extern rule_set volume_rules;
extern const struct shape volume_shape;

/* mounts.c */
extern rule_set mount_rules;
void index_volumes(struct pod_check *check);
void check_mounts(struct pod_check *check);

/* security.c */
#define APPARMOR_ANNOTATION "container.apparmor.security.beta.kubernetes.io/"
extern rule_set security_rules;
extern const struct shape pod_security_shape, container_security_shape;
void check_host_namespaces(struct pod_check *check);
void check_profile_annotation(struct pod_check *check, const struct node *annotation);

/* placement.c */
extern rule_set placement_rules;
extern const struct shape node_selector_shape, affinity_shape, toleration_shape, spread_shape;
void check_spreads_differ(struct pod_check *check, const struct node *list);

/* contradiction.c */
extern rule_set contradiction_rules;
void check_contradictions(struct pod_check *check);

/* standards.c */
extern rule_set standard_rules;
void check_pod_security_standard(struct pod_check *check);

#endif
