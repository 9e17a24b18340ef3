#include "kubectl-mpijob/diagnose/findings/diagnosis.h"

#include "core/base/text.h"

enum { MOST_NAMED_VICTIMS = 4 };

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {"running", "finished", "starts", "failed",
	                                    "waiting", "blocked",  "unknown"};
	return names[verdict];
}

bool causes_match(const struct cause *a, const struct cause *b)
{
	return a->id == b->id && text_equal(a->object, b->object) &&
	       text_equal(a->resource, b->resource);
}

bool gaps_include(gap_list gaps, const struct gap *gap)
{
	EACH_AT(known, gaps)
		if (text_equal(known->what, gap->what) ||
		    (gap->kind != KIND_COUNT && known->kind == gap->kind))
			return true;
	return false;
}

string_list gap_texts(struct arena *arena, gap_list gaps)
{
	string_list texts = {0};
	EACH_AT(gap, gaps)
		PUSH(arena, texts,
		     gap->hint ? arena_printf(arena, "%s: %s", gap->what, gap->hint) : gap->what);
	return texts;
}

const char *victim_text(struct arena *arena, const struct victim *victim)
{
	if (!victim->pods || text_equal(victim->kind, "Pod"))
		return victim->title;
	if (victim->is_whole)
		return arena_printf(arena, "%s (%zu pod%s)", victim->title, victim->pods,
		                    plural(victim->pods));
	return arena_printf(arena, "%zu pod%s of %s", victim->pods, plural(victim->pods),
	                    victim->title);
}

const char *victims_text(struct arena *arena, victim_list victims)
{
	string_list texts = {0};
	EACH_AT(victim, victims)
		PUSH(arena, texts, victim_text(arena, victim));
	return text_join(arena, texts, " and ", MOST_NAMED_VICTIMS);
}

bool victims_may_differ(victim_list victims)
{
	EACH_AT(victim, victims)
		if (victim->may_differ)
			return true;
	return false;
}
