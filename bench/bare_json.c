/* The yardstick for diagnose --from: cJSON parses and frees each item, which is one a line. */

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	if (!file) {
		fputs("usage: bare_json FILE\n", stderr);
		return 2;
	}
	char *line = NULL;
	size_t capacity = 0, parsed = 0;
	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
		cJSON *item = cJSON_ParseWithLength(line, (size_t)length);
		parsed += item != NULL;
		cJSON_Delete(item);
	}
	free(line);
	fclose(file);
	printf("%zu items\n", parsed);
	return parsed ? 0 : 2;
}
