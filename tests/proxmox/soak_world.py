"""A cluster's days, in virtual time: load that follows the clock, nightly backups, and two incidents a day."""

import math
import random

from cluster_state import GIB, Guest, Refused
from ha_state import Ha

HOUR = 3600
NODES = "abcdef"
CEPH = "abcef"
# It fails every migration, for a cause that no reply shows.
STUBBORN = 103


class World:
    """Each incident is a generator that yields once an hour, and undoes itself at its end."""

    def __init__(self, state, server, folder, seed):
        self.state, self.server, self.random = state, server, random.Random(seed)
        # Replies draw from a source of their own, so that the number of calls does not change the incidents.
        self.noise = random.Random(seed)
        self.ha = Ha(state, folder, seconds=0.2)
        self.ha.threshold = 0.02
        self.deck, self.incidents, self.seen = [], [], []
        self.api_is_down, self.drained = False, ""
        # What an administrator has added to the daemon's configuration.
        self.orders = {}
        self.faults, self.requests, self.stops = [], [], []
        state.ceph, state.ceph_hosts = [], list(CEPH)
        state.task_seconds = state.ha_seconds = state.lag_seconds = 0.02
        state.options["ha"] = {"shutdown_policy": "migrate"}
        for number in range(100, 124):
            guest = Guest(number, "abcd"[number % 4], self.random.choice((4, 6, 8)) * GIB, cores=4)
            guest.ha, guest.kind = "started" * (number % 3 == 0), "lxc" if number % 7 == 0 else "qemu"
            guest.tags = "plb_anti_affinity_db" * (number in (101, 102))
            state.add(guest)
        for number, target in ((104, "b"), (110, "d")):
            state.guests[number].config = {"scsi0": f"local:vm-{number}-disk-0,size=20G"}
            state.replication.append((number, target))
        self.phases = {number: self.random.uniform(-3, 3) for number in state.guests}
        server.before, server.odd = self.before_call, self.odd_reply
        self.watch()

    def watch(self):
        """Judges each order at the moment at which the cluster gets it."""
        state, migrate, power_down, power_up = (
            self.state,
            self.state.ask_to_migrate,
            self.state.power_down,
            self.state.power_up,
        )

        def judged_migration(guest, target, options):
            if any(task.kind == "vzdump" and task.node == guest.node and not task.ended for task in state.tasks):
                self.faults.append(f"{guest.vmid} was moved during a backup of {guest.node}")
            self.requests.append((self.hour, guest.vmid, guest.node, self.drained == guest.node))
            return migrate(guest, target, options)

        def judged_stop(name, reboot=False):
            self.stops.append(name)
            if 2 * (sum(node.online for node in state.nodes.values()) - 1) <= len(NODES):
                self.faults.append(f"stopping {name} cost the quorum")
            if name in CEPH and (state.ceph or name in state.ceph_needs):
                self.faults.append(f"{name} was stopped against Ceph")
            state.nodes[name].in_maintenance = True
            power_down(name, reboot)

        def boot(name):
            state.nodes[name].in_maintenance = False
            power_up(name)

        state.ask_to_migrate, state.power_down, state.power_up = judged_migration, judged_stop, boot

    def before_call(self, _):
        self.state.fates[STUBBORN] = "abort"
        return self.api_is_down

    def odd_reply(self, call):
        if not call.startswith("GET") or self.noise.random() > 0.01:
            return None
        return self.noise.choice((Refused("Connection timed out", 596), Refused("got timeout"), b"<html>", b'{"data":'))

    def pass_hour(self, hour, calm=False):
        self.hour = hour
        for guest in self.state.guests.values():
            daylight = max(0, math.sin((hour % 24 - 6 + self.phases[guest.vmid]) * math.pi / 12))
            guest.cpu = 0.03 + daylight * self.random.uniform(0.3, 0.7)
            guest.used = int(guest.memory * (0.5 + 0.45 * daylight))
        self.state.restart(self.random.choice([guest for guest in self.state.guests.values() if guest.kind == "lxc"]))
        if hour % 24 == 1:
            self.state.start_backup(self.random.choice("abcd"), HOUR / 2)
        if hour % 12 == 4 and not calm:
            if not self.deck:
                kinds = (self.lost_host, self.outage, self.degraded_ceph, self.balancer, self.drain, self.fight)
                self.deck = self.random.sample(kinds, len(kinds))
            self.seen.append(self.deck[-1].__name__)
            self.incidents.append(self.deck.pop()())
        self.incidents = [incident for incident in self.incidents if next(incident, "over") != "over"]

    def hours(self, most):
        return [None] * self.random.randint(3, most)

    def lost_host(self):
        # A loss that costs the quorum by itself would teach nothing about the daemon.
        if sum(node.online for node in self.state.nodes.values()) < 5:
            return
        node = self.state.nodes[self.random.choice("bcd")]
        node.online, self.ha.lost = False, {node.name}
        self.state.ceph = ["OSD_HOST_DOWN", "PG_DEGRADED"] * (node.name in CEPH)
        yield from self.hours(8)
        node.online, self.ha.lost, self.state.ceph = True, set(), []

    def outage(self):
        self.api_is_down = True
        yield from self.hours(4)
        self.api_is_down = False

    def degraded_ceph(self):
        self.state.ceph, self.state.ceph_needs = ["PG_DEGRADED"], ["e", "f"]
        yield from self.hours(11)
        self.state.ceph, self.state.ceph_needs = [], []

    def balancer(self):
        self.ha.switch_balancer_on()
        yield from self.hours(11)
        self.ha.balances = False
        del self.state.options["crs"]

    def drain(self):
        self.drained = self.random.choice("bcd")
        self.orders = {"drain": [self.drained]}
        yield from self.hours(8)
        self.orders, self.drained = {"open": [self.drained]}, ""
        yield from [None] * 2
        self.orders = {}

    def fight(self):
        """During a drain, something puts a guest back every hour."""
        self.drained, self.orders = "a", {"maintenance": ["a"]}
        guest = self.state.guests[116]
        for _ in [None] * 3 + self.hours(7):
            guest.node = guest.node if guest.lock else "a"
            yield
        self.drained, self.orders = "", {}
