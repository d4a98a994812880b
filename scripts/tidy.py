"""Runs clang-tidy on every source, given a build folder that was configured without unity builds.

Parsing headers is most of clang-tidy's work, so the sources of each target are checked as one file. That file holds
their text and not #include lines, because some checks look only at the main file. A second, lighter pass takes each
source alone. Whatever has passed before with the same flags and headers is skipped.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = ("clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy")
# In the joined file, a use in one source would hide an unused declaration in another.
CHECKS_ALONE = "-*,misc-unused-using-decls,misc-unused-alias-decls"
# The light pass has these precompiled, so it does not notice that a source fails to include one of them.
COMMON_HEADERS = "algorithm array chrono cmath functional map memory optional set span string vector fmt/core.h"
# After any #undef, readability-duplicate-include forgets the includes that it has seen.
SEPARATOR = "#undef EVENKEEL_NEXT_SOURCE\n"


@dataclass(frozen=True)
class Source:
    path: Path
    target: str
    flags: tuple[str, ...]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_sources(build: Path) -> list[Source]:
    wanted = {path for folder in ("src", "bench", "tests") for path in (ROOT / folder).rglob("*.cpp")}
    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        at = words.index("-o")
        target = next(part for part in Path(words[at + 1]).parts if part.endswith(".dir")).removesuffix(".dir")
        if (path := Path(entry["file"]).resolve()) in wanted:
            sources.append(Source(path, target, tuple(words[1:at])))
    if unbuilt := wanted - {source.path for source in sources}:
        sys.exit(f"No target compiles {min(unbuilt)}. Add it to a CMakeLists.txt.")
    return sorted(sources, key=lambda source: source.path)


def fingerprint(source: Source) -> str:
    """Covers the source, the project's headers that it reaches and its flags, but not where the checkout is."""
    rule = output_of("g++", *source.flags, "-MM", "-MT", "", source.path)
    digest = hashlib.sha256(" ".join(source.flags).replace(str(ROOT), "").encode())
    for name in shlex.split(rule.removeprefix(":").replace("\\\n", " ")):
        digest.update(name.removeprefix(str(ROOT)).encode() + Path(name).read_bytes())
    return digest.hexdigest()


def complaints(path: Path, flags: Sequence[str], *options: str) -> str:
    """What clang-tidy says if it fails, and otherwise nothing."""
    done = subprocess.run([*TIDY, *options, path, "--", *flags], capture_output=True, text=True, check=False)
    return f"{done.stdout}{done.stderr}clang-tidy failed on {path}\n" if done.returncode else ""


def check_joined(sources: Sequence[Source], joined: Path) -> str:
    lines, places = [], []
    for source in sources:
        own = [SEPARATOR, *(line + "\n" for line in source.path.read_text().split("\n"))]
        lines += own
        places += [f"{source.path}:{number}" for number in range(len(own))]
    joined.write_text("".join(lines))
    found = complaints(joined, sources[0].flags)
    return re.sub(re.escape(str(joined)) + r":(\d+)", lambda match: places[int(match[1]) - 1], found)


def precompile(header: Path) -> Path:
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    compiled = header.with_suffix(".pch")
    output_of("clang++-22", "-std=c++20", "-w", "-fpch-instantiate-templates", "-xc++-header", header, "-o", compiled)
    return compiled


def check_alone(source: Source, precompiled: Path) -> str:
    """Fails if the source compiles only thanks to its neighbours in a unity file."""
    flags = [flag for flag in source.flags if not flag.startswith("-O")]
    return complaints(source.path, [*flags, "-include-pch", str(precompiled)], f"--checks={CHECKS_ALONE}")


def main(build: Path, passes: Path) -> int:
    sources = read_sources(build)
    groups = defaultdict(list)
    for source in sources:
        groups[source.target, source.flags].append(source)
    precompiled = precompile(build / "common.h")
    setup = output_of(TIDY[0], "--version") + (ROOT / ".clang-tidy").read_text() + Path(__file__).read_text()
    passes.mkdir(parents=True, exist_ok=True)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        fingerprints = dict(zip(sources, pool.map(fingerprint, sources), strict=True))

        def unless_passed(kind: str, covered: Sequence[Source], check: Callable[[], str]) -> bool:
            key = setup + kind + "".join(fingerprints[source] for source in covered)
            passed = passes / hashlib.sha256(key.encode()).hexdigest()
            if not passed.exists() and (found := check()):
                print(found, end="", flush=True)
                return False
            passed.touch()
            return True

        results = []
        for number, group in enumerate(sorted(groups.values(), key=len, reverse=True)):
            check = functools.partial(check_joined, group, build / f"{group[0].target}-{number}.cpp")
            results.append(pool.submit(unless_passed, "joined", group, check))
        for source in sources:
            check = functools.partial(check_alone, source, precompiled)
            results.append(pool.submit(unless_passed, "alone", [source], check))
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: scripts/tidy.py BUILD-FOLDER CACHE-FOLDER")
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
