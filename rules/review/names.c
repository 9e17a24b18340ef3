#include "rules/review/names.h"

#include <string.h>

#include "core/base/text.h"

enum { LABEL_LENGTH = 63, SUBDOMAIN_LENGTH = 253 };

static bool is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool is_lower_or_digit(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

static bool is_alphanumeric(char c)
{
	return is_lower_or_digit(c) || is_upper(c);
}

static const char *dns_fault(const char *text, size_t length, bool dotted)
{
	if (length == 0)
		return "is empty";
	for (size_t i = 0; i < length; i++) {
		if (is_upper(text[i]))
			return "has an upper-case letter";
		if (!is_lower_or_digit(text[i]) && text[i] != '-' && !(dotted && text[i] == '.'))
			return dotted ? "has a character other than a-z, 0-9, \"-\" and \".\""
			              : "has a character other than a-z, 0-9 and \"-\"";
	}
	if (!is_lower_or_digit(text[0]) || !is_lower_or_digit(text[length - 1]))
		return "does not start and end with a letter or digit";
	for (size_t i = 1; dotted && i + 1 < length; i++)
		if (text[i] == '.' && !(is_lower_or_digit(text[i - 1]) && is_lower_or_digit(text[i + 1])))
			return "has a \".\" that is not between letters or digits";
	if (length > (dotted ? SUBDOMAIN_LENGTH : LABEL_LENGTH))
		return dotted ? "is longer than 253 characters" : "is longer than 63 characters";
	return NULL;
}

const char *dns_label_fault(const char *text)
{
	return dns_fault(text, text ? strlen(text) : 0, false);
}

const char *dns_subdomain_fault(const char *text)
{
	return dns_fault(text, text ? strlen(text) : 0, true);
}

const char *dns_1035_label_fault(const char *text)
{
	const char *fault = dns_label_fault(text);
	return !fault && text[0] <= '9' ? "does not start with a letter" : fault;
}

const char *label_value_fault(const char *text)
{
	if (text_empty(text))
		return NULL;
	size_t length = 0;
	for (; text[length]; length++)
		if (!is_alphanumeric(text[length]) && !strchr("-_.", text[length]))
			return "has a character other than letters, digits, \"-\", \"_\" and \".\"";
	if (!is_alphanumeric(text[0]) || !is_alphanumeric(text[length - 1]))
		return "does not start and end with a letter or digit";
	return length > LABEL_LENGTH ? "is longer than 63 characters" : NULL;
}

const char *qualified_name_fault(const char *text)
{
	if (text_empty(text))
		return "is empty";
	const char *slash = strchr(text, '/');
	if (!slash)
		return label_value_fault(text);
	if (strchr(slash + 1, '/'))
		return "has more than one \"/\"";
	if (dns_fault(text, (size_t)(slash - text), true))
		return "has a prefix that is not a lower-case DNS name";
	return slash[1] ? label_value_fault(slash + 1) : "has no name after its \"/\"";
}

const char *dns_label_like(struct arena *arena, const char *text)
{
	char label[LABEL_LENGTH];
	size_t length = 0;
	for (; text && *text && length < sizeof(label); text++) {
		if (is_alphanumeric(*text))
			label[length++] = (char)(is_upper(*text) ? *text - 'A' + 'a' : *text);
		else if (length > 0 && label[length - 1] != '-')
			label[length++] = '-';
	}
	if (length > 0 && label[length - 1] == '-')
		length--;
	return length ? arena_strndup(arena, label, length) : NULL;
}

bool label_map_is_valid(const struct node *map)
{
	EACH_CHILD(entry, node_is(map, NODE_MAP) ? map : NULL)
		if (qualified_name_fault(entry->key) || label_value_fault(node_string(entry)))
			return false;
	return true;
}

static void hint_label_key(struct review *review)
{
	hint(review, "a key is a name with an optional DNS prefix, such as \"example.com/pool\"");
}

static bool check_label_value(struct review *review, const struct rule *rule,
                              const struct node *value, const char *owner)
{
	const char *fault = label_value_fault(node_string(value));
	if (!fault)
		return true;
	report(review, rule, value, "label value \"%s\" in %s %s", value->text, owner, fault);
	if (!value->key && strchr(value->text, ','))
		hint(review, "make each value an item of its own, as in [a, b]");
	else
		hint(
			review,
			"a value is at most 63 letters, digits, \"-\", \"_\" and \".\", such as \"a100-80gb\"");
	return false;
}

bool check_label_entry(struct review *review, const struct rule *rule, const struct node *entry,
                       const char *owner)
{
	/* The API server drops a null entry from a custom resource. */
	const char *fault = entry->type == NODE_NULL ? NULL : qualified_name_fault(entry->key);
	if (!fault)
		return check_label_value(review, rule, entry, owner);
	report_key(review, rule, entry, "label key \"%s\" in %s %s", entry->key, owner, fault);
	if (strchr(entry->key, '='))
		hint(review, "write \"key: value\" in the place of \"key=value\"");
	else
		hint_label_key(review);
	return false;
}

bool check_label_map(struct review *review, const struct rule *rule, const struct node *map,
                     const char *owner)
{
	bool valid = true;
	if (node_is(map, NODE_MAP))
		EACH_CHILD(entry, map)
			valid &= check_label_entry(review, rule, entry, owner);
	return valid;
}

static bool check_operator_name(struct review *review, const struct rule *rule,
                                const struct node *item, const char *operators, const char *owner)
{
	const char *name = node_text(item, "operator");
	if (!text_empty(name) && text_among(name, operators))
		return true;
	struct finding *finding =
		report(review, rule, node_nearest(item, "operator"),
	           "\"%s\" in %s is not a selector operator", text_or(name, ""), owner);
	string_list allowed = text_split(review->arena, operators, " ");
	hint(review, "use %s", text_join(review->arena, allowed, " or ", allowed.count));
	EACH(word, allowed)
		if (text_equal_ignoring_case(word, name))
			finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = word};
	return false;
}

static bool check_value_count(struct review *review, const struct rule *rule,
                              const struct node *item, const char *owner)
{
	const char *name = node_text(item, "operator");
	const struct node *at = node_nearest(item, "values");
	size_t count = node_count(node_get(item, "values"));
	if (text_among(name, "In NotIn") && count == 0) {
		report_key(review, rule, at, "operator %s in %s has no values", name, owner);
		hint(review, "list the values, or use Exists or DoesNotExist to test for the key alone");
	} else if (text_among(name, "Exists DoesNotExist") && count > 0) {
		report_key(review, rule, at, "operator %s in %s takes no values", name, owner);
		hint(review, "remove \"values\", or use In or NotIn to compare with them");
	} else if (text_among(name, "Gt Lt") && count != 1) {
		report_key(review, rule, at, "operator %s in %s has %zu values", name, owner, count);
		hint(review, "give exactly one, a whole number in quotes");
	} else {
		return true;
	}
	return false;
}

bool check_requirement(struct review *review, const struct rule *rule, const struct node *item,
                       const char *operators, const char *owner)
{
	if (!node_is_sound(item))
		return false;
	const char *key = node_text(item, "key"), *fault = qualified_name_fault(key);
	if (fault) {
		report(review, rule, node_nearest(item, "key"), "label key \"%s\" in %s %s",
		       text_or(key, ""), owner, fault);
		hint_label_key(review);
	}
	return check_operator_name(review, rule, item, operators, owner) &&
	       check_value_count(review, rule, item, owner) && !fault;
}

bool check_requirement_values(struct review *review, const struct rule *rule,
                              const struct node *item, const char *owner)
{
	bool valid = true;
	EACH_CHILD(value, node_get(item, "values"))
		valid &= check_label_value(review, rule, value, owner);
	return valid;
}

bool check_label_selector(struct review *review, const struct rule *rule, const struct node *map,
                          const char *owner)
{
	bool valid = check_label_map(review, rule, node_get(map, "matchLabels"), owner);
	EACH_CHILD(item, node_get(map, "matchExpressions"))
		valid &= check_requirement(review, rule, item, "In NotIn Exists DoesNotExist", owner) &&
		         check_requirement_values(review, rule, item, owner);
	return valid;
}
