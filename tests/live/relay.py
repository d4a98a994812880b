"""Passes evenkeel's requests on to the API server, so that a test can act at an exact point of a run."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from control_plane import kubeconfig


class Relay(ThreadingHTTPServer):
    """`before` and `after` see each change but the Lease's. If `after` returns True, the reply is lost.

    If `refusal` gives a status, that is the answer, and the server is not asked.
    """

    def __init__(self, cluster):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cluster = cluster
        self.changes = []
        self.listings = self.expiries = self.watching = 0
        self.expired = False
        self.node_use = {}
        self.before = self.after = self.refusal = lambda _method, _path: None
        self.config = cluster.folder / "relay"
        self.config.write_text(json.dumps(kubeconfig({"server": f"http://127.0.0.1:{self.server_port}"}, {})))
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has been killed is no error."""

    def metrics(self, kind):
        """Stands in for a metrics-server that knows the nodes' use, and has yet to see any pod."""
        items = [{"metadata": {"name": name}, "usage": use} for name, use in self.node_use.items() if kind == "Node"]
        return json.dumps({"kind": f"{kind}MetricsList", "items": items}).encode()

    def evictions(self):
        return [path for _, path, status, _ in self.changes if path.endswith("/eviction") and status < 300]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        relay, cluster = self.server, self.server.cluster
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {"Authorization": f"Bearer {cluster.token}", "Content-Type": self.headers.get("Content-Type", "")}
        changing = self.command != "GET" and "/leases" not in self.path and "dryRun" not in self.path
        if changing:
            relay.before(self.command, self.path)
        self.close_connection = True
        if "watch=1" in self.path:
            self.stream(headers)
            return
        relay.listings += self.path.startswith("/api/v1/pods?limit")
        with contextlib.suppress(OSError):
            if status := relay.refusal(self.command, self.path):
                reply = b"{}"
            elif "metrics.k8s.io" in self.path and relay.node_use:
                status, reply = 200, relay.metrics("Node" if "/nodes" in self.path else "Pod")
            else:
                status, reply = cluster.exchange(self.command, self.path, body, headers)
            if changing:
                relay.changes.append((self.command, self.path, status, body))
                if relay.after(self.command, self.path):
                    return
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)
            self.close_connection = False

    def stream(self, headers):
        """While `expired` is set, a watch is asked for from so long ago that the server has forgotten."""
        path = self.path.rpartition("=")[0] + "=1" if self.server.expired else self.path
        with contextlib.suppress(OSError), contextlib.closing(self.server.cluster.connect()) as connection:
            connection.request("GET", path, headers=headers)
            reply = connection.getresponse()
            self.server.watching += path == self.path and "/pods" in path
            self.send_response(reply.status)
            self.end_headers()
            for line in reply:
                self.server.expiries += b'"code":410' in line
                self.wfile.write(line)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass
