#include "kubectl-mpijob/cluster/auth/roots.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/escape.h"
#include "core/base/map.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cluster/auth/kubeconfig.h"

#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

enum { PEM_COLUMNS = 64, MOST_DER_DEPTH = 16 };

/* Where Go looks: in the first of the files that can be read, and in all of the folders. */
static const char SYSTEM_FILES[] =
	"/etc/ssl/certs/ca-certificates.crt:/etc/pki/tls/certs/ca-bundle.crt:/etc/ssl/ca-bundle.pem:"
	"/etc/pki/tls/cacert.pem:/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem:/etc/ssl/cert.pem";
static const char SYSTEM_FOLDERS[] = "/etc/ssl/certs:/etc/pki/tls/certs";

struct roots {
	struct arena arena;
	struct map seen;
	struct buffer pem;
};

/* Notes each value's tag down to the depth of a certificate's fields. False unless it is DER. */
static bool outline_der(const unsigned char *at, const unsigned char *end, int depth,
                        struct buffer *outline)
{
	while (end - at >= 2 && depth < MOST_DER_DEPTH) {
		unsigned tag = *at++;
		size_t size = *at++, size_bytes = size & 0x80 ? size & 0x7F : 0;
		if (size_bytes > 3 || size_bytes > (size_t)(end - at))
			return false;
		for (size = size_bytes ? 0 : size; size_bytes; size_bytes--)
			size = size << 8 | *at++;
		if (depth <= 2)
			buffer_printf(outline, "%d:%02x ", depth, tag);
		bool is_constructed = tag & 0x20;
		if (size > (size_t)(end - at) ||
		    (is_constructed && !outline_der(at, at + size, depth + 1, outline)))
			return false;
		at += size;
	}
	return at == end;
}

static bool is_certificate(const char *base64)
{
	/* The serial number, algorithm, issuer, validity, subject and key. */
	static const char fields[] = "2:02 2:30 2:30 2:30 2:30 2:30 ";
	struct buffer der = {0}, outline = {0};
	bool is_decoded = buffer_add_base64_decoded(&der, base64);
	const unsigned char *bytes = (const unsigned char *)buffer_text(&der);
	bool is_sound = is_decoded && outline_der(bytes, bytes + der.length, 0, &outline) &&
	                text_starts(outline.data, "0:30 1:30 ") &&
	                text_contains(outline.data, fields) && text_ends(outline.data, "1:03 ");
	buffer_release(&der);
	buffer_release(&outline);
	return is_sound;
}

static void add_block(struct roots *roots, const char *start, const char *end)
{
	char *base64 = arena_alloc(&roots->arena, (size_t)(end - start) + 1);
	size_t length = 0;
	for (; start < end; start++)
		if (!strchr(" \t\r\n", *start))
			base64[length++] = *start;
	if (map_get(&roots->seen, base64) || !is_certificate(base64))
		return;
	map_put(&roots->arena, &roots->seen, base64, roots);
	buffer_add_text(&roots->pem, BEGIN "\n");
	for (size_t at = 0; at < length; at += PEM_COLUMNS)
		buffer_printf(&roots->pem, "%.*s\n", PEM_COLUMNS, base64 + at);
	buffer_add_text(&roots->pem, END "\n");
}

static void add_bundle(struct roots *roots, const char *text)
{
	while ((text = strstr(text, BEGIN))) {
		text += strlen(BEGIN);
		const char *end = text + strcspn(text, "-");
		if (text_starts(end, END))
			add_block(roots, text, end);
	}
}

static bool add_file(struct roots *roots, const char *path)
{
	struct failure ignored;
	const char *text = kubeconfig_read_file(&roots->arena, path, &ignored);
	if (text)
		add_bundle(roots, text);
	return text;
}

/* Unlike OpenSSL, Go reads every file, whatever its name. */
static void add_folder(struct roots *roots, const char *path)
{
	DIR *folder = opendir(path);
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		const char *file = arena_printf(&roots->arena, "%s/%s", path, entry->d_name);
		struct stat status;
		if (stat(file, &status) == 0 && S_ISREG(status.st_mode))
			add_file(roots, file);
	}
	closedir(folder);
}

static const char *finish(struct roots *roots, struct arena *arena)
{
	arena_release(&roots->arena);
	return buffer_finish(&roots->pem, arena);
}

const char *roots_in_bundle(struct arena *arena, const char *bundle)
{
	struct roots roots = {0};
	add_bundle(&roots, bundle);
	return finish(&roots, arena);
}

/* On macOS, kubectl asks the keychain whatever these say. */
static const char *variable(const char *name)
{
#ifdef __APPLE__
	(void)name;
	return NULL;
#else
	return text_or(getenv(name), NULL);
#endif
}

const char *roots_of_environment(struct arena *arena)
{
	const char *file = variable("SSL_CERT_FILE"), *folders = variable("SSL_CERT_DIR");
	if (!file && !folders)
		return NULL;
	struct roots roots = {0};
	string_list paths = text_split(&roots.arena, SYSTEM_FILES, ":");
	if (file)
		paths = (string_list){&file, 1, 1};
	EACH(path, paths)
		if (add_file(&roots, path))
			break;
	paths = text_split(&roots.arena, text_or(folders, SYSTEM_FOLDERS), ":");
	EACH(path, paths)
		add_folder(&roots, path);
	return finish(&roots, arena);
}
