"""The verify option in a build."""
import unittest

from command import COLOR, FOGGY, VERT, CommandTest, files, pipeline


class Verify(CommandTest):
    def test_a_pipeline_that_cannot_be_judged_is_left_out(self):
        manifest = self.manifest(pipeline("drawn", VERT, FOGGY, verify=True),
                                 pipeline("trusted", VERT, COLOR), options={"no_validate": True})
        for sharing in ("keep", "split"):
            command = ("build", manifest, "--sharing", sharing, "--trials", 2, "-o", sharing)
            result = self.spvlink(*command, "--device", "no such device", status=1)
            self.assertIn('error: pipeline "drawn"', result.stderr)
            self.assertEqual((list(self.built(sharing)), len(files(sharing))), (["trusted"], 3))
            self.spvlink(*command)
            self.assertEqual(list(self.built(sharing)), ["drawn", "trusted"])


if __name__ == "__main__":
    unittest.main()
