"""An error names the line that needs correcting, whatever the file's format, encoding and line ends."""

import json
import unittest

import yaml
from program_case import ROOT, ProgramCase

OWN = "format: evenkeel.config/1\n"
WARNINGS = "Warning: this is deprecated\n\nW0105 08:00:00.123456   42 gcp.go:119] so is this\n"
# Longer than any buffer between the file and the parser.
FILLER = "# é, and more of the same\n" * 20_000
ENCODINGS = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


class LineCase(ProgramCase):
    def assert_names(self, line, content, *command):
        done = self.run_evenkeel(*command, self.save("input", content).name, status=1)
        self.assertRegex(done.stderr, rf"\binput:{line}: ")
        return done.stderr

    def assert_names_the_mark(self, text, *command):
        """The wrong line is the one with ⚑, which is taken out."""
        line = text[: text.index("⚑")].count("\n") + 1
        for name, encode in ENCODINGS.items():
            with self.subTest(name, line=text.split("\n")[line - 1]):
                self.assert_names(line, encode(text.replace("⚑", "")), *command)

    def broken(self, text, old, new):
        """The text with the last `old` replaced."""
        before, found, after = text.rpartition(old)
        self.assertTrue(found)
        return before + new + after


class Configurations(LineCase):
    def test_a_slip_in_yaml_is_named_where_it_is_and_not_where_it_shows(self):
        for slip in (
            "⚑threshold 5\n\n# a note\ngoal: pack\n",
            '⚑goal: "pack\nthreshold: 5\n\n',
            '⚑goal: "pack\nthreshold: 5\nusage: "actual"\n',
            "⚑resources: [cpu, memory\n\ngoal: pack\n",
            "⚑resources: [cpu,\n\n",
            "rules:\n- ⚑kind apart\n  names: [a]\n",
            "rules:\n⚑- {kind: apart, names: [a]\n- {kind: apart, names: [b]}\n",
            "goal: pack\n⚑  threshold: 5\n",
            "resources: [\n  cpu,\n  ⚑}\n]\n",
            'goal: "one\n  ⚑two \\q"\n',
            "goal: pack\n⚑# \x07\nthreshold: 5\n",
            FILLER + "⚑goal: \x1b[0m\n" + FILLER,
            "goal: pack\n---\n\n⚑goal: pack\n",
        ):
            self.assert_names_the_mark(OWN + slip, "config", "check")

    def test_a_byte_that_is_not_utf_8_is_named(self):
        for end in (b"\n", b"\r\n", b"\r"):
            for bad in (b"# caf\xe9 au lait", b"# caf\xe9", b"# \xff"):
                with self.subTest(end=end, bad=bad):
                    lines = [OWN.strip().encode(), b"", bad, b"goal: pack", b""]
                    self.assert_names(3, end.join(lines), "config", "check")
        damaged = (OWN + "\n# ").encode("utf-16") + b"\x00\xd8" + "\ngoal: pack\n".encode("utf-16-le")
        self.assertIn("UTF-16", self.assert_names(3, damaged, "config", "check"))

    def test_a_slip_in_a_json_configuration_is_named(self):
        start = '{"format": "evenkeel.config/1",\n "goal": "pack",\n'
        for slip in (
            ' "threshold": 5, "usage": "actual"\n ⚑"cooldown": 5\n}\n',
            ' ⚑"threshold": "lots"\n}\n',
            ' ⚑"usage": "actual,\n "cooldown": 5\n}\n',
        ):
            self.assert_names_the_mark(start + slip, "config", "check")

    def test_an_alias_is_named_where_it_is_used_and_its_content_where_that_is_written(self):
        for text in (
            "goal: &word pack\nrules:\n- {kind: apart, names: [a]}\n⚑- *word\n",
            "goal: &word pack\n\n⚑threshold: *word\n",
            "rules:\n- &first\n  ⚑kind: apart\n  names: [a]\npools:\n- name: a\n  <<: *first\n",
            "goal: pack\n⚑threshold: *nothing\n",
        ):
            self.assert_names_the_mark(OWN + text, "config", "check")

    def test_an_absent_key_is_named_by_the_map_that_lacks_it(self):
        text = OWN + "pools:\n- name: a\n- name: b\n  grow: [true]\n  max: 0\n"
        self.assertIn("input:4: pools.min: ", self.assert_names(4, text, "config", "check"))


class Dumps(LineCase):
    def setUp(self):
        super().setUp()
        self.whole = yaml.safe_load((ROOT / "examples/kubernetes.yaml").read_text())

    def test_a_slip_deep_in_json_is_named(self):
        whole = {"apiVersion": "v1", "before": {"a": 1, "b": 2}, **self.whole, "after": {"c": 3, "d": 4}}
        text = WARNINGS + json.dumps(whole, indent=2) + "\n"
        for old, new in (
            ('"nodeName": ', '⚑"nodeName" '),
            ('"nodeName": "', '⚑"nodeName": '),
            ('"nodeName": "', '⚑"nodeName": "\\q'),
            ('"nodeName": ', '⚑"nodeName": [}, "a": '),
            ('"kind": "Node"', '⚑"kind": "Node'),
            ('"kind": "Node"', '⚑"kind": Node'),
            ('"after": ', '⚑"after: '),
            ('"b": 2', '⚑"b": two'),
            ('"d": 4', '⚑"d": four'),
            ('"kind": "List"', '⚑"kind": nul'),
        ):
            self.assert_names_the_mark(self.broken(text, old, new), "status", "-f")

    def test_a_list_that_never_ends_is_named_by_its_start(self):
        text = '{\n"kind": "List",\n"items": [\n' + json.dumps(self.whole["items"][0]) + ",\n\n"
        self.assertIn("cut off", self.assert_names(3, text, "status", "-f"))

    def test_a_slip_in_a_later_yaml_document_is_named(self):
        text = WARNINGS + yaml.safe_dump_all(self.whole["items"][:-1]) + FILLER + "---\n"
        for slip in ("kind: Pod\n⚑metadata\n\nspec: {}\n", "kind: Pod\n⚑note: \x07\n", 'a: b\n⚑kind: "Pod\nc: d\n'):
            self.assert_names_the_mark(text + slip, "status", "-f")

    def test_a_yaml_value_that_is_too_long_is_named(self):
        self.assertIn("64 MiB", self.assert_names(3, "kind: Pod\n\na: " + "x" * (65 << 20), "status", "-f"))


class OwnFiles(LineCase):
    def test_a_slip_or_a_wrong_field_in_a_plan_is_named(self):
        plan = self.json_of("plan", "--demo")
        for text, edits in (
            (
                json.dumps(plan, indent=2),
                [('"wave": ', '⚑"wave" '), ('"wave": ', '⚑"wave": -'), ('"kind": "move"', '⚑"kind": "hop"')],
            ),
            (yaml.safe_dump(plan), [("wave: ", "⚑wave: -"), ("kind: move", "⚑kind: hop"), ("seed: ", "⚑seed: x")]),
        ):
            for old, new in edits:
                self.assert_names_the_mark(self.broken(text, old, new), "check", "--demo")

    def test_a_slip_or_a_wrong_field_in_an_indented_snapshot_is_named(self):
        text = json.dumps(json.loads(self.run_evenkeel("snapshot", "--demo").stdout), indent=2)
        for new in ('⚑"profile" ', '⚑"profile": 99'):
            self.assert_names_the_mark(self.broken(text, '"profile": ', new), "status", "-f")

    def test_a_wrong_field_in_a_kubeconfig_is_named(self):
        text = (
            "# mine\nkind: &kind Config\ncurrent-context: a\ncontexts:\n- name: a\n  context: &own\n    cluster: a\n"
            "copy: *own\nclusters:\n- name: a\n  cluster:\n    server: https://127.0.0.1:1\n"
            "    ⚑certificate-authority-data: '?'\n"
        )
        self.assert_names_the_mark(text, "status", "--kubeconfig")


class Traces(LineCase):
    def test_a_wrong_job_is_named(self):
        job = "1 0 -1 600 2" + " -1" * 13 + "\n"
        for slip in ("⚑1 0 -1\n", "⚑" + job.replace("600", "ten")):
            self.assert_names_the_mark("; MaxProcs: 4\n\n" + job * 9000 + slip + job, "simulate", "--trace")

    def test_a_wrong_sample_is_named(self):
        for name, encode in ENCODINGS.items():
            with self.subTest(name):
                self.save("trace/a", encode("# percent\n5\n\nlots\n7\n"))
                done = self.run_evenkeel("simulate", "--trace", "trace", "--nodes", "2", status=1)
                self.assertIn("trace/a:4: ", done.stderr)


if __name__ == "__main__":
    unittest.main()
