"""All that lies outside the functions of a stage in assembly: types, constants and variables."""
import re
from dataclasses import dataclass, replace
from random import Random

from flow import Flow
from kinds import LARGE, PARTS, SCALARS, lanes, locations, scalar_of, type_text, vector

MODELS = {"vert": ("Vertex", []), "frag": ("Fragment", ["OriginUpperLeft"]),
          "geom": ("Geometry", ["Triangles", "Invocations 1", "OutputPoints", "OutputVertices 9"]),
          "tesc": ("TessellationControl", ["OutputVertices 3"]),
          "tese": ("TessellationEvaluation", ["Triangles", "SpacingEqual", "VertexOrderCw"]),
          "mesh": ("MeshEXT", ["LocalSize 3 1 1", "OutputVertices 3", "OutputPrimitivesEXT 3",
                               "OutputTrianglesEXT"]),
          "comp": ("GLCompute", ["LocalSize 1 1 1"])}
PLAIN = [vector(scalar, n) for scalar in ("int", "uint", "float", "float") for n in (1, 2, 3, 4)]
PASSED = [kind for kind in PARTS if scalar_of(kind) != "bool" and kind not in LARGE]
RATES = {"tesc": "Patch", "mesh": "PerPrimitiveEXT"}
HEAD = """OpCapability Shader
OpCapability Int64
OpCapability Geometry
OpCapability Tessellation
OpCapability ClipDistance
OpCapability MeshShadingEXT
OpExtension "SPV_EXT_mesh_shader"
OpMemoryModel Logical GLSL450"""


@dataclass(frozen=True)
class Member:
    kind: str
    decorations: tuple[str, ...]


@dataclass(frozen=True)
class Varying:
    """A block, if it has several members."""

    members: tuple[Member, ...]
    rate: str = ""


@dataclass(frozen=True)
class Root:
    """A pointer that is at hand, and the indices that lead from it to `kind`.

    "own" is the invocation's vertex, and "any" is one of the three.
    """

    name: str
    storage: str
    kind: str
    way: tuple[str, ...] = ()


POSITION = Member("float4", ("BuiltIn Position",))
CLIPPING = Member("floats", ("BuiltIn ClipDistance",))


def draw_varyings(random: Random, producer: str, consumer: str) -> list[Varying]:
    """Without one of the two, they are attributes or colours."""
    is_end = not producer or not consumer
    varyings, location = [], 0
    rate_share, plain_share = random.choice([0, 0.5, 1]), random.choice([0.5, 1])
    for _ in range(random.randint(1, 4)):
        members = []
        rate = RATES.get(producer, "") if random.random() < rate_share else ""
        for _ in range(1 if is_end or random.random() < 0.85 else random.randint(2, 3)):
            kind = random.choice(PLAIN if is_end or random.random() < plain_share else PASSED)
            ways = [(), (), ("Flat",), ("NoPerspective",), ("Centroid",)]
            way = random.choice(ways) if scalar_of(kind) == "float" else ("Flat",)
            members.append(Member(kind, (f"Location {location}", *way)))
            location += locations(kind)
        varyings.append(Varying(tuple(members), rate))
        if kind in PLAIN and lanes(kind) < 4 and random.random() < 0.2:
            first = random.randint(lanes(kind), 3)
            beside = Member(vector(scalar_of(kind), random.randint(1, 4 - first)),
                            (f"Location {location - 1}", f"Component {first}", *way))
            varyings.append(Varying((beside,), rate))
        location += random.randint(0, 1)
    if not is_end and random.random() < 0.5:
        varyings.append(Varying((POSITION, CLIPPING)))
    return varyings


def as_read(random: Random, varyings: list[Varying], consumer: str) -> list[Varying]:
    """A consumer may leave a varying out, or declare a shorter vector."""
    read = []
    for varying in varyings:
        first, *others = varying.members
        if first.kind in PLAIN and not others and lanes(first.kind) > 2 and random.random() < 0.15:
            varying = replace(varying, members=(replace(first, kind=first.kind[:-1] + "2"),))
        if random.random() < 0.9 and not (consumer == "frag" and first == POSITION):
            read.append(varying)
    return read


class Declarations(Flow):
    def __init__(self, random: Random, stage: str) -> None:
        super().__init__(random)
        self.stage = stage
        self.declared: dict[str, str] = {}
        self.listed: list[str] = []
        self.notes = [f"OpDecorate %{name} SpecId {i}"
                      for i, name in enumerate(["switch", "count", "other"])]
        for n in [0, 1, 2, 3, 4, 22, 23]:
            self.declare(f"%c{n}", f"OpConstant %int {n}")
        for name, text in [("void", "OpTypeVoid"), ("true", "OpConstantTrue %bool"),
                           ("false", "OpConstantFalse %bool"), ("count", "OpSpecConstant %int 1"),
                           ("switch", "OpSpecConstantTrue %bool"),
                           ("other", "OpSpecConstantFalse %bool")]:
            self.declare(f"%{name}", text)
        if stage in RATES:
            builtin = "InvocationId" if stage == "tesc" else "LocalInvocationIndex"
            self.global_variable("%id", "Input", "int", [f"BuiltIn {builtin}"])

    def declare(self, name: str, text: str) -> str:
        """The types that it names are declared first."""
        for kind in re.findall(r"%(\w+)", text):
            self.need_type(kind)
        self.declared.setdefault(name, text)
        return name

    def need_type(self, kind: str) -> None:
        if kind in PARTS and f"%{kind}" not in self.declared:
            self.declare(f"%{kind}", type_text(kind))

    def pointer_type(self, storage: str, kind: str) -> str:
        return self.declare(f"%{storage}_{kind}", f"OpTypePointer {storage} %{kind}")

    def global_variable(self, name: str, storage: str, kind: str, decorations: list[str],
                        initializer: str = "") -> None:
        self.declare(name, f"OpVariable {self.pointer_type(storage, kind)} {storage} {initializer}")
        self.notes += [f"OpDecorate {name} {decoration}" for decoration in decorations]
        self.listed.append(name)

    def block_type(self, members: list[Member]) -> str:
        name = self.declare(self.name(), "OpTypeStruct " + " ".join(f"%{m.kind}" for m in members))
        self.notes += [f"OpMemberDecorate {name} {i} {decoration}"
                       for i, member in enumerate(members) for decoration in member.decorations]
        self.notes.append(f"OpDecorate {name} Block")
        return name[1:]

    def varying(self, storage: str, varying: Varying) -> list[Root]:
        name, members, rate = self.name(), varying.members, varying.rate.split()
        if members[1:]:
            kind = self.block_type([Member(m.kind, (*m.decorations, *rate)) for m in members])
            ways, decorations = [(f"%c{i}",) for i in range(len(members))], []
        else:
            is_end = (self.stage, storage) in [("vert", "Input"), ("frag", "Output")]
            kind, ways = members[0].kind, [()]
            decorations = [d for d in members[0].decorations if " " in d or not is_end] + rate
        arrayed = ["tesc", "tese", "geom"] if storage == "Input" else list(RATES)
        if self.stage in arrayed and varying.rate != "Patch":
            kind = self.declare(f"%three_{kind}", f"OpTypeArray %{kind} %c3")[1:]
            ways = [("own" if storage == "Output" else "any", *way) for way in ways]
        is_set = storage == "Output" and ways == [()] and self.chance(0.3)
        initializer = self.constant(kind) if is_set else ""
        self.global_variable(name, storage, kind, decorations, initializer)
        return [Root(name, storage, member.kind, way) for member, way in zip(members, ways)]

    def fixed_outputs(self) -> list[Root]:
        if self.stage == "mesh":
            indices = Member("uint3", ("BuiltIn PrimitiveTriangleIndicesEXT",))
            return self.varying("Output", Varying((indices,)))
        levels = Varying((Member("levels", ("BuiltIn TessLevelOuter",)),), "Patch")
        return self.varying("Output", levels) if self.stage == "tesc" else []

    def buffer(self, storage: str, binding: int) -> list[Root]:
        name, kinds = self.name(), ["float4", "int3", "float2", "int"]
        block = self.block_type([Member(k, (f"Offset {16 * i}",)) for i, k in enumerate(kinds)])
        self.global_variable(name, storage, block, ["DescriptorSet 0", f"Binding {binding}"])
        return [Root(name, storage, kind, (f"%c{i}",)) for i, kind in enumerate(kinds)]

    def variable(self, storage: str, kind: str) -> Root:
        initializer = self.constant(kind) if storage != "Workgroup" and self.chance(0.95) else ""
        if storage == "Function":
            pointer = self.pointer_type(storage, kind)
            return Root(self.compute(f"OpVariable {pointer} Function {initializer}"), storage, kind)
        self.global_variable(name := self.name(), storage, kind, [], initializer)
        return Root(name, storage, kind)

    def preamble(self) -> str:
        model, modes = MODELS[self.stage]
        listed = " ".join(self.listed)
        lines = [f'OpEntryPoint {model} {entry} "{entry[1:]}" {listed}' for entry in self.entries]
        lines += [f"OpExecutionMode {entry} {mode}" for entry in self.entries for mode in modes]
        return "\n".join([HEAD, *lines, *self.notes,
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
