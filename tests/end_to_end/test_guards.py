"""Guards that hold for every command: what the demo may reach, what a platform lacks, and what is empty."""

import fcntl
import http.server
import json
import os
import signal
import subprocess
import threading
import unittest

from program_case import EVENKEEL, ROOT, ProgramCase

OWN = "format: evenkeel.config/1\n"
KUBERNETES = ROOT / "examples/kubernetes.yaml"
PROXMOX = ROOT / "examples/proxmox.json"
# Stands in for Slurm's tools: one idle node, one that is down, no jobs, and no right to drain.
SCONTROL = """#!/bin/sh
[ -e outage ] && exit 1
case "$*" in
  *"show config") echo "ClusterName = yard" ;;
  *"show nodes")
    echo "NodeName=up CPUAlloc=0 CPUTot=4 RealMemory=4000 State=IDLE Partitions=main SlurmdStartTime=50"
    echo "NodeName=dark CPUAlloc=0 CPUTot=4 RealMemory=4000 State=DOWN+NOT_RESPONDING Partitions=main" ;;
  *"show partitions") echo "PartitionName=main" ;;
  update*) echo "Invalid user id" >&2; exit 1 ;;
esac
"""
# Writes its arguments into the file that the first one names, each in brackets.
RECORDER = '#!/bin/sh\nfile=$1; shift; printf "[%s]" "$@" "$EVENKEEL_PROXMOX_TOKEN" > "$file"\n'


class GuardCase(ProgramCase):
    def setUp(self):
        super().setUp()
        for name, text in (("scontrol", SCONTROL), ("squeue", "#!/bin/sh\n"), ("record", RECORDER)):
            self.save(f"bin/{name}", text).chmod(0o755)

    def said(self, *words, status=0, variables=None, **more):
        environment = {"HOME": str(self.folder), "PATH": f"{self.folder}/bin:/usr/bin:/bin"} | (variables or {})
        more.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            [EVENKEEL, *words], cwd=self.folder, env=environment, capture_output=True, text=True, **more
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def config(self, text):
        return "-c", self.save("c.yaml", OWN + text).name


class Demo(GuardCase):
    def test_a_roll_runs_neither_its_command_nor_its_check(self):
        config = self.config("check: [touch, checked]\n")
        said = self.said("roll", "--demo", "--auto-approve", *config, "--nodes", "node-5", "--", "touch", "patched")
        self.assertEqual(said.count("The demo runs no command"), 1)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"bin", "c.yaml"})

    def test_waking_every_node_leaves_no_journal(self):
        self.said("power", "on", "--all", "--demo", *self.config("pools: [{name: p}]\n"))
        self.assertFalse((self.folder / ".local").exists())

    def test_it_stays_out_of_the_journal_of_the_cluster_that_a_file_names(self):
        self.said("apply", "--demo", "--auto-approve", *self.config("slurm: true\nstate-dir: real\n"))
        self.assertFalse((self.folder / "real").exists())

    def test_the_daemon_sends_no_notice(self):
        posts = []

        class Receiver(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                posts.append(self.path)
                self.send_error(500)

            def log_message(self, *_):
                pass

        with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/"
            config = self.config(f"slack-url: {url}\nwebhook-url: {url}\nmode: auto\nonce: true\n")
            self.assertIn("sends no notices", self.said("run", "--demo", *config, "--drain", "node-6"))
            self.assertEqual(posts, [])
            # A real cluster's run does reach the same receiver.
            self.said("run", "--slurm", *config, "--drain", "up", status=1)
            server.shutdown()
        self.assertNotEqual(posts, [])


class Lacks(GuardCase):
    def test_a_setting_that_cannot_be_honoured_is_refused_with_where_it_works(self):
        self.said("snapshot", "--demo", "--out", "snapshot.json")
        for words, cause in (
            ("plan --proxmox 127.0.0.1:1 --surge", "--surge: it is for Kubernetes, and this is Proxmox VE"),
            (f"plan -f {PROXMOX} --surge", "this is a dump of Proxmox VE"),
            ("plan -f snapshot.json --surge", "this is a snapshot. Give it when taking the snapshot"),
            (
                "status --slurm --prometheus http://127.0.0.1:1",
                "it is for a live Kubernetes cluster, and this is Slurm",
            ),
            (f"status -f {KUBERNETES} --prometheus http://127.0.0.1:1", "this is a dump of Kubernetes"),
            (
                "status --slurm --usage actual",
                "it is for Kubernetes, Proxmox VE or Nomad, and this is Slurm. Use requests",
            ),
            ("status --demo --usage actual", "only in evenkeel run"),
            ("place --slurm --cpus 1 --memory 1Gi", "place: it is for Kubernetes or Proxmox VE, and this is Slurm"),
            ("roll --slurm --reboot", "Give a command, as in"),
            ("run --demo --once --only-on-ha-master", "it is for a live Proxmox VE cluster"),
            ("run --slurm --once --gate-webhook 127.0.0.1:0", "it is for a live Kubernetes cluster"),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.said(*words.split(), status=1))

    def test_a_setting_that_does_no_harm_is_named_as_having_no_effect(self):
        for words in (
            "plan --demo --surge",
            "plan --slurm --surge",
            "plan --slurm --cooldown 1h",
            "doctor --slurm --steer gate",
            "doctor --demo --bandwidth 1Mi",
            "status --slurm --proxmox-insecure",
            f"status -f {KUBERNETES} --hot-node 1,2,3",
            f"status -f {KUBERNETES} --samples 9",
        ):
            with self.subTest(words):
                flag = [word for word in words.split() if word.startswith("--")][-1]
                self.assertIn(f"warning: {flag} has no effect: it is for", self.said(*words.split()))

    def test_a_setting_for_measuring_blocks_no_command_that_measures_nothing(self):
        config = self.config(
            "slurm: true\nusage: actual\npools: [{name: p, nodes: [up], driver: {start: [record, up]}}]"
        )
        for words in ("pause", "resume", "recover", "power on --all", "power status", "pause --demo"):
            self.said(*words.split(), *config)

    def test_a_setting_that_suits_or_is_off_gets_no_word(self):
        for words in (
            f"plan -f {KUBERNETES} --surge",
            f"plan -f {PROXMOX} --hot-node 1,2,3",
            "plan --demo --surge=false",
        ):
            self.assertNotIn("warning", self.said(*words.split()))

    def test_a_file_is_warned_of_only_on_the_cluster_that_it_names(self):
        config = self.config("slurm: true\nstate-namespace: ops\n")
        self.assertIn("c.yaml:3: state-namespace has no effect", self.said("plan", *config))
        self.assertNotIn("warning", self.said("plan", *config, "--demo"))


class Emptiness(GuardCase):
    def closed(self, keys):
        done = self.run_evenkeel("plan", "--demo", "-o", "json", *self.config(f"pools:\n- name: p\n  max: 1\n{keys}"))
        return [
            action["node"] for action in json.loads(done.stdout)["actions"] if action["kind"] == "close"
        ], done.stderr

    def test_a_pool_whose_nodes_or_selector_are_empty_holds_none(self):
        self.assertNotEqual(self.closed("")[0], [])
        for keys in ("nodes: []", "nodes:\n  # - node-1", "nodes: ''", "nodes: ['']", "selector: ''", "selector:"):
            with self.subTest(keys):
                closed, warnings = self.closed(f"  {keys}\n")
                self.assertEqual(closed, [])
                self.assertEqual(warnings.count(f"holds no node, since its key {keys.split(':')[0]} is empty"), 1)

    def test_an_empty_restriction_stops_a_command_that_acts_and_warns_one_that_reads(self):
        for key, acting in (
            ("selector: ''", "apply --auto-approve"),
            ("relieve:", "apply --auto-approve"),
            ("dry-run:", "apply --auto-approve"),
            ("act-window: []", "run --once --mode auto"),
            ("nodes: []", "roll --auto-approve -- true"),
            ("check: ['']", "roll --auto-approve -- true"),
        ):
            with self.subTest(key):
                command, *rest = acting.split()
                said = self.said(command, "--demo", *self.config(key + "\n"), *rest, status=1)
                self.assertIn(f"c.yaml:2: {key.split(':')[0]}: it is empty", said)
        self.assertIn(
            "warning: c.yaml:2: selector: it is empty", self.said("plan", "--demo", *self.config("selector:"))
        )

    def test_an_empty_restriction_blocks_neither_a_look_nor_the_way_back(self):
        config = self.config("demo: true\nselector:\npools: [{name: p}]\n")
        for words in ("power status", "power on --all", "apply --dry-run", "run --once", "doctor", "pause", "recover"):
            self.said(*words.split(), *config)
        self.assertIn("with 1 warning", self.said("config", "check", config[1]))

    def test_an_empty_key_of_a_section_gets_a_warning(self):
        for text in (
            "pools:\n- name: p\n  max:",
            "pools:\n- name: p\n  critical-labels: []",
            "descheduling:\n  chores:\n  - {kind: duplicates, namespaces: []}",
        ):
            self.assertRegex(self.said("config", "check", self.config(text)[1]), "c.yaml:4: .*restricts nothing")

    def test_an_empty_list_of_hosts_does_not_fall_to_another_cluster(self):
        self.save("proxlb.yaml", "proxmox_api: {hosts: []}\nbalancing: {enable: true}\n")
        self.assertRegex(self.said("run", "-c", "proxlb.yaml", status=1), r"hosts: it is empty[^\n]*\n$")
        self.assertRegex(self.said("pause", *self.config("proxmox:\n"), status=1), r"proxmox: it is empty[^\n]*\n$")
        self.assertRegex(self.said("apply", *self.config("proxmox: []\n"), status=1), r"proxmox: it is empty[^\n]*\n$")
        self.assertNotIn("empty", self.said("doctor", *self.config("proxmox: []\ndemo: true\n")))

    def test_a_rule_whose_list_is_empty_is_not_for_everyone(self):
        config = self.config("rules: [{kind: apart, names: [], labels: app}]\n")
        self.assertIn("names is empty", self.said("plan", "--demo", *config, status=1))

    def test_an_empty_word_of_a_command_stays_an_argument(self):
        pool = "slurm: true\npools: [{name: p, nodes: [up], hooks: {after-on: []}, driver: {start: %s}}]\n"
        for command in ("[record, got, -P, '', '{node}']", "\"record got -P '' {node}\""):
            self.said("power", "on", "--all", *self.config(pool % command))
            self.assertEqual((self.folder / "got").read_text(), "[-P][][up][]")
        self.assertIn("first word is empty", self.said("power", "status", *self.config(pool % "['', x]"), status=1))

    def test_an_empty_word_of_a_check_stays_an_argument(self):
        config = self.config("slurm: true\nnodes: [up]\ncheck: [record, got, '', '{node}']\n")
        self.said("roll", "--auto-approve", *config, "--", "true", status=1)
        self.assertEqual((self.folder / "got").read_text(), "[][up][]")

    def test_a_wrong_element_of_a_list_is_named_with_its_own_line(self):
        self.assertIn(
            "c.yaml:6: ", self.said("plan", *self.config("pools:\n- name: p\n  nodes:\n  - a\n  - b[2-"), status=1)
        )
        for key, good in (("allow", "jobs"), ("reserve", "cpu=1"), ("act-window", "Mon"), ("query", "pod-cpu=up")):
            config = self.config(f"{key}:\n- {good}\n- nonsense\n")
            self.assertIn("c.yaml:4: ", self.said("config", "check", config[1], status=1))


class WakingAll(GuardCase):
    def setUp(self):
        super().setUp()
        self.pool = self.config(
            "slurm: true\nstate-dir: state\npools: [{name: p, nodes: [up, dark], driver: {start: [record, '{node}']}}]"
        )

    def wake(self, **more):
        said = self.said("power", "on", "--all", *self.pool, **more)
        return said, [node for node in ("dark", "up") if (self.folder / node).exists()]

    def test_it_spares_and_names_a_disabled_node_even_while_the_platform_is_down(self):
        self.said("power", "disable", "dark", *self.pool)
        for _ in range(2):
            said, woken = self.wake()
            self.assertEqual(woken, ["up"])
            self.assertIn("power disable: dark", said)
            self.save("outage", "")

    def test_it_is_in_the_journal(self):
        self.wake()
        actions = self.json_of("history", *self.pool)["actions"]
        self.assertEqual(
            [(entry["kind"], entry["node"], entry["outcome"]) for entry in actions],
            [("power-on", "dark", "done"), ("power-on", "up", "done")],
        )

    def test_it_yields_to_another_run_unless_that_is_paused(self):
        self.said("recover", *self.pool)
        (path,) = (self.folder / "state").glob("*lock*")
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            said, woken = self.wake(status=1)
            self.assertEqual(woken, [])
            self.assertIn("evenkeel pause first", said)
            self.said("pause", *self.pool)
            self.assertEqual(self.wake()[1], ["dark", "up"])

    def test_a_damaged_journal_does_not_stop_it(self):
        self.save("state/journal.sqlite", "not a database, and long enough to be read as one" * 9)
        said, woken = self.wake()
        self.assertEqual(woken, ["dark", "up"])
        self.assertIn("without the journal", said)

    def test_a_driver_does_not_inherit_a_platforms_secret(self):
        self.wake(variables={"EVENKEEL_PROXMOX_TOKEN": "secret"})
        self.assertEqual((self.folder / "up").read_text(), "[]")


class Plumbing(GuardCase):
    def test_a_failed_child_has_failed_even_if_the_parent_ignores_sigchld(self):
        words = ("apply", "--slurm", "--drain", "up", "--auto-approve")
        said = self.said(*words, status=1, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        self.assertIn("Invalid user", said)

    def test_an_output_replaces_no_input_however_that_was_reached(self):
        dump = self.save("saved/deep/cluster.yaml", KUBERNETES.read_text())
        os.link(dump, self.folder / "linked.yaml")
        token = self.save("token", "secret")
        self.said("recover", "--slurm", "--state-dir", "state")
        for victim, words in (
            (dump, ("plan", "-f", "saved")),
            (dump, ("snapshot", "-f", "linked.yaml")),
            (dump, ("plan", "-f", "-")),
            (token, ("plan", "--demo", *self.config("listen-token-file: token\n"))),
            (next((self.folder / "state").glob("*.lock")), ("plan", "--demo", "--state-dir", "state")),
            (self.folder / "state/journal.sqlite", ("plan", "--demo", "--state-dir", "state")),
        ):
            with self.subTest(words), dump.open() as stdin:
                before = victim.read_bytes()
                self.assertIn("also an input", self.said(*words, "--out", victim, status=1, stdin=stdin))
                self.assertEqual(victim.read_bytes(), before)

    def test_an_output_may_replace_an_earlier_one(self):
        for _ in range(2):
            self.said("plan", "--demo", "--out", "plan.json")
        self.assertEqual(json.loads((self.folder / "plan.json").read_text())["format"], "evenkeel.plan/1")


class SavedPlans(GuardCase):
    def test_check_and_apply_hold_any_plan_to_the_limits_of_the_configuration(self):
        saved = self.json_of("plan", "--demo")
        by_hand = {"format": "evenkeel.plan/1", "actions": saved["actions"][:1]}
        for plan in (saved, by_hand, by_hand | {"policy": {}}):
            for command in (("check",), ("apply", "--auto-approve")):
                words = (*command, "--demo", self.save("p.json", plan))
                with self.subTest(command=command, policy=plan.get("policy")):
                    self.said(*words, *self.config("max-load: 100\n"))
                    self.assertIn("--max-load 1", self.said(*words, *self.config("max-load: 1\n"), status=1))
                    self.assertIn("no node matches", self.said(*words, *self.config("selector: nowhere\n"), status=1))


if __name__ == "__main__":
    unittest.main()
