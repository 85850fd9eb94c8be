"""What the tests that spvlink_add_project_test() adds know about the build."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["SPVLINK_BUILD"])
CORPUS = BUILD / "corpus"
SPVLINK, CMAKE = os.environ["SPVLINK"], os.environ["SPVLINK_CMAKE"]
SPIRV_DIS, SPIRV_VAL = os.environ["SPVLINK_SPIRV_DIS"], os.environ["SPVLINK_SPIRV_VAL"]


def attempt(*command, cwd=None, **environment):
    environment = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    return subprocess.run([str(word) for word in command], cwd=cwd, env=environment, text=True,
                          errors="replace", stdin=subprocess.DEVNULL, capture_output=True)


def run(*command, **keywords):
    """The standard output of a command that has to succeed."""
    result = attempt(*command, **keywords)
    if result.returncode:
        raise AssertionError(f"status {result.returncode} from {' '.join(result.args)}\n"
                             f"{result.stdout}{result.stderr}")
    return result.stdout


def environment_for(prefix):
    """What a user sets to work with an installation outside the system's folders."""
    pkgconfig = next(prefix.rglob("spvlink.pc")).parent
    return {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": prefix,
            "PKG_CONFIG_PATH": pkgconfig, "LD_LIBRARY_PATH": pkgconfig.parent}


class ScratchTest(unittest.TestCase):
    """Gives each test an empty folder outside the checkout."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="spvlink-")
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
