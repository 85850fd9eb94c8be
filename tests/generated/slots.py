"""The interface slots that a module declares, read without spvlink's help."""
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ENTRY_POINT, FLOAT, VECTOR, MATRIX, ARRAY, STRUCT = 15, 22, 23, 24, 28, 30
TYPES = range(19, 33)
CONSTANT, FUNCTION, VARIABLE, DECORATE, MEMBER_DECORATE = 43, 54, 59, 71, 72
BUILTIN, PATCH, LOCATION, COMPONENT, PER_PRIMITIVE = 11, 15, 30, 31, 5271
INPUT, OUTPUT = 1, 3
ARRAYED_MODELS = {INPUT: (1, 2, 3), OUTPUT: (1, 5365)}

Marks = dict[int, int]
Slot = tuple[int, int]  # location, component


class Interface:
    def __init__(self, path: Path) -> None:
        self.types: dict[int, list[int]] = {}
        self.constants: dict[int, int] = {}
        self.variables: list[list[int]] = []
        self.marks: dict[tuple[int, ...], Marks] = defaultdict(dict)
        words = array("I", path.read_bytes())
        at = 5
        while (op := words[at] & 0xFFFF) != FUNCTION:
            operands = words[at + 1:at + (words[at] >> 16)].tolist()
            at += len(operands) + 1
            if op == ENTRY_POINT:
                self.model = operands[0]
            elif op in TYPES:
                self.types[operands[0]] = [op, *operands[1:]]
            elif op == CONSTANT:
                self.constants[operands[1]] = operands[2]
            elif op == VARIABLE:
                self.variables.append(operands)
            elif op in (DECORATE, MEMBER_DECORATE):
                split = 1 if op == DECORATE else 2
                self.marks[tuple(operands[:split])][operands[split]] = operands[-1]

    def walk(self, type_id: int, marks: Marks, cursor: list[int]) -> Iterator[tuple[Slot, str]]:
        """Each slot, and the vector that fills it. `cursor` holds the next free location."""
        op, *operands = self.types[type_id]
        if op in (ARRAY, MATRIX):
            for _ in range(operands[1] if op == MATRIX else self.constants[operands[1]]):
                yield from self.walk(operands[0], marks, cursor)
        elif op == STRUCT:
            for index, member in enumerate(operands):
                own = self.marks[type_id, index]
                cursor[0] = own.get(LOCATION, cursor[0])
                if BUILTIN not in own:
                    yield from self.walk(member, marks | own, cursor)
        else:
            scalar_id, lanes = operands if op == VECTOR else (type_id, 1)
            scalar = self.types[scalar_id]
            first = marks.get(COMPONENT, 0)
            end = first + lanes * (2 if scalar[1] == 64 else 1)
            rate = " patch" * (PATCH in marks) + " per primitive" * (PER_PRIMITIVE in marks)
            kind = "f" if scalar[0] == FLOAT else "ui"[scalar[2]]
            for component in range(first, end):
                yield ((cursor[0] + component // 4, component % 4),
                       f"{lanes} x {kind}{scalar[1]} from component {first}{rate}")
            cursor[0] += (end + 3) // 4

    def slots(self, storage: int) -> dict[Slot, str]:
        found: dict[Slot, str] = {}
        for pointer, variable, declared_storage, *_ in self.variables:
            marks, type_id = self.marks[variable,], self.types[pointer][2]
            if declared_storage != storage or BUILTIN in marks:
                continue
            if self.model in ARRAYED_MODELS[storage] and PATCH not in marks:
                if self.types[type_id][0] == ARRAY:
                    type_id = self.types[type_id][1]
            found.update(self.walk(type_id, marks, [marks.get(LOCATION, 0)]))
        return found


def first_mismatch(modules: list[Path], may_be_shorter: bool = False) -> str | None:
    """The first input whose producer does not declare the very same vector there."""
    skipped = len("4") if may_be_shorter else 0
    interfaces = [Interface(path) for path in modules]
    for producer, consumer, path in zip(interfaces, interfaces[1:], modules[1:]):
        outputs = producer.slots(OUTPUT)
        for slot, vector in consumer.slots(INPUT).items():
            if outputs.get(slot, "")[skipped:] != vector[skipped:] or outputs[slot] < vector:
                return f"{path.name} reads {vector} at {slot}, and is given {outputs.get(slot)}"
    return None
