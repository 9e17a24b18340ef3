#include "tests/unit/core_test.h"

#include "kubectl-mpijob/cluster/net/proxy.h"

TEST(no_proxy_is_read_as_go_reads_it)
{
	static const struct {
		const char *no_proxy, *host;
		bool bypassed;
	} cases[] = {
		{"", "api.example.com", false},
		{"", "localhost", true},
		{"", "127.3.2.1", true},
		{"", "[::1]", true},
		{"*", "api.example.com", true},
		{"a, EXAMPLE.com ,b", "api.example.com", true},
		{"example.com", "example.com", true},
		{"example.com", "badexample.com", false},
		{".example.com", "example.com", false},
		{"*.example.com", "api.example.com", true},
		{"example.com:6443", "example.com", true},
		{"example.com:443", "example.com", false},
		{"10.0.0.0/9", "10.127.0.1", true},
		{"10.0.0.0/9", "10.128.0.1", false},
		{"10.0.0.0/99", "10.0.0.0", false},
		{"10.0.0.1:6443", "10.0.0.1", true},
		{"0.1", "10.0.0.1", false},
		{"fd00::/8", "[fd12::1]", true},
		{"[fd12::1]:6443", "[fd12::1]", true},
		{":,/,[", "example.com", false},
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(proxy_is_bypassed(arena, cases[i].no_proxy, cases[i].host, "6443"),
		                 cases[i].bypassed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(no_proxy_is_read_as_go_reads_it)};
	return RUN_TESTS(tests);
}
