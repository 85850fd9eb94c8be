"""GLSL types, and the ways into a value of one."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

VECTOR_PREFIXES = {"float": "", "int": "i", "uint": "u", "double": "d", "float16_t": "f16"}


@dataclass(frozen=True)
class Vector:
    kind: str
    width: int  # 1 is a scalar

    def __str__(self) -> str:
        return self.kind if self.width == 1 else f"{VECTOR_PREFIXES[self.kind]}vec{self.width}"


@dataclass(frozen=True)
class Matrix:
    length: int
    element: Vector

    def __str__(self) -> str:
        return f"mat{self.length}x{self.element.width}"


@dataclass(frozen=True)
class Array:
    length: int
    element: Shape

    def __str__(self) -> str:
        base, bracket, inner = str(self.element).partition("[")
        return f"{base}[{self.length}]{bracket}{inner}"


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple[Shape, ...]

    def __str__(self) -> str:
        return self.name


Shape = Vector | Matrix | Array | Struct
FLOAT, INT, UINT, VEC4 = Vector("float", 1), Vector("int", 1), Vector("uint", 1), Vector("float", 4)


@dataclass(frozen=True)
class Place:
    """GLSL text that names a value. A `#` in it stands for any vertex of the input primitive."""

    text: str
    shape: Shape
    whole: bool = True  # false for a block, which is only reached through its members

    def children(self) -> list[Place]:
        shape = self.shape
        if isinstance(shape, Vector):
            return []
        if isinstance(shape, Struct):
            return [Place(f"{self.text}.m{i}", member) for i, member in enumerate(shape.members)]
        return [Place(f"{self.text}[{i}]", shape.element) for i in range(shape.length)]

    def is_half(self) -> bool:
        return isinstance(self.shape, Vector) and self.shape.kind == "float16_t"

    def widened(self) -> Place:
        """For reading: 16-bit storage can only be converted."""
        if not (isinstance(self.shape, Vector) and self.is_half()):
            return self
        wide = Vector("float", self.shape.width)
        return Place(f"{wide}({self.text})", wide)

    def leaves(self) -> Iterator[tuple[str, Vector]]:
        if isinstance(self.shape, Vector):
            yield self.text, self.shape
        for child in self.children():
            yield from child.leaves()


def location_count(shape: Shape) -> int:
    return sum(2 if leaf.kind == "double" and leaf.width > 2 else 1
               for _, leaf in Place("", shape).leaves())


def interpolates(shape: Shape) -> bool:
    return all(leaf.kind == "float" for _, leaf in Place("", shape).leaves())


class Shapes:
    """Makes random shapes, and remembers the structs that shaders must declare for them."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.structs: list[Struct] = []

    def vector(self) -> Vector:
        kind = self.random.choices(["float", "int", "uint"], [8, 1, 1])[0]
        return Vector(kind, self.random.randint(1, 4))

    def struct(self, locations: int) -> Struct:
        count = self.random.randint(2, min(4, locations))
        members = tuple(self.any(locations // count) for _ in range(count))
        self.structs.append(Struct(f"S{len(self.structs)}", members))
        return self.structs[-1]

    def any(self, locations: int) -> Shape:
        """A shape that takes at most so many locations."""
        choice = self.random.random()
        if locations < 2 or choice < 0.45:
            return self.vector()
        length = self.random.randint(2, min(4, locations))
        if choice < 0.6:
            return Matrix(length, Vector("float", self.random.randint(2, 4)))
        if choice < 0.8:
            return Array(length, self.any(locations // length))
        known = [struct for struct in self.structs if location_count(struct) <= locations]
        return self.random.choice(known) if known and choice < 0.87 else self.struct(locations)

    def declarations(self) -> list[str]:
        return [f"struct {struct} {{ "
                + "".join(f"{member} m{i}; " for i, member in enumerate(struct.members)) + "};"
                for struct in self.structs]
