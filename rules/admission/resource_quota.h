#ifndef RULES_ADMISSION_RESOURCE_QUOTA_H
#define RULES_ADMISSION_RESOURCE_QUOTA_H

/* How a ResourceQuota charges the pods that an operator creates. */

#include "core/objects/kubernetes_objects.h"

/* One pod's usage under a quota's names: pods, cpu, requests.cpu, limits.cpu and so on. */
resources quota_usage(struct arena *arena, resources requests, resources limits);
resources quota_usage_of_pod(struct arena *arena, const struct pod_spec *spec);
/* Whether the quota's scopes take in the pod. Scopes that it cannot judge do not. */
bool quota_applies(struct arena *arena, const struct resource_quota *quota,
                   const struct pod_spec *spec);
/* `hard` is one of its limits, or NULL for a name that it does not list. */
bool quota_refuses(const struct amount *hard, quantity used, quantity wanted);
/* A cpu or memory name that the quota limits and some container leaves out, or NULL. */
const char *quota_unstated_name(const struct resource_quota *quota, const struct pod_spec *spec);
/* "nvidia.com/gpu" for "requests.nvidia.com/gpu". */
const char *quota_resource(const char *name);

#endif
