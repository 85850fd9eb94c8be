"""A random shader of each stage, between given boundaries.

Positions form a grid of small triangles, moved only by exact steps, so that coverage does not hang
on rounding.
"""
import re
from dataclasses import replace
from random import Random

from boundaries import Boundary, Varying
from expressions import LANES, convert
from shapes import FLOAT, INT, UINT, VEC4, Place, Shapes, Struct, Vector
from statements import Context, Statements

STAGES = ["vert", "tesc", "tese", "geom", "task", "mesh", "frag", "comp"]
PREAMBLE = """#version 460
{extensions}
layout(constant_id=0) const bool SWITCH = true;
layout(constant_id=1) const int COUNT = 2;
layout(binding=0) uniform Parameters {{ vec4 reals; ivec4 integers; }} parameters;
layout(binding=1) uniform sampler2D image;
layout(binding=2) uniform sampler2D images[2];
layout(binding=3) uniform texture2D texels;
layout(binding=4) uniform sampler filtering;
layout(binding={binding}, std430) buffer Store {{ uint own[128]; uint common_[64]; }} store;"""
# Declared only where it is used, so that a consumer may have to gain it.
TRANSFORM = "layout(binding=5) uniform Extra { mat4 outer, inner; vec4 scale, bias; } transform;"
SIGNED_ZERO_MODE = ('spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], '
                    'capabilities = [4466], 4461, 32);')
# Each extension, and what shows that a shader needs it.
EXTENSIONS = {"GL_EXT_mesh_shader": r"Mesh\w*EXT|perprimitiveEXT",
              "GL_EXT_shader_explicit_arithmetic_types_float16": "float16_t|f16vec",
              "GL_EXT_spirv_intrinsics": "spirv_"}
GRID = """vec4 grid(uint vertex) {
  uint cell = vertex / 3u % 36u, corner = vertex % 3u;
  vec2 at = vec2(cell % 6u, cell / 6u) * 0.3125 + vec2(corner & 1u, corner >> 1) * 0.28125 - 0.9375;
  return vec4(at, 0.5, 1.0) * float(1u << corner);
}"""


class Shader(Statements):
    """`text` is the shader. `payload` is what a task stage hands to its mesh stage."""

    def __init__(self, shapes: Shapes, stage: str, inputs: Boundary | None,
                 outputs: Boundary | None, payload: Struct | None = None) -> None:
        super().__init__(shapes, stage)
        self.inputs, self.outputs, self.payload = inputs, outputs, payload
        self.declared: list[Varying] = []
        self.input_places: list[Place] = []
        self.readable = [Place("clamp(parameters.reals, -2.0, 2.0)", VEC4),
                         Place("parameters.integers", Vector("int", 4))]
        self.declare_interface()
        getattr(self, stage)()
        body = "\n".join([*[SIGNED_ZERO_MODE] * self.keeps_signed_zeros, *self.lines, ""])
        extensions = [f"#extension {name} : require" for name, sign in EXTENSIONS.items()
                      if re.search(sign, body)]
        preamble = PREAMBLE.format(extensions="\n".join(extensions),
                                   binding=6 + STAGES.index(stage))
        self.text = "\n".join([preamble, *[TRANSFORM] * ("transform." in body),
                               *shapes.declarations(), body])

    def declare_interface(self) -> None:
        for varying in self.inputs.varyings if self.inputs else []:
            if self.chance(0.12):
                continue
            arrayed = self.stage != "frag" and not varying.rate
            declared = varying.shortened(self.random) if self.chance(0.15) else varying
            place = declared.place("in", "[#]" * arrayed).widened()
            self.emit(declared.declaration("in", arrayed))
            self.declared.append(declared)
            if self.chance(0.85):
                self.input_places.append(place)
            if isinstance(place.shape, Vector) and declared is not varying:
                lane = f"{place.text}[uint(parameters.integers.w) % {place.shape.width}u]"
                self.input_places.append(Place(lane, Vector(place.shape.kind, 1)))
        if self.inputs and self.inputs.carries_clip_distance and self.stage != "frag":
            self.input_places.append(Place("(gl_in[#].gl_ClipDistance[0] * 0.25)", FLOAT))
        self.readable += self.input_places * 3
        for varying in self.outputs.varyings if self.outputs else []:
            arrayed = self.stage == "mesh" or (self.stage == "tesc" and not varying.rate)
            self.emit(varying.declaration("out", arrayed))

    def helpers(self) -> list[str]:
        """Declares private variables and functions; returns the lines that start main."""
        start = []
        for _ in range(self.random.randint(0, 2)):
            place = Place(self.name("g"), self.shapes.any(3))
            self.emit(f"{place.shape} {place.text};")
            start.append(f"{place.text} = {self.value(place.shape, 1)};")
            self.own(place)
        for _ in range(self.random.randint(0, 2)):
            self.function()
        return start

    def compute(self, may_return: bool = False) -> None:
        self.block(Context(may_return=may_return), self.random.randint(1, 3))

    def begin(self, start: list[str]) -> None:
        self.emit(*start)
        self.local(Context())
        if self.chance(0.2):
            self.declare(VEC4, self.texel(VEC4))
        self.compute()

    def output_places(self, index: str = "", rate: str = "") -> list[Place]:
        assert self.outputs
        return [varying.place("out", index) for varying in self.outputs.varyings
                if varying.rate == rate]

    def write_half(self, text: str, shape: Vector) -> None:
        """Exact in 16 bits, where a step of rounding would be large."""
        wide = Vector("float", shape.width)
        value = convert(self.vector(Vector("int", shape.width), 1), "int", wide)
        self.emit(f"{text} = {shape}({value if self.chance(0.8) else self.literal(wide)});")

    def movable(self, shape: Vector, plan: Random, base: str) -> str:
        """`base` itself, or what a consumer could compute from it and from uniforms."""
        scale, bias = plan.choice([("transform.scale", "transform.bias"),
                                   ("parameters.reals.wzyx", "parameters.reals")])
        lanes = LANES[:shape.width]
        base, scale, bias = (f"{base}.{lanes}", f"sin({scale}.{lanes})", f"cos({bias}.{lanes})")
        return plan.choice([base, base, scale, f"{scale} * {bias}", f"{base} * {scale} + {bias}",
                            f"{base} * 0.5 + 0.25"])

    def write_leaf(self, text: str, shape: Vector, plan: Random, shared: list[str]) -> None:
        """Each lane is computed, a constant, or a copy of a value that other lanes hold too."""
        def planned_lane(role: str) -> str:
            if role == "constant":
                return f"{shape.kind}({plan.randrange(4) / 2})"
            if role == "copy":
                return convert(plan.choice(shared), "float", Vector(shape.kind, 1))
            return self.vector(Vector(shape.kind, 1), 0)

        role = plan.choices(["computed", "constant", "copy", "mixed"], [6, 1, 1, 2])[0]
        if role == "computed":
            self.emit(f"{text} = {self.vector(shape, self.random.randint(0, 2))};")
            return
        roles = ["computed", "constant", "copy"]
        lanes = [planned_lane(plan.choice(roles) if role == "mixed" else role)
                 for _ in range(shape.width)]
        if shape.width > 1 and self.chance(0.3):
            self.emit(*[f"{text}.{name} = {lane};" for name, lane in zip(LANES, lanes)])
        else:
            self.emit(f"{text} = {shape}({', '.join(lanes)});")

    def write(self, places: list[Place], read_back: bool = True) -> None:
        """Writes every lane of the places; some may then be read, or written again."""
        assert self.outputs
        shared = [self.declare(FLOAT, self.vector(FLOAT, 1)).text for _ in range(2)]
        base = self.declare(VEC4, self.vector(VEC4, 1)).text
        for place in places:
            seed = self.outputs.plan_seed if self.chance(0.85) else self.random.getrandbits(32)
            plan = Random(f"{seed}{place.text.partition('[')[0]}")
            shape = place.shape
            if isinstance(shape, Vector) and place.is_half():
                self.write_half(place.text, shape)
            elif isinstance(shape, Vector) and shape.kind == "float" and plan.random() < 0.4:
                self.emit(f"{place.text} = {self.movable(shape, plan, base)};")
            elif place.whole and plan.random() < 0.2:
                self.emit(f"{place.text} = {self.value(place.shape, 1)};")
            else:
                for text, leaf in place.leaves():
                    self.write_leaf(text, leaf, plan, shared)
            if read_back and self.chance(0.3):
                self.readable.append(place.widened())
            if read_back and self.chance(0.3) and not place.is_half():
                self.writable.append(place)

    def write_builtins(self, prefix: str, position: str) -> None:
        assert self.outputs
        if self.chance(0.4):
            nudge = f"vec2({self.vector(Vector('int', 2), 0)} & 1) * 0.015625"
            position += f" + vec4({nudge}, {self.vector(FLOAT, 0)} * 0.03125, 0.0)"
        self.emit(f"{prefix}gl_Position = {position};")
        if self.outputs.carries_clip_distance:
            self.emit(f"{prefix}gl_ClipDistance[0] = float(({self.vector(INT, 0)} + 3) & 7) - 0.5;")

    def vert(self) -> None:
        for i in range(self.random.randint(1, 4)):
            shape = self.shapes.vector()
            self.emit(f"layout(location={i}) in {shape} a{i};")
            text = f"clamp(a{i}, -2.0, 2.0)" if shape.kind == "float" else f"a{i}"
            self.readable += [Place(text, shape)] * 2
        self.readable.append(Place("gl_VertexIndex", INT))
        self.emit(GRID, "invariant gl_Position;" * self.chance(0.2))
        start = self.helpers()
        with self.scope("void main()"):
            self.begin(start)
            self.compute()
            self.write(self.output_places())
            self.write_builtins("", "grid(uint(gl_VertexIndex))")
            if self.chance(0.3):
                self.emit(f"gl_PointSize = 3.0 + {self.vector(FLOAT, 0)};")
            self.compute(may_return=True)

    def tesc(self) -> None:
        """Outputs written before the barrier are only read after it, by any invocation."""
        self.emit("layout(vertices=3) out;")
        self.readable += [Place("gl_InvocationID", INT), Place("gl_PrimitiveID", INT)]
        start = self.helpers()
        own = "[gl_InvocationID]"
        places, patches = self.output_places(own), self.output_places(rate="patch ")
        early = self.random.sample(places, self.random.randint(0, len(places)))
        with self.scope("void main()"):
            self.begin(start)
            with self.scope():
                self.write(early)
            with self.scope("if (gl_InvocationID == 0)"):
                self.write(patches)
                self.emit(*[f"gl_TessLevel{level} = float(1 + ({self.vector(INT, -1)} & 1));"
                            for level in ("Outer[0]", "Outer[1]", "Outer[2]", "Inner[0]")])
                if self.chance(0.3):
                    self.emit(f"gl_TessLevelInner[1] = {self.vector(FLOAT, 0)};")
            if self.chance(0.6):
                self.emit("barrier();")
                self.readable += [replace(place, text=place.text.replace(own, "[#]")).widened()
                                  for place in early + patches] * 2
            self.write([place for place in places if place not in early])
            self.write_builtins(f"gl_out{own}.", f"gl_in{own}.gl_Position")
            self.compute(may_return=True)

    def tese(self) -> None:
        self.emit("layout(triangles, equal_spacing, ccw) in;")
        self.readable.append(Place("gl_TessCoord", Vector("float", 3)))
        if self.chance(0.2):
            self.readable.append(Place("gl_TessLevelOuter[1]", FLOAT))
        start = self.helpers()
        with self.scope("void main()"):
            self.begin(start)
            self.write(self.output_places())
            self.write_builtins("", " + ".join(f"gl_in[{i}].gl_Position * gl_TessCoord[{i}]"
                                               for i in range(3)))
            self.compute(may_return=True)

    def geometry_vertex(self, opening: str, vertex: str) -> None:
        with self.scope(opening):
            self.readable += [Place(place.text.replace("#", vertex), place.shape, place.whole)
                              for place in self.input_places]
            self.write(self.output_places())
            self.write_builtins("", f"gl_in[{vertex}].gl_Position")
            self.block(Context(1), 1)
            self.emit("EmitVertex();")

    def geom(self) -> None:
        self.emit("layout(triangles) in;", "layout(triangle_strip, max_vertices=3) out;")
        start = self.helpers()
        with self.scope("void main()"):
            self.begin(start)
            looped = self.random.choice([2, 3, 3])
            self.geometry_vertex(f"for (int v = 0; v < {looped}; v++)", "v")
            if looped == 2:
                self.geometry_vertex("", "2")
            self.emit("EndPrimitive();")
            self.writable += [place for place in self.output_places() if not place.is_half()]
            self.assignment(Context())

    def declare_payload(self) -> Place:
        assert self.payload
        self.emit(f"taskPayloadSharedEXT {self.payload} payload;")
        return Place("payload", self.payload)

    def task(self) -> None:
        self.emit("layout(local_size_x=1) in;")
        payload = self.declare_payload()
        self.readable.append(Place("gl_WorkGroupID.x", UINT))
        start = self.helpers()
        with self.scope("void main()"):
            self.begin(start)
            for text, shape in payload.leaves():
                self.emit(f"{text} = {self.vector(shape, 1)};")
            self.own(payload)
            self.compute()
            self.emit(f"EmitMeshTasksEXT(3u + ({self.vector(UINT, 0)} & 3u), 1u, 1u);")

    def mesh(self) -> None:
        self.emit("layout(local_size_x=12) in;", "shared vec4 exchange[12];", GRID,
                  "layout(triangles, max_vertices=12, max_primitives=4) out;")
        if self.payload:
            self.readable += [self.declare_payload()] * 4
        own = "gl_LocalInvocationIndex"
        self.readable += [Place(own, UINT),
                          Place(f"sin(vec2({own}) * vec2(0.7, 1.9))", Vector("float", 2))]
        start = self.helpers()
        with self.scope("void main()"):
            self.emit("SetMeshOutputsEXT(12, 4);")
            self.begin(start)
            if self.chance(0.5):
                self.emit(f"exchange[{own}] = {self.vector(VEC4, 1)};", "barrier();")
                self.readable += [Place(f"exchange[11u - {own}]", VEC4)] * 3
            self.write(self.output_places(f"[{own}]"), read_back=False)
            self.write_builtins(f"gl_MeshVerticesEXT[{own}].",
                                f"grid(gl_WorkGroupID.x * 12u + {own})")
            with self.scope(f"if ({own} < 4u)"):
                self.emit(f"gl_PrimitiveTriangleIndicesEXT[{own}] = uvec3(0, 1, 2) + 3u * {own};")
                self.write(self.output_places(f"[{own}]", "perprimitiveEXT "), read_back=False)

    def comp(self) -> None:
        """Each round stores to workgroup memory and reads a neighbour's value, between barriers."""
        self.emit("layout(local_size_x=8) in;", "shared vec4 exchange[8], unread[8];",
                  "layout(binding=14, std430) buffer Results { vec4 results[64]; };")
        own = "gl_LocalInvocationIndex"
        self.readable += [Place(own, UINT),
                          Place(f"sin(vec2({own}) * vec2(0.7, 1.9))", Vector("float", 2))]
        start = self.helpers()
        with self.scope("void main()"):
            self.begin(start)
            for _ in range(self.random.randint(0, 3)):
                self.emit(f"{self.random.choice(['exchange', 'unread'])}[{own}] = vec4(0.5);",
                          f"exchange[{own}] = {self.vector(VEC4, 1)};", "barrier();")
                self.declare(VEC4, f"exchange[{own} ^ {self.random.randint(0, 7)}u]")
                self.emit("barrier();")
                self.compute()
            terms = [self.read(VEC4, 0, [place]) for place in self.writable if self.chance(0.7)]
            total = " + ".join([*terms, self.vector(VEC4, 1)])
            with self.scope("if (gl_WorkGroupID == uvec3(0))"):
                self.emit(f"results[{own}] = {total} + (SWITCH ? 6.0 : 7.0) + float(COUNT & 7);")
            self.compute(may_return=True)

    def sample_shaded(self) -> list[Place]:
        """A dead `sample` input may or may not cause sample shading, so one is always made live."""
        for varying in self.declared:
            place = varying.place("in", "")
            if varying.interpolation == "sample ":
                return [place]
            for member, child in zip(varying.members, place.children()):
                if "sample " in member:
                    return [child]
        return []

    def frag(self) -> None:
        targets = self.random.randint(1, 2)
        self.emit(*[f"layout(location={i}) out vec4 color{i};" for i in range(targets)])
        self.readable.append(Place("(gl_FragCoord.xy * 0.015625)", Vector("float", 2)))
        start = self.helpers()
        with self.scope("void main()"):
            for varying in self.declared:
                if isinstance(varying.shape, Vector) and not varying.interpolation + varying.rate:
                    if self.chance(0.1):
                        # At any other offset, Mesa 22's lavapipe changes even a constant.
                        form = self.random.choice(["interpolateAtOffset({}, vec2(0.0))",
                                                   "interpolateAtCentroid({})", "dFdxFine({})"])
                        self.declare(varying.shape, form.format(f"in_{varying.name}"))
            self.begin(start)
            self.compute()
            for i in range(targets):
                places = [place for place in self.input_places + self.writable if self.chance(0.5)]
                terms = [self.read(VEC4, 0, [place]) for place in places + self.sample_shaded()]
                terms.append(self.vector(VEC4, 1))
                total = " + ".join(f"{term} * {0.125 + n / 64}" for n, term in enumerate(terms))
                self.emit(f"color{i} = {total} + (SWITCH ? 6.0 : 7.0) + float(COUNT & 7);")
            self.compute(may_return=True)
            self.emit(f"color0 += {self.vector(VEC4, 1)} * 0.5;")
            if self.chance(0.1):
                self.emit(f"color0.x += {self.read(FLOAT, 0)} * color0.y * 0.125;")
