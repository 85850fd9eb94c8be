"""Where drawing proves nothing, the answer is "cannot judge", and it says why."""
from harness import (CANNOT_JUDGE, CONTROL, DIFFERENT, GEOMETRY, MESH, PLAIN, TINT_IN, TINT_OUT,
                     DrawingTest, edited, fragment, main, spvlink, vertex)

# lavapipe ends a loop after 65,535 rounds, so each round has to be costly.
SLOW = {**PLAIN, "frag": fragment(
    TINT_IN + "layout(binding=0) uniform sampler2D image;",
    "for (int i = 0; i < 60000; i++) {" + "colour = texture(image, colour.xy + i);" * 12 + "}")}


class NoVerdict(DrawingTest):
    def cannot_judge(self, stages, *options, says):
        self.expect(CANNOT_JUDGE, stages, stages, "--trials", 4, *options, says=says)

    def test_everything_is_discarded(self):
        self.cannot_judge(edited(PLAIN, "colour = tint;", "discard;"), says="next to nothing")

    def test_stores_do_not_vouch_for_a_blank_picture(self):
        stages = {"vert": vertex(TINT_OUT + "layout(binding=0) buffer B { vec4 log[]; };",
                                 "tint = log[gl_VertexIndex] = data;"),
                  "frag": fragment(TINT_IN, "discard;")}
        self.cannot_judge(stages, says="next to nothing")

    def test_no_position_can_cover_a_pixel(self):
        for position in ("vec4(0)", "vec4(2, 2, 2, 1)"):
            self.cannot_judge(edited(PLAIN, "vec4(place, 1)", position), says="next to nothing")

    def check_switched_off(self, stage, source, stop):
        source = source.replace("void main() {", f"""layout(constant_id=0) const bool ON = true;
            void main() {{ if (!ON) {{ {stop} }}""")
        stages = {stage: source, "frag": PLAIN["frag"]}
        files, linked = self.compile(stages, "before"), self.folder / "linked"
        self.expect(DIFFERENT, stages, edited(stages, "gl_Position =", "gl_PointSize = 1; //"),
                    says="no longer writes Position")
        self.assertEqual(spvlink(*files, "--spec", "0=0", "-o", linked).returncode, 0)
        for value, says in ((0, "cannot judge: .* next to nothing"), (1, "different: depth")):
            result = spvlink("verify", *files, "--against", linked, "--spec", f"0={value}")
            self.assertRegex(result.stdout, says)

    def test_a_geometry_stage_that_emits_nothing_needs_no_position(self):
        self.check_switched_off("geom", GEOMETRY, "return;")

    def test_a_mesh_stage_without_primitives_needs_no_position(self):
        self.check_switched_off("mesh", MESH, "SetMeshOutputsEXT(0, 0); return;")

    def test_the_colour_is_flat(self):
        self.cannot_judge(edited(PLAIN, "colour = tint;", "colour = step(1e9, tint);"),
                          says="one flat colour")

    def test_the_colour_is_not_finite(self):
        self.cannot_judge(edited(PLAIN, "colour = tint;", "colour = exp(tint * tint + 999);"),
                          says="next to nothing")

    def test_the_colour_is_undefined(self):
        before = edited(PLAIN, "tint = data;", "")
        self.expect(CANNOT_JUDGE, before, PLAIN, "--trials", 4, says="undefined")

    def test_part_of_a_pipeline(self):
        self.cannot_judge({"vert": PLAIN["vert"], "tesc": CONTROL}, says="is not whole")
        self.cannot_judge({"frag": fragment(colour="vec4(gl_ClipDistance[0])")}, says="not whole")

    def test_no_such_device(self):
        self.cannot_judge(PLAIN, "--device", "voodoo", says="matches 'voodoo'; found 0: llvmpipe")

    def test_no_driver(self):
        files = self.compile(PLAIN, "before")
        result = spvlink("verify", *files, "--against", files[0].parent,
                         VK_ICD_FILENAMES="/none.json", VK_DRIVER_FILES="/none.json")
        self.assertEqual(result.returncode, CANNOT_JUDGE)
        self.assertIn("no Vulkan", result.stdout)

    def test_a_draw_that_takes_too_long(self):
        self.cannot_judge(SLOW, "--timeout", 1, says="original pipeline keeps the driver busy")

    def test_a_crash_counts_only_against_the_linked_side(self):
        stages = {**PLAIN, "vert": """#extension GL_EXT_buffer_reference_uvec2 : require
            layout(buffer_reference) buffer Far { vec4 value; };
            layout(push_constant) uniform Push { Far far; uvec2 small; };
            """ + vertex(TINT_OUT, "tint = data * far.value;")}
        crashing = edited(stages, "far.value", "Far(uvec2(small.x + 64, 0)).value")
        self.differs(stages, "far.value", "Far(uvec2(small.x + 64, 0)).value",
                     says="linked pipeline crashes the driver")
        self.cannot_judge(crashing, says="original pipeline crashes the driver")


if __name__ == "__main__":
    main()
