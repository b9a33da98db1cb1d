"""Interleaved RGB in memory scores as a PNG of the same pixels does."""

import warnings
from itertools import product

import numpy as np
from support import ToolTest, needs_ffmpeg
from test_images import png

from libmetric import RGB, FormatError, MetricWarning, score

REQUESTS = {"models": (), "features": ["ssimulacra2", "butteraugli", "psnr"]}


class Images(ToolTest):
    def png_of(self, name, image):
        pixels = image.reshape(-1, image.shape[2]).tolist()
        return self.folder / self.write(name, png(pixels, depth=8 * image.itemsize))

    @needs_ffmpeg
    def test_an_array_scores_as_its_png(self):
        self.enterContext(warnings.catch_warnings(action="ignore", category=MetricWarning))
        for dtype, channels in product((np.uint8, np.uint16), (3, 4)):
            top = np.iinfo(dtype).max
            reference = np.random.default_rng(1).integers(0, top, (40, 48, channels), dtype)[::-1]
            encode = reference // (top // 16) * (top // 16)
            paths = self.png_of("a.png", reference), self.png_of("b.png", encode)
            expected = score(*paths, **REQUESTS)
            self.assertLess(expected["ssimulacra2"][0], 100)
            self.assertEqual(score(RGB(reference), RGB(encode), **REQUESTS), expected)
            self.assertEqual(score(paths[0], RGB(encode), **REQUESTS), expected)

    @needs_ffmpeg
    def test_a_filter_runs_over_an_array(self):
        self.enterContext(warnings.catch_warnings(action="ignore", category=MetricWarning))
        reference = np.random.default_rng(1).integers(0, 255, (40, 48, 3), np.uint8)
        encode = reference // 16 * 16
        self.assertEqual(
            score(RGB(reference[::-1]), RGB(encode), reference_filter="vflip", **REQUESTS),
            score(RGB(reference), RGB(encode), **REQUESTS),
        )

    def test_a_memory_mapped_array_is_taken(self):
        mapped = np.memmap(self.folder / "pixels", np.uint8, "w+", shape=(8, 8, 3))
        self.assertEqual(RGB(mapped).pixels.shape, (8, 8, 3))

    def test_three_planes_first_are_still_three_frames(self):
        frames = np.zeros((3, 40, 48), np.uint8)
        self.assertEqual(len(score(frames, frames, models=(), features="psnr")["psnr_y"]), 3)
        with self.assertRaisesRegex(FormatError, "channels last"):
            RGB(frames)
        with self.assertRaisesRegex(FormatError, "uint8 or uint16"):
            RGB(np.zeros((8, 8, 3)))
