"""The ladder example, built against an installation alone, gives the installed command's scores.

ci/plugin runs this. METRIC_PREFIX is the installation.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SOURCE = ROOT / "resource/examples/ladder.c"
MODEL = f"path={ROOT / 'testdata/toy_model.json'}"
PREFIX = Path(os.environ["METRIC_PREFIX"])
LIBRARIES = next(PREFIX.rglob("metric-files.pc")).parents[1]
SIZES = {"reference": "320x240", "medium": "240x180", "small": "160x120"}


class InstalledLadder(unittest.TestCase):
    def call(self, *words, **environment):
        return subprocess.check_output(
            words, cwd=self.folder, env=os.environ | environment, text=True
        )

    def pkg_config(self, *words):
        path = str(LIBRARIES / "pkgconfig")
        prefix = f"--define-variable=prefix={PREFIX}"
        return self.call("pkg-config", prefix, *words, PKG_CONFIG_PATH=path).split()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.clips = [f"{name}.mp4" for name in SIZES]
        source = ROOT / "testdata/scene8_ref.y4m"
        for clip, size in zip(self.clips, SIZES.values(), strict=True):
            self.call("ffmpeg", "-v", "error", "-i", source, "-s", size, "-c:v", "mpeg4", clip)
        flags = "-m", MODEL, "--precision", "17", "-q", "-o", "{name}.json"
        self.call(PREFIX / "bin/metric", *self.clips, *flags)

    def check(self, libraries, **environment):
        flags = "-std=c11", "-Wall", "-Wextra", "-Werror", "-o", "ladder"
        self.call("cc", SOURCE, *flags, *self.pkg_config("--cflags", "metric-files"), *libraries)
        lines = self.call("./ladder", MODEL, *self.clips, **environment).splitlines()
        wanted = []
        for name in "medium", "small":
            report = json.loads((self.folder / f"{name}.json").read_text())
            wanted.append((SIZES[name], report["pooled_metrics"]["vmaf"]["mean"], f"{name}.mp4"))
        got = [(size, float(mean), name) for size, mean, name in map(str.split, lines)]
        self.assertEqual(got, wanted)

    def test_the_example_is_short(self):
        self.assertLess(len(SOURCE.read_text().splitlines()), 40)

    def test_with_the_shared_libraries(self):
        self.check(self.pkg_config("--libs", "metric-files"), LD_LIBRARY_PATH=str(LIBRARIES))

    def test_with_the_archives(self):
        # Debian lacks archives for much of what libav needs, so only our libraries are static.
        ours = "metric-files", "metric"
        words = self.pkg_config("--static", "--libs", "--maximum-traverse-depth=2", *ours)
        required = self.pkg_config("--print-requires-private", *ours)
        words += self.pkg_config("--libs", *required)
        self.check([f"-l:lib{w[2:]}.a" if w.startswith("-lmetric") else w for w in words])
        self.assertNotIn("libmetric", self.call("readelf", "--dynamic", "ladder"))


if __name__ == "__main__":
    unittest.main()
