"""What if: lost and added nodes, other replica counts, and manifests."""

import json
import unittest
from collections import Counter

from objects import ARCH, ZONE, claim, creator, mounts, near, node, pods, spread
from question_case import QuestionCase

MANIFEST = """# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata: {name: new}
---
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: new, namespace: shop}
spec:
  replicas: 4
  template:
    metadata: {labels: {app: new}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {labelSelector: {matchLabels: {app: new}}, topologyKey: kubernetes.io/hostname}
      containers:
      - {name: app, resources: {limits: {cpu: 2}}}
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: new}}
"""


class Assumptions(QuestionCase):
    def test_every_output_opens_with_them(self):
        asked = (*self.three_zones(*pods("shop/web", "abc")), "--lose", f"{ZONE}=a", "--scale", "shop/web=5")
        for command in (["status"], ["plan"], ["explain", "b"], ["fit", "--like", "web"], ["size"]):
            self.assertEqual(self.json_of(*command, *asked)["assumes"], [f"--lose {ZONE}=a", "--scale shop/web=5"])
            for form in ("text", "markdown", "html"):
                text = self.run_evenkeel(*command, *asked, "-o", form).stdout
                self.assertIn("Assuming", text.split("<h1>")[-1].splitlines()[0])

    def test_nothing_that_rests_on_one_is_applied(self):
        self.run_evenkeel("plan", "--demo", "--add-nodes", "1:node-1", "--out", "plan.json")
        refusal = self.run_evenkeel("apply", "--demo", "plan.json", "--auto-approve", status=1).stderr
        self.assertIn("assumes --add-nodes 1:node-1", refusal)
        for command in (["apply"], ["run"], ["roll"], ["drain", "node-2"]):
            self.assertIn("--lose", self.run_evenkeel(*command, "--demo", "--lose", "node-1", status=1).stderr)

    def test_a_manifest_is_read_as_the_api_server_would(self):
        daemons = "---\nkind: DaemonSet\nmetadata: {name: log}\nspec: {template: {spec: {containers: [{name: a}]}}}\n"
        dump = self.three_zones(*pods("shop/web", "a" * 9))
        plan = self.json_of("plan", *dump, "--max-moves", "0", "--add-work", self.save("new.yaml", MANIFEST + daemons))
        nodes = {fate["workload"]: fate["node"] for fate in plan["waiting"]}
        self.assertEqual([nodes[f"default/log+{at}"] for at in (1, 2, 3)], ["a", "b", "c"])
        self.assertEqual(Counter(nodes[f"shop/new+{at}"] for at in range(1, 5)), {"b": 1, "c": 1, None: 2})
        fit = self.json_of("fit", *dump, "--manifest", self.save("new.yaml", MANIFEST))
        self.assertEqual((fit["now"], fit["after_moves"], len(fit["actions"])), (2, 3, 1))
        error = self.run_evenkeel("fit", *dump, "--manifest", self.save("none.yaml", "kind: Secret"), status=1).stderr
        self.assertRegex(error, r"^evenkeel: \S*none.yaml: it has no Deployment")

    def test_nodes_of_a_type_take_its_size_and_labels_in_each_zone(self):
        waiting = pods("shop/arm", [""] * 4, {"cpu": "3"}, nodeSelector={ARCH: "arm64"})
        plan = self.json_of("plan", *self.three_zones(*waiting), *self.catalog(), "--add-nodes", "3:ARM")
        self.assertEqual(
            Counter(fate["node"] for fate in plan["waiting"]), {"ARM+1": 1, "ARM+2": 1, "ARM+3": 1, None: 1}
        )

    def test_waiting_replicas_keep_their_spread_and_their_affinity_among_themselves(self):
        nodes = [node(name, {ZONE: zone}) for name, zone in zip("abc", "ppq", strict=True)]
        spread_out = pods("shop/new", [""] * 14, {"cpu": "2"}, **spread("new"))
        fates = self.json_of("plan", *self.dump(*nodes, *spread_out))["waiting"]
        zones = Counter({"a": "p", "b": "p", "c": "q"}.get(fate["node"]) for fate in fates)
        self.assertEqual(zones, {"p": 6, "q": 5, None: 3})
        companions = pods("shop/app", ["", ""], {"cpu": "4"}, **near("db")) + pods("shop/db", [""], {"cpu": "2"})
        homes = {fate["node"] for fate in self.json_of("plan", *self.dump(*nodes, *companions))["waiting"]}
        self.assertEqual((len(homes), None in homes), (1, False))

    def test_new_replicas_mount_the_claims_of_their_template(self):
        nodes = [node(name, {ZONE: zone}) for name, zone in zip("abc", "ppq", strict=True)]
        for kind, name, mode, homes in (
            ("ReplicaSet", "data", "ReadWriteOnce", {"a": 1}),
            ("ReplicaSet", "data", "ReadWriteMany", {"a": 1, "b": 2}),
            ("ReplicaSet", "data", "ReadWriteOncePod", {}),
            ("StatefulSet", "files", "ReadWriteMany", {"a": 1, "b": 2}),
            ("StatefulSet", "data-wiki-7d9f-0", "ReadWriteOncePod", {"a": 1, "b": 2, "c": 2}),
        ):
            dump = self.dump(
                *nodes, *claim(name, mode, "p"), *pods("shop/wiki", "a", {"cpu": "4"}, kind, **mounts(name))
            )
            for source in (dump, ("-f", self.save("snapshot.json", self.run_evenkeel("snapshot", *dump).stdout))):
                fitting = sum(homes.values())
                self.assertEqual(self.json_of("fit", *source, "--like", "shop/wiki-7d9f")["now"], fitting, (kind, mode))
                self.assertEqual(self.homes(*source, "--scale", "shop/wiki-7d9f=9"), homes | {None: 8 - fitting})

    def test_a_manifests_own_claim_and_node_name_bind_its_replicas(self):
        dump = self.three_zones(*pods("shop/web", "a"))
        for mode, fitting in (("ReadWriteOnce", 2), ("ReadWriteOncePod", 1), ("ReadWriteMany", 6)):
            manifest = self.manifest(creator("Deployment", "new", "4", **mounts("data")), *claim("data", mode))
            self.assertEqual(self.json_of("fit", *dump, "--manifest", manifest)["now"], fitting, mode)
        manifest = self.manifest(creator("Deployment", "new", "4", 3, nodeName="b"))
        self.assertEqual(self.homes(*dump, "--add-work", manifest), {"b": 2, None: 1})

    def test_an_added_daemon_set_follows_the_nodes(self):
        asked = (
            *self.three_zones(*pods("shop/web", "abc")),
            "--add-work",
            self.manifest(creator("DaemonSet", "log", "2")),
        )
        self.assertEqual(self.homes(*asked, "--lose", "a")[None], 0)
        self.assertEqual(self.json_of("fit", *asked, "--add-nodes", "1:a", "--cpus", "1")["now"], 3 * 7 + 8)
        for catalog, nodes in (((), 1), ((*self.catalog(), "--types", "medium"), 2)):
            size = self.json_of("size", *asked, *catalog, "--max-load", "100")
            self.assertEqual((len(size["nodes"]), size["unplaced"]), (nodes, []))

    def test_an_owner_that_is_added_again_is_named(self):
        dump = self.three_zones(*pods("shop/web", "abc"))
        for name, count in (("web", 1), ("new", 0)):
            notes = self.json_of("plan", *dump, "--add-work", self.manifest(creator("Deployment", name, "1")))["notes"]
            self.assertEqual(sum("already has of shop/web" in note for note in notes), count)

    def test_replicas_that_differ_are_copied_from_the_largest_or_the_named_revision(self):
        newer = json.loads(json.dumps(pods("shop/web", "b", {"cpu": "5"})).replace("7d9f", "8e0a"))
        dump = self.three_zones(*pods("shop/web", "aa"), *newer)
        fit = self.json_of("fit", *dump, "--like", "shop/web")
        self.assertEqual((fit["subject"], fit["now"]), ("shop/web-8e0a-0", 4))
        self.assertEqual(self.json_of("fit", *dump, "--like", "shop/web-7d9f")["now"], 23)
        self.assertIn("like shop/web-8e0a-0", self.json_of("plan", *dump, "--scale", "shop/web=4")["notes"][-1])

    def test_a_type_with_a_device_resembles_the_nodes_that_have_it(self):
        needs = {"nodeSelector": {"pool": "ml"}, "tolerations": [{"key": "gpu", "operator": "Exists"}]}
        dump = self.three_zones(
            node("g", {"pool": "ml"}, "gpu", **{"nvidia.com/gpu": "1"}),
            *pods("shop/web", "abc"),
            *pods("ml/train", ["g", ""], {"nvidia.com/gpu": "1"}, **needs),
        )
        self.assertEqual(self.homes(*dump, *self.catalog(), "--add-nodes", "1:gpu"), {"gpu+1": 1})

    def test_status_counts_waiting_work_when_it_judges_a_failure(self):
        dump = self.three_zones(*pods("shop/web", "abc"))
        for replicas, words in ((20, "fits on the rest"), (21, "would not all fit")):
            self.assertIn(words, self.run_evenkeel("status", *dump, "--scale", f"shop/web={replicas}").stdout)

    def test_senseless_counts_are_refused(self):
        for flag, value, words in (
            ("--add-nodes", "99999999:node-1", "10000"),
            ("--add-nodes", "node-1", "3:node-1"),
            ("--scale", "shop/web=-1", "whole number"),
            ("--scale", "monitoring/agent=3", "on each node"),
            ("--lose", "", "empty"),
        ):
            error = self.run_evenkeel("plan", "--demo", flag, value, status=1).stderr
            self.assertIn(flag, error)
            self.assertIn(words, error.replace(",", ""))


if __name__ == "__main__":
    unittest.main()
