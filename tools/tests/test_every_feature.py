"""metric-diff with nothing named. Compiling every shader for a software device takes a while."""

import json
import os
import re

from support import TOOLS, ToolTest, pair, y4m


class EveryFeature(ToolTest):
    def test_every_listed_feature_and_map_has_the_cpu_s_bits(self):
        plugin = "--plugin", os.environ["METRIC_EXAMPLE_PLUGIN"]
        listing = self.metric("--list-features", *plugin).out
        flags = "--frame_cnt", 2, "--runs", 1, "--json", "-"
        done = self.call(TOOLS / "metric-diff", *pair("scene8"), *plugin, *flags)
        self.assertNotIn("left out", done.err)
        rows = json.loads(done.out)["comparisons"][0]["metrics"]
        compared = {row["name"] for row in rows if row["compared"]}
        self.assertLessEqual({"gmsd", "cambi", "ciede2000", "ssim map", "sums"}, compared)
        for outputs in re.findall(r"\n  outputs: (.*)", listing):
            self.assertTrue(compared.intersection(outputs.split()), outputs)
        for maps in re.findall(r"\n  maps: (.*)", listing):
            self.assertLessEqual({f"{name} map" for name in maps.split()}, compared)

    def test_a_feature_that_does_not_suit_is_left_out_with_a_warning(self):
        frames = self.write("dots.y4m", y4m([bytes(range(64))] * 2, 8, 8))
        flags = "-n", "--feature", "psnr", "--all-features", "--runs", 1
        done = self.call(TOOLS / "metric-diff", frames, frames, *flags)
        self.assertIn("cambi is left out", done.err)
        self.assertRegex(done.out, r"\nmse map +0 +0  OK\n")
        self.assertNotIn("cambi", done.out)
