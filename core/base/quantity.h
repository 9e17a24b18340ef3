#ifndef CORE_BASE_QUANTITY_H
#define CORE_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/memory.h"

/* A Kubernetes quantity, exactly, in billionths. Sums of real amounts cannot overflow it. */
__extension__ typedef __int128 quantity __attribute__((aligned(8)));

#define QUANTITY_ONE ((quantity)1000000000)

/* As the API server parses it, rounding away from zero; magnitudes stop at 2^63-1. */
bool quantity_parse(const char *text, quantity *value);
/* Both round up, as Kubernetes does. */
double quantity_units(quantity value);
double quantity_millis(quantity value);
/* Cores, bytes or devices, with their fraction. */
double quantity_real(quantity value);
/* Rounded to a thousandth. */
quantity quantity_of_units(double units);

/* Whether the resource is counted in bytes. */
bool resource_is_bytes(const char *resource);
/* Exact and valid in a manifest: "1536Mi", "500m", "8". */
const char *quantity_text(struct arena *arena, const char *resource, quantity value);
/* For reading, and rounded if it must be: "1.5Gi", "0.5", "21.33". */
const char *amount_text(struct arena *arena, const char *resource, double units);

#endif
