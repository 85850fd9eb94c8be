#!/usr/bin/env python3
"""The CPU time that the layer adds to pipeline creation, beside the driver's own.

    layer_cost.py                          the pipelines of corpus/
    layer_cost.py --manifest FILE          those of a manifest, as `spvlink verify` creates them
    layer_cost.py -- PROGRAM ARGS...       those of any Vulkan program

Each pipeline is created in one process, through the layer and without it, with no cache. Neither
figure holds the loading of code, the growing of the heap, the reading of the clock, or the machine
code that lavapipe leaves to the first draw.
"""
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Sequence

import harness
import sources


def lavapipe(build: Path) -> str:
    """The driver manifest that the build's tests use."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("SPVLINK_LAVAPIPE:"):
            return line.partition("=")[2]
    sys.exit(f"{build} was configured without the tests")


def verify_commands(build: Path, manifest: Path) -> list[list[str]]:
    """Verifying a pipeline against itself creates it with a layout that fits."""
    return [[str(word) for word in (build / "bin/spvlink", "verify", "--no-validate", *stages,
                                    "--against", stages[0].parent)]
            for stages in sources.manifest(manifest).values()]


def measure(build: Path, commands: Sequence[Sequence[str]], optimize: bool,
            once: bool) -> list[list[int]]:
    """For each call: the driver on the original, the driver on the linked, and the layer."""
    with tempfile.NamedTemporaryFile("r") as times:
        environment = {"VK_ICD_FILENAMES": lavapipe(build), **os.environ,
                       "VK_LAYER_PATH": str(build / "bench/layer"),
                       "VK_INSTANCE_LAYERS": "VK_LAYER_SPVLINK_optimize",
                       "VK_SPVLINK_OPTIMIZE_OPTIMIZE": str(optimize),
                       "MESA_SHADER_CACHE_DISABLE": "true", "SPVLINK_TIMES": times.name}
        if once:
            environment["SPVLINK_TIME_ONCE"] = "1"
        for command in commands:
            try:
                subprocess.run(command, env=environment, capture_output=True)
            except OSError as error:
                sys.exit(str(error))
        return [[int(word) for word in line.split()] for line in times]


def table_row(label: str, calls: list[list[int]]) -> list[str]:
    if not calls:
        sys.exit("No pipeline was created under the layer.")
    original, linked, added = (sum(column) for column in zip(*calls))
    median = statistics.median(call[2] / call[0] for call in calls)
    return [label, str(len(calls)), f"{original / 1e6:.1f}", f"{added / 1e6:.2f}",
            f"{added / original:.1%}", f"{median:.1%}", f"{(linked + added) / original - 1:+.1%}"]


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--manifest", type=Path, metavar="FILE")
    parser.add_argument("program", nargs="*")
    arguments = parser.parse_args()
    harness.prepare(arguments)
    build = arguments.build.resolve()
    commands = [arguments.program] if arguments.program else verify_commands(
        build, arguments.manifest or build / "corpus/manifest.json")

    rows = [["Tier", "Calls", "Driver, ms", "Layer, ms", "Layer / driver", "Median call",
             "Whole creation"]]
    for tier, flag in harness.TIERS.items():
        runs = [measure(build, commands, bool(flag), once=not arguments.program)
                for _ in range(arguments.repeats)]
        fastest = min(runs, key=lambda calls: sum(sum(call) for call in calls))
        rows.append(table_row(flag.strip() or tier, fastest))
    harness.print_table(rows)


if __name__ == "__main__":
    main()
