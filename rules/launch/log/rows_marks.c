/* Lines that name no fault, and show how a run goes. */

#include "rules/launch/log/rows.h"

/* clang-format off */
static const struct signature rows[] = {
	{.id = "traceback", .programs = "Python", .role = LINE_TRACEBACK,
	 .clues = "Traceback (most recent|File \"", .pattern = "Traceback \\(most recent call last\\):|^ +File \"",
	 .is_recorded = true,
	 .example = "Traceback (most recent call last):"},
	{.id = "aftermath", .programs = "Python", .role = LINE_AFTERMATH,
	 .clues = "During handling of the above|was the direct cause of|Exception ignored|--- Logging error ---|Error in atexit",
	 .is_recorded = true,
	 .example = "During handling of the above exception, another exception occurred:"},
	{.id = "error", .programs = "any program", .role = LINE_ERROR,
	 .clues = "rror|RROR|atal|FATAL|ailed|FAILED|panic|annot|nable to",
	 .pattern = "(?i)error\\b(?![ _]?rate|[ :=]+[\\d.]+\\b(?! ?[:(-])|[\"']?[:=] ?(?:null|none|false|[\\d.]+[,}]))"
	            "|\\b(?:fatal|failed|panic|cannot|unable to)\\b(?![:=] ?0)",
	 .unless = "(?i)^\\[?W\\d* |^.{0,80}?\\b(?:warn|info\\b|debug\\b)|ignored|help message|help / error|error_file|known hosts",
	 .is_recorded = true,
	 .example = "error: cannot read mesh.dat"},
	{.id = "step", .programs = "any program", .role = LINE_STEP,
	 .clues = "step|Step|STEP|poch|POCH|iter|Iter|loss|Loss|atch |it/s|s/it|/sec|es/s|ns/s|converged|raining |bandwidth",
	 .pattern = "(?|(?i:(?<![a-z])(?:step|iter(?:ation)?)[ :=#'\"\\[]{1,4})" NUMBER "|(?i:\\bbatch )" NUMBER "/\\d"
	            "|\\b" NUMBER "/\\d+ \\[.*(?:it/s|s/it)|(?i:loss)[ :='\"]{1,4}-?\\d*\\.?" NUMBER
	            "|(?i:\\bepoch)[ :=#'\"\\[]{1,4}(?!.*(?i:loss|step|iter|it/s))" NUMBER
	            "|\\d (?:img|images|samples|tokens|examples)/s|(?:images|samples|tokens)/sec\\W+\\d"
	            "|^converged|^(?:[Tt]raining) (?:complete|finished)\\w*\\W*$|Avg bus bandwidth)",
	 .is_recorded = true,
	 .example = "step 1 loss 2.0000"},
};
/* clang-format on */

const signature_table mark_signatures = TABLE_OF(rows);
