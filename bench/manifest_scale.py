#!/usr/bin/env python3
"""Times `spvlink build` on a large manifest: memory, growth with size, and two threads against one.

The pipelines are those of the corpus under each topology and several colour write masks. When
those run out, the corpus is copied under other names and with other bytes, so files, links and
validations all grow with the manifest. Run it on an idle machine with at least two cores.

The ceiling is the speed-up that the machine gives two separate one-thread builds, which share
nothing. It is well under 2 where two processors are threads of one core.
"""
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

from harness import SOURCE, argument_parser, positive, print_table

SHARINGS = ("keep", "split")
TOPOLOGIES = ("points", "lines", "triangles")
MASKS = ("rgba", "rgb+blend", "rg", "r", "a", "none")
GENERATOR_WORD = slice(8, 12)


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float


def plain_pipelines(corpus: Path) -> list[list[Path]]:
    """The stages of each corpus pipeline that links without options."""
    expectations = {path.parent.name: json.loads(path.read_text())
                    for path in sorted(SOURCE.glob("corpus/*/expect.json"))}
    return [sorted((corpus / name).glob("*.spv")) for name, expected in expectations.items()
            if not expected["flags"] and "error" not in expected]


def permutations(pipelines: list[list[Path]], folder: Path) -> Iterator[dict[str, object]]:
    for copy, stages in ((copy, stages) for copy in itertools.count() for stages in pipelines):
        names = [f"{copy}/{stage.parent.name}.{stage.name}" for stage in stages]
        (folder / str(copy)).mkdir(exist_ok=True)
        for stage, name in zip(stages, names):
            module = bytearray(stage.read_bytes())
            module[GENERATOR_WORD] = copy.to_bytes(4, "little")
            (folder / name).write_bytes(module)
        for topology, mask in itertools.product(TOPOLOGIES, MASKS):
            yield {"name": f"{copy}/{stages[0].parent.name}/{topology}/{mask}", "stages": names,
                   "options": {"topology": topology, "color_targets": [mask]}}


def write_manifest(pipelines: list[list[Path]], count: int, folder: Path) -> Path:
    """Line by line: a child's peak memory starts at that of this process."""
    manifest = folder / f"{count}.json"
    with manifest.open("w") as file:
        file.write('{"format": 1, "pipelines": [\n')
        for pipeline in itertools.islice(permutations(pipelines, folder), count):
            file.write(json.dumps(pipeline) + ",\n")
        file.write("]}\n")
    return manifest


def measure(command: list[str], out: Path) -> Run:
    shutil.rmtree(out, ignore_errors=True)
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen([*command, "-o", str(out), "--quiet"], stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            sys.exit(log.read(2000) + f"\n{' '.join(command)}: status {child.returncode}")
    return Run(seconds, usage.ru_maxrss / 1024)


def measure_two(command: list[str], folder: Path) -> float:
    """The mean time of two builds that run at once."""
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda name: measure(command, folder / name), ("out", "other"))
        return sum(run.seconds for run in runs) / 2


def table_row(command: list[str], small: Path, large: Path, repeats: int) -> list[str]:
    folder = large.parent
    few, many, serial = runs = [
        min(measure([*command, str(manifest), jobs], folder / "out") for _ in range(repeats))
        for manifest, jobs in ((small, "-j2"), (large, "-j2"), (large, "-j1"))]
    together = min(measure_two([*command, str(large), "-j1"], folder) for _ in range(repeats))
    return [*(f"{run.seconds:.2f} s" for run in runs), f"{many.seconds / few.seconds:.1f}x",
            f"{serial.seconds / many.seconds:.2f}x", f"{2 * serial.seconds / together:.2f}x",
            f"{max(run.peak_megabytes for run in runs):.0f} MB"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pipelines", type=positive, default=100_000, metavar="N")
    parser.add_argument("--sharing", nargs="+", choices=SHARINGS, default=SHARINGS)
    parser.add_argument("-O", dest="flags", action="append_const", const="-O", default=[],
                        help="link with -O")
    arguments = parser.parse_args()
    build, large = arguments.build, arguments.pipelines
    small = max(large // 10, 1)
    if not arguments.no_build and subprocess.run(
            ["cmake", "--build", build, "--target", "spvlink_cli", "spvlink_corpus"],
            stdout=sys.stderr).returncode:
        sys.exit("spvlink did not build. scripts/setup configures the build folder.")

    rows = [["Sharing", f"{small:,} on 2 threads", f"{large:,} on 2 threads",
             f"{large:,} on 1 thread", "Growth", "Speed-up", "Ceiling", "Peak memory"]]
    with tempfile.TemporaryDirectory(prefix="spvlink-scale-") as scratch:
        folder, pipelines = Path(scratch), plain_pipelines(build / "corpus")
        few, many = (write_manifest(pipelines, count, folder) for count in (small, large))
        for sharing in arguments.sharing:
            command = [str(build / "bin/spvlink"), "build", "--sharing", sharing, *arguments.flags]
            rows.append([sharing, *table_row(command, few, many, arguments.repeats)])
    print_table(rows)


if __name__ == "__main__":
    main()
