"""Pipelines whose varyings follow from each other and from uniforms, or nearly do.

Their numbers have few digits, so that arithmetic seldom rounds, however it is regrouped.
"""
from random import Random

TYPES = {1: "float", 2: "vec2", 3: "vec3", 4: "vec4"}
PREAMBLE = """#version 460
layout(constant_id=0) const bool SWITCH = true;
layout(binding=0) uniform Parameters { mat4 first, second; vec4 scale, list[2]; int choice; };
layout(push_constant) uniform Pushed { vec4 shift; };
"""
UNIFORMS = ["scale", "shift", "list[1]", "list[choice & 1]", "first[2]", "vec4(2, 0.5, -1, 4)"]


class Affine:
    """`sources` has a shader for each stage."""

    def __init__(self, random: Random, route: list[str]) -> None:
        self.random = random
        self.pool: list[str] = []  # of type vec4
        self.sources = []
        inputs = [("", 4), ("", 4)]
        for stage in route:
            usual = random.choice(["", "", "flat", "noperspective", "centroid"])
            outputs = [(random.choice([usual] * 4 + ["", "flat"]), random.randint(1, 4))
                       for _ in range(random.randint(2, 5))]
            if stage == "frag":
                outputs = [("", width) for _, width in inputs]
            self.sources.append(PREAMBLE + self.shader(stage, inputs, outputs))
            inputs = outputs

    def swizzle(self, width: int) -> str:
        if self.random.random() < 0.6:
            return "." + "xyzw"[:width]
        return "." + "".join(self.random.choices("xyzw", k=width))

    def uniform(self) -> str:
        if self.random.random() < 0.3:
            return f"vec4({self.random.choice(['2', '0.5', '1', '-1', '0.25', '0'])})"
        return self.random.choice(UNIFORMS) + self.swizzle(4)

    def term(self) -> str:
        u, w = self.uniform(), self.uniform()
        a, b = (self.random.choice(self.pool[-3:] * 3 + [u]) for _ in range(2))
        linear = [f"{a} + {u}", f"{a} - {u}", f"{u} - {a}", f"{a} * {u}", f"{u}.x * {a}", f"-{a}",
                  f"{a} / 4.0", f"fma({a}, {u}, {w})", f"mix({a}, {u}, {w})", f"mix({u}, {w}, {a})",
                  a + self.swizzle(4), f"{u} * {w}"]
        others = [f"{a} * {b}", f"{a} + {b}", f"abs({a})", f"max({a}, {u})", f"floor({a})",
                  f"first * second * {a}", f"{a} * (first * second)", f"(first * {u}.y) * {a}",
                  f"vec4(mat3(first) * mat3(second) * {a}.xyz, 1)", f"vec4(dot({a}, {u}))",
                  f"transpose(second) * first * {a}", f"SWITCH ? {a} : {u}",
                  f"{a}.x > 0.5 ? {b} : {u}", f"vec4({a}.xy, {b}.zw)", f"mix({a}, {u}, {a})"]
        return self.random.choice(linear if self.random.random() < 0.75 else others)

    def outputs(self, outputs: list[tuple[str, int]], stage: str) -> list[str]:
        lines = []
        for i, (_, width) in enumerate(outputs):
            for _ in range(self.random.choice([0, 1, 1, 2])):
                lines.append(f"vec4 t{len(self.pool)} = {self.term()};")
                self.pool.append(f"t{len(self.pool)}")
            lines.append(f"out{i} = {self.random.choice(self.pool[-2:])}{self.swizzle(width)};")
            if self.random.random() < 0.08:
                condition = self.random.choice(["choice > 0", f"{self.pool[0]}.x > 0.5"])
                lines.append(f"if ({condition}) out{i} = ({self.term()}){self.swizzle(width)};")
        return lines + [f"gl_Position = {self.term()};"] * (stage != "frag")

    def shader(self, stage: str, inputs: list[tuple[str, int]],
               outputs: list[tuple[str, int]]) -> str:
        size = "[]" * (stage == "geom")
        lines = [f"layout(location={i}) {way} in {TYPES[width]} in{i}{size};"
                 for i, (way, width) in enumerate(inputs)]
        lines += [f"layout(location={i}) {way} out {TYPES[width]} out{i};"
                  for i, (way, width) in enumerate(outputs)]
        if stage == "frag":
            body = [f"out{i} = in{i};" for i in range(len(inputs))]
        elif stage == "vert":
            self.pool = ["in1", "in0"]
            body = self.outputs(outputs, stage)
        else:
            lines.append("layout(triangles) in; layout(triangle_strip, max_vertices=3) out;")
            body = []
            for opening in self.random.choice([["for (int v = 0; v < 3; v++) {"],
                                               [f"{{ const int v = {v};" for v in range(3)]]):
                self.pool = [f"vec4(in{i}[v]{', 1' * (4 - width)})"
                             for i, (_, width) in enumerate(inputs)]
                body += [opening, *self.outputs(outputs, stage), "EmitVertex(); }"]
        return "\n".join([*lines, "void main() {", *body, "}", ""])
