"""`init` writes a configuration that suits the cluster, is valid, and replaces nothing."""

import re
import unittest

import yaml
from program_case import ROOT, ProgramCase

DUMPS = (ROOT / "examples/kubernetes.yaml", ROOT / "examples/proxmox.json")


def taken_up(text):
    return re.sub(r"^#(?=[^ \n]|  )", "", text, flags=re.MULTILINE)


def cluster(*labels):
    size = {"allocatable": {"cpu": "4", "memory": "4Gi", "pods": "9"}}
    nodes = [
        {"kind": "Node", "metadata": {"name": f"n{at}", "labels": own}, "status": size} for at, own in enumerate(labels)
    ]
    return {"kind": "List", "items": [*nodes, {"kind": "Pod", "metadata": {"name": "p"}, "spec": {"containers": []}}]}


class Init(ProgramCase):
    def draft(self, *source, **more):
        text = self.run_evenkeel("init", *source, "-", **more).stdout
        for content in (text, taken_up(text)):
            self.assertIn(
                "with 0 warnings", self.run_evenkeel("config", "check", self.save("draft.yaml", content)).stdout
            )
        return text

    def test_the_file_names_its_cluster_and_changes_no_plan(self):
        snapshot = self.save("snapshot.json", self.run_evenkeel("snapshot", "--demo").stdout)
        for source in (("--demo",), ("-f", snapshot.name), *(("-f", dump) for dump in DUMPS)):
            with self.subTest(source):
                text = self.draft(*source)
                self.assertEqual(
                    self.json_of("plan", "-c", self.save("elsewhere/c.yaml", text)), self.json_of("plan", *source)
                )
                self.run_evenkeel("plan", "-c", self.save("all.yaml", taken_up(text)))

    def test_it_offers_to_lift_what_holds_this_clusters_work(self):
        text = self.draft("-f", DUMPS[0])
        self.assertIn("- stateful: 1 pod (StatefulSet pod)", text)
        self.assertNotIn("allow", yaml.safe_load(text))
        rule = {"kind": "allow", "namespaces": ["shop"], "allow": ["scratch"]}
        self.assertEqual(yaml.safe_load(taken_up(text))["rules"], [rule])

    def test_it_finds_the_pools_and_leaves_an_autoscalers_nodes_to_it(self):
        key = "eks.amazonaws.com/nodegroup"
        control = {key: "head", "node-role.kubernetes.io/control-plane": ""}
        offered = yaml.safe_load(
            taken_up(self.draft("-f", self.save("c.json", cluster({key: "1"}, {key: "web"}, control))))
        )
        self.assertEqual(offered["group-by"], key)
        self.assertEqual(
            [(pool["name"], pool["selector"]) for pool in offered["pools"]], [("1", key + "=1"), ("web", key + "=web")]
        )
        text = self.draft("-f", self.save("c.json", cluster({"karpenter.sh/nodepool": "a"})))
        self.assertIn("because Karpenter manages its nodes", text.replace("\n# ", " "))
        self.assertNotIn("pools", yaml.safe_load(taken_up(text)))
        self.assertNotIn("goal", yaml.safe_load(text))

    def test_it_replaces_nothing_and_leaves_nothing_else(self):
        self.assertIn("Wrote evenkeel.yaml", self.run_evenkeel("init", "--demo").stdout)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["evenkeel.yaml"])
        self.save("evenkeel.yaml", "mine")
        (self.folder / "link").symlink_to("nowhere")
        for name in ((), ("link",), (".",)):
            self.assertIn("exists, and was left as it is", self.run_evenkeel("init", "--demo", *name, status=1).stderr)
        self.assertIn("cannot create it", self.run_evenkeel("init", "--demo", "no/folder", status=1).stderr)
        self.run_evenkeel("init", "-f", "missing.json", "other.yaml", status=1)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["evenkeel.yaml", "link"])
        self.assertEqual((self.folder / "evenkeel.yaml").read_text(), "mine")

    def test_names_stay_text_and_standard_input_is_not_named(self):
        odd = "a\nmode: auto\u2028mode: auto\x1b"
        dump = self.save(odd, cluster({"pool": odd}, {"pool": "b"}))
        written = yaml.safe_load(self.draft("-f", dump))
        self.assertEqual((written["file"], written.get("mode")), ([str(dump)], None))
        self.assertNotIn("file", yaml.safe_load(self.draft("-f", "-", stdin=dump.read_text())))


if __name__ == "__main__":
    unittest.main()
