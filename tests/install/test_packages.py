"""An installation, the tarball and the .deb each serve the command, pkg-config and CMake."""
import re
import shlex
import shutil
import unittest
from pathlib import Path

from consumer import ConsumerTest
from project import BUILD, CMAKE, attempt, environment_for, run


class Packages(ConsumerTest):
    def install(self):
        """Installs, then moves the result: nothing may remember its prefix."""
        run(CMAKE, "--install", BUILD, "--prefix", self.scratch / "first")
        return (self.scratch / "first").rename(self.scratch / "prefix")

    def package(self, generator, suffix):
        run(Path(CMAKE).with_name("cpack"), "-G", generator, "-B", self.scratch / "packages",
            cwd=BUILD)
        return next((self.scratch / "packages").glob("spvlink*" + suffix))

    def check_prefix(self, prefix, generator):
        run(prefix / "bin/spvlink", *self.stages, "-o", self.scratch / "out")
        self.assertEqual((self.scratch / "out/shader.vert.spv").read_bytes(), self.expected())

        environment = environment_for(prefix)
        for name, compiler, mode in (("c", ["cc", "-std=c99"], []),
                                     ("static", ["cc", "-static"], ["--static"]),
                                     ("cpp", ["c++", "-std=c++11", "-x", "c++"], [])):
            flags = run("pkg-config", "--cflags", "--libs", *mode, "spvlink", **environment)
            run(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", self.project / "link.c",
                *shlex.split(flags), "-o", self.scratch / name)
            self.check_program(self.scratch / name, **environment)

        self.build_project(generator, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_pipelines()

    def test_installation(self):
        self.check_prefix(self.install(), "Ninja")

    def test_the_report_without_the_command(self):
        environment, source = environment_for(self.install()), Path(__file__).with_name("report")
        flags = run("pkg-config", "--cflags", "--libs", "spvlink-report", **environment)
        run("cc", source / "report.c", *shlex.split(flags), "-o", self.scratch / "report")
        run(CMAKE, "-S", source, "-B", self.build, **environment)
        run(CMAKE, "--build", self.build)
        expected = run("spvlink", "analyze", "-O", *self.stages, **environment)
        for program in self.scratch / "report", self.build / "report":
            self.assertEqual(run(program, *self.stages, **environment), expected * 2)

    def test_tarball(self):
        shutil.unpack_archive(self.package("TGZ", ".tar.gz"), self.scratch / "unpacked")
        self.check_prefix(next((self.scratch / "unpacked").iterdir()), "Unix Makefiles")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "not a Debian system")
    def test_deb(self):
        package = self.package("DEB", ".deb")
        self.assertIn("libjansson4", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--extract", package, self.scratch / "root")
        for pattern in "man1/spvlink.1*", "completions/spvlink", "explicit_layer.d/*.json":
            self.assertTrue(list((self.scratch / "root/usr/share").rglob(pattern)), pattern)
        self.check_prefix(self.scratch / "root/usr", "Ninja")

    def test_shared_library_needs_libc_and_exports_the_api(self):
        prefix = self.install()
        library = next(prefix.rglob("libspvlink.so"))
        self.assertLessEqual(set(re.findall(r"NEEDED +(\w+)", run("objdump", "-p", library))),
                             {"libc", "libm"})
        headers = "".join((prefix / "include/spvlink" / name).read_text()
                          for name in ("spvlink.h", "describe.h"))
        declared = re.findall(r"^SPVLINK_API [^(]*?(\w+)\(", headers, re.M)
        exported = run("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
        self.assertEqual(sorted(exported), sorted(declared))

    def test_add_pipeline_explains_a_wrong_call(self):
        prefix = self.install()
        for arguments, cause in (("", "either STAGES or MANIFEST"),
                                 ("STAGES a.spv MANIFEST b.json", "either STAGES or MANIFEST"),
                                 ("a.spv", "unknown argument a.spv")):
            (self.project / "CMakeLists.txt").write_text(
                "cmake_minimum_required(VERSION 3.21)\nproject(wrong C)\n"
                f"find_package(spvlink REQUIRED)\nspvlink_add_pipeline(p {arguments})\n")
            result = attempt(CMAKE, "-S", self.project, "-B", self.build, CMAKE_PREFIX_PATH=prefix)
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
