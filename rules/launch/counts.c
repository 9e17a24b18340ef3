#include "rules/launch/counts.h"

#include "core/base/text.h"
#include "rules/operator/training.h"

static struct count count_of(struct arena *arena, const char *source, const struct node *node,
                             const char *text)
{
	struct count count = {.source = source, .node = node, .text = text};
	if (!text || !*text)
		return (struct count){.source = source};
	const char *colon = strchr(text, ':');
	int64_t least, most;
	if (text_to_integer(arena_strndup(arena, text, strcspn(text, ":")), &least) &&
	    text_to_integer(colon ? colon + 1 : text, &most) && LESSER(least, most) >= 0 &&
	    GREATER(least, most) <= INT32_MAX) {
		count.least = least;
		count.most = most;
		count.is_numeric = true;
	}
	return count;
}

/* The value as the launcher sees it. A script may change a variable before it is read. */
static struct count from_variable(struct review *review, const struct start *start,
                                  const char *name)
{
	if (command_mentions(start->container, arena_printf(review->arena, "%s=", name)))
		return (struct count){.source = name};
	struct given_variable given = given_variable(review, name);
	if (given.value) {
		struct count count =
			count_of(review->arena, given.node ? given.node->key : name, given.node, given.value);
		count.is_implied = true;
		return count;
	}
	const struct node *variable = container_variable(start->container, name);
	const struct node *value = node_get(variable, "value");
	return variable ? count_of(review->arena, name, value, node_string(value)) : (struct count){0};
}

/* The NAME of a word that is only $(NAME), ${NAME} or $NAME; else NULL. */
static const char *variable_name(struct arena *arena, const char *text)
{
	if (*text++ != '$')
		return NULL;
	const char *close = *text == '(' ? ")" : *text == '{' ? "}" : "";
	text += strlen(close);
	size_t length = variable_name_length(text);
	return length && text_equal(text + length, close) ? arena_strndup(arena, text, length) : NULL;
}

static struct count from_option(struct review *review, const struct start *start, const char *name)
{
	const struct word *word = invocation_option(&start->invocation, name);
	if (!word)
		return (struct count){0};
	const char *source = arena_printf(review->arena, "--%s", name), *text = word->text;
	if (word->is_variable) {
		const char *variable = variable_name(review->arena, text);
		text = variable ? from_variable(review, start, variable).text : NULL;
	}
	return count_of(review->arena, source, word->node, text);
}

static struct count torchrun_count(struct review *review, const struct start *start,
                                   const char *option, const char *variable)
{
	struct count count = from_option(review, start, option);
	bool hides_options = start->invocation.command && !start->invocation.program;
	return count.source || hides_options || start->mpirun ? count
	                                                      : from_variable(review, start, variable);
}

static void read_torchrun_counts(struct review *review, struct start *start)
{
	start->nodes = torchrun_count(review, start, "nnodes", "PET_NNODES");
	start->processes = torchrun_count(review, start, "nproc_per_node", "PET_NPROC_PER_NODE");
	const struct word *alone = invocation_option(&start->invocation, "standalone");
	if (alone) {
		start->nodes = count_of(review->arena, "--standalone", alone->node, "1");
	} else if (!start->nodes.source && start->invocation.program && start->runs_first &&
	           !node_get(start->container, "envFrom")) {
		start->nodes = count_of(review->arena, "--nnodes", start->invocation.command->node, "1");
		start->nodes.is_implied = true;
	}
}

static void read_deepspeed_counts(struct review *review, struct start *start)
{
	start->nodes = from_option(review, start, "num_nodes");
	start->processes = from_option(review, start, "num_gpus");
	if (!start->processes.source)
		start->processes = from_option(review, start, "num_accelerators");
}

static struct start start_of(struct review *review, word_list words)
{
	struct start start = {.invocation = invocation_read(review->arena, words)};
	const struct mpirun *mpirun = start.invocation.mpirun;
	if (!mpirun)
		return start;
	struct invocation inner = invocation_read(review->arena, mpirun->program);
	if (inner.launcher == LAUNCHER_TORCHRUN)
		start = (struct start){.invocation = inner, .mpirun = mpirun};
	return start;
}

/* A script or an entrypoint may run torchrun, for which alone a spec's counts are meant. */
static bool may_run_unseen(const struct review *review, const struct node *container,
                           command_list commands)
{
	const struct replica_layout *layout = job_layout(review->job);
	bool is_withheld =
		commands.count && text_equal(program_name(commands.items[0].words), REDACTED);
	return training_kind(review->job)->variable && !is_withheld &&
	       text_equal(node_text(container, "name"), layout->container) &&
	       !command_mentions(container, "torchrun") &&
	       !command_mentions(container, "torch.distributed");
}

void find_starts(struct review *review, const struct role *role, const struct node *container,
                 command_list commands, start_list *starts)
{
	size_t before = starts->count, launchers = 0;
	EACH_AT(command, commands) {
		struct start start = start_of(review, command->words);
		enum launcher launcher = start.invocation.launcher;
		launchers += launcher != LAUNCHER_NONE;
		if (command->is_conditional ||
		    (launcher != LAUNCHER_TORCHRUN && launcher != LAUNCHER_DEEPSPEED))
			continue;
		start.role = role;
		start.container = container;
		start.runs_first = command == commands.items;
		if (launcher == LAUNCHER_TORCHRUN)
			read_torchrun_counts(review, &start);
		else
			read_deepspeed_counts(review, &start);
		PUSH(review->arena, *starts, start);
	}
	if (!launchers && may_run_unseen(review, container, commands)) {
		struct start start = {.role = role,
		                      .container = container,
		                      .invocation = {.launcher = LAUNCHER_TORCHRUN, .name = "torchrun"}};
		read_torchrun_counts(review, &start);
		PUSH(review->arena, *starts, start);
	}
	if (launchers < 2 && starts->count > before)
		starts->items[before].is_only = true;
}
