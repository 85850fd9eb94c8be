"""Other people's programs under the layer, in both tiers."""
import re
import subprocess
import unittest

from harness import (LAYER, LAYER_FOLDER, PREFIX, TIERS, VALIDATION, LayerTest, read_reports,
                     validation_messages)

ZINK = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_LOADER_DRIVER_OVERRIDE": "zink",
        "GALLIUM_DRIVER": "zink"}


class Clients(LayerTest):
    @classmethod
    def setUpClass(cls):
        # Under xvfb-run the server would load the layer too, and outlive the scratch folder.
        server = cls.enterClassContext(subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
        cls.addClassCleanup(server.terminate)
        cls.display = f":{int(server.stdout.readline())}"

    def compare(self, command, outcome, **variables):
        """`outcome` must find the same in each run's output, and validation nothing new."""
        variables["DISPLAY"] = self.display
        original = self.run_program(*command, VK_INSTANCE_LAYERS=VALIDATION, **variables)
        for tier, optimize in TIERS.items():
            done = self.run_program(*command, VK_ADD_LAYER_PATH=LAYER_FOLDER,
                                    VK_INSTANCE_LAYERS=f"{LAYER}:{VALIDATION}",
                                    VK_LOADER_DEBUG="layer", **variables,
                                    **{PREFIX + "OPTIMIZE": optimize, PREFIX + "REPORT_DIR": tier})
            self.assertRegex(done.stderr, rf"(?s)<Loader>.*{LAYER}.*{VALIDATION}.*<Device>")
            self.assertEqual(outcome(done), outcome(original), tier)
            self.assertLessEqual(validation_messages(done), validation_messages(original), tier)
            self.assertTrue(any(report["changed"] for report in read_reports(self.folder / tier)))
        return outcome(original)

    def test_vkcube(self):
        self.compare(["vkcube", "--c", "30"], lambda done: done.returncode)

    def test_glmark2(self):
        results = self.compare(["glmark2", "--validate"],
                               lambda done: re.findall(r"Validation: (\w+)", done.stdout), **ZINK)
        self.assertGreaterEqual(results.count("Success"), 27)


if __name__ == "__main__":
    unittest.main()
