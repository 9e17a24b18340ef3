#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/document/json.h"
#include "kubectl-mpijob/cli/command.h"
#include "kubectl-mpijob/cli/version.h"

enum { RANGE_COLUMN = 22 };

static const struct option options[] = {
	{"output", 'o', "FORMAT", "print in this format", "text json"},
	{0},
};
static const struct option_group groups[] = {{"Flags", options}, {0}};

static struct node *known_releases(struct arena *arena)
{
	struct node *projects = node_new(arena, NODE_MAP);
	for (enum project project = 0; project < PROJECT_COUNT; project++) {
		version_list releases = release_list(arena, project);
		struct node *range = node_add(projects, project_name(project), node_new(arena, NODE_MAP));
		node_add(range, "oldest", node_new_string(arena, version_text(arena, releases.items[0])));
		node_add(range, "newest",
		         node_new_string(arena, version_text(arena, release_newest(project))));
	}
	return projects;
}

static void add_text(struct page *page, const struct node *projects)
{
	page_block(page, TONE_PLAIN, 0, "kubectl-mpijob " PLUGIN_VERSION "\n\nKnown releases:");
	EACH_CHILD(range, projects) {
		page_add(page, TONE_PLAIN, "  %s", range->key);
		page_pad(page, RANGE_COLUMN);
		page_add(page, TONE_PLAIN, "%s to %s", node_text(range, "oldest"),
		         node_text(range, "newest"));
		page_end_line(page);
	}
}

static enum exit_status run(struct arena *arena, const struct arguments *arguments,
                            struct failure *failure)
{
	if (arguments->operands.count) {
		fail(failure, "version takes no argument, but was given \"%s\"",
		     arguments->operands.items[0]);
		fail_hint(failure, "run kubectl mpijob version");
		return EXIT_TROUBLE;
	}
	struct node *document = node_new(arena, NODE_MAP);
	node_add(document, "version", node_new_string(arena, PLUGIN_VERSION));
	const struct node *projects = node_add(document, "releases", known_releases(arena));
	struct page page = page_for(stdout);
	if (text_equal(option_value(arguments, "output"), "json")) {
		json_write(&page.text, document, JSON_INDENTED);
		page_end_line(&page);
	} else {
		add_text(&page, projects);
	}
	page_print(&page, stdout);
	return EXIT_FINE;
}

const struct command version_command = {
	.name = "version",
	.summary = "print the plugin's version and the releases that it knows",
	.operands = "",
	.examples = "# For a bug report\n"
				"kubectl mpijob version\n",
	.option_groups = groups,
	.run = run,
};
