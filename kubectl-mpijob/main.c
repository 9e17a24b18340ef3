#include <errno.h>
#include <signal.h>
#include <string.h>

#include "core/base/terminal.h"
#include "core/base/text.h"
#include "kubectl-mpijob/usage/completion.h"
#include "kubectl-mpijob/usage/help.h"

static enum exit_status run(struct arena *arena, string_list words, struct failure *failure)
{
	struct arguments arguments = {0};
	const struct command *command = command_parse(arena, words, &arguments, failure);
	if (!command)
		return EXIT_TROUBLE;
	if (!option_is_on(&arguments, "help"))
		return command->run(arena, &arguments, failure);
	print_command_help(arena, command);
	return EXIT_FINE;
}

static volatile sig_atomic_t reader_has_left;

static void note_failed_write(int number)
{
	reader_has_left |= number == SIGPIPE;
}

/* An answer that was cut short must not pass for a whole one, unless head or a pager cut it. */
static bool finish_output(struct failure *failure)
{
	bool flushed = fflush(stdout) == 0;
	if ((flushed && !ferror(stdout)) || reader_has_left || errno == EPIPE)
		return true;
	fail(failure, "cannot write to standard output%s%s", flushed ? "" : ": ",
	     flushed ? "" : strerror(errno));
	return fail_hint(failure, "the output is incomplete; check the free space where it goes");
}

int main(int argc, char **argv)
{
	/* These would end us in mid-write. They are caught, since a child inherits what is ignored. */
	signal(SIGPIPE, note_failed_write);
	signal(SIGXFSZ, note_failed_write);
	struct arena arena = {0};
	struct failure failure = {0};
	string_list words = {0};
	for (int i = 1; i < argc; i++)
		PUSH(&arena, words, argv[i]);

	enum exit_status status = EXIT_FINE;
	if (text_ends(argv[0], "kubectl_complete-mpijob"))
		print_completions(&arena, words);
	else
		status = run(&arena, words, &failure);
	struct failure unwritten;
	bool written = finish_output(&unwritten);
	if (status == EXIT_TROUBLE || !written)
		print_failure(status == EXIT_TROUBLE ? &failure : &unwritten);
	arena_release(&arena);
	return (int)(written ? status : EXIT_TROUBLE);
}
