"""Pipelines in assembly that move lanes about in every way that SPIR-V allows.

GLSL compilers use few of those ways; optimizers, and compilers of other languages, use the rest.
"""
import re
from dataclasses import dataclass
from random import Random

from flow import Block, Flow
from kinds import (LARGE, MATRICES, PARTS, SCALARS, STRUCTS, TWINS, VECTORS, lanes, locations,
                   paths, scalar_of, type_text, vector)

MODELS = {"vert": ("Vertex", []), "frag": ("Fragment", ["OriginUpperLeft"]),
          "geom": ("Geometry", ["Triangles", "Invocations 1", "OutputPoints", "OutputVertices 9"]),
          "tesc": ("TessellationControl", ["OutputVertices 3"]),
          "tese": ("TessellationEvaluation", ["Triangles", "SpacingEqual", "VertexOrderCw"])}
PLAIN = [vector(scalar, n) for scalar in ("int", "uint", "float", "float") for n in (1, 2, 3, 4)]
PASSED = [kind for kind in PARTS if scalar_of(kind) != "bool" and kind not in LARGE]
HEAD = """OpCapability Shader
OpCapability Int64
OpCapability Geometry
OpCapability Tessellation
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450"""


@dataclass(frozen=True)
class Varying:
    kind: str
    decorations: tuple[str, ...]


@dataclass(frozen=True)
class Root:
    """A pointer that is at hand; an arrayed one is indexed by its `vertex` first."""

    name: str
    storage: str
    kind: str
    vertex: str = ""


def draw_varyings(random: Random, is_end: bool) -> list[Varying]:
    """At an end of the pipeline they are attributes or colours."""
    varyings, location = [], 0
    for _ in range(random.randint(1, 4)):
        kind = random.choice(PLAIN if is_end or random.random() < 0.6 else PASSED)
        is_real = scalar_of(kind) == "float"
        way = random.choice([(), (), ("Flat",), ("NoPerspective",)]) if is_real else ("Flat",)
        varyings.append(Varying(kind, (f"Location {location}", *way)))
        if kind in PLAIN and lanes(kind) < 4 and random.random() < 0.3:
            first = random.randint(lanes(kind), 3)
            varyings.append(Varying(vector(scalar_of(kind), random.randint(1, 4 - first)),
                                    (f"Location {location}", f"Component {first}", *way)))
        location += locations(kind) + random.randint(0, 1)
    return varyings


class Moves(Flow):
    def __init__(self, random: Random, stage: str, inputs: list[Varying],
                 outputs: list[Varying]) -> None:
        super().__init__(random)
        self.stage, self.may_discard = stage, stage == "frag"
        self.depth, self.busy = random.choice([0, 1, 1, 2]), random.choice([0.5, 0.7])
        self.exit_rate /= 2
        self.spec_rate = random.choice([0.05, 0.5])
        self.relaxed_rate = random.choice([0, 0, 0, 0.5])
        self.palette = [*[v.kind for v in inputs + outputs], *random.sample(list(PARTS), 2)]
        self.declared: dict[str, str] = {}
        self.notes = [f"OpDecorate %{name} SpecId {i}"
                      for i, name in enumerate(["switch", "count", "other"])]
        self.listed: list[str] = []
        self.signatures: dict[str, list[tuple[str, str]]] = {}
        self.nesting = 0
        self.declare_basics()
        self.inputs = [self.varying("Input", varying) for varying in inputs]
        self.outputs = [self.varying("Output", varying) for varying in outputs]
        if stage not in ("frag", "tesc") and self.chance(0.5):
            self.outputs.append(self.varying("Output", Varying("float4", ("BuiltIn Position",))))
        self.privates = [self.variable("Private", self.any_kind()) for _ in range(2)]
        self.roots: list[Root] = []
        self.written: list[Root] = []  # the outputs that may be read back

    def declare(self, name: str, text: str) -> str:
        """What it names is declared first."""
        for kind in re.findall(r"%(\w+)", text):
            if kind in PARTS and f"%{kind}" not in self.declared:
                self.declare(f"%{kind}", type_text(kind))
        self.declared.setdefault(name, text)
        return name

    def declare_basics(self) -> None:
        for n in [0, 1, 2, 3, 4, 22, 23]:
            self.declare(f"%c{n}", f"OpConstant %int {n}")
        for name, text in [("void", "OpTypeVoid"), ("true", "OpConstantTrue %bool"),
                           ("false", "OpConstantFalse %bool"), ("count", "OpSpecConstant %int 1"),
                           ("switch", "OpSpecConstantTrue %bool"),
                           ("other", "OpSpecConstantFalse %bool")]:
            self.declare(f"%{name}", text)
        if self.stage == "tesc":
            self.global_variable("%id", "Input", "int", ["BuiltIn InvocationId"])

    def pointer_type(self, storage: str, kind: str) -> str:
        return self.declare(f"%{storage}_{kind}", f"OpTypePointer {storage} %{kind}")

    def global_variable(self, name: str, storage: str, kind: str, decorations: list[str],
                        initializer: str = "") -> None:
        self.declare(name, f"OpVariable {self.pointer_type(storage, kind)} {storage} {initializer}")
        self.notes += [f"OpDecorate {name} {decoration}" for decoration in decorations]
        self.listed.append(name)

    def varying(self, storage: str, varying: Varying) -> Root:
        name, kind, vertex = self.name(), varying.kind, ""
        if self.stage == "tesc" or (storage == "Input" and self.stage in ("geom", "tese")):
            kind = self.declare(f"%three_{kind}", f"OpTypeArray %{kind} %c3")[1:]
            vertex = "own" if storage == "Output" else "any"
        is_end = (self.stage, storage) in [("vert", "Input"), ("frag", "Output")]
        decorations = [text for text in varying.decorations if " " in text or not is_end]
        is_set = storage == "Output" and not vertex and self.chance(0.3)
        self.global_variable(name, storage, kind, decorations, is_set * self.constant(varying.kind))
        return Root(name, storage, varying.kind, vertex)

    def variable(self, storage: str, kind: str) -> Root:
        initializer = self.constant(kind) if self.chance(0.95) else ""
        if storage == "Function":
            pointer = self.pointer_type(storage, kind)
            return Root(self.compute(f"OpVariable {pointer} Function {initializer}"), storage, kind)
        self.global_variable(name := self.name(), storage, kind, [], initializer)
        return Root(name, storage, kind)

    def preamble(self) -> str:
        model, modes = MODELS[self.stage]
        return "\n".join([HEAD, f'OpEntryPoint {model} %main "main" {" ".join(self.listed)}',
                          *[f"OpExecutionMode %main {mode}" for mode in modes], *self.notes,
                          *[f"{name} = {text}" for name, text in self.declared.items()]])

    def spec_expression(self, kind: str) -> str:
        ways = [("IAdd", "int", "int"), ("Select", "bool", "int", "int"),
                ("CompositeExtract", "int3", 1)] if kind == "int" else [
                    ("SLessThan", "int", "int"), ("LogicalAnd", "bool", "bool")]
        if kind == "int2":
            ways = [("VectorShuffle", "int3", "int2", 4, 1), ("CompositeInsert", "int", "int2", 0)]
        op, *operands = self.random.choice(ways)
        words = [self.constant(it, True) if isinstance(it, str) else str(it) for it in operands]
        return self.declare(self.name(), f"OpSpecConstantOp %{kind} {op} {' '.join(words)}")

    def constant(self, kind: str, may_vary: bool = False) -> str:
        if may_vary and kind in ("int", "bool", "int2") and self.chance(0.1):
            return self.spec_expression(kind)
        if may_vary and kind in ("int", "bool") and self.chance(0.7):
            return "%count" if kind == "int" else self.random.choice(["%switch", "%other"])
        if self.chance(0.15) or kind in LARGE:
            return self.declare(f"%null_{kind}", f"OpConstantNull %{kind}")
        if kind == "bool":
            return self.random.choice(["%true", "%false"])
        if kind in SCALARS:
            n = self.random.randint(0, 3)
            return self.declare(f"%{kind}_{n}", f"OpConstant %{kind} {n}")
        parts = " ".join(self.constant(part, may_vary) for part in PARTS[kind])
        return self.declare(self.name(), f"Op{'Spec' * may_vary}ConstantComposite %{kind} {parts}")

    def any_kind(self) -> str:
        kind = self.random.choice(self.palette)
        while PARTS[kind] and self.chance(0.3):
            kind = self.random.choice(PARTS[kind])
        return kind

    def at_hand(self, block: Block, kind: str) -> str:
        if (values := self.values_in(block, kind)[-3:]) and self.chance(0.85):
            return self.random.choice(values)
        if kind != "int" and kind != "bool" and self.chance(0.03):
            return self.declare(f"%undefined_{kind}", f"OpUndef %{kind}")
        return self.constant(kind, self.chance(self.spec_rate))

    def make(self, op: str, kind: str, *operands: object) -> str:
        if f"%{kind}" not in self.declared:
            self.declare(f"%{kind}", type_text(kind))
        return self.compute(f"Op{op} %{kind} {' '.join(map(str, operands))}")

    def compute(self, text: str) -> str:
        name = super().compute(text)
        if self.type_of[name] in PLAIN and self.chance(self.relaxed_rate):
            self.notes.append(f"OpDecorate {name} RelaxedPrecision")
        return name

    def bit(self) -> str:
        return self.make("BitwiseAnd", "int", self.value(), "%c1")

    def chain(self, root: Root, kind: str) -> Root:
        path = self.random.choice(paths(root.kind, kind))
        if root.vertex == "own":
            steps = [(self.make("Load", "int", "%id"), root.kind)]
        else:
            steps = [(self.bit() if self.chance(0.3) else "%c2", root.kind)] * bool(root.vertex)
        whole = root.kind
        for i in path:
            varies = whole not in STRUCTS and self.chance(0.15)
            whole = PARTS[whole][i]
            steps.append((self.bit() if varies else f"%c{i if i < 3 else 3 + 19 * (i > 3)}", whole))
        name, indices = root.name, []
        for count, (index, part) in enumerate(steps, 1):
            indices.append(index)
            if count == len(steps) or self.chance(0.3):
                op = self.random.choice(["AccessChain", "AccessChain", "InBoundsAccessChain"])
                name = self.make(op, self.pointer_type(root.storage, part)[1:], name, *indices)
                indices = []
        if self.chance(0.05):
            name = self.make("CopyObject", self.pointer_type(root.storage, kind)[1:], name)
        return Root(name, root.storage, kind)

    def find(self, roots: list[Root], kind: str) -> str:
        """A pointer to that type, perhaps one that was made before; or nothing."""
        fitting = [root for root in roots if paths(root.kind, kind)]
        if not fitting:
            return ""
        root = self.random.choice(fitting)
        earlier = self.values_in(self.blocks[-1], f"{root.storage}_{kind}")
        return self.random.choice(earlier) if earlier and self.chance(0.2) else \
            self.chain(root, kind).name

    def writable(self) -> list[Root]:
        return self.roots + self.privates + self.outputs

    def source(self, kind: str) -> str:
        own = self.roots + self.privates + self.written * self.chance(0.3)
        return self.find(self.inputs * 2 + own, kind)

    def pieces(self, kind: str) -> list[str]:
        if kind not in VECTORS:
            return PARTS[kind]
        cuts = sorted(self.random.sample(range(1, lanes(kind)),
                                         self.random.randint(1, lanes(kind) - 1)))
        return [vector(scalar_of(kind), b - a) for a, b in zip([0, *cuts], [*cuts, lanes(kind)])]

    def move(self, kind: str) -> str:
        """Nothing if the way that was drawn cannot give that type."""
        value, scalar = self.value, scalar_of(kind)
        a, b = (vector(scalar, self.random.randint(2, 4)) for _ in range(2))
        match self.random.randrange(12):
            case 0 | 1 if ways := paths(whole := self.random.choice([a, *self.palette]), kind):
                path = self.random.choice(ways)
                return self.make("CompositeExtract" if path else "CopyObject", kind, value(whole),
                                 *path)
            case 2 | 3 if PARTS[kind] and kind != "many":
                return self.make("CompositeConstruct", kind, *map(value, self.pieces(kind)))
            case 4 | 5 if PARTS[kind]:
                part = self.random.choice([scalar, *PARTS[kind]])
                return self.make("CompositeInsert", kind, value(part), value(kind),
                                 *self.random.choice(paths(kind, part)))
            case 6 | 7 if kind in VECTORS:
                chosen = [0xFFFFFFFF if self.chance(0.02) else
                          self.random.randrange(lanes(a) + lanes(b)) for _ in PARTS[kind]]
                return self.make("VectorShuffle", kind, value(a), value(b), *chosen)
            case 8 if kind in SCALARS:
                return self.make("VectorExtractDynamic", kind, value(a), self.bit())
            case 8 if kind in VECTORS:
                return self.make("VectorInsertDynamic", kind, value(kind), value(scalar),
                                 self.bit())
            case 9:
                condition = vector("bool", self.random.choice([1, lanes(kind)]))
                return self.make("Select", kind, value(condition), value(kind), value(kind))
            case 10 if kind in TWINS:
                return self.make("CopyLogical", kind, value(TWINS[kind]))
            case 11 if callees := [name for name, result in self.callees if result == kind]:
                return self.call(self.random.choice(callees), kind)
        return ""

    def formulas(self, kind: str) -> list[tuple[str, ...]]:
        """Each is an opcode and the types of its operands."""
        n, inner = lanes(kind), self.random.randint(2, 3)
        ints, reals = vector("int", n), vector("float", n)
        if kind in MATRICES:
            columns, rows = int(kind[3]), int(kind[5])
            return [("Transpose", f"mat{rows}x{columns}"), ("MatrixTimesScalar", kind, "float"),
                    ("OuterProduct", f"float{rows}", f"float{columns}"),
                    ("MatrixTimesMatrix", f"mat{inner}x{rows}", f"mat{columns}x{inner}")]
        if kind not in SCALARS and kind not in VECTORS:
            return []
        whole = [(op, kind, kind) for op in ("IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr")]
        match scalar_of(kind):
            case "bool":
                return [("SLessThan", ints, ints), ("IEqual", ints, ints), ("LogicalNot", kind),
                        ("FOrdLessThan", reals, reals), ("LogicalAnd", kind, kind),
                        ("LogicalOr", kind, kind), *[("Any", "bool2"), ("All", "bool3")] * (n == 1)]
            case "float":
                products = [("MatrixTimesVector", f"mat{inner}x{n}", f"float{inner}"),
                            ("VectorTimesMatrix", f"float{inner}", f"mat{n}x{inner}")]
                return [("FAdd", kind, kind), ("FSub", kind, kind), ("FMul", kind, kind),
                        ("FNegate", kind), ("ConvertSToF", ints), *products * (n in (2, 3)),
                        ("VectorTimesScalar", kind, "float") if n > 1 else
                        ("Dot", f"float{inner}", f"float{inner}")]
            case "long":
                return [*whole, ("SConvert", ints), *[("Bitcast", f"int{2 * n}")] * 3 * (n < 3)]
            case "uint":
                return [*whole, *[("Bitcast", ints)] * 3]
        return [*whole, ("Bitcast", vector("uint", n)), ("ConvertFToS", reals), ("Not", kind),
                ("SConvert", vector("long", n)),
                *[("Bitcast", vector("long", n // 2))] * (n % 2 == 0)]

    def new_value(self, kind: str) -> str:
        if self.nesting < 3 and self.chance(0.55) and (moved := self.move(kind)):
            return moved
        if self.nesting < 3 and self.chance(0.4) and (formulas := self.formulas(kind)):
            op, *operands = self.random.choice(formulas)
            return self.make(op, kind, *map(self.value, operands))
        pointer = self.source(kind)
        return pointer and self.make("Load", kind, pointer)

    def value(self, kind: str = "int") -> str:
        if kind == "bool" and self.chance(self.spec_rate):
            return self.constant(kind, True)
        self.nesting += 1
        name = self.new_value(kind) if self.nesting < 5 and self.chance(0.75) else ""
        self.nesting -= 1
        return name or self.at_hand(self.blocks[-1], kind)

    def condition(self) -> str:
        return self.value("bool")

    def call(self, callee: str, result: str) -> str:
        arguments = []
        for storage, kind in self.signatures[callee]:
            alike = [root.name for root in self.roots + self.privates
                     if (root.storage, root.kind) == (storage, kind) and root.name not in arguments]
            if storage and not alike:
                return ""
            arguments.append(self.random.choice(alike) if storage else self.value(kind))
        return self.make("FunctionCall", result, callee, *arguments)

    def write(self, pointer: str, kind: str) -> None:
        if self.chance(0.15) and (source := self.source(kind)):
            self.emit(f"OpCopyMemory {pointer} {source}")
        else:
            self.emit(f"OpStore {pointer} {self.value(kind)}")

    def write_outputs(self, share: float) -> None:
        for root in self.outputs:
            if self.chance(share):
                self.write(self.chain(root, root.kind).name, root.kind)
                self.written += [root] * (root not in self.written and self.stage != "geom")

    def work(self) -> None:
        while self.chance(self.busy):
            kind = self.any_kind()
            if self.callees and self.chance(0.25):
                self.call(*self.random.choice(self.callees))
            elif self.stage == "geom" and self.chance(0.1):
                self.emit("OpEmitVertex")
            elif self.chance(0.7) and (pointer := self.find(self.writable(), kind)):
                self.write(pointer, kind)
            else:
                self.value(kind)

    def open_function(self, name: str) -> list[str]:
        wanted = {kind for signature in self.signatures.values()
                  for storage, kind in signature if storage == "Function"}
        self.roots = [self.variable("Function", k) for k in [*sorted(wanted), self.any_kind()]]
        self.result = "void" if name == "%main" or self.chance(0.3) else self.any_kind()
        signature = self.signatures[name] = [
            self.random.choice([("", self.any_kind()), ("Function", self.any_kind()),
                                ("", self.any_kind()), ("Private", self.privates[0].kind)])
            for _ in range(0 if name == "%main" else self.random.randint(0, 3))]
        kinds = [self.pointer_type(storage, kind)[1:] if storage else kind
                 for storage, kind in signature]
        parameters = [self.parameter(kind) for kind in kinds]
        # Without Aliased, a pointer to a private variable must be the only way to it.
        self.notes += [f"OpDecorate {line.split()[0]} Aliased"
                       for line, (storage, _) in zip(parameters, signature) if storage]
        self.roots += [Root(line.split()[0], storage, kind)
                       for line, (storage, kind) in zip(parameters, signature) if storage]
        kinds.insert(0, self.result)
        prototype = self.declare("%gives_" + "_".join(kinds),
                                 "OpTypeFunction " + " ".join(f"%{kind}" for kind in kinds))
        if name == "%main":
            self.write_outputs(0.95)
        return [f"{name} = OpFunction %{self.result} None {prototype}", *parameters]

    def conclude(self, name: str) -> None:
        if name == "%main":
            self.write_outputs(0.6)
            self.emit("OpEmitVertex" * (self.stage == "geom"))
