"""A real Grid Engine in namespaces of its own. The master knows a host by its address, so each has its own network."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAMS = ("sge_qmaster", "sge_execd", "qconf", "ip", "unshare")

# A host is on while the first process of its own namespace lives, and takes its jobs along when that ends.
CHASSIS = """#!/bin/sh
cd "$(dirname "$0")"
case $1 in
on) test -e "$2.pid" && exit
  setsid ip netns exec "$2" unshare --uts --pid --mount-proc --kill-child \\
    sh -c 'hostname "$0"; SGE_ND=1 sge_execd & wait' "$2" </dev/null >>"$2.log" 2>&1 &
  echo $! >"$2.pid" ;;
off) kill -KILL "$(cat "$2.pid")"; rm "$2.pid" ;;
status) test -e "$2.pid" || exit 2 ;;
esac
"""


def run(*words):
    done = subprocess.run(words, check=False, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        raise AssertionError(f"{words} failed: {done.stdout}{done.stderr}")
    return done.stdout


def eventually(probe, what):
    deadline = time.monotonic() + 120
    while not probe():
        if time.monotonic() > deadline:
            raise AssertionError(f"still waiting for {what}\n{run('qstat', '-f', '-F', 'evenkeel_closed')}")
        time.sleep(0.5)


def with_values(text, **values):
    for key, value in values.items():
        text = re.sub(rf"(?m)^{key}\s(.*\\\n)*.*$", f"{key} {value}", text)
    return text


class GridEngineStand(contextlib.ExitStack):
    def start(self, hosts):
        self.hosts = hosts
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.make_network()
        self.start_master(Path(shutil.which("sge_qmaster")).parents[1])
        (self.folder / "chassis").write_text(CHASSIS)
        (self.folder / "chassis").chmod(0o700)
        for host in hosts:
            run("qconf", "-ah", host)
            run(self.folder / "chassis", "on", host)
        self.load(
            "-Msconf", with_values(run("qconf", "-ssconf"), schedule_interval="0:0:1", job_load_adjustments="NONE")
        )

    def make_network(self):
        names = "".join(f"192.0.2.{at} {host}\n" for at, host in enumerate(self.hosts, 1))
        (self.folder / "hosts").write_text(f"127.0.0.1 localhost\n192.0.2.254 master\n{names}")
        steps = ["hostname master", f"mount --bind {self.folder}/hosts /etc/hosts", "mount -t tmpfs none /run"]
        steps += ["ip link set lo up", "ip link add hub up type bridge", "ip addr add 192.0.2.254/24 dev hub"]
        for at, host in enumerate(self.hosts, 1):
            steps += [
                f"ip netns add {host}",
                f"ip link add to-{host} up master hub type veth peer name eth0 netns {host}",
                f"ip -n {host} addr add 192.0.2.{at}/24 dev eth0",
                f"ip -n {host} link set eth0 up",
                f"ip -n {host} link set lo up",
            ]
        run("sh", "-ec", "\n".join(steps))

    def start_master(self, usr):
        programs, share = usr / "lib/gridengine", usr / "share/gridengine"
        root, spool = self.folder / "root", self.folder / "spool"
        common = root / "default/common"
        for folder in (
            common,
            spool / "master/job_scripts",
            spool / "hosts",
            root / "bin",
            root / "utilbin",
            root / "lib",
        ):
            folder.mkdir(parents=True)
        for name in ("bin", "utilbin", "lib"):
            (root / name / run("sh", share / "util/arch").strip()).symlink_to(programs)
        if usr != Path("/usr"):
            # Debian's build looks for its libraries only in their installed place.
            run("mount", "-t", "overlay", "-o", f"lowerdir={usr}/lib:/usr/lib", "none", "/usr/lib")
        os.environ.update(SGE_ROOT=str(root), SGE_CELL="default", SGE_QMASTER_PORT="6444", SGE_EXECD_PORT="6445")
        os.environ.update(PATH=f"{programs}:{os.environ['PATH']}", LD_LIBRARY_PATH=str(programs))
        spooling = f"{common};{spool}/master"
        (common / "act_qmaster").write_text("master\n")
        bootstrap = {"admin_user": "none", "spooling_method": "classic", "spooling_lib": "libspoolc"}
        bootstrap |= {"spooling_params": spooling, "binary_path": root / "bin", "qmaster_spool_dir": spool / "master"}
        (common / "bootstrap").write_text(with_values((share / "default-bootstrap").read_text(), **bootstrap))
        settings = {"execd_spool_dir": spool / "hosts", "mailer": "/bin/true", "administrator_mail": "none"}
        settings |= {"min_uid": 0, "min_gid": 0, "load_report_time": "00:00:01", "max_unheard": "00:00:04"}
        (self.folder / "global").write_text(with_values((share / "default-configuration").read_text(), **settings))
        run("spoolinit", "classic", "libspoolc", spooling, "init")
        run("spooldefaults.bin", "configuration", self.folder / "global")
        run("spooldefaults.bin", "complexes", share / "util/resources/centry")
        run("spooldefaults.bin", "usersets", share / "util/resources/usersets")
        run("spooldefaults.bin", "managers", "root")
        subprocess.run("sge_qmaster", check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        eventually(
            lambda: subprocess.run(["qconf", "-as", "master"], check=False, capture_output=True).returncode == 0,
            "the master",
        )

    def load(self, flag, text):
        (self.folder / "object").write_text(text)
        run("qconf", flag, self.folder / "object")

    def add_environment(self, name, rule):
        unset = "".join(f"{key} NONE\n" for key in ("user_lists", "xuser_lists", "start_proc_args", "stop_proc_args"))
        off = "".join(f"{key} FALSE\n" for key in ("control_slaves", "job_is_first_task", "accounting_summary"))
        self.load(
            "-Ap",
            f"pe_name {name}\nslots 999\nallocation_rule {rule}\nurgency_slots min\nqsort_args NONE\n{unset}{off}",
        )

    def add_queue(self, name, **values):
        self.load(
            "-Aq", with_values(run("qconf", "-sq"), qname=name, load_thresholds="NONE", shell="/bin/sh", **values)
        )

    def driver(self):
        orders = {"start": "on", "shut-down": "off", "status": "status"}
        return {"type": "command"} | {key: [f"{self.folder}/chassis", order, "{node}"] for key, order in orders.items()}

    def powered(self):
        return [host for host in self.hosts if (self.folder / f"{host}.pid").exists()]

    @staticmethod
    def unheard():
        listed = subprocess.run(["qselect", "-qs", "u"], check=False, capture_output=True, text=True).stdout
        return {instance.partition("@")[2] for instance in listed.split()}
