#include "kubectl-mpijob/cluster/files/scrub.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#define SECRET_NAME \
	"(?:pass(?:word|wd|phrase)?|pwd|token|secret|sig|signature|credentials?|cookie|auth" \
	"|(?:api|access|account|private|secret|client|license)[_.-]?key(?:[_-]?(?:id|data))?)"
/* A quote may be escaped, since messages quote each other. */
#define QUOTE "\\\\*+[\"']"
#define VALUE \
	"(?:\\\\++\"\\K.*?(?=\\\\+\"|$)|\"\\K(?:[^\"\\\\]|\\\\.)++|'\\K[^']++" \
	"|\\K[^\\s\"'](?:\\S*[^\\s\"',;)}\\]])?)"
/* As in "spec.volumes[0].secret: Forbidden". */
#define NO_FIELD_ERROR "(?!(?-i:[A-Z][a-z]+ value|Forbidden|Not found|Too long))"

/* In each branch, what follows \K is replaced. */
#define ADDRESS \
	"://\\K[^\\s\"']{1,512}(?=@(?!sha\\d+:))" \
	"|(?<![\\w.%+/:-])[\\w.%+-]++:(?!//)[^\\s\"']{1,512}(?=@(?!sha\\d+:))" \
	"|(?<=[\\w/])\\?\\K[\\w.%-]++=[^\\s\"']*+"

static const char MESSAGE[] = ADDRESS
	/* a part of a pod, which the API server quotes whole when it refuses a change, or a PEM file */
	"|(?:(?:Pod(?:Template)?Spec|Container|EnvVar)(?=\\{)|-----BEGIN "
	"|\\b(?:containers|env|command|args)(?:" QUOTE ")?: ?(?=\\[))\\K[\\s\\S]++"
	/* an Authorization header */
	"|\\bAuthorization(?:" QUOTE ")?[:=] *+(?:" QUOTE ")?(?:\\w++ )?\\K[^\\s\"']++"
	"|(?-i:\\bBearer \\K[\\w.+/=~-]++|\\bBasic \\K[\\w+/=]{12,}+)"
	/* password: X, "password":"X", token=X, password "X" */
	"|" SECRET_NAME "(?:" QUOTE ")?(?: *+=>?|:) *+" NO_FIELD_ERROR VALUE
	"|(?:password|token)(?: is)? (?=" QUOTE ")" VALUE
	/* --token X, -u user:X */
	"|(?<![\\w-])--?(?:[\\w-]{0,40}(?:" SECRET_NAME "|key)|p)(?:=|[\"', ]++)" VALUE
	"|(?<![\\w-])(?:-u|--user) [^\\s:]++:" VALUE
	/* the value of a variable, whatever its name */
	"|(?-i:(?<![\\w./-])[A-Z][A-Z0-9_]++)=" VALUE "|(?<!\\w )\\bvalue(?:" QUOTE
	")?: *+" NO_FIELD_ERROR VALUE "|(?:\\.value|(?:command|args)\\[\\d+\\]): Invalid value: " VALUE
	/* a JWT, a key with a well-known prefix, and long random text */
	"|(?-i:\\b(?:eyJ[\\w-]{10,}+\\.[\\w.-]++|(?:gh[pousr]_|hf_|sk-|glpat-|xox[a-z]-|AKIA)[\\w-]{16,"
	"}+)"
	"|(?<![\\w+-])(?=[\\w+-]*[A-Z])(?=[\\w+-]*[a-z])(?=[\\w+-]*\\d)[\\w+-]{24,}+=*+"
	"|(?<![\\w:-])[0-9a-f]{32,}+\\b)";

static pcre2_code *compile(const char *pattern)
{
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_CASELESS,
	                                 &(int){0}, &(PCRE2_SIZE){0}, NULL);
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	return code;
}

static const char *replace_matches(struct arena *arena, const pcre2_code *code, const char *text)
{
	/* At worst, every other character becomes REDACTED. */
	PCRE2_SIZE size = (strlen(text) / 2 + 1) * sizeof(REDACTED);
	char *scrubbed = arena_alloc(arena, size);
	int replaced = pcre2_substitute(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
	                                PCRE2_SUBSTITUTE_GLOBAL, NULL, NULL, (PCRE2_SPTR)REDACTED,
	                                PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)scrubbed, &size);
	return replaced < 0 ? REDACTED : scrubbed;
}

const char *scrub_message(struct arena *arena, const char *text)
{
	static pcre2_code *code;
	if (!*text)
		return text;
	code = code ? code : compile(MESSAGE);
	return replace_matches(arena, code, text);
}

/* Open MPI quotes an option after "Value:", and Hydra signs its lines "[proxy:0:1@HOST]". */
static size_t harmless_start(const char *line)
{
	if (text_starts(line, "Value:"))
		return strlen("Value:");
	if (!text_starts(line, "[proxy:") && !text_starts(line, "[bstrap:"))
		return 0;
	size_t name = strcspn(line, ":"), end = name + strspn(line + name, ":0123456789");
	return line[end] == '@' ? end : 0;
}

const char *scrub_log_line(struct arena *arena, const char *text)
{
	size_t kept = harmless_start(text);
	return arena_printf(arena, "%.*s%s", (int)kept, text, scrub_message(arena, text + kept));
}

const char *scrub_name(struct arena *arena, const char *text)
{
	static pcre2_code *code;
	if (strpbrk(text, " \"=&"))
		return scrub_message(arena, text);
	if (!strpbrk(text, "@?"))
		return text;
	code = code ? code : compile(ADDRESS);
	return replace_matches(arena, code, text);
}
