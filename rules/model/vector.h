#ifndef RULES_MODEL_VECTOR_H
#define RULES_MODEL_VECTOR_H

/*
 * Resources as the schedulers count them: doubles, in bytes for memory, whole pods, and
 * thousandths of everything else. An absent scalar and a zero one differ, as they do in Volcano.
 */

#include "core/parts/resources.h"

enum { DIM_CPU, DIM_MEMORY, DIM_PODS, MAX_DIMENSIONS = 64, NO_DIMENSION = -1 };

#define EPSILON 0.1
#define BIT(index) ((uint64_t)1 << (index))
#define ALWAYS_PRESENT (BIT(DIM_CPU) | BIT(DIM_MEMORY))

/* Numbers the resource names in the order they are met. */
struct dimensions {
	const char *names[MAX_DIMENSIONS];
	int count;
	bool overflowed;
};

struct vector {
	uint64_t scalars;          /* which dimensions are present, besides cpu and memory */
	double at[MAX_DIMENSIONS]; /* 0 where absent */
};

/* One pod's request, which names few dimensions. */
struct demand {
	struct demand_part {
		int dimension;
		double amount;
	} * items;
	size_t count;
};

#define EACH_DIMENSION(name, mask) \
	for (int(name) = dimension_from(mask, 0); (name) < MAX_DIMENSIONS; \
	     (name) = dimension_from(mask, (name) + 1))

static inline int dimension_from(uint64_t mask, int first)
{
	return first < MAX_DIMENSIONS && mask >> first ? first + __builtin_ctzll(mask >> first)
	                                               : MAX_DIMENSIONS;
}

static inline uint64_t vector_keys(const struct vector *vector)
{
	return vector->scalars | ALWAYS_PRESENT;
}

struct dimensions dimensions_new(void);
/* NO_DIMENSION once there are too many. */
int dimension_of(struct dimensions *dimensions, const char *name);
double dimension_amount(int dimension, quantity value);
/* Cores, bytes or devices. */
double dimension_units(int dimension, double amount);

void vector_set(struct vector *vector, int dimension, double amount);
void vector_unset(struct vector *vector, int dimension);
struct vector vector_of(struct dimensions *dimensions, resources amounts);
struct demand demand_of(struct arena *arena, const struct vector *vector);
double demand_amount(struct demand demand, int dimension);

/* Adds `factor` times the other, and takes on its keys. */
void vector_add(struct vector *vector, const struct vector *other, double factor);
void vector_add_demand(struct vector *vector, struct demand demand, double factor);
/* What `a` has beyond `b`. Only scalars with something left are present. */
struct vector vector_excess(const struct vector *a, const struct vector *b);
/* Lowers each dimension to the ceiling's. One that the ceiling lacks is kept, or else zeroed. */
void vector_cap_listed(struct vector *vector, const struct vector *ceiling);
void vector_cap_all(struct vector *vector, const struct vector *ceiling);
/* Raises each dimension to the floor's, and takes on its keys. */
void vector_raise(struct vector *vector, const struct vector *floor);
void vector_drop_zeros(struct vector *vector);

/* The first dimension of `a` that is EPSILON or more above `b`'s, or NO_DIMENSION. */
int vector_first_above(const struct vector *a, const struct vector *b);
/* The dimensions in which `outer` has less, or lacks the key even where `inner` has 0. */
uint64_t vector_uncovered(const struct vector *outer, const struct vector *inner);
bool vector_within(const struct vector *a, const struct vector *b);
bool vector_equal(const struct vector *a, const struct vector *b);
/* Nothing but pods. */
bool vector_is_empty(const struct vector *vector);

#endif
