"""Files as people really save them, and those that cannot be read without guessing."""

import copy
import gzip
import json
import resource
import unittest

import yaml
from program_case import ROOT, ProgramCase, cap_memory

WARNINGS = (
    "Warning: v1 ComponentStatus is deprecated in v1.19+: really\n"
    "W0105 08:00:00.123456   42 gcp.go:119] WARNING: the gcp auth plugin is deprecated\n"
    "To learn more, consult the documentation\n"
    "E0105 08:00:00.123456   42 memcache.go:287] couldn't get resource list for metrics.k8s.io/v1beta1: {oh}\n"
)
LOCALE = 'perl: warning: Setting locale failed.\n\tLANG = "x"\n    are supported and installed on your system.\n'
OWN = "format: evenkeel.config/1\n"
MIB = 1 << 20


def from_powershell(text, encoding="utf-16"):
    return text.replace("\n", "\r\n").encode(encoding)


def with_numbers_as_strings(value):
    return json.loads(json.dumps(value), parse_int=str, parse_float=str)


class Dumps(ProgramCase):
    def setUp(self):
        super().setUp()
        self.whole = json.loads(json.dumps(yaml.safe_load((ROOT / "examples/kubernetes.yaml").read_text())))
        self.items = self.whole["items"]
        for item in self.items:
            item["metadata"] |= {"uid": "1-" + item["metadata"]["name"], "annotations": {"note": "é 😀" * 9000}}
        self.json = json.dumps(self.whole, indent=4, ensure_ascii=False) + "\n"
        self.yaml = yaml.safe_dump(self.whole)
        self.rows = json.loads((ROOT / "examples/proxmox.json").read_text())

    def plan(self, content):
        return self.json_of("plan", "-f", self.save("dump", content))

    def refusal(self, content):
        done = self.run_evenkeel("plan", "-f", self.save("dump", content).name, status=1)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_each_way_of_saving_gives_the_same_plan(self):
        for clean, items in ((self.whole, self.items), (self.rows, self.rows)):
            expected = self.plan(clean)
            self.assertTrue(expected["actions"])
            text = json.dumps(clean, indent=4, ensure_ascii=False) + "\n"
            for name, content in {
                "byte-order mark": text.encode("utf-8-sig"),
                "UTF-16": from_powershell(text),
                "big-endian": from_powershell("\ufeff" + text, "utf-16-be"),
                "UTF-16 with warnings": from_powershell(WARNINGS + yaml.safe_dump(clean)),
                "gzip": gzip.compress(text.encode()),
                "gzip in two parts": gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
                "gzip of UTF-16": gzip.compress(from_powershell(text)),
                "lines": from_powershell("".join(json.dumps(item) + "\n" for item in items)),
                "concatenated": "".join(map(json.dumps, items)),
                "concatenated files": b"".join(json.dumps(item).encode("utf-8-sig") for item in items),
                "documents": "# saved by hand\n---\n" + yaml.safe_dump_all(items) + "---\n",
                "warnings": WARNINGS + LOCALE + text + WARNINGS,
                "twice": text + WARNINGS + text,
                "strings": with_numbers_as_strings(clean),
            }.items():
                with self.subTest(name):
                    self.assertEqual(self.plan(content), expected)

    def test_a_cluster_info_dump_is_read_as_a_folder_or_as_it_is_printed(self):
        def listed(kind):
            items = [{k: v for k, v in item.items() if k != "kind"} for item in self.items if item["kind"] == kind]
            return {"kind": kind + "List", "apiVersion": "v1", "metadata": {}, "items": items}

        expected = self.plan([item for item in self.items if item["kind"] in ("Node", "Pod")])["actions"]
        log = '==== START logs for container app of pod shop/web-0 ====\n{"cut\nerror: x' + "y" * 999
        log += "==== END logs for container app of pod shop/web-0 ====\n"
        printed = json.dumps(listed("Node")) + "\n" + json.dumps(listed("Pod")) + "\n" + log
        self.assertEqual(self.plan(printed)["actions"], expected)
        self.assertIn("cut off", self.refusal(printed[:-99]))
        self.save("info/nodes.json", listed("Node"))
        self.save("info/shop/pods.yaml", yaml.safe_dump(listed("Pod")))
        self.save("info/shop/events.json", listed("Event"))
        self.save("info/shop/web-0/logs.txt", "{ not for us")
        self.save("info/kube-system/pods.json", listed("Pod") | {"items": None})
        elsewhere = copy.deepcopy(next(item for item in self.items if item["kind"] == "Pod"))
        elsewhere["metadata"] |= {"namespace": "other", "uid": "other"}
        plan = self.json_of("plan", "-f", "info/")
        self.assertEqual((plan["actions"], plan["cluster"]), (expected, "info"))
        self.assertIn("--all-namespaces", str(plan["input_lacks"]))
        self.assertNotIn("--all-namespaces", str(self.plan(self.items + [elsewhere])["input_lacks"]))

    def test_what_would_take_a_guess_is_refused_by_its_cause(self):
        other = copy.deepcopy(self.items[0])
        other["metadata"]["uid"] = "2-a"
        for cause, content in (
            ("it is empty", ""),
            ("it is empty", from_powershell(WARNINGS)),
            ("cut off", self.json[:-9]),
            ("cut off", gzip.compress(self.json.encode())[:-9]),
            ("cut off", from_powershell(self.json)[:-1]),
            ("dump:5: this is a table.*kubectl get nodes,pods.* -o json", WARNINGS + "NAME   STATUS\na   Ready\n"),
            ("table.*kubectl get", "Name:               a\nRoles:              <none>\n"),
            ("table.*--output-format json", "┌────┬──────┐\n│ id │ type │\n"),
            ("plain text.*kubectl get", "a   Ready   <none>   1d   v1.34.0\n"),
            ("failed.*Forbidden", self.json + "Error from server (Forbidden): poddisruptionbudgets is forbidden\n"),
            ("two clusters are mixed.*Node a.*2-a.*1-a", [*self.items, other]),
            ("no nodes", [item for item in self.items if item["kind"] != "Node"]),
            ("dump:6: the key", WARNINGS + "kind: Node\nkind: Pod\n"),
        ):
            with self.subTest(cause):
                self.assertRegex(self.refusal(content), cause)


class Limits(ProgramCase):
    def refusal(self, *words):
        def cap():
            cap_memory(1024 * MIB)
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

        return self.run_evenkeel(*words, status=1, preexec_fn=cap).stderr

    def test_input_beyond_a_limit_is_refused_within_a_gibibyte(self):
        aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
        node = '{"kind":"Node","metadata":{"name":"%d"},"status":{"allocatable":{"r%d":1}}}\n'
        for cause, content in (
            ("nests too deeply", '{"a":' + "[" * 9999 + "]" * 9999 + "}"),
            ("nests too deeply", "a: " + "[" * MIB),
            ("aliases expand too far", aliases),
            ("limit of 64 MiB", '{"a":"' + "x" * 65 * MIB + '"}'),
            ("limit of 64 MiB", "{" + ('"a":"' + "x" * MIB + '",') * 65),
            ("limit of 64 MiB", "a: " + "x" * 65 * MIB),
            ("limit of 64 MiB", "a:\n" + ("- " + "x" * MIB + "\n") * 65),
            ("unpacks to over 400 times", gzip.compress(b" " * 16 * MIB) * 4096),
            ("more nodes than", "".join(node % (n, 0) for n in range(100_001))),
            ("more kinds of resource than", "".join(node % (n, n) for n in range(1001))),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.refusal("status", "-f", self.save("dump", content)))
        nodes = [
            {"kind": "Node", "metadata": {"name": f"n{n}"}, "status": {"allocatable": {"cpu": 1}}}
            for n in range(20_000)
        ]
        pods = [
            {
                "kind": "Pod",
                "metadata": {"name": f"p{n}"},
                "spec": {"nodeName": "n0", "containers": [], "nodeSelector": {"a": f"{n}"}},
            }
            for n in range(10_001)
        ]
        self.assertIn("more pairs", self.refusal("status", "-f", self.save("dump", nodes + pods)))
        self.assertIn("aliases expand too far", self.refusal("config", "check", self.save("c", OWN + aliases)))
        self.assertIn("longer than", self.refusal("simulate", "--trace", self.save("log", "1" * 2 * MIB)))
        with (self.folder / "dump").open("wb") as sparse:
            sparse.truncate(17 << 30)
        self.assertIn("limit of 16 GiB", self.refusal("status", "-f", "dump"))


class Typed(ProgramCase):
    def test_a_configuration_means_the_same_however_it_is_typed(self):
        def policy(content):
            return self.json_of("plan", "--demo", "-c", self.save("c", content))["policy"]

        clean = OWN + "goal: pack\nthreshold: 5\ncooldown: 5400\nrules:\n- kind: apart\n  names: [x]\n  strict: true\n"
        expected = policy(clean)
        self.assertEqual((expected["threshold"], expected["cooldown"]), (5, 5400))
        for old, new in (
            ("pack", "PACK  # for the night"),
            ("apart", "Apart"),
            (": 5\n", ":\t5%\n\n\t\n# more\n"),
            (": 5\n", ': "5 %"\n'),
            ("5400", "1h30m"),
            ("5400", "1H 30min"),
            ("true", "Yes"),
            ("true", "True"),
            ("\n  ", "\n\t"),
            ("- kind: apart\n  names: [x]\n  ", "\t-\tkind: apart\n\t\tnames: [x]\n\t\t"),
        ):
            with self.subTest(new):
                self.assertEqual(policy(clean.replace(old, new)), expected)
                self.assertEqual(policy(from_powershell(clean.replace(old, new))), expected)

    def test_a_list_of_names_needs_no_brackets_and_an_entry_that_matches_nothing_is_named(self):
        rule = OWN + "resources: CPU\nrules:\n- kind: pin\n  names: %s\n  nodes: %s\n"
        listed, bare = (
            self.json_of("plan", "--demo", "-c", self.save("c", rule % lists))
            for lists in (("[web-0, web-1, wbe]", "[node-4, node-9]"), ("web-0 , web-1,wbe", "node-4, node-9"))
        )
        self.assertEqual(bare["actions"], listed["actions"])
        self.assertIn(("shop/web-1", "node-4"), [(move["workload"], move["to"]) for move in bare["actions"]])
        for command in ("plan", "doctor"):
            self.assertIn("nothing matches wbe and node-9", self.run_evenkeel(command, "--demo", "-c", "c").stdout)

    def test_a_pool_takes_ranges_and_one_without_nodes_is_named(self):
        self.save("c", OWN + 'pools:\n- {name: a, nodes: "node-[1-2], node-6"}\n- {name: b, nodes: [noed-*]}\n')
        nodes = self.json_of("power", "status", "--demo", "-c", "c")["nodes"]
        self.assertEqual([node["name"] for node in nodes], ["node-1", "node-2", "node-6"])
        for command in ("plan", "doctor"):
            self.assertRegex(self.run_evenkeel(command, "--demo", "-c", "c").stdout, r"pool b\s+(It )?has no node")
        self.save("c", OWN + 'pools:\n- {name: a, nodes: "node-[1-"}\n')
        self.assertRegex(self.run_evenkeel("config", "check", "c", status=1).stderr, r"c:3.*n\[1-4\]")

    def test_a_path_may_start_from_the_home_folder(self):
        self.save("dump", (ROOT / "examples/proxmox.json").read_text())
        self.assertEqual(self.json_of("status", "-c", self.save("etc/c", OWN + "file: ~/dump\n"))["cluster"], "dump")

    def test_tabs_whose_width_matters_are_refused(self):
        unclear = self.save("c", OWN + "pools:\n  a:\n\tb: 1\n")
        self.assertIn("Indent with spaces", self.run_evenkeel("config", "check", unclear, status=1).stderr)

    def test_a_job_log_means_the_same_however_it_is_saved(self):
        jobs = "".join(f"1 {start} -1 600 2" + " -1" * 13 + "\n" for start in (0, 9000))
        clean = "; MaxProcs: 4\n" + jobs
        expected = self.json_of("simulate", "--trace", self.save("log", clean))
        self.assertEqual((expected["jobs"], expected["nodes"]), (2, 4))
        for content in (
            clean.encode("utf-8-sig"),
            from_powershell(clean),
            gzip.compress(clean.encode()),
            clean.replace(" ", "\t").upper(),
            "\n# a note\n" + clean.replace("\n", "  \n\n").rstrip() + " ; the last",
        ):
            self.assertEqual(self.json_of("simulate", "--trace", self.save("log", content)), expected)


if __name__ == "__main__":
    unittest.main()
