#include "kubectl-mpijob/explain/bars.h"

#include <math.h>

enum { BAR_WIDTH = 16 };

static int cells_of(double amount, double whole)
{
	if (amount <= 0 || whole <= 0)
		return 0;
	return (int)fmax(1, fmin(BAR_WIDTH, round(amount / whole * BAR_WIDTH)));
}

const char *usage_bar(struct arena *arena, double used, double reserved, double share, double whole)
{
	int filled = cells_of(used, whole), shaded = cells_of(used + reserved, whole),
		mark = cells_of(share, whole);
	struct buffer bar = {0};
	for (int cell = 0; cell < BAR_WIDTH; cell++) {
		const char *plain = cell < filled ? "█" : cell < shaded ? "▒" : "·";
		buffer_add_text(&bar, cell + 1 == mark ? "|" : plain);
	}
	return buffer_finish(&bar, arena);
}

struct branch branch_of(struct arena *arena, struct branch parent, bool is_last)
{
	return (struct branch){arena_printf(arena, "%s%s", parent.below, is_last ? "└ " : "├ "),
	                       arena_printf(arena, "%s%s", parent.below, is_last ? "  " : "│ ")};
}
