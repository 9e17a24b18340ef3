"""The kubeconfig and the flags choose the server, the trust and the proxy as kubectl's do."""

import base64
import select
import socket
import sys
import unittest
from http.server import BaseHTTPRequestHandler

import yaml

import certificates
from recordings import kubeconfig
from stub_server import TOKEN, LoopbackServer, StubCase


class MergeTest(StubCase):
    def test_the_first_file_to_define_an_entry_supplies_all_of_it(self):
        users = [{"name": "test", "user": {"token": "first"}}]
        first = self.write("first", {"current-context": "", "users": users})
        second = self.write("second", kubeconfig(self.cluster, {"token": "second", "as": "other"}))
        third = self.write("third", {"current-context": "absent"})
        files = f"{first}::{self.folder}/missing:{self.write('empty', '')}:{second}:{first}:{third}"
        headers = self.assert_connects(env={"KUBECONFIG": files}).headers
        self.assertEqual(
            (headers["Authorization"], headers["Impersonate-User"]), ("Bearer first", None)
        )

    def test_the_home_folder_is_the_default_and_paths_start_at_the_file(self):
        config = kubeconfig(
            {"server": self.address, "certificate-authority": "ca"}, {"tokenFile": "t"}
        )
        self.write("home/.kube/config", config)
        self.write("home/.kube/ca", self.authority.certificate.read_text())
        self.write("home/.kube/t", " from-file\r\n")
        request = self.assert_connects(env={"KUBECONFIG": None, "HOME": self.folder / "home"})
        self.assertEqual(request.headers["Authorization"], "Bearer from-file")

    def test_a_file_as_windows_saves_it(self):
        text = yaml.safe_dump(kubeconfig(self.cluster, self.user)).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16"):
            (self.folder / "windows").write_bytes(text.encode(encoding))
            self.assert_connects("--kubeconfig", "windows")

    def test_of_two_files_in_one_the_last_counts(self):
        both = [kubeconfig(self.cluster, {"token": token}) for token in ("first", "last")]
        self.write("both", "".join(yaml.safe_dump({"kind": "Config", **each}) for each in both))
        request = self.assert_connects("--kubeconfig", "both")
        self.assertEqual(request.headers["Authorization"], "Bearer last")

    def test_flags_choose_entries_and_reach_the_printed_commands(self):
        other = self.write("other", kubeconfig(self.cluster, {"token": "other"}, "prod"))
        files = {"KUBECONFIG": f"{self.folder}/config:{other}"}
        for flag in ("--context", "--user"):
            job = self.job(flag, "prod", env=files)
            self.assertEqual(self.server.requests[0].headers["Authorization"], "Bearer other")
            self.assertIn(f"kubectl {flag} prod ", str(job["fixes"]))

    def test_flags_alone_are_enough(self):
        flags = ["-s", self.address, "--certificate-authority", self.authority.certificate]
        self.assert_connects(*flags, "--token", TOKEN, "-nml", env={"KUBECONFIG": None})

    def test_a_path_prefix_goes_before_every_request(self):
        self.server.prefix = "/k8s/clusters/c-1"
        self.cluster["server"] += "/k8s/clusters/c-1/"
        self.assertRegex(self.assert_connects().target, "^/k8s/clusters/c-1/api")

    def test_compression_can_be_turned_off(self):
        self.assertIn("gzip", self.assert_connects().headers["Accept-Encoding"])
        self.assertIsNone(self.assert_connects("--disable-compression").headers["Accept-Encoding"])

    def test_mistakes_are_named(self):
        sound = kubeconfig(self.cluster, self.user)
        self.assert_refused("there is no kubeconfig", env={"KUBECONFIG": None})
        self.assert_refused('cannot read "absent"', "--kubeconfig", "absent")
        self.assertIn(
            '"test"?', self.assert_refused('context "tset" is not in', "--context", "tset")
        )
        self.assert_refused('cluster "x" is not in', "--cluster", "x")
        self.assert_refused("is not a duration", "--request-timeout", "soon")
        self.assert_refused("not an http or https address", "--server", "file:///dev/null")
        for content, cause in [
            ("a: [", "broken:"),
            ("kind: Pod", "this is not a kubeconfig"),
            (f"users: [{{user: {{password: *{TOKEN}}}}}]", "names no anchor"),
            (f"users: [{{user: 'token:{TOKEN}'}}]", "user must be a map, not a string"),
            ("users: [{user: {as: 1000}}]", "as must be a string"),
            ("users: [{user: {as-groups: admins}}]", "as-groups must be a list"),
            ("contexts: [{context: {namespace: 123}}]", "broken:1: namespace must be a string"),
            ("users: {}", "users is not a list"),
            (sound | {"users": sound["users"] * 2}, 'user "test" is defined twice'),
            (sound | {"current-context": ""}, "no cluster is chosen"),
            (sound | {"clusters": []}, 'no server for cluster "test"'),
        ]:
            self.assert_refused(cause, "--kubeconfig", self.write("broken", content))


class TrustTest(StubCase):
    def test_a_certificate_from_another_authority_gets_no_request(self):
        other = certificates.issue(self.folder, "other")
        self.assert_refused("is not trusted", "--certificate-authority", other.certificate)
        self.assertEqual(self.server.requests, [])

    def test_a_bad_block_in_a_bundle_is_passed_over(self):
        good = self.authority.certificate.read_text()
        begin, *body, end = good.splitlines(keepends=True)
        for lines in (["AAAA\n", end], ["???\n", end], [body[0], *body[2:], end], body[:2]):
            bad = begin + "".join(lines)
            for bundle in (bad + good, good + bad):
                self.assert_connects("--certificate-authority", self.write("ca", bundle))
            flags = ["--certificate-authority", self.write("ca", bad)]
            self.assert_refused("holds no valid certificate", *flags)

    @unittest.skipIf(sys.platform == "darwin", "kubectl asks the keychain there")
    def test_the_environment_names_authorities_unless_the_kubeconfig_does(self):
        other = certificates.issue(self.folder, "other").certificate
        file = {
            "SSL_CERT_FILE": self.write("roots/any name", self.authority.certificate.read_text())
        }
        self.assert_refused("is not trusted", "--certificate-authority", other, env=file)
        del self.cluster["certificate-authority-data"]
        self.assert_connects(env=file)
        self.assert_connects(env={"SSL_CERT_FILE": other, "SSL_CERT_DIR": "absent:roots"})
        self.assert_refused("is not trusted", env={"SSL_CERT_FILE": other})
        nothing = {"SSL_CERT_FILE": "absent", "SSL_CERT_DIR": "absent"}
        self.assert_refused("leave no certificate to trust", env=nothing)

    def test_checking_is_skipped_only_when_asked(self):
        del self.cluster["certificate-authority-data"]
        self.assert_refused("is not trusted")
        self.assert_connects("--insecure-skip-tls-verify")

    def test_tls_server_name_is_checked_and_the_host_stays(self):
        self.serve("DNS:kubernetes")
        self.assert_refused("is for another name")
        self.cluster["tls-server-name"] = "kubernetes"
        self.assertEqual("https://" + self.assert_connects().headers["Host"], self.address)
        self.assert_refused("is for another name", "--server", self.address)

    def test_contradictions_are_named(self):
        sound = self.cluster
        for fields, cause in [
            ({"insecure-skip-tls-verify": True}, "and insecure-skip-tls-verify"),
            ({"certificate-authority": "ca"}, "sets both certificate-authority and"),
            ({"certificate-authority-data": "?"}, "not a base64-encoded PEM file"),
            ({"certificate-authority-data": "DATA+OMITTED"}, 'left out by "kubectl config view"'),
        ]:
            self.cluster = sound | fields
            self.assert_refused(cause)


class Tunnel(BaseHTTPRequestHandler):
    """Leads to the stub server, whatever host is asked for."""

    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers["Proxy-Authorization"]))
        self.wfile.write(f"HTTP/1.1 {self.server.code} -\r\n\r\n".encode())
        if self.server.code != 200:
            return
        with socket.create_connection(self.server.stub.server_address) as upstream:
            other = {self.connection: upstream, upstream: self.connection}
            try:
                while data := (end := select.select(other, [], [])[0][0]).recv(65536):
                    other[end].sendall(data)
            except ConnectionError:
                return


class ProxyTest(StubCase):
    def setUp(self):
        super().setUp()
        self.proxy = LoopbackServer(Tunnel)
        self.proxy.stub, self.proxy.code = self.server, 200
        self.addCleanup(self.proxy.stop)
        self.url = f"http://me:hunter%402@127.0.0.1:{self.proxy.server_port}"

    def test_proxy_url_always_applies(self):
        self.cluster["proxy-url"] = self.url
        self.assert_connects(env={"NO_PROXY": "*"})
        login = "Basic " + base64.b64encode(b"me:hunter@2").decode()
        self.assertEqual(
            set(self.proxy.requests), {(f"127.0.0.1:{self.server.server_port}", login)}
        )

    def test_the_environments_proxy_is_used_but_not_for_loopback(self):
        env = {"HTTPS_PROXY": self.url, "ALL_PROXY": self.url}
        self.assert_connects(env=env)
        self.assertEqual(self.proxy.requests, [])
        self.cluster |= {"server": "https://cluster.test", "tls-server-name": "127.0.0.1"}
        self.assert_connects(env=env)
        self.assertEqual(self.proxy.requests[0][0], "cluster.test:443")

    def test_its_password_is_never_shown(self):
        self.proxy.code = 407
        self.cluster["proxy-url"] = self.url
        self.assertNotIn("hunter", self.assert_refused("the proxy refused"))
        self.cluster["proxy-url"] = self.url.replace("http", "ftp")
        self.assertNotIn("hunter", self.assert_refused("proxy-url is not"))
