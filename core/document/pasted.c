#include "core/document/pasted.h"

#include <ctype.h>
#include <string.h>

#include "core/base/invisible.h"
#include "core/base/text.h"
#include "core/document/yaml_syntax.h"

enum { LONGEST_PROMPT = 400 };

struct paste {
	struct arena *arena;
	struct yaml_text text;
	struct yaml_fault *fault;
};

static const char *text_end(const struct paste *paste)
{
	return paste->text.bytes + paste->text.length;
}

static const char *line_after(const struct paste *paste, const char *line)
{
	const char *end = memchr(line, '\n', (size_t)(text_end(paste) - line));
	return end ? end + 1 : text_end(paste);
}

static const char *line_words(const struct paste *paste, const char *line)
{
	size_t length = LESSER((size_t)(line_after(paste, line) - line), (size_t)LONGEST_PROMPT);
	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	return arena_strndup(paste->arena, line, length);
}

static const char *past_blanks(const struct paste *paste, const char *at)
{
	while (at < text_end(paste) && (*at == ' ' || *at == '\t'))
		at++;
	return at;
}

static bool is_blank_or_comment(const struct paste *paste, const char *line)
{
	line = past_blanks(paste, line);
	return line == text_end(paste) || strchr("#\r\n", *line);
}

static bool blame(const struct paste *paste, const char *at, const char *message, const char *hint)
{
	*paste->fault = (struct yaml_fault){
		message, hint,
		position_after(paste->text.start, paste->text.bytes, (size_t)(at - paste->text.bytes)),
		paste->fault->message ? paste->fault->category : YAML_DIALECT};
	return true;
}

/* "$ kubectl get", "me@host:~$", "[root@node ~]# k get", "PS C:\> cat job.yaml" and their like. */
static bool is_shell_line(const char *words)
{
	static const char *const prompts[] = {"$ ", "% ", "> ", "PS ", "❯", "➜"};
	const char *colon = strstr(words, ": "), *host = strchr(words, '@');
	if (text_starts(words, "- ") || strchr("\"'{", *words))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(prompts); i++)
		if (text_starts(words, prompts[i]))
			return true;
	const char *sign = host ? strpbrk(host, "$#%") : strpbrk(words, "$");
	const char *command = sign && (!sign[1] || sign[1] == ' ') ? sign : strstr(words, "kubectl ");
	return command && (!colon || command < colon);
}

static bool blame_stray_line(const struct paste *paste, const char *line)
{
	const char *words = line_words(paste, line);
	if (is_shell_line(words))
		return blame(paste, line, "this line is a shell prompt or command, not part of the objects",
		             "remove it, and keep only the YAML or JSON");
	if (text_starts(words, "No resources found"))
		return blame(paste, line, "this line is a message from kubectl, not part of the objects",
		             "remove it, and save standard output alone");
	return false;
}

/* The line that the parser stopped on. */
static bool blame_joint(const struct paste *paste, const char *line)
{
	const char *words = line_words(paste, line), *glued = strstr(words, "apiVersion: ");
	if (text_equal(words, "{") || text_starts(words, "{\""))
		return blame(paste, line, "a --- is missing: JSON starts here, after YAML",
		             "put a --- line before and after it");
	if (glued && glued > words && !strchr(" {,", glued[-1]) && strstr(words, ": ") < glued)
		return blame(paste, line + (glued - words), "a --- is missing: another object starts here",
		             "end the line before it, and add a --- line");
	return false;
}

static const char *first_line(const struct paste *paste)
{
	const char *line = paste->text.bytes;
	while (line < text_end(paste) && is_blank_or_comment(paste, line))
		line = line_after(paste, line);
	return line;
}

/* The parser often notices a line late, so `before` gets the one that it read before. */
static const char *faulty_line(const struct paste *paste, const char **before)
{
	const char *line = *before = paste->text.bytes;
	for (int number = paste->text.start.line; number < paste->fault->at.line; number++) {
		*before = is_blank_or_comment(paste, line) ? *before : line;
		line = line_after(paste, line);
	}
	return line;
}

static bool blame_lines(const struct paste *paste)
{
	const char *first = first_line(paste), *before;
	if (blame_stray_line(paste, past_blanks(paste, first)))
		return true;
	if (!paste->fault->message)
		return false;
	const char *line = faulty_line(paste, &before);
	for (const char *suspect = before; suspect <= line && suspect < text_end(paste);
	     suspect = suspect < line ? line : text_end(paste))
		if (!strchr(" \t#", *suspect) && blame_stray_line(paste, suspect))
			return true;
	return line > first && isalpha((unsigned char)*first) && blame_joint(paste, line);
}

/* One that stands where YAML needs a space or a key, or else the last before `end`. */
static const char *likeliest_invisible(const struct paste *paste, const char *end)
{
	const char *last = NULL;
	for (const char *line = paste->text.bytes, *next; line < end; line = next) {
		next = line_after(paste, line);
		const char *found = is_blank_or_comment(paste, line) ? NULL : invisible_find(line, next);
		if (found && (found == past_blanks(paste, line) || strchr(":-", found[-1])))
			return found;
		last = found ? found : last;
	}
	return last;
}

static bool reads_further_without_them(const struct paste *paste)
{
	struct arena scratch = {0};
	struct yaml_notes notes = {0};
	struct yaml_text clean = paste->text;
	clean.bytes = invisible_removed(&scratch, clean.bytes, text_end(paste));
	clean.length = strlen(clean.bytes);
	bool further = node_is(yaml_tree_parse(&scratch, clean, &notes), NODE_MAP) ||
	               (paste->fault->message && notes.fault.at.line > paste->fault->at.line);
	arena_release(&scratch);
	return further;
}

static bool blame_invisible(const struct paste *paste)
{
	const char *before,
		*line = paste->fault->message ? faulty_line(paste, &before) : text_end(paste);
	const char *found = likeliest_invisible(paste, line_after(paste, line));
	if (!found || (found != past_blanks(paste, line) && !reads_further_without_them(paste)))
		return false;
	return blame(paste, found,
	             arena_printf(paste->arena, "not valid YAML: this is %s",
	                          invisible_name(paste->arena, found)),
	             invisible_advice(found));
}

static bool blame_description(const struct paste *paste)
{
	static const char heading[] = "\nAPI Version:  ";
	const char *found = memmem(paste->text.bytes, paste->text.length, heading, strlen(heading));
	return found &&
	       blame(paste, found + 1, "this is what \"kubectl describe\" prints, not an object",
	             "use \"kubectl get -o yaml\"");
}

void explain_paste(struct arena *arena, struct yaml_text text, const struct node *root,
                   struct yaml_fault *fault)
{
	const struct paste paste = {arena, text, fault};
	bool is_sound = !root || (root->type == NODE_MAP && !node_member(root, "API Version"));
	if (fault->message ? fault->category == YAML_LIMIT : is_sound)
		return;
	if (!blame_description(&paste) && !blame_lines(&paste))
		blame_invisible(&paste);
}

bool explain_paste_in_json(struct arena *arena, struct yaml_text text, struct yaml_fault *fault)
{
	const struct paste paste = {arena, text, fault};
	if (blame_stray_line(&paste, text.bytes))
		return true;
	return (isalpha((unsigned char)*text.bytes) || *text.bytes == '-') &&
	       blame(&paste, text.bytes, "a --- is missing: YAML starts here, after JSON",
	             "put a --- line after each JSON value");
}

const struct node *invisible_indent(const struct node *node)
{
	EACH_CHILD(child, node) {
		bool starts = child->key && *child->key & 0x80 && invisible_in(child->key) == child->key;
		const struct node *found = starts ? child : invisible_indent(child);
		if (found)
			return found;
	}
	return NULL;
}
