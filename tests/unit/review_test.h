#ifndef TESTS_REVIEW_TEST_H
#define TESTS_REVIEW_TEST_H

/* Runs one family of rules on YAML whose last document is the job. */

#include "tests/unit/core_test.h"

#include "core/base/text.h"
#include "rules/catalog/catalog.h"

/* "id:severity" of each finding, with spaces between. */
static inline const char *findings_of(void (*check)(struct review *), const char *yaml)
{
	struct manifest manifest = parse(yaml);
	struct snapshot *known = snapshot_new(arena);
	const struct node *job = NULL;
	EACH(document, manifest.documents) {
		if (job)
			snapshot_add(known, job, arena);
		job = document;
	}
	struct setting setting = {.known = known};
	struct review review = review_begin(arena, &setting, job);
	assert_non_null(review.job);
	check(&review);
	const char *all = "";
	EACH(finding, review.findings) {
		assert_non_null(finding->hint);
		all = arena_printf(arena, "%s%s%s:%s", all, *all ? " " : "", finding->rule->id,
		                   severity_name(finding->severity));
	}
	return all;
}

#endif
