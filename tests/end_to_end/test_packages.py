"""Each way of installing gives a program that works outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml
from program_case import EVENKEEL, ROOT, ProgramCase

IN_A_BARE_DEBIAN = re.compile(r"lib(c|m|resolv|gcc_s|stdc\+\+)\.so")


def run(*command, **more):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **more)
    if done.returncode != 0:
        raise AssertionError(f"{command}: {done.stdout[-3000:]}")
    return done.stdout


class Packages(ProgramCase):
    @classmethod
    def setUpClass(cls):
        cls.made = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run(ROOT / "scripts/package", cls.made)
        (cls.deb,), (cls.tarball,) = cls.made.glob("evenkeel_*.deb"), cls.made.glob("*.tar.gz")

    def assert_works(self, program):
        dump = shutil.copy(ROOT / "examples/kubernetes.yaml", self.folder)
        self.assertEqual(run(program, "demo", cwd="/", env={}), self.run_evenkeel("demo").stdout)
        plan = json.loads(run(program, "plan", "-f", dump, "-o", "json", cwd="/", env={}))
        self.assertEqual(plan, self.json_of("plan", "-f", dump))

    def test_the_deb_installs_and_goes_without_taking_the_journal(self):
        # A root of its own, which is told what the system has so that dpkg checks the dependencies.
        status = re.sub(r"(?ms)^Package: evenkeel\n.*?\n\n", "", Path("/var/lib/dpkg/status").read_text())
        self.save("root/var/lib/dpkg/status", status)
        self.save("root/var/lib/dpkg/info/format", "1\n")
        root = self.folder / "root"
        (root / "var/lib/dpkg/updates").mkdir()
        dpkg = ("dpkg", f"--root={root}", f"--log={self.folder}/log", "--force-not-root,script-chrootless")
        run(*dpkg, "-i", self.deb)
        self.assert_works(root / "usr/bin/kubectl-evenkeel")
        self.assertIn(
            "is valid", run(root / "usr/bin/evenkeel", "config", "check", root / "etc/evenkeel/evenkeel.yaml")
        )
        for path in (
            "man/man1/evenkeel.1.gz",
            "bash-completion/completions/evenkeel",
            "zsh/vendor-completions/_evenkeel",
        ):
            self.assertGreater((root / "usr/share" / path).stat().st_size, 999)
        self.assertNotRegex(run("dpkg-deb", "-f", self.deb, "Depends"), "fmt|simdjson|cctz|prometheus")

        unit = (root / "usr/lib/systemd/system/evenkeel.service").read_text()
        self.assertIn("ExecStart=/usr/bin/evenkeel run", unit)
        unit = self.save("evenkeel.service", unit.replace("=/usr/bin/", f"={root}/usr/bin/"))
        self.assertNotIn("evenkeel", run("systemd-analyze", "verify", "--man=no", unit))
        run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)

        journal = self.save("root/var/lib/evenkeel/journal.sqlite", "")
        run(*dpkg, "--purge", "evenkeel")
        self.assertEqual((journal.exists(), (root / "usr/bin/evenkeel").exists()), (True, False))

    def test_the_tarball_needs_nothing_that_a_bare_debian_lacks(self):
        run("tar", "-xzf", self.tarball, "-C", self.folder, "--strip-components=1")
        self.assert_works(self.folder / "bin/evenkeel")
        found = re.findall(r"=> (\S+)", run("ldd", self.folder / "bin/evenkeel"))
        outside = [path for path in found if not path.startswith(str(self.folder))]
        self.assertEqual([path for path in outside if not IN_A_BARE_DEBIAN.search(path)], [])
        self.assertGreater(len(found), len(outside))

    @unittest.skipUnless(shutil.which("kubectl-krew"), "krew comes from conda-forge")
    def test_krew_installs_it(self):
        index = self.folder / "krew/index/default"
        run("git", "init", "-q", index)
        run("git", "-C", index, "remote", "add", "origin", index)
        home = os.environ | {"KREW_ROOT": str(self.folder / "krew"), "KREW_NO_UPGRADE_CHECK": "1"}
        run("kubectl-krew", "install", f"--manifest={self.made}/evenkeel.yaml", f"--archive={self.tarball}", env=home)
        self.assert_works(self.folder / "krew/bin/kubectl-evenkeel")

    def test_the_chart_has_the_programs_version(self):
        chart = yaml.safe_load((ROOT / "deploy/Chart.yaml").read_text())
        self.assertEqual(run(EVENKEEL, "--version").split()[1], chart["appVersion"])

    @unittest.skipUnless((ROOT / ".git").exists(), "this is no git checkout")
    def test_a_clone_builds_and_installs(self):
        clone = self.folder / "clone"
        run("git", "clone", "-q", "--depth=1", ROOT.as_uri(), clone)
        run(clone / "scripts/build")
        run("cmake", "--install", clone / "build/release", "--prefix", self.folder / "prefix")
        shutil.rmtree(clone)
        self.assert_works(self.folder / "prefix/bin/kubectl-evenkeel")


if __name__ == "__main__":
    unittest.main()
