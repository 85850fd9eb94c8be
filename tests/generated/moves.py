"""Pipelines in assembly that move lanes about in every way that SPIR-V allows.

GLSL compilers use few of those ways; optimizers, and compilers of other languages, use the rest.
"""
from random import Random

from declarations import PLAIN, Declarations, Root, Varying
from flow import Block
from kinds import (LARGE, MATRICES, PARTS, SCALARS, STRUCTS, TWINS, VECTORS, lanes, paths,
                   scalar_of, vector)

CONVERSIONS = [("int", "Bitcast", "uint"), ("int", "ConvertFToS", "float"),
               ("uint", "Bitcast", "int"), ("uint", "ConvertFToU", "float"),
               ("float", "ConvertSToF", "int"), ("float", "ConvertUToF", "uint"),
               ("long", "SConvert", "int"), ("long", "ConvertFToS", "float")]


class Moves(Declarations):
    def __init__(self, random: Random, stage: str, inputs: list[Varying],
                 outputs: list[Varying], entries: int) -> None:
        super().__init__(random, stage)
        self.entries = random.sample(["%main", "%second", "%third"][:entries], entries)
        self.may_discard = stage == "frag"
        self.depth = random.choice([0, 0, 1, 1, 2])
        self.busy = random.choice([0.1, 0.5, 0.7])
        self.exit_rate /= 2
        self.spec_rate = random.choice([0.05, 0.5])
        self.relaxed_rate = random.choice([0, 0, 0, 0.5])
        self.read_backs = random.choice([0, 1, 4])
        self.signatures: dict[str, list[tuple[str, str]]] = {}
        self.nesting = 0
        self.inputs = [root for varying in inputs for root in self.varying("Input", varying)]
        self.outputs = [root for varying in outputs for root in self.varying("Output", varying)]
        self.outputs += self.fixed_outputs()
        self.palette = [*[root.kind for root in self.inputs + self.outputs],
                        *random.sample(list(PARTS), 2)]
        self.privates = [self.variable("Private", self.any_kind()) for _ in range(2)]
        if stage == "comp" or self.chance(0.5):
            self.inputs += self.buffer("Uniform", 0)
        if stage == "comp":
            self.outputs += [self.variable("Workgroup", self.any_kind()),
                             *self.buffer("StorageBuffer", 1)]
        self.roots: list[Root] = []
        self.written: list[Root] = []  # the outputs that may be read back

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
        self.need_type(kind)
        return self.compute(f"Op{op} %{kind} {' '.join(map(str, operands))}")

    def compute(self, text: str) -> str:
        name = super().compute(text)
        if self.type_of[name] in PLAIN and self.chance(self.relaxed_rate):
            self.notes.append(f"OpDecorate {name} RelaxedPrecision")
        return name

    def bit(self) -> str:
        return self.make("BitwiseAnd", "int", self.value(), "%c1")

    def index(self, step: str) -> str:
        if step == "any":
            return self.bit() if self.chance(0.3) else "%c2"
        return self.make("Load", "int", "%id") if step == "own" else step

    def point(self, storage: str, kind: str, base: str, indices: list[str]) -> str:
        op = self.random.choice(["AccessChain", "AccessChain", "InBoundsAccessChain"])
        return self.make(op, self.pointer_type(storage, kind)[1:], base, *indices)

    def chain(self, root: Root, kind: str) -> Root:
        name, whole, indices = root.name, root.kind, list(map(self.index, root.way))
        for i in self.random.choice(paths(root.kind, kind)):
            if indices and self.chance(0.3):
                name, indices = self.point(root.storage, whole, name, indices), []
            varies = whole not in STRUCTS and self.chance(0.15)
            indices.append(self.bit() if varies else f"%c{i if i < 4 else 22}")
            whole = PARTS[whole][i]
        name = self.point(root.storage, kind, name, indices) if indices else name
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
        own = self.roots + self.privates + self.written * self.read_backs
        return self.find(self.inputs * 3 + own, kind)

    def build(self, kind: str) -> str:
        parts, n = PARTS[kind], lanes(kind)
        if kind in VECTORS:
            cuts = sorted(self.random.sample(range(1, n), self.random.randint(1, n - 1)))
            parts = [vector(scalar_of(kind), b - a) for a, b in zip([0, *cuts], [*cuts, n])]
        return self.make("CompositeConstruct", kind, *map(self.value, parts))

    def convert(self, kind: str) -> str:
        """From a scalar of another type, if there is one to load."""
        ways = [way for way in CONVERSIONS if way[0] == kind]
        for _, op, source in self.random.sample(ways, len(ways)):
            if pointer := self.source(source):
                return self.make(op, kind, self.make("Load", source, pointer))
        return ""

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
                return self.build(kind)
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
        if pointer := self.source(kind):
            return self.make("Load", kind, pointer)
        return self.build(kind) if PARTS[kind] and kind not in LARGE else self.convert(kind)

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
                self.written += [root] * (self.stage not in ("geom", "mesh"))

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
        self.result = "void" if name in self.entries or self.chance(0.3) else self.any_kind()
        signature = self.signatures[name] = [
            self.random.choice([("", self.any_kind()), ("Function", self.any_kind()),
                                ("", self.any_kind()), ("Private", self.privates[0].kind)])
            for _ in range(0 if name in self.entries else self.random.randint(0, 3))]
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
        if name in self.entries:
            self.written = []
            if self.stage == "mesh":
                three = self.declare("%uint_3", "OpConstant %uint 3")
                self.emit(f"OpSetMeshOutputsEXT {three} {three}")
            self.write_outputs(0.95)
        return [f"{name} = OpFunction %{self.result} None {prototype}", *parameters]

    def conclude(self, name: str) -> None:
        if name in self.entries:
            self.write_outputs(0.6)
            self.emit("OpEmitVertex" * (self.stage == "geom"))
