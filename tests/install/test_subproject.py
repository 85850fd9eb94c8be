"""spvlink builds as part of a user's project."""
import re
import shutil
import unittest

from consumer import ConsumerTest
from project import CMAKE, SOURCE, SPVLINK, attempt, run


class Subproject(ConsumerTest):
    def cache(self):
        return (self.build / "CMakeCache.txt").read_text()

    def test_fetch_content_builds_the_core_alone(self):
        repository = self.scratch / "spvlink.git"
        for folder in "cmake", "include", "src":
            shutil.copytree(SOURCE / folder, repository / folder)
        for file in "CMakeLists.txt", "README.md":
            shutil.copy(SOURCE / file, repository)
        for step in (["init", "-b", "main"], ["add", "."],
                     ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Snapshot"]):
            run("git", *step, cwd=repository, GIT_CONFIG_GLOBAL="/dev/null")

        self.build_project("Ninja", f"-DGIT_URL={repository.as_uri()}",
                           f"-DSPVLINK_EXECUTABLE={SPVLINK}")
        self.assertEqual(re.findall(r"^(?:JANSSON|SPIRV_TOOLS|PNG|Vulkan|Python3)_\w+",
                                    self.cache(), re.M), [])
        self.check_pipelines()

    def test_add_subdirectory_builds_the_command_first(self):
        self.build_project("Ninja", f"-DSUBDIRECTORY={SOURCE}")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", self.cache())
        self.assertNotIn("SPVLINK_GLSLANG", self.cache())
        self.check_pipelines()

    def test_what_only_the_tests_need_is_optional(self):
        configure = [CMAKE, "-G", "Ninja", "-S", SOURCE, "-B", self.build]
        hidden = {"PKG_CONFIG_LIBDIR": self.scratch, "PKG_CONFIG_PATH": ""}
        self.assertRegex(run(*configure, **hidden), "The tests are left out.*glslang-dev")
        self.assertIn("build spvlink_cli:", (self.build / "build.ninja").read_text())
        insisting = attempt(*configure, "-DSPVLINK_TESTS=ON", **hidden)
        self.assertEqual(insisting.returncode, 1)
        self.assertIn("glslang-dev", insisting.stderr)


if __name__ == "__main__":
    unittest.main()
