"""Pictures that are converted on the GPU give what the CPU's give, whatever else a run does."""

import json
import re

from sharding import split_part
from support import ToolTest, pan, scores, spoil, y4m

FRAMES = pan(10)
# Lavapipe is slow to compile the shaders of other features.
PSNR = "-n", "--feature", "psnr", "--precision", 17
VULKAN, CPU = ("--backend", "vulkan"), ("--backend", "cpu")


class Conversion(ToolTest):
    def setUp(self):
        super().setUp()
        small = spoil(pan(10, width=61, height=40), 9)
        self.ref = self.write("ref.y4m", y4m(FRAMES, tags="F25:1 Cmono XCOLORRANGE=LIMITED"))
        self.dis = self.write("dis.y4m", y4m(small, 61, 40, "F25:1 Cmono XCOLORRANGE=FULL"))

    def scores(self, *flags):
        done = self.metric(self.ref, self.dis, *PSNR, *flags, "--json", "-o", "-")
        return scores(json.loads(done.out))

    def test_every_route_gives_the_same_scores(self):
        bicubic = self.scores(*CPU)
        self.assertEqual(self.scores(*VULKAN), bicubic)
        self.assertEqual(self.scores(*VULKAN, "--verify", 2), bicubic)
        for scaler in "lanczos", "libyuv-box":
            wanted = self.scores(*CPU, "--scaler", scaler)
            self.assertEqual(self.scores(*VULKAN, "--scaler", scaler), wanted)
            self.assertNotEqual(wanted, bicubic)

    def test_verify_says_when_the_gpu_had_no_room_to_convert(self):
        large = self.write("large.y4m", y4m(pan(2, width=640, height=360), 640, 360))
        words = large, self.dis, *PSNR, *VULKAN, "--verify", 1
        self.assertNotIn("verified", self.metric(*words).err)
        done = self.metric(*words, "--device-memory", 1)
        self.assertEqual(done.err.count("not all of its conversions are verified"), 1)

    def test_stills_and_maps_are_the_same(self):
        written = []
        for name, backend in ("cpu", CPU), ("gpu", VULKAN):
            words = "--html", f"{name}.html", "--maps", name, "--map-name", "mse"
            self.metric(self.ref, self.dis, *PSNR, *backend, *words)
            maps = {path.name: path.read_bytes() for path in (self.folder / name).iterdir()}
            written.append((maps, re.findall(r"base64,[\w+/]{99,}", self.read(f"{name}.html"))))
        self.assertTrue(all(written[0]))
        self.assertEqual(written[0], written[1])

    def test_parts_hold_the_same_seams_and_thumbnails(self):
        parts = []
        for backend in CPU, VULKAN:
            self.metric(self.ref, self.dis, *PSNR, *backend, "--shard", "1/3", "-o", "part")
            parts.append(split_part((self.folder / "part").read_bytes()))
            (self.folder / "part").unlink()
        self.assertEqual(parts[0][0]["inputs"], parts[1][0]["inputs"])
        self.assertEqual(parts[0][1:], parts[1][1:])
