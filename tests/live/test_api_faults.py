"""Faults that a real API server does not show on demand, played by a stand-in."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
import unittest
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

from control_plane import kubeconfig

EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", Path(__file__).resolve().parents[2] / "build/release")) / "evenkeel"
KINDS = ("Node", "PodDisruptionBudget", "PersistentVolumeClaim", "PersistentVolume", "CSINode", "Namespace")
HANG = None


def page(*names, token=""):
    pods = [{"metadata": {"name": name}, "spec": {"nodeName": "a", "containers": []}} for name in names]
    return 200, {}, json.dumps({"kind": "PodList", "metadata": {"continue": token}, "items": pods or None})


class Handler(BaseHTTPRequestHandler):
    """Lists of pods follow the server's script, whose last reply repeats. The rest is a one-node cluster."""

    def do_GET(self):
        url = urlparse(self.path)
        self.server.requests.append(self)
        kind = next((kind for kind in KINDS if url.path.endswith(f"/{kind.lower()}s")), None)
        if "metrics.k8s.io" in url.path:
            reply = self.server.metrics.pop(0)
        elif url.path.endswith("/api/v1/pods"):
            self.server.tokens += parse_qs(url.query).get("continue", [""])
            reply = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        elif kind:
            nodes = [{"metadata": {"name": "a"}, "status": {}}] * (kind == "Node")
            reply = 200, {}, json.dumps({"kind": f"{kind}List", "items": nodes})
        else:
            reply = 404, {}, ""
        if reply is HANG:
            self.rfile.read()
            return
        status, headers, body = reply
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class ApiFaults(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.server.requests, self.server.tokens = [], []
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def observe(self, *script, cluster=None, flags=()):
        """The pods' names, or the error."""
        self.server.script = list(script)
        with tempfile.NamedTemporaryFile("w") as config:
            json.dump(kubeconfig(cluster or {"server": self.url}, {"token": "secret"}), config)
            config.flush()
            command = [EVENKEEL, "snapshot", "--kubeconfig", config.name, *flags]
            done = subprocess.run(command, env={}, capture_output=True, text=True)
        if done.returncode != 0:
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            return done.stderr
        self.records = json.loads(done.stdout)["items"]
        return [item["name"] for item in self.records if item["record"] == "workload"]

    def test_an_empty_page_is_not_the_end(self):
        self.assertEqual(self.observe(page("x", token="a+b="), page(token="c"), page("y")), ["default/x", "default/y"])
        self.assertEqual(self.server.tokens, ["", "a+b=", "c"])

    def test_an_expired_listing_starts_again_without_its_old_pages(self):
        self.assertEqual(self.observe(page("old", token="t"), (410, {}, ""), page("new")), ["default/new"])
        self.assertIn("HTTP 410", self.observe((410, {}, "")))

    def test_throttling_and_passing_failures_are_waited_out(self):
        cut = (200, {"Content-Length": 999}, "{")
        self.assertEqual(
            self.observe((429, {"Retry-After": 1}, ""), (503, {}, "<html>"), cut, page("x")), ["default/x"]
        )

    def start_daemon(self, *script):
        """Returns the daemon and its address. Without a signal, the script would hold it for minutes."""
        self.server.script = list(script)
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "config").write_text(json.dumps(kubeconfig({"server": self.url}, {"token": "secret"})))
        flags = ["--listen", "127.0.0.1:0", "--log-format", "json", "--interval", "0.1", "--request-timeout", "10m"]
        command = [EVENKEEL, "run", "--kubeconfig", folder / "config", "--state-dir", folder, *flags]
        daemon = self.enterContext(subprocess.Popen(command, env={}, stderr=subprocess.PIPE, text=True))
        self.addCleanup(daemon.kill)
        return daemon, json.loads(daemon.stderr.readline())["url"].rstrip("/")

    def test_a_throttled_daemon_says_so_is_not_ready_and_stops_when_asked(self):
        daemon, url = self.start_daemon(page("x"), (429, {"Retry-After": 30}, ""))
        next(line for line in daemon.stderr if "asks to wait 30 s" in line)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.assertRaisesRegex(urllib.error.HTTPError, "503", direct.open, url + "/readyz")
        self.assertIn("throttling", direct.open(url + "/api/v1/state").read().decode())
        daemon.send_signal(signal.SIGTERM)
        self.assertEqual(daemon.wait(120), 0)

    def test_a_daemon_stops_when_asked_although_the_server_never_answers(self):
        daemon, _ = self.start_daemon(HANG)
        while not self.server.tokens:
            time.sleep(0.05)
        daemon.send_signal(signal.SIGTERM)
        self.assertEqual(daemon.wait(120), 0)

    def test_a_failed_or_partial_listing_is_never_an_emptier_cluster(self):
        first = page("x", token="t")
        self.assertIn("HTTP 500: etcd is down", self.observe(first, (500, {}, '{"message": "etcd is down"}')))
        self.assertIn("cut off", self.observe(first, (200, {}, page("y")[2][:-3])))
        self.assertIn("not a PodList", self.observe(first, (200, {}, "{}")))
        self.assertIn("HTTP 302", self.observe(first, (302, {"Location": self.url}, "")))
        self.assertIn("repeats one page", self.observe(first))
        self.assertIn("timed out", self.observe(HANG, flags=["--request-timeout", "200ms"]))

    def test_the_metrics_api_is_averaged_and_its_absence_is_an_error(self):
        def sample(kind, **item):
            return 200, {}, json.dumps({"kind": f"{kind}MetricsList", "items": [item]})

        self.server.metrics = []
        for cores in (1, 3):
            usage = {"usage": {"cpu": cores, "memory": 8}}
            self.server.metrics.append(sample("Node", metadata={"name": "a"}, usage={"cpu": 5, "memory": 9}))
            self.server.metrics.append(sample("Pod", metadata={"name": "x"}, containers=[usage]))
        self.server.metrics.append((404, {}, ""))
        flags = ["--usage", "actual", "--samples", "2", "--sample-interval", "1ms"]
        self.observe(page("x"), flags=flags)
        self.assertEqual([item["own_use"] for item in self.records if "own_use" in item], [[3000, 1]])
        self.assertEqual(self.records[-1]["measured"], [2000, 8])
        self.assertIn("metrics-server", self.observe(page("x"), flags=flags))

    def test_prometheus_gets_its_token(self):
        with tempfile.NamedTemporaryFile("w") as token:
            print("sesame", file=token, flush=True)
            flags = ["--usage", "actual", "--prometheus", self.url, "--prometheus-token-file", token.name]
            self.assertIn("query node-cpu: HTTP 404", self.observe(page("x"), flags=flags))
        self.assertEqual(self.server.requests[0].headers["Authorization"], "Bearer sesame")

    def test_no_credential_is_sent_without_tls(self):
        self.observe(page("x"))
        self.assertEqual({request.headers["Authorization"] for request in self.server.requests}, {None})

    def test_a_proxy_and_a_path_prefix_are_used(self):
        cluster = {"server": "http://127.0.0.1:1/clusters/one/", "proxy-url": self.url}
        self.assertEqual(self.observe(page("x"), cluster=cluster), ["default/x"])
        paths = "\n".join(request.path for request in self.server.requests)
        self.assertIn("http://127.0.0.1:1/clusters/one/api/v1/pods?limit=500", paths)


if __name__ == "__main__":
    unittest.main()
