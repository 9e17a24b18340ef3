#ifndef CORE_BASE_MEMORY_H
#define CORE_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
/* For what shrinks to nearly nothing once an argument is a literal. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For the hottest functions: what they call is inlined, however large the program is. */
#define FLATTENED __attribute__((flatten))
/* The compiler moves the code that leads to such a call out of the common path. */
#define RARELY_CALLED __attribute__((cold))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* These exit with status 2 when memory runs out, so they never return NULL. */
void *xcalloc(size_t count, size_t size);
void *xrealloc(void *pointer, size_t size);

/* Many allocations freed at once. A zeroed arena is ready to use; it belongs to one thread. */
struct arena {
	struct arena_block *blocks;
	char *next, *end;
};

/* Zeroed memory, aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Frees the contents and keeps one block for reuse. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);

#define NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

#endif
