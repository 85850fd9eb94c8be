"""Compiles pairs of pipelines and has `spvlink verify` judge them on lavapipe."""
import os
import subprocess
import sys
import tempfile
import unittest
from functools import cache
from pathlib import Path

SAME, DIFFERENT, USAGE, CANNOT_JUDGE = 0, 1, 2, 3
SKIPPED = 77


def vertex(declarations="", body="", position="vec4(place, 1)"):
    return f"""layout(location=0) in vec3 place;
        layout(location=1) in vec4 data;
        {declarations}
        void main() {{ gl_Position = {position}; {body} }}"""


def fragment(declarations="", body="", colour="tint"):
    return f"""layout(location=0) out vec4 colour;
        {declarations}
        void main() {{ colour = {colour}; {body} }}"""


TINT_OUT = "layout(location=0) out vec4 tint;"
TINT_IN = "layout(location=0) in vec4 tint;"
PLAIN = {"vert": vertex(TINT_OUT, "tint = data;"), "frag": fragment(TINT_IN)}

CONTROL = """layout(vertices=3) out;
    layout(location=0) in vec4 below[];
    layout(location=0) out vec4 above[];
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        above[gl_InvocationID] = below[gl_InvocationID];
        gl_TessLevelInner[0] = 3;
        gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 2;
    }"""
EVALUATION = """layout(triangles) in;
    layout(location=0) in vec4 corner[];
    layout(location=0) out vec4 tint;
    void main() {
        gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position)
                      * gl_TessCoord;
        tint = corner[0] * gl_TessCoord.x * gl_TessCoord.x + corner[1];
    }"""
GEOMETRY = """layout(triangles) in;
    layout(triangle_strip, max_vertices=3) out;
    layout(location=0) in vec4 corner[];
    layout(location=0) out vec4 tint;
    void main() {
        for (int i = 0; i < 3; i++) {
            gl_Position = gl_in[i].gl_Position;
            tint = corner[i];
            EmitVertex();
        }
    }"""
MESH = """#extension GL_EXT_mesh_shader : require
    layout(triangles, max_vertices=3, max_primitives=1) out;
    layout(location=0) out vec4 tint[];
    void main() {
        SetMeshOutputsEXT(3, 1);
        for (int i = 0; i < 3; i++) {
            gl_MeshVerticesEXT[i].gl_Position = vec4(i & 1, i >> 1, 0, 1);
            tint[i] = vec4(i);
        }
        gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
    }"""

# Every triangle lies far outside the target.
OFF_SCREEN = {**PLAIN, "vert": vertex(TINT_OUT, "tint = data;", "vec4(place + 900, 1)")}


def spvlink(*arguments, **environment):
    driver = {name: os.environ["LAVAPIPE"] for name in ("VK_ICD_FILENAMES", "VK_DRIVER_FILES")}
    return subprocess.run([os.environ["SPVLINK"], *map(str, arguments)], capture_output=True,
                          text=True, env={**os.environ, **driver, **environment})


@cache
def compiled(stage, source, target):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "module.spv")
        result = subprocess.run(
            [os.environ["GLSLANG"], "-V", "--target-env", target, "--stdin", "-S", stage,
             "-o", file], input="#version 460\n" + source, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout
        return file.read_bytes()


def edited(stages, old, new):
    assert any(old in source for source in stages.values()), f"no stage has {old!r}"
    return {stage: source.replace(old, new) for stage, source in stages.items()}


def lacks_capability(result):
    return result.returncode == CANNOT_JUDGE and "which the device lacks" in result.stdout


class DrawingTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def compile(self, stages, name, target="vulkan1.2"):
        (self.folder / name).mkdir(exist_ok=True)
        files = [self.folder / name / f"{stage}.spv" for stage in stages]
        for (stage, source), file in zip(stages.items(), files):
            file.write_bytes(compiled(stage, source, target))
        return files

    def expect(self, status, before, after, *options, says=".", target="vulkan1.2"):
        files = self.compile(before, "before", target)
        self.compile(after, "after", target)
        result = spvlink("verify", *files, "--against", self.folder / "after", *options)
        if lacks_capability(result):
            self.skipTest(result.stdout.strip())
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertRegex(result.stdout, says)
        return result

    def differs(self, stages, old, new, *options, **keywords):
        return self.expect(DIFFERENT, stages, edited(stages, old, new), *options, **keywords)

    def agrees(self, stages, old, new, *options, **keywords):
        return self.expect(SAME, stages, edited(stages, old, new), *options, **keywords)


def main():
    if not Path(os.environ["LAVAPIPE"]).is_file():
        print("lavapipe was not found: install mesa-vulkan-drivers and configure again")
        sys.exit(1 if os.environ.get("CI") else SKIPPED)
    unittest.main(verbosity=2)
