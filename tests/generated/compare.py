#!/usr/bin/env python3
"""Check that joke prints what Node prints for generated programs.

cargo run --example generate -- FOLDER 0 20000
tests/generated/compare.py FOLDER target/release/joke
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIME_CAP_S = 60
BATCH_SIZE = 50
# Node takes longer to start than to run a program, so one process runs a batch, each in a new realm.
NODE_DRIVER = """
const fs = require("fs"), vm = require("vm");
for (const file of process.argv.slice(1)) {
  const realm = vm.createContext(vm.constants.DONT_CONTEXTIFY);
  realm.console = console;
  vm.runInContext(fs.readFileSync(file, "utf8"), realm, file);
  console.log("\\0");
}
"""


def joke_output(joke: str, program: Path) -> str:
    command = [joke, "--script", str(program)]
    try:
        run = subprocess.run(
            command, capture_output=True, text=True, timeout=TIME_CAP_S, check=False
        )
    except subprocess.TimeoutExpired:
        return "timed out"
    return run.stdout if run.returncode == 0 else f"exit {run.returncode}"


def differing(batch: list[Path], joke: str, node: str) -> list[Path]:
    command = [node, "-e", NODE_DRIVER, *map(str, batch)]
    outputs = subprocess.check_output(command, text=True).split("\0\n")
    pairs = zip(batch, outputs[:-1], strict=True)
    return [
        program for program, output in pairs if joke_output(joke, program) != output
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="where the programs are")
    parser.add_argument("joke", help="the joke command")
    parser.add_argument("--node", default="node", help="the Node command")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    programs = sorted(args.folder.glob("*.js"))
    if not programs:
        parser.error(f"no programs in {args.folder}")
    starts = range(0, len(programs), BATCH_SIZE)
    batches = [programs[start : start + BATCH_SIZE] for start in starts]
    failed = 0
    with ThreadPoolExecutor(args.jobs) as pool:
        for found in pool.map(lambda it: differing(it, args.joke, args.node), batches):
            for program in found:
                print(f"differs: {program}", flush=True)
            failed += len(found)
    print(f"{len(programs) - failed} agree, {failed} differ")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
