"""What an operator of an ordinary cluster types and reads: drain, owners, and protections lifted for some work."""

import unittest

from objects import node, pods
from program_case import ProgramCase

SCRATCH = {"volumes": [{"name": "tmp", "emptyDir": {}}]}


class Operators(ProgramCase):
    def dump(self, *items):
        return "-f", self.save("dump.json", {"kind": "List", "items": [*map(node, "abcd"), *items]})

    def config(self, rule):
        return "-c", self.save("evenkeel.yaml", f"format: evenkeel.config/1\nrules:\n- {rule}\n")

    def test_text_speaks_of_owners_and_json_keeps_the_names(self):
        dump = self.dump(*pods("shop/web", "aaaaa", **SCRATCH), *pods("shop/api", "aaa"))
        text = " ".join(self.run_evenkeel("plan", *dump).stdout.split())
        self.assertIn("They take 3 of shop/api.", text)
        self.assertRegex(text, "5 of shop/web: [^.]*needs --allow scratch")
        plan = self.json_of("plan", *dump)
        self.assertEqual({action["owner"] for action in plan["actions"]}, {"shop/api"})
        self.assertIn("shop/web-7d9f-0, shop/web-7d9f-1", plan["findings"][0]["message"])
        self.assertEqual(plan["findings"][0]["workloads"], [f"shop/web-7d9f-{at}" for at in range(5)])

    def test_explain_takes_an_owner(self):
        dump = self.dump(*pods("shop/web", "aaaab", **SCRATCH), *pods("lab/web", "cd"))
        text = self.run_evenkeel("explain", *dump, "shop/web").stdout
        self.assertIn("It has 5 pods on 2 nodes.", text)
        self.assertIn("5 of shop/web stay", text)
        self.assertIn("4 of shop/web stay", self.run_evenkeel("explain", *dump, "a").stdout)
        self.assertIn("Similar names", self.run_evenkeel("explain", *dump, "web", status=1).stderr)

    def test_a_drains_moves_are_shown_apart_from_the_rest(self):
        dump = self.dump(*pods("shop/web", "aa"), *pods("shop/api", "bbbbbbbb"))
        _, drain, rest = self.run_evenkeel("plan", *dump, "--drain", "a").stdout.split("Actions for")
        self.assertEqual((drain.count("shop/web-"), drain.count("shop/api-")), (2, 0))
        self.assertEqual(rest.count("shop/web-"), 0)
        self.assertIn("evenkeel drain a", rest)
        moves = [action for action in self.json_of("plan", *dump, "--drain", "a")["actions"] if "from" in action]
        self.assertEqual({(move["from"], move.get("for_drain", False)) for move in moves}, {("a", True), ("b", False)})

    def test_a_rule_lifts_a_protection_for_its_namespace_or_selector_alone(self):
        dump = self.dump(*pods("shop/web", "aaaa", **SCRATCH), *pods("lab/api", "aaaa", **SCRATCH))
        for whom, owner in (("namespaces: [shop]", "shop/web"), ("labels: app=api", "lab/api")):
            config = self.config(f"{{kind: allow, allow: [Scratch], {whom}}}")
            plan = self.json_of("plan", *dump, *config, "--out", "plan.json")
            self.assertEqual({action["owner"] for action in plan["actions"]}, {owner})
            self.run_evenkeel("check", *dump, *config, "plan.json")
        other = self.config("{kind: allow, allow: [jobs], namespaces: [shop]}")
        self.assertEqual(self.json_of("plan", *dump, *other)["actions"], [])

    def test_a_rule_that_lifts_too_much_or_nothing_is_refused(self):
        for rule, words in (
            ("{kind: allow, allow: [scratch]}", "say whom the rule is for"),
            ("{kind: allow, allow: [scratch], namespaces: [], labels: app=web}", "namespaces is empty"),
            ("{kind: allow, namespaces: [shop]}", "needs a list"),
            ("{kind: ignore, allow: [scratch], namespaces: [shop]}", "no other rule takes one"),
            ("{kind: allow, allow: [never], namespaces: [shop]}", "scratch"),
        ):
            error = self.run_evenkeel("config", "check", self.config(rule)[1], status=1).stderr
            self.assertIn("evenkeel.yaml:3:", error)
            self.assertIn(words, error)

    def test_drain_moves_only_the_nodes_work(self):
        shown = self.run_evenkeel("drain", "--demo", "node-1", "--auto-approve", "--ignore-daemonsets", "--partial")
        moves = [line for line in shown.stdout.splitlines() if " move " in line and "→" in line]
        self.assertTrue(moves)
        self.assertEqual([line for line in moves if "node-1 →" not in line], [])

    def test_drain_changes_nothing_if_work_would_stay(self):
        nodes = [each["name"] for each in self.json_of("status", "--demo")["nodes"]][1:]
        refused = self.run_evenkeel("drain", "--demo", *nodes, "--auto-approve", status=1)
        self.assertIn("would stay, so nothing was done", refused.stderr)
        self.assertIn("behind for this cause", " ".join(refused.stdout.split()))


if __name__ == "__main__":
    unittest.main()
