"""Each scene draws the same under the layer, and its reports show what was removed."""
import array
import os
import unittest

from harness import (LAYER, PREFIX, TIERS, VALIDATION, LayerTest, read_reports, stage,
                     validation_messages)

MATERIAL_INPUTS = {"0": "xy", "1": "xyz", "2": "xyzw"}
ALPHA_TEST_INPUTS = {"0": "xy", "2": "w"}
FOG_INPUTS = {"3": "x"}

# Debian 12's validation layer predates shader objects, and crashes on them.
VALIDATES_OBJECTS = "SPVLINK_VALIDATE_OBJECTS" in os.environ


def fragment_inputs(report):
    return stage(report, "frag")["live_components"]


def keeps_point_size(report, name):
    return any(output.get("builtin") == "PointSize" and output["fate"] == "kept"
               for output in stage(report, name)["outputs"])


def output_components(report, name):
    sizes = stage(report, name)
    return sizes["before"]["output_components"], sizes["after"]["output_components"]


class Scenes(LayerTest):
    def linked(self, scene, count=1, draws=True):
        """Checks both tiers against a run without the layer; returns the default's reports."""
        below = [VALIDATION] if VALIDATES_OBJECTS or not scene.endswith("-objects") else []
        original = self.draw(scene, *below)
        depths = array.array("f", original.picture[len(original.picture) * 2 // 3:])
        covered = sum(depth < 1 for depth in depths)
        self.assertTrue(covered > 100 if draws else covered == 0, covered)

        for tier, optimize in TIERS.items():
            done = self.draw(scene, LAYER, *below,
                             **{PREFIX + "OPTIMIZE": optimize, PREFIX + "REPORT_DIR": tier})
            self.assertTrue(done.picture == original.picture, f"pixels differ under {tier}")
            self.assertLessEqual(validation_messages(done), validation_messages(original),
                                 done.stdout)
            reports = read_reports(self.folder / tier)
            self.assertEqual([report["optimized"] for report in reports], [tier == "-O"] * count)
            self.assertTrue(not count or any(report["changed"] for report in reports))
        return read_reports(self.folder / "default")

    def expect_inputs(self, scene, inputs):
        [report] = self.linked(scene)
        self.assertEqual(fragment_inputs(report), inputs)
        before, after = output_components(report, report["stages"][0]["stage"])
        self.assertLess(after, before)
        return report

    def expect_points(self, scene, last_stage):
        self.assertTrue(keeps_point_size(self.expect_inputs(scene, FOG_INPUTS), last_stage))

    def expect_both_materials(self, scene, count):
        inputs = [fragment_inputs(report) for report in self.linked(scene, count)]
        self.assertEqual(inputs.count(MATERIAL_INPUTS), count // 2)
        self.assertEqual(inputs.count(FOG_INPUTS), count // 2)

    def test_opaque(self):
        self.assertFalse(keeps_point_size(self.expect_inputs("opaque", MATERIAL_INPUTS), "vert"))

    def test_depth_pass_shrinks_to_its_alpha_test(self):
        fragment = stage(self.expect_inputs("depth-pass", ALPHA_TEST_INPUTS), "frag")
        self.assertLess(fragment["after"]["instructions"], fragment["before"]["instructions"] / 2)

    def test_no_fragment(self):
        [report] = self.linked("no-fragment")
        self.assertEqual(output_components(report, "vert"), (10, 0))

    def test_write_mask(self):
        self.expect_inputs("red-only", {"0": "xy", "1": "xyz", "2": "xw"})

    def test_blend_reads_masked_alpha(self):
        [report] = self.linked("blend-reads-masked-alpha")
        self.assertEqual(fragment_inputs(report)["2"], "xw")

    def test_dual_source(self):
        [report] = self.linked("dual-source")
        self.assertIn("x", fragment_inputs(report)["1"])

    def test_alpha_to_coverage(self):
        report = self.expect_inputs("alpha-to-coverage", {"0": "xy", "1": "xyz", "2": "w"})
        self.assertTrue(report["state"]["alpha_to_coverage"])

    def test_specialized(self):
        report = self.expect_inputs("specialized", MATERIAL_INPUTS)
        self.assertEqual(report["state"]["spec"]["frag:0"], "bits:0x3f000000")
        self.assertTrue(self.draw("specialized").picture != self.draw("opaque").picture)

    def test_points(self):
        self.expect_points("points", "vert")

    def test_polygon_points(self):
        self.expect_points("polygon-points", "vert")

    def test_geometry_points(self):
        self.expect_points("geometry-points", "geom")

    def test_tessellation_points(self):
        self.expect_points("tessellation-points", "tese")

    def test_mesh_points(self):
        self.expect_points("mesh-points", "mesh")

    def test_static_discard(self):
        [report] = self.linked("static-discard", draws=False)
        self.assertEqual(output_components(report, "vert"), (10, 0))

    def test_dynamic_discard(self):
        self.expect_inputs("dynamic-discard", MATERIAL_INPUTS)

    def test_dynamic_write_mask(self):
        self.expect_inputs("dynamic-write-mask", MATERIAL_INPUTS)

    def test_render_pass(self):
        report = self.expect_inputs("render-pass", {"0": "xy", "1": "xyz", "2": "w"})
        self.assertEqual(report["state"]["color_targets"], ["none", "rgba"])

    def test_separate_libraries_keep_their_interface(self):
        reports = {report["stages"][0]["stage"]: report
                   for report in self.linked("separate-libraries", 2)}
        self.assertEqual(output_components(reports["vert"], "vert"), (10, 10))
        self.assertTrue(keeps_point_size(reports["vert"], "vert"))
        self.assertEqual(stage(reports["frag"], "frag")["after"]["input_components"], 9)

    def expect_open_geometry_end(self, scene, count):
        [report] = [report for report in self.linked(scene, count) if len(report["stages"]) == 2]
        self.assertEqual(stage(report, "geom")["live_components"], {"2": "y"})
        self.assertEqual(output_components(report, "geom"), (1, 1))

    def test_a_library_is_linked_inside(self):
        self.expect_open_geometry_end("geometry-library", 2)

    def test_one_shader_library(self):
        self.expect_inputs("one-shader-library", MATERIAL_INPUTS)

    def test_inline_modules(self):
        self.expect_inputs("inline-modules", MATERIAL_INPUTS)

    def test_modules_destroyed_early(self):
        self.expect_both_materials("modules-destroyed-early", 6)

    def test_many_threads(self):
        self.expect_both_materials("many-threads", 64)

    def test_batch(self):
        self.expect_both_materials("batch", 2)

    def test_linked_objects(self):
        report = self.expect_inputs("linked-objects", MATERIAL_INPUTS)
        self.assertTrue(keeps_point_size(report, "vert"))

    def test_open_ended_objects(self):
        self.expect_open_geometry_end("open-ended-objects", 1)

    def test_unlinked_objects_are_forwarded(self):
        self.linked("unlinked-objects", 0)


if __name__ == "__main__":
    unittest.main()
