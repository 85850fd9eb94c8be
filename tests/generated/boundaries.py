"""Random interfaces between two stages."""
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from shapes import Array, Place, Shape, Shapes, Struct, Vector, interpolates, location_count

INTERPOLATIONS = {"": 12, "flat ": 3, "noperspective ": 2, "centroid ": 2, "sample ": 1,
                  "noperspective centroid ": 1}


@dataclass
class Varying:
    name: str
    shape: Shape
    layout: str  # empty for a block whose members have locations
    rate: str = ""  # "patch " or "perprimitiveEXT "
    interpolation: str = ""
    members: list[str] = field(default_factory=list)  # a block's declarations

    def declaration(self, direction: str, arrayed: bool) -> str:
        head = f"{self.layout}{self.rate}{self.interpolation}{direction}"
        kind = f"{self.shape} {{ {' '.join(self.members)} }}" if self.members else self.shape
        if self.members:
            kind = f"{direction}{kind}"
        return f"{head} {kind} {direction}_{self.name}{'[]' * arrayed};"

    def shortened(self, random: Random) -> "Varying":
        """As a consumer may declare it under maintenance4."""
        shape = self.shape
        if not isinstance(shape, Vector) or shape.width < 3 or shape.kind == "double":
            return self
        return replace(self, shape=Vector(shape.kind, random.randint(2, shape.width - 1)))

    def place(self, direction: str, index: str) -> Place:
        return Place(f"{direction}_{self.name}{index}", self.shape, whole=not self.members)


class Boundary:
    """The varyings that every producer writes, of which a consumer declares any part."""

    def __init__(self, shapes: Shapes, special_rate: str = "") -> None:
        self.shapes, self.random = shapes, shapes.random
        self.varyings: list[Varying] = []
        self.location = 0
        self.carries_clip_distance = self.random.random() < 0.15
        # Producers that follow this seed agree on which outputs are constants and duplicates.
        self.plan_seed = self.random.getrandbits(32)
        for _ in range(self.random.randint(2, 6)):
            if self.location > 9:
                break
            self.location += self.random.random() < 0.15
            rate = special_rate if self.random.random() < 0.3 else ""
            adders: list[Callable[[str], None]] = [self.add_loose, self.add_shared_location,
                                                   self.add_block, self.add_double, self.add_half]
            self.random.choices(adders, [12, 4, 0 if rate else 4, 0.4, 0.4])[0](rate)

    def interpolation(self, shape: Shape, rate: str = "") -> str:
        if rate == "patch ":
            return ""
        if not interpolates(shape):
            return "flat "
        if rate:
            return ""
        return self.random.choices(list(INTERPOLATIONS), list(INTERPOLATIONS.values()))[0]

    def add(self, shape: Shape, rate: str, interpolation: str, component: str = "") -> None:
        layout = f"layout(location={self.location}{component}) "
        self.varyings.append(Varying(f"v{len(self.varyings)}", shape, layout, rate, interpolation))

    def add_loose(self, rate: str, shape: Shape | None = None) -> None:
        shape = shape or self.shapes.any(self.random.choice([1, 4, 6]))
        self.add(shape, rate, self.interpolation(shape, rate))
        self.location += location_count(shape)

    def add_double(self, rate: str) -> None:
        self.add_loose(rate, Vector("double", self.random.randint(1, 4)))

    def add_half(self, rate: str) -> None:
        self.add_loose(rate, Vector("float16_t", self.random.randint(1, 4)))

    def add_shared_location(self, rate: str) -> None:
        """Vectors, or interleaved arrays of them, side by side through Component."""
        kind = self.shapes.vector().kind
        interpolation = self.interpolation(Vector(kind, 1), rate)
        length = self.random.choice([1, 1, 1, 2])
        component = self.random.choice([0, 0, 1, 2])
        while component < 4:
            vector = Vector(kind, self.random.randint(1, min(3, 4 - component)))
            shape: Shape = Array(length, vector) if length > 1 else vector
            self.add(shape, rate, interpolation, f", component={component}")
            component += vector.width + (self.random.random() < 0.2)
        self.location += length

    def add_block(self, rate: str) -> None:
        members = [self.shapes.any(self.random.choice([1, 1, 3]))
                   for _ in range(self.random.randint(1, 4))]
        explicit = self.random.random() < 0.3
        layout = "" if explicit else f"layout(location={self.location}) "
        order = list(range(len(members)))
        if explicit:
            self.random.shuffle(order)
        declarations = [""] * len(members)
        for i in order:
            place = f"layout(location={self.location}) " * explicit
            declarations[i] = f"{place}{self.interpolation(members[i])}{members[i]} m{i};"
            self.location += location_count(members[i])
        name = f"v{len(self.varyings)}"
        shape = Struct(f"Block_{name}", tuple(members))
        self.varyings.append(Varying(name, shape, layout, rate, members=declarations))
