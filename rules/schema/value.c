/* A value of the right type that its field still refuses. */

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "rules/schema/walk.h"

enum { CHOICES_SHOWN = 12 };

/* Values that another API version spells differently, in pairs. */
static const char *const renamed_values[][2] = {
	{"Borrow", "MayStopSearch"},  {"Preempt", "MayStopSearch"}, {"MayStopSearch", "Borrow"},
	{"MayStopSearch", "Preempt"}, {"IntelMPI", "Intel"},
};

static void report_choice(struct walk *walk, const struct node *node, const struct shape *shape,
                          const char *text)
{
	struct suggestion suggestion = {.typed = text};
	EACH(choice, shape->choices)
		suggestion_offer(&suggestion, choice);
	for (size_t i = 0; i < ARRAY_SIZE(renamed_values); i++)
		if (text_equal(text, renamed_values[i][0]) &&
		    string_list_has(shape->choices, renamed_values[i][1]))
			suggestion = (struct suggestion){.best = renamed_values[i][1]};
	struct finding *finding = report(walk->review, &rule_invalid_value, node,
	                                 "%s cannot be \"%.80s\"", walk_subject(walk, node), text);
	if (suggestion.best && !suggestion.tied) {
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = suggestion.best};
		hint(walk->review, "did you mean \"%s\"?", suggestion.best);
		return;
	}
	if (walk->approximate)
		finding->severity = SEVERITY_WARNING;
	string_list shown = {0};
	EACH(choice, shape->choices)
		if (*choice)
			PUSH(walk->arena, shown, choice);
	hint(walk->review, "%s allows %s", table_origin(walk->arena, walk->table),
	     text_join(walk->arena, shown, " or ", CHOICES_SHOWN));
}

/* "16 GiB" and "16gi" can only mean 16Gi. "16GB" is left to the author, who may mean 16G. */
static void report_quantity(struct walk *walk, const struct node *node)
{
	struct finding *finding =
		report(walk->review, &rule_invalid_quantity, node, "\"%.80s\" is not a quantity for %s",
	           node->text, walk_subject(walk, node));
	int digits = (int)strspn(node->text, "0123456789.");
	const char *unit = node->text + digits + strspn(node->text + digits, " ");
	int prefix = toupper((unsigned char)*unit);
	/* "500mi" of a cpu is a slip for 500m. */
	bool counts_bytes = !text_ends(node->key, "cpu") && !text_ends(node->key, "gpu");
	if (!counts_bytes || !digits || !prefix || !strchr("KMGTPE", prefix) ||
	    !text_among(unit + 1, "i I iB ib IB B b")) {
		hint(walk->review, "write a number with an optional unit, such as 8, 500m or 16Gi");
		return;
	}
	const char *meant = arena_printf(walk->arena, "%.*s%ci", digits, node->text, prefix);
	if (tolower((unsigned char)unit[1]) == 'i')
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = meant};
	hint(walk->review, "did you mean %s? Units are Ki, Mi, Gi and Ti, or k, M, G and T", meant);
}

static void report_pattern(struct walk *walk, const struct node *node, const struct shape *shape)
{
	if (shape->is_quantity) {
		report_quantity(walk, node);
		return;
	}
	const char *source = shape->pattern->source;
	report(walk->review, &rule_invalid_value, node, "%s cannot be \"%.80s\"",
	       walk_subject(walk, node), node->text);
	if (text_starts(source, "^[a-z0-9]([-a-z0-9]*[a-z0-9])?"))
		hint(walk->review, "use a-z, 0-9%s, with a letter or digit at each end",
		     text_contains(source, "\\.") ? ", '.' and '-'" : " and '-'");
	else
		hint(walk->review, "it must match %s", source);
}

/* Nearly every pattern that runs is the quantity's, on an amount as simple as these. */
static bool matches_pattern(const char *text, const struct shape *shape)
{
	const char *unit = text;
	while (isdigit((unsigned char)*unit))
		unit++;
	bool simple = unit > text && (!*unit || text_among(unit, "Gi Mi m"));
	return !shape->pattern || (simple && shape->is_quantity) ||
	       pattern_matches(shape->pattern, text) != ANSWER_NO;
}

static bool is_date_time(const char *text)
{
	static struct pattern date_time = {
		.source = "^\\d{4}-(?!02-3|(0[469]|11)-31)(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])"
				  "T([01]\\d|2[0-3])(:[0-5]\\d){2}(.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$"};
	return pattern_matches(&date_time, text) != ANSWER_NO;
}

static bool is_within(double value, struct bounds bounds)
{
	return value >= bounds.least && value <= bounds.most;
}

void check_size(struct walk *walk, const struct node *node, const struct shape *shape)
{
	size_t size = node->type == NODE_STRING ? utf8_length(node->text) : 0;
	EACH_CHILD(child, node)
		size += !child->key || child->type != NODE_NULL;
	if (is_within((double)size, shape->size) || !walk_fault(walk))
		return;
	const char *unit = node->type == NODE_STRING ? "character" : "item";
	report_key(walk->review, &rule_invalid_value, node, "%s has %zu %s%s", walk_subject(walk, node),
	           size, unit, plural(size));
	hint(walk->review, "it must have %s", bounds_text(walk->arena, shape->size));
}

static void check_number(struct walk *walk, const struct node *node, const struct shape *shape)
{
	double value = node->type == NODE_INT ? (double)node->integer : node->real;
	bool allowed = is_within(value, shape->value);
	bool overflows = (shape->type == SHAPE_INTEGER && text_equal(shape->format, "int32")) &&
	                 !is_within(value, (struct bounds){INT32_MIN, INT32_MAX});
	if ((allowed && !overflows) || !walk_fault(walk))
		return;
	const char *subject = walk_subject(walk, node), *text = node_scalar(walk->arena, node);
	if (!allowed) {
		report(walk->review, &rule_invalid_value, node, "%s cannot be %s", subject, text);
		hint(walk->review, "it must be %s", bounds_text(walk->arena, shape->value));
		return;
	}
	/* The API server ignores the format, and stores the number. */
	report(walk->review, &rule_integer_overflow, node, "%s is %s, which does not fit in 32 bits",
	       subject, text);
	hint(walk->review, "use at most %d", INT32_MAX);
	walk_flag(walk, node);
}

void check_scalar(struct walk *walk, const struct node *node, const struct shape *shape)
{
	const char *text = shape->choices.count ? node_scalar(walk->arena, node) : NULL;
	if (text && !string_list_has(shape->choices, text)) {
		if (walk_fault(walk))
			report_choice(walk, node, shape, text);
	} else if (node->type != NODE_STRING) {
		if (node->type != NODE_BOOL)
			check_number(walk, node, shape);
	} else if (!matches_pattern(node->text, shape)) {
		if (walk_fault(walk))
			report_pattern(walk, node, shape);
	} else if (text_equal(shape->format, "date-time") && !is_date_time(node->text)) {
		if (walk_fault(walk)) {
			report(walk->review, &rule_invalid_value, node, "\"%.80s\" is not a time", node->text);
			hint(walk->review, "write it as 2025-01-31T12:00:00Z");
		}
	} else if (shape->limits_size) {
		check_size(walk, node, shape);
	}
}
