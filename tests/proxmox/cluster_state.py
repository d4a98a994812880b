"""What happens inside the stand-in for Proxmox VE: tasks that take time, HA rounds, and figures that lag."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

GIB = 1 << 30
VERSIONS = {"7.4": "7.4-16", "8.4": "8.4.1", "9.0": "9.0.10", "9.1": "9.1.1"}


class Refused(Exception):  # noqa: N818
    def __init__(self, reason, status=500, errors=None):
        super().__init__(reason)
        self.reason, self.status, self.errors = reason, status, errors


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
    local_size: int = 500 * GIB
    booted: float = field(default_factory=lambda: time.time() - 86400)
    in_maintenance: bool = False
    mac: str = "02:00:00:00:00:01"
    # If set, the history shows this fraction instead of the present one.
    mean_cpu: float | None = None
    pressure: float = 0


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

    @property
    def memory_in_use(self):
        return (self.memory if self.used is None else self.used) * self.running

    def full_config(self):
        if self.kind == "lxc":
            usual = {"rootfs": f"shared:vm-{self.vmid}-disk-0,size=8G", "net0": "name=eth0,bridge=vmbr0"}
        else:
            usual = {"scsi0": f"shared:vm-{self.vmid}-disk-0,size=32G", "net0": "virtio=02:00:00:00:00:00,bridge=vmbr0"}
        return {"digest": "0" * 40, "cores": self.cores} | usual | self.config

    def local_bytes(self):
        disks = [v for v in self.full_config().values() if str(v).startswith("local:") and "size=" in v]
        return sum(int(disk.split("size=")[1].split("G")[0]) * GIB for disk in disks)


@dataclass
class Task:
    node: str
    kind: str
    vmid: int
    number: int
    started: float = field(default_factory=time.time)
    ended: float | None = None
    exit_status: str = ""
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
        self.groups, self.rules, self.replication, self.ceph_hosts = [], [], [], []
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

    def quorate(self):
        online = sum(node.online for node in self.nodes.values())
        return self.has_quorum and 2 * online > len(self.nodes)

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
        return sum(g.cpu * g.cores for g in own), self.nodes[name].own_memory + sum(g.memory_in_use for g in own)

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

    def migrate(self, guest, target, options):
        task = self.new_task(guest.node, "qmigrate" if guest.kind == "qemu" else "vzmigrate", guest.vmid)
        task.log.append("2026-01-01 00:00:00 migration active, transferred 1.0 GiB of 8.0 GiB")
        guest.lock = "migrate"
        self.most_at_once = max(self.most_at_once, sum(not t.ended for t in self.tasks))
        fate = self.fates.pop(guest.vmid, "")
        needs_copy = guest.kind == "qemu" and guest.running and guest.local_bytes()
        if needs_copy and not options.get("with-local-disks"):
            fate = "abort"
        if fate != "hangs":
            self.after(self.task_seconds, lambda: self.finish(task, guest, target, fate))
        return task

    def finish(self, task, guest, target, fate=""):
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
