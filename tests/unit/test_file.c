#include "tests/unit/core_test.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"

static char folder[] = "/tmp/mpijob-file-XXXXXX";
static struct failure failure;

static const char *written(const char *name, const char *text)
{
	const char *path = arena_printf(arena, "%s/%s", folder, name);
	assert_true(file_replace(path, text, strlen(text), &failure));
	return path;
}

static const char *contents(const char *path, size_t limit)
{
	struct buffer bytes = {0};
	bool sound = file_read(path, limit, &bytes, &failure);
	const char *text = buffer_finish(&bytes, arena);
	return sound ? text : failure.message;
}

static unsigned mode_of(const char *path)
{
	struct stat status;
	assert_int_equal(lstat(path, &status), 0);
	return status.st_mode;
}

TEST(reading_stops_at_the_limit)
{
	const char *path = written("four", "1234");
	assert_string_equal(contents(path, 4), "1234");
	assert_true(text_contains(contents(path, 3), "larger than the limit"));
	assert_true(text_contains(contents("/dev/zero", 1 << 20), "limit of 1 MiB"));
	unlink(path);
}

TEST(a_file_is_read_whole_on_either_side_of_the_first_step)
{
	enum { STEP = 64 * 1024, NEAR = 80 };
	for (size_t size = STEP - NEAR; size < STEP + NEAR; size++) {
		char *text = memset(arena_alloc(arena, size + 1), 'x', size);
		const char *path = written("large", text);
		assert_string_equal(contents(path, size), text);
		assert_true(text_contains(contents(path, size - 1), "larger than the limit"));
		unlink(path);
	}
}

TEST(reading_names_the_cause)
{
	assert_string_equal(contents("absent", 9), "cannot read \"absent\": No such file or directory");
	assert_string_equal(contents(".", 9), "cannot read \".\": Is a directory");
}

TEST(replacing_keeps_links_and_modes)
{
	const char *path = written("target", "old"), *link = arena_printf(arena, "%s/link", folder);
	assert_int_equal(mode_of(path), S_IFREG | 0600);
	assert_int_equal(chmod(path, 0754) | symlink("target", link), 0);
	written("link", "new");
	assert_string_equal(contents(path, 9), "new");
	assert_int_equal(mode_of(path), S_IFREG | 0754);
	assert_true(S_ISLNK(mode_of(link)));
	unlink(link);
	unlink(path);
}

TEST(a_write_that_fails_halfway_changes_nothing)
{
	const char *path = written("whole", "old");
	struct rlimit usual;
	getrlimit(RLIMIT_FSIZE, &usual);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){5, usual.rlim_max});
	bool replaced = file_replace(path, "0123456789", 10, &failure);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_false(replaced);
	assert_string_equal(contents(path, 99), "old");
	glob_t left;
	assert_int_equal(glob(arena_printf(arena, "%s?*", path), 0, NULL, &left), GLOB_NOMATCH);
	unlink(path);
}

int main(void)
{
	if (!mkdtemp(folder))
		return 1;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reading_stops_at_the_limit),
		cmocka_unit_test(a_file_is_read_whole_on_either_side_of_the_first_step),
		cmocka_unit_test(reading_names_the_cause),
		cmocka_unit_test(replacing_keeps_links_and_modes),
		cmocka_unit_test(a_write_that_fails_halfway_changes_nothing),
	};
	int failed = RUN_TESTS(tests);
	rmdir(folder);
	return failed;
}
