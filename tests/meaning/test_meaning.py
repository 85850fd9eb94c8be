"""The interpreter tells wrong results from right ones, and finds none in the corpus."""
import json
import os
import unittest

from project import BUILD, CORPUS, ScratchTest, attempt, run

MEANING = BUILD / "tests/meaning/meaning"
SAME, FAULT, NOT_JUDGED = 0, 1, 3
PREAMBLE = """#version 460
layout(binding=0) uniform Parameters { ivec4 given; };
layout(binding=1) buffer Store { int marks[4]; };
layout(binding=2) uniform sampler2D picture;
"""
VARYINGS = "layout(location=0) flat {0} ivec2 passed; layout(location=1) {0} float smoothed;"
DECLARATIONS = {"vert": VARYINGS.format("out"),
                "frag": VARYINGS.format("in") + "layout(location=0) out int c;"}


class Comparison(ScratchTest):
    def compile(self, name, stage, body):
        source = self.scratch / f"{name}.{stage}"
        source.write_text(f"{PREAMBLE}{DECLARATIONS[stage]}\nvoid main() {{ {body} }}\n")
        run(os.environ["SPVLINK_GLSLC"], source, "-o", f"{source}.spv")
        return f"{source}.spv"

    def compare(self, before, after):
        """Each is a fragment shader's body, or a vertex and a fragment shader's."""
        modules = []
        for name, bodies in (("before", before), ("after", after)):
            stages = zip(DECLARATIONS, bodies) if isinstance(bodies, tuple) else [("frag", bodies)]
            modules += [self.compile(name, *stage) for stage in stages]
        return attempt(MEANING, "compare", *modules).returncode

    def test_right_rewrites_are_the_same(self):
        for before, after in [
                ("c = 0; for (int i = 0; i < 3; i++) c += given.x;", "c = given.x * 3;"),
                ("int t; if (given.x > 0) t = 5; c = t;", "c = 5;"),
                ("c = bitfieldReverse(given).y;", "c = bitfieldReverse(given.y);"),
                (("passed = given.xy;", "c = passed.y;"), ("passed = given.yy;", "c = passed.x;"))]:
            with self.subTest(before):
                self.assertEqual(self.compare(before, after), SAME)

    def test_wrong_rewrites_are_faults(self):
        for before, after in [
                ("c = given.x > 1 ? 1 : 2;", "c = given.x > 0 ? 1 : 2;"),
                ("c = 5;", "int t; if (given.x > 0) t = 5; c = t;"),
                ("c = 1; if (given.x == 1) discard;", "c = 1;"),
                ("c = bitfieldReverse(given).y;", "c = bitfieldReverse(given.x);"),
                ("c = 1; marks[1] = 2;", "c = 1;"),
                ("c = 1;", "c = 1; atomicAdd(marks[0], 1);"),
                ("c = 1;", "c = 1; while (given.x == 1) {}"),
                ("c = int(texture(picture, vec2(0)).x);", "c = int(texture(picture, vec2(1)).x);"),
                (("passed = given.xy;", "c = passed.y;"), ("passed.x = given.x;", "c = passed.y;")),
                (("smoothed = given.x * gl_VertexIndex;", "c = int(smoothed * smoothed * 4);"),
                 ("smoothed = given.x * gl_VertexIndex; smoothed *= smoothed;",
                  "c = int(smoothed * 4);")),
                (("gl_Position = vec4(1);", "c = 1;"), ("gl_Position = vec4(2);", "c = 1;"))]:
            with self.subTest(before):
                self.assertEqual(self.compare(before, after), FAULT)

    def test_an_original_without_a_meaning_is_not_judged(self):
        for before in ["int t; if (t > 0) c = 1;", "for (;;) {}"]:
            with self.subTest(before):
                self.assertEqual(self.compare(before, "c = 2;"), NOT_JUDGED)


class Corpus(ScratchTest):
    def test_links_and_mutants_keep_their_meaning(self):
        pipelines = json.loads((CORPUS / "manifest.json").read_text())["pipelines"]
        judged = 0
        for seed, pipeline in enumerate(pipelines):
            result = attempt(MEANING, "hunt", seed, 24, self.scratch,
                             *[CORPUS / stage for stage in pipeline["stages"]])
            self.assertIn(result.returncode, (SAME, NOT_JUDGED),
                          f"{pipeline['name']}: {result.stdout}{result.stderr}")
            judged += result.returncode == SAME
        self.assertGreater(judged, len(pipelines) * 3 // 4)


if __name__ == "__main__":
    unittest.main()
