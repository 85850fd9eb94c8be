"""What a correct link may do is not a difference."""
from harness import (CONTROL, DIFFERENT, EVALUATION, GEOMETRY, OFF_SCREEN, PLAIN, SAME, TINT_IN,
                     TINT_OUT, DrawingTest, edited, fragment, main, vertex)

PERSPECTIVE = "vec4(place, 1 + data.x * data.x)"


def with_constant_varying(colour):
    before = {"vert": vertex(TINT_OUT + "layout(location=1) out float k;", "tint = data; k = 3;",
                             PERSPECTIVE),
              "frag": fragment(TINT_IN + "layout(location=1) in float k;", colour=colour)}
    return before, edited(before, "layout(location=1) in float k;", "const float k = 3;")


def with_cancellation(qualifier):
    """`twin` equals `large`. A driver that sees as much drops both, and with them a rounding."""
    varyings = "layout(location=1) flat {0} float large; layout(location=2) flat {0} float twin;"
    return {"vert": vertex(TINT_OUT + varyings.format("out"),
                           "tint = data; large = 1e6 + data.x; twin = 1e6 + data.x;"),
            "frag": fragment(TINT_IN + varyings.format("in"),
                             f"{qualifier} float sum = (tint.x + large) - twin; colour.x = sum;")}


class Agreement(DrawingTest):
    def test_moved_and_narrowed_varyings(self):
        before = edited(PLAIN, "colour = tint;", "colour = tint.wwyy;")
        after = {"vert": vertex("layout(location=3, component=2) out vec2 tint;",
                                "tint = data.wy;"),
                 "frag": fragment("layout(location=3, component=2) in vec2 tint;",
                                  colour="tint.xxyy")}
        self.expect(SAME, before, after, says="^same: exact")

    def test_a_folded_constant(self):
        self.expect(SAME, *with_constant_varying("tint * k"), says="within rounding")

    def test_a_folded_constant_on_the_edge_of_a_step(self):
        self.expect(SAME, *with_constant_varying("tint + floor(k)"), says="left out")

    def test_a_folded_constant_that_seeds_noise(self):
        self.expect(SAME, *with_constant_varying("vec4(tint.rgb, fract(sin(k) * 43758.5))"))

    def test_the_grid_interpolates_noperspective_varyings_to_numbers(self):
        stages = edited(OFF_SCREEN, TINT_IN, "layout(location=0) noperspective in vec4 tint;")
        stages = edited(stages, "colour = tint;", "colour = isnan(tint.x) ? vec4(9) : tint;")
        self.agrees(stages, "isnan(tint.x) ? vec4(9) : ", "", says="^same: exact[^;]*$")

    def test_a_number_for_a_varying_that_arrives_as_nan(self):
        stages = {"vert": vertex(TINT_OUT + "layout(location=1) out float k;",
                                 "tint = data; k = gl_VertexIndex < 9 ? log(-exp(data.x)) : 1;"),
                  "frag": fragment(TINT_IN + "layout(location=1) in float k;",
                                   colour="k > 0.5 ? tint : -tint")}
        self.agrees(stages, "k > 0.5 ? tint : -tint", "tint", says="left out")

    def test_a_value_for_what_was_undefined(self):
        stages = edited(PLAIN, "tint = data;", "tint.xyz = data.xyz;")
        self.agrees(stages, "data.xyz;", "data.xyz; tint.w = 2;", says="left out")

    def test_a_channel_that_is_never_written(self):
        stages = edited(PLAIN, "colour = tint;", "colour.rgb = tint.rgb;")
        self.agrees(stages, "tint.rgb;", "tint.rgb; colour.a = 2;", says="left out")
        self.differs(stages, "tint.rgb;", "tint.rgg; colour.a = 2;", says=r"colour 0\.b")

    def test_the_same_operations_that_the_driver_simplifies_on_one_side(self):
        self.agrees(with_cancellation(""), "- twin", "- large", says="told not to fuse")

    def test_but_not_where_the_original_forbids_that(self):
        before = with_cancellation("precise")
        self.agrees(before, "- twin", "- large", says="^same: exact[^;]*$")
        after = edited(with_cancellation(""), "- twin", "- large")
        self.expect(DIFFERENT, before, after)

    def test_an_index_out_of_range(self):
        stages = {**PLAIN, "frag": fragment(
            TINT_IN + "layout(push_constant) uniform Push { int choice; };",
            "vec4 table[2] = vec4[](tint, tint.wzyx); colour = table[choice * 99999];")}
        self.agrees(stages, "vec4 table", "vec4 spare[9]; spare[choice] = tint; vec4 table")

    def test_an_index_far_past_a_buffer_behind_an_address(self):
        stages = {**PLAIN, "vert": """#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Far { vec4 values[]; };
            layout(push_constant) uniform Push { Far far; };
            """ + vertex(TINT_OUT, "tint = data * far.values[(gl_VertexIndex + 1) * 0x400001];")}
        self.agrees(stages, "tint = data *", "vec4 copy = data; tint = copy *")
        self.differs(stages, "+ 1)", "+ 2)")

    def test_pruned_attributes_and_bindings(self):
        before = {**PLAIN, "vert": vertex(
            TINT_OUT + "layout(location=5) in ivec2 id; layout(binding=2) uniform U { float u; };",
            "tint = data; float unused = u * id.x;")}
        self.expect(SAME, before, PLAIN)

    def test_off_screen_with_each_last_stage(self):
        for more in ({}, {"geom": GEOMETRY}, {"tesc": CONTROL, "tese": EVALUATION}):
            with self.subTest(list(more)):
                self.agrees({**OFF_SCREEN, **more}, "tint = data;", "vec4 v = data; tint = v;")

    def test_an_unread_output_without_a_fragment_stage(self):
        self.agrees({"vert": PLAIN["vert"]}, "tint = data;", "", "--no-fragment")

    def test_bindless_views_of_one_binding(self):
        stages = {"frag": PLAIN["frag"], "vert": """#extension GL_EXT_nonuniform_qualifier : require
            layout(binding=0) buffer Indices { uint items[]; } indices[];
            layout(binding=0) buffer Places { vec4 items[]; } places[];
            layout(location=0) out vec4 tint;
            void main() {
                uint index = indices[1000].items[gl_VertexIndex];
                gl_Position = places[nonuniformEXT(index * 77)].items[gl_VertexIndex] + 900;
                tint = places[1].items[gl_VertexIndex];
            }"""}
        self.agrees(stages, "uint index =", "uint index; index =")
        self.differs(stages, "places[1]", "places[2]")


if __name__ == "__main__":
    main()
