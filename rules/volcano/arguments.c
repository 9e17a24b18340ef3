#include "rules/volcano/arguments.h"

#include "core/base/text.h"
#include "core/objects/component.h"
#include "rules/volcano/switches.h"

/* Most arguments of the wrong type cost a line in the log. Those listed here end the process. */

/* A member of a map, or with no key any member or item. A list of them ends in NODE_NULL. */
struct wanted {
	const char *key;
	enum node_type type; /* NODE_FLOAT stands for any number */
	const struct wanted *parts;
};

#define PARTS(...) ((const struct wanted[]){__VA_ARGS__, {0}})
#define NUMBERS NODE_MAP, PARTS({NULL, NODE_FLOAT, NULL})

/* clang-format off */
static const struct strict_argument {
	const char *plugin, *releases;
	struct wanted value;  /* a key that ends in a dot is a prefix */
	const char *turned_off_by; /* a flag that, if false, keeps it from being read */
	bool refuses_null, is_read_once;
} strict_arguments[] = {
	{"tdm", "1.6+", {"tdm.revocable-zone.", NODE_STRING, NULL}, .refuses_null = true},
	{"tdm", "1.6+", {"tdm.evict.period", NODE_STRING, NULL}, .refuses_null = true},
	{"rescheduling", "1.6+", {"interval", NODE_STRING, NULL}, .refuses_null = true},
	{"rescheduling", "1.8+", {"metricsPeriod", NODE_STRING, NULL}, .refuses_null = true},
	{"deviceshare", "1.9-1.12", {"deviceshare.SchedulePolicy", NODE_STRING, NULL},
	 .refuses_null = true},
	{"predicates", "1.12+", {"volumebinding.weight", NODE_FLOAT, NULL},
	 .turned_off_by = "predicate.VolumeBindingEnable", .is_read_once = true},
	{"predicates", "1.12+", {"volumebinding.bindTimeoutSeconds", NODE_FLOAT, NULL},
	 .turned_off_by = "predicate.VolumeBindingEnable", .is_read_once = true},
	{"predicates", "1.14+", {"dynamicresources.filterTimeoutSeconds", NODE_FLOAT, NULL},
	 .turned_off_by = "predicate.DynamicResourceAllocationEnable"},
	{"extender", "1.13+",
	 .value = {"extender.managedResources", NODE_LIST, PARTS({NULL, NODE_STRING, NULL})}},
	{"resource-strategy-fit", "1.13+", .value = {"resourceStrategyFitWeight", NODE_FLOAT, NULL}},
	{"resource-strategy-fit", "1.13+",
	 .value = {"resources", NODE_MAP,
	           PARTS({NULL, NODE_MAP,
	                  PARTS({"type", NODE_STRING, NULL}, {"weight", NODE_FLOAT, NULL})})}},
	{"resource-strategy-fit", "1.13+",
	 .value = {"sra", NODE_MAP,
	           PARTS({"enable", NODE_BOOL, NULL}, {"resources", NODE_STRING, NULL},
	                 {"weight", NODE_FLOAT, NULL}, {"resourceWeight", NUMBERS})}},
	{"resource-strategy-fit", "1.13+",
	 .value = {"proportional", NODE_MAP,
	           PARTS({"enable", NODE_BOOL, NULL}, {"resources", NODE_STRING, NULL},
	                 {"resourceProportion", NUMBERS})}},
};
/* clang-format on */

/* Ways to share a GPU, of which the scheduler allows one. */
static const struct {
	const char *plugin, *releases, *flags;
} rival_flags[] = {
	{"predicates", "1.7", "predicate.GPUSharingEnable predicate.GPUNumberEnable"},
	{"predicates", "1.8",
     "predicate.GPUSharingEnable predicate.GPUNumberEnable predicate.VGPUEnable"},
	{"deviceshare", "1.9+",
     "deviceshare.GPUSharingEnable deviceshare.GPUNumberEnable deviceshare.VGPUEnable"},
};

static enum answer flag_value(const struct node *value, struct version release)
{
	if (node_is(value, NODE_BOOL))
		return value->boolean ? ANSWER_YES : ANSWER_NO;
	const char *text = volcano_setup_has(release, PARSES_QUOTED_FLAGS) ? node_string(value) : NULL;
	return text_among(text, TRUE_WORDS)    ? ANSWER_YES
	       : text_among(text, FALSE_WORDS) ? ANSWER_NO
	                                       : ANSWER_UNKNOWN;
}

bool plugin_flag(const struct plugin *plugin, const char *name, struct version release,
                 bool otherwise)
{
	enum answer value = flag_value(plugin_argument(plugin, name), release);
	return value == ANSWER_UNKNOWN ? otherwise : value == ANSWER_YES;
}

/* The first value that has not its type, with `wanted` then moved to what it should be. */
static const struct node *first_mistyped(const struct node *value, const struct wanted **wanted)
{
	enum node_type type = value->type == NODE_INT ? NODE_FLOAT : value->type;
	if (type != (*wanted)->type)
		return value;
	EACH_CHILD(child, value) {
		for (const struct wanted *part = (*wanted)->parts; part && part->type; part++) {
			const struct wanted *inner = part;
			bool applies = child->type != NODE_NULL &&
			               (!part->key || text_equal_ignoring_case(part->key, child->key));
			const struct node *found = applies ? first_mistyped(child, &inner) : NULL;
			if (found) {
				*wanted = inner;
				return found;
			}
		}
	}
	return NULL;
}

static bool is_read(const struct strict_argument *strict, const struct plugin *plugin,
                    const struct node *argument, struct version release)
{
	const char *key = strict->value.key;
	bool is_on_by_default = !text_contains(strict->turned_off_by, "DynamicResource") ||
	                        volcano_setup_has(release, ALLOCATES_DEVICES_BY_DEFAULT);
	return text_equal(strict->plugin, plugin->name) && version_within(release, strict->releases) &&
	       (text_ends(key, ".") ? text_contains(argument->key, key)
	                            : text_equal(argument->key, key)) &&
	       (argument->type != NODE_NULL || strict->refuses_null) &&
	       (!strict->turned_off_by ||
	        plugin_flag(plugin, strict->turned_off_by, release, is_on_by_default));
}

static const char *type_name(enum node_type type)
{
	return type == NODE_FLOAT || type == NODE_INT ? "a number" : node_type_name(type);
}

static const char *path_below(struct arena *arena, const struct node *argument,
                              const struct node *value)
{
	if (value == argument)
		return argument->key;
	const char *above = path_below(arena, argument, value->parent);
	return value->key ? arena_printf(arena, "%s.%s", above, value->key)
	                  : arena_printf(arena, "%s[]", above);
}

static struct fatal_setting mistyped_argument(struct arena *arena, const struct plugin *plugin,
                                              const struct node *argument, struct version release)
{
	for (size_t i = 0; i < ARRAY_SIZE(strict_arguments); i++) {
		const struct strict_argument *strict = &strict_arguments[i];
		const struct wanted *wanted = &strict->value;
		const struct node *value =
			is_read(strict, plugin, argument, release) ? first_mistyped(argument, &wanted) : NULL;
		if (!value)
			continue;
		const char *path = path_below(arena, argument, value);
		bool is_quoted_in_vain = value->type == NODE_STRING && wanted->type < NODE_STRING;
		return (struct fatal_setting){
			.node = value,
			.what = arena_printf(arena, "the %s plugin's argument %s is %s, not %s", plugin->name,
		                         path, type_name(value->type), type_name(wanted->type)),
			.remedy = arena_printf(arena, "write %s as %s%s", path, type_name(wanted->type),
		                           is_quoted_in_vain ? ", without quotes" : ""),
			.is_read_once = strict->is_read_once};
	}
	return (struct fatal_setting){0};
}

static struct fatal_setting rival_arguments(struct arena *arena, const struct plugin *plugin,
                                            struct version release)
{
	string_list on = {0};
	for (size_t i = 0; i < ARRAY_SIZE(rival_flags); i++) {
		if (!text_equal(rival_flags[i].plugin, plugin->name) ||
		    !version_within(release, rival_flags[i].releases))
			continue;
		string_list flags = text_split(arena, rival_flags[i].flags, " ");
		EACH(flag, flags)
			if (plugin_flag(plugin, flag, release, false))
				PUSH(arena, on, flag);
	}
	if (on.count < 2)
		return (struct fatal_setting){0};
	return (struct fatal_setting){.node = plugin_argument(plugin, on.items[1]),
	                              .what = arena_printf(arena, "the %s plugin has both %s and %s on",
	                                                   plugin->name, on.items[0], on.items[1]),
	                              .remedy = "keep one way of sharing GPUs"};
}

struct fatal_setting fatal_argument(struct arena *arena, const struct plugin *plugin,
                                    struct version release)
{
	release = release_nearest(PROJECT_VOLCANO, release);
	EACH_CHILD(argument, node_get(plugin->entry, "arguments")) {
		struct fatal_setting fatal = mistyped_argument(arena, plugin, argument, release);
		if (fatal.what)
			return fatal;
	}
	return rival_arguments(arena, plugin, release);
}

const char *ignored_argument_wants(const struct plugin *plugin, const struct node *argument,
                                   struct version release)
{
	const char *key = argument->key;
	if (volcano_setup_has(release, ARGUMENTS_ARE_TEXT) || argument->type == NODE_NULL)
		return NULL;
	if (text_among(plugin->name, "predicates deviceshare") && text_ends(key, "Enable") &&
	    flag_value(argument, release) == ANSWER_UNKNOWN)
		return "true or false";
	bool is_weight = text_among(plugin->name, "binpack nodeorder") &&
	                 (text_ends(key, ".weight") || text_among(key, "binpack.cpu binpack.memory") ||
	                  text_starts(key, "binpack.resources."));
	return is_weight && (argument->type != NODE_INT || text_contains(argument->text, "."))
	           ? "a whole number"
	           : NULL;
}
