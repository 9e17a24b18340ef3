#include "rules/nodes/device_allocation.h"

#include "core/base/text.h"

enum { MOST_STEPS = 20000, MOST_PICKS = 256 };

/* One request of one of the pod's claims. */
struct need {
	const struct device_claim_spec *spec;
	const struct device_request *request;
	const struct claim_use *use;
};

struct pick {
	struct unit *unit;
	const struct need *need;
	const struct device_option *option;
};

struct search {
	struct allocation *allocation;
	unit_list units;
	LIST(struct need) needs;
	LIST(struct pick) picks;
	int steps;
};

bool unit_is_free(const struct allocation *allocation, const struct unit *unit)
{
	return unit->device->is_shareable ||
	       (unit->picked_in != allocation->number &&
	        (allocation->on_empty || !allocation_stands(allocation->inventory, unit->claim)));
}

static bool constrains(const struct device_constraint *constraint, const struct pick *pick)
{
	return !constraint->requests.count || strings_have(constraint->requests, pick->option->name) ||
	       strings_have(constraint->requests, pick->need->request->name);
}

static bool keeps_to(const struct search *search, const struct device_constraint *constraint,
                     const struct pick *pick)
{
	const struct device_property *own = device_attribute(pick->unit->device, constraint->attribute);
	if (!own)
		return false;
	EACH_AT(earlier, search->picks) {
		if (earlier->need->use != pick->need->use || !constrains(constraint, earlier))
			continue;
		const struct device_property *theirs =
			device_attribute(earlier->unit->device, constraint->attribute);
		bool is_same = text_equal(own->type, theirs->type) && text_equal(own->text, theirs->text);
		if (is_same == (bool)constraint->must_differ)
			return false;
	}
	return true;
}

static bool may_pick(const struct search *search, const struct pick *pick)
{
	if (!pick->option->is_for_admin && !unit_is_free(search->allocation, pick->unit))
		return false;
	EACH_AT(earlier, search->picks)
		if (earlier->unit == pick->unit && !pick->unit->device->is_shareable &&
		    !earlier->option->is_for_admin && !pick->option->is_for_admin)
			return false;
	EACH_AT(constraint, pick->need->spec->constraints)
		if (!search->allocation->ignores_constraints && constrains(constraint, pick) &&
		    !keeps_to(search, constraint, pick))
			return false;
	return true;
}

static bool meet_from(struct search *search, size_t first_need);

/* Past its limits the search claims success, so that every refusal is a certain one. */
static bool gives_up(struct search *search)
{
	bool is_spent = ++search->steps > MOST_STEPS || search->picks.count > MOST_PICKS;
	search->allocation->inventory->gave_up |= is_spent;
	return is_spent;
}

/* Tries each way to take `count` more of the candidates from `first` on, then the later needs. */
static bool choose(struct search *search, struct pick like, unit_list candidates, size_t first,
                   size_t count)
{
	if (!count)
		return meet_from(search, (size_t)(like.need - search->needs.items) + 1);
	for (size_t i = first; i + count <= candidates.count; i++) {
		if (gives_up(search))
			return true;
		like.unit = candidates.items[i];
		if (!may_pick(search, &like))
			continue;
		PUSH(&search->allocation->arena, search->picks, like);
		if (choose(search, like, candidates, i + 1, count - 1))
			return true;
		search->picks.count--;
	}
	return false;
}

static bool meet_from(struct search *search, size_t first_need)
{
	if (first_need == search->needs.count)
		return true;
	const struct need *need = &search->needs.items[first_need];
	EACH_AT(option, need->request->options) {
		struct pick like = {.need = need, .option = option};
		unit_list candidates = {0};
		size_t suiting = 0;
		EACH(unit, search->units) {
			if (!device_suits(search->allocation->inventory, option, unit))
				continue;
			suiting++;
			like.unit = unit;
			if (may_pick(search, &like))
				PUSH(&search->allocation->arena, candidates, unit);
		}
		if (suiting &&
		    choose(search, like, candidates, 0, option->count ? (size_t)option->count : suiting))
			return true;
	}
	return false;
}

/* Unknown for a claim that has no devices yet. */
static enum answer reaches_shared(const struct allocation *allocation,
                                  const struct device_claim *claim,
                                  const struct node_state *node_state)
{
	if (!allocation->on_empty && allocation_stands(allocation->inventory, claim))
		return node_terms_hold(claim->nodes, node_state) ? ANSWER_YES : ANSWER_NO;
	const unit_list *given = map_get_at(&allocation->shared, claim);
	if (!given)
		return ANSWER_UNKNOWN;
	EACH(unit, *given)
		if (!unit_is_reached(unit, node_state))
			return ANSWER_NO;
	return ANSWER_YES;
}

static void keep_picks(const struct search *search, const struct task *task)
{
	struct allocation *allocation = search->allocation;
	EACH_AT(pick, search->picks) {
		if (!pick->option->is_for_admin) {
			pick->unit->picked_in = allocation->number;
			pick->unit->picked_for = task;
		}
		if (!pick->need->use->claim)
			continue;
		const void *claim = pod_claim(allocation->inventory->world, task, pick->need->use).claim;
		unit_list *given = map_get_at(&allocation->shared, claim);
		if (!given) {
			given = NEW(&allocation->arena, unit_list);
			map_put_at(&allocation->arena, &allocation->shared, claim, given);
		}
		PUSH(&allocation->arena, *given, pick->unit);
	}
}

/* `is_itself` is false where the pod only stands for others like it, whose claims are new. */
static bool allocate(struct allocation *allocation, const struct task *task,
                     const struct node_state *node_state, bool is_itself)
{
	struct inventory *inventory = allocation->inventory;
	struct search search = {.allocation = allocation};
	EACH_AT(use, task->shape->spec->device_claims) {
		struct pod_claim own = pod_claim(inventory->world, task, use);
		enum answer reaches = own.claim && (own.is_shared || is_itself)
		                          ? reaches_shared(allocation, own.claim, node_state)
		                          : ANSWER_UNKNOWN;
		if (reaches == ANSWER_NO)
			return false;
		for (size_t i = 0; own.spec && reaches == ANSWER_UNKNOWN && i < own.spec->requests.count;
		     i++)
			PUSH(&allocation->arena, search.needs,
			     (struct need){own.spec, &own.spec->requests.items[i], use});
	}
	if (search.needs.count)
		search.units = units_on(&allocation->arena, inventory, node_state);
	if (!meet_from(&search, 0))
		return false;
	keep_picks(&search, task);
	return true;
}

bool allocate_pod(struct allocation *allocation, const struct task *task,
                  const struct node_state *node_state)
{
	return allocate(allocation, task, node_state, false);
}

void allocation_open_empty(struct allocation *allocation, struct world *world)
{
	struct inventory *inventory = inventory_of(world);
	*allocation = (struct allocation){
		.inventory = inventory, .number = ++inventory->allocations, .on_empty = true};
}

void allocation_open(struct allocation *allocation, const struct packing *packing,
                     const struct task *task, const struct node_state *node_state)
{
	allocation_open_empty(allocation, packing->world);
	allocation->on_empty = packing->on_empty;
	bool looks_beyond_node = allocation->inventory->roaming.count;
	EACH_AT(use, task->shape->spec->device_claims)
		looks_beyond_node = looks_beyond_node || use->claim;
	placement_list placed =
		placed_claimants(&allocation->arena, packing, looks_beyond_node ? NULL : node_state);
	EACH(other, placed)
		allocate(allocation, other.task, other.node_state, true);
}

void allocation_close(struct allocation *allocation)
{
	arena_release(&allocation->arena);
}

bool devices_fit(const struct packing *packing, const struct task *task,
                 const struct node_state *node_state)
{
	struct allocation allocation;
	allocation_open(&allocation, packing, task, node_state);
	bool fits = allocate_pod(&allocation, task, node_state);
	allocation_close(&allocation);
	return fits;
}
