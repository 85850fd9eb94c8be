"""Random GLSL statements and functions. Every variable is written before it can be read."""
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from expressions import LANES, Expressions
from shapes import FLOAT, INT, UINT, Place, Shape, Shapes, Vector

# Constants by which rules.py knows a guard, and what is undefined outside it.
GUARD_MARK, GUARDED_MARK = 7919, 104729
# Identities, but for the sign of a zero.
ZERO_FORMS = ["{} + 0.0", "{} - 0.0", "0.0 - {}", "{} * 0.0", "{} * 1.0", "-{} + 0.0"]


@dataclass(frozen=True)
class Function:
    name: str
    result: Shape | None
    parameters: list[tuple[str, Shape]]
    takes_texture: bool


@dataclass(frozen=True)
class Context:
    """What a statement may do where it stands."""

    nesting: int = 2
    in_loop: bool = False
    may_return: bool = False
    result: Shape | None = None

    def inner(self, in_loop: bool = False) -> "Context":
        return replace(self, nesting=self.nesting - 1, in_loop=self.in_loop or in_loop)


class Statements(Expressions):
    def __init__(self, shapes: Shapes, stage: str) -> None:
        super().__init__(shapes)
        self.stage = stage
        self.lines: list[str] = []
        self.writable: list[Place] = []
        self.functions: list[Function] = []
        self.name_count = 0
        self.keeps_signed_zeros = self.chance(0.1)

    def name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def emit(self, *lines: str) -> None:
        self.lines += lines

    def own(self, place: Place) -> None:
        self.readable += [place] * 3  # so that most of what is computed goes somewhere
        self.writable.append(place)

    @contextmanager
    def scope(self, opening: str = "", closing: str = "") -> Iterator[None]:
        saved = list(self.readable), list(self.writable), self.textures
        self.emit(f"{opening} {{".lstrip())
        start = len(self.lines)
        yield
        self.lines[start:] = ["  " + line for line in self.lines[start:]]
        self.emit("}" + closing)
        self.readable, self.writable, self.textures = saved

    def declare(self, shape: Shape, text: str) -> Place:
        place = Place(self.name("t"), shape)
        self.emit(f"{shape} {place.text} = {text};")
        self.own(place)
        return place

    def local(self, _: Context) -> None:
        if self.chance(0.3):
            source = self.part(self.readable, 0, 0.8)
            self.declare(source.shape, source.text)
        else:
            shape = self.shapes.any(self.random.choice([1, 1, 4]))
            self.declare(shape, self.value(shape, 2 if isinstance(shape, Vector) else 1))

    def target(self) -> Place:
        place = self.part(self.writable, 0, 0.2)
        shape = place.shape
        if not isinstance(shape, Vector) or shape.width == 1 or self.chance(0.4):
            return place
        if self.chance(0.3):
            return Place(f"{place.text}[{self.index(shape.width, 0)}]", Vector(shape.kind, 1))
        lanes = self.random.sample(LANES[:shape.width], self.random.randint(1, shape.width))
        return Place(f"{place.text}.{''.join(lanes)}", Vector(shape.kind, len(lanes)))

    def assignment(self, _: Context) -> None:
        target = self.target()
        value = self.value(target.shape, 1)
        if isinstance(target.shape, Vector) and target.shape.kind == "float" and self.chance(0.3):
            value = f"mix({target.text}, {value}, 0.5)"
        self.emit(f"{target.text} = {value};")

    def call(self, _: Context) -> None:
        function = self.random.choice(self.functions)
        arguments = []
        for direction, shape in function.parameters:
            fitting = [place for place in self.writable if place.shape == shape and place.whole]
            if direction == "in":
                arguments.append(self.value(shape, 0))
            elif fitting and self.chance(0.7):
                arguments.append(self.random.choice(fitting).text)
            else:
                arguments.append(self.declare(shape, self.value(shape, -1)).text)
        arguments += [self.random.choice(self.textures)] * function.takes_texture
        text = f"{function.name}({', '.join(arguments)})"
        if function.result:
            self.declare(function.result, text)
        else:
            self.emit(text + ";")

    def branch(self, context: Context) -> None:
        for opening in [f"if ({self.condition()})", "else"][:self.random.randint(1, 2)]:
            with self.scope(opening):
                self.block(context.inner(), self.random.randint(1, 2))

    def loop(self, context: Context) -> None:
        counter = self.name("i")
        bound = self.random.choice(["2", "3", "4", "(COUNT & 3)", f"({self.vector(INT, 0)} & 3)"])
        opening, closing = self.random.choices([
            (f"for (int {counter} = 0; {counter} < {bound}; {counter}++)", ""),
            (f"for (int {counter} = {bound}; {counter} > 0; {counter}--)", ""),
            (f"int {counter} = 0; while ({counter}++ < {bound})", ""),
            (f"int {counter} = 0; do", f" while (++{counter} < {bound});")], [4, 1, 1, 1])[0]
        with self.scope(opening, closing):
            self.readable += [Place(counter, INT)] * (1 + len(self.readable) // 4)
            self.block(context.inner(in_loop=True), self.random.randint(1, 3))

    def switch(self, context: Context) -> None:
        selector = self.random.choices([f"{self.vector(INT, 0)} & 3", "COUNT", "2"], [6, 1, 1])[0]
        labels = [f"case {i}:" for i in self.random.sample(range(4), self.random.randint(1, 3))]
        with self.scope(f"switch ({selector})"):
            for label in labels + ["default:"] * self.chance(0.6):
                with self.scope(label, " break;" * self.chance(0.75)):
                    self.block(context.inner(), 1)

    def jump(self, context: Context) -> None:
        jumps = ["break", "continue"] * context.in_loop
        if context.may_return:
            jumps.append(f"return {self.value(context.result, 0)}" if context.result else "return")
        self.emit(f"if ({self.condition()}) {self.random.choice(jumps)};")

    def guard(self, _: Context) -> None:
        """A division or a conversion that is undefined whenever its condition is false."""
        value, lane = self.name("u"), self.random.choice(LANES)
        if self.chance(0.5):
            self.emit(f"int {value} = {GUARD_MARK} + (parameters.integers.{lane} & 1);")
            safe, partial = f"{value} != {GUARD_MARK}", f"{GUARDED_MARK} / ({value} - {GUARD_MARK})"
        else:
            self.emit(f"float {value} = float(parameters.integers.{lane} & 1) * 1e12 + 3.0;")
            safe, partial = f"{value} < {GUARD_MARK}.0", f"int({value} * {GUARDED_MARK}.0)"
        if self.chance(0.4):
            self.declare(INT, f"({safe} && {partial} > 5) ? 3 : 6")
        else:
            self.emit(f"if ({safe}) {self.declare(INT, '2').text} = {partial};")

    def signed_zero(self, _: Context) -> None:
        zero = self.name("z")
        self.emit(f"float {zero} = intBitsToFloat(parameters.integers.x << 31);")
        result = self.random.choice(ZERO_FORMS).format(zero)
        self.declare(FLOAT, f"float(floatBitsToUint({result}) >> 31)")

    def discard(self, _: Context) -> None:
        self.emit(f"if ({self.condition()} && (int(gl_FragCoord.x) & 3) == 0) discard;")

    def buffer_store(self, _: Context) -> None:
        """Invocations race, and may repeat, so each writes its own slot or takes a maximum."""
        if self.stage == "vert" and self.chance(0.6):
            self.emit("if (gl_VertexIndex < 128) "
                      f"store.own[gl_VertexIndex] = {self.vector(UINT, 1)};")
        else:
            self.emit(f"atomicMax(store.common_[{self.vector(UINT, 0)} & 63u], "
                      f"({self.vector(UINT, 0)} & 255u) + 8u);")

    def block(self, context: Context, count: int) -> None:
        nests = context.nesting > 0
        weights = {self.local: 4 if context.nesting == 2 else 1,
                   self.assignment: 8 * bool(self.writable),
                   self.call: 2.5 * bool(self.functions),
                   self.branch: 2 * nests, self.loop: 1.3 * nests, self.switch: 0.7 * nests,
                   self.jump: 1.5 * (context.in_loop or context.may_return),
                   self.discard: 0.3 * (self.stage == "frag"), self.buffer_store: 0.25,
                   self.guard: 1, self.signed_zero: 3 * self.keeps_signed_zeros}
        for statement in self.random.choices(list(weights), list(weights.values()), k=count):
            statement(context)

    def function(self) -> None:
        result = self.shapes.any(2) if self.chance(0.7) else None
        parameters = [(self.random.choice(["in", "in", "out", "inout"]), self.shapes.any(2))
                      for _ in range(self.random.randint(1, 3))]
        function = Function(self.name("f"), result, parameters, self.chance(0.3))
        listed = [f"{direction} {shape} p{i}" for i, (direction, shape) in enumerate(parameters)]
        listed += ["sampler2D given"] * function.takes_texture
        with self.scope(f"{result or 'void'} {function.name}({', '.join(listed)})"):
            self.readable = self.random.sample(self.readable, min(3, len(self.readable)))
            if function.takes_texture:
                self.textures = ["given"]
                self.declare(FLOAT, self.texel(FLOAT))
            for i, (direction, shape) in enumerate(parameters):
                if direction == "out":
                    self.emit(f"p{i} = {self.value(shape, 1)};")
                self.own(Place(f"p{i}", shape))
            self.block(Context(1, may_return=True, result=result), self.random.randint(1, 3))
            if result:
                self.emit(f"return {self.value(result, 1)};")
        self.functions.append(function)
