"""why and the grids."""
import unittest

from command import COLOR, FOGGY, VERT, CommandTest, pipeline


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
