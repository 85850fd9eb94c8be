"""spvlink measure and verify on manifests, with lavapipe."""
import shutil
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, load, pipeline

FEW = ["--trials", "6"]


class OnADevice(CommandTest):
    def setUp(self):
        super().setUp()
        self.manifest(pipeline("</script>", VERT, COLOR), pipeline("foggy", VERT, FOGGY),
                      modules=["tuned.comp.spv"], sharing="split")
        self.spvlink("build", "-O", "m.json", "-o", "out")

    def test_measure_says_what_its_numbers_are_worth(self):
        shown = self.spvlink("measure", "m.json", "</script>", "tuned.comp.spv", "--against", "out",
                             "--report", "t.json", "--html", "t.html", *FEW).stdout
        self.assertIn("the device is a CPU", shown)
        drawn, work = load("t.json")["measurements"]
        self.assertEqual((drawn["name"], drawn["cpu"], drawn["rounds"]), ("</script>", True, 6))
        for item in (drawn, work):
            self.assertLessEqual({("create", "whole"), ("dense", "whole"), ("coarse", "whole")},
                                 {(time["task"], time["way"]) for time in item["times"]})
        times = drawn["times"] + work["times"]
        self.assertGreater(min(min(time["before"], time["after"]) for time in times), 0)
        self.assertEqual(shown.count("within the noise"),
                         sum(time["within_noise"] for time in times))
        self.assertEqual(Path("t.html").read_text().count("</script>"), 2)

    def test_measure_refuses_or_gives_up_clearly(self):
        self.refused(["measure", VERT, COLOR], "--against", status=2)
        self.refused(["measure", VERT, COLOR, "--against", "none"], "none/" + VERT)
        result = self.spvlink("measure", "m.json", "foggy", "--against", "out",
                              "--device", "nothing",
                              status=3)
        self.assertIn("cannot measure", result.stdout)

    def test_verify_finds_each_pipeline_by_name(self):
        shown = self.spvlink("verify", "m.json", "--against", "out", *FEW).stdout
        self.assertEqual([line.split(": ")[:2] for line in shown.splitlines()],
                         [[name, "same"] for name in ("</script>", "foggy", "tuned.comp.spv")])
        for wrong, right in zip(*self.built().values()):
            shutil.copy(wrong, right)
        result = self.spvlink("verify", "m.json", "foggy", "--against", "out", *FEW, status=1)
        self.assertRegex(result.stdout, "^foggy: different")

    def test_a_build_says_what_it_judged(self):
        shown = self.spvlink("build", "m.json", "-o", "out", "--verify", *FEW).stdout
        self.assertMentions(shown, "[2/3] foggy: same",
                            "verified 3 of 3 pipelines: 3 drew the same")


if __name__ == "__main__":
    unittest.main()
