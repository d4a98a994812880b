"""Configuration files: evenkeel's own, and ProxLB's."""

import json
import time
import unittest

import jsonschema
import yaml
from cluster_state import GIB, Guest
from proxmox_case import ROOT, ProxmoxCase
from stand_in import PASSWORD, TOKEN

OWN = "format: evenkeel.config/1\n"
EVERY_KEY = """
proxmox_api: {hosts: ['pve1', '[fd00::1]:8007'], user: a@pve, token_id: t, token_secret: hush,
              ssl_verification: False, timeout: 3, retries: 2, wait_time: 4}
proxmox_cluster:
  maintenance_nodes: ['a', 'z']
  ignore_nodes: ['z', '']
  overprovisioning: False
  maintenance_nodes_schedule: {duration: 2, pre-migration: 10, schedules: {b: ['Monday, 8:00']}}
balancing:
  enable: yes
  method: cpu
  mode: assigned
  balanciness: 5
  cpu_threshold: 70
  memory_threshold: 75
  balance_types: ['vm']
  enforce_affinity: False
  enforce_pinning: 1
  balance_larger_guests_first: True
  live: False
  with_local_disks: False
  with_conntrack_state: False
  parallel: True
  parallel_jobs: 3
  max_job_validation: 900
  max_node_inflow: 2
  cpu_overcommit: 4
  node_resource_reserve: {defaults: {memory: 4}, b: {memory: 0.5}}
  pools:
    web: {type: affinity, pin: [a, b], strict: False}
    empty:
service: {daemon: False, schedule: {interval: 30, format: minutes}, delay: {enable: True},
  log_level: DEBUG, enable_ha: True}
solver: {enable: False, log_dir: /var/log/proxlb}
"""


class Own(ProxmoxCase):
    def setUp(self):
        self.given("abc", "aab")

    def refusal(self, text):
        self.evenkeel("config", "check", self.save("c.yaml", text), status=1)
        return self.errors

    def test_a_mistake_is_named_with_its_line(self):
        self.assertIn(
            "c.yaml:3: max_move: there is no such key. The nearest is max-moves", self.refusal(OWN + "\nmax_move: 3")
        )
        self.assertIn("c.yaml:3: goal: this key appears twice", self.refusal(OWN + "goal: pack\ngoal: mend"))
        self.assertIn("c.yaml:2: threshold: give a number from 0 to 100", self.refusal(OWN + "threshold: lots"))
        self.assertIn(
            "c.yaml:4: rules.tag: there is no such key. The nearest is tags",
            self.refusal(OWN + "rules:\n- kind: pin\n  tag: x"),
        )
        self.assertIn("a pin needs nodes", self.refusal(OWN + "rules: [{kind: pin, tags: x}]"))
        self.assertIn("not a list", self.refusal(OWN + "goal: [pack, mend]"))
        self.assertIn("newer evenkeel", self.refusal("format: evenkeel.config/2"))
        self.assertIn(OWN.strip(), self.refusal("goal: pack"))

    def test_flags_beat_the_file_and_paths_are_relative_to_it(self):
        (self.folder / "etc").mkdir()
        self.save("etc/token", TOKEN)
        text = f"goal: Pack\nmax-moves: 7\nproxmox: {self.server.address}\n"
        text += "proxmox-ca: ../pve.crt\nproxmox-token-file: token"
        self.source = ["-c", self.save("etc/c.yaml", OWN + text)]
        del self.environment["EVENKEEL_PROXMOX_TOKEN"]
        policy = self.as_json("plan", "--max-moves", "9")["policy"]
        self.assertEqual((policy["goal"], policy["max_moves"]), ("pack", 9))
        self.assertEqual(self.as_json("plan", "--demo")["cluster"], "demo")

    def test_rules_choose_by_name_tag_pool_or_label(self):
        guests = self.state.guests
        guests[100].tags = guests[101].tags = "DB"
        guests[100].pool = guests[102].pool = "shop"

        def homes(*rules):
            moves = self.moves("--goal", "mend", "-c", self.save("c", OWN + "rules: " + json.dumps(rules)))
            return "".join(moves.get(vmid, guest.node) for vmid, guest in guests.items())

        ignore = {"kind": "ignore", "names": ["qemu/100"]}
        self.assertIn(homes({"kind": "apart", "tags": ["db"]}, ignore), ("abb", "acb"))
        self.assertEqual(homes({"kind": "together", "pools": ["shop"]}, ignore), "aaa")
        self.assertEqual(homes({"kind": "pin", "labels": "type=vm,pool!=shop", "nodes": ["c"]}), "acb")
        self.assertEqual(homes({"kind": "pin", "names": ["g*2"], "nodes": ["c"], "strict": False}), "aab")
        guests[101].tags = "plb_pin_a"
        self.assertEqual(homes({"kind": "pin", "names": ["g101"], "nodes": ["c"]}), "aab")

    def test_every_flag_has_a_key_and_the_example_and_the_schema_are_current(self):
        schema = json.loads(self.evenkeel("config", "schema"))
        self.assertEqual(schema, json.loads((ROOT / "examples/evenkeel.schema.json").read_text()))
        flags = {
            word.split(",")[-1][2:]
            for word in self.evenkeel("apply", "--help").split()
            if word.split(",")[-1].startswith("--")
        }
        self.assertLessEqual(flags - {"help", "config"}, set(schema["properties"]))
        example = ROOT / "examples/evenkeel.yaml"
        uncommented = "\n".join(
            line[1:] if line[:2].strip("# ") or line[:3] == "#  " else line
            for line in example.read_text().splitlines()
            if line.startswith("#")
        )
        for text in (example.read_text(), OWN + uncommented):
            jsonschema.validate(yaml.safe_load(text), schema)
            self.assertIn("is valid", self.evenkeel("config", "check", self.save("c", text)))
        with self.assertRaises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(OWN + "goal: fast"), schema)


class ProxLb(ProxmoxCase):
    def use(self, cluster=None, **balancing):
        api = {"hosts": [self.server.address], "user": "root@pam", "pass": PASSWORD, "ssl_verification": False}
        balancing = {"enable": True, "balance_types": ["vm", "ct"]} | balancing
        text = yaml.safe_dump({"proxmox_api": api, "proxmox_cluster": cluster, "balancing": balancing})
        self.source = ["-c", self.save("proxlb.yaml", text), "--settle", "0.2"]

    def test_every_key_is_carried_over_or_warned_of(self):
        self.given()
        imported = yaml.safe_load(self.evenkeel("config", "import", self.save("proxlb.yaml", EVERY_KEY)))
        warned = [line.split(": ")[3] for line in self.errors.splitlines()]
        self.assertEqual(
            warned, ["balancing.memory_threshold", "balancing.balance_larger_guests_first", "solver.log_dir"]
        )
        self.assertNotIn("hush", self.output)
        rules = [
            (rule["kind"], rule.get("labels") or rule["pools"], rule.get("strict")) for rule in imported.pop("rules")
        ]
        expected = [("ignore", "type=ct", None), ("ignore", "type=vm,status=running", None)]
        self.assertEqual(rules, [*expected, ("together", ["web"], None), ("pin", ["web"], False)])
        settings = """
            {format: evenkeel.config/1, proxmox: [pve1, '[fd00::1]:8007'], proxmox-insecure: true,
             proxmox-connect-timeout: 3, proxmox-attempts: 2, proxmox-retry-wait: 4, ignore-node: [z], maintenance: [a],
             maintenance-window: ['b=Monday 8:00 for 2h early 10m'], memory-overcommit: 1, resources: [cpu],
             usage: requests, threshold: 5, min-load: 70, max-moves: 1000, mend: [placement], drop-connections: true,
             parallel: 3, move-timeout: 900, parallel-per-node: 2, cpu-overcommit: 4,
             reserve: ['memory=4Gi', 'b:memory=0.5Gi'], once: true, interval: 30m, start-delay: 1h, log-level: debug,
             only-on-ha-master: true, mode: auto}"""
        self.assertEqual(imported, yaml.safe_load(settings))
        self.assertIn("0 warnings", self.evenkeel("config", "check", self.save("ours.yaml", self.output)))

    def test_it_balances_with_nothing_but_the_file_and_settles(self):
        state = self.given("abc", "aaa", kind="lxc").add(*(Guest(200 + n, "a") for n in range(3)))
        self.use(balance_types=[])
        self.assertEqual(self.moves(), {})
        self.use(balance_types=["ct"])
        self.assertLessEqual(set(self.moves()), {100, 101, 102})
        self.use(enable=False)
        self.assertIn("Dry run", self.evenkeel("apply", "--auto-approve"))
        self.use()
        self.assertEqual((self.apply()["summary"]["landed"], state.most_at_once), (4, 1))
        self.assertEqual(self.moves(), {})

    def test_maintenance_lasts_only_while_it_is_listed_and_yields_to_ignoring(self):
        state = self.given("abc", "aabc")
        self.use({"maintenance_nodes": ["a", "c"], "ignore_nodes": ["c"]})
        self.apply()
        self.assertEqual(state.homes(), "bbbc")
        self.use({"ignore_nodes": ["c"]})
        self.assertEqual(list(self.moves().values()), ["a"])

    def test_a_scheduled_window_drains_from_its_lead_time(self):
        self.given("ab", "a", memory=GIB)
        soon = time.strftime("%A, %H:%M", time.localtime(time.time() + 1800))
        for minutes, moves in ((10, {}), (40, {100: "b"})):
            self.use(
                {"maintenance_nodes_schedule": {"duration": 1, "pre-migration": minutes, "schedules": {"a": [soon]}}}
            )
            self.assertEqual(self.moves(), moves)

    def test_a_password_with_a_token_is_an_error(self):
        self.given()
        self.evenkeel(
            "config", "check", self.save("p", "proxmox_api:\n  pass: x\n  token_id: t\n  token_secret: y"), status=1
        )
        self.assertIn("p:2: proxmox_api.pass: a password cannot go with a token", self.errors)


if __name__ == "__main__":
    unittest.main()
