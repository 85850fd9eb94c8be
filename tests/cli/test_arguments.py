"""Arguments from @FILE."""
import shutil
import unittest
from pathlib import Path

from command import COLOR, VERT, CommandTest, files


class ArgumentFiles(CommandTest):
    def test_however_the_file_is_saved(self):
        shutil.copy(COLOR, "it's a.frag.spv")
        self.spvlink("-O", VERT, "it's a.frag.spv", "-o", "expected")
        Path("inner").write_text("-O")
        text = f'# ours\n@inner {VERT}\n\t"it\'s a.frag.spv"\n-o \'out dir\''
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            for newline in ("\n", "\r\n", "\r"):
                Path("args").write_text(text, encoding=encoding, newline=newline)
                self.spvlink("@args")
                self.assertEqual(files("out dir"), files("expected"))
                shutil.rmtree("out dir")

    def test_what_is_not_expanded(self):
        shutil.copy(VERT, "@a.vert.spv")
        self.spvlink("@a.vert.spv", COLOR, "-o", "out")
        self.assertEqual(self.spvlink("run", "-q", "echo", "@none").stdout, "@none\n")

    def test_bad_files(self):
        for text, cause in (('-O\n"open\n', "args:2: a quote"), ("@args", "name itself")):
            Path("args").write_text(text)
            self.refused(["@args"], cause, status=2)
        self.refused(["@none"], "none", "No such file", status=2)
        self.refused(["@" + VERT], VERT, "not text", status=2)
        Path("args").write_text(f"{VERT} {COLOR} -o out --report args")
        self.refused(["@args"], "overwrite")


if __name__ == "__main__":
    unittest.main()
