#!/usr/bin/env python3
"""Shows how the time and memory of a link grow with the size of a shader.

Generates modules of each shape and size, and links them with and without -O. The ratio beside a
figure compares it with the size before: ten times the code should cost about ten times as much.

Each repeat is a process of its own, so every size starts with cold caches and fresh memory. In a
loop, only the small sizes would stay in the cache and get their memory back from malloc. The sizes
take turns, and the median repeat counts: the fastest would favour a run that is short enough to
fit into a busy machine's quiet moments.
"""
import argparse
import sys
import tempfile
from pathlib import Path
from typing import Optional, Sequence

import harness
import shapes

Costs = Sequence[Optional[harness.Cost]]


def cells(costs: Costs, field: str, scale: float) -> list[str]:
    values = [getattr(cost, field) * scale if cost else None for cost in costs]
    return ["failed" if value is None else
            f"{value:,.2f}" + (f" (x{value / previous:.1f})" if previous else "")
            for previous, value in zip([None, *values], values)]


def measure_in_turns(measure: Path, tier: str, pipelines: Sequence[Sequence[Path]], out: Path,
                     arguments: argparse.Namespace) -> Costs:
    """The median cost of each pipeline, or None for one that fails."""
    runs: dict[int, list[harness.Cost]] = {index: [] for index in range(len(pipelines))}
    for _ in range(arguments.repeats):
        for index, costs in list(runs.items()):
            try:
                costs.append(harness.cost(measure, tier, 1, out, pipelines[index],
                                          arguments.timeout))
            except harness.Failed as cause:
                print(f"{pipelines[index][0].name}, {tier}: {cause}", file=sys.stderr)
                del runs[index]
    return [sorted(runs[index])[arguments.repeats // 2] if index in runs else None
            for index in range(len(pipelines))]


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--sizes", type=harness.positive, nargs="+", metavar="N",
                        default=[10_000, 100_000, 1_000_000], help="in instructions")
    parser.add_argument("--shapes", nargs="+", choices=shapes.SHAPES, default=list(shapes.SHAPES))
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS",
                        help="give up on one measurement after this long (default: 120)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the modules in DIR")
    arguments = parser.parse_args()
    measure, _ = harness.prepare(arguments)

    results: dict[str, Costs] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        fragment = folder / "shared.frag.spv"
        fragment.write_bytes(shapes.fragment_shader())
        for shape in arguments.shapes:
            vertices = [folder / f"{shape}-{size}.vert.spv" for size in arguments.sizes]
            for vertex, size in zip(vertices, arguments.sizes):
                vertex.write_bytes(shapes.vertex_shader(shape, size))
            for tier, suffix in harness.TIERS.items():
                results[shape + suffix] = measure_in_turns(
                    measure, tier, [(vertex, fragment) for vertex in vertices], Path(scratch),
                    arguments)

    for title, field, scale in (("CPU time, ms", "microseconds", 1e-3),
                                ("Peak memory, MB", "peak_bytes", 2 ** -20)):
        rows = [[name, *cells(costs, field, scale)] for name, costs in results.items()]
        harness.print_table([[title, *(f"{size:,}" for size in arguments.sizes)], *rows])
        print()
    sys.exit(any(None in costs for costs in results.values()))


if __name__ == "__main__":
    main()
