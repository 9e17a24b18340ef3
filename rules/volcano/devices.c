#include "rules/volcano/devices.h"

#include "core/base/text.h"
#include "rules/volcano/arguments.h"

enum device_support volcano_device_support(struct volcano_scheduler *scheduler)
{
	const struct plugin *plugin = volcano_plugin(scheduler, "predicates", "enablePredicate");
	bool needs_argument = !volcano_setup_has(scheduler->release, ALLOCATES_DEVICES_BY_DEFAULT);
	bool needs_gate = volcano_setup_has(scheduler->release, DEVICE_GATE_IS_SHUT);
	if (!volcano_setup_has(scheduler->release, CAN_ALLOCATE_DEVICES))
		return DEVICES_NEED_NEWER_RELEASE;
	if (scheduler->config_is_known && !plugin)
		return DEVICES_NEED_PLUGIN;
	if (scheduler->config_is_known && needs_argument &&
	    !plugin_flag(plugin, DEVICE_ARGUMENT, scheduler->release, false))
		return DEVICES_NEED_ARGUMENT;
	const char *gates =
		scheduler->deployment
			? deployment_flag(&scheduler->world->cycle, scheduler->deployment, "feature-gates")
			: NULL;
	if (text_contains(gates, DEVICE_GATE "=false") ||
	    (needs_gate && scheduler->deployment && !text_contains(gates, DEVICE_GATE "=true") &&
	     !text_contains(gates, "AllBeta=true")))
		return DEVICES_NEED_GATE;
	return (needs_argument && !scheduler->config_is_known) || (needs_gate && !scheduler->deployment)
	           ? DEVICES_MAY_BE_ALLOCATED
	           : DEVICES_ALLOCATED;
}

struct refusal claims_never_allocated(const struct volcano_scheduler *scheduler,
                                      const struct job_state *job_state)
{
	return (struct refusal){.job_state = job_state,
	                        .cause = CAUSE_CLAIM_MISSING,
	                        .stage = STAGE_ALLOCATE,
	                        .rule = "predicates",
	                        .object = name_of_deployment(scheduler->deployment),
	                        .outlook = PERMANENT};
}
