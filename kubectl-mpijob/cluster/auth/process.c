#include "kubectl-mpijob/cluster/auth/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/map.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cluster/net/clock.h"

enum { MEBIBYTE = 1024 * 1024, READ_STEP = 4096, EXIT_POLL_MILLISECONDS = 2 };

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has none */

static bool is_program(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *process_find(struct arena *arena, const char *command)
{
	if (strchr(command, '/'))
		return access(command, F_OK) == 0 ? command : NULL;
	string_list folders = text_split(arena, text_or(getenv("PATH"), ""), ":");
	EACH(folder, folders) {
		const char *path = arena_printf(arena, "%s/%s", folder, command);
		if (*folder == '/' && is_program(path))
			return path;
	}
	return NULL;
}

static char **environment_with(struct arena *arena, string_list variables)
{
	string_list all = {0}, kept = {0};
	for (char **variable = environ; *variable; variable++)
		PUSH(arena, all, *variable);
	EACH(variable, variables)
		PUSH(arena, all, variable);
	struct map names = {0};
	while (all.count) {
		const char *variable = all.items[--all.count];
		void **seen = map_slot_bytes(arena, &names, variable, strcspn(variable, "="));
		if (!*seen)
			PUSH(arena, kept, variable);
		*seen = (void *)variable;
	}
	PUSH(arena, kept, NULL);
	return (char **)kept.items;
}

static int spawn(struct arena *arena, const struct process *process, const int ends[2], pid_t *pid)
{
	string_list words = {0};
	EACH(word, process->words)
		PUSH(arena, words, word);
	PUSH(arena, words, NULL);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	if (!process->shares_input)
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addclose(&actions, ends[0]);
	posix_spawn_file_actions_addclose(&actions, ends[1]);
	int error = posix_spawn(pid, words.items[0], &actions, NULL, (char **)words.items,
	                        environment_with(arena, process->variables));
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static bool read_to_end(int descriptor, double deadline, size_t limit, struct buffer *output)
{
	while (output->length <= limit) {
		double left = deadline - clock_now();
		if (left <= 0)
			return false;
		if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, (int)(left * 1000) + 1) <= 0)
			continue;
		char bytes[READ_STEP];
		ssize_t got = read(descriptor, bytes, sizeof(bytes));
		if (got <= 0)
			return true;
		buffer_add(output, bytes, (size_t)got);
	}
	return false;
}

static bool wait_until(pid_t pid, double deadline, int *status)
{
	while (waitpid(pid, status, WNOHANG) == 0) {
		if (clock_now() > deadline)
			return false;
		poll(NULL, 0, EXIT_POLL_MILLISECONDS);
	}
	return true;
}

/* Returns the problem, or NULL. */
static const char *collect(struct arena *arena, pid_t pid, int descriptor,
                           const struct process *process, struct buffer *output)
{
	double deadline = clock_now() + process->time_limit;
	int status = 0;
	if (!read_to_end(descriptor, deadline, process->output_limit, output) ||
	    !wait_until(pid, deadline, &status)) {
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
		return output->length > process->output_limit
		           ? arena_printf(arena, "printed more than %zu MiB",
		                          process->output_limit / MEBIBYTE)
		           : arena_printf(arena, "did not finish within %gs", process->time_limit);
	}
	if (WIFSIGNALED(status))
		return arena_printf(arena, "was ended by signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status))
		return arena_printf(arena, "exited with status %d", WEXITSTATUS(status));
	return NULL;
}

const char *process_run(struct arena *arena, const struct process *process, const char **problem)
{
	int ends[2] = {-1, -1};
	pid_t pid = 0;
	struct buffer output = {0};
	int error = pipe(ends) == 0 ? spawn(arena, process, ends, &pid) : errno;
	if (ends[1] >= 0)
		close(ends[1]);
	*problem = error ? arena_printf(arena, "could not be started: %s", strerror(error))
	                 : collect(arena, pid, ends[0], process, &output);
	if (ends[0] >= 0)
		close(ends[0]);
	const char *text = buffer_finish(&output, arena);
	return *problem ? NULL : text;
}
