"""The JSON report: its values, and its schema."""
import json
import os
import unittest

from command import COLOR, FOGGY, VERT, CommandTest, load, pipeline, rename
from project import CORPUS, SPVLINK, attempt
from schemas import validator

VALIDATOR = validator("report")


class Report(CommandTest):
    def test_values(self):
        report = self.report(COLOR, VERT)
        vert, frag = report["stages"]
        self.assertEqual((report["format"], frag["stage"], frag["entry"]), (1, "frag", "main"))
        self.assertEqual(frag["live_locations"], [0])
        self.assertEqual(frag["live_components"], {"0": "xy"})
        self.assertEqual(frag["declared_components"], {"0": "xyzw", "1": "xy"})
        self.assertEqual(frag["live_builtins"], ["FragCoord"])
        self.assertEqual(vert["live_components"], {"0": "xyzw", "1": "xy"})
        self.assertEqual({item["name"]: item["fate"] for item in vert["outputs"]
                          if "location" in item},
                         {"color": "narrowed", "uv": "removed", "normal": "removed",
                          "fog": "removed"})
        self.assertEqual(sorted(item["name"] for item in vert["unused_attributes"]),
                         ["coordinate", "direction"])
        self.assertEqual(vert["unused_bindings"], [{"name": "bend", "set": 1, "binding": 2}])
        self.assertEqual((vert["before"]["bytes"], vert["after"]["bytes"]),
                         (os.path.getsize(VERT), os.path.getsize("out/" + VERT)))

    def components(self, *arguments):
        return {(item["location"], item["component"]): item
                for output in self.report("-O", *arguments)["stages"][0]["outputs"]
                for item in output["components"] if "location" in output}

    def test_where_components_went(self):
        merged = self.components("packable.vert.spv", FOGGY)
        self.assertEqual((merged[3, "x"]["fate"], merged[3, "x"]["bits"]),
                         ("constant", "0x3f000000"))
        self.assertEqual(merged[1, "y"]["fate"], "duplicate")
        packed = self.components(VERT, FOGGY)
        places = {tuple(packed[old].get("to", {"l": old[0], "c": old[1]}).values())
                  for old in ((1, "x"), (1, "y"), (3, "x"))}
        self.assertEqual((len(places), len({location for location, _ in places})), (3, 1))

    def hashes(self, *arguments):
        return [(stage["input_hash"], stage["output_hash"])
                for stage in self.report(*arguments)["stages"]]

    def test_an_interface_hash_follows_the_interface_alone(self):
        vert, frag = plain = self.hashes(VERT, FOGGY)
        self.assertEqual(vert[1], frag[0])
        self.assertEqual(len({*vert, *frag}), 3)
        rename(VERT, b"uv", b"other")
        self.assertEqual(self.hashes(VERT, FOGGY, "--strip-debug", "--spec", "1=9"), plain)
        self.assertEqual(self.hashes("unwritten.vert.spv", FOGGY)[0][1], vert[1])
        self.assertNotEqual(self.hashes(VERT, FOGGY, "--spec", "0=false")[0][1], vert[1])
        self.assertEqual(self.hashes(VERT, "--no-fragment")[0][1], "0" * 16)

    def test_equal_declarations_that_hold_other_varyings(self):
        color = self.hashes("-O", VERT, COLOR)[1][0]
        declared = self.outputs("out/" + VERT)
        uv = self.hashes("-O", VERT, FOGGY, "--spec", "0=false")[1][0]
        self.assertEqual(list(self.outputs("out/" + VERT).values()), list(declared.values()))
        self.assertNotEqual(color, uv)

    def test_hashes_agree_across_per_vertex_arrays(self):
        stages = self.hashes(VERT, "patch.tesc.spv", "relay.tese.spv", COLOR)
        self.assertEqual([out for _, out in stages[:-1]], [into for into, _ in stages[1:]])
        self.assertNotIn("0" * 16, [out for _, out in stages])

    def test_an_empty_fragment_stage(self):
        for arguments, is_empty in (([COLOR], False), ([COLOR, "--color-targets", "none"], True),
                                    (["cutout.frag.spv", "--color-targets", "none"], False)):
            for tier in [], ["-O"]:
                stages = self.report(VERT, *arguments, *tier)["stages"]
                self.assertEqual(["empty" in stage for stage in stages], [False, is_empty])
        self.assertIn("empty", self.spvlink(VERT, COLOR, "--color-targets=none", "-o", "o").stdout)

    def test_any_bytes_in_a_name(self):
        rename(COLOR, b"color", b'"\\\n\xff\xed\xa0\x80\xc3\xa9')
        stage, = json.loads(self.spvlink("analyze", COLOR).stdout)["stages"]
        self.assertIn('"\\\n' + "\ufffd" * 4 + "é", [item["name"] for item in stage["inputs"]])

    def test_the_schema_can_refuse(self):
        report = self.report(VERT, COLOR)
        VALIDATOR.validate(report)
        report["stages"][1]["live_components"]["1"] = ""
        self.assertFalse(VALIDATOR.is_valid(report))

    def test_the_corpus_fits_the_schema(self):
        judged = 0
        for folder in sorted(path for path in CORPUS.iterdir() if path.is_dir()):
            result = attempt(SPVLINK, "analyze", "-O", "--no-validate", *folder.glob("*.spv"))
            if result.returncode == 0:
                VALIDATOR.validate(json.loads(result.stdout))
                judged += 1
        self.assertGreater(judged, 50)

    def test_a_build_fits_the_schema(self):
        manifest = self.manifest(pipeline("bent", VERT, "bent.frag.spv"),
                                 pipeline("good", VERT, COLOR), pipeline("bad", VERT, "gone.spv"),
                                 pipeline("depth", VERT, no_fragment=True))
        for sharing in ("keep", "split"):
            self.spvlink("build", manifest, "-o", sharing, "--sharing", sharing, "--report", "r",
                         status=1)
            report = load("r")
            VALIDATOR.validate(report)
            bent, good, bad, _ = report["pipelines"]
            self.assertIn("gone.spv", bad["error"])
            self.assertEqual([item["kind"] for item in bent["warnings"]], ["bent_match"])
            self.assertEqual(good["warnings"], [])
            self.assertEqual([f"{sharing}/{stage['output']}" for stage in good["stages"]],
                             self.built(sharing)["good"])
            self.assertEqual(report["after"]["bytes"], sum(map(os.path.getsize, {
                path for paths in self.built(sharing).values() for path in paths})))


if __name__ == "__main__":
    unittest.main()
