#ifndef RULES_KUEUE_PROVISIONING_H
#define RULES_KUEUE_PROVISIONING_H

/* The ProvisioningRequest by which Kueue asks an autoscaler for a Workload's nodes. */

#include "rules/kueue/admission.h"

/* Where a pod template of the request and its flavor disagree. */
struct template_flaw {
	enum {
		TAINT_NOT_TOLERATED,
		LABEL_CONTRADICTED,
		LABEL_NOT_SELECTED, /* so nodes of another pool would satisfy the request */
		LABEL_NOT_OF_FLAVOR /* the template selects by it, and the flavor does not promise it */
	} kind;
	const char *template_name; /* NULL if it was not read, and is worked out */
	const struct role *pod_set;
	const struct resource_flavor *flavor;
	const struct taint *taint;
	const char *node; /* of the flavor, that has the taint; NULL if the flavor lists it */
	struct label label;
	const char *selected; /* the template's value of that label */
};

struct provisioning {
	const struct provisioning_request *request; /* the latest, or NULL */
	const struct condition *condition;          /* the one that says most, or NULL */
	bool has_failed;
	LIST(struct template_flaw) flaws;
	bool cannot_succeed; /* no node of the flavor could take its pods */
};

/* Whether the check that it awaits is Kueue's own for provisioning. */
bool awaits_provisioning(const struct world *world, const struct workload_state *workload_state);
/* Templates are compared only while it holds quota, since until then it has no flavors. */
struct provisioning provisioning_of(struct world *world,
                                    const struct workload_state *workload_state);

#endif
