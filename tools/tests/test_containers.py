"""Compressed video and images, against what FFmpeg makes of the same files."""

import json

from support import TOY, ToolTest, needs_ffmpeg, pair, scores

REF, DIS = pair("scene8")
SCALE = "scale=320:240:flags=bicubic+accurate_rnd+bitexact"
LOSSLESS = "-c:v libx264 -qp 0"


@needs_ffmpeg
class Containers(ToolTest):
    def decoded(self, name, filters="null"):
        return self.ffmpeg(name, f"-vf {filters} -vsync passthrough -strict -1", f"{name}.y4m")

    def assert_same(self, got, wanted):
        self.assertEqual(scores(self.report(*got)), scores(self.report(*wanted)))

    def test_a_ladder_equals_ffmpeg_s_scaler_rung_by_rung(self):
        source = self.ffmpeg(REF, LOSSLESS, "source.mp4")
        rungs = [
            self.ffmpeg(source, "-crf 25 -bf 3", "high.mp4"),
            self.ffmpeg(source, "-vf scale=214:160 -crf 30", "middle.mkv"),
            self.ffmpeg(source, "-vf scale=106:80 -c:v libvpx-vp9", "low.webm"),
        ]
        # Without PSNR only luma is scaled, which must give the same samples.
        for more in [], ["--feature", "psnr"]:
            flags = "-m", TOY, *more, "--precision", 17, "-o"
            summary = self.metric(source, *rungs, *flags, "{name}.json").out
            self.assertRegex(summary, r"middle.mkv +214x160 +\d+ +7 ")
            for rung in rungs:
                self.metric(REF, self.decoded(rung, SCALE), *flags, "alone.json")
                together = json.loads(self.read(rung.split(".")[0] + ".json"))
                self.assertEqual(scores(together), scores(json.loads(self.read("alone.json"))))

    def test_a_piped_stream_is_not_taken_for_raw_video(self):
        raw = self.ffmpeg(REF, "-s 64x48 -frames 2 -pix_fmt yuv420p", "source.yuv")
        words = "-w", 64, "-h", 48, "-p", 420, "-b", 8, raw
        for name in "a.ts", "a.m2ts", "a.mpg", "a.vob", "a.flv", "a.wmv", "a.h264":
            with self.subTest(name):
                piped = (self.folder / self.ffmpeg(REF, "-s 64x48 -frames 2", name)).read_bytes()
                wanted = self.psnr(*words, name)[0]
                self.assertEqual(self.psnr(*words, "-", stdin=piped)[0], wanted)

    def test_cambi_is_told_how_each_scaled_rung_was_coded(self):
        rungs = [self.ffmpeg(DIS, f"-vf scale={w}:-2 {LOSSLESS}", f"{w}.mp4") for w in (320, 240)]
        flags = "-n", "--precision", 17, "-o", "{name}.json", "--feature"
        self.metric(REF, *rungs, *flags, "cambi")
        full, small = (json.loads(self.read(f"{width}.json")) for width in (320, 240))
        coded = {"enc_width": 240, "enc_height": 180, "enc_bitdepth": 8}
        self.assertEqual(
            (full["libmetric"].get("cambi"), small["libmetric"]["cambi"]), (None, coded)
        )
        told = "cambi=" + ":".join(f"{key}={value}" for key, value in coded.items())
        for report, encode, feature in (
            (full, DIS, "cambi"),
            (small, self.decoded(rungs[1], SCALE), told),
        ):
            self.metric(REF, encode, *flags[:4], "alone.json", "--feature", feature)
            alone = scores(json.loads(self.read("alone.json")))
            self.assertEqual(
                [[*f.values()] for f in scores(report)], [[*f.values()] for f in alone]
            )

    def test_a_deep_encode_is_scaled_at_its_own_depth(self):
        ref, dis = pair("scene10")
        small = self.ffmpeg(dis, "-vf scale=200:150 -c:v ffv1", "small.mkv")
        self.assert_same((ref, small), (ref, self.decoded(small, SCALE)))

    def test_an_mp4_and_its_remux_score_alike_also_from_a_pipe(self):
        mp4 = self.ffmpeg(DIS, "-crf 28 -bf 2", "encode.mp4")
        mkv = self.ffmpeg(mp4, "-c copy -output_ts_offset 3", "encode.mkv")
        self.assert_same((REF, mp4), (REF, mkv))
        piped = self.report(REF, "-", stdin=(self.folder / mkv).read_bytes())
        self.assertEqual(scores(piped), scores(self.report(REF, mp4)))
        self.assertEqual(self.report(mp4, mkv)["pooled_metrics"]["psnr_y"]["min"], 60)

    def sweep_a_piped_mp4_needs_its_index_first(self):
        # The file must be too large for the demuxer's buffer to hold.
        late = self.ffmpeg(DIS, f"-vf loop=7:7,noise=alls=40:allf=t {LOSSLESS}", "late.mp4")
        done = self.metric(late, "-", "-m", TOY, stdin=(self.folder / late).read_bytes(), code=1)
        self.assertIn("index at the end", done.err)
        self.assertNotIn("damaged", done.err)
        for layout in "faststart", "frag_keyframe", "empty_moov":
            early = self.ffmpeg(late, f"-c copy -movflags +{layout}", f"{layout}.mp4")
            piped = self.report(late, "-", stdin=(self.folder / early).read_bytes())
            self.assertEqual(piped["pooled_metrics"]["psnr_y"]["min"], 60)
            self.assertEqual(piped["said"], "")

    def test_other_chroma_layouts_leave_luma_alone(self):
        clean = scores(self.report(REF, DIS))
        for layout in "yuv422p", "yuv444p":
            source = self.ffmpeg(REF, f"-pix_fmt {layout} -c:v ffv1", f"{layout}.mkv")
            for got, wanted in zip(scores(self.report(source, DIS)), clean, strict=True):
                self.assertEqual((got["vmaf"], got["psnr_y"]), (wanted["vmaf"], wanted["psnr_y"]))
                self.assertAlmostEqual(got["psnr_cb"], wanted["psnr_cb"], delta=2)

    def test_packed_layouts(self):
        for layout in "nv12", "nv21":
            packed = self.ffmpeg(DIS, f"-pix_fmt {layout} -c:v rawvideo", f"{layout}.nut")
            self.assert_same((REF, packed), (REF, DIS))
        packed = self.ffmpeg(DIS, "-pix_fmt uyvy422 -c:v rawvideo", "packed.nut")
        planar = self.ffmpeg(packed, "-pix_fmt yuv422p", "planar.y4m")
        self.assertEqual(self.report(planar, packed)["pooled_metrics"]["psnr_cr"]["min"], 60)

    def sweep_rotation_and_mirroring_are_undone(self):
        for source, stored, matrix in (
            (DIS, "transpose=cclock", (0, 1, -1, 0)),
            (DIS, "hflip,vflip", (-1, 0, 0, -1)),
            (DIS, "hflip", (-1, 0, 0, 1)),
            (DIS, "transpose=cclock_flip", (0, 1, 1, 0)),
            (pair("scene10")[1], "transpose=clock", (0, -1, 1, 0)),
        ):
            with self.subTest(stored):
                name = self.ffmpeg(source, f"-vf {stored} {LOSSLESS}", "turned.mp4")
                pooled = self.report(source, self.turn(name, *matrix))["pooled_metrics"]
                self.assertGreaterEqual(min(pooled["psnr_y"]["min"], pooled["psnr_cb"]["min"]), 60)

    def sweep_rgb_images(self):
        png = self.ffmpeg(REF, "-frames:v 1 -pix_fmt rgb24", "a.png")
        for name, options in ("b.bmp", ""), ("b.png", "-pix_fmt rgba"), ("b.tiff", ""):
            pooled = self.report(png, self.ffmpeg(png, options, name))["pooled_metrics"]
            self.assertEqual((pooled["psnr_y"]["min"], pooled["psnr_cr"]["min"]), (60, 60))
        for name, options in (
            ("c.jpg", "-q:v 1 -qmin 1"),
            ("deep.png", "-pix_fmt rgb48be"),
            ("hd.mp4", f"-vf scale=out_color_matrix=bt709 -colorspace bt709 {LOSSLESS}"),
        ):
            pooled = self.report(png, self.ffmpeg(png, options, name))["pooled_metrics"]
            self.assertGreater(pooled["psnr_y"]["min"], 45, name)

    def test_hdr_is_warned_about(self):
        hdr = self.ffmpeg(DIS, f"-color_trc smpte2084 {LOSSLESS}", "hdr.mp4")
        self.assertIn("cvvdp is made for HDR", self.report(REF, hdr)["said"])
        self.assertNotIn("made for HDR", self.report(hdr, hdr, "-n")["said"])

    def test_a_change_of_size_in_mid_stream(self):
        parts = [self.ffmpeg(DIS, f"-vf scale={w}:-2 -crf 10", f"{w}.h264") for w in (320, 160)]
        both = self.write("both.h264", b"".join((self.folder / p).read_bytes() for p in parts))
        twice = self.ffmpeg(REF, "-vf loop=1:7", "twice.y4m")
        report = self.report(twice, both)
        self.assertIn("mid-stream", report["said"])
        wanted = [frame["psnr_y"] for part in parts for frame in scores(self.report(REF, part))]
        self.assertEqual([frame["psnr_y"] for frame in scores(report)], wanted)

    def test_both_lengths_are_given(self):
        longer = self.ffmpeg(DIS, "-vf loop=9:7 -bf 3", "long.mp4")
        self.assertRegex(self.report(REF, longer)["said"], "has 7 frames .* has 70;")

    def test_a_playlist_opens_no_other_file(self):
        mp4 = self.ffmpeg(DIS, LOSSLESS, "inner.mp4")
        playlist = self.write("list.txt", f"ffconcat version 1.0\nfile {mp4}\n".encode())
        self.assertIn("other files", self.metric(REF, playlist, "-m", TOY, code=1).err)

    def test_a_file_without_video(self):
        self.call("ffmpeg", "-v", "error", "-f", "lavfi", "-t", 1, "-i", "anullsrc", "sound.wav")
        self.assertIn("no video", self.metric(REF, "sound.wav", "-m", TOY, code=1).err)

    def test_rows_that_are_stored_bottom_up(self):
        # The decoder gives an AVI's uncompressed RGB a negative stride.
        png = self.ffmpeg(REF, "-frames:v 1 -pix_fmt rgb24", "a.png")
        avi = self.ffmpeg(png, "-pix_fmt bgr24 -c:v rawvideo -vf vflip -flipped_raw_rgb 1", "a.avi")
        self.assertEqual(self.report(png, avi)["pooled_metrics"]["psnr_y"]["min"], 60)

    def test_a_crop_that_leaves_rows_unaligned(self):
        crop = "-bsf:v h264_metadata=crop_left=6:crop_top=2"
        cropped = self.ffmpeg(DIS, f"{LOSSLESS} {crop}", "cropped.h264")
        pooled = self.report(self.ffmpeg(DIS, "-vf crop=314:238:6:2", "cropped.y4m"), cropped)[
            "pooled_metrics"
        ]
        self.assertEqual((pooled["psnr_y"]["min"], pooled["psnr_cb"]["min"]), (60, 60))

    def test_uncompressed_samples_beyond_their_depth_are_refused(self):
        deep = pair("scene10")[1]
        data = bytearray((self.folder / self.ffmpeg(deep, "-c:v rawvideo", "a.nut")).read_bytes())
        data[-5000:-4998] = b"\xff\xff"
        done = self.metric(deep, self.write("b.nut", data), "-m", TOY, "--feature", "psnr", code=1)
        self.assertIn("beyond the range of 10 bits", done.err)

    def sweep_a_change_of_range_or_depth_in_mid_stream(self):
        def joined(options):
            second = self.ffmpeg(DIS, f"{options} {LOSSLESS}", "second.h264")
            return self.write("both.h264", first + (self.folder / second).read_bytes())

        first = (self.folder / self.ffmpeg(DIS, LOSSLESS, "first.h264")).read_bytes()
        twice = self.ffmpeg(DIS, "-vf loop=1:7", "twice.y4m")
        report = self.report(twice, joined("-pix_fmt yuvj420p"))
        self.assertIn("changes to full range", report["said"])
        self.assertGreater(report["pooled_metrics"]["psnr_y"]["min"], 45)
        done = self.metric(twice, joined("-pix_fmt yuv420p10le"), "-m", TOY, code=1)
        self.assertIn("rises to 10 in mid-stream", done.err)
