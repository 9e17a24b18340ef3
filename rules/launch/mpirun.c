#include "rules/launch/mpirun.h"

#include <string.h>
#include <strings.h>

#include "core/base/text.h"

enum dialect { ANY, OPEN_MPI, HYDRA };

enum meaning {
	HARMLESS,
	COUNT,
	PER_HOST,
	ONE_PER_HOST,
	PER_SOCKET,
	HOSTS,
	MAP_BY,
	OWN_MAPPING,
	OVERSUBSCRIBE,
	ALLOW_ROOT,
	PARAMETER,
	TRANSPORT,
	ASSIGNMENT, /* NAME VALUE, or NAME=VALUE as one word */
};

/* Each option takes one dash or two. An option is of one dialect only if the other is sure to lack
 * it. */
static const struct mpirun_option {
	const char *names;
	size_t values;
	enum dialect dialect;
	enum meaning meaning;
} OPTIONS[] = {
	{"x", 1, OPEN_MPI, HARMLESS},
	{"np n c", 1, ANY, COUNT},
	{"mca gmca prtemca pmixmca", 2, OPEN_MPI, PARAMETER},
	{"allow-run-as-root", 0, OPEN_MPI, ALLOW_ROOT},
	{"oversubscribe", 0, OPEN_MPI, OVERSUBSCRIBE},
	{"map-by mapby", 1, ANY, MAP_BY},
	{"N npernode", 1, ANY, PER_HOST},
	{"ppn perhost", 1, HYDRA, PER_HOST},
	{"H host hosts f hostfile machinefile default-hostfile rankfile rf", 1, ANY, HOSTS},
	{"pernode", 0, ANY, ONE_PER_HOST},
	{"npersocket", 1, ANY, PER_SOCKET},
	{"cpus-per-proc cpus-per-rank", 1, ANY, OWN_MAPPING},
	{"bynode rr", 0, ANY, OWN_MAPPING},
	{"launcher launcher-exec bootstrap bootstrap-exec bootstrap-exec-args launch-agent", 1, ANY,
     TRANSPORT},
	{"genv", 2, HYDRA, ASSIGNMENT},
	{"env", 2, ANY, ASSIGNMENT},
	{"genvall envall genvnone envnone", 0, HYDRA, HARMLESS},
	{"genvlist envlist", 1, HYDRA, HARMLESS},
	{"tag-output timestamp-output", 0, OPEN_MPI, HARMLESS},
	{"bind-to rank-by wdir wd path prefix timeout output-filename output display iface stdin "
     "cpu-set cpu-list",
     1, ANY, HARMLESS},
	{"v verbose q quiet l prepend-rank print-rank-map report-bindings display-map "
     "display-allocation merge-stderr-to-stdout use-hwthread-cpus nooversubscribe nolocal "
     "noprefix enable-recovery",
     0, ANY, HARMLESS},
};

enum { LONGEST_OPTION = 32 };

/* Zero unless the text is a plain number that a rank count could be. */
static int64_t count_in(const char *text)
{
	int64_t count;
	return text_to_integer(text, &count) && count > 0 && count <= INT32_MAX ? count : 0;
}

void mpirun_apply_parameter(struct mpirun *mpirun, const char *name)
{
	bool is_mapping = text_starts(name, "rmaps") || text_starts(name, "ras");
	mpirun->may_oversubscribe |= is_mapping;
	mpirun->maps_ranks |= is_mapping;
	mpirun->names_hosts |= text_contains(name, "hostfile") || text_contains(name, "rankfile") ||
	                       text_contains(name, "slots") || text_contains(name, "dash_host") ||
	                       text_contains(name, "param_files");
	mpirun->chooses_transport |= text_starts(name, "plm") || text_contains(name, "rsh_agent");
}

/* Open MPI takes any beginning of a policy or a modifier, in either case. */
static bool abbreviates(const char *field, const char *word)
{
	size_t length = strcspn(field, ":,=");
	return length && strncasecmp(field, word, LESSER(length, strlen(word))) == 0;
}

static const char *next_field(const char *field)
{
	field += strcspn(field, ":,");
	return field + (*field != '\0');
}

/* The "4:node" of "ppr:4:node". */
static void apply_pattern(struct mpirun *mpirun, const struct word *word, const char *pattern)
{
	char number[LONGEST_OPTION] = {0};
	memcpy(number, pattern, LESSER(strcspn(pattern, ":"), sizeof(number) - 1));
	const char *unit = next_field(pattern);
	if (abbreviates(unit, "node")) {
		mpirun->ranks_per_host = count_in(number);
		mpirun->abbreviates_node = !text_starts(unit, "node");
	} else if (text_starts(unit, "socket") || text_starts(unit, "package")) {
		mpirun->ranks_per_socket = count_in(number);
	}
	mpirun->per_host_word = word;
}

static void apply_map_by(struct mpirun *mpirun, const struct word *word, const char *policy)
{
	bool is_by_slot = *policy == ':' || abbreviates(policy, "slot");
	if (abbreviates(policy, "ppr"))
		apply_pattern(mpirun, word, next_field(policy));
	for (const char *modifier = next_field(policy); *modifier; modifier = next_field(modifier)) {
		mpirun->may_oversubscribe |= abbreviates(modifier, "oversubscribe");
		mpirun->maps_ranks |= abbreviates(modifier, "pe") || abbreviates(modifier, "span");
	}
	mpirun->may_oversubscribe |= word->is_variable;
	mpirun->names_hosts |= strcasestr(policy, "file") || abbreviates(policy, "rankfile") ||
	                       (!is_by_slot && abbreviates(policy, "seq"));
	mpirun->maps_ranks |= !is_by_slot;
}

struct parser {
	struct mpirun *mpirun;
	const struct word *at, *end;
	int64_t count; /* of the program being read */
};

static void apply_option(struct parser *parser, enum meaning meaning, const struct word *word,
                         const char *value)
{
	struct mpirun *mpirun = parser->mpirun;
	if (meaning == COUNT) {
		parser->count = count_in(value);
		mpirun->ranks_word = mpirun->ranks_word ? mpirun->ranks_word : word;
	} else if (meaning == PER_HOST || meaning == ONE_PER_HOST) {
		mpirun->ranks_per_host = meaning == PER_HOST ? count_in(value) : 1;
		mpirun->per_host_word = word;
	} else if (meaning == PER_SOCKET) {
		mpirun->ranks_per_socket = count_in(value);
		mpirun->per_host_word = word;
	} else if (meaning == MAP_BY) {
		apply_map_by(mpirun, word, value);
	} else if (meaning == PARAMETER) {
		mpirun_apply_parameter(mpirun, value);
		mpirun->may_oversubscribe |= word->is_variable;
	}
	mpirun->names_hosts |= meaning == HOSTS;
	mpirun->maps_ranks |= mpirun->per_host_word || meaning == OWN_MAPPING;
	mpirun->may_oversubscribe |= meaning == OVERSUBSCRIBE;
	mpirun->allows_root |= meaning == ALLOW_ROOT;
	mpirun->chooses_transport |= meaning == TRANSPORT;
}

static const struct mpirun_option *find_option(const char *text)
{
	const char *start = text + 1 + (text[1] == '-');
	size_t length = strcspn(start, "=");
	char name[LONGEST_OPTION] = {0};
	if (length >= sizeof(name))
		return NULL;
	memcpy(name, start, length);
	for (size_t i = 0; i < ARRAY_SIZE(OPTIONS); i++)
		if (text_among(name, OPTIONS[i].names))
			return &OPTIONS[i];
	return NULL;
}

static bool read_option(struct parser *parser)
{
	const struct word *word = parser->at++;
	const struct mpirun_option *option = find_option(word->text);
	const char *equals = strchr(word->text, '=');
	if (!option || (equals && option->values != 1))
		return false;
	struct mpirun *mpirun = parser->mpirun;
	if (option->dialect == OPEN_MPI && !mpirun->open_mpi_option)
		mpirun->open_mpi_option = word;
	if (option->dialect == HYDRA && !mpirun->hydra_option)
		mpirun->hydra_option = word;
	size_t left = (size_t)(parser->end - parser->at), values = equals ? 0 : option->values;
	if (option->meaning == ASSIGNMENT && left && strchr(parser->at->text, '='))
		values = 1;
	if (values > left)
		return false;
	if (values)
		apply_option(parser, option->meaning, parser->at, parser->at->text);
	else
		apply_option(parser, option->meaning, word, equals ? equals + 1 : "");
	parser->at += values;
	return true;
}

/* Options, a program and its arguments, up to a ":" or the end. */
static bool read_program(struct parser *parser)
{
	parser->count = 0;
	while (parser->at < parser->end && parser->at->text[0] == '-')
		if (!read_option(parser))
			return false;
	/* A variable in the program's place may hold more options. */
	if (parser->at == parser->end || parser->at->text[0] == '$' ||
	    text_equal(parser->at->text, ":"))
		return false;
	if (!parser->mpirun->program.count)
		parser->mpirun->program = (word_list){.items = (struct word *)parser->at,
		                                      .count = (size_t)(parser->end - parser->at)};
	while (parser->at < parser->end && !text_equal(parser->at->text, ":"))
		parser->at++;
	return true;
}

bool mpirun_parse(word_list words, struct mpirun *mpirun)
{
	*mpirun = (struct mpirun){0};
	if (!text_among(program_name(words), "mpirun mpiexec orterun mpiexec.hydra"))
		return false;
	mpirun->command = words.items;
	struct parser parser = {mpirun, words.items, words.items + words.count, 0};
	bool counted = true;
	while (parser.at < parser.end) {
		parser.at++;
		if (!read_program(&parser))
			return false;
		mpirun->programs++;
		counted = counted && parser.count > 0;
		mpirun->ranks = counted ? mpirun->ranks + parser.count : 0;
	}
	return true;
}
