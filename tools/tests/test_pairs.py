"""Pairs that look alike but are stored differently, and an encode's independence of the others."""

import json
import os
import random

from support import TOOLS, ToolTest, needs_ffmpeg, pan, scores, spoil, y4m

CEILING = 60  # PSNR's, at 8 bits
GATE = "--fail-below", "psnr_y:min=1"
EXACT = "-n", "--feature", "psnr=enable_apsnr=true", "--feature", "motion", "--precision", 17
LOSSLESS = "-c:v ffv1"


def boxed(frames, top, bottom, width=96):
    return [bytes([16]) * width * top + frame + bytes([16]) * width * bottom for frame in frames]


class Pairs(ToolTest):
    def clip(self, name, frames, rate=25, **more):
        return self.write(name, y4m(frames, tags=f"F{rate}:1 Cmono", **more))

    def colour_source(self, count=4):
        self.call(
            "ffmpeg",
            "-v",
            "error",
            "-f",
            "lavfi",
            "-i",
            "gradients=s=96x64:n=8:seed=1:speed=0.1",
            "-frames:v",
            count,
            "-pix_fmt",
            "rgb24",
            "-c:v",
            "png",
            "rgb.mkv",
        )
        return "rgb.mkv"

    def tagged(self, source, name, matrix, more="", pixels="yuv444p", range_="tv"):
        graph = f"scale=out_color_matrix={matrix}:out_range={range_}{more},format={pixels}"
        tags = f"-colorspace {matrix} -color_range {range_}"
        return self.ffmpeg(source, f"-vf {graph} {tags} {LOSSLESS}", name)

    def values(self, name):
        report = json.loads(self.read(name))
        return report["frames"], report["aggregate_metrics"], report["libmetric"]["encode"]

    def assert_perfect(self, *words):
        """The pair reaches PSNR's ceiling and passes a gate, on both back ends and from shards."""
        report = self.report(*words, *GATE, "--backend", "cpu")
        self.assertEqual({frame["psnr_y"] for frame in scores(report)}, {CEILING})
        self.assertEqual(scores(self.report(*words, "--backend", "vulkan")), scores(report))
        self.metric(*words, *EXACT, "-o", "whole.json")
        for shard in range(3):
            self.metric(*words, *EXACT, "--shard", f"{shard}/3", "-o", f"part{shard}")
        self.metric("--merge", "part0", "part1", "part2", "--precision", 17, "-o", "merged.json")
        self.assertEqual(self.values("merged.json"), self.values("whole.json"))
        return report

    def assert_mismatch(self, kind, cause, *words):
        report = self.report(*words, *GATE, code=3)
        self.assertEqual(report["libmetric"]["mismatches"], [kind])
        self.assertRegex(report["said"], cause)
        self.assertIn("--allow-mismatch", report["said"])
        self.metric(*words, *EXACT, "--shard", "0/1", "-o", "part")
        self.assertRegex(self.metric("--merge", "part", *GATE, code=3).err, cause)
        return report

    def test_a_lower_rate_is_paired_by_time(self):
        frames = pan(36)
        for rate, kept in (
            (30, range(0, 36, 2)),
            (30, range(1, 36, 2)),
            (20, range(1, 36, 3)),
            (24, [n * 5 // 2 for n in range(15)]),
            (24, [(n * 10 + 4) // 4 for n in range(14)]),
        ):
            fast = self.clip("fast.y4m", frames, 60)
            slow = self.clip("slow.y4m", [frames[n] for n in kept], rate)
            for pair in (fast, slow), (slow, fast):
                report = self.report(*pair, *GATE)
                self.assertEqual(
                    [frame["psnr_y"] for frame in scores(report)], [CEILING] * len(kept)
                )
                self.assertIn("paired by time", report["said"])
        self.assert_perfect(fast, slow)

    def test_a_relabelled_rate_is_paired_in_order(self):
        report = self.report(self.clip("a.y4m", pan(8), 50), self.clip("b.y4m", pan(8), 25), *GATE)
        self.assertEqual([frame["psnr_y"] for frame in scores(report)], [CEILING] * 8)
        self.assertEqual(report["said"], "")

    def test_rates_that_explain_no_length_are_a_mismatch(self):
        pair = self.clip("a.y4m", pan(20), 50), self.clip("b.y4m", pan(14), 25)
        self.assert_mismatch("frame_rate", "--reference-filter fps=25", *pair, "--frame_cnt", 6)

    def test_a_pipe_at_another_rate_whose_end_is_never_seen(self):
        frames = [pan(1)[0]] * 8
        words = "-", self.clip("slow.y4m", frames[::2]), "--frame_cnt", 3, "--backend", "cpu"
        report = self.report(*words, *GATE, stdin=y4m(frames, tags="F50:1 Cmono"), code=3)
        self.assertEqual(report["libmetric"]["mismatches"], ["frame_rate"])
        self.assertIn("--reference-filter fps=25", report["said"])

    def test_the_pictures_show_whether_a_pipe_only_has_another_label(self):
        frames = pan(16)
        piped = y4m(frames, tags="F50:1 Cmono")
        for kept, code, mismatches in (frames, 0, []), (frames[::2], 3, ["frame_rate"]):
            words = "-", self.clip("slow.y4m", kept), "--frame_cnt", 8, "--backend", "cpu"
            report = self.report(*words, *GATE, stdin=piped, code=code)
            self.assertEqual(report["libmetric"]["mismatches"], mismatches)
        self.psnr("-", "slow.y4m", "--frame_cnt", 1, *GATE, stdin=piped)

    @needs_ffmpeg
    def test_a_pipe_that_is_paired_by_time(self):
        frames = pan(18)
        fast = self.ffmpeg(self.clip("fast.y4m", frames, 60), LOSSLESS, "fast.mkv")
        words = "-", self.clip("slow.y4m", frames[1::3], 20), *GATE, "--backend", "cpu"
        piped = (self.folder / fast).read_bytes()
        report = self.report(*words, stdin=piped, code=3)
        self.assertEqual(report["libmetric"]["mismatches"], ["frame_rate"])
        self.assertRegex(report["said"], "are guessed; .* --reference-filter fps=20")
        mended = self.psnr(*words, "--reference-filter", "fps=20", stdin=piped)[0]
        self.assertEqual(mended, [CEILING] * 6)

    def test_black_bars(self):
        frames = pan(6)
        pair = self.clip("a.y4m", boxed(frames, 12, 12), height=88), self.clip("b.y4m", frames)
        flags = "--scaler", "libyuv-bilinear"
        self.assert_mismatch("framing", "--crop 96:64:0:12, or --crop auto", *pair, *flags)
        self.metric(*pair, *flags, *EXACT, *GATE, "--allow-mismatch")
        self.assertIn(
            "cropped to 96:64:0:12", self.assert_perfect(*pair, "--crop", "96:64:0:12")["said"]
        )
        self.clip("a.y4m", boxed(frames, 4, 20), height=88)
        self.assertIn(
            "cropped to 96:64:0:4", self.assert_perfect(*pair, "--crop", "auto", *flags)["said"]
        )
        self.clip("a.y4m", pan(6, height=88), height=88)
        self.assert_mismatch("framing", "another shape", *pair, "--crop", "auto", *flags)

    def test_padding(self):
        frames = pan(6)
        pair = self.clip("a.y4m", frames), self.clip("b.y4m", boxed(frames, 0, 2), height=66)
        self.assert_mismatch("framing", "--encode-crop 96:64:0:0", *pair, "--scaler", "libyuv-box")
        self.assert_perfect(*pair, "--encode-crop", "96:64:0:0")

    def test_bad_crops_and_sizes(self):
        pair = self.clip("a.y4m", pan(2)), self.clip("b.y4m", pan(2))
        for flag, value in ("--crop", "96:64"), ("--encode-crop", "auto"), ("--size", "0x4"):
            self.assertIn(flag, self.metric(*pair, *EXACT, flag, value, code=2).err)
        self.assertIn(
            "outside a.y4m", self.metric(*pair, *EXACT, "--crop", "96:64:0:2", code=1).err
        )
        self.assertIn("published", self.metric(*pair, *EXACT, "--size", "model", code=2).err)

    @needs_ffmpeg
    def test_a_size_scales_both(self):
        pair = self.clip("a.y4m", pan(3)), self.clip("b.y4m", spoil(pan(3), 9))
        graph = "-vf scale=144:96:flags=bicubic+accurate_rnd+bitexact -strict -1"
        scaled = [self.ffmpeg(name, graph, f"large-{name}") for name in pair]
        self.assertEqual(
            scores(self.report(*pair, "--size", "144x96")), scores(self.report(*scaled))
        )

    @needs_ffmpeg
    def test_the_size_of_a_model(self):
        self.require_models()
        pair = self.clip("a.y4m", pan(1)), self.clip("b.y4m", spoil(pan(1), 9))
        self.assertIn(
            "--size model", self.metric(*pair, "--size", "1280x720", "--fail-below", "min=0").err
        )
        done = self.metric(*pair, "--size", "model", "--json", "-o", "-")
        scored = json.loads(done.out)["libmetric"]["scored"]
        self.assertEqual((scored["width"], scored["height"]), (1620, 1080))
        self.assertNotIn("is made for", done.err)

    @needs_ffmpeg
    def test_tagged_matrices_are_converted(self):
        rgb = self.colour_source()
        a, b = self.tagged(rgb, "a.mkv", "bt709"), self.tagged(rgb, "b.mkv", "smpte170m")
        for pair in (a, b), (b, a), (rgb, a), (rgb, b), (a, rgb):
            report = self.report(*pair, *GATE)
            lowest = min(
                frame[f"psnr_{plane}"] for frame in scores(report) for plane in ("y", "cb", "cr")
            )
            self.assertGreater(lowest, 45, pair)
        self.assertIn("smpte170m matrix to the reference's bt709", self.report(a, b)["said"])
        os.symlink(TOOLS / "metric", self.folder / "vmaf")
        done = self.call("./vmaf", "-r", a, "-d", b, *EXACT, *GATE, "--json", "-o", "-")
        self.assertIn("compared as they are", done.err)
        self.assertLess(json.loads(done.out)["pooled_metrics"]["psnr_y"]["max"], 45)

    def assert_close(self, *words):
        psnr, said = self.psnr(*words, *GATE)
        self.assertGreater(min(psnr), 45, said)

    @needs_ffmpeg
    def test_rgb_beside_the_rarer_matrices(self):
        rgb = self.colour_source()
        for matrix in "smpte240m", "fcc":
            coded = self.tagged(rgb, "coded.mkv", matrix)
            self.assertEqual(self.psnr(rgb, coded)[0], self.psnr(coded, rgb)[0])
            self.assert_close(rgb, coded)
        other = self.ffmpeg(
            coded, f"-colorspace ycgco -vf setparams=colorspace=ycgco {LOSSLESS}", "other.mkv"
        )
        self.assert_mismatch("matrix", "is ycgco", rgb, other)
        self.assert_mismatch("matrix", "is ycgco", other, rgb)

    @needs_ffmpeg
    def test_the_matrix_that_a_filter_leaves(self):
        rgb = self.colour_source()
        a, b = self.tagged(rgb, "a.mkv", "bt709"), self.tagged(rgb, "b.mkv", "smpte170m")
        self.assert_close(rgb, a, "--reference-filter", "format=yuv444p")
        to_709 = "scale=in_color_matrix=bt601:out_color_matrix=bt709,format=yuv444p"
        for reference, encode in (a, b), (rgb, b), (b, rgb):
            self.assert_close(reference, encode, "--encode-filter", to_709)

    @needs_ffmpeg
    def test_a_matrix_that_changes_in_mid_stream(self):
        source = self.clip("source.y4m", pan(8))

        def joined(*matrices):
            data = b""
            for n, matrix in enumerate(matrices):
                graph = f"trim=start_frame={4 * n}:end_frame={4 * n + 4},setpts=PTS-STARTPTS"
                graph += f",format=yuv420p,setparams=colorspace={matrix}"
                name = self.ffmpeg(source, f"-vf {graph} -colorspace {matrix} -qp 0", "half.h264")
                data += (self.folder / name).read_bytes()
            return self.write("joined.h264", data)

        self.assertNotIn("matrix", self.psnr(source, joined("bt470bg", "smpte170m"), *GATE)[1])
        pair = source, joined("bt709", "smpte170m")
        said = self.psnr(*pair, *GATE, code=3)[1]
        self.assertEqual(said.count("changes its matrix to smpte170m"), 1, said)
        self.psnr(*pair, *GATE, "--allow-mismatch")
        self.psnr(*pair, *GATE, "--encode-filter", "scale=out_color_matrix=bt709")
        self.sharded_psnr(*pair)
        self.metric("--merge", "0.part", "1.part", *GATE, code=3)

    @needs_ffmpeg
    def test_a_transfer_function_or_primaries_that_change_in_mid_stream(self):
        source = self.clip("source.y4m", pan(1) * 4)
        half = self.ffmpeg(source, "-frames 2 -pix_fmt yuv420p -qp 0", "half.h264")

        def tagged(transfer, primaries):
            tags = f"transfer_characteristics={transfer}:colour_primaries={primaries}"
            name = self.ffmpeg(half, f"-c copy -bsf:v h264_metadata={tags}", "tagged.h264")
            return (self.folder / name).read_bytes()

        plain, untagged = tagged(1, 1), tagged(2, 2)
        for data, change in (
            (plain + tagged(6, 1), None),
            (untagged + plain, None),
            (tagged(18, 1) + plain, None),
            (untagged + tagged(16, 2), "transfer function"),
            (plain + tagged(18, 1), "transfer function"),
            (plain + tagged(1, 9), "primaries"),
        ):
            joined = self.write("joined.h264", data)
            said = self.psnr(source, joined, *GATE, code=3 if change else 0)[1]
            self.assertEqual(said.count(f"changes its {change or ''}"), bool(change), said)

    @needs_ffmpeg
    def test_a_still_of_a_video(self):
        tags = ",setparams=color_trc=bt470m:color_primaries=smpte170m"
        video = self.tagged(self.colour_source(), "video.mkv", "smpte170m", tags)
        fast = self.ffmpeg(video, f"-r 60 {LOSSLESS}", "fast.mkv")
        still = self.ffmpeg(video, "-frames:v 1", "still.png")
        self.assertIn(b"cHRM", (self.folder / still).read_bytes())
        self.assert_close(still, fast, "--frame_cnt", 1)
        self.assert_close(fast, still, "--frame_cnt", 1)

    @needs_ffmpeg
    def test_tags_that_settle_nothing(self):
        source = self.clip("source.y4m", pan(4))

        def copy(name, tags):
            return self.ffmpeg(source, f"-pix_fmt yuv420p -vf setparams={tags} {LOSSLESS}", name)

        plain = copy("plain.mkv", "color_trc=bt709:color_primaries=bt709")
        pq = copy("pq.mkv", "color_trc=smpte2084")
        self.assert_mismatch("transfer", "is bt709, but the reference's is smpte2084", pq, plain)
        self.assert_mismatch(
            "transfer", "arib-std-b67", pq, copy("hlg.mkv", "color_trc=arib-std-b67")
        )
        self.assert_mismatch(
            "primaries", "bt2020", plain, copy("wide.mkv", "color_primaries=bt2020")
        )
        self.report(plain, copy("same.mkv", "color_trc=smpte170m"), *GATE)
        self.report(source, pq, *GATE)
        fields = self.write("fields.y4m", y4m(pan(4), tags="F25:1 It Cmono"))
        self.assert_mismatch("scan", "--reference-filter yadif", fields, source)

    @needs_ffmpeg
    def test_the_bit_rate_is_that_of_the_scored_frames(self):
        frames = pan(8)
        led = self.ffmpeg(
            self.clip("led.y4m", [bytes(96 * 64)] * 8 + frames), f"{LOSSLESS} -g 1", "led.mkv"
        )
        source = self.clip("source.y4m", frames)
        bare = self.ffmpeg(source, f"{LOSSLESS} -g 1", "bare.mkv")

        def rate(*words):
            return self.metric(*words).out.splitlines()[1].split()[2]

        wanted, skipping = rate(source, bare, *EXACT), (source, led, *EXACT, "--frame_skip_dist", 8)
        self.assertEqual(rate(*skipping), wanted)
        for shard in range(2):
            self.metric(*skipping, "--shard", f"{shard}/2", "-o", f"part{shard}")
        self.assertEqual(rate("--merge", "part0", "part1"), wanted)

    def assert_independent(self, source, encodes, *flags):
        """Each encode has the scores of a run alone: beside the others, and from shards."""
        alone = {}
        for encode in encodes:
            self.metric(source, encode, *flags, "-o", "alone.json")
            alone[encode] = self.values("alone.json")

        def check(*words, **more):
            self.metric(*words, "--precision", 17, "-o", "{name}.json", **more)
            for encode in encodes:
                self.assertEqual(self.values(encode.split(".")[0] + ".json"), alone[encode], words)

        check(source, *encodes, *flags)
        for shard in range(2):
            self.metric(
                source, *encodes[::-1], *flags, "--shard", f"{shard}/2", "-o", f"part{shard}"
            )
        check("--merge", "part0", "part1")
        if "--align" not in flags:
            check("-", *encodes, *flags, stdin=(self.folder / source).read_bytes())

    @needs_ffmpeg
    def test_an_encode_scores_as_it_does_alone(self):
        rgb = self.colour_source()
        for seed in range(int(os.environ.get("METRIC_TEST_LADDERS", 3))):
            chance = random.Random(seed)

            def draw(name, sizes, chance=chance):
                pixels = chance.choice(["yuv420p", "yuv444p", "yuv422p10le", "yuv420p12le", "gray"])
                matrix, range_ = chance.choice(["bt709", "smpte170m"]), chance.choice(["tv", "pc"])
                return self.tagged(rgb, name, matrix, f":s={chance.choice(sizes)}", pixels, range_)

            source = draw("source.mkv", ["96x64"]) if seed % 3 else rgb
            encodes = [draw(f"e{n}.mkv", ["96x64", "72x48", "48x32"]) for n in range(4)]
            self.assert_independent(source, encodes, *EXACT)

    def test_offsets_and_rates_are_each_encodes_own(self):
        frames = pan(40, speed=2)
        source = self.clip("source.y4m", frames, 50)
        late = self.clip("late.y4m", spoil(frames[3:], 4), 50)
        half = self.clip("half.y4m", spoil(frames[::2], 4), 25)
        self.assert_independent(
            source, [self.clip("same.y4m", spoil(frames, 4), 50), late, half], *EXACT, "--align"
        )
        self.call(TOOLS / "metric-diff", source, late, half, *EXACT[:3], "--runs", 1)

    def test_ladders_share_a_pipe_though_one_ends_early(self):
        frames = pan(120)
        deep = [
            b"".join((4 * level).to_bytes(2, "little") for level in frame) for frame in frames[:2]
        ]
        encodes = (
            self.write("deep.y4m", y4m(deep, tags="F25:1 Cmono10")),
            self.clip("long.y4m", frames),
        )
        said = self.metric("-", *encodes, *EXACT, "-o", "{name}.json", stdin=y4m(frames)).err
        self.assertIn("standard input has 120 frames and deep.y4m has 2", said)
        self.assertEqual(
            [frame["metrics"]["psnr_y"] for frame in self.values("long.json")[0]], [CEILING] * 120
        )
