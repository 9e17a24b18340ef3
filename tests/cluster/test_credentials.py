"""Each kind of credential reaches the server, and none reaches the terminal."""

import base64
import json
import re
import shutil

import certificates
from recordings import PRINT_REPLY, exec_user, kubeconfig
from stub_server import TOKEN, StubCase, status


def oidc_user(expiry):
    claims = json.dumps({"exp": expiry, "sub": "???>>>"}).encode()
    token = f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.c2ln"
    return {"auth-provider": {"name": "oidc", "config": {"id-token": token}}}


class CredentialTest(StubCase):
    def authorization(self, *args):
        return self.assert_connects(*args).headers["Authorization"]

    def test_token_file_then_flag_take_precedence(self):
        self.user["tokenFile"] = "token"
        self.assertEqual(self.authorization(), f"Bearer {TOKEN}")
        self.write("token", "newer\n")
        self.assertEqual(self.authorization(), "Bearer newer")
        self.assertEqual(self.authorization("--token", "given"), "Bearer given")

    def test_basic(self):
        self.user = {"username": "me", "password": "a:b"}
        self.assertEqual(self.authorization(), "Basic bWU6YTpi")

    def test_client_certificate_from_data_and_from_files(self):
        me, you = (certificates.issue(self.folder, n, None, self.authority) for n in ("me", "you"))
        self.user = {
            "client-certificate-data": certificates.encoded(me.certificate),
            "client-key-data": certificates.encoded(me.key),
        }
        self.assertEqual(self.assert_connects().certificate_name, "me")
        flags = ["--client-certificate", "you.crt", "--client-key", "you.key"]
        self.assertEqual(self.assert_connects(*flags).certificate_name, "you")
        self.assert_refused("client certificate or its key", "--client-key", you.key)

    def test_oidc_needs_a_valid_id_token(self):
        self.user = oidc_user(2**40)
        self.assertRegex(self.authorization(), r"^Bearer e30\.")
        self.user = oidc_user(1000)
        self.assert_refused("id-token is missing or has expired")

    def test_impersonation(self):
        self.user |= {"as": "ann", "as-groups": ["old"], "as-user-extra": {"a/b": ["1", "2"]}}
        headers = self.assert_connects("--as-uid=7", "--as-group=x", "--as-group=y").headers
        names = ("User", "Uid", "Group", "Extra-a%2Fb")
        sent = [headers.get_all(f"Impersonate-{name}") for name in names]
        self.assertEqual(sent, [["ann"], ["7"], ["x", "y"], ["1", "2"]])

    def test_none_is_sent_in_the_clear(self):
        self.serve(hosts=None)
        self.assertIsNone(self.authorization())

    def test_mistakes_are_named_without_the_secret(self):
        pem = f"-----BEGIN {TOKEN}"
        certificate = {"client-certificate": str(self.authority.certificate)}
        for self.user, cause in [
            ({"token": f"{TOKEN}\r\nX-Other: 1"}, "line break"),
            ({"token": TOKEN, "as": "a\nb"}, "control character"),
            ({"token": TOKEN, "username": "me"}, "both a token and a username"),
            ({"token": TOKEN, "as-groups": ["x"]}, "needs a user"),
            ({"tokenFile": "absent"}, "cannot read"),
            ({"auth-provider": {"name": "gcp"}}, "no longer part of kubectl"),
            (certificate, "and no key"),
            (certificate | {"client-key": pem}, "holds the data itself"),
            (certificate | {"client-key": base64.b64encode(pem.encode()).decode()}, "data itself"),
        ]:
            self.assert_refused(cause)
            self.assertEqual(self.server.requests, [])

    def test_a_refusal_names_what_is_wrong_with_a_pasted_user(self):
        self.server.interfere = lambda request: status(401)
        for self.user, advice in [
            ({"token": "REDACTED"}, "with --raw"),
            ({"token": f"Bearer {TOKEN}"}, 'without "Bearer"'),
            ({"token": f"\u201c{TOKEN}\u201d"}, "a curly quote"),
            ({"Token": TOKEN}, 'user "test" has none'),
        ]:
            self.assertIn(advice, self.assert_refused("401"))
        lacking = self.write("lacking", kubeconfig(self.cluster, {}) | {"users": []})
        self.assertIn("not in the kubeconfig", self.assert_refused("401", "--kubeconfig", lacking))


class LogTest(StubCase):
    def test_level_6_logs_each_request_and_no_credential(self):
        self.user = exec_user(f"{PRINT_REPLY} # {TOKEN}", {"token": TOKEN})
        self.cluster["server"] = self.address.replace("//", f"//me:{TOKEN}@")
        for flags in (["-v=6"], ["-v", "6"], ["--v=6"], ["-v10"]):
            result = self.diagnose(*flags)
            self.assertEqual(json.loads(result.stdout)["jobs"][0]["verdict"], "waiting")
            logged = re.findall(r"^GET (\S+) \d{3} in \d+ ms", result.stderr, re.MULTILINE)
            sent = [self.address + request.target for request in self.server.requests]
            self.assertCountEqual(logged, sent)
            self.assertRegex(result.stderr, r"\Akubeconfig: .*/config\ncredential plugin: sh\n")

    def test_a_lower_level_is_quiet_and_a_word_is_refused(self):
        self.assertEqual(self.diagnose("-v=5").stderr, "")
        self.assert_refused("is not a number", "-v", "loud")


class PluginTest(StubCase):
    def test_it_runs_once_and_is_told_of_the_cluster(self):
        self.cluster["extensions"] = [
            {"name": "client.authentication.k8s.io/exec", "extension": {"a": 1}}
        ]
        script = f'printf "%s\\n" "$KUBERNETES_EXEC_INFO" >> info; {PRINT_REPLY}'
        self.user = exec_user(script, {"token": TOKEN}, provideClusterInfo=True)
        request = self.assert_connects(env={"REPLY": "overridden"})
        self.assertEqual(request.headers["Authorization"], f"Bearer {TOKEN}")
        cluster = {key: self.cluster[key] for key in ("server", "certificate-authority-data")}
        spec = json.loads((self.folder / "info").read_text())["spec"]
        self.assertEqual(spec, {"interactive": False, "cluster": cluster | {"config": {"a": 1}}})

    def test_it_runs_again_when_its_token_has_expired(self):
        expired = {"token": TOKEN, "expirationTimestamp": "2020-01-01T00:00:00Z"}
        self.user = exec_user(f"echo run >> runs; {PRINT_REPLY}", expired)
        self.assert_connects()
        self.assertGreater((self.folder / "runs").read_text().count("run"), 1)

    def count_tokens(self):
        """Each run of the plugin gives the next of t1, t2 and so on."""
        script = 'echo >> runs; printf %s "$REPLY" | sed "s/NUMBER/$(grep -c ^ runs)/"'
        self.user = exec_user(script, {"token": "tNUMBER"})
        return lambda: (self.folder / "runs").read_text().count("\n")

    def test_it_runs_again_once_when_its_token_is_revoked_in_the_middle(self):
        runs = self.count_tokens()

        def revoke(request):
            is_old = request.headers["Authorization"] == "Bearer t1"
            return status(401) if is_old and request.plural else None

        self.server.interfere = revoke
        self.assertEqual(self.assert_connects().headers["Authorization"], "Bearer t2")
        self.assertEqual(runs(), 2)

    def test_a_second_token_that_is_refused_too_is_the_last(self):
        runs = self.count_tokens()
        self.server.interfere = lambda request: status(401)
        self.assert_refused("does not accept your credentials")
        self.assertEqual((runs(), len(self.server.requests)), (2, 2))

    def test_a_new_certificate_takes_a_new_connection(self):
        for name in ("old", "new"):
            identity = certificates.issue(self.folder, name, None, self.authority)
            pems = {
                "clientCertificateData": identity.certificate.read_text(),
                "clientKeyData": identity.key.read_text(),
            }
            self.write(f"{name}.json", exec_user("", pems)["exec"]["env"][0]["value"])
        self.user = exec_user("cat old.json; cp new.json old.json")
        self.server.interfere = lambda seen: seen.certificate_name == "old" and status(401)
        self.assertEqual(self.assert_connects().certificate_name, "new")

    def test_its_reply_needs_no_kind(self):
        reply = {"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": TOKEN}}
        self.user = exec_user(f"echo '{json.dumps(reply)}'")
        self.assertEqual(self.assert_connects().headers["Authorization"], f"Bearer {TOKEN}")
        self.user = exec_user(f"echo '{json.dumps(reply | {'kind': 'Other'})}'")
        self.assert_refused("did not print an ExecCredential")

    def test_it_may_give_a_certificate(self):
        me = certificates.issue(self.folder, "me", None, self.authority)
        pems = {
            "clientCertificateData": me.certificate.read_text(),
            "clientKeyData": me.key.read_text(),
        }
        self.user = exec_user(PRINT_REPLY, pems)
        self.assertEqual(self.assert_connects().certificate_name, "me")

    def test_it_does_not_run_when_a_token_is_given(self):
        self.user = exec_user("exit 1")
        self.assert_connects("--token", TOKEN)

    def test_its_failures_are_named(self):
        for self.user, cause in [
            (exec_user("echo session expired >&2; exit 4"), "exited with status 4"),
            (exec_user("kill -9 $$"), "ended by signal 9"),
            (exec_user("exec sleep 600"), "did not finish within 1s"),
            (exec_user("exec yes"), "printed more than 1 MiB"),
            (exec_user(f"echo {TOKEN}"), "did not print an ExecCredential"),
            (exec_user(PRINT_REPLY, {}), "neither a token nor"),
            (exec_user(PRINT_REPLY, apiVersion="client.authentication.k8s.io/v1beta1"), "another"),
            (exec_user("", apiVersion="client.authentication.k8s.io/v1alpha1"), "not supported"),
            (exec_user("", interactiveMode=None), "no valid interactiveMode"),
            (exec_user("", interactiveMode="Always"), "needs a terminal"),
        ]:
            self.assert_refused(cause, "--request-timeout=1")

    def test_a_missing_one_shows_its_install_hint(self):
        self.user = exec_user("", installHint="Get it\nfrom \x1b[2Jus")
        self.user["exec"]["command"] = "no-such-plugin"
        self.assertRegex(self.assert_refused("is not installed"), r"hint: Get it from [^\x1b]+us$")

    def test_kuberc_decides_whether_it_may_run(self):
        self.user = exec_user(f"touch ran; {PRINT_REPLY}", {"token": TOKEN})
        env = {"HOME": self.folder}

        def set_policy(policy, *commands):
            entries = [{"command": command} for command in commands] or None
            fields = {"credentialPluginPolicy": policy, "credentialPluginAllowlist": entries}
            self.write(".kube/kuberc", {"kind": "Preference", **fields})

        for policy in (["DenyAll"], ["Allowlist", "other"], ["Allowlist"], ["Misspelt"]):
            set_policy(*policy)
            self.assert_refused("is not allowed by", env=env)
        self.assertFalse((self.folder / "ran").exists())
        self.assert_connects(env=env | {"KUBERC": "off"})
        set_policy("Allowlist", "other", shutil.which("sh"))
        self.assert_connects(env=env)
