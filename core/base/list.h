#ifndef CORE_BASE_LIST_H
#define CORE_BASE_LIST_H

#include "core/base/memory.h"

/* A growable array in an arena. Zeroed is empty. Pushing may move the items. */
#define LIST(type) \
	struct { \
		type *items; \
		size_t count, capacity; \
	}

/* Makes room for one more item, and returns where the items now are. */
void *list_grow(struct arena *arena, const void *items, size_t count, size_t *capacity,
                size_t item_size) __attribute__((returns_nonnull));

#define PUSH(arena, list, ...) \
	((list).items = list_grow(arena, (list).items, (list).count, &(list).capacity, \
	                          sizeof(__typeof__(*(list).items))), \
	 (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Loops over anything with `items` and `count`: by value, for lists of pointers and numbers. */
#define EACH(name, list) \
	for (__typeof__(((void)0, *(list).items)) *name##_at = (void *)(list).items, (name); \
	     name##_at && name##_at < (list).items + (list).count && ((name) = *name##_at, 1); \
	     name##_at++)

/* The same by address, for lists of structs. */
#define EACH_AT(name, list) \
	for (__typeof__(*(list).items) *(name) = (list).items; \
	     (name) && (name) < (list).items + (list).count; (name)++)

/* qsort that accepts an empty list. */
#define SORT(list, compare) \
	list_sort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare)
void list_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *));

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

typedef LIST(const char *) string_list;

#endif
