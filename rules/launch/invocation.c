#include "rules/launch/invocation.h"

#include "core/base/text.h"

/* A short option follows the long one that it stands for, after a "/". */
static const struct launcher_syntax {
	enum launcher launcher;
	const char *programs, *modules;
	const char *options, *switches; /* with a value, and with none */
} launchers[] = {
	{LAUNCHER_MPIRUN, "mpirun mpiexec orterun mpiexec.hydra", "", NULL, NULL},
	{LAUNCHER_TORCHRUN, "torchrun", "torch.distributed.run torch.distributed.launch",
     "nnodes nproc_per_node rdzv_backend rdzv_endpoint rdzv_id rdzv_conf max_restarts "
     "monitor_interval start_method role log_dir redirects/r tee/t local_ranks_filter node_rank "
     "master_addr master_port local_addr logs_specs",
     "standalone module/m no_python run_path use_env"},
	{LAUNCHER_DEEPSPEED, "deepspeed ds", "deepspeed.launcher.runner",
     "hostfile/H include/i exclude/e num_nodes min_elastic_nodes max_elastic_nodes num_gpus "
     "num_accelerators master_port master_addr node_rank launcher launcher_args "
     "enable_each_rank_log autotuning bind_core_list ssh_port venv_script log_level",
     "module no_python no_local_rank no_ssh no_ssh_check force_multi save_pid elastic_training "
     "bind_cores_to_rank quiet/q"},
	{LAUNCHER_OTHER, "horovodrun accelerate", "accelerate.commands.launch", NULL, NULL},
};

struct match {
	const char *name;
	bool takes_value, is_exact;
	size_t count;
};

static void offer_options(struct arena *arena, struct match *match, const char *typed, bool is_long,
                          const char *known, bool takes_value)
{
	string_list entries = text_split(arena, known, " ");
	EACH(entry, entries) {
		size_t length = strcspn(entry, "/");
		const char *name = arena_strndup(arena, entry, length);
		bool is_exact = text_equal(typed, is_long         ? name
		                                  : entry[length] ? entry + length + 1
		                                                  : NULL);
		if (!match->is_exact && (is_exact || (is_long && text_starts(name, typed))))
			*match = (struct match){name, takes_value, is_exact, is_exact ? 1 : match->count + 1};
	}
}

/* As Python's argparse does, takes any beginning of a long option that only one has. */
static struct match match_option(struct arena *arena, const struct launcher_syntax *syntax,
                                 const char *text)
{
	bool is_long = text[1] == '-';
	text += 1 + is_long;
	char *typed = arena_strndup(arena, text, strcspn(text, "="));
	for (char *dash = strchr(typed, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	struct match match = {0};
	offer_options(arena, &match, typed, is_long, syntax->options, true);
	offer_options(arena, &match, typed, is_long, syntax->switches, false);
	return match;
}

static void read_options(struct arena *arena, const struct launcher_syntax *syntax,
                         const struct word *at, const struct word *end,
                         struct invocation *invocation)
{
	for (; at < end && at->text[0] == '-'; at++) {
		struct match match = match_option(arena, syntax, at->text);
		const char *equals = strchr(at->text, '=');
		if (match.count != 1 && equals)
			continue;
		if (match.count != 1 || (match.takes_value && !equals && ++at == end))
			return;
		struct word value = *at;
		value.text = equals ? equals + 1 : value.text;
		PUSH(arena, invocation->options, (struct given_option){match.name, value});
	}
	/* A variable in the program's place may hold more options. */
	if (at < end && at->text[0] != '$')
		invocation->program = at;
}

/* The MODULE of `python -u -m MODULE`, or NULL. */
static const struct word *python_module(word_list words)
{
	if (!text_starts(program_name(words), "python"))
		return NULL;
	for (size_t i = 1; i + 1 < words.count && words.items[i].text[0] == '-'; i++)
		if (text_among(words.items[i].text, "-m -um"))
			return &words.items[i + 1];
	return NULL;
}

struct invocation invocation_read(struct arena *arena, word_list words)
{
	const struct word *module = python_module(words);
	const char *name = module ? module->text : program_name(words);
	for (size_t i = 0; i < ARRAY_SIZE(launchers) && !text_empty(name); i++) {
		const struct launcher_syntax *syntax = &launchers[i];
		if (!text_among(name, module ? syntax->modules : syntax->programs))
			continue;
		struct invocation invocation = {
			.launcher = syntax->launcher, .name = name, .command = module ? module : words.items};
		struct mpirun mpirun;
		if (syntax->options) {
			read_options(arena, syntax, invocation.command + 1, words.items + words.count,
			             &invocation);
		} else if (mpirun_parse(words, &mpirun)) {
			invocation.program = mpirun.program.items;
			invocation.mpirun = arena_copy(arena, &mpirun, sizeof(mpirun));
		}
		return invocation;
	}
	return (struct invocation){0};
}

const struct word *invocation_option(const struct invocation *invocation, const char *name)
{
	const struct word *value = NULL;
	EACH_AT(option, invocation->options)
		if (text_equal(option->name, name))
			value = &option->value;
	return value;
}
