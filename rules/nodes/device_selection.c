#include "rules/nodes/device_selection.h"

#include "core/base/text.h"

/* One list of selectors, and what it makes of each device. */
struct selection {
	LIST(struct cel_program) programs;
	unsigned char *outcomes; /* by unit: one more than the outcome, or 0 until it is needed */
};

static struct cel_value *property_value(struct arena *arena, const struct device_property *property)
{
	int64_t integer = 0;
	if (text_equal(property->type, "int") && text_to_integer(property->text, &integer))
		return cel_int(arena, integer);
	if (text_equal(property->type, "bool"))
		return cel_bool(arena, text_equal(property->text, "true"));
	if (text_equal(property->type, "version"))
		return cel_semver(arena, property->text);
	if (text_equal(property->type, "quantity"))
		return cel_quantity(arena, property->text);
	return text_equal(property->type, "string")
	           ? cel_string(arena, property->text)
	           : cel_failure(arena, CEL_UNKNOWN, "%.80s has a type that is not known",
	                         property->name);
}

/* By domain and then by name. A domain that the device lacks is empty, and no error. */
static struct cel_value *properties_value(struct arena *arena, const struct device_property *items,
                                          size_t count)
{
	struct cel_value *domains = cel_new(arena, CEL_MAP);
	struct map by_name = {0};
	domains->otherwise = cel_new(arena, CEL_MAP);
	for (size_t i = 0; i < count; i++) {
		struct cel_value *domain = map_get(&by_name, items[i].domain);
		if (!domain) {
			domain = cel_new(arena, CEL_MAP);
			map_put(arena, &by_name, items[i].domain, domain);
			cel_put(arena, domains, items[i].domain, domain);
		}
		struct cel_value *value = property_value(arena, &items[i]);
		value->label = items[i].name;
		cel_put(arena, domain, items[i].name, value);
	}
	return domains;
}

static const struct cel_value *variables_of(struct arena *arena, const struct unit *unit)
{
	const struct device *device = unit->device;
	struct cel_value *variables = cel_new(arena, CEL_MAP), *value = cel_new(arena, CEL_MAP);
	struct cel_value *driver = cel_string(arena, unit->slice->driver);
	driver->label = "driver";
	cel_put(arena, value, "driver", driver);
	cel_put(arena, value, "attributes",
	        properties_value(arena, device->attributes.items, device->attributes.count));
	cel_put(arena, value, "capacity",
	        properties_value(arena, device->capacities.items, device->capacities.count));
	cel_put(arena, value, "allowMultipleAllocations", cel_bool(arena, device->is_shareable));
	cel_put(arena, variables, "device", value);
	return variables;
}

static struct selection *selection_of(struct inventory *inventory, struct strings selectors)
{
	struct arena *arena = inventory->world->arena;
	struct selection *selection = map_get_at(&inventory->selections, selectors.items);
	if (selection)
		return selection;
	const struct cel_program withheld = {.problem = "--save withheld a part of it"};
	selection = NEW(arena, struct selection);
	EACH(text, selectors)
		PUSH(arena, selection->programs,
		     text_contains(text, REDACTED) ? withheld : cel_parse(arena, text));
	selection->outcomes = NEW_ARRAY(arena, unsigned char, inventory->units.count);
	map_put_at(arena, &inventory->selections, selectors.items, selection);
	return selection;
}

/* One that cannot be told does not hide a later one that certainly turns the device down. */
static struct cel_result run_selectors(struct arena *arena, struct inventory *inventory,
                                       struct strings selectors, const struct unit *unit)
{
	struct cel_result found = {.outcome = CEL_HOLDS};
	if (!selectors.count)
		return found;
	const struct cel_value *variables = variables_of(arena, unit);
	const struct selection *selection = selection_of(inventory, selectors);
	EACH_AT(program, selection->programs) {
		struct cel_result result = cel_test(arena, program, variables);
		if (result.outcome == CEL_DOES_NOT_HOLD ||
		    (result.outcome == CEL_FAILS && found.outcome == CEL_HOLDS))
			return result;
		found = result.outcome == CEL_CANNOT_TELL ? result : found;
	}
	return found;
}

static unsigned outcome_of(struct inventory *inventory, struct strings selectors,
                           const struct unit *unit)
{
	if (!selectors.count)
		return CEL_HOLDS;
	unsigned char *known = &selection_of(inventory, selectors)->outcomes[unit->index];
	if (!*known) {
		struct arena scratch = {0};
		*known = (unsigned char)(run_selectors(&scratch, inventory, selectors, unit).outcome + 1);
		arena_release(&scratch);
	}
	return *known - 1U;
}

static struct strings class_selectors(const struct inventory *inventory, const char *name)
{
	const struct object *found =
		snapshot_find(inventory->world->snapshot, KIND_DEVICE_CLASS, NULL, name);
	return found ? AS(device_class, found)->selectors : (struct strings){0};
}

static bool passes_name(const char *wanted, const char *name)
{
	return !wanted || text_equal(wanted, name);
}

static enum answer rule_covers(struct inventory *inventory, const struct device_taint_rule *rule,
                               const struct unit *unit)
{
	if (!passes_name(rule->devices.driver, unit->slice->driver) ||
	    !passes_name(rule->devices.pool, unit->slice->pool) ||
	    !passes_name(rule->devices.device, unit->device->name) ||
	    (rule->class_name &&
	     !snapshot_find(inventory->world->snapshot, KIND_DEVICE_CLASS, NULL, rule->class_name)))
		return ANSWER_NO;
	const struct strings tests[] = {class_selectors(inventory, rule->class_name), rule->selectors};
	/* With no selector a rule is documented to cover nothing, and in 1.34 covers everything. */
	enum answer covers = rule->has_tests ? ANSWER_YES : ANSWER_UNKNOWN;
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		unsigned outcome = outcome_of(inventory, tests[i], unit);
		if (outcome == CEL_CANNOT_TELL)
			covers = ANSWER_UNKNOWN;
		else if (outcome != CEL_HOLDS)
			return ANSWER_NO;
	}
	return covers;
}

const struct device_taint_rule *untolerated_rule(struct inventory *inventory,
                                                 const struct device_option *option,
                                                 const struct unit *unit, enum answer covers)
{
	EACH_OBJECT(device_taint_rule, rule, inventory->world->snapshot, KIND_DEVICE_TAINT_RULE)
		if (untolerated_taint((taint_span){&rule->taint, 1}, option->tolerations) &&
		    rule_covers(inventory, rule, unit) == covers)
			return rule;
	return NULL;
}

static enum device_match work_out_match(struct inventory *inventory,
                                        const struct device_option *option, const struct unit *unit)
{
	unsigned of_class = outcome_of(inventory, class_selectors(inventory, option->class_name), unit);
	if (of_class == CEL_DOES_NOT_HOLD)
		return MATCH_OTHER_CLASS;
	if (of_class == CEL_FAILS)
		return MATCH_FAILS;
	unsigned own = outcome_of(inventory, option->selectors, unit);
	if (own == CEL_DOES_NOT_HOLD)
		return MATCH_NOT_SELECTED;
	if (own == CEL_FAILS && of_class == CEL_HOLDS)
		return MATCH_FAILS;
	if (untolerated_taint(unit->device->taints, option->tolerations) ||
	    untolerated_rule(inventory, option, unit, ANSWER_YES))
		return MATCH_TAINTED;
	return own == CEL_HOLDS && of_class == CEL_HOLDS ? MATCH_SUITS : MATCH_UNKNOWN;
}

enum device_match device_match(struct inventory *inventory, const struct device_option *option,
                               const struct unit *unit)
{
	struct arena *arena = inventory->world->arena;
	if (inventory->latest.option != option) {
		unsigned char *matches = map_get_at(&inventory->matches, option);
		if (!matches) {
			matches = NEW_ARRAY(arena, unsigned char, inventory->units.count);
			map_put_at(arena, &inventory->matches, option, matches);
		}
		inventory->latest.option = option;
		inventory->latest.matches = matches;
	}
	/* One more than the match, or 0 until it is needed. */
	unsigned char *known = &inventory->latest.matches[unit->index];
	if (!*known)
		*known = (unsigned char)(work_out_match(inventory, option, unit) + 1);
	return *known - 1U;
}

bool device_suits(struct inventory *inventory, const struct device_option *option,
                  const struct unit *unit)
{
	return device_match(inventory, option, unit) >= MATCH_UNKNOWN;
}

struct cel_result deciding_selector(struct arena *arena, struct inventory *inventory,
                                    const struct device_option *option, const struct unit *unit)
{
	struct cel_result of_class =
		run_selectors(arena, inventory, class_selectors(inventory, option->class_name), unit);
	if (of_class.outcome == CEL_DOES_NOT_HOLD || of_class.outcome == CEL_FAILS)
		return of_class;
	struct cel_result own = run_selectors(arena, inventory, option->selectors, unit);
	return of_class.outcome == CEL_HOLDS || own.outcome == CEL_DOES_NOT_HOLD ? own : of_class;
}

const struct device_property *device_attribute(const struct device *device, const char *name)
{
	EACH_AT(attribute, device->attributes) {
		size_t length = strlen(attribute->domain);
		if (text_starts(name, attribute->domain) && name[length] == '/' &&
		    text_equal(name + length + 1, attribute->name))
			return attribute;
	}
	return NULL;
}
