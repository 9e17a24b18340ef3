#ifndef CORE_OBJECTS_COMPONENT_H
#define CORE_OBJECTS_COMPONENT_H

/* The operators and schedulers, as their Deployments or StatefulSets show them. */

#include "core/objects/snapshot.h"

/* What Go reads as a boolean. */
#define TRUE_WORDS "1 t T true True TRUE"
#define FALSE_WORDS "0 f F false False FALSE"

enum component {
	COMPONENT_NONE,
	COMPONENT_MPI_OPERATOR,
	COMPONENT_TRAINING_OPERATOR,
	COMPONENT_PYTORCH_OPERATOR, /* one of the two that came before it, which Arena still installs */
	COMPONENT_TF_OPERATOR,
	COMPONENT_TRAINER,
	COMPONENT_JOBSET,
	COMPONENT_VOLCANO_SCHEDULER,
	COMPONENT_VOLCANO_CONTROLLER,
	COMPONENT_VOLCANO_WEBHOOKS,
	COMPONENT_KUEUE,
	COMPONENT_KUBE_SCHEDULER, /* a second kube-scheduler, as scheduler-plugins installs it */
	COMPONENT_AUTOSCALER,
};

/* Only `meta` is filled for a Deployment that runs no known component. */
struct deployment {
	struct object meta;
	enum component component;
	size_t container_index;
	const char *image;
	const char *tag;       /* the image's, or NULL */
	struct strings words;  /* command and args, without the program, with $(VAR) expanded */
	bool words_are_opaque; /* a shell, or a variable that cannot be resolved, may hide flags */
	label_set environment; /* those that are read; NULL for a value that cannot be resolved */
	const char *config_map, *config_key; /* where its configuration file comes from, or NULL */
	struct strings mount_paths;
	const char *service_account;
	int64_t replicas, ready_replicas;
};

typedef LIST(const struct deployment *) deployment_list;

/* Over both kinds, in two loops, so `break` does not end it. */
#define EACH_DEPLOYMENT(name, snapshot) \
	for (enum kind name##_kind = KIND_DEPLOYMENT; kind_runs_components(name##_kind); \
	     name##_kind++) \
		EACH_OBJECT(deployment, name, snapshot, name##_kind)

void decode_deployment(struct decoder *decoder, const struct node *node, struct object *object);

/* The Deployment of a component, a ready one if there are several; or NULL. */
const struct deployment *component_deployment(const struct snapshot *snapshot,
                                              enum component component);
deployment_list component_deployments(struct arena *arena, const struct snapshot *snapshot,
                                      enum component component);
/* Whether a component that is not here is not in the cluster. */
bool components_are_all_read(const struct snapshot *snapshot);
/* The text of its configuration file, or NULL if that was not read. */
const char *deployment_config(const struct snapshot *snapshot, const struct deployment *deployment);

/* A flag or a variable must be listed to be read, so that a saved snapshot cannot lack it. */
bool flag_is_read(const char *name);
bool variable_is_read(const char *name);
bool flag_is_switch(const char *name);

/* Every value of a flag, in order; "true" for one with none. `-f`, `--f`, `=v` and ` v` work. */
string_list deployment_flag_values(struct arena *arena, const struct deployment *deployment,
                                   const char *name);
/* The last value, or NULL. */
const char *deployment_flag(struct arena *arena, const struct deployment *deployment,
                            const char *name);

#endif
