"""Random GLSL expressions whose values are defined and well conditioned.

Floats stay within about [-2, 2], and every step from a float to a decision has a threshold that no
literal is near. So a rounding difference, as from a constant that is no longer interpolated, stays
a rounding difference.
"""
from collections.abc import Callable

from shapes import FLOAT, INT, UINT, VEC4, Matrix, Place, Shape, Shapes, Struct, Vector

LANES = "xyzw"
# {a}, {b}, {c}: operands of the result's type {T}; {s}: one of its scalar type.
FLOAT_FORMS = ["(({a} + {b}) * 0.5)", "(({a} - {b}) * 0.5)", "({a} * {b} * 0.5)", "(-({a}))",
               "({a} * {s} * 0.5)", "mix({a}, {b}, 0.375)", "min({a}, {b})", "max({a}, {s})",
               "abs({a})", "sin({a})", "cos({a})", "clamp({a}, -0.75, 1.25)", "({a} * 1.0)",
               "(fma({a}, {b}, {c}) * 0.25)", "({a} / (abs({b}) + 1.0))", "({a} + {T}(0.0))",
               "(reflect({a}, {b} * 0.25) * 0.25)"]
INTEGER_FORMS = ["({a} + {b})", "({a} - {b})", "({a} * {b})", "({a} ^ {b})", "({a} | {s})",
                 "({a} & {b})", "(~{a})", "({a} >> 1)", "({a} << ({b} & {T}(3)))", "min({a}, {b})",
                 "(({a} & {T}(255)) / (({b} & {T}(3)) + {T}(1)))", "({a} * {T}(0))",
                 "({a} + {T}(0))", "({a} * {T}(1))"]


def convert(text: str, source: str, target: Vector) -> str:
    """`text`, a vector of `source` scalars, as the equally wide `target`."""
    if source == target.kind:
        return text
    if (source in ("int", "uint")) == (target.kind in ("int", "uint")):
        return f"{target}({text})"
    if source in ("int", "uint"):
        return f"({target}({text} & {source}(15)) * 0.125)"
    return f"{target}(abs({text}) * 3.1713 + 0.2917)"


class Operands(dict[str, str]):
    """Makes the operands that a form mentions, and no others."""

    def __init__(self, make: Callable[[str], str]) -> None:
        super().__init__()
        self.make = make

    def __missing__(self, key: str) -> str:
        return self.make(key)


class Expressions:
    def __init__(self, shapes: Shapes) -> None:
        self.shapes, self.random = shapes, shapes.random
        self.readable: list[Place] = []
        self.textures = ["image", "images[0]", "images[1]"]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def index(self, length: int, depth: int) -> str:
        if depth >= 0 and self.chance(0.15):
            return f"{self.vector(UINT, -1)} % {length}u"
        return str(self.random.randrange(length))

    def step(self, place: Place, depth: int) -> Place:
        if isinstance(place.shape, Struct | Vector):
            return self.random.choice(place.children())
        return Place(f"{place.text}[{self.index(place.shape.length, depth)}]", place.shape.element)

    def part(self, places: list[Place], depth: int, stop: float) -> Place:
        """Part of one of the places; `stop` is the chance of ending at each aggregate."""
        place = self.random.choice(places)
        if "#" in place.text:
            place = Place(place.text.replace("#", self.index(3, depth)), place.shape, place.whole)
        while not isinstance(place.shape, Vector) and not (place.whole and self.chance(stop)):
            place = self.step(place, depth)
        return place

    def swizzle(self, text: str, available: int, width: int) -> str:
        if available == width and (width == 1 or self.chance(0.5)):
            return text
        return text + "." + "".join(self.random.choices(LANES[:available], k=width))

    def read(self, wanted: Vector, depth: int, places: list[Place] | None = None) -> str:
        place = self.part(places or self.readable, depth, 0)
        assert isinstance(place.shape, Vector)
        if wanted.width == 1 and place.shape.width > 1 and self.chance(0.2):
            text = f"{place.text}[{self.index(place.shape.width, depth)}]"
        else:
            text = self.swizzle(place.text, place.shape.width, wanted.width)
        return convert(text, place.shape.kind, wanted)

    def literal(self, shape: Vector) -> str:
        if shape.kind in ("int", "uint"):
            lanes = [str(self.random.randrange(9)) for _ in range(shape.width)]
        else:
            lanes = [str(self.random.randint(-8, 12) / 8) for _ in range(shape.width)]
        return f"{shape}({', '.join(lanes)})"

    def condition(self, depth: int = 1) -> str:
        choice = self.random.random()
        if choice < 0.45:
            threshold = self.random.choice([-0.3719, 0.1373, 0.4127, 0.7331])
            return f"({self.vector(FLOAT, depth - 1)} {self.random.choice('<>')} {threshold})"
        if choice < 0.7:
            return f"(({self.vector(INT, depth - 1)} & {self.random.choice([1, 2, 3])}) == 0)"
        if choice < 0.85 and depth > 0:
            operator = self.random.choice(["&&", "||", "!="])
            return f"({self.condition(0)} {operator} {self.condition(0)})"
        return self.random.choice(["SWITCH", "(!SWITCH)", "(COUNT + 1 > 3)", "true", "false"])

    def texel(self, wanted: Vector) -> str:
        """Coordinates come from integers, so that they do not round."""
        texture = self.random.choice([*self.textures, "sampler2D(texels, filtering)"])
        cell = f"{self.vector(Vector('int', 2), -1)} & 7"
        text = self.random.choice([
            f"textureLod({texture}, vec2({cell}) * 0.125 + 0.03125, 0.0)",
            f"textureLod({texture}, (vec2({cell}) + 0.5) / vec2(textureSize({texture}, 0)), 0.0)",
            f"texelFetch({texture}, {cell}, 0)"])
        return self.swizzle(f"clamp({text}, -2.0, 2.0)", 4, wanted.width)

    def mix_lanes(self, wanted: Vector, depth: int) -> str:
        """An operation in which a lane of the result depends on other lanes."""
        other = Vector("float", self.random.randint(2, 4))
        operand = self.vector(other, depth)
        if wanted.width == 1:
            if self.chance(0.7):
                return f"(dot({operand}, {self.vector(other, depth)}) * 0.125)"
            return f"(length({operand}) * 0.5)"
        if wanted.width == other.width == 3:
            return f"(cross({operand}, {self.vector(other, depth)}) * 0.25)"
        if self.chance(0.15):
            product = f"transform.outer * transform.inner * {self.vector(VEC4, depth)}"
            return self.swizzle(f"clamp({product}, -2.0, 2.0)", 4, wanted.width)
        if self.chance(0.5):
            return f"({self.value(Matrix(other.width, wanted), 0)} * {operand} * 0.125)"
        return f"({operand} * {self.value(Matrix(wanted.width, other), 0)} * 0.125)"

    def vector(self, wanted: Vector, depth: int) -> str:
        """`depth` bounds the nesting; below 0 no index is computed either."""
        if wanted.kind == "double":
            return f"{wanted}({self.vector(Vector('float', wanted.width), depth)})"
        choice = self.random.random()
        if depth <= 0 or choice < 0.15:
            return self.literal(wanted) if self.chance(0.12) else self.read(wanted, depth)
        depth -= 1
        if choice < 0.3 and wanted.width > 1:
            split = self.random.randint(1, wanted.width - 1)
            parts = [self.vector(Vector(wanted.kind, width), depth)
                     for width in (split, wanted.width - split)]
            return f"{wanted}({', '.join(parts)})"
        if choice < 0.42:
            other = Vector(wanted.kind, self.random.randint(2, 4))
            return self.swizzle(self.vector(other, depth + 1), other.width, wanted.width)
        if choice < 0.49:
            return (f"({self.condition(depth)} ? {self.vector(wanted, depth)} : "
                    f"{self.vector(wanted, depth)})")
        if choice < 0.58 and wanted.kind == "float":
            return self.mix_lanes(wanted, depth)
        if choice < 0.63 and wanted.kind == "float":
            return self.texel(wanted)

        def operand(key: str) -> str:
            if key == "T":
                return str(wanted)
            return self.vector(Vector(wanted.kind, 1) if key == "s" else wanted, depth)

        forms = FLOAT_FORMS if wanted.kind == "float" else INTEGER_FORMS
        return self.random.choice(forms).format_map(Operands(operand))

    def alike(self, shape: Shape) -> list[Place]:
        """The readable aggregates of this shape."""
        found, pending = [], list(self.readable)
        while pending:
            place = pending.pop()
            pending += place.children()
            if place.shape == shape and place.whole:
                found.append(place)
        return found

    def value(self, shape: Shape, depth: int) -> str:
        if isinstance(shape, Vector):
            return self.vector(shape, depth)
        if (alike := self.alike(shape)) and self.chance(0.6):
            return self.part(alike, depth, 1).text
        if isinstance(shape, Matrix) and depth > 0 and self.chance(0.4):
            inner = Vector("float", self.random.randint(2, 3))
            left = self.value(Matrix(inner.width, shape.element), 0)
            flipped = Matrix(shape.element.width, Vector("float", shape.length))
            return self.random.choice([
                f"({left} * {self.value(Matrix(shape.length, inner), 0)} * 0.125)",
                f"transpose({self.value(flipped, 0)})",
                f"(outerProduct({self.vector(shape.element, 0)}, "
                f"{self.vector(flipped.element, 0)}) * 0.5)"])
        parts = [self.value(child.shape, depth - 1) for child in Place("", shape).children()]
        return f"{shape}({', '.join(parts)})"
