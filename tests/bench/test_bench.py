"""The benchmarks run and count what they say. Their times are not judged."""
import json
import sys
import unittest
from xml.etree import ElementTree

from project import BUILD, CORPUS, SOURCE, SPIRV_VAL, SPVLINK, ScratchTest, attempt, run

OPTIONS = ("--build", BUILD, "--no-build", "--repeats", 1)


def script(name):
    return sys.executable, "-B", SOURCE / "bench" / name


class Benchmarks(ScratchTest):
    def test_totals_are_those_of_the_command(self):
        stages = [CORPUS / f"skinned-pbr/shader.{stage}.spv" for stage in ("frag", "vert")]
        manifest, saved = self.scratch / "manifest.json", self.scratch / "totals.json"
        manifest.write_text('\ufeff{"pipelines": [ // in any order\n{"stages": %s},'
                            '{"name": "a//b", "stages": ["absent.spv"]},]}'
                            % json.dumps([str(stages[0]), {"file": str(stages[1])}]), "utf-8")
        self.assertIn("1 of 2 pipelines", run(*script("run.py"), manifest, *OPTIONS,
                                              "--json", saved))
        totals = json.loads(saved.read_text())["totals"]

        self.assertEqual((totals["Input"]["locations"], totals["Input"]["components"]), (12, 35))
        self.assertEqual(totals["Floor"]["instructions"], totals["Input"]["instructions"])
        self.assertLess(totals["SPIRV-Tools"]["instructions"], totals["Input"]["instructions"])
        for column, flags in ("spvlink", []), ("spvlink -O", ["-O"]):
            out = self.scratch / column
            run(SPVLINK, *flags, *stages, "-o", out)
            size = sum(file.stat().st_size for file in out.iterdir())
            self.assertEqual(totals[column]["bytes"], size)
            self.assertGreater(totals[column]["peak_bytes"], size)

        chart = ElementTree.fromstring(run(*script("chart.py"), saved))
        self.assertIn(f"{totals['spvlink -O']['instructions']:,}", list(chart.itertext()))

    def test_a_bad_manifest_is_named(self):
        manifest = self.scratch / "broken.json"
        manifest.write_text("[1]")
        result = attempt(*script("run.py"), manifest, *OPTIONS)
        self.assertEqual(result.returncode, 1)
        self.assertIn("broken.json: not a manifest", result.stderr)

    def test_each_shape_is_valid_and_half_dead(self):
        run(*script("scaling.py"), *OPTIONS, "--sizes", 3000, "--keep", self.scratch)
        shapes = list(self.scratch.glob("*.vert.spv"))
        self.assertTrue(shapes)
        for shape in shapes:
            with self.subTest(shape.name):
                linked = self.scratch / "out" / shape.name
                run(SPVLINK, "--strict", shape, self.scratch / "shared.frag.spv",
                    "-o", linked.parent)
                run(SPIRV_VAL, linked)
                self.assertAlmostEqual(linked.stat().st_size / shape.stat().st_size, 0.5, delta=0.1)


if __name__ == "__main__":
    unittest.main()
