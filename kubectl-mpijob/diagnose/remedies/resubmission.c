#include "kubectl-mpijob/diagnose/remedies/resubmission.h"

#include <string.h>

#include "core/base/escape.h"
#include "kubectl-mpijob/diagnose/findings/edit.h"
#include "kubectl-mpijob/diagnose/findings/findings.h"

/* The job still has its name during the dry run, and rules on names go by their length. */
static const char *stand_in_name(struct arena *arena, const char *name)
{
	char *other = arena_strdup(arena, name);
	size_t length = strlen(other);
	if (length)
		other[length - 1] = other[length - 1] == 'z' ? 'q' : 'z';
	return other;
}

/*
 * The steps are joined by &&, since a shell goes on to the next pasted line after a failure. The
 * folder is new each time, so that a second try cannot overwrite the only copy. Deleting in the
 * foreground waits for the old pods and launcher, which a controller would take for a stranger's.
 */
const char *resubmission_command(const struct question *question, const struct object *job,
                                 const char *patch_flags)
{
	struct arena *arena = question->arena;
	const char *kubectl = question->kubectl, *wanted = *patch_flags ? "new" : "old";
	const char *renaming = arena_printf(arena, "{\"metadata\":{\"name\":%s}}",
	                                    json_quoted(arena, stand_in_name(arena, job->name)));
	struct buffer out = {0};
	buffer_printf(&out, "d=$(mktemp -d job-copy.XXXXXX) && %s -o json >$d/old.json",
	              command_on(question, "get", job));
	if (*patch_flags)
		buffer_printf(&out, " && kubectl patch --local -f $d/old.json -o json %s >$d/new.json",
		              patch_flags);
	buffer_printf(&out,
	              " && kubectl patch --local -f $d/%s.json -o json --type merge -p %s"
	              " | %s create --dry-run=server -f -",
	              wanted, shell_word(arena, renaming), kubectl);
	buffer_printf(&out, " && %s delete -f $d/old.json --cascade=foreground", kubectl);
	buffer_printf(&out, " && %s create -f $d/%s.json", kubectl, wanted);
	return buffer_finish(&out, arena);
}
