"""The options and files of `spvlink verify`, and --verify on a link."""
import json
import os
import random
import struct
import zlib
from pathlib import Path

from harness import CANNOT_JUDGE, DIFFERENT, PLAIN, SAME, USAGE, DrawingTest, edited, main, spvlink

REFUSED = 1


def read_png(path):
    """The size of the picture, and its rows as they are stored."""
    data, at, packed = path.read_bytes(), 8, b""
    assert data.startswith(b"\x89PNG\r\n\x1a\n")
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + length] if kind == b"IDAT" else b""
        at += 12 + length
    return struct.unpack_from(">II", data, 16), zlib.decompress(packed)


class Command(DrawingTest):
    def setUp(self):
        super().setUp()
        self.files = self.compile(PLAIN, "before")
        self.linked = self.compile(PLAIN, "after")

    def verify(self, *options):
        return spvlink("verify", *self.files, "--against", self.folder / "after", *options)

    def test_images_of_a_difference(self):
        images = self.folder / "images"
        self.assertEqual(self.verify("--images", images).returncode, SAME)
        self.assertFalse(images.exists())
        self.differs(PLAIN, "tint = data;", "tint = data.yxzw;", "--images", images)
        pictures = [read_png(images / f"{name}.png") for name in ("before", "after", "difference")]
        self.assertEqual({size for size, _ in pictures}, {(64, 64)})
        self.assertEqual(len({rows for _, rows in pictures}), 3)

    def test_seed_and_trials(self):
        first = self.verify("--seed", 1, "--trials", 3).stdout
        self.assertIn("over 3 trials", first)
        self.assertEqual(self.verify("--seed", 1, "--trials", 3).stdout, first)
        self.assertNotEqual(self.verify("--seed", 2, "--trials", 3).stdout, first)

    def test_device_by_name_or_index(self):
        for device in ("lavapipe", "LLVMpipe", "0"):
            result = self.verify("--device", device, "--trials", 1)
            self.assertRegex(result.stdout, "^same.*llvmpipe")

    def test_a_portability_driver_is_found(self):
        manifest = Path(os.environ["LAVAPIPE"])
        driver = json.loads(manifest.read_text())["ICD"]
        if "/" in driver["library_path"]:
            driver["library_path"] = str(manifest.parent / driver["library_path"])
        portable = self.folder / "portable.json"
        portable.write_text(json.dumps({"file_format_version": "1.0.1",
                                        "ICD": {**driver, "is_portability_driver": True}}))
        result = spvlink("verify", *self.files, "--against", self.folder / "after", "--trials", 1,
                         VK_ICD_FILENAMES=str(portable), VK_DRIVER_FILES=str(portable))
        self.assertRegex(result.stdout, "^same")

    def test_quiet_and_verbose(self):
        self.assertEqual(self.verify("--quiet").stdout, "")
        self.assertIn("trial 1:", self.verify("--verbose", "--trials", 2).stderr)

    def test_usage(self):
        self.assertEqual(spvlink("verify", *self.files).returncode, USAGE)
        for option, value in (("--trials", 0), ("--seed", "x"), ("--timeout", 0)):
            result = self.verify(option, value)
            self.assertEqual(result.returncode, USAGE)
            self.assertIn(option, result.stderr)

    def test_a_missing_linked_file_is_named(self):
        self.linked[1].unlink()
        result = self.verify()
        self.assertEqual(result.returncode, REFUSED)
        self.assertIn(str(self.linked[1]), result.stderr)

    def test_the_other_byte_order(self):
        data = self.files[0].read_bytes()
        count = len(data) // 4
        self.files[0].write_bytes(struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data)))
        self.assertEqual(self.verify().returncode, SAME)

    def test_an_invalid_linked_module(self):
        self.linked[0].write_bytes(self.linked[0].read_bytes()[:-4])
        result = self.verify()
        self.assertEqual(result.returncode, DIFFERENT)
        self.assertIn("is not valid", result.stdout)

    def test_damage_never_brings_the_command_down(self):
        chance, intact = random.Random(1), self.linked[0].read_bytes()
        for _ in range(12):
            damaged = bytearray(intact)
            damaged[chance.randrange(5, len(intact) // 4) * 4] ^= 1 << chance.randrange(8)
            self.linked[0].write_bytes(damaged)
            result = self.verify("--no-validate", "--trials", 1)
            self.assertRegex(result.stdout + result.stderr, r"^(same|different|cannot judge): ")

    def test_a_link_writes_only_what_is_verified(self):
        result = spvlink("--verify", "-O", *self.files, "-o", self.folder / "checked")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(len(list((self.folder / "checked").iterdir())), 2)

        blank = self.compile(edited(PLAIN, "colour = tint;", "discard;"), "blank")
        result = spvlink("--verify", *blank, "-o", self.folder / "unchecked", "--trials", 2)
        self.assertEqual(result.returncode, CANNOT_JUDGE)
        self.assertIn("next to nothing", result.stderr)
        self.assertFalse((self.folder / "unchecked").exists())


if __name__ == "__main__":
    main()
