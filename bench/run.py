#!/usr/bin/env python3
"""Links pipelines with spvlink and with SPIRV-Tools, and compares cost and result.

    bench/run.py                    the renderer's pipelines in corpus/
    bench/run.py mame               the shaders in Debian's mame-data
    bench/run.py filament           materials/, through Debian's libfilament-tools: full of calls
    bench/run.py MANIFEST.json      your own; its link options are not applied

Time is CPU time in process, from memory to memory, of the fastest repeat. The floor is spvlink
reading and writing the modules with no pass. A pipeline that either tool fails on is left out of
every column.
"""
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple, Sequence

import harness
import sources

Figures = dict[str, float]

PEAKS = ("peak_bytes", "most_allocations")
ROWS = (("Time, ms", "microseconds", 1e-3, 2), ("Peak memory, KB", "peak_bytes", 1 / 1024, 0),
        ("Most allocations in one link", "most_allocations", 1, 0),
        ("Varying locations", "locations", 1, 0), ("Varying components", "components", 1, 0),
        ("Instructions", "instructions", 1, 0), ("Bytes", "bytes", 1, 0))
# What a link may hold: this many times its input, plus the allowance.
MEMORY_ALLOWANCE = 256 * 1024


class Stage(NamedTuple):
    kind: int
    size: int
    instructions: int
    locations: int
    components: int


def describe(measure: Path, files: Sequence[Path]) -> list[Stage]:
    lines = harness.output_of(measure, "sizes", *files).splitlines()
    return [Stage(*map(int, line.split())) for line in lines]


def sizes(stages: Sequence[Stage]) -> Figures:
    return {"bytes": sum(stage.size for stage in stages),
            "instructions": sum(stage.instructions for stage in stages),
            "locations": sum(stage.locations for stage in stages[:-1]),
            "components": sum(stage.components for stage in stages[:-1])}


def compare(ours: Path, peer: Path, files: list[Path], repeats: int) -> dict[str, Figures]:
    """The figures of one pipeline, by column."""
    stages, ordered = zip(*sorted(zip(describe(ours, files), files)))
    columns = {"Input": sizes(stages)}
    runs = [("Floor", ours, "floor")]
    for tier, suffix in harness.TIERS.items():
        runs += [("spvlink" + suffix, ours, tier), ("SPIRV-Tools" + suffix, peer, tier)]
    for name, program, tier in runs:
        with tempfile.TemporaryDirectory() as out:
            try:
                cost = harness.cost(program, tier, repeats, Path(out), ordered)
                linked = describe(ours, sorted(Path(out).iterdir()))
            except harness.Failed as cause:
                raise harness.Failed(f"{name}: {cause}") from None
        columns[name] = {**sizes(linked), "microseconds": cost.microseconds,
                         "peak_bytes": cost.peak_bytes, "most_allocations": cost.allocations}
    return columns


def add_up(pipelines: Sequence[dict[str, Figures]]) -> dict[str, Figures]:
    def total(name: str, key: str) -> float:
        values = [one[name][key] for one in pipelines]
        return max(values) if key in PEAKS else sum(values)

    return {name: {key: total(name, key) for key in figures}
            for name, figures in pipelines[0].items()}


def print_results(totals: dict[str, Figures], pipelines: Sequence[dict[str, Figures]]) -> None:
    harness.print_table([["", *totals]] + [
        [title] + [f"{column[key] * scale:,.{digits}f}" if key in column else ""
                   for column in totals.values()] for title, key, scale, digits in ROWS])
    print()
    for suffix in harness.TIERS.values():
        ours, theirs = "spvlink" + suffix, "SPIRV-Tools" + suffix
        time = totals[ours]["microseconds"]
        memory = max((one[ours]["peak_bytes"] - MEMORY_ALLOWANCE) / one["Input"]["bytes"]
                     for one in pipelines)
        print(f"{ours}: {totals[theirs]['microseconds'] / time:.1f} times as fast as {theirs}, "
              f"{time / totals['Floor']['microseconds']:.1f} times the floor; memory at most "
              f"{max(memory, 0):.1f} times the input plus {MEMORY_ALLOWANCE // 1024} KB")


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("source", nargs="?", default="corpus")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the totals for chart.py")
    arguments = parser.parse_args()
    ours, peer = harness.prepare(arguments)
    pipelines = sources.find(arguments.source, arguments.build)

    measured = []
    causes: Counter[str] = Counter()
    for files in pipelines.values():
        try:
            measured.append(compare(ours, peer, files, arguments.repeats))
        except harness.Failed as cause:
            causes[str(cause)] += 1
    for reason, count in causes.most_common():
        print(f"Left out {count}: {reason}", file=sys.stderr)
    if not measured:
        sys.exit("No pipeline could be measured.")

    caption = (f"{len(measured):,} of {len(pipelines):,} pipelines, "
               f"SPIRV-Tools {harness.output_of(peer, 'version').strip()}")
    totals = add_up(measured)
    print(caption + "\n")
    print_results(totals, measured)
    if arguments.json:
        arguments.json.write_text(json.dumps({"caption": caption, "totals": totals}, indent=1))


if __name__ == "__main__":
    main()
