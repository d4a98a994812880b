"""A real Slurm in namespaces of its own. Its nodes are switched by OpenIPMI's simulator, or by plain commands."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NODES = ("n1", "n2", "n3", "n4")
PROGRAMS = ("slurmctld", "slurmd", "scontrol", "munged", "ipmi_sim", "ipmitool", "fence_ipmilan", "ip", "unshare")
SEALED = ("unshare", "--net", "--pid", "--uts", "--time", "--mount", "--mount-proc", "--fork", "--kill-child")
PASSWORD = "bmc-s3cret"
PLAIN_NODES = {node: f"CPUs=4 RealMemory=8000 Features={'big' if node == 'n4' else 'small'}" for node in NODES}
PLAIN_SITE = "SlurmdTimeout=20\nPartitionName=main Nodes=ALL Default=YES"

SLURM_CONF = """
ClusterName=stand
SlurmctldHost=stand(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n/pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/%n/log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,bf_interval=2,batch_sched_delay=0
ReturnToService=1
{nodes}
{site}
"""

# What the simulator calls. A node is on while its slurmd runs. That starts in the very second of the boot, so a
# resume that comes too soon can make Slurm see a second reboot.
CHASSIS = """#!/bin/sh
cd "$(dirname "$0")"
case "$*" in
"get power") if test -e on; then echo power:1; else echo power:0; fi ;;
"set power 1") test -e on && exit
  touch on; uptime=$((0 - $(cut -d. -f1 /proc/uptime)))
  setsid unshare --time --fork --boottime "$uptime" env --default-signal slurmd -N {node} </dev/null >/dev/null 2>&1 ;;
"set power 0" | "set shutdown 1") echo "$*" >>orders; kill "$(cat pid)"; rm on ;;
esac
"""

LAN_CONF = """name "bmc"
set_working_mc 0x20
  startlan 1
    addr 127.0.0.1 {port}
    priv_limit admin
    allowed_auths_admin md5
    guid 000000000000000000000000000000{number:02}
  endlan
  chassis_control "{folder}/chassis"
  user 2 true "admin" "{password}" admin 10 md5
"""


def enter_namespaces(programs=PROGRAMS, servers="SLURM AND BMC"):
    """Runs this program again as the first process of new namespaces, so that everything ends with it."""
    if os.getpid() == 1:
        return
    missing = [name for name in programs if not shutil.which(name)]
    if missing or subprocess.run([*SEALED, "true"], check=False).returncode != 0:
        cause = f"{', '.join(missing)} not found" if missing else "namespaces are not permitted, or this is not root"
        print(f"SKIPPED: ALL TESTS ON A REAL {servers}, because {cause}.", file=sys.stderr)
        sys.exit(77)
    sys.exit(subprocess.run([*SEALED, sys.executable, "-B", *sys.argv], check=False).returncode)


def eventually(probe, what):
    deadline = time.monotonic() + 120
    while not probe():
        if time.monotonic() > deadline:
            logs = sorted(Path(os.environ["SLURM_CONF"]).parent.glob("**/*log"))
            tails = "".join(f"{log}:\n{log.read_text()[-1500:]}" for log in logs)
            raise AssertionError(f"still waiting for {what}\n{run('sinfo', '-N')}{run('squeue')}{tails}")
        time.sleep(0.2)


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def bmc_port(node):
    return 9000 + int(node[1])


class SlurmStand(contextlib.ExitStack):
    def start(self, nodes=PLAIN_NODES, site=PLAIN_SITE, gpus=(), bmcs=True, scripts=lambda _: {}):
        """`nodes` has each node's keys in slurm.conf, and `site` the other lines. `gpus` lists (node, type, count)."""
        self.nodes = tuple(nodes)
        folder = self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        (folder / "hosts").write_text("127.0.0.1 localhost stand\n")
        # Name lookups find nothing while 127.0.0.1 is the only address.
        run("sh", "-ec", f"ip link set lo up; ip addr add 127.0.0.2/8 dev lo; mount --bind {folder}/hosts /etc/hosts")
        run("hostname", "stand")
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "log-file": "log", "seed-file": "seed"}
        self.detach("munged", "--force", *(f"--{flag}={folder}/munge.{ending}" for flag, ending in files.items()))
        lines = (
            f"NodeName={node} NodeHostname=stand NodeAddr=127.0.0.1 Port={7000 + at} {keys}"
            for at, (node, keys) in enumerate(nodes.items())
        )
        (folder / "slurm.conf").write_text(
            SLURM_CONF.format(folder=folder, nodes="\n".join(lines), site=site.format(folder=folder))
        )
        self.add_gpus(gpus)
        for name, text in scripts(folder).items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o700)
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        agents = Path(shutil.which("fence_ipmilan")).parents[1] / "share/fence"
        os.environ["PYTHONPATH"] = str(agents)
        self.detach("slurmctld", "-c")
        for node in nodes:
            self.add_machine(node)
            if bmcs:
                self.add_bmc(node)
        eventually(lambda: set(self.states().values()) == {"idle"}, "idle nodes")

    @staticmethod
    def detach(*words):
        subprocess.run(
            words, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def add_gpus(self, gpus):
        lines = []
        for node, kind, count in gpus:
            for card in range(count):
                (self.folder / f"card{card}").touch()
                lines.append(f"NodeName={node} Name=gpu Type={kind} File={self.folder}/card{card}\n")
        if lines:
            (self.folder / "gres.conf").write_text("".join(lines))

    def command_driver(self):
        chassis = f"{self.folder}/{{node}}/chassis"
        return {
            "type": "command",
            "start": [chassis, "set", "power", "1"],
            "shut-down": [chassis, "set", "shutdown", "1"],
            "status": ["sh", "-c", 'test -e "$0" || exit 2', f"{self.folder}/{{node}}/on"],
        }

    def add_machine(self, node):
        own = self.folder / node
        own.mkdir()
        (own / "on").touch()
        (own / "chassis").write_text(CHASSIS.format(node=node))
        (own / "chassis").chmod(0o700)
        self.detach("slurmd", "-N", node)

    def add_bmc(self, node):
        own = self.folder / node
        (own / "lan").write_text(
            LAN_CONF.format(port=bmc_port(node), number=int(node[1]), folder=own, password=PASSWORD)
        )
        (own / "emu").write_text("mc_setbmc 0x20\nmc_add 0x20 0 no-device-sdrs 1 1 0 0x9f 0 0\nmc_enable 0x20\n")
        command = ["ipmi_sim", "-n", "-c", own / "lan", "-f", own / "emu", "-s", own]
        simulator = self.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL))
        self.callback(simulator.kill)

    @staticmethod
    def states():
        return dict(line.split() for line in run("sinfo", "-hN", "-o", "%N %T").splitlines())

    def powered(self):
        return [node for node in self.nodes if (self.folder / node / "on").exists()]
