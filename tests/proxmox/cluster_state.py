"""What happens inside the stand-in for Proxmox VE: tasks that take time, HA rounds, and figures that lag."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

GIB = 1 << 30
VERSIONS = {"7.4": "7.4-16", "8.4": "8.4.1", "9.0": "9.0.10", "9.1": "9.1.1"}
FLAGS = "fpu sse2 pni ssse3 sse4_1 sse4_2 popcnt aes avx avx2 bmi1 bmi2 f16c fma abm movbe xsave vmx"
DRIVE = re.compile(r"(ide|sata|scsi|virtio|efidisk|tpmstate|unused|mp)\d+|rootfs|vmstate")


class Refused(Exception):  # noqa: N818
    def __init__(self, reason, status=500, errors=None):
        super().__init__(reason)
        self.reason, self.status, self.errors = reason, status, errors


@dataclass
class Storage:
    """A local storage. `other` is what is on it besides the guests' disks."""

    kind: str = "lvmthin"
    size: int = 500 * GIB
    other: int = 0
    content: str = "images,rootdir"


@dataclass
class Volume:
    key: str
    name: str
    size: int
    cdrom: bool
    replicates: bool
    in_snapshot_only: bool

    @property
    def storage(self):
        return self.name.split(":")[0]


@dataclass
class Node:
    name: str
    memory: int = 64 * GIB
    threads: int = 16
    version: str = ""
    online: bool = True
    own_memory: int = 0
    model: str = "Example CPU 1"
    bridges: tuple = ("vmbr0",)
    # These are configured, but have not been brought up.
    pending_bridges: tuple = ()
    local_size: int = 500 * GIB
    booted: float = field(default_factory=lambda: time.time() - 86400)
    in_maintenance: bool = False
    mac: str = "02:00:00:00:00:01"
    # If set, the history shows this fraction instead of the present one.
    mean_cpu: float | None = None
    pressure: float = 0
    # It has lost the other nodes, and still answers.
    cut_off: bool = False
    # Its cluster file system is down, so it answers every call with an error.
    sick: bool = False
    zfs_cache: int = 0
    arch: str = "x86_64"
    vendor: str = "GenuineIntel"
    flags: str = FLAGS
    snippets: tuple = ()
    # By name, the local storages that it has besides "local".
    storages: dict = field(default_factory=dict)

    def local_storages(self):
        return ({"local": Storage("zfspool", self.local_size)} if self.local_size else {}) | self.storages


@dataclass
class Guest:
    vmid: int
    node: str
    memory: int = 8 * GIB
    used: int | None = None
    cores: int = 2
    cpu: float = 0.1
    kind: str = "qemu"
    running: bool = True
    name: str = ""
    tags: str = ""
    pool: str = ""
    lock: str = ""
    template: bool = False
    ha: str = ""
    ha_resource: dict = field(default_factory=dict)
    config: dict = field(default_factory=dict)
    mean_cpu: float | None = None
    pressure: float = 0
    paused: bool = False
    # What its balloon driver reports, where that is less than the host holds.
    reported: int | None = None
    # The account has the role NoAccess on it.
    hidden: bool = False
    # The keys in which its snapshot differs from its configuration.
    snapshot: dict = field(default_factory=dict)
    # By name, the sizes that its configuration does not give.
    sizes: dict = field(default_factory=dict)
    # These replace fields of its row in /cluster/resources.
    odd_fields: dict = field(default_factory=dict)

    @property
    def memory_in_use(self):
        return (self.memory if self.used is None else self.used) * self.running

    def full_config(self):
        if self.kind == "lxc":
            usual = {"rootfs": f"shared:vm-{self.vmid}-disk-0,size=8G", "net0": "name=eth0,bridge=vmbr0"}
        else:
            usual = {"scsi0": f"shared:vm-{self.vmid}-disk-0,size=32G", "net0": "virtio=02:00:00:00:00:00,bridge=vmbr0"}
        return {"digest": "0" * 40, "cores": self.cores} | usual | self.config

    def local_volumes(self):
        found = {}
        for config in (self.snapshot, self.full_config()):
            for key, value in config.items():
                name = str(value).split(",")[0]
                if DRIVE.fullmatch(key) and ":" in name and not name.startswith(("shared:", "/")):
                    stated = re.search(r"size=(\d+)G", value)
                    size = int(stated[1]) * GIB if stated else self.sizes.get(name, 0)
                    traits = "media=cdrom" in value, "replicate=0" not in value, config is self.snapshot
                    found[name] = Volume(key, name, size, *traits)
        return list(found.values())

    def local_bytes(self, storage=None):
        return sum(volume.size for volume in self.local_volumes() if storage in (None, volume.storage))


@dataclass
class Task:
    node: str
    kind: str
    vmid: int
    number: int
    started: float = field(default_factory=time.time)
    ended: float | None = None
    exit_status: str = ""
    # Its log has been deleted, so only the node's index still knows it.
    forgotten: bool = False
    log: list = field(default_factory=list)

    @property
    def upid(self):
        return f"UPID:{self.node}:{self.number:08X}:00000001:{int(self.started):08X}:{self.kind}:{self.vmid}:a@pve!t:"


class ClusterState:
    def __init__(self, version="9.1"):
        self.version = version
        self.nodes: dict[str, Node] = {}
        self.guests: dict[int, Guest] = {}
        self.tasks: list[Task] = []
        self.timers: list[tuple[float, Callable]] = []
        self.task_seconds = self.ha_seconds = self.lag_seconds = 0.1
        self.boot_seconds = 0.5
        # What the nodes' rows still show, by node.
        self.stale: dict[str, tuple] = {}
        self.has_quorum = True
        self.options, self.mappings, self.ceph, self.qdevice = {}, {}, None, {}
        self.groups, self.rules, self.ceph_hosts = [], [], []
        # Each job is a guest and a target, and then any further fields as a dictionary.
        self.replication = []
        self.ceph_flags, self.ceph_muted, self.ceph_monitors = "noout", [], []
        # Ceph says that the OSDs of these hosts cannot stop without making data unavailable.
        self.ceph_needs = []
        self.backup_jobs, self.backed_up, self.missed_backups = [], [], []
        # The guests whose migration failed for a cause that was there to be read, and those that it left down.
        self.refused, self.left_down = [], []
        # By guest: "abort", "late", "stops", "warns", "hangs" or "dropped", for its next migration.
        self.fates: dict[int, str] = {}
        self.started: list[tuple[int, str, dict]] = []
        self.most_at_once = 0
        self.powered_down_with_guests = []

    def add(self, *things):
        for thing in things:
            if isinstance(thing, Node):
                self.nodes[thing.name] = thing
            else:
                self.guests[thing.vmid] = thing
        return self

    def load(self, rows):
        """From a dump of /cluster/resources."""
        for row in (row for row in rows if row["type"] == "node"):
            self.add(Node(row["node"], row["maxmem"], row["maxcpu"], own_memory=row["mem"]))
            self.nodes[row["node"]].in_maintenance = row.get("hastate") == "maintenance"
        for row in (row for row in rows if row["type"] in ("qemu", "lxc")):
            sizes = row["maxmem"], row.get("memhost") or row["mem"], row["maxcpu"], row["cpu"]
            guest = Guest(row["vmid"], row["node"], *sizes, row["type"], row["status"] == "running")
            guest.name, guest.tags = row["name"], row.get("tags", "")
            self.add(guest)
            self.nodes[guest.node].own_memory -= guest.memory_in_use

    def major(self, node=None):
        return int(((node and self.nodes[node].version) or self.version)[0])

    def sees(self, entry, name):
        """Whether the node that takes a call can reach another. The entry None is a host that is never lost."""
        if entry and self.nodes[entry].cut_off:
            return name == entry
        return self.nodes[name].online and not self.nodes[name].cut_off

    def quorate(self, entry=None):
        votes = len(self.nodes) - 1 if self.qdevice.get("Algorithm") == "LMS" else int(bool(self.qdevice))
        present = sum(self.sees(entry, name) for name in self.nodes)
        present += votes if self.qdevice.get("State") == "Connected" else 0
        return self.has_quorum and 2 * present > len(self.nodes) + votes

    def homes(self):
        return "".join(guest.node for guest in self.guests.values())

    def after(self, seconds, action):
        self.timers.append((time.time() + seconds, action))

    def advance(self):
        while due := [timer for timer in self.timers if timer[0] <= time.time()]:
            timer = min(due, key=lambda timer: timer[0])
            self.timers.remove(timer)
            timer[1]()

    def figures(self, name):
        """Cores and bytes in use."""
        if name in self.stale:
            return self.stale[name][:2]
        own = [guest for guest in self.guests.values() if guest.node == name and guest.running]
        host = self.nodes[name].own_memory + self.nodes[name].zfs_cache
        return sum(g.cpu * g.cores for g in own), host + sum(g.memory_in_use for g in own)

    def storage_used(self, node, name):
        own = (guest for guest in self.guests.values() if guest.node == node and (guest.config or guest.snapshot))
        return self.nodes[node].local_storages()[name].other + sum(guest.local_bytes(name) for guest in own)

    def restart(self, guest, seconds=10):
        """A container's CPU counter begins again, so its figure is negative for one round."""
        guest.odd_fields["cpu"] = -41.7
        self.after(seconds, lambda: guest.odd_fields.pop("cpu", None))

    def start_backup(self, node, seconds_each):
        """A job lists its node's guests at the start, and locks each only at its turn."""
        task = self.new_task(node, "vzdump", "")
        queue = [guest for guest in self.guests.values() if guest.node == node]

        def take_turn(done=None):
            if done:
                done.lock = ""
                self.backed_up.append(done.vmid)
            while queue and (queue[0].node != node or queue[0].lock):
                self.missed_backups.append(queue.pop(0).vmid)
            if not queue:
                self.end(task, "OK")
                return
            guest = queue.pop(0)
            guest.lock = "backup"
            self.after(seconds_each, lambda: take_turn(guest))

        take_turn()
        return task

    def replication_jobs(self, guest):
        """By target, the further fields of each job."""
        return {job[1]: dict(*job[2:]) for job in self.replication if job[0] == guest.vmid}

    def new_task(self, node, kind, vmid):
        self.tasks.append(Task(node, kind, vmid, len(self.tasks) + 1))
        return self.tasks[-1]

    @staticmethod
    def end(task, exit_status):
        task.ended, task.exit_status = time.time(), exit_status
        task.log.append("TASK OK" if exit_status == "OK" else f"TASK ERROR: {exit_status}")

    def ask_to_migrate(self, guest, target, options):
        if not self.quorate():
            raise Refused("cluster not ready - no quorum?")
        if guest.lock:
            raise Refused(f"VM is locked ({guest.lock})")
        if target not in self.nodes or not self.nodes[target].online:
            raise Refused(f"target node '{target}' is not online")
        if guest.running and not options.get("restart" if guest.kind == "lxc" else "online"):
            raise Refused("can't migrate a running guest without --online or --restart")
        jobs = self.replication_jobs(guest)
        if guest.kind == "qemu" and guest.running and jobs and target not in jobs:
            self.refused.append(guest.vmid)
            raise Refused(f"Cannot live-migrate replicated VM to node '{target}' - not a replication target.")
        self.started.append((guest.vmid, target, options))
        if not guest.ha:
            return self.migrate(guest, target, options)
        task = self.new_task(guest.node, "hamigrate", guest.vmid)
        self.end(task, "OK")
        if self.fates.get(guest.vmid) != "dropped":
            self.after(self.ha_seconds, lambda: self.ha_round(guest, target))
        return task

    def ha_round(self, guest, target):
        partners = {guest.vmid}
        for rule in (r for r in self.rules if r.get("affinity") == "positive" and r["type"] == "resource-affinity"):
            members = {int(sid.split(":")[1]) for sid in rule["resources"].split(",")}
            partners |= members if guest.vmid in members else set()
        for member in (self.guests[vmid] for vmid in partners):
            if member.node != target and member.ha != "migrate":
                member.ha = "migrate"
                self.after(self.ha_seconds, lambda m=member: self.migrate(m, target, {"with-local-disks": "1"}))

    @staticmethod
    def storage_map(options):
        pairs = options.get("targetstorage") or options.get("target-storage") or ""
        return dict(pair.split(":") for pair in pairs.split(",") if pair)

    def can_copy(self, guest, volume, target, options):
        own = self.nodes[guest.node].local_storages().get(volume.storage)
        there = self.nodes[target].local_storages().get(self.storage_map(options).get(volume.storage, volume.storage))
        generated = "-cloudinit" in volume.name
        if not own or not there or (volume.cdrom and not generated):
            return False
        live = guest.kind == "qemu" and guest.running
        replicated = target in self.replication_jobs(guest) and volume.replicates
        if live and "parent" in guest.config and not (generated or replicated or volume.key == "vmstate"):
            return False
        if live and not generated and not volume.key.startswith(("unused", "tpmstate", "vmstate")):
            return bool(options.get("with-local-disks"))
        # What QEMU does not mirror is exported and imported, and ZFS has a format of its own.
        return (own.kind == "zfspool") == (there.kind == "zfspool")

    def can_start(self, guest, target):
        here, there = self.nodes[guest.node], self.nodes[target]
        hook = guest.config.get("hookscript", "shared:")
        return here.arch == there.arch and (hook.startswith("shared:") or hook in there.snippets)

    def foreseeable_fate(self, guest, target, options):
        """How a migration ends for causes that Proxmox VE finds only once the task runs."""
        removed = "remove_job" in self.replication_jobs(guest).get(target, {})
        if removed or not all(self.can_copy(guest, volume, target, options) for volume in guest.local_volumes()):
            self.refused.append(guest.vmid)
            return "abort"
        if not guest.running or self.can_start(guest, target):
            return ""
        (self.left_down if guest.kind == "lxc" else self.refused).append(guest.vmid)
        return "stops" if guest.kind == "lxc" else "abort"

    def migrate(self, guest, target, options):
        task = self.new_task(guest.node, "qmigrate" if guest.kind == "qemu" else "vzmigrate", guest.vmid)
        task.log.append("2026-01-01 00:00:00 migration active, transferred 1.0 GiB of 8.0 GiB")
        guest.lock = "migrate"
        self.most_at_once = max(self.most_at_once, sum(not t.ended for t in self.tasks))
        fate = self.foreseeable_fate(guest, target, options) or self.fates.pop(guest.vmid, "")
        if fate != "hangs":
            self.after(self.task_seconds, lambda: self.finish(task, guest, target, fate, self.storage_map(options)))
        return task

    def finish(self, task, guest, target, fate="", storage_map=None):
        guest.lock = ""
        if guest.ha:
            self.after(self.ha_seconds, lambda: setattr(guest, "ha", "started"))
        if fate == "abort" or not self.nodes[target].online:
            task.log.append("2026-01-01 00:00:01 ERROR: the target refused it")
            self.end(task, "migration aborted")
            return
        for name in (guest.node, target):
            self.stale[name] = (*self.figures(name), task)
            self.after(self.lag_seconds, lambda n=name: self.stale.get(n, [0] * 3)[2] is task and self.stale.pop(n))
        self.replication = [
            (job[0], guest.node, *job[2:]) if tuple(job[:2]) == (guest.vmid, target) else job
            for job in self.replication
        ]
        for volume in guest.local_volumes():
            if other := (storage_map or {}).get(volume.storage):
                moved = guest.config[volume.key].replace(volume.storage, other, 1)
                guest.config = guest.config | {volume.key: moved}
        guest.node = target
        guest.running = guest.running and fate != "stops"
        self.end(task, {"": "OK", "warns": "WARNINGS: 1"}.get(fate, "migration problems"))

    def power_down(self, name, reboot=False):
        if any(guest.node == name and guest.running for guest in self.guests.values()):
            self.powered_down_with_guests.append(name)
        self.after(0.2, lambda: setattr(self.nodes[name], "online", False))
        if reboot:
            self.after(0.2, lambda: self.power_up(name))

    def power_up(self, name):
        def booted():
            self.nodes[name].online, self.nodes[name].booted = True, time.time()

        self.after(self.boot_seconds, booted)
