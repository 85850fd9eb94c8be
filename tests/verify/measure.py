#!/usr/bin/env python3
"""Measures how much `spvlink verify` can judge, and how sharp it is.

    measure.py links  SPVLINK LIST... [--optimize]   verdicts on spvlink's own results
    measure.py zeroed SPVLINK LIST...                verdicts after one live store is zeroed

Each line of a LIST names the modules of one pipeline, in order, relative to the list's folder.
"""
import argparse
import json
import random
import subprocess
import tempfile
from array import array
from collections import Counter
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

TYPE_INT, TYPE_FLOAT, TYPE_VECTOR, TYPE_POINTER = 21, 22, 23, 32
CONSTANT, CONSTANT_COMPOSITE, CONSTANT_NULL, FUNCTION, VARIABLE = 43, 44, 46, 54, 59
STORE, ACCESS_CHAIN, DECORATE = 62, 65, 71
LOCATION, COMPONENT, OUTPUT = 30, 31, 3


class Store(NamedTuple):
    at: int
    type: int
    location: int
    components: str


def run(*command: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(word) for word in command], capture_output=True, text=True)


def instructions(words: "array[int]") -> Iterator[tuple[int, int, list[int]]]:
    at = 5
    while at < len(words):
        length = words[at] >> 16
        yield at, words[at] & 0xffff, list(words[at + 1:at + length])
        at += length


def output_stores(words: "array[int]") -> list[Store]:
    """The last store of anything but zero to each scalar or vector output, or to a lane of one."""
    decorations: dict[tuple[int, int], int] = {}
    lanes: dict[int, int] = {}
    pointees: dict[int, int] = {}
    constants: dict[int, int] = {}
    targets: dict[int, Store] = {}
    stores: dict[tuple[int, str], Store] = {}
    for at, op, operands in instructions(words):
        if op == DECORATE and len(operands) == 3:
            decorations[operands[0], operands[1]] = operands[2]
        elif op in (TYPE_INT, TYPE_FLOAT, TYPE_VECTOR):
            lanes[operands[0]] = operands[2] if op == TYPE_VECTOR else 1
        elif op == TYPE_POINTER:
            pointees[operands[0]] = operands[2]
        elif op in (CONSTANT, CONSTANT_NULL):
            constants[operands[1]] = sum(operands[2:])
        elif op == CONSTANT_COMPOSITE:
            constants[operands[1]] = sum(constants.get(part, 1) for part in operands[2:])
        elif op == VARIABLE and operands[2] == OUTPUT and (operands[1], LOCATION) in decorations:
            pointee, first = pointees[operands[0]], decorations.get((operands[1], COMPONENT), 0)
            if pointee in lanes:
                targets[operands[1]] = Store(0, pointee, decorations[operands[1], LOCATION],
                                             "xyzw"[first:first + lanes[pointee]])
        elif op == ACCESS_CHAIN and operands[2] in targets and operands[-1] in constants:
            whole = targets[operands[2]]
            targets[operands[1]] = whole._replace(
                type=pointees[operands[0]], components=whole.components[constants[operands[-1]]])
        elif op == STORE and operands[0] in targets:
            store = targets[operands[0]]._replace(at=at)
            stores = {key: old for key, old in stores.items()
                      if key[0] != store.location or not set(key[1]) & set(store.components)}
            if constants.get(operands[1], 1):
                stores[store.location, store.components] = store
    return list(stores.values())


def zeroed(words: "array[int]", store: Store) -> bytes:
    changed, null = array("I", words), words[3]
    changed[3], changed[store.at + 2] = null + 1, null
    code = next(at for at, op, _ in instructions(words) if op == FUNCTION)
    changed[code:code] = array("I", [3 << 16 | CONSTANT_NULL, store.type, null])
    return changed.tobytes()


def zero_a_store(spvlink: str, files: list[Path], folder: Path) -> Optional[str]:
    """Copies the stages, with one store zeroed that the report calls live. Says which."""
    report = json.loads(run(spvlink, "analyze", *files).stdout or '{"stages": []}')
    choices = []
    for file, consumer in zip(files, report["stages"][1:]):
        words, live = array("I", file.read_bytes()), consumer["live_components"]
        choices += [(file, words, store) for store in output_stores(words)
                    if set(store.components) & set(live.get(str(store.location), ""))]
    if not choices:
        return None
    file, words, store = random.Random(" ".join(file.name for file in files)).choice(choices)
    for original in files:
        (folder / original.name).write_bytes(original.read_bytes())
    (folder / file.name).write_bytes(zeroed(words, store))
    return f"{file.name} {store.location}.{store.components}"


def judge(arguments: argparse.Namespace, files: list[Path], folder: Path) -> str:
    change: Optional[str] = ""
    if arguments.mode == "zeroed":
        change = zero_a_store(arguments.spvlink, files, folder)
    elif run(arguments.spvlink, *["-O"] * arguments.optimize, *files, "-o", folder).returncode:
        return "refused: the link failed"
    if change is None:
        return "left out: no live store"
    result = run(arguments.spvlink, "verify", *files, "--against", folder)
    return f"{result.stdout.strip() or 'refused: ' + result.stderr.strip()} {change}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["links", "zeroed"])
    parser.add_argument("spvlink")
    parser.add_argument("lists", nargs="+", type=Path)
    parser.add_argument("--optimize", action="store_true", help="link with -O")
    parser.add_argument("--every", type=int, default=1, help="take every Nth pipeline")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for listed in arguments.lists:
        counts: Counter[str] = Counter()
        for line in listed.read_text().splitlines()[::arguments.every]:
            with tempfile.TemporaryDirectory() as folder:
                verdict = judge(arguments, [listed.parent / name for name in line.split()],
                                Path(folder))
            counts[verdict.partition(":")[0]] += 1
            print(f"  {line} :: {verdict}", flush=True)
        print(f"{listed.stem}: {dict(counts)}", flush=True)
        total += counts
    print(f"total: {dict(total)}")


if __name__ == "__main__":
    main()
