"""What is read from a video file: which stream, how much of the picture, and in which colours."""

import struct

from support import LIBAVFORMAT, ToolTest, needs_ffmpeg, pair, y4m

REF, DIS = pair("tiny")


class RawVideo(ToolTest):
    def test_nv12_and_p010(self):
        width, height = 35, 21
        for name, depth, kind, shift in ("nv12", 8, "B", 0), ("p010", 10, "H", 6):
            counts = width * height, 18 * 11, 18 * 11
            luma, cb, cr = (
                [n * k % 2**depth for n in range(c)] for k, c in zip((3, 5, 7), counts, strict=True)
            )
            mixed = luma + [sample for both in zip(cb, cr, strict=True) for sample in both]
            pack = struct.Struct(f"<{sum(counts)}{kind}").pack
            planar = self.write(
                "a.y4m", y4m([pack(*luma, *cb, *cr)] * 2, width, height, f"C420p{depth}")
            )
            raw = pack(*(sample << shift for sample in mixed)) * 2
            flags = "-w", width, "-h", height, "-p", name
            for source, stdin in (self.write("a.yuv", raw), b""), ("-", raw):
                psnr, _ = self.psnr(planar, source, *flags, stdin=stdin)
                self.assertEqual(psnr, [6 * depth + 12] * 2)
            self.assertIn("bits", self.metric(planar, "a.yuv", *flags, "-b", 12, code=2).err)


@needs_ffmpeg
class Streams(ToolTest):
    def two_streams(self, options):
        streams = f"-i {REF} -map 0 -map 1 -c:v ffv1 {options}"
        return self.ffmpeg(DIS, streams, "both.mkv")

    def test_the_stream_is_chosen_as_ffmpeg_does(self):
        for options in (
            "-disposition:v:0 0 -disposition:v:1 default",
            "-disposition:v:0 0 -disposition:v:1 0 -filter:v:0 scale=32:32",
        ):
            psnr, said = self.psnr(REF, self.two_streams(options), "--frame_cnt", 2)
            self.assertEqual(psnr, [60, 60])
            self.assertIn("2 video streams, and stream 1 is scored", said)

    def test_the_flag_chooses_another_stream(self):
        both = self.two_streams("-disposition:v:0 0 -disposition:v:1 default")
        self.assertEqual(self.psnr(DIS, both, "--stream", 0, "--frame_cnt", 2)[0], [60, 60])
        wanted = self.psnr(REF, DIS, "--frame_cnt", 2)[0]
        self.assertEqual(self.sharded_psnr(both, both, "--stream", "1,0")[:2], wanted)
        self.assertIn("only 0 to 1", self.metric(REF, both, "--stream", 2, code=1).err)
        self.metric(REF, both, "--stream", "1,", code=2)

    def test_film_grain(self):
        options = "-frames:v 2 -c:v libaom-av1 -cpu-used 8"
        grainy = self.ffmpeg(REF, f"{options} -aom-params film-grain-test=1", "grainy.mkv")
        self.call("ffmpeg", "-export_side_data", "film_grain", "-i", grainy, "plain.y4m")
        psnr, said = self.psnr("plain.y4m", grainy)
        self.assertLess(max(psnr), 60)
        self.assertIn("film grain, which is counted as error", said)
        psnr, said = self.psnr("plain.y4m", grainy, "--no-film-grain")
        self.assertEqual(psnr, [60, 60])
        self.assertNotIn("film grain", said)
        self.assertEqual(self.sharded_psnr("plain.y4m", grainy, "--no-film-grain"), [60, 60])
        self.assertNotIn("film grain", self.psnr(REF, self.ffmpeg(REF, options, "smooth.mkv"))[1])

    def test_subsampled_chroma_gets_another_matrix(self):
        def tagged(name, matrix, pixels):
            siting = "out_h_chr_pos=0:flags=bicubic+accurate_rnd+full_chroma_inp"
            graph = f"scale=out_color_matrix={matrix}:{siting},format={pixels}"
            return self.ffmpeg("rgb.png", f"-vf {graph} -colorspace {matrix} -c:v ffv1", name)

        self.call("ffmpeg", "-f", "lavfi", "-i", "testsrc=97x65,gblur=4", "-frames", 1, "rgb.png")
        for pixels in "yuv420p", "yuv422p10le":
            files = tagged("a.mkv", "bt709", pixels), tagged("b.mkv", "smpte170m", pixels)
            self.assertGreater(self.psnr(*files)[0][0], 45)

    def with_aperture(self, whole, width, height):
        data = bytearray((self.folder / whole).read_bytes())
        aperture = struct.pack(">I4s8I", 40, b"clap", width, 1, height, 1, 0, 1, 0, 1)
        at = data.rindex(b"moov")
        for parent in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
            at = data.index(parent, at)
            struct.pack_into(">I", data, at - 4, int.from_bytes(data[at - 4 : at]) + len(aperture))
        at = data.index(b"avcC", at) - 4
        return self.write("aperture.mov", data[:at] + aperture + data[at:])

    def test_a_clean_aperture_is_applied_or_fails_the_gate(self):
        whole = self.ffmpeg(REF, "-frames:v 2 -vf scale=64:48 -c:v libx264 -qp 0", "whole.mov")
        gate = "--fail-below", "psnr_y:min=1"
        self.assertNotIn("crop", self.psnr(self.with_aperture(whole, 64, 48), whole, *gate)[1])
        narrow = self.with_aperture(whole, 56, 40)
        if LIBAVFORMAT >= (61, 7):
            cut = self.ffmpeg(whole, "-vf crop=56:40", "cut.y4m")
            self.assertEqual(self.psnr(narrow, cut, *gate)[0], [60, 60])
            return
        self.assertIn("crop from 64x48 to 56x40", self.psnr(narrow, whole, *gate, code=3)[1])
        self.metric(narrow, whole, "-n", "--feature", "psnr", "--shard", "0/1", "-o", "part")
        self.metric("--merge", "part", *gate, code=3)
