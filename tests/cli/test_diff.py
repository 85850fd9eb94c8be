"""spvlink diff, and what a build says of sharing."""
import json
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, load, pipeline
from schemas import validator


class Diff(CommandTest):
    def build(self, report, *pipelines, status=0):
        return self.spvlink("build", self.manifest(*pipelines), "-o", "out", "--sharing", "split",
                            "--report", report, status=status)

    def test_two_links(self):
        for fragment in (COLOR, FOGGY):
            self.spvlink(VERT, fragment, "-o", "out", "--report", fragment + ".json")
        same = self.spvlink("diff", COLOR + ".json", COLOR + ".json")
        self.assertEqual(same.stdout, "no differences in 1 pipeline\n")
        shown = self.spvlink("diff", COLOR + ".json", FOGGY + ".json").stdout
        self.assertRegex(shown, r"vert: \d+ -> \d+ instructions \(\+\d+\)")
        self.assertMentions(shown, "removed -> kept", "the interface of its outputs changed")

    def test_whole_numbers_may_have_a_point(self):
        report = self.spvlink("analyze", VERT, COLOR).stdout
        Path("old.json").write_text(report)
        Path("new.json").write_text(json.dumps(json.loads(report, parse_int=float)))
        self.assertIn("no differences", self.spvlink("diff", "old.json", "new.json").stdout)

    def test_two_builds(self):
        self.build("old.json", *(pipeline(name, VERT, COLOR) for name in ("same", "gone", "bad")))
        self.build("new.json", pipeline("new\x1b", VERT, FOGGY), pipeline("same", VERT, COLOR),
                   pipeline("bad", VERT, "none.spv"), status=1)
        shown = self.spvlink("diff", "old.json", "new.json").stdout
        self.assertMentions(shown, '"gone"\n  gone', "  new\n", "now fails: none.spv",
                            "3 of 4 pipelines changed")
        self.assertNotRegex(shown, '"same"|\x1b')

    def test_what_is_no_report(self):
        self.build("old.json", pipeline("a", VERT, COLOR))
        Path("half.json").write_text(Path("old.json").read_text()[:200])
        self.refused(["diff", "old.json", "m.json"], "m.json", "not a report")
        self.refused(["diff", "half.json", "old.json"], "half.json:")
        self.refused(["diff", "old.json", VERT], VERT)

    def test_a_build_says_what_sharing_cancelled(self):
        depth = pipeline("depth", VERT, no_fragment=True)
        self.manifest(pipeline("foggy", VERT, FOGGY), depth)
        result = self.spvlink("build", "m.json", "-o", "out", "--report", "r.json")
        self.assertMentions(result.stderr, '"depth"', "cancels no_fragment", "instructions instead")
        validator("report").validate(load("r.json"))
        cost = load("r.json")["pipelines"][1]["sharing_cost"]
        self.assertGreater(cost["shared"]["instructions"], cost["alone"]["instructions"])
        self.manifest(pipeline("foggy", VERT, FOGGY), {**depth, "sharing": "split"})
        self.assertEqual(self.spvlink("build", "m.json", "-o", "out").stderr, "")

    def test_why_takes_names_and_manifests(self):
        self.manifest(pipeline("color", VERT, COLOR), pipeline("foggy", VERT, FOGGY))
        by_place = self.spvlink("why", "frag:0", VERT, COLOR).stdout.splitlines()[1:]
        for arguments in (["color", VERT, COLOR], ["frag:color", "m.json", "color"],
                          ["frag:0", "--pipeline", "color", "m.json"]):
            self.assertEqual(self.spvlink("why", *arguments).stdout.splitlines()[1:], by_place)
        self.assertIn("fog is dead", self.spvlink("why", "fog", "m.json", "color").stdout)
        self.assertIn("fog is live", self.spvlink("why", "fog", "m.json", "foggy").stdout)
        self.refused(["why", "fogg", "m.json", "foggy"], 'did you mean "fog"')
        self.refused(["why", "fog", "m.json", "fogy"], 'did you mean "foggy"')
        self.refused(["why", "fog", "m.json"], "one pipeline", status=2)


if __name__ == "__main__":
    unittest.main()
