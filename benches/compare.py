#!/usr/bin/env python3
"""Time JavaScript engines side by side on the same scripts.

    compare.py DIR... --engine "joke=target/release/joke --script" --peer v8 --peer qjs

Each NAME.js in a DIR is run as a whole process, the engines in turn, and must
print exactly NAME.txt. A row shows each engine's best wall time and peak RSS.
The closing rows are geometric means over the first engine: above 1, the first
engine is that many times faster, or smaller.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

# Node would otherwise wrap the file in a function, which makes its globals locals.
AS_SCRIPT = ["-e", "vm.runInThisContext(fs.readFileSync(process.argv[1], 'utf8'))"]
NODE = os.environ.get("NODE", "node")
PEERS = {
    "qjs": [os.environ.get("QJS", "qjs"), "--script"],
    "boa": [os.environ.get("BOA", "boa")],
    "v8-jitless": [NODE, "--no-warnings", "--jitless", *AS_SCRIPT],
    "v8": [NODE, *AS_SCRIPT],
    "jsc-jitless": ["jsc", "--useJIT=false"],
    "jsc": ["jsc"],
}

# A shorter time than this is lost in the noise of starting a process.
RESOLUTION = 0.001


@dataclass
class Sample:
    seconds: float
    rss_mib: float


Results = dict[str, dict[str, Sample | None]]


def run_once(command: list[str], script: Path, limit: float) -> Sample | None:
    """One run; None when it fails, times out or prints the wrong thing."""
    # GNU time reports the peak: a direct child would inherit this process's own.
    timed = [
        "/usr/bin/time",
        "-f",
        "\n%M",
        "timeout",
        str(limit),
        *command,
        str(script),
    ]
    started = time.perf_counter()
    run = subprocess.run(timed, capture_output=True, check=False)
    seconds = time.perf_counter() - started
    expected = script.with_suffix(".txt").read_bytes()
    if run.returncode != 0 or run.stdout.strip() != expected.strip():
        return None
    return Sample(seconds, int(run.stderr.split()[-1]) / 1024)


def measure(
    engines: dict[str, list[str]], script: Path, runs: int, limit: float
) -> dict[str, Sample | None]:
    """The best of `runs` interleaved runs for each engine; one bad run spoils the cell."""
    rounds = [
        {name: run_once(command, script, limit) for name, command in engines.items()}
        for _ in range(runs)
    ]
    best: dict[str, Sample | None] = {}
    for name in engines:
        good = [sample for row in rounds if (sample := row[name])]
        best[name] = min(good, key=lambda s: s.seconds) if len(good) == runs else None
    return best


def start_up_seconds(engines: dict[str, list[str]]) -> dict[str, float]:
    """Each engine's best time over an empty script."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "empty.js")
        script.touch()
        script.with_suffix(".txt").touch()
        row = measure(engines, script, runs=10, limit=10)
    return {name: sample.seconds for name, sample in row.items() if sample}


def ratio(results: Results, engine: str, base: str, figure: str) -> str:
    """The geometric mean of engine / base over the scripts that both ran."""
    pairs = [(row[engine], row[base]) for row in results.values()]
    ratios = [getattr(a, figure) / getattr(b, figure) for a, b in pairs if a and b]
    if not ratios:
        return "-"
    partial = "" if len(ratios) == len(pairs) else f" ({len(ratios)}/{len(pairs)})"
    return f"{geometric_mean(ratios):.2f}x{partial}"


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<24}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dirs", nargs="+", type=Path)
    parser.add_argument("--engine", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--peer", action="append", default=[], choices=PEERS)
    parser.add_argument(
        "--only", default="", help="run the scripts whose name contains this"
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--limit", type=float, default=120, help="seconds for one run")
    parser.add_argument("--json", type=Path, help="also write the samples here")
    parser.add_argument("--net", action="store_true", help="leave out start-up time")
    args = parser.parse_args()

    engines = {n: shlex.split(c) for n, c in (e.split("=", 1) for e in args.engine)}
    engines |= {name: PEERS[name] for name in args.peer}
    scripts = [
        s for d in args.dirs for s in sorted(d.glob("*.js")) if args.only in s.stem
    ]
    if not engines or not scripts:
        parser.error("name at least one engine and a folder with scripts")

    start_up = start_up_seconds(engines) if args.net else {}
    print_row("", list(engines))
    results: Results = {}
    for script in scripts:
        label = f"{script.parent.name}/{script.stem}"
        row = results[label] = measure(engines, script, args.runs, args.limit)
        for name, seconds in start_up.items():
            if sample := row[name]:
                sample.seconds = max(sample.seconds - seconds, RESOLUTION)
        cells = [
            f"{s.seconds:.3f}s {s.rss_mib:4.0f}M" if s else "FAILED"
            for s in row.values()
        ]
        print_row(label, cells)

    base = next(iter(engines))
    print_row(
        f"time over {base}", [ratio(results, e, base, "seconds") for e in engines]
    )
    print_row(f"RSS over {base}", [ratio(results, e, base, "rss_mib") for e in engines])
    if args.json:
        args.json.write_text(json.dumps(results, default=asdict, indent=1))
    return 0 if all(row[base] for row in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
