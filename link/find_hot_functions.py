#!/usr/bin/env python3
"""Lists the command's functions by how many programs run them, for the linker to put side by side.

Usage: link/find_hot_functions.py target/release/joke PROGRAM... > link/hot-functions.txt

It needs Valgrind and nm. A stale list does no harm beyond a slower start and more resident code.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def sizes_of_functions(binary: str) -> dict[str, int]:
    listing = subprocess.run(
        ["nm", "-S", binary], capture_output=True, text=True, check=True
    )
    rows = (line.split() for line in listing.stdout.splitlines())
    return {row[3]: int(row[1], 16) for row in rows if len(row) == 4 and row[2] in "tT"}


def functions_run_by(command: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile"
        options = [
            "--demangle=no",
            "--compress-strings=no",
            f"--callgrind-out-file={profile}",
        ]
        # Most programs are stopped by their time limit.
        profiler = ["valgrind", "--tool=callgrind", *options]
        subprocess.run([*profiler, *command], capture_output=True, check=False)
        return set(re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE))


def pattern_for(symbol: str) -> str:
    """A symbol without its hash, which differs from one build to the next."""
    return re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)


def main() -> None:
    binary, *programs = sys.argv[1:]
    sizes = sizes_of_functions(binary)
    commands = [
        [binary, "-e", "0"],
        *([binary, "--timeout", "2s", path] for path in programs),
    ]
    with ThreadPoolExecutor(2) as pool:
        runs = [run & sizes.keys() for run in pool.map(functions_run_by, commands)]

    total_bytes: Counter[str] = Counter()
    for symbol, size in sizes.items():
        total_bytes[pattern_for(symbol)] += size
    bytes_run: Counter[str] = Counter()
    for run in runs:
        for symbol in run:
            bytes_run[pattern_for(symbol)] += sizes[symbol]

    def rank(pattern: str) -> tuple[int, str]:
        # The instances of a generic function share a name, so those that never run count against it.
        share = bytes_run[pattern] / total_bytes[pattern] / len(runs)
        # Coarse ranks keep the list steady, and related functions together.
        return -round(12 * share**0.5), pattern

    print(*sorted(bytes_run, key=rank), sep="\n")


if __name__ == "__main__":
    main()
