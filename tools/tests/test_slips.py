"""Encodes that are out of step with their reference, and some that only look so."""

import random

from support import TOY, ToolTest, needs_ffmpeg, pan, scores, spoil, y4m

FRAMES = pan(200)
ENCODE = spoil(FRAMES, 12)


class Slips(ToolTest):
    def said(self, reference, encode, *flags):
        ref, dis = self.write("ref.y4m", y4m(reference)), self.write("dis.y4m", y4m(encode))
        return self.report(ref, dis, *flags)["said"]

    def test_a_late_start_is_named_and_align_restores_the_scores(self):
        self.assertRegex(self.said(FRAMES, ENCODE[3:]), r"offset of \+3: its frame 0 .* frame 3\.")
        aligned = self.report("ref.y4m", "dis.y4m", "--align")
        self.assertNotIn("out of step", aligned["said"])
        self.assertEqual(aligned["libmetric"]["reference"]["frames_skipped"], 3)
        true = self.report(self.write("cut.y4m", y4m(FRAMES[3:])), "dis.y4m")
        self.assertEqual(scores(aligned), scores(true))

    def test_an_early_start(self):
        self.assertIn("offset of -40", self.said(FRAMES[40:], ENCODE))
        self.assertIn("aligned with an offset of -90", self.said(FRAMES[90:], ENCODE, "--align"))

    def test_align_looks_past_a_long_black_leader(self):
        leader = [bytes(96 * 64)] * 400
        said = self.said(leader + FRAMES, leader[5:] + ENCODE, "--align")
        self.assertIn("aligned with an offset of +5", said)

    def test_align_gives_each_rung_its_own_offset(self):
        rungs = [self.write(f"{n}.y4m", y4m(ENCODE[n:])) for n in (0, 4)]
        ref = self.write("r.y4m", y4m(FRAMES))
        self.metric(ref, *rungs, "-m", TOY, "--align", "-o", "{name}.csv")
        for rung, name in zip(rungs, ("0.csv", "4.csv"), strict=True):
            self.metric(ref, rung, "-m", TOY, "--align", "-o", "alone.csv")
            self.assertEqual(self.read(name), self.read("alone.csv"))
        lines = [len(self.read(name).splitlines()) for name in ("0.csv", "4.csv")]
        self.assertEqual(lines, [1 + len(ENCODE), 1 + len(ENCODE) - 4])

    def test_align_needs_files(self):
        ref = self.write("ref.y4m", y4m(FRAMES[:2]))
        done = self.metric(ref, "-", "-m", TOY, "--align", stdin=y4m(ENCODE[:2]), code=1)
        self.assertIn("not a file", done.err)

    def test_a_dropped_frame(self):
        said = self.said(FRAMES, ENCODE[:120] + ENCODE[121:])
        self.assertRegex(said, r"drops 1 frame at about frame 120; .* offset is \+1\n")
        self.assertEqual(said.count("offset"), 1)

    def test_repeated_frames(self):
        said = self.said(FRAMES, ENCODE[:30] + ENCODE[29:30] * 2 + ENCODE[30:-2])
        self.assertRegex(said, r"repeats 2 frames at about frame 30; .* offset is -2\n")

    def test_a_replayed_stretch(self):
        said = self.said(FRAMES, ENCODE[:60] + ENCODE[40:-20])
        self.assertRegex(said, r"repeats 20 frames at about frame 60; .* offset is -20\n")

    def test_a_frame_replaced_by_its_neighbour(self):
        fast = pan(40, speed=5)
        encode = spoil(fast[:20] + fast[19:20] + fast[21:], 4)
        self.assertIn("in place of frame 20", self.said(fast, encode))

    def test_a_slip_in_animation(self):
        for hold in 2, 3:
            source, encode = ([clip[n - n % hold] for n in range(60)] for clip in (FRAMES, ENCODE))
            self.assertEqual(self.said(source, encode), "")
            for frames in encode, source:
                said = self.said(source, frames[:21] + frames[20:-1])
                self.assertRegex(said, r"^[^\n]*repeats 1 frame at about frame 2[0-4];[^\n]*\n$")
            self.assertIn("drops 1 frame", self.said(source, encode[:20] + encode[21:]))

    def test_align_where_only_the_light_changes(self):
        def lit(gains):
            return [FRAMES[0].translate(bytes(round(v * g) for v in range(256))) for g in gains]

        # The encode is in step, but a little dark, so it looks like an earlier frame.
        fade = [n / 60 for n in range(60)]
        said = self.said(lit(fade), lit(max(gain - 0.05, 0) for gain in fade), "--align")
        self.assertIn("is not aligned", said)
        self.assertNotIn("aligned with", said)
        chance = random.Random(3)
        flicker = lit(chance.uniform(0.9, 1) for _ in range(60))
        said = self.said(flicker, spoil(flicker[3:], 12), "--align")
        self.assertIn("aligned with an offset of +3", said)

    def test_no_alarm_on_a_still_scene(self):
        still = spoil(FRAMES[:1] * 100, 3)
        self.assertEqual(self.said(still, spoil(still, 20)), "")
        self.assertEqual(self.said(still, still[:1] * 100), "")
        self.assertEqual(self.said(still, still[:1] * 100, "--align"), "")

    def sweep_no_alarm_on_a_poor_encode(self):
        self.assertEqual(self.said(FRAMES, spoil(FRAMES, 90)), "")
        # A starved encoder leaves the picture almost as it was.
        self.assertEqual(self.said(FRAMES[:100], spoil(FRAMES[:1] * 100, 40)), "")

    def test_no_alarm_on_a_loop(self):
        self.assertEqual(self.said(FRAMES[:5] * 20, ENCODE[:5] * 20), "")

    @needs_ffmpeg
    def sweep_no_alarm_on_what_a_starved_encoder_makes(self):
        source = "-f", "lavfi", "-i", "testsrc2=320x180:d=6,scroll=h=0.002,noise=alls=9:allf=t"
        self.call("ffmpeg", "-v", "error", *source, "-pix_fmt", "yuv420p", "source.y4m")
        for options in "-crf 51", "-b:v 3k -preset ultrafast", "-crf 51 -vf scale=64:36":
            said = self.report("source.y4m", self.ffmpeg("source.y4m", options, "poor.mp4"))["said"]
            self.assertNotIn("offset", said, options)
