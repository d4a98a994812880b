"""Stands in for every node's kubelet: it starts and stops pods, and runs nothing."""

import contextlib
import http.client
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

STOP_SECONDS = 0.2
LOST = (OSError, ValueError, http.client.HTTPException, RuntimeError)


def is_ready(pod):
    ready = any(c["type"] == "Ready" and c["status"] == "True" for c in pod["status"].get("conditions", []))
    return ready and "deletionTimestamp" not in pod["metadata"]


class Kubelet:
    """`fate(pod)` may give another status than Ready, or None to leave the pod starting."""

    def __init__(self, plane):
        self.plane = plane
        self.running = True
        self.handled = set()
        self.workers = ThreadPoolExecutor(8)
        self.pods = {}
        self.reset()
        threading.Thread(target=self.watch, daemon=True).start()

    def reset(self):
        self.fate = lambda _: {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        self.fewest_ready = {}

    def stop(self):
        self.running = False
        self.workers.shutdown(cancel_futures=True)

    def count_ready(self, app):
        return sum(is_ready(pod) for pod in list(self.pods.values()) if pod["metadata"]["labels"].get("app") == app)

    def guard(self, app):
        """From now on, `fewest_ready[app]` is the lowest count that any event has shown."""
        self.fewest_ready[app] = self.count_ready(app)

    def watch(self):
        while self.running:
            with contextlib.suppress(*LOST), contextlib.closing(self.plane.connect()) as connection:
                listing = self.plane.request("GET", "/api/v1/pods")
                self.pods = {pod["metadata"]["uid"]: pod for pod in listing["items"]}
                for pod in listing["items"]:
                    self.handle(pod)
                path = "/api/v1/pods?watch=1&resourceVersion=" + listing["metadata"]["resourceVersion"]
                connection.request("GET", path, headers={"Authorization": f"Bearer {self.plane.admin_token}"})
                for line in connection.getresponse():
                    self.note(json.loads(line))
            time.sleep(0.2)

    def note(self, event):
        if event.get("type") in (None, "ERROR"):
            raise RuntimeError(event)
        pod = event["object"]
        if event["type"] == "DELETED":
            self.pods.pop(pod["metadata"]["uid"], None)
        else:
            self.pods[pod["metadata"]["uid"]] = pod
            self.handle(pod)
        for app, fewest in list(self.fewest_ready.items()):
            self.fewest_ready[app] = min(fewest, self.count_ready(app))

    def handle(self, pod):
        metadata = pod["metadata"]
        stopping = "deletionTimestamp" in metadata
        key = (metadata["uid"], stopping)
        if "nodeName" not in pod["spec"] or key in self.handled:
            return
        self.handled.add(key)
        path = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}"
        if stopping:
            body = {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}
            self.workers.submit(self.insist, time.monotonic() + STOP_SECONDS, "DELETE", path, body)
        elif status := self.fate(pod):
            self.workers.submit(self.insist, 0, "PATCH", path + "/status", {"status": status})

    def insist(self, due, *request):
        time.sleep(max(0, due - time.monotonic()))
        while self.running:
            try:
                self.plane.request(*request)
                return
            except LOST as error:
                if '"NotFound"' in str(error) or '"Conflict"' in str(error):
                    return
                time.sleep(0.2)
