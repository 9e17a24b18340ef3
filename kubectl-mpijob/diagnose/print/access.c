#include "kubectl-mpijob/diagnose/print/access.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/objects/component.h"

static bool is_wanted(const struct snapshot *snapshot, gap_list gaps, enum kind kind)
{
	const char *why = snapshot->shelves[kind].why_unread;
	/* Later stages may want whatever else is forbidden, so one grant takes it all in. */
	if (text_equal(why, "forbidden"))
		return true;
	return !why && gaps_include(gaps, &(struct gap){.kind = kind});
}

static struct fix more_files(const struct question *question, const char *kinds)
{
	struct arena *arena = question->arena;
	struct fix fix = {.summary = "add what the files lack, with another --from", .actor = BY_OWNER};
	PUSH(arena, fix.commands, arena_printf(arena, "kubectl get -A -o json %s > more.json", kinds));
	return fix;
}

static const char *comma_separated(struct arena *arena, string_list words)
{
	const char *text = "";
	EACH(word, words)
		text = arena_printf(arena, "%s%s%s", text, *text ? "," : "", word);
	return text;
}

static void grant(const struct question *question, struct fix *fix, const char *role,
                  const char *rule)
{
	PUSH(question->arena, fix->commands,
	     arena_printf(question->arena, "%s create clusterrole %s %s", question->kubectl, role,
	                  rule));
	PUSH(question->arena, fix->commands,
	     arena_printf(question->arena,
	                  "%s create clusterrolebinding %s --clusterrole %s --user USER",
	                  question->kubectl, role, role));
}

struct fix access_fix(const struct question *question, gap_list gaps)
{
	struct arena *arena = question->arena;
	const struct snapshot *snapshot = question->snapshot;
	string_list kinds = {0};
	bool lacks_a_kind = false;
	EACH_AT(gap, gaps)
		lacks_a_kind = lacks_a_kind ||
		               (gap->kind != KIND_COUNT && !snapshot_covers(snapshot, gap->kind, NULL));
	for (enum kind kind = 0; lacks_a_kind && kind < KIND_COUNT; kind++)
		if (is_wanted(snapshot, gaps, kind) && (kind != KIND_CONFIG_MAP || snapshot->assembled))
			PUSH(arena, kinds, kind_resource(arena, kind));
	if (snapshot->assembled && kinds.count)
		return more_files(question, comma_separated(arena, kinds));
	struct fix fix = {.actor = BY_ADMINISTRATOR};
	const char *flags = "--verb get,list";
	EACH(resource, kinds)
		flags = arena_printf(arena, "%s --resource %s", flags, resource);
	if (kinds.count)
		grant(question, &fix, "mpijob-read", flags);
	const struct deployment *scheduler =
		component_deployment(snapshot, COMPONENT_VOLCANO_SCHEDULER);
	if (lacks_a_kind && gaps_include(gaps, &(struct gap){.kind = KIND_CONFIG_MAP}))
		grant(question, &fix, "mpijob-config",
		      arena_printf(arena, "--verb get --resource configmaps --resource-name %s",
		                   shell_word(arena, text_or(scheduler ? scheduler->config_map : NULL,
		                                             "volcano-scheduler-configmap"))));
	fix.summary =
		fix.commands.count ? "grant this read-only access, with the user's name for USER" : NULL;
	return fix;
}
