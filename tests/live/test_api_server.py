"""Reading a real API server, under the shipped read-only role."""

import base64
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

from control_plane import ControlPlane, kubeconfig, require_programs

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release"))
READER = "system:serviceaccount:kube-system:evenkeel-reader"
PODS = 520  # More than one page.


def objects():
    size = {"cpu": "64", "memory": "64Gi", "pods": "600"}
    for name in "abc":
        yield {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": {"allocatable": size}}
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1"}
    container = {"name": "app", "image": "app", "resources": {"requests": {"cpu": "100m"}}}
    for number in range(PODS):
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"web-{number}", "ownerReferences": [owner]},
            "spec": {"nodeName": "ab"[number % 2], "containers": [container]},
        }


def history():
    """Node a has reported all along and b has fallen silent. web-0 has a short peak and web-2 is new."""

    def series(value, minutes=range(121)):
        return {minute: value(minute) for minute in minutes}

    found = {}
    for node, minutes in (("a", range(121)), ("b", range(100))):
        host = f'instance="{node}:9100"'
        found[f'node_uname_info{{{host},nodename="{node}"}}'] = series(lambda _: 1, minutes)
        found[f'node_cpu_seconds_total{{{host},mode="user"}}'] = series(lambda m: 1e6 + 40 * 60 * m, minutes)
        found[f'node_cpu_seconds_total{{{host},mode="idle"}}'] = series(lambda m: 1e6 + 24 * 60 * m, minutes)
        found[f"node_memory_MemTotal_bytes{{{host}}}"] = series(lambda _: 9000, minutes)
        found[f"node_memory_MemAvailable_bytes{{{host}}}"] = series(lambda _: 2000, minutes)
    for pod, minutes in (("web-0", range(121)), ("web-2", range(110, 121))):
        for container in ("app", ""):
            labels = f'{{namespace="default",pod="{pod}",container="{container}"}}'
            found["container_cpu_usage_seconds_total" + labels] = series(lambda m: 1e6 + 2 * 60 * m, minutes)
            found["container_memory_working_set_bytes" + labels] = series(lambda m: 900 if m == 90 else 500, minutes)
    return found


class ApiServer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.plane = cls.enterClassContext(ControlPlane())
        cls.plane.start()
        cls.folder = cls.plane.folder
        cls.plane.kubectl("apply", "-f", ROOT / "deploy/read-only.yaml")
        cls.plane.kubectl("create", "--validate=false", "-f", "-", stdin="".join(map(json.dumps, objects())))
        cls.token = cls.plane.kubectl("create", "token", "-n", "kube-system", "evenkeel-reader").strip()
        cls.cluster = {"server": cls.plane.url, "certificate-authority": "ca.crt"}

    def save(self, name, content):
        (self.folder / name).write_text(json.dumps(content))
        return str(self.folder / name)

    def evenkeel(self, *words, search_path="/nonexistent", status=0):
        environment = {"PATH": os.environ["PATH"], "KUBECONFIG": search_path}
        done = subprocess.run([BUILD / "evenkeel", *words], env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn(self.token, done.stdout + done.stderr)
        return done.stderr if status else done.stdout

    def status_as(self, user, cluster=None, status=0):
        config = self.save("config", kubeconfig(cluster or self.cluster, user))
        return self.evenkeel("status", "--kubeconfig", config, status=status)

    def assert_reads(self, user, cluster=None):
        self.assertIn(f"3 nodes, {PODS} pods", self.status_as(user, cluster))

    def plugin(self, *answers):
        """Gives each answer in turn, and notes what it was asked."""
        self.save("answers", answers)
        script = self.folder / "plugin"
        script.write_text(
            f"#!{sys.executable}\n"
            "import json, os, pathlib\n"
            "here = pathlib.Path(os.environ['HERE'])\n"
            "first, *rest = json.loads((here / 'answers').read_text())\n"
            "(here / 'answers').write_text(json.dumps(rest))\n"
            "(here / 'asked').write_text(os.environ['KUBERNETES_EXEC_INFO'])\n"
            "print(json.dumps({'apiVersion': 'client.authentication.k8s.io/v1', 'status': first}))\n"
        )
        script.chmod(0o700)
        settings = {"command": "./plugin", "apiVersion": "client.authentication.k8s.io/v1", "provideClusterInfo": True}
        return {"exec": settings | {"env": [{"name": "HERE", "value": str(self.folder)}]}}

    def test_the_live_cluster_reads_and_plans_exactly_as_its_dump(self):
        config = self.save("config", kubeconfig(self.cluster, {"token": self.token}))
        dump = self.folder / "dump"
        dump.write_text(self.plane.kubectl("get", "nodes,pods,pdb,pvc,pv,csinodes,namespaces", "-A", "-o", "json"))
        live, saved = (self.evenkeel("snapshot", *source) for source in (["--kubeconfig", config], ["-f", dump]))
        self.assertEqual(json.loads(live)["items"][1:], json.loads(saved)["items"][1:])

        plan = self.folder / "plan.json"
        self.assertIn(
            "Plan for test: 260 moves", self.evenkeel("plan", "--drain", "a", "--out", plan, search_path=config)
        )
        self.assertIn("is legal", self.evenkeel("check", "-f", dump, plan))
        self.assertIn("is legal", self.evenkeel("check", plan, search_path=config))
        self.assertIn("It stays on a", self.evenkeel("explain", "default/web-0", search_path=config))

    def test_what_cluster_info_dumps_gives_the_live_plan(self):
        config = self.save("config", kubeconfig(self.cluster, {"token": self.token}))
        self.plane.kubectl("cluster-info", "dump", "-A", "-o", "yaml", "--output-directory", self.folder / "info")
        (self.folder / "printed").write_text(self.plane.kubectl("cluster-info", "dump", "-A"))
        live, *saved = (
            json.loads(self.evenkeel("plan", "-o", "json", "--drain", "a", *source))["actions"]
            for source in (["--kubeconfig", config], ["-f", self.folder / "info"], ["-f", self.folder / "printed"])
        )
        self.assertEqual(sum(action["kind"] == "move" for action in live), 260)
        self.assertEqual(saved, [live, live])

    def test_prometheus_gives_a_percentile_of_what_has_a_whole_history(self):
        config = self.save("config", kubeconfig(self.cluster, {"token": self.token}))
        command = ["snapshot", "--usage", "actual", "--prometheus", self.plane.start_prometheus(history())]

        def readings(*flags):
            items = json.loads(self.evenkeel(*command, *flags, search_path=config))["items"]
            return {item["name"]: item[key] for item in items for key in ("own_use", "measured") if key in item}

        at_requests = (PODS // 2 - 1) * 100
        self.assertEqual(readings(), {"a": [40_000 - 2000 - at_requests, 6500], "default/web-0": [2000, 500]})
        self.assertEqual(readings("--percentile", "100")["default/web-0"], [2000, 900])
        self.assertIn("default/web-2", readings("--window", "5m"))
        self.assertEqual(readings("--query", "node-memory=node_uname_info * 800")["a"][1], 300)
        self.assertIn("parse error", self.evenkeel(*command, "--query", "pod-cpu=(", search_path=config, status=1))
        self.assertIn("no node", self.evenkeel(*command, "--query", "node-cpu=absent_x", search_path=config, status=1))

    def test_kubectl_runs_it_as_a_plugin(self):
        config = self.save("config", kubeconfig(self.cluster, {"token": self.token}))
        environment = {"PATH": f"{BUILD}:{os.environ['PATH']}", "KUBECONFIG": config}
        self.assertIn(b"Status of test", subprocess.check_output(["kubectl", "evenkeel", "status"], env=environment))

    def test_a_token_file_and_client_certificates_log_in(self):
        (self.folder / "token").write_text(self.token + "\n")
        self.assert_reads({"tokenFile": "token"})
        self.plane.certify("reader", f"/CN={READER}")
        self.assert_reads({"client-certificate": "reader.crt", "client-key": "reader.key"})
        certificate, key = ((self.folder / f"reader.{part}").read_text() for part in ("crt", "key"))
        encoded = [base64.b64encode(pem.encode()).decode() for pem in (certificate, key)]
        self.assert_reads(
            {"client-certificate-data": encoded[0], "client-key-data": encoded[1], "client-key": "absent"}
        )
        self.assert_reads(self.plugin({"clientCertificateData": certificate, "clientKeyData": key}))

    def test_a_plugin_runs_again_only_when_its_token_is_refused_or_expired(self):
        expired = {"token": self.token, "expirationTimestamp": "2020-01-01T00:00:00Z"}
        self.assert_reads(self.plugin({"token": "revoked"}, expired, {"token": self.token}, {"token": "unused"}))
        self.assertEqual(json.loads((self.folder / "answers").read_text()), [{"token": "unused"}])
        asked = json.loads((self.folder / "asked").read_text())["spec"]
        self.assertEqual((asked["interactive"], asked["cluster"]["server"]), (False, self.plane.url))

    def test_a_missing_plugin_shows_its_hint(self):
        user = {"exec": {"command": "no-such-plugin", "apiVersion": "v1", "installHint": "Install it from the shelf."}}
        self.assertIn("Install it from the shelf.", self.status_as(user, status=1))

    def test_impersonation_decides_who_acts(self):
        self.assert_reads({"token": self.plane.admin_token, "as": READER})
        refusal = self.status_as({"token": self.plane.admin_token, "as": "guest"}, status=1)
        self.assertRegex(refusal, "HTTP 403.*guest.*deploy/read-only.yaml")

    def test_a_wrong_token_is_an_error(self):
        self.assertRegex(self.status_as({"token": "wrong"}, status=1), "HTTP 401.*Log in again")

    def test_the_servers_certificate_is_verified(self):
        user = {"token": self.token}
        self.plane.certify("other-ca", "/CN=other")
        for change in ({"certificate-authority": "other-ca.crt"}, {"tls-server-name": "wrong.test"}):
            self.assertIn("certificate", self.status_as(user, self.cluster | change, status=1).split("Check")[0])
        self.assert_reads(user, self.cluster | {"tls-server-name": "api.test"})
        self.assert_reads(user, {"server": self.plane.url, "insecure-skip-tls-verify": True})
        self.assertIn(
            "cannot go with", self.status_as(user, self.cluster | {"insecure-skip-tls-verify": True}, status=1)
        )

    def test_the_first_file_to_define_an_entry_wins(self):
        first = self.save("first", {"users": [{"name": "u", "user": {"token": self.token}}], "current-context": "gone"})
        second = self.save("second", kubeconfig(self.cluster, {"token": "wrong"}))
        search_path = f"/nonexistent:{first}::{second}"
        self.assertIn('no context "gone". It has test', self.evenkeel("status", search_path=search_path, status=1))
        self.assertIn("Status of test", self.evenkeel("status", "--context", "test", search_path=search_path))


if __name__ == "__main__":
    require_programs()
    unittest.main()
