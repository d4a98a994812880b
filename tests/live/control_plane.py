"""A real etcd, kube-apiserver, kube-scheduler and Prometheus on loopback, for the length of a test suite."""

import contextlib
import http.client
import json
import secrets
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

SKIPPED = 77
COMPONENT_FLAGS = {
    "kubeconfig": "admin",
    "secure-port": 0,
    "leader-elect": "false",
    "kube-api-qps": 5000,
    "kube-api-burst": 5000,
}
COLLECTIONS = {
    "DaemonSet": "/apis/apps/v1/{}daemonsets",
    "Job": "/apis/batch/v1/{}jobs",
    "Deployment": "/apis/apps/v1/{}deployments",
    "PodDisruptionBudget": "/apis/policy/v1/{}poddisruptionbudgets",
    "StatefulSet": "/apis/apps/v1/{}statefulsets",
    "CSINode": "/apis/storage.k8s.io/v1/csinodes",
    "Namespace": "/api/v1/namespaces",
    "Node": "/api/v1/nodes",
    "PersistentVolume": "/api/v1/persistentvolumes",
    "PersistentVolumeClaim": "/api/v1/{}persistentvolumeclaims",
    "Pod": "/api/v1/{}pods",
    "RuntimeClass": "/apis/node.k8s.io/v1/runtimeclasses",
}


def require_programs():
    missing = [
        name for name in ("etcd", "kube-apiserver", "kubectl", "openssl", "prometheus") if not shutil.which(name)
    ]
    if missing:
        print(f"SKIPPED: {', '.join(missing)} not found. scripts/test installs them.", file=sys.stderr)
        sys.exit(SKIPPED)


def free_ports(count):
    """Below those that Linux gives to clients, one of which could take a port while its server restarts."""
    ports = set()
    while len(ports) < count:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", 20000 + secrets.randbelow(12000)))
            ports.add(probe.getsockname()[1])
    return list(ports)


def kubeconfig(cluster, user):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
    }


class ControlPlane(contextlib.ExitStack):
    """Nothing runs pods or reconciles here, so tests write the status that they need."""

    def start(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        api, client, peer = free_ports(3)
        self.url = f"https://127.0.0.1:{api}"
        self.admin_token = secrets.token_hex(16)
        self.certify("ca", "/CN=test-ca")
        self.certify("server", "/CN=api", "subjectAltName=IP:127.0.0.1,DNS:api.test")
        (self.folder / "tokens.csv").write_text(f"{self.admin_token},admin,admin,system:masters\n")
        admin = kubeconfig({"server": self.url, "certificate-authority": "ca.crt"}, {"token": self.admin_token})
        (self.folder / "admin").write_text(json.dumps(admin))

        store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        etcd = {"data-dir": "etcd", "listen-client-urls": store, "advertise-client-urls": store}
        etcd |= {"listen-peer-urls": peers, "initial-advertise-peer-urls": peers}
        self.spawn("etcd", etcd | {"initial-cluster": f"default={peers}", "unsafe-no-fsync": "true"})
        self.api_flags = {
            "etcd-servers": store,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": api,
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "127.77.0.0/16",
            "cert-dir": ".",
            "tls-cert-file": "server.crt",
            "tls-private-key-file": "server.key",
            "client-ca-file": "ca.crt",
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": self.url,
            "service-account-key-file": "server.key",
            "service-account-signing-key-file": "server.key",
            # These rely on controllers that only some suites run.
            "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
        }
        version = subprocess.run(["kube-apiserver", "--version"], capture_output=True, text=True, check=True).stdout
        self.has_policies = int(version.split(".")[1]) >= 34
        if self.has_policies:
            self.api_flags["feature-gates"] = "MutatingAdmissionPolicy=true"
            self.api_flags["runtime-config"] = "admissionregistration.k8s.io/v1beta1=true"
        self.start_api_server()
        trust = ssl.create_default_context(cafile=self.folder / "ca.crt")
        # Newer Pythons want key usages that a test's authority has no need of.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.connect = lambda: http.client.HTTPSConnection("127.0.0.1", api, context=trust)
        self.connections = {}
        self.callback(lambda: [connection.close() for connection in list(self.connections.values())])

    def start_api_server(self):
        self.api_server = self.spawn("kube-apiserver", self.api_flags)
        self.await_ready(self.api_server)

    def start_scheduler(self):
        self.scheduler = self.spawn("kube-scheduler", COMPONENT_FLAGS)

    def exchange(self, method, path, body, headers):
        """The status and body of the reply, over a connection that belongs to the calling thread."""
        connection = self.connections.setdefault(threading.get_ident(), self.connect())
        for last_attempt in (False, True):
            try:
                connection.request(method, path, body, headers)
                reply = connection.getresponse()
                return reply.status, reply.read()
            except (OSError, http.client.HTTPException):
                connection.close()
                if last_attempt:
                    raise
        return None

    def request(self, method, path, body=None):
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.admin_token}", "Content-Type": kind}
        status, text = self.exchange(method, path, body and json.dumps(body).encode(), headers)
        if status >= 300:
            raise RuntimeError(text.decode())
        return json.loads(text)

    @staticmethod
    def path_of(item):
        metadata = item["metadata"]
        return COLLECTIONS[item["kind"]].format(f"namespaces/{metadata.get('namespace')}/") + "/" + metadata["name"]

    def create(self, item, query=""):
        return self.request("POST", self.path_of(item).rpartition("/")[0] + query, item)

    def delete(self, item):
        self.request("DELETE", self.path_of(item) + "?gracePeriodSeconds=0")

    def start_prometheus(self, series):
        """`series` gives each series' value by the minute, from 0 for two hours ago to 120 for now."""
        now = int(time.time())
        points = [(name, minute, value) for name, values in series.items() for minute, value in values.items()]
        lines = [f"{name} {value} {now - 60 * (120 - minute)}\n" for name, minute, value in points]
        (self.folder / "history").write_text("".join(lines) + "# EOF\n")
        backfill = ["promtool", "tsdb", "create-blocks-from", "openmetrics", "history", "series"]
        subprocess.run(backfill, cwd=self.folder, check=True, capture_output=True)
        (self.folder / "no-scraping.yaml").write_text("{}")
        address = f"127.0.0.1:{free_ports(1)[0]}"
        flags = {"config.file": "no-scraping.yaml", "storage.tsdb.path": "series", "web.listen-address": address}
        server = self.spawn("prometheus", flags)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), direct.open(f"http://{address}/-/ready"):
                return f"http://{address}"
            time.sleep(0.2)
        raise RuntimeError("Prometheus did not start:\n" + (self.folder / "prometheus.log").read_text()[-3000:])

    def certify(self, name, subject, *extensions):
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", subject]
        command += ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
        if not name.endswith("ca"):
            command += ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        command += [word for extension in extensions for word in ("-addext", extension)]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def spawn(self, program, flags, *words):
        command = [shutil.which(program), *words, *(f"--{name}={value}" for name, value in flags.items())]
        with (self.folder / f"{Path(program).name}.log").open("w") as log:
            process = self.enter_context(subprocess.Popen(command, cwd=self.folder, env={}, stdout=log, stderr=log))
        self.callback(process.kill)
        return process

    def await_ready(self, server):
        deadline = time.monotonic() + 180
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(RuntimeError):
                self.kubectl("get", "--raw", "/readyz")
                self.kubectl("get", "namespace", "default", "kube-system")
                return
            time.sleep(0.5)
        raise RuntimeError("the API server did not start:\n" + (self.folder / "kube-apiserver.log").read_text()[-3000:])

    def kubectl(self, *words, stdin=""):
        command = ["kubectl", "--kubeconfig", "admin", "--cache-dir", "cache", *words]
        done = subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return done.stdout
