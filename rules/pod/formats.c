#include "rules/pod/formats.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "rules/review/names.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { PORT_NAME_LENGTH = 15, NAME_LENGTH = 253 };

const struct range range_natural = {0, INT32_MAX, NULL}, range_positive = {1, INT32_MAX, NULL},
				   range_port = {1, 65535, NULL},
				   range_file_mode = {0, 0777,
                                      "write the mode in octal with a leading zero, as in 0644"};

const struct format format_dns_label = {
	dns_label_fault, "use at most 63 lower-case letters, digits and \"-\", as in \"my-name\""};
const struct format format_object_name = {
	dns_subdomain_fault, "use lower-case letters, digits, \"-\" and \".\", as in \"my-name\""};
const struct format format_qualified_name = {
	qualified_name_fault, "use a name with an optional DNS prefix, as in \"example.com/pool\""};
const struct format format_label_value = {
	label_value_fault,
	"use at most 63 letters, digits, \"-\", \"_\" and \".\", as in \"a100-80gb\""};

const char *lower_case(struct arena *arena, const char *text)
{
	char *lowered = arena_strdup(arena, text);
	for (char *at = lowered; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lowered;
}

static bool made_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static const char *port_name_fault(const char *text)
{
	if (strlen(text) > PORT_NAME_LENGTH)
		return "is longer than 15 characters";
	const char *fault = dns_label_fault(text);
	if (fault)
		return fault;
	return !strpbrk(text, LOWER) ? "has no letter" : strstr(text, "--") ? "has \"--\" in it" : NULL;
}

const struct format format_port_name = {
	port_name_fault,
	"a port's name is at most 15 lower-case letters, digits and \"-\", as in \"ssh\""};

static const char *header_name_fault(const char *text)
{
	return made_of(text, LOWER UPPER DIGITS "-") ? NULL : "is not the name of an HTTP header";
}

const struct format format_header_name = {header_name_fault,
                                          "use letters, digits and \"-\", as in \"X-Token\""};

/* Unlike inet_pton, Kubernetes lets an octet have leading zeros. */
static bool is_ipv4(const char *text)
{
	for (int octet = 0; octet < 4; octet++) {
		const char *start = text;
		int value = 0;
		for (; isdigit((unsigned char)*text) && value <= UINT8_MAX; text++)
			value = value * 10 + (*text - '0');
		if (text == start || value > UINT8_MAX || *text++ != (octet < 3 ? '.' : '\0'))
			return false;
	}
	return true;
}

static const char *address_fault(const char *text)
{
	struct in6_addr address;
	return is_ipv4(text) || inet_pton(AF_INET6, text, &address) == 1 ? NULL
	                                                                 : "is not an IP address";
}

const struct format format_address = {address_fault, "write an address, such as 10.0.0.10"};

/* Lower-case words that start and end with a letter or digit, between separators. */
static bool is_words(const char *text, size_t length, const char *separators, bool underscore_first)
{
	const char *end = text + length;
	while (length <= NAME_LENGTH) {
		text += underscore_first && *text == '_';
		const char *stop = LESSER(text + strspn(text, LOWER DIGITS "-_"), end);
		if (stop <= text || strchr("-_", *text) || strchr("-_", stop[-1]))
			break;
		if (stop == end)
			return true;
		if (!strchr(separators, *stop))
			break;
		text = stop + 1;
	}
	return false;
}

static const char *search_domain_fault(const char *text)
{
	bool valid =
		text_equal(text, ".") || is_words(text, strlen(text) - text_ends(text, "."), ".", true);
	return valid ? NULL : "is not a DNS name";
}

const struct format format_search_domain = {
	search_domain_fault, "write one lower-case domain in each item, as in \"svc.cluster.local\""};

static const char *sysctl_fault(const char *text)
{
	return is_words(text, strlen(text), "./", false) ? NULL : "is not the name of a sysctl";
}

const struct format format_sysctl = {sysctl_fault, "write it as in \"kernel.shm_rmid_forced\""};

static const char *variable_name_fault(const char *text)
{
	for (; *text; text++)
		if (*text == '=' || *text < ' ' || *text > '~')
			return *text == '=' ? "has a \"=\" in it" : "is not printable ASCII";
	return NULL;
}

const struct format format_variable_name = {
	variable_name_fault, "write the name alone, such as NCCL_DEBUG; a value goes in \"value\""};

static const char *data_key_fault(const char *text)
{
	bool valid = made_of(text, LOWER UPPER DIGITS "-_.") && strlen(text) <= NAME_LENGTH &&
	             !text_equal(text, ".") && !text_starts(text, "..");
	return valid ? NULL : "cannot be a key of a Secret or ConfigMap";
}

const struct format format_data_key = {
	data_key_fault, "use letters, digits, \"-\", \"_\" and \".\", as in \"api-token\""};

static const char *padding_fault(const char *text)
{
	if (!*text)
		return "is empty";
	bool padded = isspace((unsigned char)*text) || isspace((unsigned char)text[strlen(text) - 1]);
	return padded ? "starts or ends with white space" : NULL;
}

const struct format format_unpadded = {
	padding_fault, "remove the space, or the line end that a \"|\" or \">\" keeps"};

static const char *absolute_path_fault(const char *text)
{
	return *text == '/' ? NULL : "is not absolute";
}

static const char *parent_step_fault(const char *text)
{
	bool climbs = text_equal(text, "..") || text_starts(text, "../") || text_ends(text, "/..") ||
	              text_contains(text, "/../");
	return climbs ? "has \"..\" in it" : NULL;
}

static const char *relative_path_fault(const char *text)
{
	return *text == '/' ? "is absolute" : parent_step_fault(text);
}

static const char *projected_path_fault(const char *text)
{
	return text_starts(text, "..") ? "starts with \"..\"" : relative_path_fault(text);
}

#define INSIDE_VOLUME "write a relative path, with no leading \"/\" and no \"..\""

const struct format format_absolute_path = {absolute_path_fault, "start the path with \"/\""};
const struct format format_path_without_parent = {parent_step_fault,
                                                  "write the path without \"..\""};
const struct format format_relative_path = {relative_path_fault, INSIDE_VOLUME};
const struct format format_projected_path = {projected_path_fault, INSIDE_VOLUME};
