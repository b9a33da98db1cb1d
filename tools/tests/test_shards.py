"""Merged shards against the whole run, and what a merge refuses."""

import json
import re
import shutil
import struct
import zlib

from support import TESTDATA, TOOLS, TOY, ToolTest, needs_ffmpeg, pair, pan, scores, spoil, y4m

APSNR = "--feature", "psnr=enable_apsnr=true"
FRAMES = pan(40)
SPOILT = spoil(FRAMES, 6)


def without_speed(text):
    return re.sub(r'fps(": |=")[\d.]+|at \d+ frames/s', "", text)


def split_part(data):
    header_bytes = struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[24 : 24 + header_bytes]), data[24 + header_bytes : -4]


def join_part(header, body, version=1):
    text = json.dumps(header).encode()
    data = b"METRPART" + struct.pack("<IIQ", version, len(text), len(body)) + text + body
    return data + struct.pack("<I", zlib.crc32(data))


class ShardTest(ToolTest):
    def shard(self, words, count, stem="part"):
        names = [f"{stem}{index}" for index in range(count)]
        for index, name in enumerate(names):
            self.metric(*words, "--shard", f"{index}/{count}", "-o", name)
        return names

    def outcome(self, *words, code=0):
        """All that a run leaves behind, but for its speed."""
        done = self.metric(*words, "--precision", 17, "-o", "{name}.json", code=code)
        reports = {}
        for path in self.folder.glob("*.json"):
            reports[path.name] = without_speed(path.read_text())
            path.unlink()
        self.assertTrue(reports)
        return reports, without_speed(done.out), sorted(done.err.splitlines())

    def assert_merges(self, words, counts, at_the_end=(), code=0):
        whole = self.outcome(*words, *at_the_end, code=code)
        for count in counts:
            with self.subTest(words=words, shards=count):
                parts = self.shard(words, count)
                merged = self.outcome("--merge", *reversed(parts), *at_the_end, code=code)
                self.assertEqual(merged, whole)
        return whole

    def header(self, name):
        return split_part((self.folder / name).read_bytes())[0]

    def clips(self):
        return self.write("ref.y4m", y4m(FRAMES)), self.write("dis.y4m", y4m(SPOILT))


class Merged(ShardTest):
    def test_the_published_models(self):
        self.require_models()
        models = "-m", "version=vmaf_v0.6.1", "-m", "version=vmaf_v1.0.16_hfr_3d0h:name=hfr"
        words = *pair("scene8"), *models, *APSNR
        whole = self.outcome(*words)[:2]
        for count in 1, 2, 3, 9:
            self.assertEqual(self.outcome("--merge", *self.shard(words, count))[:2], whole)

    def test_subsampling_skips_and_counts(self):
        for more in (
            ("--subsample", 3),
            ("--subsample", 25),
            ("--frame_skip_ref", 4, "--frame_skip_dist", 4, "--frame_cnt", 21, "--subsample", 2),
        ):
            self.assert_merges((*self.clips(), "-m", TOY, *APSNR, *more), (3, 6))

    def test_a_ladder_with_scaling_and_every_kind_of_length(self):
        reference = self.write("ref.y4m", y4m(FRAMES[:12]))
        encodes = [self.write(f"{n}.y4m", y4m(SPOILT[:n])) for n in (1, 4, 5, 12, 20)]
        encodes.append(self.write("cut.y4m", y4m(SPOILT[:9])[:-100]))
        halves = [b"".join(f[y * 96 :][:96:2] for y in range(0, 64, 2)) for f in SPOILT[:12]]
        encodes.append(self.write("small.y4m", y4m(halves, 48, 32)))
        words = reference, *encodes, "-m", TOY, *APSNR, "--scaler", "libyuv-bilinear"
        reports, summary, _ = self.outcome(*words)
        for count in 3, 13:
            merged = self.outcome("--merge", *self.shard(words, count))
            self.assertEqual(merged[:2], (reports, summary))
            self.assertRegex("\n".join(merged[2]), r"(?s)cut.y4m is damaged.*20.y4m has 20")

    def test_raw_video_and_markers_with_parameters(self):
        raw = [self.write(f"{n}.yuv", b"".join(f)) for n, f in enumerate((FRAMES, SPOILT))]
        self.assert_merges((*raw, "-w", 96, "-h", 64, "-p", 400, "-b", 8, "-m", TOY), [4])
        self.assertEqual([i["read_from"] > 20 for i in self.header("part3")["inputs"]], [True] * 2)
        odd = self.write("odd.y4m", y4m(SPOILT).replace(b"FRAME\n", b"FRAME Ip\n", 7))
        self.assert_merges((self.clips()[0], odd, "-m", TOY), [4])
        self.assertEqual([i["read_from"] > 20 for i in self.header("part3")["inputs"]], [1, 0])

    def test_a_gate_sees_a_slip_across_shards_of_any_size(self):
        late = self.write("late.y4m", y4m(SPOILT[:20] + SPOILT[19:39]))
        words, gate = (self.clips()[0], late, "-m", TOY), ("--fail-below", "p5=1000")
        said = "\n".join(self.assert_merges(words, (2, 20), gate, code=3)[2])
        for cause in "repeats 1 frame", "out of step", "p5=1000 is missed":
            self.assertIn(cause, said)

    def test_an_offset_that_align_finds(self):
        early = self.write("early.y4m", y4m(SPOILT[3:]))
        words = self.clips()[0], early, "-m", TOY, "--align"
        merged = self.outcome("--merge", *self.shard(words, 3))
        self.assertEqual(merged[:2], self.outcome(*words)[:2])

    def test_every_format(self):
        words = *self.clips(), "-m", TOY, *APSNR, "--threads", 2
        parts = self.shard(words, 3)
        for flags in ["--xml"], ["--csv"], ["--sub"], ["--json", "--precision", 9]:
            whole, merged = (
                self.metric(*w, *flags, "-o", "-") for w in (words, ["--merge", *parts])
            )
            self.assertEqual(without_speed(merged.out), without_speed(whole.out))
        pages = (self.metric(*w, "--html", "-").out for w in (words, ["--merge", *parts]))
        whole, merged = (json.loads(re.search(r'(?s)id="data">(.*?)</script', p)[1]) for p in pages)
        self.assertEqual(merged["seconds"], whole["seconds"])
        self.assertEqual(merged["encodes"][0]["metrics"], whole["encodes"][0]["metrics"])

    def test_other_mount_points_and_back_ends_and_no_inputs_at_the_merge(self):
        whole = self.report(*self.clips(), *APSNR)
        for index, more in enumerate((["--cpumask", -1], ["--backend", "vulkan"])):
            host = self.folder / f"host{index}"
            host.mkdir()
            files = [shutil.copy(self.folder / name, host) for name in self.clips()]
            model = shutil.copy(TESTDATA / "toy_model.json", host)
            flags = "-m", f"path={model}", *APSNR, "--feature", "psnr", *more
            self.metric(*files, *flags, "--shard", f"0{index}/02", "-o", f"part{index}")
            shutil.rmtree(host)
        piped = (self.folder / "part0").read_bytes()
        flags = "--precision", 17, "--json", "-o", "-"
        merged = json.loads(self.metric("--merge", "part1", "-", *flags, stdin=piped).out)
        for key in "frames", "pooled_metrics", "aggregate_metrics":
            self.assertEqual(merged[key], whole[key])
        self.assertEqual([d["backend"] for d in merged["libmetric"]["devices"]], ["cpu", "vulkan"])

    def test_the_parts_of_version_1_still_open(self):
        parts = sorted((TESTDATA / "parts").glob("v1-*.part"))
        self.assertEqual(len(parts), 2)
        merged = json.loads(
            self.metric("--merge", *parts, "--precision", 17, "--json", "-o", "-").out
        )
        whole = json.loads(
            self.metric(
                *pair("tiny"), "-m", TOY, *APSNR, "--precision", 17, "--json", "-o", "-"
            ).out
        )
        self.assertEqual(len(merged["aggregate_metrics"]), 3)
        for key in "frames", "pooled_metrics", "aggregate_metrics":
            self.assertEqual(merged[key], whole[key])

    def test_members_and_blocks_of_a_later_release_are_passed_over(self):
        parts = self.shard((*self.clips(), "-m", TOY), 2)
        before = self.outcome("--merge", *parts)
        header, body = split_part((self.folder / parts[0]).read_bytes())
        header["new"] = header["job"]["new"] = header["inputs"][0]["new"] = 1
        self.write(parts[0], join_part(header, body + b"more"))
        self.assertEqual(self.outcome("--merge", *parts), before)

    def test_resume_keeps_only_the_part_that_it_would_write(self):
        words = *self.clips(), "-m", TOY, "--resume", "-o", "part", "--shard"

        def is_kept(*more):
            before = (self.folder / "part").stat().st_ino
            (self.folder / f"held{len(list(self.folder.iterdir()))}").hardlink_to(
                self.folder / "part"
            )
            self.metric(*words, *more)
            return (self.folder / "part").stat().st_ino == before

        self.metric(*words, "0/2")
        self.assertTrue(is_kept("0/2"))
        self.assertFalse(is_kept("1/2"))
        self.write("dis.y4m", y4m(FRAMES))
        self.assertFalse(is_kept("1/2"))
        self.write("part", (self.folder / "part").read_bytes()[:-1])
        self.assertFalse(is_kept("1/2"))
        self.assertFalse(is_kept("1/2", "--subsample", 3))


class Refused(ShardTest):
    def refusal(self, *parts):
        said = self.metric("--merge", *parts, "-o", "out.xml", code=1).err
        self.assertFalse((self.folder / "out.xml").exists())
        return said

    def test_missing_repeated_and_broken_parts(self):
        a, b, c, d = self.shard((*self.clips(), "-m", TOY), 4)
        self.assertRegex(self.refusal(a, c), "missing: shard 1/4, 3/4$")
        self.assertRegex(self.refusal(a, b, c, d, b), "1/4 is repeated.*part1")
        data = (self.folder / b).read_bytes()
        header, body = split_part(data)
        for spoilt, cause in (
            (b"", "empty"),
            (data[:10], "truncated"),
            (data[:-1], "truncated"),
            (data + b"x", "after its end"),
            (data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum"),
            (y4m(FRAMES), "not a part"),
            (join_part(header, body, 2), "version 2"),
            (join_part(header, body[:-2]), "body"),
            (join_part({**header, "shard": 4}, body), "header"),
            (join_part({**header, "model_strings": []}, body), "header"),
        ):
            self.assertRegex(self.refusal(a, self.write("bad", spoilt), c, d), f"bad: .*{cause}")
        self.assertRegex(self.refusal(a, "absent", c, d), "absent: cannot open")
        self.assertIn("same file", self.metric("--merge", a, b, c, d, "-o", a, code=1).err)

    def test_foreign_parts(self):
        ref, dis = self.clips()
        parts = self.shard((ref, dis, "-m", TOY), 3)
        other = self.write("other.y4m", y4m([*SPOILT[:33], FRAMES[33], *SPOILT[34:]]))
        model = json.loads((TESTDATA / "toy_model.json").read_text())
        model["model_dict"]["score_clip"] = [1, 99]
        self.write("model.txt", json.dumps(model).encode())
        for words, cause in (
            ((other, dis, "-m", TOY), "reference is another file"),
            ((ref, other, "-m", TOY), "encode 1 is another file"),
            ((ref, dis, dis, "-m", TOY), "number of encodes"),
            ((ref, dis, "-m", "path=model.txt"), "other models"),
            ((ref, dis, "-m", f"{TOY}:disable_clip"), "other models"),
            ((ref, dis, "-m", TOY, *APSNR), "other features"),
            ((ref, dis, "-m", TOY, "--subsample", 3), "--subsample"),
            ((ref, dis, "-m", TOY, "--frame_skip_dist", 1), "skipped"),
            ((ref, dis, "-m", TOY, "--shard", "0/4"), "number of shards"),
        ):
            self.metric("--shard", "0/3", *words, "-o", "stray")
            self.assertRegex(self.refusal("stray", *parts[1:]), f"stray is foreign.*{cause}")

    def test_a_seek_that_miscounted(self):
        parts = self.shard((*self.clips(), "-m", TOY), 2)
        header, body = split_part((self.folder / parts[1]).read_bytes())
        header["inputs"][1]["first_seam"] ^= 1
        self.write(parts[1], join_part(header, body))
        self.assertRegex(self.refusal(*parts), "part0 and part1 disagree on frame 20 of dis.y4m")

    def test_what_cannot_be_sharded(self):
        ref, dis = self.clips()
        for words, code, cause in (
            ((dis, "--shard", "2/2", "-o", "p"), 2, "I/N"),
            ((dis, "--shard", "-1/2", "-o", "p"), 2, "I/N"),
            ((dis, "--shard", "0/0", "-o", "p"), 2, "I/N"),
            ((dis, "--shard", "0/2"), 2, "needs -o"),
            ((dis, "--shard", "0/2", "-o", "p", "--fail-below", "min=1"), 2, "--merge"),
            ((dis, "--shard", "0/2", "-o", "p", "--html", "h"), 2, "--merge"),
            (("-", "--shard", "0/2", "-o", "p"), 1, "not a file"),
            ((dis, "--shard", "0/2", "-o", "p", "--feature", "cambi=heatmaps_path=h"), 1, "whole"),
            ((dis, "--shard", "0/2", "-o", dis), 1, "same file"),
        ):
            done = self.call(
                TOOLS / "metric", ref, *words, "-m", TOY, stdin=y4m(SPOILT[:2]), code=code
            )
            self.assertIn(cause, done.err)


class Devices(ShardTest):
    def test_two_devices_give_the_bits_of_one(self):
        uuid = re.search(r"[\da-f-]{36}", self.metric("--list-devices").out)[0]
        two = "--device", uuid, "--device", uuid
        ref, dis = self.clips()
        encodes = dis, self.write("short.y4m", y4m(SPOILT[:17]))
        flags = (
            "-m",
            TOY,
            *APSNR,
            "--feature",
            "motion=motion_five_frame_window=true",
            "--subsample",
            3,
        )

        def results(*words, **more):
            self.metric(*words, "--precision", 17, "-o", "{name}.json", **more)
            reports = [json.loads(self.read(name)) for name in ("dis.json", "short.json")]
            devices = reports[0]["libmetric"].get("devices", [reports[0]["libmetric"]])
            return [(scores(r), r["aggregate_metrics"]) for r in reports], [
                d["backend"] for d in devices
            ]

        wanted, _ = results(ref, *encodes, *flags)
        self.assertEqual(
            results("-", *encodes, *flags, *two, stdin=y4m(FRAMES)), (wanted, ["vulkan"] * 2)
        )
        self.assertEqual(
            results("--merge", *self.shard((ref, *encodes, *flags, *two), 2))[0], wanted
        )
        everywhere, backends = results(
            ref, *encodes, *flags, "--device", "all", "--backend", "vulkan"
        )
        self.assertEqual((everywhere, set(backends)), (wanted, {"vulkan"}))

    def test_all_of_no_devices(self):
        words, nothing = (
            (*pair("tiny"), "-m", TOY, "--device", "all"),
            {"VK_ICD_FILENAMES": "none", "VK_DRIVER_FILES": "none"},
        )
        self.assertIn("the CPU scores", self.metric(*words, **nothing).err)
        self.metric(*words, "--backend", "vulkan", code=1, **nothing)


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
        """Each file is also a reference, for its timestamps and so that no frame can go unnoticed."""
        for name in names:
            self.assert_merges((name, name, "-m", TOY, *APSNR), [3])
            self.assertEqual(self.header("part2")["inputs"][0]["read_from"] > 0, seeks, name)
        self.assert_merges((self.clips()[0], *names, "-m", TOY, *APSNR), counts)

    def test_an_mp4_with_b_frames_and_open_gops(self):
        names = self.encode(avc_mp4=X264, hevc_mp4=X265)
        self.assert_exact(names, True, (1, 2, 43))
        self.metric(*names, "-m", TOY, "--shard", "2/3", "--no-seek", "-o", "slow")
        self.assertEqual([i["read_from"] for i in self.header("slow")["inputs"]], [0, 0])

    def test_other_codecs_and_containers(self):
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

    def test_variable_rates_edit_lists_and_streams_cut_inside_a_gop(self):
        uneven = f"-vf setpts=(N+floor(N/3)*4+N*N/20)/25/TB -fps_mode passthrough {X264}"
        names = self.encode(a_mp4=uneven, b_mkv=uneven, whole_mp4=X264)
        self.call(
            "ffmpeg",
            "-v",
            "error",
            "-ss",
            0.13,
            "-i",
            names[2],
            "-t",
            1.3,
            "-c",
            "copy",
            "edit.mp4",
        )
        names += ["edit.mp4", self.ffmpeg(names[2], "-ss 0.1 -c copy", "open.mkv")]
        self.assert_exact(names, True)

    def test_what_cannot_be_counted_is_decoded_from_the_start(self):
        names = self.encode(
            a_h264=X264,
            b_mp4="-c:v libx264 -g 8 -x264-params intra-refresh=1",
            c_ts=f"{X264} -flags +ildct+ilme",
            d_avi="-c:v mpeg4 -g 9 -bf 2",
        )
        self.assert_exact(names, False)
