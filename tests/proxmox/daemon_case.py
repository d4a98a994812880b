"""Starts the daemon on the stand-in, and talks to its server."""

import http.client
import json
import threading
import time

from proxmox_case import ProxmoxCase

BRISK = ("--interval", "0.2", "--patience", "0", "--smoothing", "1", "--log-format", "json")
AUTO = ("--mode", "auto")


def eventually(probe, what):
    deadline = time.monotonic() + 120
    while not probe():
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting for {what}")
        time.sleep(0.05)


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

    def await_role(self, role):
        eventually(lambda: self.state()["role"] == role, role)

    def await_rounds(self, count=3):
        due = self.state()["rounds"] + count
        eventually(lambda: self.state()["rounds"] >= due, "more rounds")


class DaemonCase(ProxmoxCase):
    def launch(self, *flags):
        return Running(self.start("run", "--listen", "127.0.0.1:0", *BRISK, *flags))
