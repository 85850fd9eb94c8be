#!/usr/bin/env python3
"""Generates random pipelines or sets of them, links each, and checks the results.

Needs glslc and spirv-opt (unless the cache holds the seeds) and SPIRV-Tools on PATH.
"""
import argparse
import itertools
import os
import shutil
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from cases import MAKERS, Case
from compiler import VARIANTS, compile_missing, folder_of
from properties import CANNOT_JUDGE, MODES, PROPERTIES, Broken, Trial, explain, run

BATCH = 20
SHARINGS = ["keep", "split"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spvlink", type=Path, help="the command to test")
    parser.add_argument("work", type=Path, help="gets compiled seeds, and failures/")
    parser.add_argument("--kind", choices=MAKERS, default="pipeline")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--modes", nargs="*", choices=MODES, default=["default", "O", "Os"])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--sharing", nargs="+", choices=SHARINGS, default=SHARINGS)
    parser.add_argument("--properties", nargs="+", choices=PROPERTIES, default=PROPERTIES)
    parser.add_argument("--mutants", type=int, default=0,
                        help="also interpret this many links of each pipeline and its mutants")
    parser.add_argument("--verify", default="", help="more options for spvlink verify")
    parser.add_argument("--judged", type=float, default=0.75,
                        help="fail if less than this share of what is run can be judged")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def keep_failure(trial: Trial, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(trial.scratch, folder)
    shutil.copytree(trial.modules, folder, dirs_exist_ok=True)
    for name, text in trial.case.sources.items():
        (folder / name).write_text(text)


def check_case(options: argparse.Namespace, case: Case) -> Counter[str]:
    counts: Counter[str] = Counter()
    sharings = options.sharing if options.kind == "set" else [""]
    for variant, mode, sharing in itertools.product(options.variants, options.modes, sharings):
        with tempfile.TemporaryDirectory() as scratch:
            modules = folder_of(options.work, case) / variant
            trial = Trial(options.spvlink, case, modules, mode, sharing, Path(scratch),
                          options.verify.split(), counts)
            counts["links"] += 1
            try:
                trial.check(options.properties)
            except Broken as broken:
                name = "-".join(filter(None, [case.name, variant, mode, sharing]))
                keep_failure(trial, options.work / "failures" / name)
                print("FAILED {} [{}] {}".format(name, *broken.args), *case.options, flush=True)
                counts["failed"] += 1
    return counts


def hunt_in_case(options: argparse.Namespace, case: Case) -> Counter[str]:
    counts: Counter[str] = Counter()
    for variant, (i, names) in itertools.product(options.variants, enumerate(case.pipelines)):
        name = f"{case.name}-{variant}-mutant{i}"
        stages = [folder_of(options.work, case) / variant / f"{stage}.spv" for stage in names]
        result = run(options.spvlink.parents[1] / "tests/meaning/meaning", "hunt",
                     zlib.crc32(name.encode()), options.mutants, options.work / "failures" / name,
                     *stages)
        if result.returncode in (0, CANNOT_JUDGE):
            same = int(result.stdout.split()[0])
            counts.update({"interpreted the same": same, "cannot judge": options.mutants - same})
        else:
            print(f"FAILED {name} [interpreted] {explain(result)}", flush=True)
            counts["failed"] += 1
    return counts


def check_batch(options: argparse.Namespace, seeds: range) -> Counter[str]:
    cases = [MAKERS[options.kind](seed) for seed in seeds]
    compile_missing(options.work, cases)
    checks = [check_case, hunt_in_case] if options.mutants else [check_case]
    return sum((check(options, case) for case in cases for check in checks), Counter())


def main() -> int:
    options = parse_arguments()
    options.spvlink, options.work = options.spvlink.resolve(), options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    seeds = range(options.first, options.first + options.count)
    size = min(BATCH, -(-len(seeds) // options.jobs))
    with ProcessPoolExecutor(options.jobs) as pool:
        batches = [seeds[start:start + size] for start in range(0, len(seeds), size)]
        counts: Counter[str] = sum(pool.map(partial(check_batch, options), batches), Counter())
    print(f"{len(seeds)} seeds:", ", ".join(f"{n} {what}" for what, n in counts.items()))
    if counts["failed"]:
        print(f"The failures are kept in {options.work / 'failures'}")
        return 1
    same = counts["drawn the same"] + counts["interpreted the same"]
    if same < options.judged * (same + counts["cannot judge"]):
        print("Too few pipelines could be judged")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
