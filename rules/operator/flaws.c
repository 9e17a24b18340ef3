#include "rules/operator/flaws.h"

const struct job_flaws *job_flaws(struct world *world, const struct job *job)
{
	/* A proposed job lives no longer than its world, and its address may then be used again. */
	struct pool *memo = world->premises->memo;
	struct map *known = job->meta.proposed ? &world->reviewed : &memo->shared;
	struct job_flaws *flaws = map_get_at(known, job);
	if (!flaws) {
		struct arena scratch = {0};
		flaws = NEW(memo->arena, struct job_flaws);
		world->hooks->review_job(world, job, &scratch, flaws);
		map_put_at(memo->arena, known, job, flaws);
		arena_release(&scratch);
	}
	return flaws;
}
