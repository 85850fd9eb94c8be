"""check, why and the grids."""
import unittest

from command import COLOR, FOGGY, VERT, CommandTest, files, pipeline


class Check(CommandTest):
    def test_clean(self):
        before = files(".")
        self.assertEqual(self.spvlink("check", "--strict", VERT, "targets.frag.spv").stderr, "")
        self.assertEqual(files("."), before)

    def test_waste_fails_only_when_strict(self):
        lines = self.spvlink("check", VERT, COLOR).stderr.splitlines()
        self.assertEqual(len(lines), 4)
        for line in lines:
            self.assertRegex(line, r"^mesh\.vert:\d+: warning: vert output .* \[waste\]$")
        self.assertRegex("\n".join(lines), r"vec4 color at location 0 is partly .*: 0\.zw ")
        self.refused(["check", "--strict", VERT, COLOR], "error: vert output vec3 normal")

    def test_mismatches(self):
        self.assertRegex(self.refused(["check", VERT, "mismatch.frag.spv"], "texel").stderr,
                         r"^mismatch\.frag:\d+: error: ")
        self.refused(["check", VERT, "bent.frag.spv"], "error", "color")

    def test_read_but_never_written(self):
        self.assertMentions(self.spvlink("check", "unwritten.vert.spv", FOGGY).stderr,
                            "warning", "fog", "never")
        self.refused(["check", "--strict", "unwritten.vert.spv", FOGGY], "error", "fog")

    def test_without_lines_the_module_is_the_place(self):
        self.assertRegex(self.spvlink("check", "entries.spv", "--entry", "frag=first").stderr,
                         r"^entries\.spv: warning: vert output vec4 at location 1 is unused")

    def test_manifest(self):
        manifest = self.manifest(pipeline("good", VERT, COLOR), pipeline("again", VERT, COLOR),
                                 pipeline("bad", VERT, "mismatch.frag.spv"))
        result = self.refused(["check", manifest], 'pipeline "bad"', "texel")
        self.assertEqual(result.stderr.count("normal"), 1)
        self.assertIn("checked 3 pipelines: 1 failed, 2 passed", result.stdout)
        self.spvlink("check", self.manifest(pipeline("good", VERT, COLOR), path="list"))


class Why(CommandTest):
    def test_the_chain_crosses_stages(self):
        head, *steps = self.spvlink("why", "vert:2", FOGGY, VERT).stdout.splitlines()
        self.assertEqual(head, "vert:2 is live:")
        self.assertIn("coordinate", steps[0])
        self.assertTrue(any(step.startswith("mesh.vert:18: vert: ") for step in steps), steps)
        self.assertRegex(steps[-1], r"^foggy\.frag:\d+: frag: .*target")

    def test_dead(self):
        self.assertIn("frag:1 is dead", self.spvlink("why", "frag:1", VERT, COLOR).stdout)
        self.assertIn("is dead", self.spvlink("why", "frag:3", FOGGY, "--spec", "0=false").stdout)

    def test_no_such_input(self):
        self.refused(["why", "frag:9", VERT, COLOR], "9")
        self.refused(["why", "pixel:0", VERT, COLOR], "STAGE:LOCATION", status=2)


class Grid(CommandTest):
    def rows(self, *arguments):
        text = self.spvlink(*arguments, "--verbose", "-o", "out").stdout
        self.assertNotIn("\033", text)
        return [" ".join(line.split()) for line in text.splitlines() if line[11:12].isdigit()
                and line.startswith(" ")]

    def test_before_and_after(self):
        expected = ["0 # # x x # # . . color", "1 x x . . . . . . uv",
                    "2 x x x . . . . . normal", "3 x . . . . . . . fog"]
        self.assertEqual(self.rows(VERT, COLOR), expected)
        self.assertEqual(self.rows("build", self.manifest(pipeline("a", VERT, COLOR))), expected)

    def test_constants_and_duplicates(self):
        self.assertEqual(self.rows("-O", "--no-pack", "packable.vert.spv", FOGGY),
                         ["1 # d . . # . . . uv", "3 c . . . . . . . fog"])

    def test_color_on_a_terminal(self):
        arguments = (VERT, COLOR, "--verbose", "-o", "out")
        self.assertIn("\033[31mx", self.on_terminal(*arguments))
        self.assertNotIn("\033", self.on_terminal(*arguments, NO_COLOR="1"))


if __name__ == "__main__":
    unittest.main()
