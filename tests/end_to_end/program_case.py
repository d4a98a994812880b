"""Runs the program in an empty home, where no real cluster can be found."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EVENKEEL = Path(os.environ.get("EVENKEEL_BUILD", ROOT / "build/release")) / "evenkeel"
# The preset `sanitize` sets these. They give a finding an exit code that no test can mistake for a refusal.
SANITIZER_OPTIONS = {name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS") if name in os.environ}


def cap_memory(size):
    """Limits this process's address space, except for the address sanitizer, which reserves terabytes of it."""
    if "ASAN_OPTIONS" not in SANITIZER_OPTIONS:
        resource.setrlimit(resource.RLIMIT_AS, (size, size))


class ProgramCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        path.write_bytes(content)
        return path

    def run_evenkeel(self, *words, status=0, stdin="", **more):
        home = {"cwd": self.folder, "env": {"HOME": str(self.folder)} | SANITIZER_OPTIONS}
        done = subprocess.run([EVENKEEL, *words], input=stdin, capture_output=True, text=True, **home, **more)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json_of(self, command, *words, **options):
        return json.loads(self.run_evenkeel(command, "-o", "json", *words, **options).stdout)
