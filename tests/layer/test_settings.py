"""The layer's settings, its capture, and `spvlink run`."""
import json
import os
import re
import sys
import unittest

from harness import LAYER, PREFIX, SCENES, LayerTest, read_reports

SPVLINK = os.environ["SPVLINK"]
SETTINGS = "spvlink_optimize.optimize = true\nspvlink_optimize.report_dir = my reports\n"


class Settings(LayerTest):
    def optimized(self, **variables):
        """Whether the one report says -O, and the warnings."""
        done = self.draw("no-fragment", LAYER, **variables)
        [path] = (self.folder / "my reports").iterdir()
        report = json.loads(path.read_text())
        path.unlink()
        return report["optimized"], re.findall("spvlink: warning: (.*)", done.stderr)

    def test_file_as_editors_save_it(self):
        decorated = ("# ours\nkhronos_validation.enables = x\n"
                     "\tSPVLINK_optimize.Optimize=ON # -O\n"
                     'spvlink_optimize.report_dir = "my reports"')
        for data in [SETTINGS.encode(), decorated.encode(), SETTINGS.encode("utf-16"),
                     SETTINGS.replace("\n", "\r\n").encode("utf-8-sig")]:
            (self.folder / "vk_layer_settings.txt").write_bytes(data)
            self.assertEqual(self.optimized(), (True, []), data)

    def test_the_file_is_found_as_khronos_layers_find_it(self):
        def save(folder, text):
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
            (self.folder / folder / "vk_layer_settings.txt").write_text(text)

        save(".", SETTINGS)
        save("named", SETTINGS.replace("true", "false"))
        for named in ["named", "named/vk_layer_settings.txt"]:
            self.assertEqual(self.optimized(VK_LAYER_SETTINGS_PATH=named), (False, []))
        optimized, [warning] = self.optimized(VK_LAYER_SETTINGS_PATH="absent")
        self.assertTrue(optimized)
        self.assertIn("VK_LAYER_SETTINGS_PATH: absent", warning)

        save("data/vulkan/settings.d", SETTINGS)
        save("home/.local/share/vulkan/settings.d", SETTINGS)
        for users in [{"XDG_DATA_HOME": "data"}, {"XDG_DATA_HOME": "", "HOME": "home"}]:
            self.assertEqual(self.optimized(VK_LAYER_SETTINGS_PATH="named", **users), (True, []))

    def test_environment_wins(self):
        (self.folder / "vk_layer_settings.txt").write_text(SETTINGS)
        self.assertEqual(self.optimized(**{PREFIX + "OPTIMIZE": "0"}), (False, []))

    def test_mistakes_are_named_and_ignored(self):
        (self.folder / "vk_layer_settings.txt").write_text(
            SETTINGS.replace("true", "ture") + "spvlink_optimize.logg = 1\nspvlink_optimize.log\n")
        optimized, warnings = self.optimized()
        self.assertFalse(optimized)
        self.assertRegex("\n".join(warnings), r"\.txt:1: .*'ture'\n.*:3: .*'logg'.*\n.*:4: ")

    def test_an_unusable_folder_is_only_a_warning(self):
        (self.folder / "file").touch()
        done = self.draw("no-fragment", LAYER, **{PREFIX + "REPORT_DIR": "file/reports"})
        self.assertRegex(done.stderr, "spvlink: warning: cannot write to .*file/reports")

    def test_log(self):
        self.assertNotIn("spvlink", self.draw("no-fragment", LAYER).stderr)
        self.assertRegex(self.draw("no-fragment", LAYER, **{PREFIX + "LOG": "true"}).stderr,
                         r"spvlink: linked \w{16}: vert \d+ -> \d+ instructions\n")
        self.draw("separate-libraries", LAYER, **{PREFIX + "LOG": "log.txt"})
        self.assertEqual((self.folder / "log.txt").read_text().count("no shader stages"), 3)


class Capture(LayerTest):
    def test_build_gives_what_the_layer_gave(self):
        scenes = ["depth-pass", "specialized", "no-fragment", "dual-source", "alpha-to-coverage",
                  "geometry-library", "depth-pass"]
        for scene in scenes:
            self.draw(scene, LAYER, **{PREFIX + "CAPTURE_DIR": "capture",
                                       PREFIX + "REPORT_DIR": "reports"})
        self.run_program(SPVLINK, "build", "capture/pipelines.json", "-o", "built",
                         "--report", "built.json")

        def sizes(reports):
            return {report["name"]: [stage["after"]["instructions"] for stage in report["stages"]]
                    for report in reports}

        built = json.loads((self.folder / "built.json").read_text())["pipelines"]
        self.assertEqual(len(built), 7)
        self.assertEqual(sizes(built), sizes(read_reports(self.folder / "reports")))

    def test_another_manifest_is_left_alone(self):
        manifest = self.folder / "pipelines.json"
        manifest.write_text('{"format": 1, "pipelines": []}')
        done = self.draw("no-fragment", LAYER, **{PREFIX + "CAPTURE_DIR": "."})
        self.assertIn("capture into another folder", done.stderr)
        self.assertEqual(manifest.read_text(), '{"format": 1, "pipelines": []}')


class Run(LayerTest):
    def test_summary_counts_this_run_alone(self):
        self.run_program(SPVLINK, "run", "--report-dir", "reports", "--", SCENES, "opaque", "out")
        earlier = set((self.folder / "reports").iterdir())
        done = self.run_program(SPVLINK, "run", "-O", "--report-dir", "reports", "--capture-dir",
                                "capture", "--", SCENES, "batch", "out")
        for path in earlier:
            path.unlink()

        reports = read_reports(self.folder / "reports")
        self.assertEqual([report["optimized"] for report in reports], [True, True])
        before, after = (sum(stage[when]["instructions"] for report in reports
                             for stage in report["stages"]) for when in ("before", "after"))
        self.assertIn("2 pipelines linked, 2 changed", done.stderr)
        self.assertRegex(done.stderr, rf"instructions +{before} +{after} +{before - after} ")
        self.assertRegex(done.stderr, "varying components +20 +10 +10 +50.0%")
        self.assertIn(reports[0]["name"], done.stderr)
        self.assertEqual(len(list((self.folder / "capture").glob("*.spv"))), 3)

    def test_leaves_nothing_behind(self):
        (self.folder / "temporary").mkdir()
        done = self.run_program(SPVLINK, "run", "--", SCENES, "no-fragment", "out",
                                TMPDIR=self.folder / "temporary", VK_LAYER_PATH=self.folder)
        self.assertIn("1 pipeline linked, 1 changed", done.stderr)
        self.assertEqual(list((self.folder / "temporary").iterdir()), [])

    def test_arguments_output_and_status_are_the_programs(self):
        script = ("import os, sys; print(sys.argv[1:], os.environ['VK_INSTANCE_LAYERS']);"
                  "sys.exit(5)")
        done = self.run_program(SPVLINK, "run", "--", sys.executable, "-c", script, "-O", "a b",
                                status=5, VK_INSTANCE_LAYERS="other")
        self.assertEqual(done.stdout, f"['-O', 'a b'] {LAYER}:other\n")
        self.assertIn("no pipeline was linked", done.stderr)

    def test_no_program(self):
        self.run_program(SPVLINK, "run", status=2)
        done = self.run_program(SPVLINK, "run", "--", "./absent", status=127)
        self.assertIn("cannot run ./absent", done.stderr)


if __name__ == "__main__":
    unittest.main()
