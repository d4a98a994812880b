"""doctor --record: nothing private is in the file, and replaying it gives the same plan."""

import json
import unittest

from cluster_state import GIB, Guest, Node, Refused, Storage
from proxmox_case import ProxmoxCase
from replay import Replay
from stand_in import PASSWORD, TOKEN

NODES = ("Acme-1", "acme-2", "acme-3", "pve")
PRIVATE = ("acme", "BC:24", "10.20.30", "2001:db8", "987654", PASSWORD, TOKEN.split("=")[1], "a@pve", "127.0.0.1")


class Recording(ProxmoxCase):
    def setUp(self):
        """Every name here but one node's has "acme" in it."""
        state = self.given("")
        storages = {"acme-fast": Storage()}
        state.add(*(Node(name, bridges=("vmbr0", "acmenet"), storages=storages) for name in NODES))
        state.nodes["acme-2"].bridges, state.nodes["pve"].flags = ("vmbr0",), "sse2"
        secrets = {"description": "987654", "cipassword": "acme", "sshkeys": "ssh-ed25519 acme", "new-key": "acme"}
        secrets |= {"ipconfig0": "ip=10.20.30.4/24,ip6=2001:db8::1/64", "smbios1": "serial=acme", "args": "-k acme"}
        raw = [["lxc.mount.entry", "/dev/serial/by-id/acme dev/x none bind"], ["lxc.environment", "PIN=987654"]]
        for vmid, guest in enumerate(
            (
                {"config": secrets | {"net1": "virtio=BC:24:11:00:00:01,bridge=acmenet", "cpu": "host"}},
                {"config": {"scsi1": "acme-fast:vm-101-acme,size=100G,serial=acme"}, "tags": "plb_pin_pve;acme"},
                {"config": {"parent": "acme"}, "snapshot": {"ide2": "local:iso/acme.iso,media=cdrom"}},
                {"config": {"lxc": raw, "hostname": "acme"}, "kind": "lxc"},
                {"tags": "plb_anti_affinity_acme", "ha": "started", "pool": "acme/db"},
                {"tags": "plb_anti_affinity_acme", "config": {"hostpci0": "mapping=acme-gpu"}},
                {"config": {"hookscript": "shared:snippets/acme.sh"}, "ha_resource": {"comment": "acme"}},
            ),
            100,
        ):
            state.add(Guest(vmid, NODES[0], (vmid - 98) * GIB, name=f"vm-{vmid}-acme", **guest))
        state.mappings, state.replication = {"acme-gpu": (NODES[:2], True)}, [(106, "acme-3", {"comment": "acme"})]
        state.rules = [{"rule": "acme", "type": "node-affinity", "resources": "vm:104", "nodes": "Acme-1:2,acme-3:2"}]
        state.ceph_hosts = state.ceph_monitors = list(NODES[:3])
        state.backup_jobs = [{"pool": "acme/db", "mailto": "ops@acme.example", "storage": "acme-pbs"}]
        state.end(state.new_task("acme-2", "qmigrate", 100), "cannot reach acme-2 at 10.20.30.2")
        state.tasks[0].started = state.tasks[0].ended = state.tasks[0].ended - 7200
        self.file = self.folder / "recording.json"

    def assert_private(self):
        text = self.file.read_text().lower()
        self.assertEqual([word for word in PRIVATE if word.lower() in text], [])

    def test_a_replay_gives_the_same_plan_under_other_names(self):
        flags = ("--goal", "mend", "--allow", "local-storage")
        live = self.moves("--drain", NODES[0], *flags)
        self.assertEqual(live, {100: "acme-3", 101: "pve", 104: "acme-3", 105: "acme-2", 106: "acme-3"})
        self.environment["EVENKEEL_PROXMOX_PASSWORD"] = PASSWORD
        self.assertIn("recording.json", self.evenkeel("doctor", "--proxmox-user", "root@pam", "--record", self.file))
        self.assert_private()

        replay = self.enterContext(Replay(self.file, self.folder))
        self.source[1] = replay.address
        renamed = {vmid: f"node{NODES.index(node) + 1}" for vmid, node in live.items()}
        self.assertEqual(self.moves("--drain", "node1", *flags), renamed)
        self.assertRegex(self.findings, "ISO on local storage")
        self.assertRegex(self.findings, "lxc.mount.entry")

    def test_what_was_read_is_saved_even_if_the_rest_cannot_be(self):
        self.server.odd = lambda call: Refused("acme-2 is broken") if call.endswith("/options") else None
        self.evenkeel("doctor", "--record", self.file, "--proxmox-retry-wait", "0", status=1)
        self.assert_private()
        last = json.loads(self.file.read_text())["replies"][-1]
        self.assertEqual((last["path"], last["status"]), ("/cluster/options", 500))

    def test_only_an_earlier_recording_is_replaced_and_a_file_that_cannot_be_written_is_named(self):
        token = self.save("token", TOKEN)
        self.evenkeel("doctor", "--proxmox-token-file", token, "--record", token, status=1)
        self.assertEqual((token.read_text(), "is no recording" in self.errors), (TOKEN, True))
        for _ in range(2):
            self.evenkeel("doctor", "--record", self.file)
        self.evenkeel("doctor", "--record", self.folder / "missing/file", status=1)
        self.assertIn("missing/file", self.errors)


if __name__ == "__main__":
    unittest.main()
