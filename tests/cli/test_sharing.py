"""A pipeline's own sharing, and what sharing costs."""
import unittest

from command import COLOR, FOGGY, VERT, CommandTest, code, files, load, pipeline

DEPTH = pipeline("depth", VERT, no_fragment=True)


class Own(CommandTest):
    def test_one_pipeline_splits_among_those_that_keep(self):
        self.manifest(pipeline("color", VERT, COLOR), {**DEPTH, "sharing": "split"},
                      {**pipeline("foggy", VERT, FOGGY), "sharing": "split"})
        report = self.report("build", "m.json", "--sharing", "keep")
        built = self.built()
        self.assertEqual(built["color"], ["out/" + VERT, "out/" + COLOR])
        self.assertEqual(self.outputs(built["color"][0]), {0: "vec2"})
        self.assertEqual(self.outputs(built["depth"][0]), {})
        self.assertEqual(self.outputs(built["foggy"][0]), {1: "vec2", 3: "float"})
        self.assertNotIn(FOGGY, files("out"))
        self.assertEqual([item["sharing"] for item in report["pipelines"]],
                         ["keep", "split", "split"])
        self.spvlink("check", "out")

    def test_two_keep_among_those_that_split(self):
        self.manifest({**pipeline("color", VERT, COLOR), "sharing": "keep"}, DEPTH,
                      {**pipeline("foggy", VERT, FOGGY), "sharing": "keep"}, sharing="split")
        self.spvlink("build", "m.json", "-o", "out")
        self.assertEqual(sorted(self.outputs("out/" + VERT)), [0, 1, 3])
        self.assertNotIn("Cosh", code(self.built()["depth"][0]))

    def test_a_mistyped_value(self):
        self.refused(["build", self.manifest({**DEPTH, "sharing": "alone"}), "-o", "out"],
                     "m.json:12", '"keep" or "split"')

    def test_the_users_own_keys_reach_the_result(self):
        mine = {"stages": 7, "cull": [None, "back", 0.5]}
        listed = {**pipeline("a", {"file": COLOR, "user": "lit"}, VERT), "user": mine}
        report = self.report("build", self.manifest(listed, user=[1]))
        result = load("out/pipelines.json")
        self.assertEqual((result["user"], result["pipelines"]), ([1], [listed]))
        self.assertEqual(report["pipelines"][0]["user"], mine)
        self.refused(["check", self.manifest({**listed, "material": 3})], "material", '"user"')


if __name__ == "__main__":
    unittest.main()
