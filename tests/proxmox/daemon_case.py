"""Starts the daemon on the stand-in, and talks to its server."""

import http.client
import json
import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from proxmox_case import ProxmoxCase

BRISK = ("--interval", "0.2", "--patience", "0", "--smoothing", "1", "--log-format", "json")
AUTO = ("--mode", "auto")
APPROVE_TOKEN = "let-it-run"


def eventually(probe, what):
    deadline = time.monotonic() + 120
    while not probe():
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting for {what}")
        time.sleep(0.05)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.notices.put((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Running:
    def __init__(self, process):
        self.process = process
        self.port = int(json.loads(process.stderr.readline())["url"].split(":")[2])
        self.log = []
        threading.Thread(target=lambda: self.log.extend(map(json.loads, process.stderr)), daemon=True).start()

    def get(self, path, method="GET", body=None, trust=None, **headers):
        kind = http.client.HTTPSConnection if trust else http.client.HTTPConnection
        connection = kind("127.0.0.1", self.port, **({"context": trust} if trust else {}))
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        answer = reply.status, reply.read().decode()
        connection.close()
        return answer

    def state(self):
        return json.loads(self.get("/api/v1/state")[1])

    def read(self, route):
        return json.loads(self.get(f"/api/v1/{route}")[1])

    def order(self, route, token=APPROVE_TOKEN, headers=None, **body):
        headers = {"Authorization": f"Bearer {token}"} | (headers or {})
        return self.get(f"/api/v1/{route}", "POST", json.dumps(body), **headers)[0]

    def await_held_plan(self, other_than=None):
        seen = []
        eventually(
            lambda: seen.append(self.state()["approval"]) or (seen[-1] and seen[-1]["id"] != other_than), "a plan"
        )
        return seen[-1]["id"]

    def stop(self):
        self.process.terminate()
        if self.process.wait(120) != 0:
            raise AssertionError(self.log)

    def await_role(self, role):
        eventually(lambda: self.state()["role"] == role, role)

    def await_rounds(self, count=3):
        due = self.state()["rounds"] + count
        eventually(lambda: self.state()["rounds"] >= due, "more rounds")


class DaemonCase(ProxmoxCase):
    def launch(self, *flags):
        return Running(self.start("run", "--listen", "127.0.0.1:0", *BRISK, *flags))

    def launch_asking(self, *flags):
        return self.launch("--mode", "approve", "--approve-token-file", self.save("approve", APPROVE_TOKEN), *flags)

    def receiver(self):
        receiver = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Receiver))
        receiver.notices = queue.Queue()
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        self.addCleanup(receiver.shutdown)
        return receiver
