#include "lint/files/held.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 * 1024 * 1024, ROOM = 8 * HUGE_PAGE, FILES_PER_HUGE_PAGE = 1000 };

void held_begin(struct held_texts *held, size_t files)
{
	held->bytes = aligned_alloc(HUGE_PAGE, ROOM);
#ifdef MADV_HUGEPAGE
	/* Faulting in small pages costs a quarter as much as reading the files. */
	if (held->bytes && files >= FILES_PER_HUGE_PAGE)
		madvise(held->bytes, ROOM, MADV_HUGEPAGE);
#else
	(void)files;
#endif
}

struct text_range held_copy(struct held_texts *held, struct text_range text)
{
	size_t offset = atomic_fetch_add(&held->offered, text.length + 1);
	if (!held->bytes || offset + text.length >= ROOM)
		return (struct text_range){0};
	char *copy = memcpy(held->bytes + offset, text.bytes, text.length);
	copy[text.length] = '\0';
	return (struct text_range){copy, text.length};
}

void held_release(struct held_texts *held)
{
	free(held->bytes);
}
