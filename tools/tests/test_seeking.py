"""Shards of compressed video."""

from sharding import APSNR, PUBLISHED, ShardTest
from support import TOY, needs_ffmpeg

X264 = "-c:v libx264 -g 10 -bf 3 -x264-params open-gop=1:b-adapt=0:scenecut=0"
X265 = "-c:v libx265 -preset ultrafast -x265-params keyint=10:bframes=3:b-adapt=0:log-level=none"


@needs_ffmpeg
class Containers(ShardTest):
    def encode(self, **outputs):
        """Each keyword is a file's name, with _ for the dot."""
        words = [
            w
            for name, o in outputs.items()
            for w in (*f"-pix_fmt yuv420p {o}".split(), name.replace("_", "."))
        ]
        self.call("ffmpeg", "-v", "error", "-i", self.clips()[0], *words)
        return [name.replace("_", ".") for name in outputs]

    def assert_exact(self, names, seeks, counts=(3, 11)):
        """The first file also serves once as the reference, so that its timestamps are used."""
        self.assert_merges((names[0], self.clips()[0], "-m", TOY), [3])
        self.assert_merges((self.clips()[0], *names, "-m", TOY, *APSNR), counts)
        headers = self.section_headers(f"part{counts[-1] * 3 // 4}")
        entries = [entry for header in headers for entry in header["inputs"][1:]]
        self.assertEqual(
            {e["path"]: e["read_from"] > 0 for e in entries}, dict.fromkeys(names, seeks)
        )

    def test_an_mp4_with_b_frames_and_open_gops(self):
        names = self.encode(avc_mp4=X264, hevc_mp4=X265)
        self.assert_exact(names, True, (1, 2, 43))
        self.metric(*names, "-m", TOY, "--shard", "2/3", "--no-seek", "-o", "slow")
        self.assertEqual([i["read_from"] for i in self.header("slow")["inputs"]], [0, 0])

    def sweep_the_published_models_on_such_an_mp4(self):
        self.require_models()
        source = self.ffmpeg(self.tall_scene()[0], "-vf loop=2:7 -qp 9 " + X264, "source.mp4")
        encode = self.ffmpeg(source, "-crf 35 -s 240x360 " + X264.replace("10", "6"), "encode.mp4")
        words = source, encode, *PUBLISHED, *APSNR
        self.assert_merges(words, (2, 23))
        self.assertTrue(all(entry["read_from"] for entry in self.header("part22")["inputs"]))
        self.assert_merges((*words, "--subsample", 3), [4])

    def sweep_other_codecs_and_containers(self):
        names = self.encode(
            a_mkv=X264,
            b_ts=X264,
            c_mp4=f"{X264} -movflags frag_keyframe+empty_moov",
            d_webm="-c:v libvpx-vp9 -g 10 -cpu-used 8",
            e_mkv="-c:v libaom-av1 -g 10 -cpu-used 8 -usage realtime",
            f_ts="-c:v mpeg2video -g 9 -bf 2",
            g_mkv="-c:v ffv1 -g 7",
            h_mov="-c:v prores -pix_fmt yuv422p10le",
        )
        self.assert_exact(names, True)

    def sweep_variable_rates_edit_lists_and_streams_cut_inside_a_gop(self):
        uneven = f"-vf setpts=(N+floor(N/3)*4+N*N/20)/25/TB -fps_mode passthrough {X264}"
        names = self.encode(a_mp4=uneven, b_mkv=uneven, whole_mp4=X264)
        self.call("ffmpeg", "-ss", 0.13, "-i", names[2], "-t", 1.3, "-c", "copy", "edit.mp4")
        names += ["edit.mp4", self.ffmpeg(names[2], "-ss 0.1 -c copy", "open.mkv")]
        self.assert_exact(names, True)

    def sweep_what_cannot_be_counted_is_decoded_from_the_start(self):
        names = self.encode(
            a_h264=X264,
            b_mp4="-c:v libx264 -g 8 -x264-params intra-refresh=1",
            c_ts=f"{X264} -flags +ildct+ilme",
            d_avi="-c:v mpeg4 -g 9 -bf 2",
        )
        self.assert_exact(names, False)

    def sweep_no_seek_passes_over_a_decoder_s_new_settings(self):
        closed = "-c:v libx264 -g 5 -frames:v 20 -bf 0 -coder"
        halves = self.encode(a_flv=f"{closed} 1", b_flv=f"{closed} 0 -output_ts_offset 0.8")
        first, second = ((self.folder / name).read_bytes() for name in halves)
        both = self.write("both.flv", first + second[13:])
        self.assert_merges((self.clips()[0], both, "-m", TOY), [8])
        self.assertIn(self.header("part7")["inputs"][1]["read_from"], range(1, 20))

    def sweep_a_recording_that_begins_inside_a_gop(self):
        names = self.encode(avc_ts=X264, hevc_ts=X265)
        cut = "-bsf:v noise=drop=lt(n\\,3) -c copy -copyinkf"
        names = [self.ffmpeg(name, cut, f"cut_{name}") for name in names]
        self.assert_merges((self.clips()[0], *names, "-m", TOY), (3, 8))
