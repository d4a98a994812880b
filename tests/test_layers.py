"""Holds every #include under src/ against the table in docs/architecture.md."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORE = {"base", "model", "search", "planner", "check"}
IMPURE_HEADERS = re.compile(r"<(.*\.h(pp)?|chrono|ctime|cstdio|cstdlib|filesystem|fstream|iostream)>")


def table():
    rows = re.findall(r"^\| `([\w/]+)/` \|.*\| ([^|]*) \|$", (ROOT / "docs/architecture.md").read_text(), re.M)
    everything = {folder for folder, _ in rows}
    return {folder: everything if uses == "all" else {folder, *re.findall(r"\w+", uses)} for folder, uses in rows}


def layer_of(path):
    """A subfolder belongs to the folder above it, except that each platform is a layer of its own."""
    parts = Path(path).parent.parts
    return "/".join(parts[: 2 if parts[0] == "platforms" else 1])


def includes():
    for path in sorted((ROOT / "src").glob("*/**/*.*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        for header in re.findall(r"^#\s*include\s*(\S+)", path.read_text(), re.M):
            yield path.relative_to(ROOT / "src"), header


class Layers(unittest.TestCase):
    def test_the_table_lists_every_folder(self):
        self.assertEqual({layer_of(path) for path, _ in includes()}, set(table()))

    def test_each_folder_includes_only_what_it_may_use(self):
        allowed = table()
        for path, header in includes():
            if header.startswith('"'):
                self.assertIn(layer_of(header.strip('"')), allowed[layer_of(path)], f"{path}: {header}")

    def test_the_core_includes_nothing_that_reaches_outside(self):
        for path, header in includes():
            if layer_of(path) in CORE and header != "<fmt/core.h>":
                self.assertIsNone(IMPURE_HEADERS.fullmatch(header), f"{path}: {header}")


if __name__ == "__main__":
    unittest.main()
