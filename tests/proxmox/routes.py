"""The API's routes, answered from a ClusterState. Each method's docstring is its route and its parameters."""

import time

from cluster_state import GIB, VERSIONS, Refused, Storage

READING = ("Sys.Audit", "VM.Audit", "Datastore.Audit", "Pool.Audit", "SDN.Audit", "Mapping.Audit")
STALLS = [f"pressure{kind}{level}" for kind in ("cpu", "memory", "io") for level in ("some", "full")]


class Routes:
    def __init__(self, state):
        self.state = state
        self.privileges = {*READING, "VM.Migrate", "Sys.PowerMgmt"}
        # The node that has taken the present call, or None for a host that is never lost.
        self.entry = None

    def up(self, node):
        return self.state.sees(self.entry, node)

    def need_ceph(self, node):
        """Each node answers for itself, so one without the packages knows of no Ceph."""
        hosts = self.state.ceph_hosts
        if (node not in hosts) if node and hosts else (not hosts and self.state.ceph is None):
            raise Refused("binary not installed: /usr/bin/ceph-mon")

    def need(self, privilege):
        if privilege not in self.privileges:
            raise Refused(f"Permission check failed (/, {privilege})", 403)

    def since(self, major):
        if self.state.major() < major:
            raise Refused("Method not implemented", 501)

    def guest(self, call):
        guest = self.state.guests.get(int(call["vmid"]))
        if guest and guest.hidden:
            raise Refused(f"Permission check failed (/vms/{guest.vmid}, VM.Audit)", 403)
        if not guest or (guest.node, guest.kind) != (call["node"], call["kind"]):
            raise Refused(f"Configuration file 'nodes/{call['node']}/qemu-server/{call['vmid']}.conf' does not exist")
        return guest

    def task(self, call):
        for task in self.state.tasks:
            if task.upid == call["upid"] and not task.forgotten:
                return task
        raise Refused("Parameter verification failed.", 400, {"upid": "no such task"})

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

    def acl(self, _):
        """GET /access/acl"""
        grants = [("/", "Evenkeel"), *((f"/vms/{g.vmid}", "NoAccess") for g in self.state.guests.values() if g.hidden)]
        return [
            {"path": path, "roleid": role, "type": "user", "ugid": "a@pve", "propagate": 1} for path, role in grants
        ]

    def node_row(self, node):
        row = {"id": f"node/{node.name}", "type": "node", "node": node.name}
        row["status"] = "online" if self.up(node.name) else "offline"
        if node.arch != "x86_64":
            row["host-arch"] = node.arch
        if node.in_maintenance and self.state.major() > 7:
            row["hastate"] = "maintenance"
        if self.up(node.name) and "Sys.Audit" in self.privileges:
            cores, memory = self.state.figures(node.name)
            row |= {"maxcpu": node.threads, "maxmem": node.memory, "cpu": cores / node.threads, "mem": memory}
            row["uptime"] = int(time.time() - node.booted)
        return row

    def guest_row(self, guest):
        row = {"id": f"{guest.kind}/{guest.vmid}", "type": guest.kind, "vmid": guest.vmid, "node": guest.node}
        if not self.up(guest.node):
            return row | {"status": "unknown"}
        row |= {"status": "running" if guest.running else "stopped", "name": guest.name or f"g{guest.vmid}"}
        row |= {"maxcpu": guest.cores, "cpu": guest.cpu * guest.running, "maxmem": guest.memory}
        row |= {"mem": guest.memory_in_use, "maxdisk": 32 * GIB, "template": int(guest.template)}
        if guest.running and guest.kind == "qemu":
            row |= {"mem": guest.reported or guest.memory_in_use} | ({"status": "paused"} if guest.paused else {})
            row |= {"memhost": guest.memory_in_use} if self.state.major(guest.node) >= 9 else {}
        optional = {"tags": guest.tags, "lock": guest.lock, "hastate": guest.ha}
        optional["pool"] = guest.pool if "Pool.Audit" in self.privileges else ""
        return row | {key: value for key, value in optional.items() if value} | guest.odd_fields

    def storage_rows(self, node):
        local = node.local_storages()
        for name, storage in (local | {"shared": Storage("rbd", 1 << 45)}).items():
            row = {"id": f"storage/{node.name}/{name}", "type": "storage", "storage": name, "node": node.name}
            row |= {"plugintype": storage.kind, "shared": int(name not in local), "content": storage.content}
            used = self.state.storage_used(node.name, name) if name in local else 0
            figures = {"status": "available", "maxdisk": storage.size, "disk": used}
            yield row | (figures if self.up(node.name) else {"status": "unknown"})

    def resources(self, _):
        """GET /cluster/resources type"""
        rows = [self.node_row(node) for node in self.state.nodes.values()]
        if "VM.Audit" in self.privileges:
            rows += (self.guest_row(guest) for guest in self.state.guests.values() if not guest.hidden)
        if "Datastore.Audit" in self.privileges:
            rows += (row for node in self.state.nodes.values() for row in self.storage_rows(node))
        return rows[::-1]

    def cluster_status(self, _):
        """GET /cluster/status"""
        self.need("Sys.Audit")
        rows = [
            {"id": f"node/{name}", "type": "node", "name": name}
            | {"online": int(self.up(name)), "local": int(name == self.entry)}
            for name in self.state.nodes
        ]
        quorate = int(self.state.quorate(self.entry))
        return [*rows, {"id": "cluster", "type": "cluster", "name": "lab", "quorate": quorate}]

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
        # These rows are not filtered by the account's privileges on each guest.
        for guest in (guest for guest in self.state.guests.values() if guest.ha):
            sid = f"{'vm' if guest.kind == 'qemu' else 'ct'}:{guest.vmid}"
            row = {"id": f"service:{sid}", "type": "service", "sid": sid, "node": guest.node, "state": guest.ha}
            rows.append(row | {"crm_state": guest.ha, "status": f"{sid} ({guest.node}, {guest.ha})"})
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
            {"id": f"{guest}-{n}", "jobnum": n, "type": "local", "guest": guest, "target": to} | dict(*more)
            for n, (guest, to, *more) in jobs
        ]

    def backup_jobs(self, _):
        """GET /cluster/backup"""
        return [{"id": f"backup-{n}", "type": "vzdump"} | job for n, job in enumerate(self.state.backup_jobs)]

    def pci_mappings(self, _):
        """GET /cluster/mapping/pci"""
        self.since(8)
        return [
            {"id": name, "description": "", "map": [f"node={node},path=0000:01:00.0" for node in nodes]}
            | {"live-migration-capable": int(live)}
            for name, (nodes, live) in self.state.mappings.items()
        ]

    def ceph_status(self, call):
        """GET /cluster/ceph/status"""
        state = self.state
        self.need_ceph(call.get("node", self.entry))
        words = {"OSDMAP_FLAGS": f"{state.ceph_flags} flag(s) set"}
        checks = {
            name: {"severity": "HEALTH_WARN", "muted": name in state.ceph_muted}
            | {"summary": {"message": words.get(name, "see ceph health detail")}}
            for name in state.ceph or ()
        }
        warns = any(not check["muted"] for check in checks.values())
        return {
            "health": {"status": "HEALTH_WARN" if warns else "HEALTH_OK", "checks": checks},
            "monmap": {"mons": [{"name": name} for name in state.ceph_monitors]},
            "quorum_names": [name for name in state.ceph_monitors if state.nodes[name].online],
        }

    def node_ceph_status(self, call):
        """GET /nodes/{node}/ceph/status"""
        return self.ceph_status(call)

    def osd_tree(self, call):
        """GET /nodes/{node}/ceph/osd"""
        self.need_ceph(call["node"])
        hosts = [
            {"type": "host", "name": host, "children": [{"type": "osd", "id": str(n), "host": host, "status": "up"}]}
            for n, host in enumerate(self.state.ceph_hosts)
        ]
        return {"root": {"leaf": 0, "children": [{"type": "root", "name": "default", "children": hosts}]}}

    def ceph_safety(self, call):
        """GET /nodes/{node}/ceph/cmd-safety service id action"""
        self.need_ceph(call["node"])
        return {"safe": self.state.ceph_hosts[int(call["id"])] not in self.state.ceph_needs}

    @staticmethod
    def task_row(task):
        row = {"upid": task.upid, "node": task.node, "type": task.kind, "id": str(task.vmid), "user": "a@pve"}
        row |= {"pid": task.number, "pstart": 1, "starttime": int(task.started)}
        return row | ({"endtime": int(task.ended), "status": task.exit_status} if task.ended else {})

    def cluster_tasks(self, _):
        """GET /cluster/tasks"""
        return [self.task_row(task) for task in self.state.tasks[-100:]]

    def node_tasks(self, call):
        """GET /nodes/{node}/tasks vmid since source typefilter limit"""
        shown = [
            task
            for task in self.state.tasks
            if (task.node, str(task.vmid)) == (call["node"], call.get("vmid", str(task.vmid)))
            and task.kind == call.get("typefilter", task.kind)
            and task.started >= int(call.get("since", 0))
            and call.get("source", "archive") in ("all", "archive" if task.ended else "active")
        ]
        return [self.task_row(task) for task in reversed(shown)][: int(call.get("limit", 50))]

    def task_status(self, call):
        """GET /nodes/{node}/tasks/{upid}/status"""
        task = self.task(call)
        row = {key: value for key, value in self.task_row(task).items() if key != "endtime"}
        return row | ({"status": "stopped", "exitstatus": task.exit_status} if task.ended else {"status": "running"})

    def task_log(self, call):
        """GET /nodes/{node}/tasks/{upid}/log start limit"""
        if any(task.upid == call["upid"] and task.forgotten for task in self.state.tasks):
            return [{"n": 1, "t": "unable to open file - No such file or directory"}]
        rows = [{"n": number, "t": line} for number, line in enumerate(self.task(call).log, 1)]
        return rows[int(call.get("start", 0)) :][: int(call.get("limit", 50))]

    def node_status(self, call):
        """GET /nodes/{node}/status"""
        node = self.state.nodes[call["node"]]
        sizes = dict.fromkeys(("avail", "available", "free", "total", "used"), 1)
        return {
            "cpuinfo": {"model": node.model, "vendor": node.vendor, "flags": node.flags}
            | {"cores": 1, "cpus": node.threads, "sockets": 1},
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
        values = {"cpu": cpu, "memused": memory + 0.25, "memtotal": node.memory}
        values |= {"arcsize": node.zfs_cache} if self.state.major(node.name) >= 9 else {}
        return self.history(node.name, values, node.pressure)

    def guest_history(self, call):
        """GET /nodes/{node}/{kind}/{vmid}/rrddata timeframe cf"""
        guest = self.guest(call)
        return self.history(
            guest.node, {"cpu": guest.cpu if guest.mean_cpu is None else guest.mean_cpu}, guest.pressure
        )

    def network(self, call):
        """GET /nodes/{node}/network type"""
        visible = "SDN.Audit" in self.privileges or self.state.major() < 8
        node = self.state.nodes[call["node"]]
        rows = [{"iface": name, "type": "bridge", "active": 1} for name in node.bridges]
        return rows + [{"iface": name, "type": "bridge"} for name in node.pending_bridges] if visible else []

    def content(self, call):
        """GET /nodes/{node}/storage/{storage}/content content vmid"""
        # Datastore.Audit alone shows neither snippets nor guests' disks.
        sees_all = "Datastore.Allocate" in self.privileges
        if call.get("content") == "snippets":
            own = (name for name in self.state.nodes[call["node"]].snippets if name.startswith(call["storage"] + ":"))
            return [{"volid": name, "format": "snippet", "size": 1} for name in own if sees_all]
        volumes = self.state.guests[int(call["vmid"])].local_volumes()
        shown = volumes if sees_all or "VM.Config.Disk" in self.privileges else []
        return [{"volid": v.name, "format": "raw", "size": v.size} for v in shown if v.storage == call["storage"]]

    def node_guests(self, call):
        """GET /nodes/{node}/{kind}"""
        own = (
            guest for guest in self.state.guests.values() if (guest.node, guest.kind) == (call["node"], call["kind"])
        )
        return [self.current(call | {"vmid": g.vmid}) | dict.fromkeys(STALLS, g.pressure) for g in own if not g.hidden]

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

    def start(self, call):
        """POST /nodes/{node}/{kind}/{vmid}/status/start"""
        self.need("VM.PowerMgmt")
        guest = self.guest(call)
        task = self.state.new_task(guest.node, "qmstart" if guest.kind == "qemu" else "vzstart", guest.vmid)
        guest.running = True
        self.state.end(task, "OK")
        return task.upid

    def preconditions(self, call):
        """GET /nodes/{node}/{kind}/{vmid}/migrate target"""
        self.need("VM.Migrate")
        guest = self.guest(call)
        if not self.state.quorate(self.entry):
            raise Refused("cluster not ready - no quorum?")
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
        mapped = [key for key, value in guest.config.items() if "mapping=" in str(value)]
        # A mapped USB device is listed as local even where it does not stop the migration.
        devices = [k for k in guest.config if k.startswith("hostpci") and k not in mapped]
        devices += [key for key in mapped if key.startswith("usb")]
        needed = {volume.storage for volume in guest.local_volumes() if not volume.in_snapshot_only}
        lacking = {name: sorted(needed - set(self.state.nodes[name].local_storages())) for name in others}
        answer = {"running": int(guest.running), "allowed_nodes": [name for name in others if not lacking[name]]}
        answer["not_allowed_nodes"] = {n: {"unavailable_storages": s} if s else {} for n, s in lacking.items()}
        answer["local_disks"] = [
            {"volid": v.name, "size": 0 if v.name in guest.sizes else v.size, "cdrom": int(v.cdrom)}
            | {"is_unused": int(v.key.startswith("unused")), "is_vmstate": int(v.key == "vmstate")}
            | ({"referenced_in_snapshot": {guest.config.get("parent", "old"): 1}} if v.in_snapshot_only else {})
            for v in guest.local_volumes()
        ]
        answer |= {"local_resources": devices, "mapped-resources": mapped}
        answer["mapped-resource-info"] = {key: {"name": guest.config[key].split("=")[1]} for key in mapped}
        return answer | {"has-dbus-vmstate": 1}

    def migrate(self, call):
        """POST /nodes/{node}/{kind}/{vmid}/migrate target online restart bwlimit with-local-disks
        with-conntrack-state targetstorage target-storage"""
        self.need("VM.Migrate")
        guest = self.guest(call)
        foreign = ["restart", "target-storage"]
        if guest.kind == "lxc":
            foreign = ["with-local-disks", "with-conntrack-state", "targetstorage"]
        foreign += ["with-conntrack-state"] if self.state.major(guest.node) < 9 else []
        if errors := {name: "property is not defined in schema" for name in foreign if name in call}:
            raise Refused("Parameter verification failed.", 400, errors)
        if not self.state.quorate(self.entry):
            raise Refused("cluster not ready - no quorum?")
        if self.state.storage_map(call):
            self.need("VM.Config.Disk")
            self.need("Datastore.AllocateSpace")
        options = {key: value for key, value in call.items() if key not in ("node", "kind", "vmid", "target")}
        return self.state.ask_to_migrate(guest, call["target"], options).upid

    def ceph_metadata(self, call):
        """GET /cluster/ceph/metadata scope"""
        hosts = self.state.ceph_hosts
        version = {"str": "19.2.3", "parts": ["19", "2", "3"]}
        answer = {"node": {host: {"version": version, "buildcommit": "0"} for host in hosts}}
        answer |= {"mon": {}, "mgr": {}, "mds": {}, "osd": []}
        if call.get("scope") == "versions":
            return answer
        self.need_ceph(self.entry)
        return answer | {"mon": {f"{host}@{host}": {"hostname": host} for host in hosts}}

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
