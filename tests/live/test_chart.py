"""The Helm chart on a real control plane. No kubelet runs its pod, so the test runs what the pod would."""

import base64
import json
import os
import shutil
import subprocess
import sys
import unittest

import yaml
from acting_case import ActingCase
from control_plane import SKIPPED, require_programs
from running_cluster import ROOT, eventually


class Chart(ActingCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.kubectl("delete", "-f", ROOT / "deploy/read-only.yaml", "-f", ROOT / "deploy/acting.yaml")
        cls.cluster.kubectl("create", "namespace", "ops")
        cls.cluster.kubectl("label", "namespace", "ops", "pod-security.kubernetes.io/enforce=restricted")

    def helm(self, *words, status=0):
        home = {"KUBECONFIG": str(self.cluster.folder / "admin"), "HOME": str(self.folder), "PATH": os.environ["PATH"]}
        done = subprocess.run(["helm", "-n", "ops", *words], env=home, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def install(self, **values):
        (self.folder / "values").write_text(json.dumps(values))
        self.helm("lint", "--strict", ROOT / "deploy", "-f", self.folder / "values")
        self.helm("upgrade", "--install", "evenkeel", ROOT / "deploy", "-f", self.folder / "values")

    def fetch(self, *words):
        return json.loads(self.cluster.kubectl("-n", "ops", "get", *words, "-o", "json"))

    def run_as_the_pod(self, spec):
        """With its arguments, volumes and account, and on loopback."""
        (container,) = spec["containers"]
        line = "\n".join(container["args"]).replace("0.0.0.0:9742", "127.0.0.1:0")
        for mount, volume in zip(container["volumeMounts"], spec["volumes"], strict=True):
            folder = self.folder / mount["name"]
            folder.mkdir(exist_ok=True)
            line = line.replace("=" + mount["mountPath"], f"={folder}")
            if "configMap" in volume:
                for name, text in self.fetch("configmap", volume["configMap"]["name"])["data"].items():
                    (folder / name).write_text(text)
            if "secret" in volume:
                for name, text in self.fetch("secret", volume["secret"]["secretName"])["data"].items():
                    (folder / name).write_bytes(base64.b64decode(text))
        token = self.cluster.kubectl("-n", "ops", "create", "token", spec["serviceAccountName"]).strip()
        self.config = self.cluster.save_config("pod", token)
        return self.start(*line.split("\n"))

    def test_it_observes_by_default_and_acts_once_it_is_told_to(self):
        self.cluster.reset(2)
        self.cluster.run_app("web", ["n00"] * 2, {"cpu": "4"})
        self.install(config={"patience": 0})
        self.addCleanup(self.helm, "uninstall", "evenkeel")
        # The namespace admits only restricted pods.
        eventually(lambda: self.fetch("pods")["items"], "its pod")
        daemon = self.run_as_the_pod(self.fetch("deployment", "evenkeel")["spec"]["template"]["spec"])
        self.assertTrue(any("moves=1" in line for line in daemon.stderr))
        self.evenkeel("apply", "--auto-approve", status=1)
        self.assertEqual(self.cluster.homes("web"), ["n00", "n00"])

        token = self.fetch("secret", "evenkeel")["data"]
        self.install(mode="auto", steering="webhook", replicas=0, prepull=True)
        self.assertEqual(self.fetch("secret", "evenkeel")["data"], token)
        hook = self.fetch("mutatingwebhookconfiguration", "evenkeel-steering")["webhooks"][0]
        self.assertEqual(hook["clientConfig"]["service"]["namespace"], "ops")

        self.install(mode="approve", config={"patience": 0}, stateClaim="journal")
        asking = self.run_as_the_pod(self.fetch("deployment", "evenkeel")["spec"]["template"]["spec"])
        self.assertTrue(any("waits for approval" in line for line in asking.stderr))
        self.assertIn("default/web-", self.evenkeel("approve", "--dry-run"))
        asking.terminate()
        self.finish(asking)

        profile = {"name": "p", "plugins": {"balance": {"enabled": ["RemoveDuplicates"]}}}
        steering = {"steering": "policy"} if self.cluster.has_policies else {}
        self.install(mode="auto", kind="CronJob", deschedulerPolicy={"profiles": [profile]}, **steering)
        self.cluster.await_gate(self.cluster.has_policies)
        job = self.fetch("cronjob", "evenkeel")["spec"]["jobTemplate"]
        self.finish(self.run_as_the_pod(job["spec"]["template"]["spec"]))
        self.assertEqual(self.cluster.homes("web"), ["n00", "n01"])

    def test_the_service_monitor_finds_the_service_and_a_misspelt_value_is_refused(self):
        text = self.helm("template", ROOT / "deploy", "--set", "serviceMonitor.enabled=true,serviceMonitor.labels.a=b")
        made = {item["kind"]: item for item in yaml.safe_load_all(text) if item}
        monitor, service = made["ServiceMonitor"], made["Service"]
        self.assertEqual(monitor["spec"]["selector"]["matchLabels"], service["metadata"]["labels"])
        self.assertEqual(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][0]["name"])
        self.assertEqual(monitor["metadata"]["labels"]["a"], "b")
        self.assertIn("observe", self.helm("template", ROOT / "deploy", "--set", "mode=on", status=1))


if __name__ == "__main__":
    require_programs()
    if not shutil.which("helm"):
        print("SKIPPED: helm not found. scripts/test installs it.", file=sys.stderr)
        sys.exit(SKIPPED)
    unittest.main()
