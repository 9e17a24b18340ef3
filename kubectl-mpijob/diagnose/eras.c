#include "kubectl-mpijob/diagnose/eras.h"

#include "core/base/text.h"
#include "rules/volcano/dating.h"
#include "rules/volcano/switches.h"

era_list plausible_eras(const struct question *question, const struct world *world)
{
	struct arena *arena = question->arena;
	version_list releases = volcano_plausible_releases(arena, world);
	era_list eras = {0};
	EACH(release, releases) {
		if (!eras.count ||
		    volcano_switches(eras.items[eras.count - 1].last) != volcano_switches(release))
			PUSH(arena, eras, (struct era){.first = release, .question = *question});
		struct era *era = &eras.items[eras.count - 1];
		era->last = era->question.premises.releases.chosen[PROJECT_VOLCANO] = release;
		era->question.premises.guesses_volcano_release = true;
	}
	return eras;
}

const char *era_ranges_text(struct arena *arena, era_list eras, const bool *included)
{
	string_list ranges = {0};
	for (size_t i = 0; i < eras.count; i++) {
		if (!included[i])
			continue;
		struct version first = eras.items[i].first;
		while (i + 1 < eras.count && included[i + 1])
			i++;
		struct version last = eras.items[i].last;
		PUSH(arena, ranges,
		     version_compare(first, last)
		         ? arena_printf(arena, "%s to %s", version_text(arena, first),
		                        version_text(arena, last))
		         : version_text(arena, first));
	}
	return text_join(arena, ranges, " and ", ranges.count);
}
