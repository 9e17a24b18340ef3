#include "kubectl-mpijob/diagnose/stages/device_misses.h"

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"

/* In a list of jobs, a sample of the devices gives the words. */
enum { SAMPLED_UNITS = 256, MOST_VALUES = 4, MOST_GROUPS = 8 };

/* The devices that one clause turns down for one value. */
struct miss {
	enum device_match match;
	struct cel_result result;
	const struct cel_value *value; /* NULL if the clause read none */
	const char *text;
	size_t progress; /* how far into the selectors the clause stands */
	size_t devices;
	string_list nodes;
};
typedef LIST(struct miss) miss_list;

static size_t progress_of(const struct device_option *option, const char *clause)
{
	size_t before = 0;
	EACH(selector_text, option->selectors) {
		const char *at = clause ? strstr(selector_text, clause) : NULL;
		if (at)
			return before + (size_t)(at - selector_text);
		before += strlen(selector_text);
	}
	return 0;
}

static const char *barring_taint(struct arena *arena, struct inventory *inventory,
                                 const struct device_option *option, const struct unit *unit)
{
	const struct taint *own = untolerated_taint(unit->device->taints, option->tolerations);
	if (own)
		return taint_text(arena, own);
	const struct device_taint_rule *rule = untolerated_rule(inventory, option, unit, ANSWER_YES);
	return arena_printf(arena, "%s of DeviceTaintRule \"%s\"", taint_text(arena, &rule->taint),
	                    rule->meta.name);
}

static struct miss miss_of(struct findings *findings, const struct device_option *option,
                           const struct unit *unit)
{
	struct inventory *inventory = inventory_of(findings->world);
	struct arena *arena = &findings->world->cycle;
	struct miss miss = {.match = device_match(inventory, option, unit),
	                    .result = deciding_selector(arena, inventory, option, unit)};
	cel_values read = miss.result.read;
	miss.value = read.count ? read.items[read.count - 1] : NULL;
	miss.progress = progress_of(option, miss.result.clause);
	if (miss.match == MATCH_TAINTED)
		miss.text = barring_taint(arena, inventory, option, unit);
	else if (miss.match == MATCH_FAILS)
		miss.text = miss.result.problem;
	else
		miss.text = text_or(miss.value ? cel_text(arena, miss.value) : NULL, "no such value");
	return miss;
}

static int by_nearness(const void *left, const void *right)
{
	const struct miss *a = left, *b = right;
	int order = 0;
	if (a->match != b->match)
		return COMPARE(b->match, a->match);
	if (a->progress != b->progress)
		return COMPARE(b->progress, a->progress);
	return a->value && b->value && cel_compare(b->value, a->value, &order) && order
	           ? order
	           : text_compare(a->text, b->text);
}

static miss_list gather_misses(struct findings *findings, const struct device_option *option)
{
	struct arena *arena = &findings->world->cycle;
	unit_list units = inventory_of(findings->world)->units;
	size_t stride = findings->in_depth ? 1 : units.count / SAMPLED_UNITS + 1;
	struct map groups = {0};
	LIST(struct miss *) found = {0};
	miss_list misses = {0};
	for (size_t i = 0; i < units.count; i += stride) {
		struct miss miss = miss_of(findings, option, units.items[i]);
		const char *key = arena_printf(arena, "%d %s\n%s", miss.match,
		                               text_or(miss.result.clause, ""), text_or(miss.text, ""));
		struct miss *group = map_get(&groups, key);
		if (!group) {
			group = arena_copy(arena, &miss, sizeof(miss));
			map_put(arena, &groups, key, group);
			PUSH(arena, found, group);
		}
		const char *node = text_or(units.items[i]->device->node_name, "several");
		group->devices++;
		if (!group->nodes.count || !text_equal(group->nodes.items[group->nodes.count - 1], node))
			PUSH(arena, group->nodes, node);
	}
	EACH(group, found)
		PUSH(arena, misses, *group);
	SORT(misses, by_nearness);
	return misses;
}

static const char *values_text(struct findings *findings, miss_list misses)
{
	string_list values = {0};
	EACH_AT(miss, misses)
		if (miss->match == misses.items->match &&
		    text_equal(miss->result.clause, misses.items->result.clause))
			PUSH(&findings->world->cycle, values, miss->text);
	return text_join(findings->arena, values, " and ", MOST_VALUES);
}

static const char *misses_text(struct findings *findings, const struct device_option *option,
                               miss_list misses)
{
	if (!misses.count)
		return "no driver has published a device for any node";
	const struct miss *nearest = misses.items;
	const char *values = values_text(findings, misses);
	if (nearest->match == MATCH_TAINTED)
		return say(findings, "it does not tolerate the devices' taint %s", values);
	if (nearest->match == MATCH_FAILS)
		return say(findings, "a selector fails with \"%s\"", nearest->text);
	const char *asker = nearest->match == MATCH_OTHER_CLASS
	                        ? say(findings, "its DeviceClass \"%s\"", option->class_name)
	                        : "it";
	return say(findings, "%s asks for %s; these have %s", asker,
	           text_or(nearest->result.asked, text_or(nearest->result.clause, "more")), values);
}

/* A name that is not there is most often misspelt, or looked for in the wrong domain. */
static void list_names(struct findings *findings, struct cause *cause,
                       const struct device_option *option)
{
	struct inventory *inventory = inventory_of(findings->world);
	EACH(unit, inventory->units) {
		if (device_match(inventory, option, unit) != MATCH_FAILS)
			continue;
		string_list names = {0};
		EACH_AT(property, unit->device->attributes)
			PUSH(findings->arena, names,
			     say(findings, "attributes['%s'].%s", property->domain, property->name));
		EACH_AT(property, unit->device->capacities)
			PUSH(findings->arena, names,
			     say(findings, "capacity['%s'].%s", property->domain, property->name));
		add_detail(findings, cause, "such a device has %s",
		           names.count ? text_join(findings->arena, names, " and ", names.count)
		                       : "no attributes");
		return;
	}
}

static void show_misses(struct findings *findings, struct cause *cause, miss_list misses)
{
	const char *clause = NULL;
	table_row(findings->arena, &cause->table, "devices", "on", "turned down for", NULL);
	for (size_t i = 0; i < LESSER(misses.count, MOST_GROUPS); i++) {
		const struct miss *miss = &misses.items[i];
		bool is_value = miss->value && miss->match < MATCH_FAILS;
		table_row(findings->arena, &cause->table, NULL);
		table_amount(findings->arena, &cause->table, "devices", (double)miss->devices);
		table_cell(findings->arena, &cause->table,
		           text_join(findings->arena, miss->nodes, " and ", 2));
		table_cell(findings->arena, &cause->table,
		           say(findings, "%s%s%s", is_value ? miss->value->label : "", is_value ? " " : "",
		               miss->text));
		if (miss->result.clause && !text_equal(clause, miss->result.clause))
			add_detail(findings, cause, "this does not hold: %s", miss->result.clause);
		clause = miss->result.clause;
	}
}

void add_unmatched_cause(struct findings *findings, const struct refusal *refusal,
                         const struct device_obstacle *obstacle, const char *subject)
{
	const struct device_option *option = obstacle->option;
	miss_list misses = gather_misses(findings, option);
	struct cause *cause = add_cause(findings, refusal, "no device suits %s: %s", subject,
	                                misses_text(findings, option, misses));
	enum device_match nearest = misses.count ? misses.items->match : MATCH_OTHER_CLASS;
	cause->heading =
		say(findings, "request \"%s\", of DeviceClass \"%s\"", option->name, option->class_name);
	if (misses.count)
		show_misses(findings, cause, misses);
	if (nearest == MATCH_FAILS)
		list_names(findings, cause, option);
	if (nearest == MATCH_OTHER_CLASS)
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "install or repair the driver that publishes the devices of class \"%s\"",
		           option->class_name)
			->command = say(findings, "%s get resourceslices", findings->question->kubectl);
	else
		add_remedy(findings, cause, BY_OWNER,
		           "submit it again with a new %s that %s; the old one cannot be edited",
		           kind_info(obstacle->claim.named.kind)->name,
		           nearest == MATCH_TAINTED ? "tolerates the taint"
		                                    : "asks for what the devices have");
}
