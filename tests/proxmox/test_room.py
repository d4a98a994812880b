"""What a move takes of its target's memory and storages."""

import unittest

from cluster_state import GIB, Guest, Storage
from proxmox_case import ProxmoxCase

DRAIN = ("--drain", "a", "--goal", "mend")
ALLOW = ("--allow", "local-storage")


class Memory(ProxmoxCase):
    def test_a_ballooned_vm_takes_what_its_host_holds_on_every_version(self):
        for version in ("8.4", "9.1"):
            state = self.given("ab", "aaa", version, memory=16 * GIB, reported=3 * GIB)
            state.add(Guest(110, "b", 40 * GIB))
            self.assertEqual(len(self.moves(*DRAIN)), 1, version)

    def test_a_vm_that_truly_holds_little_is_not_counted_at_its_size(self):
        self.given("ab", "aaa", "8.4", memory=16 * GIB, used=3 * GIB).add(Guest(110, "b", 40 * GIB))
        self.assertEqual(len(self.moves(*DRAIN)), 3)

    def test_the_zfs_cache_is_no_load_where_its_size_is_known_and_is_named_where_not(self):
        state = self.given("ab", "aabb")
        state.nodes["a"].zfs_cache = 32 * GIB
        self.assertEqual(self.moves(), {})
        self.assertEqual(len(self.moves("--drain", "b")), 2)
        self.assertIn("ZFS cache of a", self.plan["notes"][0])
        state.version = "8.4"
        self.moves()
        self.assertIn("may be the ZFS cache", self.plan["notes"][0])


class Disks(ProxmoxCase):
    def with_storages(self, **storages):
        """Each node gets the storages that are named for it, such as b="zfs". Their type is in the name."""
        kinds = {"lvm": "lvmthin", "zfs": "zfspool", "dir": "dir"}
        for node, names in storages.items():
            self.state.nodes[node].storages = {name: Storage(kinds[name]) for name in names.split()}

    def test_an_unused_volume_needs_the_flag_and_room_for_its_size_or_the_most_it_can_be(self):
        state = self.given()
        self.with_storages(a="lvm", b="lvm", c="lvm")
        state.nodes["a"].storages["lvm"].other = state.nodes["b"].storages["lvm"].other = 200 * GIB
        state.add(Guest(100, "a", config={"unused0": "lvm:vm-100-disk-1"}, sizes={"lvm:vm-100-disk-1": 100 * GIB}))
        self.assertIn("--allow local-storage", self.possible())
        self.assertEqual(self.possible(100, *ALLOW), "c")
        self.server.routes.privileges.add("VM.Config.Disk")
        self.assertEqual(self.possible(100, *ALLOW), "bc")

    def test_a_disk_that_its_job_leaves_out_is_copied_whole(self):
        state = self.given(homes="a", config={"scsi1": "local:vm-100-disk-1,size=200G,replicate=0"})
        state.replication = [(100, "c")]
        self.assertIn("--allow local-storage", self.possible())
        self.assertEqual(self.possible(100, *ALLOW), "c")
        state.nodes["c"].local_size = 200 * GIB
        self.assertEqual(self.possible(100, *ALLOW), "")

    def test_a_margin_stays_free(self):
        self.given("ab", "a", config={"scsi1": "local:disk,size=460G"})
        self.assertEqual(self.moves(*DRAIN, *ALLOW), {})
        self.assertIn("--storage-margin", self.findings)
        self.assertEqual(self.moves(*DRAIN, *ALLOW, "--storage-margin", "8"), {100: "b"})

    def test_a_map_sends_disks_to_a_storage_of_another_name(self):
        state = self.given("ab", "a", config={"scsi1": "lvm:vm-100-disk-1,size=9G"})
        state.add(Guest(101, "a", kind="lxc", config={"rootfs": "lvm:vm-101-disk-0,size=9G"}))
        self.with_storages(a="lvm", b="dir")
        self.assertEqual(self.moves(*DRAIN, *ALLOW), {})
        self.source += ["-c", self.save("c", "format: evenkeel.config/1\nstorage-map: [lvm=dir]")]
        self.assertRegex(self.evenkeel("doctor"), "(?s)lacks VM.Config.Disk.*--privs .*Datastore.AllocateSpace")
        self.server.routes.privileges |= {"VM.Config.Disk", "Datastore.AllocateSpace"}
        self.apply(*DRAIN, *ALLOW)
        vm, container = (options for _, _, options in sorted(state.started))
        self.assertEqual((vm["targetstorage"], container["target-storage"]), ("lvm:dir", "lvm:dir"))
        self.assertEqual((state.homes(), state.storage_used("b", "dir")), ("bb", 18 * GIB))
        self.evenkeel("plan", "--storage-map", "lvm", status=1)
        self.assertIn("FROM=TO", self.errors)

    def test_a_map_is_not_used_where_proxmox_could_not_follow_it(self):
        state = self.given("abcd")
        self.with_storages(a="lvm", b="zfs", c="dir", d="lvm zfs")
        disk = {"scsi1": "lvm:vm-100-disk-1,size=9G"}
        for guest, nodes in (
            ({"config": disk}, "bcd"),
            ({"config": disk, "running": False}, "cd"),
            ({"config": disk | {"tpmstate0": "lvm:vm-100-disk-2,size=1G"}}, "cd"),
            ({"config": disk, "ha": "started"}, "d"),
        ):
            state.add(Guest(100, "a", **guest))
            self.assertEqual(
                self.possible(100, "--allow", "local-storage,stopped", "--storage-map", "lvm=zfs,lvm=dir"), nodes
            )

    def test_disks_from_two_storages_share_the_room_on_a_third(self):
        state = self.given("ab")
        self.with_storages(a="lvm dir", b="zfs")
        state.add(
            *(Guest(100 + n, "a", config={"scsi1": f"{name}:d,size=300G"}) for n, name in enumerate(("lvm", "dir")))
        )
        self.assertEqual(len(self.moves(*DRAIN, *ALLOW, "--storage-map", "lvm=zfs,dir=zfs")), 1)

    def test_one_storage_is_evened_out_whatever_the_others_hold(self):
        state = self.given("ab")
        self.with_storages(a="lvm", b="lvm")
        state.add(*(Guest(100 + n, "a", config={"scsi1": "lvm:d,size=200G"}) for n in range(2)))
        state.add(Guest(102, "b", config={"scsi1": "local:d,size=400G"}))
        self.assertEqual(self.moves(*ALLOW, "--resources", "disk"), {})
        self.assertIn(self.moves(*ALLOW, "--resources", "storage/lvm"), ({100: "b"}, {101: "b"}))


if __name__ == "__main__":
    unittest.main()
