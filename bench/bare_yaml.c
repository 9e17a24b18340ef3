/* The floor for lint's CPU time: libyaml's events for each file named, and nothing else. */

#include <stdbool.h>
#include <stdio.h>
#include <yaml.h>

static bool parse(FILE *file)
{
	yaml_parser_t parser;
	if (!yaml_parser_initialize(&parser))
		return false;
	yaml_parser_set_input_file(&parser, file);
	yaml_event_t event;
	bool ended = false;
	while (!ended && yaml_parser_parse(&parser, &event)) {
		ended = event.type == YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return ended;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "rb");
		bool parsed = file && parse(file);
		if (file)
			fclose(file);
		if (!parsed) {
			fprintf(stderr, "cannot parse \"%s\"\n", argv[i]);
			return 1;
		}
	}
	return 0;
}
