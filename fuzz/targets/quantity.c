/* Quantities, and the other small values: durations, timestamps and versions. */

#include "core/base/quantity.h"
#include "core/base/timestamp.h"
#include "fuzz/harness.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const char *resource = length % 2 ? "cpu" : "memory";
	quantity value, again;
	if (quantity_parse(text, &value)) {
		amount_text(arena, resource, quantity_units(value));
		REQUIRE(quantity_parse(quantity_text(arena, resource, value), &again));
		REQUIRE(again == value || value % QUANTITY_ONE);
	}
	double seconds;
	REQUIRE(!duration_parse(text, &seconds) || seconds >= 0);
	timestamp_text(arena, timestamp_parse(text));
	struct version version;
	if (version_parse(PROJECT_VOLCANO, text, &version))
		REQUIRE(version_known(release_nearest(PROJECT_VOLCANO, version)));
}
