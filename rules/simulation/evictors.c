#include "rules/simulation/evictors.h"

#include "rules/kueue/protection.h"
#include "rules/model/scheduler.h"

exposure_list find_exposures(struct world *world, const struct job_state *job_state)
{
	exposure_list exposures = {0};
	add_kueue_exposure(world, job_state, &exposures);
	EACH(type, world->scheduler_types)
		if (type->add_exposure)
			type->add_exposure(world, job_state, &exposures);
	return exposures;
}

bool find_past_eviction(struct world *world, const struct job_state *job_state,
                        struct past_eviction *latest)
{
	*latest = (struct past_eviction){0};
	find_past_kueue_eviction(world, job_state, latest);
	EACH(type, world->scheduler_types) {
		struct past_eviction past = {0};
		if (type->find_past_eviction && type->find_past_eviction(world, job_state, &past) &&
		    past.when >= latest->when)
			*latest = past;
	}
	return latest->by;
}
