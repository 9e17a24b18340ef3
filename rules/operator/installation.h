#ifndef RULES_OPERATOR_INSTALLATION_H
#define RULES_OPERATOR_INSTALLATION_H

/* The controller of a job, from its Deployment or, failing that, from what it has made. */

#include "core/objects/component.h"
#include "rules/model/world.h"
#include "rules/operator/switches.h"
#include "rules/review/rule.h"

struct controller {
	enum project project; /* PROJECT_COUNT for Kubernetes' own Job controller */
	const char *name;
	enum answer installed;
	const struct deployment *deployment; /* or NULL */
	const struct deployment *stranger;   /* one that is not modelled and runs the job instead */
	struct version release;              /* the newest, unless it is known */
	bool release_is_known;
	enum gang_scheduler gang;
	const char *gang_scheduler_name;
	const char *watches; /* the only namespace that it watches, or NULL */
	bool ignores_kind;   /* --enable-scheme leaves this kind out */
};

enum component controller_component(enum project project);
const struct controller *controller_of(struct world *world, const struct job *job);
/* The same, or for a job with a runtime that of its child, once the job's own has done its part. */
const struct controller *controller_in_turn(struct world *world, const struct job *job);
bool controller_is_down(const struct controller *controller);
/* The controller's setting, unless the job's own pods and group show that it was another. */
enum gang_scheduler gang_scheduler_of(struct world *world, const struct job_state *job_state);
/* The flag that turns on gang scheduling with Volcano in that release. */
const char *controller_gang_flag(const struct controller *controller);
/* Whether training-operator's --enable-scheme flags take in the kind. */
bool deployment_handles(struct arena *arena, const struct deployment *deployment, enum kind kind);

#endif
