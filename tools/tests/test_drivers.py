"""metric-diff --self-test and metric-bench --soak, on a good driver and on one that miscompiles."""

import ctypes.util
import os
import re
import unittest

from support import TOOLS, ToolTest, pair, y4m

needs_lavapipe = unittest.skipUnless(ctypes.util.find_library("vulkan_lvp"), "needs lavapipe")


@needs_lavapipe
class Drivers(ToolTest):
    def setUp(self):
        super().setUp()
        self.environment["VK_DRIVER_FILES"] = os.environ["METRIC_SIMULATED_MANIFEST"]

    def test_the_self_test_prints_a_row_and_names_what_fails(self):
        command = TOOLS / "metric-diff", "--self-test", "--feature", "psnr", "--feature", "motion"
        row = self.call(*command, "--all-devices").out
        self.assertRegex(
            row, r"^\| llvmpipe[^|]+\| llvmpipe Mesa[^|]+\| [\d.]+ \| 2 features pass \|\n$"
        )
        bad = self.call(*command, code=1, METRIC_SIMULATE="miscompile")
        self.assertIn("0 features pass; FAILED: motion, psnr |", bad.out)
        self.assertIn("on the GPU, but", bad.err)
        self.assertIn("name of a", self.call(*command[:3], "pnsr", code=2).err)

    def test_pictures_in_imported_pages_are_valid_vulkan(self):
        frames = [bytes(range(n, 250 + n)) * 9600 for n in range(4)]
        clips = [self.write(f"{n}.y4m", y4m(frames[n : n + 3], 2000, 1200)) for n in (0, 1)]
        flags = "-n", "--feature", "psnr", "--validate"
        self.call(TOOLS / "metric-diff", *clips, *flags, METRIC_SIMULATE="gpu nvidia")

    def test_a_soak_counts_only_its_own_memory(self):
        held = b"x" * (1 << 30)
        flags = *pair("tiny"), "-n", "--feature", "psnr", "--backend", "cpu", "--soak", 20
        said = self.call(TOOLS / "metric-bench", *flags).out
        peak = float(re.findall(r"peak memory ([\d.]+) MiB", said)[-1])
        self.assertTrue(0 < peak < len(held) >> 20, said)

    def test_a_soak_checks_every_repeat(self):
        flags = (
            *pair("tiny"),
            "-n",
            "--feature",
            "psnr",
            "--backend",
            "vulkan",
            "--pairs",
            3,
            "--soak",
            100,
        )
        said = self.call(TOOLS / "metric-bench", *flags).out
        self.assertEqual(said.count("peak memory"), 10)
        self.assertIn("34 of 34 repeats equal", said)
        # The self-test's verdict is cached by now, so only the soak can notice.
        said = self.call(TOOLS / "metric-bench", *flags, code=1, METRIC_SIMULATE="miscompile").out
        self.assertIn("0 of 34 repeats equal", said)
