#ifndef RULES_NODES_DEVICE_SELECTION_H
#define RULES_NODES_DEVICE_SELECTION_H

/* Whether a device is one that a request asks for. */

#include "rules/cel/evaluate.h"
#include "rules/nodes/devices.h"

/* From the farthest miss to the nearest. */
enum device_match {
	MATCH_OTHER_CLASS,
	MATCH_NOT_SELECTED,
	MATCH_FAILS, /* a selector ends in an error */
	MATCH_TAINTED,
	MATCH_UNKNOWN, /* which counts as a match, so that what is refused is refused for certain */
	MATCH_SUITS,
};

enum device_match device_match(struct inventory *inventory, const struct device_option *option,
                               const struct unit *unit);
bool device_suits(struct inventory *inventory, const struct device_option *option,
                  const struct unit *unit);
/* The first rule whose taint the request does not tolerate, and that does or may cover the device.
 */
const struct device_taint_rule *untolerated_rule(struct inventory *inventory,
                                                 const struct device_option *option,
                                                 const struct unit *unit, enum answer covers);
/* The first selector, of the class and then of the request, that does not hold. */
struct cel_result deciding_selector(struct arena *arena, struct inventory *inventory,
                                    const struct device_option *option, const struct unit *unit);
/* `name` is as a constraint gives it: "domain/name". */
const struct device_property *device_attribute(const struct device *device, const char *name);

#endif
