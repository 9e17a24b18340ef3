#include "rules/launch/log/signature.h"

#include <ctype.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "rules/launch/log/rows.h"

const char *const capture_names[CAPTURE_COUNT] = {"rank", "host", "port", "name", "number"};

/* The particular come before the general. */
static const signature_table *const tables[] = {
	&ssh_signatures,   &open_mpi_signatures, &hydra_signatures,   &gpu_signatures,
	&torch_signatures, &wrapper_signatures,  &program_signatures, &mark_signatures};

const struct signature *signature_at(size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); index -= tables[i++]->count)
		if (index < tables[i]->count)
			return &tables[i]->items[index];
	return NULL;
}

const struct signature *signature_named(const char *id)
{
	const struct signature *signature;
	for (size_t i = 0; (signature = signature_at(i)); i++)
		if (text_equal(signature->id, id))
			break;
	return signature;
}

bool signature_has_cause(const struct signature *signature)
{
	return signature && signature->role >= LINE_SUSPECT;
}

bool signature_explains(const struct signature *reason, const struct signature *other)
{
	return reason->explains && text_among(other->id, reason->explains);
}

static const char *who(struct arena *arena, label_set names)
{
	const char *rank = label_value(names, "rank"), *host = label_value(names, "host");
	return arena_printf(arena, "%s%s%s%s", rank ? "rank " : "a rank", text_or(rank, ""),
	                    host ? " on " : "", text_or(host, ""));
}

const char *signature_text(struct arena *arena, const char *text, label_set names)
{
	struct buffer out = {0};
	for (const char *open; (open = strchr(text, '{')); text = strchr(open, '}') + 1) {
		buffer_add(&out, text, (size_t)(open - text));
		const char *key = arena_strndup(arena, open + 1, strcspn(open + 1, "|}"));
		const char *value = text_equal(key, "who") ? who(arena, names) : label_value(names, key);
		const char *otherwise = open + 1 + strlen(key);
		otherwise += *otherwise == '|';
		buffer_add(&out, text_or(value, otherwise),
		           value ? strlen(value) : strcspn(otherwise, "}"));
	}
	buffer_add_text(&out, text);
	return buffer_finish(&out, arena);
}

bool capture_is_plain(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!isalnum((unsigned char)text[i]) && !(text[i] && strchr("_./+-:", text[i])))
			return false;
	return length && length <= LONGEST_CAPTURE;
}

bool same_host(const char *a, const char *b)
{
	if (text_empty(a) || text_empty(b))
		return false;
	size_t length = strcspn(a, ".");
	bool is_address = strspn(a, "0123456789") == length;
	return is_address ? text_equal(a, b) : strcspn(b, ".") == length && !strncmp(a, b, length);
}
