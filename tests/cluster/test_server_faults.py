"""A server that misbehaves leads to a retry or a clear message, and never to a wrong verdict."""

import socket

from recordings import names_of
from stub_server import StubCase, cut_body, cut_connection, reply, reset, stall, status

FAULTS = {
    "too many requests": [status(429)],
    "HTTP status 503": [status(503)],
    "connection failed": [reset, cut_connection],
    "malformed reply": [cut_body, reply(200, b"<html>Sign in</html>"), reply(200, {})],
}


def is_later_page(request):
    return request.plural == "pods" and "continue" in request.query


class FaultTest(StubCase):
    def fail_times(self, count, action, chosen=is_later_page):
        self.server.page_size = 3
        actions = [action] * count
        self.server.interfere = lambda request: chosen(request) and actions and actions.pop()
        return actions

    def assert_all_pods(self, *args):
        saved = self.saved(*args)
        self.assertEqual(saved["snapshot"]["kinds"]["pods"], {"extent": "all"})
        self.assertEqual(names_of(saved["items"], "Pod"), names_of(self.server.items, "Pod"))

    def assert_no_pods(self, reason, *args):
        saved = self.saved(*args)
        self.assertEqual(saved["snapshot"]["kinds"]["pods"], {"extent": "unread", "reason": reason})
        self.assertEqual(names_of(saved["items"], "Pod"), [])

    def test_a_passing_fault_is_retried(self):
        for action in [*sum(FAULTS.values(), []), status(410)]:
            left = self.fail_times(1, action)
            self.assert_all_pods()
            self.assertEqual(left, [])

    def test_a_lasting_fault_leaves_no_half_read_list(self):
        for reason, actions in {**FAULTS, "HTTP status 410": [status(410)]}.items():
            with self.subTest(reason):
                left = self.fail_times(100, actions[0])
                self.assert_no_pods(reason)
                self.assertGreater(len(left), 80)

    def test_a_stall_ends_at_the_time_limit(self):
        self.fail_times(100, stall)
        self.assert_no_pods("timed out", "--request-timeout=700ms")

    def test_retry_after_is_obeyed_unless_it_is_too_long(self):
        self.fail_times(1, status(429, headers={"Retry-After": 1}))
        self.assert_all_pods()
        self.fail_times(2, status(429, headers={"Retry-After": 3600}))
        self.assert_no_pods("too many requests")

    def test_an_expired_list_starts_again_without_its_old_pages(self):
        def delete_a_pod_that_was_read(handler):
            self.server.items.remove(next(i for i in self.server.items if i["kind"] == "Pod"))
            status(410, "Expired")(handler)

        self.fail_times(1, delete_a_pod_that_was_read)
        self.assert_all_pods()

    def test_a_list_that_repeats_its_token_ends(self):
        page = {"kind": "PodList", "metadata": {"continue": "again"}, "items": []}
        self.server.interfere = lambda request: request.plural == "pods" and reply(200, page)
        self.assert_no_pods("the list does not end")

    def test_a_404_from_a_proxy_does_not_mean_not_installed(self):
        missing = reply(404, b"<html>no route</html>")
        self.server.interfere = lambda request: "scheduling.volcano.sh" in request.path and missing
        entry = self.saved()["snapshot"]["kinds"]["queues.scheduling.volcano.sh"]
        self.assertEqual(entry, {"extent": "unread", "reason": "HTTP status 404"})

    def test_failing_each_request_in_turn_gives_the_verdict_or_unknown(self):
        truth = self.job()
        for key in {(r.group, r.plural) if r.plural else r.path for r in self.server.requests}:
            with self.subTest(key):
                self.server.interfere = lambda r, key=key: (
                    key in ((r.group, r.plural), r.path) and status(403)
                )
                job = self.job()
                if job["verdict"] == "unknown":
                    self.assertTrue(job["unread"])
                else:
                    self.assertEqual(job["verdict"], truth["verdict"])

    def test_odd_items_are_survived(self):
        odd = [
            None,
            3,
            [],
            {},
            {"metadata": []},
            {"metadata": {"name": 1}, "spec": "", "status": []},
        ]
        for plural in ("pods", "nodes", "queues", "podgroups", "deployments", "events"):
            page = reply(200, {"kind": "List", "items": odd})
            self.server.interfere = lambda r, plural=plural, page=page: r.plural == plural and page
            self.assertIn("items", self.saved())

    def test_a_first_request_that_keeps_failing_is_an_error(self):
        for action, cause in [
            (status(401), "does not accept your credentials"),
            (
                status(403, message='User "system:anonymous" cannot get'),
                "does not know who you are",
            ),
            (status(503), "HTTP status 503"),
            (reply(200, b"<html>Sign in</html>"), "malformed reply"),
            (reply(302, b"", {"Location": f"{self.address}/login"}), "HTTP status 302"),
            (stall, "did not answer in time"),
        ]:
            self.server.interfere = lambda request, action=action: action
            self.assert_refused(cause, "--request-timeout=500ms")
            self.assertLessEqual({request.path for request in self.server.requests}, {"/apis"})

    def test_credentials_that_expire_during_the_read_are_an_error(self):
        self.fail_times(1, status(401))
        self.assert_refused("401 Unauthorized")

    def test_a_server_that_is_not_there_is_named_without_its_password(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            host = f"127.0.0.1:{unused.getsockname()[1]}"
            self.cluster["server"] = f"https://me:hunter2@{host}"
            message = self.assert_refused(f'cannot reach "https://{host}"', "--request-timeout=2s")
        self.assertNotIn("hunter2", message)
