"""Runs Vulkan programs with and without the layer. CMake passes the paths in the environment."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

LAYER = "VK_LAYER_SPVLINK_optimize"
VALIDATION = "VK_LAYER_KHRONOS_validation"
PREFIX = "VK_SPVLINK_OPTIMIZE_"
TIERS = {"default": "false", "-O": "true"}
SKIPPED = 77

SCENES = os.environ["SPVLINK_SCENES"]
LAYER_FOLDER = os.environ["SPVLINK_LAYER_FOLDER"]


def read_reports(folder):
    return [json.loads(path.read_text()) for path in sorted(Path(folder).glob("*.json"))]


def stage(report, name):
    return next(item for item in report["stages"] if item["stage"] == name)


def validation_messages(done):
    return set(re.findall(r"Validation (?:Error|Warning): \[ (\S+) \]", done.stdout + done.stderr))


class LayerTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_program(self, *command, status=0, **variables):
        """Runs in the scratch folder, with none of the user's own Vulkan settings."""
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("VK_")}
        environment.update(VK_ICD_FILENAMES=os.environ["SPVLINK_DRIVER"],
                           XDG_DATA_HOME=str(self.folder), MESA_SHADER_CACHE_DISABLE="true",
                           LP_NUM_THREADS="1", NODEVICE_SELECT="1")
        environment.update({name: str(value) for name, value in variables.items()})
        done = subprocess.run([str(word) for word in command], cwd=self.folder, env=environment,
                              capture_output=True, text=True, errors="replace", timeout=900)
        if done.returncode == SKIPPED:
            self.skipTest("the Vulkan headers or the driver lack an extension")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def draw(self, scene, *layers, **variables):
        """Returns the finished process, with the scene's images as `picture`."""
        done = self.run_program(SCENES, scene, "picture", *layers,
                                VK_ADD_LAYER_PATH=LAYER_FOLDER, **variables)
        done.picture = (self.folder / "picture").read_bytes()
        return done
