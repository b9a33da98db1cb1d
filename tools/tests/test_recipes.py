"""Runs the manual's recipes as they are written."""

import csv
import json
import os
import re
from xml.etree import ElementTree

from support import TESTDATA, TOOLS, ToolTest, needs_ffmpeg

MANUAL = (TESTDATA.parent / "resource/docs/decisions.md").read_text()


@needs_ffmpeg
class Recipes(ToolTest):
    def follow(self, title, source, frames):
        pattern = "-f", "lavfi", "-i", "mandelbrot=size=128x96:end_pts=50,hue=s=0.1"
        layout = "rgb24" if frames == 1 else "yuv420p"
        self.call("ffmpeg", "-v", "error", *pattern, "-frames", frames, "-pix_fmt", layout, source)
        script = re.search(rf"### {title}\n\n```sh\n(.*?)```", MANUAL, re.DOTALL)[1]
        return self.call("bash", "-ec", script, PATH=f"{TOOLS}:{os.environ['PATH']}").out

    def test_choose_a_codec(self):
        self.require_models()
        table = self.follow("Choose a codec", "source.y4m", 6)
        found = json.loads(self.read("codecs.json"))["bd_rate"][0]
        self.assertEqual((found["key"], found["anchor"], found["group"]), ("vmaf", "x264", "vp9"))
        self.assertIn(f"{found['percent']:+.2f} %", table)

    def test_guard_an_encoder(self):
        self.require_models()
        self.follow("Guard an encoder against regressions", "source.y4m", 6)
        suites = ElementTree.fromstring(self.read("gate.xml"))
        self.assertEqual((suites.get("tests"), suites.get("failures")), ("5", "0"))

    def test_rank_image_codecs(self):
        self.assertIn("bit/pixel", self.follow("Rank image codecs", "photo.png", 1))
        rows = list(csv.DictReader(self.read("images.csv").splitlines()))
        self.assertEqual([bool(row["ssimulacra2_bd_rate"]) for row in rows], [0] * 4 + [1] * 4)
        bits = 8 * (self.folder / rows[0]["name"]).stat().st_size
        self.assertAlmostEqual(float(rows[0]["bits_per_pixel"]), bits / (128 * 96), places=5)
