#include <pthread.h>

#include "rules/schema/table.h"

#ifdef __APPLE__
#define READ_ONLY_SECTION "__TEXT,__const"
#else
#define READ_ONLY_SECTION ".rodata"
#endif

/* The assembler includes the files, so the build needs no generated source. */
__asm__(".pushsection " READ_ONLY_SECTION "\n"
        ".globl builtin_table_text\n"
        "builtin_table_text:\n"
        ".incbin \"rules/tables/metadata.txt\"\n"
        ".incbin \"rules/tables/fields.txt\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char table_text[] __asm__("builtin_table_text") __attribute__((visibility("hidden")));

/* These last as long as the process. */
static struct arena arena;
static const struct tables *tables;

static void load(void)
{
	tables = tables_load(&arena, NULL, table_text);
}

const struct tables *builtin_tables(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	return tables;
}
