"""Each kind of result is watched: one small change to a pipeline makes it "different"."""
from harness import (CONTROL, DIFFERENT, EVALUATION, GEOMETRY, MESH, OFF_SCREEN, PLAIN, TINT_IN,
                     TINT_OUT, DrawingTest, edited, fragment, main, vertex)

STORAGE = "layout(binding=3) buffer Log { float values[]; };"


def with_fragment(*arguments, **keywords):
    return {**PLAIN, "frag": fragment(*arguments, **keywords)}


def with_vertex(declarations, body):
    return {**PLAIN, "vert": vertex(TINT_OUT + declarations, "tint = data;" + body)}


class Varyings(DrawingTest):
    def test_one_zeroed_component(self):
        self.differs(PLAIN, "tint = data;", "tint = vec4(data.xyz, 0);", says=r"colour 0\.a at")

    def test_a_change_of_one_percent(self):
        self.differs(PLAIN, "tint = data;", "tint = data * 1.01;")

    def test_interpolation(self):
        stages = edited(PLAIN, "vec4(place, 1)", "vec4(place, 1 + data.x * data.x)")
        for qualifier in ("flat", "noperspective", "centroid", "sample"):
            with self.subTest(qualifier):
                self.differs(stages, "in vec4 tint", qualifier + " in vec4 tint")

    def test_an_input_left_without_its_output(self):
        self.differs(PLAIN, TINT_OUT, "layout(location=1) out vec4 tint;",
                     says="no vert output that matches the frag input at location 0")

    def test_outputs_at_an_open_end(self):
        self.differs({"vert": PLAIN["vert"]}, "tint = data;", "tint = data.xyzz;",
                     says=r"output 0\.w of vertex")

    def test_a_kept_output(self):
        stages = with_vertex("layout(location=2) out ivec2 spare;", "spare = ivec2(data * 9);")
        self.differs(stages, "data * 9", "data", "--keep", "vert:2", says=r"output 2\.")

    def test_beside_an_undefined_value(self):
        stages = edited(PLAIN, "tint = data;", "tint.xyz = data.xyz;")
        self.differs(stages, "tint.xyz = data.xyz;", "tint = vec4(data.xy, 0, 7);",
                     says=r"colour 0\.b")

    def test_a_varying_that_seeds_noise(self):
        for qualifier in ("", "flat "):
            stages = with_fragment(qualifier + TINT_IN, colour="vec4(fract(sin(tint.x) * 43758.5))")
            self.differs(stages, "tint = data;", "tint = data.yyzw;")

    def test_beside_a_value_on_the_edge_of_a_step(self):
        stages = {"vert": vertex(TINT_OUT + "layout(location=1) out float k;",
                                 "tint = data; k = 3;"),
                  "frag": fragment(TINT_IN + "layout(location=1) in float k;",
                                   colour="tint + floor(k)")}
        self.differs(stages, "tint = data;", "tint = vec4(data.xyz, 0);")


class Stages(DrawingTest):
    def test_tessellation_level(self):
        stages = {**PLAIN, "tesc": CONTROL, "tese": EVALUATION}
        self.differs(stages, "Inner[0] = 3", "Inner[0] = 2")

    def test_geometry(self):
        self.differs({**PLAIN, "geom": GEOMETRY}, "corner[i]", "corner[0]")

    def test_task_payload(self):
        payload = "taskPayloadSharedEXT float shade;"
        stages = {"task": "#extension GL_EXT_mesh_shader : require\n" + payload + """
                      void main() { shade = 0.5; EmitMeshTasksEXT(1, 1, 1); }""",
                  "mesh": MESH.replace("void", payload + "void").replace("(i)", "(i * shade)"),
                  "frag": PLAIN["frag"]}
        self.differs(stages, "shade = 0.5", "shade = 0.4")


class StandIns(DrawingTest):
    def test_a_fragment_stage_alone(self):
        stages = {"frag": fragment("""layout(location=0) in Block { vec2 a[2]; flat int b; };
            layout(location=4, component=1) in vec2 c; layout(location=5) in mat2 d;""",
                                   colour="vec4(a[1].x, b, c.y, d[1].x)")}
        for old, new in (("a[1]", "a[0]"), (" b, ", " 0, "), ("c.y", "c.x"), ("d[1]", "d[0]")):
            self.differs(stages, old, new, says="colour 0")
        self.agrees(stages, "colour = ", "vec4 v = colour = ", target="vulkan1.0")
        self.differs(stages, "location=4", "location=7", says="matches the frag input")

    def test_later_stages_without_a_vertex_stage(self):
        self.differs({"geom": GEOMETRY}, "corner[i]", "corner[0]", says="output 0")
        stages = {"tesc": CONTROL, "tese": EVALUATION, "frag": PLAIN["frag"]}
        self.differs(stages, "below[gl_InvocationID]", "below[0]", says="colour 0")

    def test_a_pipeline_without_a_position(self):
        stages = edited(PLAIN, "gl_Position = vec4(place, 1);", "")
        self.differs(stages, "tint = data;", "tint = data.xyzz;", says=r"colour 0\.a")
        self.agrees(stages, "tint = data;", "vec4 v = data; tint = v;")


class Capabilities(DrawingTest):
    def test_float_controls2(self):
        stages = {**PLAIN, "frag": """#extension GL_EXT_spirv_intrinsics : require
            spirv_execution_mode(extensions=["SPV_KHR_float_controls2"], capabilities=[6029], 7);
            """ + PLAIN["frag"]}
        self.differs(stages, "tint = data;", "tint = data.yxzw;", "--no-validate")
        self.agrees(stages, "tint = data;", "vec4 v = data; tint = v;", "--no-validate")


class FixedFunction(DrawingTest):
    def test_depth_without_a_fragment_stage(self):
        self.differs({"vert": vertex()}, "vec4(place, 1)", "vec4(place.xy, place.z * 0.9, 1)",
                     "--no-fragment", says="depth at")

    def test_a_lost_position(self):
        self.differs(PLAIN, "gl_Position = vec4(place, 1);", "", says="no longer writes Position")

    def test_discard(self):
        self.differs(with_fragment(TINT_IN, "if (tint.x < 0.3) discard;"), "discard;", ";")

    def test_clip_distance(self):
        self.differs(with_vertex("", "gl_ClipDistance[0] = data.x - 0.4;"), "- 0.4", "- 0.3")

    def test_point_size_unless_triangles_are_promised(self):
        stages = with_vertex("", "gl_PointSize = 6;")
        self.differs(stages, "= 6", "= 3")
        self.differs(stages, "= 6", "= 3", "--topology", "points")
        self.agrees(stages, "gl_PointSize = 6;", "", "--topology", "triangles")

    def test_layer_and_viewport(self):
        for builtin in ("gl_Layer", "gl_ViewportIndex"):
            with self.subTest(builtin):
                stages = edited({**PLAIN, "geom": GEOMETRY}, "Emit", builtin + " = 2; Emit")
                self.differs(stages, " = 2;", " = 1;")

    def test_stencil_reference(self):
        stages = with_fragment(TINT_IN, "gl_FragStencilRefARB = 5;")
        stages["frag"] = "#extension GL_ARB_shader_stencil_export : require\n" + stages["frag"]
        self.differs(stages, "= 5", "= 6", says="stencil")

    def test_transform_feedback(self):
        stages = with_vertex("layout(location=1, xfb_buffer=1, xfb_offset=4) out vec2 saved;",
                             "saved = data.zw;")
        self.differs(stages, "data.zw", "data.zz", says="transform feedback buffer 1")


class Resources(DrawingTest):
    def test_storage_buffer(self):
        stages = with_vertex(STORAGE, "values[gl_VertexIndex] = data.y;")
        self.differs(stages, "= data.y", "= data.z", says="set 0 binding 3")

    def test_storage_image(self):
        stages = with_fragment(TINT_IN + "layout(set=2, binding=1, rgba8) uniform image2D image;",
                               "imageStore(image, ivec2(gl_FragCoord), tint);")
        self.differs(stages, "), tint)", "), tint.yxzw)", says="set 2 binding 1")

    def test_texture_level(self):
        stages = with_fragment(TINT_IN + "layout(binding=0) uniform sampler2DArray image;",
                               colour="textureLod(image, tint.xyz, 1)")
        self.differs(stages, "xyz, 1)", "xyz, 0)")

    def test_a_moved_binding(self):
        stages = with_fragment(TINT_IN + STORAGE, colour="tint * values[1]")
        self.differs(stages, "binding=3", "binding=4", says="set 0 binding 4")

    def test_a_value_behind_packed_halves(self):
        stages = with_fragment(TINT_IN + "layout(binding=0) uniform Material { uint halves; };",
                               "if (unpackHalf2x16(halves).y < 0.05) discard;")
        self.differs(stages, "tint = data;", "tint = data.yxzw;")

    def test_a_specialization_constant_that_is_not_fixed(self):
        stages = with_fragment(TINT_IN + "layout(constant_id=4) const bool dim = false;",
                               "if (dim) colour *= 0.5;")
        self.differs(stages, "0.5", "1")
        self.agrees(stages, "0.5", "1", "--spec", "4=false")
        self.agrees(stages, "0.5", "1", "--fix-spec-defaults")
        self.differs(stages, "0.5", "1", "--spec", "frag:4=true")


class OffScreen(DrawingTest):
    """The grid takes the place of positions that cover no pixel."""

    def test_a_varying(self):
        for target in ("vulkan1.0", "vulkan1.2"):
            self.differs(OFF_SCREEN, "tint = data;", "tint = data.xyzz;", says="colour 0",
                         target=target)

    def test_the_position_of_each_last_stage(self):
        self.differs(OFF_SCREEN, "+ 900", "+ 901", says="Position")
        self.differs({**OFF_SCREEN, "geom": GEOMETRY}, "gl_in[i]", "gl_in[0]", says="Position")
        self.differs({**OFF_SCREEN, "tesc": CONTROL, "tese": EVALUATION}, "* gl_TessCoord;",
                     "* gl_TessCoord.zxy;", says="Position")

    def test_a_distance_that_clips_everything(self):
        stages = with_vertex("", "gl_ClipDistance[0] = -100 - data.x;")
        self.differs(stages, "- data.x", "- data.y", says=r"ClipDistance\[0\]")

    def test_a_blank_original_against_a_picture(self):
        self.expect(DIFFERENT, with_fragment(TINT_IN, "discard;"), PLAIN)


class ColourTargets(DrawingTest):
    def changes_alpha(self, check, *options):
        check(PLAIN, "colour = tint;", "colour = vec4(tint.rgb, 0.9);", *options)

    def test_write_masks(self):
        self.changes_alpha(self.differs, "--color-targets", "rgba")
        self.changes_alpha(self.agrees, "--color-targets", "rgb")

    def test_blending_reads_alpha(self):
        self.changes_alpha(self.differs, "--color-targets", "r+blend")

    def test_alpha_to_coverage(self):
        self.changes_alpha(self.agrees, "--color-targets", "none")
        for targets in ("rgb", "none"):
            self.changes_alpha(self.differs, "--color-targets", targets, "--alpha-to-coverage")

    def test_an_absent_attachment(self):
        stages = with_fragment(TINT_IN + "layout(location=1) out ivec2 extra;",
                               "extra = ivec2(tint * 99);")
        self.differs(stages, "* 99", "* 98", says="colour 1")
        self.agrees(stages, "* 99", "* 98", "--color-targets", "rgba")

    def test_the_second_source(self):
        stages = with_fragment(TINT_IN + "layout(location=0, index=1) out vec4 weight;",
                               "weight = tint.wzyx;")
        self.differs(stages, "wzyx", "wzyy")
        self.differs(stages, "wzyx", "wzyy", "--color-targets", "rgb+blend")
        self.agrees(stages, "wzyx", "wzyy", "--color-targets", "rgba")


if __name__ == "__main__":
    main()
