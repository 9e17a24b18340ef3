#include "core/json.h"
#include "core/manifest.h"
#include "core/terminal.h"
#include "core/text.h"
#include "kubectl-mpijob/command.h"
#include "rules/catalog.h"
#include "rules/schema/rules.h"

static const struct option options[] = {
	{"output", 'o', "FORMAT", "print findings in this format", "text json"},
	{"gang-scheduler", 0, "NAME", "what the operator's gang scheduling flag names",
     "volcano scheduler-plugins none"},
	RELEASE_OPTION,
	{0},
};
static const struct option_group groups[] = {{"Flags", options}, {0}};

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	struct snapshot *known = snapshot_new(arena);
	struct setting setting = {.known = known};
	const char *gang = option_value(arguments, "gang-scheduler");
	if (gang)
		setting.gang_scheduler = *gang == 'v'   ? GANG_VOLCANO
		                         : *gang == 's' ? GANG_COSCHEDULING
		                                        : GANG_OFF;
	if (!read_release_flags(arena, arguments, &setting.releases, failure))
		return EXIT_TROUBLE;
	struct manifest *manifests = NEW_ARRAY(arena, struct manifest, arguments->operands.count);
	for (size_t i = 0; i < arguments->operands.count; i++) {
		if (!manifest_load(arena, arguments->operands.items[i], &manifests[i], failure))
			return EXIT_TROUBLE;
		EACH(root, manifests[i].objects)
			if (!kind_is_job(kind_of(root)))
				snapshot_add(known, root, arena);
	}
	struct node *document = node_new(arena, NODE_MAP);
	struct node *findings = node_add(document, "findings", node_new(arena, NODE_LIST));
	bool json = text_equal(option_value(arguments, "output"), "json"), errors = false;
	for (size_t i = 0; i < arguments->operands.count; i++) {
		const char *file = arguments->operands.items[i];
		EACH(root, manifests[i].objects) {
			struct review review = review_begin(arena, &setting, root);
			check_schema(&review, builtin_tables());
			review_later_stages(&review);
			EACH(finding, review.findings) {
				errors |= finding->severity == SEVERITY_ERROR;
				struct node *item = node_add(findings, NULL, node_new(arena, NODE_MAP));
				node_add(item, "file", node_new_string(arena, file));
				node_add(item, "line", node_new_integer(arena, finding->at.line));
				node_add(item, "column", node_new_integer(arena, finding->at.column));
				node_add(item, "severity",
				         node_new_string(arena, severity_name(finding->severity)));
				node_add(item, "rule", node_new_string(arena, finding->rule->id));
				node_add(item, "stage", node_new_string(arena, lint_stage_name(finding->stage)));
				node_add(item, "path", node_new_string(arena, node_path(arena, finding->node)));
				node_add(item, "message", node_new_string(arena, finding->message));
				node_add(item, "hint", node_new_string(arena, finding->hint));
				if (!json)
					printf("%s:%d:%d: %s: %s [%s]\n  hint: %s\n", file, finding->at.line,
					       finding->at.column, severity_name(finding->severity), finding->message,
					       finding->rule->id, text_or(finding->hint, ""));
			}
		}
	}
	if (json)
		puts(json_text(arena, document));
	return errors ? EXIT_PROBLEM : EXIT_FINE;
}

const struct command lint_command = {
	"lint", "check manifests with no cluster", "[FILE|DIR|-]...", "", groups, run};
