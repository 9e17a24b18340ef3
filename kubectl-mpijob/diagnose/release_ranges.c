#include "kubectl-mpijob/diagnose/release_ranges.h"

#include "core/base/text.h"
#include "rules/volcano/dating.h"
#include "rules/volcano/switches.h"

release_range_list plausible_release_ranges(const struct question *question,
                                            const struct world *world)
{
	struct arena *arena = question->arena;
	version_list releases = volcano_plausible_releases(arena, world);
	release_range_list ranges = {0};
	EACH(release, releases) {
		if (!ranges.count ||
		    volcano_switches(ranges.items[ranges.count - 1].last) != volcano_switches(release))
			PUSH(arena, ranges, (struct release_range){.first = release, .question = *question});
		struct release_range *range = &ranges.items[ranges.count - 1];
		range->last = range->question.premises.releases.chosen[PROJECT_VOLCANO] = release;
		range->question.premises.guesses_volcano_release = true;
	}
	return ranges;
}

const char *release_ranges_text(struct arena *arena, release_range_list ranges,
                                const bool *included)
{
	string_list texts = {0};
	for (size_t i = 0; i < ranges.count; i++) {
		if (!included[i])
			continue;
		struct version first = ranges.items[i].first;
		while (i + 1 < ranges.count && included[i + 1])
			i++;
		struct version last = ranges.items[i].last;
		PUSH(arena, texts,
		     version_compare(first, last)
		         ? arena_printf(arena, "%s to %s", version_text(arena, first),
		                        version_text(arena, last))
		         : version_text(arena, first));
	}
	return text_join(arena, texts, " and ", texts.count);
}
