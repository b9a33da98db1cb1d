"""metric-diff --self-test and metric-bench --soak, on a good driver and on one that miscompiles."""

import ctypes.util
import unittest

from support import TOOLS, TOY, ToolTest, pair

needs_lavapipe = unittest.skipUnless(ctypes.util.find_library("vulkan_lvp"), "needs lavapipe")


@needs_lavapipe
class Drivers(ToolTest):
    def test_the_self_test_prints_a_row_and_names_what_fails(self):
        row = self.call(TOOLS / "metric-diff", "--self-test", "--all-devices").out
        self.assertRegex(row, r"^\| llvmpipe[^|]+\| llvmpipe Mesa[^|]+\| [\d.]+ \| 1\d features pass")
        self.assertEqual(row.count("\n"), 1)
        bad = self.call(TOOLS / "metric-diff", "--self-test", code=1, METRIC_SIMULATE="miscompile")
        self.assertRegex(bad.out, r"FAILED: .*psnr")
        self.assertIn("on the GPU, but", bad.err)

    def test_a_soak_checks_every_repeat(self):
        flags = *pair("tiny"), "-m", TOY, "--backend", "vulkan", "--pairs", 3, "--soak", 100
        said = self.call(TOOLS / "metric-bench", *flags).out
        self.assertEqual(said.count("peak memory"), 10)
        self.assertIn("34 of 34 repeats equal", said)
        # The self-test's verdict is cached by now, so only the soak can notice.
        said = self.call(TOOLS / "metric-bench", *flags, code=1, METRIC_SIMULATE="miscompile").out
        self.assertIn("0 of 34 repeats equal", said)
