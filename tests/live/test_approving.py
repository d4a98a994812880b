"""--mode approve on a real control plane, where the held plan is in the ConfigMap."""

import json
import threading
import unittest
import urllib.error
import urllib.request

from acting_case import ActingCase
from control_plane import require_programs
from running_cluster import eventually


class Approving(ActingCase):
    def launch(self, folder):
        """Each copy has a state folder of its own, as a new pod would."""
        (self.folder / "token").write_text("sesame")
        flags = ["--listen", "127.0.0.1:0", "--interval", "0.5", "--patience", "0", "--log-format", "json"]
        flags += ["--approve-token-file", self.folder / "token", "--state-dir", self.folder / folder]
        self.daemon = self.start("run", "--mode", "approve", *flags)
        self.url = next(line["url"] for line in map(json.loads, self.daemon.stderr) if "url" in line)
        threading.Thread(target=self.daemon.stderr.read, daemon=True).start()

    def stop_daemon(self):
        self.daemon.terminate()
        self.assertEqual(self.daemon.wait(120), 0)

    def call(self, route, **body):
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"{self.url}/api/v1/{route}", data, {"Authorization": "Bearer sesame"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
                return reply.status if body else json.load(reply)
        except urllib.error.HTTPError as error:
            return error.code

    def await_rounds(self):
        due = self.call("state")["rounds"] + 3
        eventually(lambda: self.call("state")["rounds"] >= due, "more rounds")

    def await_held_plan(self, other_than=None):
        eventually(lambda: (self.call("state")["approval"] or {"id": other_than})["id"] != other_than, "a plan")
        return self.call("plan")

    def test_a_plan_waits_a_stale_one_is_refused_and_a_restart_neither_loses_nor_repeats_an_approval(self):
        self.given(2)
        self.cluster.run_app("web", ["n00"] * 4, {"cpu": "2"})
        relay = self.through_relay()
        self.launch("first")
        stale = self.await_held_plan()
        self.await_rounds()
        self.assertEqual((self.call("plan")["id"], relay.evictions()), (stale["id"], []))

        self.cluster.kubectl("cordon", "n01")
        eventually(lambda: self.call("state")["approval"] is None, "the plan to be dropped")
        self.assertEqual(self.call("approve", id=stale["id"]), 409)
        self.cluster.kubectl("uncordon", "n01")
        plan = self.await_held_plan(other_than=stale["id"])

        self.evenkeel("pause")
        self.assertEqual(self.call("approve", id=plan["id"]), 202)
        self.stop_daemon()
        self.evenkeel("resume")
        self.assertEqual(relay.evictions(), [])
        self.launch("second")
        eventually(lambda: self.cluster.homes("web") == ["n00", "n00", "n01", "n01"], "the moves")
        eventually(lambda: self.call("state")["progress"] is None, "the run's end")
        self.assertEqual([own["plan"] for own in self.call("history")["decisions"]], [plan["id"]])
        self.stop_daemon()

        self.cluster.add_node("n02")
        self.cluster.add_node("n03")
        self.cluster.run_app("api", ["n00"] * 2, {"cpu": "2"})
        self.launch("third")
        self.await_held_plan(other_than=plan["id"])
        self.await_rounds()
        self.assertEqual((len(relay.evictions()), len(plan["actions"])), (2, 2))


if __name__ == "__main__":
    require_programs()
    unittest.main()
