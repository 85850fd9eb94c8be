"""--portable, judged by translating with SPIRV-Cross and linking what comes out."""
import re
import unittest
from pathlib import Path

from command import CommandTest, code, pipeline
from project import attempt, run

HEAD = "#version 450\n#define L(n) layout(location=n)\n"
SHADERS = {
    "a.vert": """layout(binding=0) uniform Camera { mat4 m; } camera; L(0) in vec4 p;
        L(0) out vec4 first; L(1) out vec4 second; L(2) flat out ivec4 third; L(3) out vec4 fourth;
        void main() { gl_Position = camera.m * p; first = sinh(p); second = cosh(p);
                      third = ivec4(p); fourth = tanh(p); }""",
    "b.vert": """L(0) in vec4 p; L(3) out vec4 other;
        void main() { gl_Position = p; other = exp(p); }""",
    "all.frag": """layout(binding=1) uniform Light { vec4 tint; } light;
        L(0) in vec4 one; L(1) flat in vec4 two; L(2) flat in ivec4 three; L(3) in vec4 four;
        L(0) out vec4 color; void main() { color = one * two + three + four * light.tint; }""",
    "last.frag": "L(3) in vec2 late; L(0) out vec2 color; void main() { color = late; }",
    "coord.frag": """L(0) in vec4 first; L(0) out vec4 color;
        void main() { color = first * gl_FragCoord; }""",
}
PAIRS = [("a", "all"), ("a", "last"), ("a", "coord"), ("b", "last")]


def signature(module, struct):
    hlsl = run("spirv-cross", "--hlsl", "--shader-model", 50, module)
    body = re.search(rf"struct SPIRV_Cross_{struct}\s*{{(.*?)}}", hlsl, re.S)[1]
    return re.findall(r"(\w+) \w+ : (\w+);", body)


def fits_by_position(vertex, fragment):
    inputs = signature(fragment, "Input")
    return signature(vertex, "Output")[:len(inputs)] == inputs


def fits_by_name(vertex, fragment):
    """The declarations have to be alike, and glslang has to link the two programs."""
    declared = []
    for module, path, word in ((vertex, "es.vert", "out"), (fragment, "es.frag", "in")):
        run("spirv-cross", "--es", "--version", 300, module, "--output", path)
        declared.append(set(re.findall(rf"^(flat )?{word} (?:\w+p )?(\w+ \w+);",
                                       Path(path).read_text(), re.M)))
    linked = attempt("glslangValidator", "-l", "es.vert", "es.frag")
    return bool(declared[1]) and declared[1] <= declared[0] and not linked.returncode


class Portable(CommandTest):
    def compile(self, shaders):
        for name, source in shaders.items():
            Path(name).write_text(HEAD + source)
            run("glslangValidator", "-V", name, "-o", name + ".spv")

    def pairs(self, *options):
        self.spvlink("build", "m.json", "-o", "out", *options)
        return list(self.built().values())

    def setUp(self):
        super().setUp()
        self.compile(SHADERS)
        self.manifest(*(pipeline(f"{a}-{b}", f"{a}.vert.spv", f"{b}.frag.spv") for a, b in PAIRS))

    def test_without_the_flag_neither_holds(self):
        pairs = self.pairs("--strip-debug")
        self.assertFalse(all(fits_by_position(*pair) for pair in pairs))
        self.assertFalse(all(fits_by_name(*pair) for pair in pairs))

    def test_both_hold_in_every_tier(self):
        for tier in ([], ["-O"], ["-Os"], ["-O", "--sharing", "split"]):
            for stripping in ([], ["--strip-debug"]):
                for pair in self.pairs("--portable", *tier, *stripping):
                    with self.subTest(tier=tier, stripping=stripping, pair=pair):
                        self.assertTrue(fits_by_position(*pair))
                        self.assertTrue(fits_by_name(*pair))
                        if stripping:
                            self.assertNotRegex(code(pair[0]), "first|other|camera|Camera")

    def test_padding_is_not_written(self):
        self.pairs("--portable")
        self.assertEqual(code("out/b.vert.spv").count("OpStore"),
                         code("b.vert.spv").count("OpStore"))

    def test_producers_that_cannot_agree(self):
        self.compile({"b.vert": """L(0) in vec4 p; L(1) flat out int id; L(3) out vec4 other;
                          void main() { gl_Position = p; id = int(p.x); other = p; }""",
                      "id.frag": "L(1) flat in int id; L(0) out int color;"
                                 "void main() { color = id; }"})
        self.manifest(*(pipeline(f"{a}-{b}", f"{a}.vert.spv", f"{b}.frag.spv")
                        for a, b in [*PAIRS, ("b", "id")]))
        self.refused(["build", "m.json", "-o", "out", "--portable"], "portable", "location 1")
        self.pairs("--portable", "--sharing", "split")


if __name__ == "__main__":
    unittest.main()
