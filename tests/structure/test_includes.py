"""Who includes whom: no circles among files or folders, and the layers of docs/architecture.md."""
import graphlib
import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PRODUCT = ("include", "src", "cli", "verify", "layer")

# A folder of the core may use those in the layers before its own.
CORE_LAYERS = (["base"], ["ir"], ["stage"], ["analyze"], ["edit"],
               ["eliminate", "simplify", "legalize", "varyings", "variants", "words"], ["link"])
CORE = {Path("src", name): level for level, names in enumerate(CORE_LAYERS) for name in names}
BESIDE_THE_CORE = {Path("src", name) for name in ("options", "platform", "report", "vulkan")}
STANDARD_HEADERS = re.compile(r"(assert|ctype|errno|float|inttypes|limits|math|setjmp|std(align|arg"
                              r"|bool|def|int|io|lib)|string|spirv/.*|sanitizer/.*)\.h")


def resolve(name, includer):
    """The project's own file that a name stands for, or None."""
    for folder in (includer.parent, "include", "src", includer.parts[0], "."):
        path = (SOURCE / folder / name).resolve()
        if path.is_file():
            return path.relative_to(SOURCE)
    return None


def read_includes():
    """(includer, the name as written, the included file or None), for the whole product."""
    for top in PRODUCT:
        for path in sorted((SOURCE / top).rglob("*.[ch]")):
            includer = path.relative_to(SOURCE)
            for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', path.read_text(), re.M):
                yield includer, name, resolve(name, includer)


def find_circle(pairs):
    sorter = graphlib.TopologicalSorter()
    for user, used in pairs:
        if user != used:
            sorter.add(user, used)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return " -> ".join(str(node) for node in reversed(error.args[1]))
    return None


def may_include(user, used):
    if used.parts[0] == "include" or user == used:
        return True
    if user in CORE:
        return CORE.get(used, len(CORE)) < CORE[user]
    return used not in CORE and (user.parts[0] != "verify" or used.parts[0] == "verify")


class Includes(unittest.TestCase):
    includes = list(read_includes())
    own = [(user, used) for user, _, used in includes if used]

    def test_the_checks_can_fail(self):
        self.assertIn((Path("src/link/api.c"), Path("src/link/link.h")), self.own)
        self.assertIsNotNone(find_circle(["ab", "bc", "ca"]))
        for user, used in (("src/ir", "src/edit"), ("src/simplify", "src/varyings"),
                           ("src/link", "src/platform"), ("cli/base", "src/ir"),
                           ("verify/judge", "src/report")):
            self.assertFalse(may_include(Path(user), Path(used)), (user, used))

    def test_no_circle_of_files(self):
        """A source file and its header count as one."""
        self.assertIsNone(find_circle((user.with_suffix(""), used.with_suffix(""))
                                      for user, used in self.own))

    def test_no_circle_of_folders(self):
        """A program's or library's top folder holds both its entry and its public header."""
        def place(path):
            return path if len(path.parts) == 2 else path.parent
        self.assertIsNone(find_circle((place(user), place(used)) for user, used in self.own))

    def test_layers(self):
        self.assertEqual([f"{user} includes {used}" for user, used in self.own
                          if not may_include(user.parent, used.parent)], [])

    def test_every_folder_has_its_layer(self):
        folders = {user.parent for user, _, _ in self.includes if user.parts[0] == "src"}
        self.assertEqual(folders - set(CORE) - BESIDE_THE_CORE, set())

    def test_the_core_needs_only_standard_c(self):
        self.assertEqual([f"{user} includes {name}" for user, name, used in self.includes
                          if user.parent in CORE and not used
                          and not STANDARD_HEADERS.fullmatch(name)], [])


if __name__ == "__main__":
    unittest.main()
