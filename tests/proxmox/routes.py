"""The API's routes, answered from a ClusterState. Each method's docstring is its route and its parameters."""

import time

from cluster_state import GIB, VERSIONS, Refused

READING = ("Sys.Audit", "VM.Audit", "Datastore.Audit", "Pool.Audit", "SDN.Audit", "Mapping.Audit")
STALLS = [f"pressure{kind}{level}" for kind in ("cpu", "memory", "io") for level in ("some", "full")]


class Routes:
    def __init__(self, state):
        self.state = state
        self.privileges = {*READING, "VM.Migrate", "Sys.PowerMgmt"}

    def need(self, privilege):
        if privilege not in self.privileges:
            raise Refused(f"Permission check failed (/, {privilege})", 403)

    def since(self, major):
        if self.state.major() < major:
            raise Refused("Method not implemented", 501)

    def guest(self, call):
        guest = self.state.guests.get(int(call["vmid"]))
        if not guest or (guest.node, guest.kind) != (call["node"], call["kind"]):
            raise Refused(f"Configuration file 'nodes/{call['node']}/qemu-server/{call['vmid']}.conf' does not exist")
        return guest

    def task(self, call):
        for task in self.state.tasks:
            if task.upid == call["upid"]:
                return task
        raise Refused("no such task")

    def version(self, call):
        """GET /version"""
        release = (call.get("node") and self.state.nodes[call["node"]].version) or self.state.version
        return {"release": release, "version": VERSIONS[release], "repoid": "0123abcd"}

    def node_version(self, call):
        """GET /nodes/{node}/version"""
        return self.version(call)

    def permissions(self, _):
        """GET /access/permissions"""
        return {path: dict.fromkeys(self.privileges, 1) for path in ("/", "/nodes", "/pool", "/storage", "/vms")}

    def node_row(self, node):
        row = {"id": f"node/{node.name}", "type": "node", "node": node.name}
        row["status"] = "online" if node.online else "offline"
        if node.in_maintenance and self.state.major() > 7:
            row["hastate"] = "maintenance"
        if node.online and "Sys.Audit" in self.privileges:
            cores, memory = self.state.figures(node.name)
            row |= {"maxcpu": node.threads, "maxmem": node.memory, "cpu": cores / node.threads, "mem": memory}
        return row

    def guest_row(self, guest):
        row = {"id": f"{guest.kind}/{guest.vmid}", "type": guest.kind, "vmid": guest.vmid, "node": guest.node}
        if not self.state.nodes[guest.node].online:
            return row | {"status": "unknown"}
        row |= {"status": "running" if guest.running else "stopped", "name": guest.name or f"g{guest.vmid}"}
        row |= {"maxcpu": guest.cores, "cpu": guest.cpu * guest.running, "maxmem": guest.memory}
        row |= {"mem": guest.memory_in_use, "maxdisk": 32 * GIB, "template": int(guest.template)}
        optional = {"tags": guest.tags, "lock": guest.lock, "hastate": guest.ha}
        optional["pool"] = guest.pool if "Pool.Audit" in self.privileges else ""
        return row | {key: value for key, value in optional.items() if value}

    def storage_rows(self, node):
        used = sum(guest.local_bytes() for guest in self.state.guests.values() if guest.node == node.name)
        for name, kind, size, taken in (("local", "zfspool", node.local_size, used), ("shared", "rbd", 1 << 45, 0)):
            if size:
                row = {"id": f"storage/{node.name}/{name}", "type": "storage", "storage": name, "node": node.name}
                row |= {"plugintype": kind, "shared": int(name == "shared"), "content": "images,rootdir"}
                yield row | (
                    {"status": "available", "maxdisk": size, "disk": taken} if node.online else {"status": "unknown"}
                )

    def resources(self, _):
        """GET /cluster/resources type"""
        rows = [self.node_row(node) for node in self.state.nodes.values()]
        if "VM.Audit" in self.privileges:
            rows += map(self.guest_row, self.state.guests.values())
        if "Datastore.Audit" in self.privileges:
            rows += (row for node in self.state.nodes.values() for row in self.storage_rows(node))
        return rows[::-1]

    def cluster_status(self, _):
        """GET /cluster/status"""
        self.need("Sys.Audit")
        nodes = self.state.nodes.values()
        rows = [{"id": f"node/{n.name}", "type": "node", "name": n.name, "online": int(n.online)} for n in nodes]
        return [*rows, {"id": "cluster", "type": "cluster", "name": "lab", "quorate": int(self.state.quorate())}]

    def members(self, _):
        """GET /cluster/config/nodes"""
        return [{"node": name, "name": name, "quorum_votes": "1"} for name in self.state.nodes]

    def qdevice(self, _):
        """GET /cluster/config/qdevice"""
        return self.state.qdevice

    def options(self, _):
        """GET /cluster/options"""
        return self.state.options

    def ha_status(self, _):
        """GET /cluster/ha/status/current"""
        rows = [{"id": "master", "type": "master", "node": min(self.state.nodes), "status": "active"}]
        for node in self.state.nodes.values():
            status = f"{node.name} ({'maintenance mode' if node.in_maintenance else 'active'})"
            rows.append({"id": f"lrm:{node.name}", "type": "lrm", "node": node.name, "status": status})
        return rows

    def ha_resources(self, _):
        """GET /cluster/ha/resources type"""
        managed = (guest for guest in self.state.guests.values() if guest.ha)
        return [{"sid": f"{'vm' if g.kind == 'qemu' else 'ct'}:{g.vmid}"} | g.ha_resource for g in managed]

    def ha_groups(self, _):
        """GET /cluster/ha/groups"""
        if self.state.rules:
            raise Refused("cannot index groups: ha groups have been migrated to rules")
        return self.state.groups

    def ha_rules(self, _):
        """GET /cluster/ha/rules"""
        self.since(9)
        return self.state.rules

    def replication(self, _):
        """GET /cluster/replication"""
        jobs = enumerate(self.state.replication)
        return [
            {"id": f"{guest}-{n}", "jobnum": n, "type": "local", "guest": guest, "target": to}
            for n, (guest, to) in jobs
        ]

    def pci_mappings(self, _):
        """GET /cluster/mapping/pci"""
        self.since(8)
        return [
            {"id": name, "description": "", "map": [f"node={node},path=0000:01:00.0" for node in nodes]}
            | {"live-migration-capable": int(live)}
            for name, (nodes, live) in self.state.mappings.items()
        ]

    def ceph_status(self, _):
        """GET /cluster/ceph/status"""
        if self.state.ceph is None:
            raise Refused("binary not installed: /usr/bin/ceph-mon")
        checks = {check: {"severity": "HEALTH_WARN"} for check in self.state.ceph}
        return {"health": {"status": "HEALTH_WARN" if checks else "HEALTH_OK", "checks": checks}}

    @staticmethod
    def task_row(task):
        row = {"upid": task.upid, "node": task.node, "type": task.kind, "id": str(task.vmid), "user": "a@pve"}
        row |= {"pid": task.number, "pstart": 1, "starttime": int(task.started)}
        return row | ({"endtime": int(task.ended), "status": task.exit_status} if task.ended else {})

    def cluster_tasks(self, _):
        """GET /cluster/tasks"""
        return [self.task_row(task) for task in self.state.tasks[-100:]]

    def node_tasks(self, call):
        """GET /nodes/{node}/tasks vmid since source"""
        own = [task for task in self.state.tasks if (task.node, str(task.vmid)) == (call["node"], call["vmid"])]
        shown = [
            task for task in own if task.started >= int(call["since"]) and (task.ended or call.get("source") == "all")
        ]
        return [self.task_row(task) for task in reversed(shown)]

    def task_status(self, call):
        """GET /nodes/{node}/tasks/{upid}/status"""
        task = self.task(call)
        row = {key: value for key, value in self.task_row(task).items() if key != "endtime"}
        return row | ({"status": "stopped", "exitstatus": task.exit_status} if task.ended else {"status": "running"})

    def task_log(self, call):
        """GET /nodes/{node}/tasks/{upid}/log start limit"""
        rows = [{"n": number, "t": line} for number, line in enumerate(self.task(call).log, 1)]
        return rows[int(call.get("start", 0)) :][: int(call.get("limit", 50))]

    def node_status(self, call):
        """GET /nodes/{node}/status"""
        node = self.state.nodes[call["node"]]
        sizes = dict.fromkeys(("avail", "available", "free", "total", "used"), 1)
        return {
            "cpuinfo": {"model": node.model, "flags": "sse2 avx2", "cores": 1, "cpus": node.threads, "sockets": 1},
            "pveversion": f"pve-manager/{self.version(call)['version']}/0123abcd",
            "uptime": int(time.time() - node.booted),
            "boot-info": {"mode": "efi"},
            "current-kernel": dict.fromkeys(("machine", "release", "sysname", "version"), ""),
        } | {"cpu": 0, "loadavg": ["0"] * 3, "memory": sizes, "rootfs": sizes}

    def history(self, node, values, pressure):
        if self.state.major(node) >= 9:
            values |= dict.fromkeys(STALLS, pressure)
        now = int(time.time()) // 60 * 60
        # The newest row is a gap, as it usually is.
        return [values | {"time": now - 60 * back} for back in range(60, 0, -1)] + [{"time": now}]

    def node_history(self, call):
        """GET /nodes/{node}/rrddata timeframe cf"""
        node = self.state.nodes[call["node"]]
        cores, memory = self.state.figures(node.name)
        cpu = cores / node.threads if node.mean_cpu is None else node.mean_cpu
        return self.history(node.name, {"cpu": cpu, "memused": memory + 0.25, "memtotal": node.memory}, node.pressure)

    def guest_history(self, call):
        """GET /nodes/{node}/{kind}/{vmid}/rrddata timeframe cf"""
        guest = self.guest(call)
        return self.history(
            guest.node, {"cpu": guest.cpu if guest.mean_cpu is None else guest.mean_cpu}, guest.pressure
        )

    def network(self, call):
        """GET /nodes/{node}/network type"""
        visible = "SDN.Audit" in self.privileges or self.state.major() < 8
        return [{"iface": name, "type": "bridge"} for name in self.state.nodes[call["node"]].bridges if visible]

    def node_guests(self, call):
        """GET /nodes/{node}/{kind}"""
        own = (
            guest for guest in self.state.guests.values() if (guest.node, guest.kind) == (call["node"], call["kind"])
        )
        return [self.current(call | {"vmid": guest.vmid}) | dict.fromkeys(STALLS, guest.pressure) for guest in own]

    def config(self, call):
        """GET /nodes/{node}/{kind}/{vmid}/config current"""
        return self.guest(call).full_config()

    def current(self, call):
        """GET /nodes/{node}/{kind}/{vmid}/status/current"""
        guest = self.guest(call)
        return {
            "vmid": guest.vmid,
            "status": "running" if guest.running else "stopped",
            "ha": {"managed": int(bool(guest.ha))},
        }

    def preconditions(self, call):
        """GET /nodes/{node}/{kind}/{vmid}/migrate target"""
        self.need("VM.Migrate")
        guest = self.guest(call)
        if guest.kind == "lxc" and self.state.major(guest.node) < 9:
            raise Refused("Method not implemented", 501)
        if guest.lock:
            raise Refused(f"VM is locked ({guest.lock})")
        others = [name for name in self.state.nodes if name != guest.node]
        if guest.kind == "lxc":
            return {
                "running": int(guest.running),
                "allowed-nodes": others,
                "not-allowed-nodes": {n: {} for n in others},
            }
        devices = [key for key, value in guest.config.items() if key.startswith("hostpci") and "mapping=" not in value]
        answer = {"running": int(guest.running), "allowed_nodes": others, "not_allowed_nodes": {n: {} for n in others}}
        answer |= {"local_disks": [], "local_resources": devices, "mapped-resources": [], "mapped-resource-info": {}}
        return answer | {"has-dbus-vmstate": 1}

    def migrate(self, call):
        """POST /nodes/{node}/{kind}/{vmid}/migrate target online restart bwlimit with-local-disks
        with-conntrack-state"""
        self.need("VM.Migrate")
        guest = self.guest(call)
        foreign = ["with-local-disks", "with-conntrack-state"] if guest.kind == "lxc" else ["restart"]
        foreign += ["with-conntrack-state"] if self.state.major(guest.node) < 9 else []
        if errors := {name: "property is not defined in schema" for name in foreign if name in call}:
            raise Refused("Parameter verification failed.", 400, errors)
        options = {key: value for key, value in call.items() if key not in ("node", "kind", "vmid", "target")}
        return self.state.ask_to_migrate(guest, call["target"], options).upid

    def ceph_metadata(self, _):
        """GET /cluster/ceph/metadata scope"""
        if not self.state.ceph_hosts:
            raise Refused("binary not installed: /usr/bin/ceph-mon")
        monitors = {f"{host}@{host}": {"hostname": host} for host in self.state.ceph_hosts}
        return {"mon": monitors, "mgr": {}, "mds": {}, "osd": [], "node": {}}

    def node_config(self, call):
        """GET /nodes/{node}/config"""
        mac = self.state.nodes[call["node"]].mac
        return {"wakeonlan": mac} if mac else {}

    def wake(self, call):
        """POST /nodes/{node}/wakeonlan"""
        self.need("Sys.PowerMgmt")
        self.state.power_up(call["node"])
        return self.state.nodes[call["node"]].mac

    def power(self, call):
        """POST /nodes/{node}/status command"""
        self.need("Sys.PowerMgmt")
        self.state.power_down(call["node"], reboot=call["command"] == "reboot")
