#!/usr/bin/env python3
"""Optimizes modules one at a time, as `spvlink opt -O` and as `spirv-opt -O` do, and compares.

    bench/alone.py                  the modules of corpus/
    bench/alone.py mame | filament  those of a Debian package
    bench/alone.py FOLDER           every .spv file under it

Time is CPU time in process, from memory to memory, of the fastest repeat; neither tool validates.
"""
import sys
import tempfile
from collections import Counter
from pathlib import Path

import harness
import sources


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("source", nargs="?", default="corpus")
    arguments = parser.parse_args()
    programs = dict(zip(("spvlink", "spirv-opt"), harness.prepare(arguments)))
    if Path(arguments.source).is_dir() and arguments.source not in sources.NAMED:
        modules = sorted(Path(arguments.source).rglob("*.spv"))
    else:
        pipelines = sources.find(arguments.source, arguments.build)
        modules = sorted({file for files in pipelines.values() for file in files})

    times: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    measured = 0
    with tempfile.TemporaryDirectory() as out:
        for module in modules:
            try:
                costs = {name: (harness.cost(program, "alone", arguments.repeats, Path(out),
                                             [module]), Path(out, "0.spv").stat().st_size)
                         for name, program in programs.items()}
            except harness.Failed as cause:
                print(f"Left out {module}: {cause}", file=sys.stderr)
                continue
            measured += 1
            for name, (cost, size) in costs.items():
                times[name] += round(cost.microseconds)
                sizes[name] += size
    if not measured:
        sys.exit("No module could be measured.")
    harness.print_table([[f"{measured:,} modules", "Time, ms", "Bytes"]] + [
        [name, f"{times[name] / 1000:,.1f}", f"{sizes[name]:,}"] for name in programs])
    print(f"\nspvlink is {times['spirv-opt'] / times['spvlink']:.1f} times as fast")


if __name__ == "__main__":
    main()
