"""--reference-filter and --encode-filter give the frames that the ffmpeg command gives."""

import json

from support import TOOLS, TOY, ToolTest, needs_ffmpeg, pan, scores, y4m


@needs_ffmpeg
class Filters(ToolTest):
    def setUp(self):
        super().setUp()
        frames = [luma + luma[: len(luma) // 2] for luma in pan(8, speed=3)]
        self.data = y4m(frames, tags="F25:1 Ib A1:1 C420jpeg")
        self.clip = self.write("clip.y4m", self.data)

    def test_graphs_that_change_scan_rate_and_size(self):
        coded = self.ffmpeg(self.clip, "-flags +ildct+ilme -top 0 -c:v libx264 -qp 0 -g 2", "a.mkv")
        graphs = {"yadif": 8, "yadif=1": 16, "yadif,fps=12.5": 4, "[in]yadif,crop=64:32[out]": 8}
        for graph, count in graphs.items():
            wanted = self.ffmpeg(self.clip, f"-vf {graph}", "wanted.y4m")
            gate = "--fail-below", "psnr_y:min=60"
            for source in self.clip, coded:
                with self.subTest(graph=graph, source=source):
                    psnr, said = self.psnr(source, wanted, "--reference-filter", graph, *gate)
                    self.assertEqual(psnr, [60] * count)
                    self.assertEqual(said.count("warning"), 1, said)
            self.assertEqual(
                self.sharded_psnr(wanted, coded, "--encode-filter", graph), [60] * count
            )

    def limited_greys(self):
        """Files of the same grey frames, all of which count as limited range."""
        clip = self.write("grey.y4m", y4m(pan(2)))
        tagged = self.ffmpeg(clip, "-vf setrange=tv -color_range tv -c:v ffv1", "tagged.mkv")
        return clip, tagged, self.ffmpeg(clip, "-c:v ffv1", "untagged.mkv")

    def test_grey_keeps_its_range(self):
        names = self.limited_greys()
        unchanging = (
            "null",
            "scale=iw:ih",
            "transpose=clock,transpose=cclock",
            "unsharp=3:3:0",
            "setrange=tv",
        )
        converting = "format=yuv420p", "format=yuv420p,extractplanes=y", "scale=out_range=tv"
        retagging = "format=gray,setrange=tv", "format=gray,scale=in_range=tv:out_range=tv"
        halve = "scale=48:32:flags=neighbor"
        wanted = dict.fromkeys([*unchanging, *converting, *retagging], names[0])
        half = [bytes([level]) * 48 * 32 for level in (30, 220)]
        flat = self.write("flat.y4m", y4m([frame * 4 for frame in half]))
        small = self.write("small.y4m", y4m(half, width=48, height=32))
        cases = [(name, graph, same) for name in names for graph, same in wanted.items()]
        cases += [(flat, graph, small) for graph in (halve, f"setrange=tv,{halve}")]
        for name, graph, same in cases:
            with self.subTest(name=name, graph=graph):
                psnr, said = self.psnr(name, same, "--reference-filter", graph)
                self.assertEqual(psnr, [60, 60])
                self.assertNotIn("full range", said)
        # FFmpeg adds bits as it would to full range, which errs by less than one 8-bit step.
        psnr, said = self.psnr(names[0], names[0], "--reference-filter", "format=gray10le")
        self.assertGreater(min(psnr), 48)
        self.assertNotIn("full range", said)

    def test_a_graph_can_change_the_range_of_grey(self):
        stretched = [
            bytes(min(max(round((level - 16) * 255 / 219), 0), 255) for level in frame)
            for frame in pan(2)
        ]
        tags = "F25:1 Cmono XCOLORRANGE=FULL"
        converted = self.write("converted.y4m", y4m(stretched, tags=tags))
        retagged = self.write("retagged.y4m", y4m(pan(2), tags=tags))
        graphs = {"setrange=pc": retagged, "scale=out_range=pc": converted}
        for name in self.limited_greys():
            for graph, wanted in graphs.items():
                with self.subTest(name=name, graph=graph):
                    psnr, said = self.psnr(name, wanted, "--reference-filter", graph)
                    self.assertEqual(psnr, [60, 60])
                    self.assertEqual(said.count("warning"), 1, said)
        grey = self.limited_greys()[0]
        self.assertIn("full range", self.psnr(grey, grey, "--reference-filter", "setrange=pc")[1])

    def test_grey_whose_range_a_graph_may_mistake_fails_a_gate(self):
        grey = self.limited_greys()[0]
        flags = "--encode-filter", "format=gray,setrange=tv,format=yuv420p"
        self.psnr(grey, grey, *flags, "--fail-below", "psnr_y:min=1", code=3)
        for graph, code in (
            ("extractplanes=y,scale=48:32", 3),
            ("extractplanes=y,unsharp", 3),
            ("extractplanes=y,scale=out_range=pc", 3),
            ("scale=48:32,format=yuv420p,extractplanes=y", 0),
            ("extractplanes=y,scale=96:64", 0),
            ("extractplanes=y,setrange=pc,scale=48:32", 0),
        ):
            flags = "--reference-filter", graph, "--encode-filter", graph
            said = self.psnr(
                self.clip, self.clip, *flags, "--fail-below", "psnr_y:min=1", code=code
            )[1]
            self.assertEqual("make grey last" in said, bool(code), said)

    def test_broadcast_hlg_stays_hlg_whichever_frame_comes_out_first(self):
        options = (
            "-c:v libx264 -g 4 -color_trc bt709 -x264-params alternative-transfer=arib-std-b67"
        )
        coded = self.ffmpeg(self.clip, options, "hlg.mp4")
        flags = "--reference-filter", "trim=start_frame=1", "--frame_skip_dist", 1
        flags += "--fail-below", "psnr_y:min=60"
        for threads in 1, 2, 4:
            self.assertEqual(self.psnr(coded, coded, *flags, "--threads", threads)[0], [60] * 7)

    def test_the_bit_rate_is_that_of_the_frames_that_a_graph_uses(self):
        coded = self.ffmpeg(self.clip, "-c:v ffv1 -g 1", "a.mkv")

        def rate(*flags):
            self.psnr(self.clip, coded, *flags, "--summary", "summary.json")
            return json.loads(self.read("summary.json"))["encodes"][0]["kbit_per_second"]

        whole, end = rate(), rate("--frame_skip_dist", 5)
        self.assertNotEqual(whole, end)
        self.assertEqual(rate("--encode-filter", "trim=start_frame=5"), end)
        self.assertEqual(rate("--encode-filter", "trim=start_frame=2", "--frame_skip_dist", 3), end)
        self.assertEqual(rate("--encode-filter", "reverse", "--frame_cnt", 3), end)
        self.assertEqual(rate("--encode-filter", "select=lt(n\\,3)+eq(n\\,7)"), whole)
        both = "--reference-filter", "yadif=1", "--encode-filter", "yadif=1"
        self.assertEqual(rate(*both), whole)

    def test_time_runs_on_where_timestamps_are_missing_or_start_again(self):
        unstamped = self.ffmpeg(self.clip, "-c:v mpeg4 -bf 2", "a.avi")
        half = (self.folder / self.ffmpeg(self.clip, "-c:v libx264", "a.ts")).read_bytes()
        for name, count in (unstamped, 8), (self.write("spliced.ts", 2 * half), 16):
            self.assertEqual(self.psnr(name, name, "--encode-filter", "fps=25")[0], [60] * count)

    def test_a_scan_that_only_the_container_states(self):
        fields = self.ffmpeg(self.clip, "-c:v utvideo -field_order tt", "a.mkv")
        gate = "--fail-below", "psnr_y:min=1"
        self.psnr(self.clip, fields, "--encode-filter", "null", *gate)
        said = self.psnr(self.clip, fields, "--encode-filter", "yadif", *gate, code=3)[1]
        self.assertIn("a.mkv is progressive", said)

    def test_a_range_is_not_converted_twice(self):
        full = self.ffmpeg(self.clip, "-pix_fmt yuvj420p -c:v mjpeg -frames 2", "a.mkv")
        graph = "scale=128:96:out_range=tv"
        wanted = self.ffmpeg(full, f"-vf {graph},format=yuv420p", "wanted.y4m")
        kept = f"{graph},format=yuvj420p,setrange=tv"
        said = self.metric(wanted, full, "-m", TOY, "--encode-filter", kept, code=1).err
        self.assertIn("end the graph with format=yuv420p", said)
        psnr, said = self.psnr(wanted, full, "--encode-filter", f"{graph},format=yuv420p")
        self.assertGreater(min(psnr), 45)
        self.assertNotIn("range to", said)

    def test_raw_video_and_a_pipe(self):
        wanted = self.ffmpeg(self.clip, "-vf hflip,setfield=prog", "wanted.y4m")
        raw = self.ffmpeg(self.clip, "-f rawvideo", "clip.yuv")
        flags = "--encode-filter", "hflip,setfield=prog", "-w", 96, "-h", 64, "-p", 420, "-b", 8
        self.assertEqual(self.psnr(wanted, raw, *flags)[0], [60] * 8)
        self.assertEqual(self.psnr(wanted, "-", *flags, stdin=self.data)[0], [60] * 8)

    def test_a_piped_reference_serves_two_ladders(self):
        deep = self.ffmpeg(self.clip, "-pix_fmt yuv420p10le -strict -1", "deep.y4m")
        flags = "-n", "--feature", "psnr", "--reference-filter", "null", "-o", "{name}.json"
        gate = "--fail-below", "psnr_y:min=60"
        self.metric("-", self.clip, deep, *flags, *gate, stdin=self.data)
        for name in "clip.json", "deep.json":
            self.assertEqual(len(json.loads(self.read(name))["frames"]), 8)

    def test_a_pipe_loses_nothing_while_another_is_late(self):
        flags = "-n --feature psnr --reference-filter null --json -o -"
        script = f'"$0" <(cat clip.y4m) <(sleep 1; cat clip.y4m) {flags}'
        report = json.loads(self.call("bash", "-c", script, TOOLS / "metric").out)
        self.assertEqual([frame["psnr_y"] for frame in scores(report)], [60] * 8)

    def test_a_graph_that_goes_through_rgb(self):
        """The clip is made from RGB, so that going through RGB again clips none of its colours."""
        make = "-vf format=gbrp,scale=out_color_matrix=bt709,format=yuv444p -colorspace bt709"
        tagged = self.ffmpeg(self.clip, f"{make} -c:v ffv1", "hd.mkv")
        psnr, _ = self.psnr(tagged, tagged, "--reference-filter", "format=gbrp,format=yuv444p")
        self.assertGreater(min(psnr), 45)

    def test_a_graph_that_never_ends(self):
        graph = "tpad=stop=-1:stop_mode=clone"
        psnr, said = self.psnr(self.clip, self.clip, "--encode-filter", graph)
        self.assertEqual(psnr, [60] * 8)
        self.assertIn("at least", said)

    def test_reports_name_the_graphs(self):
        words = self.clip, self.clip, "-n", "--feature", "psnr", "--no-film-grain"
        words += "--reference-filter", "hflip", "--encode-filter", "vflip"
        wanted = {"reference_filter": "hflip", "encode_filter": "vflip", "no_film_grain": True}
        self.metric(*words, "--shard", "0/1", "-o", "part")
        for run in words, ("--merge", "part"):
            self.metric(*run, "-o", "report.json", "--summary", "summary.json")
            told = json.loads(self.read("report.json"))["libmetric"]
            self.assertEqual({key: told[key] for key in wanted}, wanted)
            self.assertEqual(json.loads(self.read("summary.json"))["reference_filter"], "hflip")

    def test_a_part_with_another_graph_is_foreign(self):
        words = self.clip, self.clip, "-n", "--feature", "psnr"
        self.metric(*words, "--shard", "0/2", "-o", "0", "--encode-filter", "null")
        self.metric(*words, "--shard", "1/2", "-o", "1")
        self.assertIn(
            "differs in a filter", self.metric("--merge", "0", "1", "-m", TOY, code=1).err
        )

    def test_wrong_graphs_are_refused(self):
        for graph, cause in {
            "no_such_filter": "no_such_filter",
            "split": "one input and one output",
            "select=0": "no frames come out",
        }.items():
            said = self.metric(
                self.clip, self.clip, "--encode-filter", graph, "-m", TOY, code=1
            ).err
            self.assertIn(cause, said)
