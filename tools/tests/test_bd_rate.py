"""--group: hulls and BD-rates, against SciPy."""

import json
import math
import os
import random
import unittest
from importlib.util import find_spec

from support import ToolTest, needs_ffmpeg, pan, y4m

PSNR = "-n", "--feature", "psnr=enable_mse=true", "--backend", "cpu"


def bd_rate(anchor, tested):
    """Each curve is a list of (rate, score)."""
    from scipy.interpolate import PchipInterpolator

    curves = [sorted((score, math.log(rate)) for rate, score in c) for c in (anchor, tested)]
    low, high = max(c[0][0] for c in curves), min(c[-1][0] for c in curves)
    first, second = (PchipInterpolator(*zip(*c, strict=True)).integrate(low, high) for c in curves)
    return 100 * math.expm1((second - first) / (high - low))


def points(encodes, key):
    return [(encode["kbit_per_second"], encode["scores"][key]["mean"]) for encode in encodes]


def is_beaten(point, others):
    """Whether another point, or a mixture of two, is better at no higher a rate."""
    rate, score = point
    return any(r <= rate and s > score for r, s in others) or any(
        r0 < rate < r1 and s0 + (s1 - s0) * (rate - r0) / (r1 - r0) > score
        for r0, s0 in others
        for r1, s1 in others
    )


@unittest.skipUnless(find_spec("scipy"), "needs SciPy")
class BdRate(ToolTest):
    def ladder(self, name, options, values):
        if not (self.folder / "ref.y4m").exists():
            self.write("grey.y4m", y4m(pan(8)))
            self.ffmpeg("grey.y4m", "-pix_fmt yuv420p", "ref.y4m")
        outputs = [f"{options} {value} {name}{value}.mp4".split() for value in values]
        self.call("ffmpeg", "-v", "error", "-i", "ref.y4m", *(w for o in outputs for w in o))
        return [output[-1] for output in outputs]

    def compare(self, first, second):
        groups = "--group", "a", *first, "--group", "b", *second
        done = self.metric("ref.y4m", *groups, *PSNR, "--precision", 17, "--summary", "s.json")
        return json.loads(self.read("s.json")), done

    def test_random_curves(self):
        chance = random.Random(1)

        def curve():
            inner = [chance.uniform(40, 60) for _ in range(chance.randint(2, 8))]
            scores = sorted([chance.uniform(0, 40), *inner, chance.uniform(60, 100)])
            return list(
                zip(sorted(10 ** chance.uniform(2, 4) for _ in scores), scores, strict=True)
            )

        cases = [(curve(), curve()) for _ in range(300)]
        numbers = [n for case in cases for c in case for n in (len(c), *(v for p in c for v in p))]
        text = "".join(f"{number!r}\n" for number in numbers).encode()
        found = self.call(os.environ["METRIC_BD_RATE"], stdin=text).out.split()
        for case, ours in zip(cases, found, strict=True):
            self.assertAlmostEqual(float(ours), bd_rate(*case), delta=1e-6)

    @needs_ffmpeg
    def test_two_codecs_and_each_refusal(self):
        x264 = self.ladder("x", "-c:v libx264 -qp", (6, 8, 10, 12, 22, 28, 34, 40))
        fine, x264 = x264[:4], x264[4:]
        mpeg4 = self.ladder("m", "-c:v mpeg4 -q:v", (3, 6, 12, 20, 30))
        summary, done = self.compare(x264, mpeg4)
        self.assertEqual([entry["key"] for entry in summary["bd_rate"]][:1], ["psnr_y"])
        found = {e["key"]: e["percent"] for e in summary["bd_rate"]}
        for key in "psnr_y", "mse_y":
            curves = points(summary["encodes"][:4], key), points(summary["encodes"][4:], key)
            self.assertAlmostEqual(found[key], bd_rate(*curves), delta=1e-6)
        self.assertIn(f"{found['psnr_y']:+.2f} %", done.out)

        smaller = self.ladder("s", "-s 48x32 -c:v libx264 -qp", (4, 10, 16, 22, 36))
        summary, _ = self.compare(mpeg4, x264 + smaller)
        every = points(summary["encodes"][5:], "psnr_y")
        hull = [point for point in every if not is_beaten(point, every)]
        self.assertLess(len(hull), len(every))
        self.assertEqual([e["on_hull"] for e in summary["encodes"][5:]], [p in hull for p in every])
        expected = bd_rate(points(summary["encodes"][:5], "psnr_y"), hull)
        self.assertAlmostEqual(summary["bd_rate"][0]["percent"], expected, delta=1e-6)

        wasteful = self.ladder("w", "-vf noise=alls=30:allf=t -c:v libx264 -qp", (10,))
        short = self.ladder("p", "-frames:v 5 -c:v libx264 -qp", (40,))
        for second, cause in (
            (x264[:3] + short, "p40.mp4 covers only part of the reference"),
            (x264[:3], "at least four points, and b has 3"),
            (fine, "do not overlap"),
            (x264 + wasteful, "not monotonic: w10.mp4"),
            ([*x264, "ref.y4m"], "ref.y4m has no bit rate"),
        ):
            summary, done = self.compare(mpeg4, second)
            self.assertIsNone(summary["bd_rate"][0]["percent"])
            self.assertIn(cause, summary["bd_rate"][0]["message"])
            self.assertIn(cause, done.err)

    @needs_ffmpeg
    def test_the_same_frames_labelled_with_another_rate(self):
        qualities = 3, 6, 12, 24
        plain = self.ladder("a", "-c:v mjpeg -q:v", qualities)
        faster = self.ladder("b", "-vf settb=1/50,setpts=N -r 50 -c:v mjpeg -q:v", qualities)
        summary, done = self.compare(plain, faster)
        rates = [encode["kbit_per_second"] for encode in summary["encodes"]]
        self.assertEqual(rates[4:], [2 * rate for rate in rates[:4]])
        self.assertAlmostEqual(summary["bd_rate"][0]["percent"], 0)
        self.assertEqual(done.err.count("plays the same frames at another rate than a3.mp4"), 4)

    def test_each_encode_needs_a_group_and_each_group_an_encode(self):
        for words, cause in (
            ("r a --group g b", "a is in no group"),
            ("r --group g a --group h", "--group h has no encodes"),
            ("-r r --group g --group h -d a", "--group g has no encodes"),
            ("--merge p --group g", "give it to the shards"),
        ):
            self.assertIn(cause, self.metric(*words.split(), code=2).err)
