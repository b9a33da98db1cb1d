"""--summary, and the shots in it."""

import csv
import json
import math
import random

from support import TOY, ToolTest, needs_ffmpeg, pan, spoil, y4m

PSNR = "-n", "--feature", "psnr=enable_mse=true", "--backend", "cpu"


def scene(seed, count, speed=0):
    """Frames of a landscape of waves, which moves by `speed` samples a frame."""
    chance = random.Random(seed)
    waves = [[chance.uniform(-0.3, 0.3) for _ in range(3)] for _ in range(10)]

    def level(x, y):
        return 128 + round(12 * sum(math.sin(a * x + b * y + 20 * c) for a, b, c in waves))

    rows = [bytes(level(x, y) for x in range(96 + count * speed)) for y in range(64)]
    return [b"".join(row[n * speed :][:96] for row in rows) for n in range(count)]


def lit(frame, gain, offset=0):
    return frame.translate(bytes(min(round(v * gain + offset), 255) for v in range(256)))


class Summary(ToolTest):
    def summary(self, *words):
        return json.loads(self.metric(*words, *PSNR, "--summary", "-").out)

    def cuts(self, frames, *words):
        self.write("ref.y4m", y4m(frames))
        shots = self.summary("ref.y4m", "ref.y4m", *words)["shots"]
        return [shot["first_frame"] for shot in shots]

    def test_statistics_in_json_and_csv(self):
        # The frames' squared errors are 9, 0, 16, 1 and 4.
        self.write("ref.y4m", y4m([bytes(96 * 64)] * 5))
        self.write("=a,b.y4m", y4m([bytes([n]) * (96 * 64) for n in (3, 0, 4, 1, 2)]))
        summary = self.summary("ref.y4m", "=a,b.y4m", "--precision", 3)
        expected = dict(mean=6, harmonic_mean=1.69, min=0, max=16)
        expected |= dict(p1=0.04, p5=0.2, p50=4, p95=14.6, p99=15.7)
        self.assertEqual(summary["encodes"][0]["scores"]["mse_y"], expected)
        directions = {key: about["lower_is_better"] for key, about in summary["keys"].items()}
        self.assertEqual(directions, {"psnr_y": False, "mse_y": True})
        self.metric("ref.y4m", "=a,b.y4m", *PSNR, "--precision", 3, "--summary", "s.CSV")
        (row,) = csv.DictReader(self.read("s.CSV").splitlines())
        self.assertEqual((row["name"], row["frames"], row["bytes"]), ("'=a,b.y4m", "5", ""))
        self.assertEqual({name: float(row[f"mse_y_{name}"]) for name in expected}, expected)

    def test_a_table_shows_the_worse_end(self):
        self.write("ref.y4m", y4m(pan(2, width=256, height=256), 256, 256))
        out = self.metric("ref.y4m", "ref.y4m", *PSNR, "--feature", "cambi").out
        self.assertRegex(out, r"(?m)^cambi .* p95 +p99 +max +\(lower is better\)$")
        self.assertRegex(out, r"(?m)^psnr_y .* p5 +p1 +min$")

    def test_a_warning_goes_to_the_encode_that_it_names(self):
        for name, count in ("ref.y4m", 6), ("a.y4m", 6), ("aa.y4m", 4):
            self.write(name, y4m(pan(count)))
        encodes = self.summary("ref.y4m", "a.y4m", "aa.y4m")["encodes"]
        self.assertEqual([len(encode["warnings"]) for encode in encodes], [0, 1])

    def test_each_cut_is_found_at_its_frame(self):
        black = [bytes([16]) * (96 * 64)]
        dark = [lit(frame, 0.2) for frame in scene(7, 6) + scene(8, 6)]
        shots = [scene(1, 9), scene(2, 5, 2), scene(3, 12, 9), scene(4, 12, 12), scene(5, 2)]
        shots += [scene(6, 10, 1), black * 8, dark[:6], dark[6:], scene(9, 1)]
        firsts = [sum(map(len, shots[:n])) for n in range(len(shots))]
        self.assertEqual(self.cuts([frame for shot in shots for frame in shot]), firsts)

    def test_pans_flashes_and_fades_are_no_cuts(self):
        a, b = scene(1, 30, 2), scene(2, 30, 1)
        fast = scene(1, 20, 14)
        white = bytes([255]) * (96 * 64)
        decay = [lit(frame, 1, 200 - 40 * n) for n, frame in enumerate(a[10:15])]
        fade = [lit(frame, 1 - (n + 1) / 6) for n, frame in enumerate(a[10:16])]
        fade += [fade[-1]] * 5 + [lit(frame, n / 10) for n, frame in enumerate(b[:10])] + b[10:]
        dissolve = [
            bytes((x * (8 - n) + y * n) // 8 for x, y in zip(a[10 + n], b[n], strict=True))
            for n in range(8)
        ]
        for name, frames in {
            "sudden pan": [fast[0]] * 8 + fast + [fast[-1]] * 8,
            "pan on twos": [frame for frame in fast for _ in range(2)],
            "white frames": [white, *a[1:10], white, *a[11:20], white, white, *a[22:29], white],
            "white in a fast pan": [*fast[:9], white, white, *fast[11:]],
            "brief black in a fade": a[:10] + fade[:6] + fade[12:],
            "bright frames": a[:10] + [lit(frame, 1.5, 60) for frame in a[10:14]] + a[14:],
            "decaying flash": a[:10] + decay + a[15:],
            "fade through black": a[:10] + fade,
            "dissolve": a[:10] + dissolve + b[8:],
        }.items():
            with self.subTest(name):
                self.assertEqual(self.cuts(frames), [0])
        self.assertEqual(self.cuts([*a[:10], white, *a[11:14], *b]), [0, 14])
        self.assertEqual(self.cuts([*a[:10], white, *b]), [0, 11])

    def test_bars_hide_no_cut(self):
        def boxed(frame, columns, rows):
            return bytes(
                level // 3 + 140
                if columns <= i % 96 < 96 - columns and rows <= i // 96 < 64 - rows
                else 16
                for i, level in enumerate(frame)
            )

        frames = scene(1, 8, 1) + scene(2, 8, 2) + scene(3, 8)
        for bars in (32, 0), (0, 15), (13, 9):
            self.assertEqual(self.cuts([boxed(frame, *bars) for frame in frames]), [0, 8, 16])

    def test_a_pan_with_held_frames_is_no_cut(self):
        for hold in 3, 6:
            held = [frame for frame in scene(1, 8, 14) for _ in range(hold)]
            self.assertEqual(self.cuts(held + scene(2, 8)), [0, len(held)])

    def test_cuts_go_on_where_the_encode_with_most_frames_ends(self):
        frames = scene(1, 11, 1) + scene(2, 13, 1) + scene(3, 12, 1)
        self.write("ref.y4m", y4m(frames, tags="F50:1 Cmono"))
        self.write("half.y4m", y4m(frames[::2]))
        for count in 12, 20:
            self.write("short.y4m", y4m(frames[:count], tags="F50:1 Cmono"))
            shots = self.summary("ref.y4m", "half.y4m", "short.y4m")["shots"]
            self.assertEqual(
                [shot["first_frame"] for shot in shots], [0, 11 if count > 18 else 12, 24]
            )

    def test_shots_count_in_the_references_file(self):
        frames = scene(1, 10, 1) + scene(2, 10, 1)
        self.write("ref.y4m", y4m(frames))
        self.write("dis.y4m", y4m(frames[3:10] + spoil(frames[10:], 30)))
        words = "ref.y4m", "dis.y4m", "--frame_skip_ref", 3
        shots = self.summary(*words, "--subsample", 2)["shots"]
        places = [
            [s[k] for k in ("first_frame", "frames", "start_seconds", "seconds")] for s in shots
        ]
        self.assertEqual(places, [[3, 7, 0.12, 0.28], [10, 10, 0.4, 0.4]])
        first, second = (shot["encodes"][0] for shot in shots)
        self.assertEqual((first["first_frame"], second["first_frame"]), (0, 7))
        self.assertEqual(first["scores"]["mse_y"]["max"], 0)
        self.assertGreater(second["scores"]["mse_y"]["min"], 50)
        table = self.metric(*words, *PSNR).out
        self.assertRegex(table, r"Worst shots of 2 .*reference's file\n.*#10-19\).*#3-9\)")

    def test_a_list_of_shots(self):
        frames = scene(1, 10) + scene(2, 10)
        self.write("shots.txt", b"\xef\xbb\xbf# mine\r\n 4 \r\n\r\n15 # last")
        self.assertEqual(self.cuts(frames, "--shots", "shots.txt"), [0, 4, 15])
        words = "ref.y4m", "ref.y4m", *PSNR, "--shots", "shots.txt"
        self.write("shots.txt", b"0\n20\n")
        self.assertIn("goes on to frame 20", self.metric(*words).err)
        for text, cause in (
            (b"0\n1,000\n", 'line 2: "1,000" is not a frame number'),
            (b"0\n8\n8\n", "line 3: 8 follows 8"),
            (b"# none\n", "lists no frame"),
            ("0\n4\n".encode("utf-16"), "UTF-8"),
            ("\n".join(map(str, range(100001))).encode(), "at most 100000 shots"),
            (b"\n" * (2**22 + 1), "limit of 4 MiB"),
        ):
            self.write("shots.txt", text)
            self.assertIn(cause, self.metric(*words, code=1).err)

    @needs_ffmpeg
    def test_frames_that_an_edit_list_hides_have_no_bytes(self):
        self.write("ref.y4m", y4m(scene(1, 16, 1)))
        whole = self.ffmpeg("ref.y4m", "-pix_fmt yuv420p -c:v libx264 -bf 0 -g 5", "whole.mp4")
        self.call("ffmpeg", "-ss", 0.12, "-i", whole, "-c", "copy", "cut.mp4")
        words, wanted = ("ref.y4m", *PSNR, "--frame_skip_ref", 3), ("--summary", "-")
        for index in range(2):
            self.metric(*words, "cut.mp4", "--shard", f"{index}/2", "-o", f"{index}.part")
        skipped, cut, merged = (
            json.loads(self.metric(*run, *wanted).out)["encodes"][0]["bytes"]
            for run in (
                (*words, whole, "--frame_skip_dist", 3),
                (*words, "cut.mp4"),
                ("--merge", "0.part", "1.part"),
            )
        )
        self.assertEqual((cut, merged), (skipped, skipped))

    @needs_ffmpeg
    def test_a_merge_gives_the_summary_of_the_whole_run(self):
        self.write("ref.y4m", y4m(scene(1, 10, 1) + scene(2, 9, 2) + scene(3, 11, 1)))
        coding = "-pix_fmt yuv420p -c:v libx264 -force_key_frames 0,0.4,0.76 -crf"
        a, b = (self.ffmpeg("ref.y4m", f"{coding} {crf}", f"{crf}.mp4") for crf in (20, 35))
        words = "ref.y4m", "--group", "a", a, "--group", "b", b, "-m", TOY, "--feature", "psnr"
        wanted = "--fail-below", "p5=0", "--precision", 17, "--summary", "-"
        whole = self.metric(*words, *wanted).out
        for index in range(3):
            self.metric(*words, "--shard", f"{index}/3", "-o", f"{index}.part")
        self.assertEqual(self.metric("--merge", "0.part", "1.part", "2.part", *wanted).out, whole)
        probe = "ffprobe", "-v", "error", "-show_entries", "packet=size", "-of", "json", a
        sizes = [int(packet["size"]) for packet in json.loads(self.call(*probe).out)["packets"]]
        summary = json.loads(whole)
        self.assertEqual(summary["encodes"][0]["bytes"], sum(sizes))
        for shot, first, end in zip(summary["shots"], (0, 10, 19), (10, 19, 30), strict=True):
            rate = sum(sizes[first:end]) * 8 / 1000 * 25 / (end - first)
            self.assertAlmostEqual(shot["encodes"][0]["kbit_per_second"], rate)
