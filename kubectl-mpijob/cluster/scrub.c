#include "kubectl-mpijob/cluster/scrub.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#define SECRET_WORD \
	"(?:password|passwd|token|secret|signature|credential|(?:api|access|private)[_-]?key|keydata)"

/* In each branch, what follows \K is replaced. */
static const char PATTERN[] =
	/* the user and password of a URL */
	"://\\K[^/\\s@]++(?=@)"
	/* token=... */
	"|" SECRET_WORD "\\w{0,20}=\"?\\K[^\\s&\",;]++"
	/* a line of YAML */
	"|^[ \\t-]++[\\w.]{0,60}" SECRET_WORD ": ++\\K[^\\r\\n]++"
	"|\\b(?:Bearer|Basic) \\K[\\w.+/=-]{16,}+"
	/* a JWT */
	"|\\beyJ[\\w-]{10,}+\\.[\\w.-]++"
	/* the pod that the API server quotes whole when it refuses a change */
	"|(?:Pod(?:Template)?Spec(?=\\{)|\"containers\":|-----BEGIN )\\K[\\s\\S]++";

const char *scrub(struct arena *arena, const char *text)
{
	static pcre2_code *code;
	if (!code)
		code = pcre2_compile((PCRE2_SPTR)PATTERN, PCRE2_ZERO_TERMINATED,
		                     PCRE2_CASELESS | PCRE2_MULTILINE, &(int){0}, &(PCRE2_SIZE){0}, NULL);
	/* The worst case is "://a@" over and over, which grows from 5 bytes to 12. */
	PCRE2_SIZE size = strlen(text) * 3 + 1;
	char *scrubbed = arena_alloc(arena, size);
	int replaced = pcre2_substitute(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
	                                PCRE2_SUBSTITUTE_GLOBAL, NULL, NULL, (PCRE2_SPTR)REDACTED,
	                                PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)scrubbed, &size);
	return replaced < 0 ? REDACTED : scrubbed;
}
