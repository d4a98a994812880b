"""Holds the source tree against the table in docs/architecture.md, and against the rules beneath it."""

import re
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {
    path.relative_to(ROOT / "src"): path.read_text()
    for path in sorted((ROOT / "src").glob("*/**/*.*"))
    if path.suffix in (".h", ".cpp")
}
CORE = {"base", "model", "search", "planner", "check"}
IMPURE_HEADERS = re.compile(r"<(?!fmt/)(.*\.h(pp)?|chrono|ctime|cstdio|cstdlib|filesystem|fstream|iostream)>")
MOST_FILES = 45


def layer_of(path):
    """A subfolder belongs to the folder above it, except that each platform is a layer of its own."""
    parts = Path(path).parent.parts
    return "/".join(parts[: 2 if parts[0] == "platforms" else 1])


def table():
    """What each layer may include: itself, what its row names, and what those may include."""
    rows = re.findall(r"^\| `([\w/]+)/` \|.*\| ([^|]*) \|$", (ROOT / "docs/architecture.md").read_text(), re.M)
    named = {layer: set(re.findall(r"`([\w/]+)`", uses)) for layer, uses in rows}

    def reach(layer):
        return {layer}.union(*map(reach, named[layer]))

    # The one platform that the replays may use is not passed on to whoever uses the replays.
    return {
        layer: {
            other
            for other in reach(layer)
            if not other.startswith("platforms") or layer.startswith("platforms") or other in named[layer]
        }
        for layer in named
    }


def includes():
    for path, text in SOURCES.items():
        for header in re.findall(r"^#\s*include\s*(\S+)", text, re.M):
            yield path, header


class Layers(unittest.TestCase):
    def test_the_table_lists_every_folder(self):
        self.assertEqual({layer_of(path) for path in SOURCES}, set(table()))

    def test_each_folder_includes_only_what_it_may_use(self):
        allowed = table()
        for path, header in includes():
            if header.startswith('"'):
                self.assertIn(layer_of(header.strip('"')), allowed[layer_of(path)], f"{path}: {header}")

    def test_only_the_registry_and_the_replays_reach_into_a_platform(self):
        for path, header in includes():
            if header.startswith('"platforms/') and path.parts[0] != "platforms":
                self.assertEqual((path.parts[0], layer_of(header.strip('"'))), ("simulation", "platforms/simulated"))

    def test_the_core_includes_nothing_that_reaches_outside(self):
        for path, header in includes():
            if layer_of(path) in CORE:
                self.assertIsNone(IMPURE_HEADERS.fullmatch(header), f"{path}: {header}")

    def test_only_the_service_builds_a_run_or_takes_the_lock(self):
        def files_with(pattern):
            return {str(path) for path, text in SOURCES.items() if re.search(pattern, text)}

        self.assertEqual(files_with(r"\bRun \w+[({]|<(service::)?Run>"), {"service/execution.cpp"})
        self.assertEqual(
            files_with(r"(->|\.)acquire\(\)"),
            {"service/execution.cpp", "service/power/wake_all.cpp", "power/acting.cpp"},
        )

    def test_no_folder_has_outgrown_a_glance(self):
        folder, count = Counter(path.parent for path in SOURCES).most_common(1)[0]
        self.assertLessEqual(count, MOST_FILES, f"split {folder} into subfolders")

    def test_every_header_says_what_it_is_for(self):
        purpose = re.compile(r"^///.*\nnamespace evenkeel", re.M)
        self.assertEqual([path for path in SOURCES if path.suffix == ".h" and not purpose.search(SOURCES[path])], [])


if __name__ == "__main__":
    unittest.main()
