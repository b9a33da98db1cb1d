"""Y4M and raw input, from files and pipes, and its preparation."""

import os
import subprocess
import threading

from support import TOOLS, TOY, ToolTest, pair, pan, scores, spoil, y4m

FRAMES = pan(6)
SPOILT = spoil(FRAMES, 9)


def words(frames, shift):
    return [b"".join((v << shift).to_bytes(2, "little") for v in frame) for frame in frames]


class Inputs(ToolTest):
    def setUp(self):
        super().setUp()
        self.ref, self.dis = self.write("ref.y4m", y4m(FRAMES)), self.write("dis.y4m", y4m(SPOILT))
        self.clean = scores(self.report(self.ref, self.dis))

    def test_raw_and_standard_input(self):
        raw = "-w", 96, "-h", 64, "-p", 400, "-b", 8
        self.assertEqual(scores(self.report(self.ref, "-", stdin=y4m(SPOILT))), self.clean)
        self.assertEqual(
            scores(self.report("-", self.dis, *raw, stdin=b"".join(FRAMES))), self.clean
        )
        self.assertIn("only once", self.metric("-", "-", "-m", TOY, code=1).err)

    def test_odd_sizes_hold_chroma_rounded_up_and_score_it_rounded_down(self):
        luma, rest = bytes(35 * 33), 18 * 17 - 17 * 16
        marked = (bytes(17) + b"\xff") * 16 + b"\xff" * 18
        self.assertEqual(marked.count(255), rest)
        ref = self.write("a.y4m", y4m([luma + bytes(2 * 18 * 17)] * 2, 35, 33, "C420"))
        dis = self.write("b.y4m", y4m([luma + 2 * marked] * 2, 35, 33, "C420"))
        self.assertEqual([frame["psnr_cr"] for frame in scores(self.report(ref, dis))], [60, 60])

    def test_one_writer_may_fill_the_second_pipe_first(self):
        ref, dis = (path.read_bytes() for path in pair("scene8"))
        long_ref, long_dis = (data + data[data.index(b"FRAME") :] for data in (ref, dis))

        def feed():
            with open(self.folder / "b", "wb") as second, open(self.folder / "a", "wb") as first:
                second.write(long_dis)
                second.flush()
                first.write(long_ref)

        for name in "ab":
            os.mkfifo(self.folder / name)
        threading.Thread(target=feed, daemon=True).start()
        self.assertEqual(
            scores(self.report("a", "b"))[:6], scores(self.report(*pair("scene8")))[:6]
        )

    def test_a_pipe_that_never_ends_does_not_hold_the_run_up(self):
        command = [TOOLS / "metric", self.ref, "-", "-m", TOY, "-q"]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, bufsize=0, **pipes) as process:
            process.stdin.write(y4m(SPOILT + SPOILT[:2]))
            self.assertEqual(process.wait(60), 0)
            self.assertIn(b"at least 8", process.stderr.read())

    def test_a_short_encode_cuts_only_its_own_scores(self):
        short = self.write("short.y4m", y4m(SPOILT[:4]))
        flags = "-m", TOY, "--precision", 17, "-o", "{name}.csv"
        self.assertRegex(self.metric(self.ref, short, self.dis, *flags).err, "6 frames .* has 4")
        together = self.read("short.csv"), self.read("dis.csv")
        for encode in short, self.dis:
            self.metric(self.ref, encode, *flags)
        self.assertEqual(together, (self.read("short.csv"), self.read("dis.csv")))

    def test_the_shallower_input_is_shifted_up(self):
        deep = [
            self.write(f"{n}.y4m", y4m(words(frames, 4), tags="Cmono12"))
            for n, frames in enumerate((FRAMES, SPOILT))
        ]
        wanted = scores(self.report(*deep))
        self.assertEqual(scores(self.report(self.ref, deep[1])), wanted)
        self.assertEqual(scores(self.report(deep[0], self.dis)), wanted)

    def test_ranges_are_converted_except_under_the_name_vmaf(self):
        limited = [bytes(16 + int(v * 219 / 255 + 0.5) for v in frame) for frame in FRAMES]
        ref = self.write("limited.y4m", y4m(limited))
        dis = self.write("full.y4m", y4m(FRAMES, tags="Cmono XCOLORRANGE=FULL"))
        report = self.report(ref, dis)
        self.assertEqual(report["pooled_metrics"]["psnr_y"]["min"], 60)
        self.assertTrue(report["libmetric"]["range_converted"])
        self.assertIn("full range to", report["said"])
        self.assertGreater(self.report(dis, ref)["pooled_metrics"]["psnr_y"]["min"], 50)
        (self.folder / "vmaf").symlink_to(TOOLS / "metric")
        done = self.call(
            "./vmaf", "-r", ref, "-d", dis, "-n", "--feature", "psnr", "--csv", "-o", "-"
        )
        self.assertIn("range", done.err)
        self.assertNotIn("60.0", done.out)

    def test_a_named_scaler(self):
        small = [frame[: 48 * 32] for frame in SPOILT]
        doubled = [
            bytes(frame[y // 2 * 48 + x // 2] for y in range(64) for x in range(96))
            for frame in small
        ]
        dis = self.write("small.y4m", y4m(small, 48, 32))
        report = self.report(self.ref, dis, "--scaler", "libyuv-point")
        self.assertEqual(scores(report), scores(self.report(self.ref, "-", stdin=y4m(doubled))))
        self.assertEqual(report["libmetric"]["scaler"], "libyuv-point")
        default = self.report(self.ref, dis)["libmetric"]["scaler"]
        self.assertEqual(default, "bicubic+accurate_rnd+bitexact")

    def test_warnings_about_settings(self):
        self.assertEqual(self.report(self.ref, self.dis, "--subsample", 3)["said"], "")
        self.assertIn("even", self.report(self.ref, self.dis, "--subsample", 2)["said"])
        self.require_models()
        hd = self.write("hd.y4m", y4m([bytes(1920 * 1080)], 1920, 1080))
        self.assertEqual(self.metric(hd, hd).err, "")
        self.assertIn("made for 2160p", self.metric(hd, hd, "-m", "version=vmaf_4k_v0.6.1").err)

    def test_bad_input_names_its_cause(self):
        for data, cause in (
            (b"", "empty"),
            (b"<html>404</html>" * 9, "Raw video needs"),
            (y4m([]), "no whole frames"),
            (y4m(SPOILT)[:-1].replace(b"W96", b"W95"), "does not start with FRAME"),
            (y4m(SPOILT, width=20000), "16384"),
            (y4m(SPOILT, tags="C420p99"), "C420p99"),
            (y4m(words(SPOILT, 8), tags="Cmono10"), "beyond the range of 10 bits"),
            (y4m([b"\0\2" * 95 * 64 + (b"\0\2" * 48)[:-1] * 64] * 9, 95, 64, "C420p10"), "short"),
            (b"YUV4MPEG2 W96 H64", "header"),
            (y4m(SPOILT, 16384, 16384, "C444p16"), "no whole frames: one of 16384x16384"),
            (y4m(SPOILT, tags="Cmono X" + "x" * 2**16), "header is over the limit of 65536"),
            (
                y4m(SPOILT).replace(b"FRAME", b"FRAME" + b" " * 2**16, 1),
                "frame 0 is over the limit",
            ),
        ):
            with self.subTest(cause):
                done = self.metric(self.ref, self.write("bad", data), "-m", TOY, "-o", "o", code=1)
                self.assertRegex(done.err, cause)
                self.assertFalse((self.folder / "o").exists())
        self.assertIn("folder", self.metric(self.ref, ".", "-m", TOY, code=1).err)
        self.assertIn("No such file", self.metric(self.ref, "absent", "-m", TOY, code=1).err)
