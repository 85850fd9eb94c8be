"""Shaders with few variables and tiny constants, so that values often agree by chance.

That is where an analysis takes for constant what is not. They are full of loops, jumps and calls,
and all their arithmetic is exact.
"""
from dataclasses import dataclass, replace
from random import Random

# The integer scalars in a variable of each type; "#" is an index below 2.
PARTS = {"int": [""], "ivec2": [".x", ".y", "[#]"], "ivec3": [".x", ".y", ".z"],
         "int[2]": ["[0]", "[1]", "[#]"], "Pair": [".a", ".b.x", ".b.y"],
         "int[70]": ["[1]", "[64]", "[63]", "[63 + (#)]"],
         "Wide": [".a", ".b[1].y", ".b[69].y", ".b[#].x", ".b[69][#]", ".c"]}
# These pass the 64 and the 128 scalars that a mask holds.
LARGE = {"int[70]": "int[70](" + "1, 2, " * 34 + "0, 3)",
         "Wide": "Wide(1, ivec2[70](" + "ivec2(0, 1), " * 69 + "ivec2(2)), 3)"}
TYPES = ["int"] * 12 + [kind for kind in PARTS if kind not in LARGE] * 3 + list(LARGE)
PREAMBLE = """#version 460
layout(constant_id=0) const bool SWITCH = true;
layout(constant_id=1) const int COUNT = 2;
layout(binding=0) uniform Parameters { ivec4 given; };
layout(binding=1, std430) buffer Store { int marks[4]; };
struct Pair { int a; ivec2 b; };
struct Wide { int a; ivec2 b[70]; int c; };
"""


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    is_writable: bool = True


OUTPUTS = [Variable(f"out{i}", kind) for i, kind in enumerate(["int", "ivec2", "ivec3", "int"])]


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[tuple[str, str]]
    cost: int  # the calls that one call of it makes, at any depth


class Counting:
    """`text` is the shader. Each draws its own habits, such as how often a value is a literal."""

    def __init__(self, random: Random, stage: str) -> None:
        self.random = random
        self.literals = random.choice([0.05, 0.3, 0.6])
        self.call_rate = random.choice([0.03, 0.15, 0.4])
        self.exit_rate = random.choice([0.2, 0.5, 2])
        self.stage = stage
        self.is_pure = random.random() < 0.5
        self.functions: list[Function] = []
        self.scope: list[Variable] = []
        self.count = self.cost = 0
        self.result = ""
        self.text = PREAMBLE + self.shader()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def part(self, variables: list[Variable]) -> str:
        variable = self.random.choice(variables[-self.random.choice([2, 5, 99]):])
        part = self.random.choice(PARTS[variable.type])
        return variable.name + (part.replace("#", f"{self.number(0)} & 1") if "#" in part else part)

    def writable(self, kind: str = "") -> list[Variable]:
        return [v for v in self.scope if v.is_writable and kind in ("", v.type)]

    def call(self, result: str, depth: int) -> str:
        fitting = [f for f in self.functions if result in ("", f.result)
                   and self.cost + f.cost < 80
                   and all(way == "in" or self.writable(kind) for way, kind in f.parameters)]
        if not fitting:
            return ""
        function = self.random.choice(fitting[-2:])
        self.cost += function.cost
        arguments = [self.value(kind, depth - 1) if way == "in"
                     else self.random.choice(self.writable(kind)).name
                     for way, kind in function.parameters]
        return f"{function.name}({', '.join(arguments)})"

    def number(self, depth: int) -> str:
        if depth > 0 and self.chance(self.call_rate):
            kind = self.random.choice(TYPES)
            if text := self.call(kind, depth):
                return text + self.random.choice(PARTS[kind][:2])
        if depth <= 0 or self.chance(0.3):
            if self.chance(self.literals):
                return self.random.choice(["0", "0", "1", "1", "2", "3", "(-1)", "COUNT"])
            return self.part(self.scope)
        a, b = self.number(depth - 1), self.number(depth - 1)
        if self.chance(0.2):
            return f"({self.condition(depth - 1)} ? {a} : {b})"
        return self.random.choice([
            f"({a} {self.random.choice('++-*&|^')} {b})", f"({a} + {b})", f"min({a}, {b})",
            f"max({a}, {b})", f"({a} / (({b} & 1) + 1))", f"int(float({a} & 7) * 0.5 + 1.0)"])

    def condition(self, depth: int) -> str:
        if self.chance(0.12):
            return self.random.choice(["SWITCH", "!SWITCH", "(COUNT > 1)"])
        if depth > 0 and self.chance(0.3):
            operator = self.random.choice(["&&", "||", "!="])
            return f"({self.condition(depth - 1)} {operator} {self.condition(depth - 1)})"
        operator = self.random.choice(["<", ">", "==", "!=", "<="])
        return f"({self.part(self.scope)} {operator} {self.number(depth)})"

    def value(self, kind: str, depth: int) -> str:
        if kind == "int":
            return self.number(depth)
        alike = [v.name for v in self.scope if v.type == kind]
        if depth > 0 and self.chance(self.call_rate) and (text := self.call(kind, depth)):
            return text
        if alike and self.chance(0.5):
            return self.random.choice(alike)
        if kind in LARGE:
            return LARGE[kind]
        if kind.startswith("ivec") and depth > 0 and self.chance(0.5):
            lanes = "".join(self.random.choices("xyz"[:int(kind[-1])], k=int(kind[-1])))
            return f"({self.value(kind, 0)}.{lanes} + {self.value(kind, depth - 1)})"
        parts = ["int", "ivec2"] if kind == "Pair" else ["int"] * (3 if kind == "ivec3" else 2)
        return f"{kind}({', '.join(self.value(part, depth - 1) for part in parts)})"

    def declare(self, kind: str) -> str:
        variable = Variable(self.name("t"), kind)
        text = f"{kind} {variable.name} = {self.value(kind, 1)};"
        self.scope.append(variable)
        return text

    def assignment(self) -> str:
        if self.chance(0.25):
            variable = self.random.choice(self.writable())
            return f"{variable.name} = {self.value(variable.type, 2)};"
        operator = self.random.choice(["=", "=", "+=", "*=", "^="])
        return f"{self.part(self.writable())} {operator} {self.number(self.random.randint(0, 2))};"

    def loop(self, nesting: int) -> str:
        i = self.name("i")
        bound = self.random.choice(["1", "2", "3", "(COUNT & 3)", f"({self.number(0)} & 3)"])
        start = self.random.choice(["0", "0", "1"])
        opening, closing = self.random.choice([
            (f"for (int {i} = {start}; {i} < {bound}; {i}++)", ""),
            (f"for (int {i} = {bound}; {i} > 0; {i}--, {self.assignment()[:-1]})", ""),
            (f"int {i} = 0; while ({i}++ < 3 && {self.condition(0)})", ""),
            (f"int {i} = {start}; do", f" while (++{i} < {bound});"),
            (f"int {i} = 0; do", " while (false);"),
            (f"for (int {i} = 0; ; {i}++) {{ if ({i} >= {bound}) break;", "}"),
            (f"int {i} = 0; while (true) {{", f"if (++{i} >= {bound}) break; }}")])
        self.scope.append(Variable(i, "int", False))
        body = self.block(nesting - 1, ["break"] + ["continue"] * ("true" not in opening))
        self.scope.pop()
        return f"{opening} {body}{closing}"

    def switch(self, nesting: int, jumps: list[str]) -> str:
        labels = self.random.sample(["case 0", "case 1", "case 2", "default"],
                                    self.random.randint(1, 4))
        cases = [f"{label}: {self.block(nesting - 1, [*jumps, 'break'])}"
                 + " break;" * self.chance(0.7) for label in labels]
        return f"switch ({self.number(1)}) {{\n" + "\n".join(cases) + "}"

    def exit(self) -> str:
        if self.stage == "frag" and not self.is_pure and self.chance(0.1):
            return "discard;"
        return "return;" if self.result == "void" else f"return {self.value(self.result, 1)};"

    def write_outputs(self, depth: int) -> list[str]:
        lines = [f"{v.name} = {self.value(v.type, depth)};" for v in OUTPUTS]
        return lines + [f"gl_Position = vec4({self.number(0)} & 1);"] * (self.stage != "frag")

    def emit(self) -> str:
        """It leaves the outputs undefined."""
        outer, self.scope = self.scope, [v for v in self.scope if v not in OUTPUTS]
        lines = self.write_outputs(0)
        self.scope = outer
        return " ".join(["{ EmitVertex();", *lines, "}"])

    def statement(self, nesting: int, jumps: list[str]) -> str:
        nests = nesting > 0
        weights = {"assign": 6, "declare": 1.5, "if": 2 * nests, "loop": 2.5 * nests,
                   "switch": 0.6 * nests, "jump": 1.5 * bool(jumps), "return": self.exit_rate,
                   "emit": 0.7 * (self.stage == "geom" and not self.is_pure),
                   "call": 6 * self.call_rate, "mark": 0.15 * (not self.is_pure)}
        match self.random.choices(list(weights), list(weights.values()))[0]:
            case "declare":
                return self.declare(self.random.choice(TYPES))
            case "if":
                blocks = [self.block(nesting - 1, jumps) for _ in range(self.random.randint(1, 2))]
                return f"if ({self.condition(1)}) {' else '.join(blocks)}"
            case "loop":
                return self.loop(nesting)
            case "switch":
                return self.switch(nesting, jumps)
            case "jump":
                return f"if ({self.condition(0)}) {self.random.choice(jumps)};"
            case "return":
                return f"if ({self.condition(0)}) {self.exit()}"
            case "emit":
                return self.emit()
            case "call" if text := self.call("", 1):
                return text + ";"
            case "mark":
                return f"atomicMax(marks[{self.number(0)} & 3], {self.number(1)});"
        return self.assignment()

    def block(self, nesting: int, jumps: list[str]) -> str:
        outer = list(self.scope)
        lines = [self.statement(nesting, jumps) for _ in range(self.random.randint(1, 3))]
        if self.chance(0.08):
            lines.append(self.random.choice([self.exit(), *[f"{jump};" for jump in jumps]]))
        self.scope = outer
        return "{\n" + "\n".join(lines) + "\n}"

    def body(self, nesting: int) -> list[str]:
        self.cost = 1
        lines = [self.declare(self.random.choice(TYPES)) for _ in range(self.random.randint(1, 3))]
        return lines + [self.statement(nesting, []) for _ in range(self.random.randint(1, 4))]

    def function(self, shared: list[Variable]) -> str:
        ways = ["in"] * (12 if self.is_pure else 2) + ["out", "inout"]
        parameters = [(self.random.choice(ways), self.random.choice(TYPES))
                      for _ in range(self.random.randint(1, 3))]
        self.scope = [replace(v, is_writable=not self.is_pure) for v in shared
                      if self.chance(0.15 if self.is_pure else 0.6)]
        self.scope.append(Variable(f"given.{self.random.choice('xyzw')}", "int", False))
        lines = []
        for i, (way, kind) in enumerate(parameters):
            lines += [f"p{i} = {self.value(kind, 0)};"] * (way == "out")
            self.scope.append(Variable(f"p{i}", kind, way != "in" or self.chance(0.2)))
        self.result = "void" if not self.is_pure and self.chance(0.5) else self.random.choice(TYPES)
        lines += self.body(self.random.randint(0, 2))
        if self.result != "void":
            lines.append(f"return {self.value(self.result, 2)};")
        self.functions.append(Function(self.name("f"), self.result, parameters, self.cost))
        listed = ", ".join(f"{way} {kind} p{i}" for i, (way, kind) in enumerate(parameters))
        return "\n".join([f"{self.result} {self.functions[-1].name}({listed}) {{", *lines, "}"])

    def shader(self) -> str:
        flat = "flat " * (self.stage == "frag")
        size, vertex = ("[]", "[1]") if self.stage == "geom" else ("", "")
        lines = [f"layout(location={i}) {flat}in {v.type} in{i}{size};\n"
                 f"layout(location={i}) out {v.type} {v.name};" for i, v in enumerate(OUTPUTS)]
        if self.stage == "geom":
            lines.append("layout(triangles) in; layout(points, max_vertices=64) out;")
        inputs = [Variable(f"in{i}{vertex}", v.type, False) for i, v in enumerate(OUTPUTS)]
        privates = [Variable(self.name("g"), self.random.choice(TYPES)) for _ in range(2)]
        lines += [f"{variable.type} {variable.name};" for variable in privates]
        shared = privates + self.random.sample(OUTPUTS, self.random.randint(0, 3))
        lines += [self.function(shared) for _ in range(self.random.choice([0, 1, 3, 6]))]
        self.scope, self.result = inputs, "void"
        lines += ["void main() {", *[f"{v.name} = {self.value(v.type, 0)};" for v in privates]]
        lines += self.write_outputs(0)
        self.scope += shared
        lines += self.body(3)
        self.literals /= 3
        lines += [line for line in self.write_outputs(1) if self.chance(0.7)]
        return "\n".join([*lines, "EmitVertex();" * (self.stage == "geom"), "}", ""])
