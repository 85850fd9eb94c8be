"""Builds and runs the measuring programs, and prints tables."""
import argparse
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, Sequence

SOURCE = Path(__file__).resolve().parent.parent
TIERS = {"default": "", "optimize": " -O"}


class Failed(Exception):
    """A measuring program refused its input, crashed or ran out of time."""


class Cost(NamedTuple):
    microseconds: float
    peak_bytes: int
    allocations: int


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=SOURCE / "build", metavar="DIR",
                        help="the build folder; configured if new (default: build)")
    parser.add_argument("--no-build", action="store_true",
                        help="use the programs in that folder as they are")
    parser.add_argument("--repeats", type=positive, default=3, metavar="N",
                        help="time each link N times (default: 3)")
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def prepare(arguments: argparse.Namespace) -> tuple[Path, Path]:
    """Brings the programs up to date; returns ours and the peer."""
    build = arguments.build
    steps = [["cmake", "--build", build, "--target", "spvlink_bench"]]
    if not (build / "CMakeCache.txt").exists():
        steps.insert(0, ["cmake", "-G", "Ninja", "-S", SOURCE, "-B", build])
    for step in [] if arguments.no_build else steps:
        if subprocess.run(step, stdout=sys.stderr).returncode:
            sys.exit("The benchmark did not build. scripts/setup installs what it needs.")
    return build / "bench/spvlink_measure", build / "bench/spvlink_peer"


def output_of(*command: object, timeout: float = 600) -> str:
    try:
        result = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                                errors="replace", timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failed(f"no result after {timeout:g} s") from None
    if result.returncode:
        raise Failed(result.stderr.strip().partition("\n")[0] or f"status {result.returncode}")
    return result.stdout


def cost(program: Path, tier: str, repeats: int, out: Path, stages: Sequence[Path],
         timeout: float = 600) -> Cost:
    time, peak, count = output_of(program, tier, repeats, out, *stages, timeout=timeout).split()
    return Cost(float(time), int(peak), int(count))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown whose columns also line up in a terminal. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    for row in [rows[0], rule, *rows[1:]]:
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        print("| " + " | ".join(cells) + " |")
