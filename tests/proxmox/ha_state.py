"""What HA does by itself on the stand-in: maintenance, its balancer, and recovery from a lost node."""


class Ha:
    """Runs a round of the manager every `seconds`. Orders come from the `ha-manager` that install() makes."""

    def __init__(self, state, folder, seconds=0.1):
        self.state, self.folder, self.seconds = state, folder, seconds
        self.orders, self.moves, self.lost = [], [], set()
        self.balances, self.threshold = False, 0.3
        # The node to which each guest returns when that leaves maintenance.
        self.fallback = {}
        state.after(seconds, self.round)

    def install(self):
        program = self.folder / "ha-manager"
        program.write_text(f'#!/bin/sh\ntest -e "$0.broken" && exit 9\necho "$*" >> {self.folder}/ha-orders\n')
        program.chmod(0o755)
        return program

    def switch_balancer_on(self):
        self.balances = True
        self.state.options["crs"] = {"ha": "dynamic", "ha-auto-rebalance": 1}

    def take_orders(self):
        queue = self.folder / "ha-orders"
        for line in (queue.read_text().splitlines() if queue.exists() else [])[len(self.orders) :]:
            verb, node = line.removeprefix("crm-command node-maintenance ").split()
            self.orders.append(f"{verb} {node}")
            self.state.nodes[node].in_maintenance = verb == "enable"

    def usable(self):
        return [node.name for node in self.state.nodes.values() if node.online and not node.in_maintenance]

    def load(self, name):
        return (
            sum(g.memory_in_use for g in self.state.guests.values() if g.node == name) / self.state.nodes[name].memory
        )

    def move(self, guest, target):
        guest.ha = "migrate"
        self.moves.append((guest.vmid, guest.node, target))
        self.state.migrate(guest, target, {"with-local-disks": "1"})

    def round(self):
        self.take_orders()
        usable = sorted(self.usable(), key=self.load)
        managed = [guest for guest in self.state.guests.values() if guest.ha]
        idle = [guest for guest in managed if guest.ha == "started" and guest.running and not guest.lock]
        for guest in idle if usable and self.state.quorate() else []:
            if guest.node in self.lost:
                guest.node = min(usable, key=self.load)
            elif not self.state.nodes[guest.node].online:
                continue
            elif self.state.nodes[guest.node].in_maintenance:
                self.fallback[guest.vmid] = guest.node
                self.move(guest, usable[0])
            elif self.fallback.get(guest.vmid) in usable:
                self.move(guest, self.fallback.pop(guest.vmid))
        still = all(guest.ha == "started" for guest in managed)
        if self.balances and still and usable and self.load(usable[-1]) - self.load(usable[0]) > self.threshold:
            for guest in [guest for guest in idle if guest.node == usable[-1]][:1]:
                self.move(guest, usable[0])
        self.state.after(self.seconds, self.round)


class ClusterFiles:
    """A folder in place of /etc/pve. Unlike the real one, it frees a lock only when a test says so."""

    def __init__(self, folder, name="lab"):
        self.root = folder / "pve"
        (self.root / "priv").mkdir(parents=True)
        (self.root / ".members").write_text(f'{{"nodename": "a", "cluster": {{"name": "{name}", "quorate": 1}}}}')
        self.lock = self.root / "priv/lock/evenkeel"

    def is_release_requested(self):
        return self.lock.stat().st_mtime == 0
