#include "rules/kueue/shortages.h"

#include "core/base/text.h"

static struct shortage shortage_in(const struct quota_cell *cell, quantity wanted, quantity own)
{
	return (struct shortage){cell->resource, quantity_real(wanted), quantity_real(cell->used - own),
	                         quantity_real(quota_available(cell) + own),
	                         quantity_real(quota_potential(cell))};
}

quota_row_list quota_rows(struct arena *arena, claim_list claims, bool is_held)
{
	quota_row_list rows = {0};
	EACH_AT(claim, claims) {
		const struct quota_cell *cell = claim->cell;
		if (claimed_of((claim_list){claims.items, (size_t)(claim - claims.items), 0}, cell) ||
		    !claim->amount)
			continue;
		quantity wanted = claimed_of(claims, cell);
		struct quota_row row = {cell, shortage_in(cell, wanted, is_held ? wanted : 0),
		                        !is_held && wanted > quota_available(cell)};
		row.shortage.free = GREATER(row.shortage.free, 0);
		PUSH(arena, rows, row);
	}
	return rows;
}

struct shortage assignment_shortage(const struct assignment *assignment)
{
	const struct quota_cell *cell = assignment->short_cell;
	return shortage_in(cell, claimed_of(assignment->claims, cell), 0);
}

bool own_quota_is_lent(const struct assignment *assignment)
{
	const struct quota_cell *cell = assignment->short_cell;
	return assignment->fit == QUOTA_IN_USE && cell->parent &&
	       cell->used + claimed_of(assignment->claims, cell) <= cell->nominal;
}

const struct tally *holders_of_cell(struct world *world, const struct quota_cell *cell)
{
	struct tally *tally;
	if (!shared_tally(world, cell, NO_DIMENSION, &tally))
		return tally;
	EACH(other, world->kueue->workload_states) {
		EACH_AT(claim, other->held) {
			const struct quota_cell *held = claim->cell;
			/* A peer within what it keeps for itself takes nothing from the cohort. */
			bool competes = held == cell || (quota_root(held->node) == quota_root(cell->node) &&
			                                 text_equal(held->flavor, cell->flavor) &&
			                                 text_equal(held->resource, cell->resource) &&
			                                 held->used > quota_kept(held));
			if (competes)
				tally_add(world, tally, other->job_state, quantity_real(claim->amount));
		}
	}
	return tally;
}

static quantity asked_of(const struct workload_state *workload_state, const char *resource)
{
	quantity total = 0;
	EACH_AT(set, workload_state->pod_sets)
		total += resources_get(set->total, resource);
	return total;
}

static quantity idle_in(struct world *world, const struct workload_state *workload_state,
                        const char *flavor, const char *resource)
{
	return quota_available(quota_cell(world->kueue->tree, workload_state->queue, flavor, resource));
}

/* A mismatch is over no one resource, and a device is what tells flavors apart. */
static const char *decisive_resource(const struct workload_state *workload_state)
{
	const struct assignment *assignment = &workload_state->assignment;
	const char *resource = assignment->resource;
	EACH_AT(set, workload_state->pod_sets)
		EACH_AT(amount, set->total)
			if (!assignment->resource && set->role == assignment->role &&
			    (!resource || resource_is_extended(amount->name)))
				resource = amount->name;
	return resource;
}

quantity lacking_in_flavor(struct world *world, const struct workload_state *workload_state,
                           const char *flavor, const char *resource)
{
	return asked_of(workload_state, resource) - idle_in(world, workload_state, flavor, resource);
}

unlisted_flavor_list unlisted_flavors(struct world *world,
                                      const struct workload_state *workload_state)
{
	const char *resource = decisive_resource(workload_state);
	lender_list lenders = quota_in_unlisted_flavors(&world->cycle, workload_state->queue, resource);
	unlisted_flavor_list flavors = {0};
	EACH(lender, lenders) {
		quantity idle = idle_in(world, workload_state, lender.flavor, resource);
		if (idle > 0)
			PUSH(&world->cycle, flavors,
			     (struct unlisted_flavor){lender, resource, quantity_real(idle),
			                              idle >= asked_of(workload_state, resource)});
	}
	return flavors;
}
