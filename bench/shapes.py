"""Vertex shaders of any size, in the shapes that make compilers slow down.

Each keeps two running values in local variables, as front ends do. One reaches the fragment
shader and the other does not, so a link has to follow half of the code and remove the other half.
"""
import struct
from array import array
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from functools import partial
from typing import Callable, Iterator

Op = IntEnum("Op", {
    "MemoryModel": 14, "EntryPoint": 15, "ExecutionMode": 16, "Capability": 17, "TypeVoid": 19,
    "TypeBool": 20, "TypeInt": 21, "TypeFloat": 22, "TypeVector": 23, "TypeStruct": 30,
    "AccessChain": 65, "TypePointer": 32,
    "TypeFunction": 33, "Constant": 43, "Function": 54, "FunctionParameter": 55, "FunctionEnd": 56,
    "FunctionCall": 57, "Variable": 59, "Load": 61, "Store": 62, "Decorate": 71,
    "CompositeConstruct": 80, "ConvertFToS": 110, "IAdd": 128, "FAdd": 129, "FMul": 133,
    "SLessThan": 177, "FOrdLessThan": 184, "LoopMerge": 246, "SelectionMerge": 247, "Label": 248,
    "Branch": 249, "BranchConditional": 250, "Switch": 251, "Return": 253, "ReturnValue": 254})
VERTEX, FRAGMENT = 0, 4
INPUT, OUTPUT, FUNCTION = 1, 3, 7
BUILT_IN, LOCATION, POSITION, ORIGIN_UPPER_LEFT = 11, 30, 0, 7
MAIN = struct.unpack("<2I", b"main\0\0\0\0")
UNCOUNTED = (Op.Label, Op.Variable, Op.Function, Op.FunctionParameter, Op.FunctionEnd)


class Shader:
    """A module under construction, with one float input, `x`."""

    def __init__(self, model: int) -> None:
        self.model, self.bound, self.instructions = model, 1, 0
        self.decorations, self.globals, self.locals, self.body, self.functions = (
            array("I") for _ in range(5))
        self.code = self.body
        self.interface: list[int] = []
        self.void, self.boolean = self.type(Op.TypeVoid), self.type(Op.TypeBool)
        self.i32, self.f32 = self.type(Op.TypeInt, 32, 1), self.type(Op.TypeFloat, 32)
        self.vec4 = self.type(Op.TypeVector, self.f32, 4)
        self.helper_type = self.type(Op.TypeFunction, self.f32, self.f32)
        self.pointers = {of: self.type(Op.TypePointer, FUNCTION, of)
                         for of in (self.i32, self.f32)}
        self.x = self.value(Op.Load, self.f32, self.varying(INPUT, self.f32, LOCATION, 0))

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def emit(self, op: int, *operands: int) -> None:
        append(self.code, op, *operands)
        self.instructions += op not in UNCOUNTED

    def value(self, op: int, of: int, *operands: int) -> int:
        self.emit(op, of, result := self.new_id(), *operands)
        return result

    def type(self, op: int, *operands: int) -> int:
        append(self.globals, op, result := self.new_id(), *operands)
        return result

    def constant(self, of: int, bits: int) -> int:
        append(self.globals, Op.Constant, of, result := self.new_id(), bits)
        return result

    def varying(self, storage: int, of: int, *decoration: int) -> int:
        pointer = self.type(Op.TypePointer, storage, of)
        append(self.globals, Op.Variable, pointer, result := self.new_id(), storage)
        append(self.decorations, Op.Decorate, result, *decoration)
        self.interface.append(result)
        return result

    def local(self, of: int, initial: int) -> int:
        append(self.locals, Op.Variable, self.pointers[of], result := self.new_id(), FUNCTION)
        self.emit(Op.Store, result, initial)
        return result

    def load(self, variable: int) -> int:
        return self.value(Op.Load, self.f32, variable)

    def mixed(self, value: int, other: int) -> int:
        """value * x + other, which no pass can fold."""
        product = self.value(Op.FMul, self.f32, value, self.x)
        return self.value(Op.FAdd, self.f32, product, other)

    def update(self, variable: int) -> None:
        self.emit(Op.Store, variable, self.mixed(self.load(variable), self.x))

    def jump(self, target: int, next_label: int) -> None:
        self.emit(Op.Branch, target)
        self.emit(Op.Label, next_label)

    def begin_if(self, variable: int) -> int:
        """Opens `if (variable < x)` and returns its merge block."""
        condition = self.value(Op.FOrdLessThan, self.boolean, self.load(variable), self.x)
        then, merge = self.new_id(), self.new_id()
        self.emit(Op.SelectionMerge, merge, 0)
        self.emit(Op.BranchConditional, condition, then, merge)
        self.emit(Op.Label, then)
        return merge

    @contextmanager
    def outside_main(self) -> Iterator[None]:
        self.code = self.functions
        yield
        self.code = self.body

    def finish(self) -> bytes:
        main, label = self.new_id(), self.new_id()
        signature = self.type(Op.TypeFunction, self.void)
        words = array("I", [0x07230203, 0x10000, 0, self.bound, 0])
        append(words, Op.Capability, 1)
        append(words, Op.MemoryModel, 0, 1)
        append(words, Op.EntryPoint, self.model, main, *MAIN, *self.interface)
        if self.model == FRAGMENT:
            append(words, Op.ExecutionMode, main, ORIGIN_UPPER_LEFT)
        words += self.decorations + self.globals
        append(words, Op.Function, self.void, main, 0, signature)
        append(words, Op.Label, label)
        words += self.locals + self.body
        append(words, Op.Return)
        append(words, Op.FunctionEnd)
        return (words + self.functions).tobytes()


def append(words: array, op: int, *operands: int) -> None:
    words.append((len(operands) + 1) << 16 | op)
    words.extend(operands)


# A shape adds code that updates `total` until the shader has `end` instructions. Depth and width
# follow `size`, the size of the whole shader, and stay within SPIR-V's limits up to a million.

def straight(s: Shader, total: int, end: int, size: int) -> None:
    while s.instructions < end:
        s.update(total)


def many_locals(s: Shader, total: int, end: int, size: int) -> None:
    """All are written before any is read."""
    variables, value = [], s.load(total)
    for _ in range((end - s.instructions) // 6):
        value = s.mixed(value, s.x)
        variables.append(s.local(s.f32, value))
    for variable in variables:
        value = s.mixed(value, s.load(variable))
    s.emit(Op.Store, total, value)


def branches(s: Shader, total: int, end: int, size: int) -> None:
    while s.instructions < end:
        merge = s.begin_if(total)
        s.update(total)
        s.jump(merge, merge)


def locals_in_branches(s: Shader, total: int, end: int, size: int) -> None:
    """Each local is live across every branch, and written in one of them."""
    variables = [s.local(s.f32, s.x) for _ in range((end - s.instructions) // 14)]
    for previous, variable in zip([total, *variables], variables):
        merge = s.begin_if(previous)
        s.update(variable)
        s.jump(merge, merge)
    for variable in variables:
        s.emit(Op.Store, total, s.value(Op.FAdd, s.f32, s.load(total), s.load(variable)))


@contextmanager
def counted_loop(s: Shader, zero: int, one: int, limit: int) -> Iterator[None]:
    header, body, again, merge = (s.new_id() for _ in range(4))
    counter = s.local(s.i32, zero)
    s.jump(header, header)
    count = s.value(Op.Load, s.i32, counter)
    condition = s.value(Op.SLessThan, s.boolean, count, limit)
    s.emit(Op.LoopMerge, merge, again, 0)
    s.emit(Op.BranchConditional, condition, body, merge)
    s.emit(Op.Label, body)
    yield
    s.jump(again, again)
    s.emit(Op.Store, counter, s.value(Op.IAdd, s.i32, count, one))
    s.jump(header, merge)


def loops(s: Shader, total: int, end: int, size: int, depth: int = 1) -> None:
    bounds = [s.constant(s.i32, number) for number in (0, 1, 100)]
    while s.instructions < end:
        with ExitStack() as tower:
            for _ in range(depth):
                tower.enter_context(counted_loop(s, *bounds))
                s.update(total)


def nested_loops(s: Shader, total: int, end: int, size: int) -> None:
    """Towers of loops, one level deep for each thousand instructions."""
    loops(s, total, end, size, max(1, size // 1000))


def helper(s: Shader, length: int) -> int:
    with s.outside_main():
        function = s.value(Op.Function, s.f32, 0, s.helper_type)
        value = parameter = s.value(Op.FunctionParameter, s.f32)
        s.emit(Op.Label, s.new_id())
        for op in (Op.FMul, Op.FAdd) * (length // 2):
            value = s.value(op, s.f32, value, parameter)
        s.emit(Op.ReturnValue, value)
        s.emit(Op.FunctionEnd)
    return function


def functions(s: Shader, total: int, end: int, size: int) -> None:
    while s.instructions < end:
        s.emit(Op.Store, total, s.value(Op.FunctionCall, s.f32, helper(s, 6), s.load(total)))


def nesting(s: Shader, total: int, end: int, size: int) -> None:
    """Towers of ifs, one level deep for each thousand instructions."""
    while s.instructions < end:
        merges = []
        for _ in range(max(1, size // 1000)):
            merges.append(s.begin_if(total))
            s.update(total)
        for merge in reversed(merges):
            s.jump(merge, merge)


def switches(s: Shader, total: int, end: int, size: int) -> None:
    """One case for each hundred instructions."""
    while s.instructions < end:
        merge, cases = s.new_id(), [s.new_id() for _ in range(max(1, size // 100))]
        selector = s.value(Op.ConvertFToS, s.i32, s.load(total))
        s.emit(Op.SelectionMerge, merge, 0)
        s.emit(Op.Switch, selector, merge, *(word for case in enumerate(cases) for word in case))
        for case in cases:
            s.emit(Op.Label, case)
            s.update(total)
            s.emit(Op.Branch, merge)
        s.emit(Op.Label, merge)


def members(s: Shader, total: int, end: int, size: int) -> None:
    """Structs of one member for each hundred instructions, all written before any is read."""
    count = max(1, size // 100)
    indices = [s.constant(s.i32, index) for index in range(count)]
    pointer = s.type(Op.TypePointer, FUNCTION, s.type(Op.TypeStruct, *[s.f32] * count))
    while s.instructions < end:
        append(s.locals, Op.Variable, pointer, variable := s.new_id(), FUNCTION)
        places = [s.value(Op.AccessChain, s.pointers[s.f32], variable, index) for index in indices]
        value = s.load(total)
        for place in places:
            s.emit(Op.Store, place, value := s.mixed(value, s.x))
        for place in places:
            value = s.mixed(value, s.load(place))
        s.emit(Op.Store, total, value)


def calls(s: Shader, total: int, end: int, size: int, length: int = 6) -> None:
    """One small function, called from everywhere."""
    function = helper(s, length)
    while s.instructions < end:
        s.emit(Op.Store, total, s.value(Op.FunctionCall, s.f32, function, s.load(total)))


def locals_in_nest(s: Shader, total: int, end: int, size: int) -> None:
    """Each of 200 locals is written at the bottom of a tower of 100 ifs, and read after it."""
    while s.instructions < end:
        variables = [s.local(s.f32, s.x) for _ in range(200)]
        merges = [s.begin_if(total) for _ in range(100)]
        for variable in variables:
            s.emit(Op.Store, variable, s.mixed(s.load(total), s.x))
        for merge in reversed(merges):
            s.jump(merge, merge)
        for variable in variables:
            s.emit(Op.Store, total, s.mixed(s.load(total), s.load(variable)))


SHAPES: dict[str, Callable[[Shader, int, int, int], None]] = {
    "straight": straight, "locals": many_locals, "branches": branches,
    "locals-in-branches": locals_in_branches, "loops": loops, "functions": functions,
    "nesting": nesting, "nested-loops": nested_loops, "switches": switches, "members": members,
    "calls": calls, "tiny-calls": partial(calls, length=1), "long-calls": partial(calls, length=18),
    "locals-in-nest": locals_in_nest}


def vertex_shader(shape: str, size: int) -> bytes:
    s = Shader(VERTEX)
    position = s.varying(OUTPUT, s.vec4, BUILT_IN, POSITION)
    s.emit(Op.Store, position, s.value(Op.CompositeConstruct, s.vec4, *[s.x] * 4))
    for location in 0, 1:
        total = s.local(s.f32, s.x)
        SHAPES[shape](s, total, size * (location + 1) // 2, size)
        s.emit(Op.Store, s.varying(OUTPUT, s.f32, LOCATION, location), s.load(total))
    return s.finish()


def fragment_shader() -> bytes:
    """Reads location 0 alone."""
    s = Shader(FRAGMENT)
    s.emit(Op.Store, s.varying(OUTPUT, s.f32, LOCATION, 0), s.x)
    return s.finish()
