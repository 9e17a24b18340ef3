#ifndef RULES_POD_FORMATS_H
#define RULES_POD_FORMATS_H

/* The kinds of text and number that a pod's fields hold. */

#include "rules/pod/fields.h"

extern const struct format format_dns_label, format_object_name, format_qualified_name,
	format_label_value;
extern const struct format format_port_name, format_header_name, format_address,
	format_search_domain;
extern const struct format format_variable_name, format_data_key, format_unpadded, format_sysctl;
extern const struct format format_absolute_path, format_path_without_parent, format_relative_path,
	format_projected_path;

extern const struct range range_natural, range_positive, range_port, range_file_mode;

/* For keys that the API server compares without case. */
const char *lower_case(struct arena *arena, const char *text);

#endif
