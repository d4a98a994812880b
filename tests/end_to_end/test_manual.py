"""The manual, the manual page and the completions say what the program does."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest

from program_case import EVENKEEL, ROOT, SANITIZER_OPTIONS, ProgramCase

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_NO_CLUSTER = re.compile(r"--demo|-f \w|^evenkeel (demo|config|completion|reference|simulate|history)|^source <")


def commands_in(page):
    lines = (line.split("  #")[0].strip() for line in page.read_text().splitlines() if line.startswith("    "))
    return [line for line in lines if line.startswith(("evenkeel ", "source <"))]


class Manual(ProgramCase):
    def shell(self, program, *words):
        home = {"HOME": str(self.folder), "PATH": f"{EVENKEEL.parent}:{os.environ['PATH']}", "LANG": "C.UTF-8"}
        return subprocess.run([program, *words], cwd=self.folder, env=home, capture_output=True, text=True, timeout=200)

    def lay_out_the_files_that_it_names(self):
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        shutil.copy(ROOT / "examples/evenkeel.yaml", self.folder)
        shutil.copy(ROOT / "tests/platforms/policies/every-argument.yaml", self.folder / "policy.yaml")
        self.save("proxlb.yaml", "proxmox_api: {hosts: ['127.0.0.1:1']}\nbalancing: {balanciness: 5}")
        for name in ("cluster.json", "cluster-now.json"):
            self.save(name, self.run_evenkeel("snapshot", "--demo").stdout)
        self.save("jobs.swf", "; MaxProcs: 128\n1 0 -1 600 2" + " -1" * 13)
        jobs = (f"{n}|{n * 9000}|{n * 9000 + 5}|{n * 9000 + 600}|2\n" for n in range(200_000, 200_040))
        self.save("jobs.txt", "JobID|Submit|Start|End|AllocCPUS\n" + "".join(jobs))
        self.save("clues2.cfg", "[general]\nLRMS_CLASS=cluesplugins.slurm\nPOWERMANAGER_CLASS=cluesplugins.ipmi")
        for number in range(99):
            self.save(f"usage/{number}", "10\n" * 288)

    def test_every_command_that_needs_no_cluster_runs(self):
        self.lay_out_the_files_that_it_names()
        commands = [line for page in PAGES for line in commands_in(page) if NEEDS_NO_CLUSTER.search(line)]
        self.assertGreater(len(commands), 25)
        if SANITIZER_OPTIONS:  # A simulated week would take minutes there.
            commands = [line.replace("--days 7", "--days 1") for line in commands]
        for line in commands:
            with self.subTest(line):
                shutil.copy(ROOT / "examples/evenkeel.yaml", self.folder)
                once = " --once" if line.startswith("evenkeel run") else ""
                local = re.sub("/etc/(proxlb|clues2)/", "", line).replace("--slurm", "--nodes 4")
                done = self.shell("bash", "-eo", "pipefail", "-c", local + once)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_other_command_has_the_flags_that_it_is_given(self):
        for line in (line for page in PAGES for line in commands_in(page) if line.startswith("evenkeel")):
            known = self.run_evenkeel(line.split()[1], "--help").stdout.split("Examples:")[0]
            for flag in re.findall(r" (--?[a-z][\w-]*)", line.split(" -- ")[0].split(" | ")[0]):
                self.assertRegex(known, rf"[ ,]{flag}[ ,]", line)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], page.name)

    def test_the_readme_shows_what_the_demo_prints(self):
        self.assertIn(self.run_evenkeel("demo").stdout.split("\nApplied")[0], PAGES[0].read_text())

    def test_the_reference_is_what_the_program_prints(self):
        printed = self.run_evenkeel("reference", "markdown").stdout
        self.assertEqual((ROOT / "docs/reference.md").read_text(), printed, "run scripts/lint --fix")

    def test_the_manual_page_is_well_formed(self):
        page = self.save("evenkeel.1", self.run_evenkeel("reference", "man").stdout)
        complaints = self.shell("mandoc", "-Tlint", "-Wwarning", page).stdout.splitlines()
        self.assertEqual([line for line in complaints if "missing date" not in line], [])
        self.assertIn("--max-moves N", re.sub(".\b", "", self.shell("mandoc", "-Tascii", page).stdout))

    def test_each_shell_completes_commands_flags_and_choices(self):
        for typed, wanted in (
            ("expl", "explain"),
            ("plan --max-m", "--max-moves"),
            ("plan --goal p", "pack"),
            ("config sc", "schema"),
        ):
            words = f"COMP_WORDS=(evenkeel {typed}); COMP_CWORD={len(typed.split())}"
            bash = self.shell(
                "bash", "-c", f"source <(evenkeel completion bash); {words}; _evenkeel; echo ${{COMPREPLY[*]}}"
            )
            fish = self.shell("fish", "-Nc", f"evenkeel completion fish | source; complete -C 'evenkeel {typed}'")
            self.assertEqual((bash.stdout.split(), fish.stdout.split()[0]), ([wanted], wanted))
            self.assertIn(wanted, self.typed_into_zsh(f"evenkeel {typed}\t", wanted))

    def typed_into_zsh(self, keys, awaited):
        self.save("functions/_evenkeel", self.run_evenkeel("completion", "zsh").stdout)
        self.save(".zshrc", "fpath+=~/functions; autoload compinit; compinit -u; PS1=ready")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        home = {"HOME": str(self.folder), "TERM": "xterm", "PATH": os.environ["PATH"]}
        ends = {"stdin": terminal, "stdout": terminal, "stderr": terminal, "start_new_session": True}
        with subprocess.Popen(["zsh", "-di"], env=home, **ends) as zsh:
            shown = ""
            for typed, wanted in (("", "ready"), (keys, awaited)):
                os.write(screen, typed.encode())
                while wanted not in shown and select.select([screen], [], [], 30)[0]:
                    shown += os.read(screen, 9999).decode()
            zsh.kill()
        return shown


if __name__ == "__main__":
    unittest.main()
