#include "rules/model/vector.h"

#include <math.h>

#include "core/base/text.h"

struct dimensions dimensions_new(void)
{
	return (struct dimensions){.names = {"cpu", "memory", "pods"}, .count = DIM_PODS + 1};
}

int dimension_of(struct dimensions *dimensions, const char *name)
{
	for (int dimension = 0; dimension < dimensions->count; dimension++)
		if (text_equal(dimensions->names[dimension], name))
			return dimension;
	if (dimensions->count == MAX_DIMENSIONS) {
		dimensions->overflowed = true;
		return NO_DIMENSION;
	}
	dimensions->names[dimensions->count] = name;
	return dimensions->count++;
}

static bool is_whole(int dimension)
{
	return dimension == DIM_MEMORY || dimension == DIM_PODS;
}

double dimension_amount(int dimension, quantity value)
{
	value = GREATER(value, 0);
	return is_whole(dimension) ? quantity_units(value) : quantity_millis(value);
}

double dimension_units(int dimension, double amount)
{
	return is_whole(dimension) ? amount : amount / 1000;
}

void vector_set(struct vector *vector, int dimension, double amount)
{
	if (dimension == NO_DIMENSION)
		return;
	vector->at[dimension] = amount;
	vector->scalars |= BIT(dimension) & ~ALWAYS_PRESENT;
}

void vector_unset(struct vector *vector, int dimension)
{
	vector->at[dimension] = 0;
	vector->scalars &= ~BIT(dimension);
}

struct vector vector_of(struct dimensions *dimensions, resources amounts)
{
	struct vector vector = {0};
	EACH_AT(amount, amounts) {
		int dimension = dimension_of(dimensions, amount->name);
		vector_set(&vector, dimension, dimension_amount(dimension, amount->value));
	}
	return vector;
}

struct demand demand_of(struct arena *arena, const struct vector *vector)
{
	size_t most = (size_t)__builtin_popcountll(vector_keys(vector));
	struct demand demand = {NEW_ARRAY(arena, struct demand_part, most), 0};
	EACH_DIMENSION(d, vector_keys(vector))
		demand.items[demand.count++] = (struct demand_part){d, vector->at[d]};
	return demand;
}

double demand_amount(struct demand demand, int dimension)
{
	EACH_AT(part, demand)
		if (part->dimension == dimension)
			return part->amount;
	return 0;
}

void vector_add(struct vector *vector, const struct vector *other, double factor)
{
	EACH_DIMENSION(d, vector_keys(other))
		vector_set(vector, d, vector->at[d] + other->at[d] * factor);
}

void vector_add_demand(struct vector *vector, struct demand demand, double factor)
{
	EACH_AT(part, demand)
		vector_set(vector, part->dimension, vector->at[part->dimension] + part->amount * factor);
}

struct vector vector_excess(const struct vector *a, const struct vector *b)
{
	struct vector excess = {0};
	EACH_DIMENSION(d, vector_keys(a))
		if (a->at[d] > b->at[d])
			vector_set(&excess, d, a->at[d] - b->at[d]);
	return excess;
}

void vector_cap_listed(struct vector *vector, const struct vector *ceiling)
{
	EACH_DIMENSION(d, vector_keys(vector) & vector_keys(ceiling))
		vector->at[d] = fmin(vector->at[d], ceiling->at[d]);
}

void vector_cap_all(struct vector *vector, const struct vector *ceiling)
{
	EACH_DIMENSION(d, vector_keys(vector))
		vector->at[d] = fmin(vector->at[d], ceiling->at[d]);
}

void vector_raise(struct vector *vector, const struct vector *floor)
{
	EACH_DIMENSION(d, vector_keys(floor))
		vector_set(vector, d, fmax(vector->at[d], floor->at[d]));
}

void vector_drop_zeros(struct vector *vector)
{
	EACH_DIMENSION(d, vector->scalars)
		if (vector->at[d] <= 0)
			vector_unset(vector, d);
}

int vector_first_above(const struct vector *a, const struct vector *b)
{
	EACH_DIMENSION(d, vector_keys(a))
		if (a->at[d] - b->at[d] >= EPSILON)
			return d;
	return NO_DIMENSION;
}

uint64_t vector_uncovered(const struct vector *outer, const struct vector *inner)
{
	uint64_t uncovered = inner->scalars & ~outer->scalars;
	EACH_DIMENSION(d, vector_keys(inner))
		if (outer->at[d] < inner->at[d])
			uncovered |= BIT(d);
	return uncovered;
}

bool vector_within(const struct vector *a, const struct vector *b)
{
	return vector_first_above(a, b) == NO_DIMENSION;
}

bool vector_equal(const struct vector *a, const struct vector *b)
{
	EACH_DIMENSION(d, vector_keys(a))
		if (a->at[d] != b->at[d])
			return false;
	return a->scalars == b->scalars;
}

bool vector_is_empty(const struct vector *vector)
{
	EACH_DIMENSION(d, vector_keys(vector) & ~BIT(DIM_PODS))
		if (vector->at[d] >= EPSILON)
			return false;
	return true;
}
