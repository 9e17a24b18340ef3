#include "kubectl-mpijob/diagnose/findings/table.h"

#include <ctype.h>
#include <math.h>

#include "core/base/escape.h"
#include "core/base/quantity.h"
#include "core/base/text.h"

enum { MOST_COLUMNS = 12, GAP = 3 };

void table_row(struct arena *arena, struct table *table, ...)
{
	PUSH(arena, table->rows, (string_list){0});
	va_list cells;
	va_start(cells, table);
	for (const char *cell; (cell = va_arg(cells, const char *));)
		table_cell(arena, table, cell);
	va_end(cells);
}

void table_cell(struct arena *arena, struct table *table, const char *text)
{
	string_list *row = &table->rows.items[table->rows.count - 1];
	if (row->count < MOST_COLUMNS)
		PUSH(arena, *row, printable(arena, text));
}

void table_amount(struct arena *arena, struct table *table, const char *resource, double units)
{
	size_t row = table->rows.count - 1;
	if (isfinite(units))
		PUSH(arena, table->values, (struct table_value){row, table->rows.items[row].count, units});
	table_cell(arena, table, isinf(units) ? "unlimited" : amount_text(arena, resource, units));
}

static bool is_amount(const char *cell)
{
	return text_among(cell, "unlimited none -") || !*cell ||
	       (isdigit((unsigned char)cell[*cell == '-']) && !text_contains(cell, " "));
}

void table_print(struct page *page, const struct table *table, size_t indent)
{
	size_t widths[MOST_COLUMNS] = {0}, total = indent, columns = 0;
	bool has_words[MOST_COLUMNS] = {true};
	EACH_AT(row, table->rows) {
		columns = GREATER(columns, row->count);
		for (size_t i = 0; i < row->count; i++) {
			widths[i] = GREATER(widths[i], utf8_length(row->items[i]));
			has_words[i] = has_words[i] || (row != table->rows.items && !is_amount(row->items[i]));
		}
	}
	for (size_t i = 0; i < columns; i++)
		total += widths[i] + (i ? GAP : 0);
	size_t gap = total > PAGE_WIDTH ? GAP - 1 : GAP;
	EACH_AT(row, table->rows) {
		size_t column = indent;
		for (size_t i = 0; i < row->count; i++) {
			page_pad(page, column + (has_words[i] ? 0 : widths[i] - utf8_length(row->items[i])));
			page_add(page, row == table->rows.items ? TONE_FAINT : TONE_PLAIN, "%s", row->items[i]);
			column += widths[i] + gap;
		}
		page_end_line(page);
	}
}

static const char *value_key(struct arena *arena, const char *heading)
{
	char *key = arena_printf(arena, "%s value", heading), *end = key;
	for (const char *at = key; *at; at++)
		*end++ = (char)(*at == ' ' ? toupper((unsigned char)*++at) : *at);
	*end = '\0';
	return key;
}

struct node *table_json(struct arena *arena, const struct table *table)
{
	struct node *list = node_new(arena, NODE_LIST);
	size_t next = 0;
	for (size_t at = 1; at < table->rows.count; at++) {
		string_list header = table->rows.items[0], row = table->rows.items[at];
		struct node *map = node_add(list, NULL, node_new(arena, NODE_MAP));
		for (size_t i = 0; i < row.count; i++)
			node_add(map, text_or(i < header.count ? header.items[i] : NULL, "note"),
			         node_new_string(arena, row.items[i]));
		for (; next < table->values.count && table->values.items[next].row <= at; next++) {
			const struct table_value *value = &table->values.items[next];
			if (value->column < header.count)
				node_add(map, value_key(arena, header.items[value->column]),
				         node_new_number(arena, value->units));
		}
	}
	return list;
}
