"""Builds the user's project in consumer/, and checks what it links."""
import os
import shutil
from pathlib import Path

from project import CMAKE, CORPUS, SPVLINK, ScratchTest, run


class ConsumerTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.project, self.build = self.scratch / "my game", self.scratch / "my build"
        shutil.copytree(Path(__file__).with_name("consumer"), self.project)
        self.stages = [Path(shutil.copy(CORPUS / f"skinned-pbr/shader.{stage}.spv", self.project))
                       for stage in ("vert", "frag")]

    def expected(self, *flags):
        """The vertex stage as the command in the build folder links it."""
        run(SPVLINK, *flags, *self.stages, "-o", self.scratch / "expected")
        linked = (self.scratch / "expected" / self.stages[0].name).read_bytes()
        self.assertLess(len(linked), self.stages[0].stat().st_size)
        return linked

    def check_program(self, program, **environment):
        output = self.scratch / f"{program.name}.spv"
        run(program, *self.stages, output, **environment)
        self.assertEqual(output.read_bytes(), self.expected())

    def build_project(self, generator, *options):
        run(CMAKE, "-G", generator, "-S", self.project, "-B", self.build, *options)
        self.rebuild()
        for program in "from_c", "from_cpp":
            self.check_program(self.build / program)

    def rebuild(self):
        """The pipelines that a build links."""
        log = run(CMAKE, "--build", self.build)
        return {name for name in ("pair", "listed") if f"Linking pipeline {name}" in log}

    def check_outputs(self):
        self.assertEqual((self.build / "pair.linked/generated.vert.spv").read_bytes(),
                         self.expected())
        self.assertEqual((self.build / "all shaders/shader.vert.spv").read_bytes(),
                         self.expected("--strip-debug"))

    def check_pipelines(self):
        """spvlink_add_pipeline links when an input has changed, and only then."""
        outputs = (self.build / "outputs.txt").read_text().split(";")
        self.assertEqual(set(map(Path, outputs)), set((self.build / "pair.linked").iterdir()))
        self.check_outputs()
        self.assertEqual(self.rebuild(), set())

        before = self.expected()
        shutil.copy(CORPUS / "skinned-pbr-shadow/shader.frag.spv", self.project)
        self.assertNotEqual(self.expected(), before)
        self.assertEqual(self.rebuild(), {"pair", "listed"})
        self.check_outputs()

        os.utime(self.project / "manifest.json")
        self.assertEqual(self.rebuild(), {"listed"})
        self.assertEqual(self.rebuild(), set())
