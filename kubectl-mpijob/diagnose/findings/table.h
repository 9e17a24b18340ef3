#ifndef DIAGNOSE_FINDINGS_TABLE_H
#define DIAGNOSE_FINDINGS_TABLE_H

/* Rows of text, the first of them the header. Columns of numbers are set flush right. */

#include "core/base/terminal.h"
#include "core/document/node.h"

struct table_value {
	size_t row, column;
	double units;
};

struct table {
	LIST(string_list) rows;
	LIST(struct table_value) values; /* of the cells that are amounts, in order */
};

/* Starts a row with the cells, which end at a NULL. */
void table_row(struct arena *arena, struct table *table, ...) __attribute__((sentinel));
void table_cell(struct arena *arena, struct table *table, const char *text);
/* "unlimited" for an infinite one. */
void table_amount(struct arena *arena, struct table *table, const char *resource, double units);
void table_print(struct page *page, const struct table *table, size_t indent);
/* A list of maps, keyed by the header. Beside an amount "in use" stands the number "inUseValue". */
struct node *table_json(struct arena *arena, const struct table *table);

#endif
