#ifndef TESTS_CORE_TEST_H
#define TESTS_CORE_TEST_H

/* cmocka, an arena that lasts for the whole program, and trees from YAML. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
/* core/failure.h has a function of this name. */
#undef fail

#include <string.h>

#include "core/document/json.h"
#include "core/document/manifest.h"

static struct arena *const arena = &(struct arena){0};

static inline int release_arena(void **state)
{
	(void)state;
	arena_release(arena);
	return 0;
}

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, NULL, release_arena)
#define assert_json(node, expected) assert_string_equal(json_text(arena, node), expected)

static inline struct manifest parse(const char *text)
{
	return manifest_parse(arena, text, strlen(text));
}

static inline struct node *tree(const char *text)
{
	struct manifest manifest = parse(text);
	assert_int_equal(manifest.documents.count, 1);
	return manifest.documents.count ? manifest.documents.items[0] : node_new(arena, NODE_NULL);
}

#endif
