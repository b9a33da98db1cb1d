"""The commands and the DLLs of the build for Windows, under Wine. ci/windows runs this."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

from support import TESTDATA, TOOLS, TOY, ToolTest, pair, scores, y4m

BUILD = Path(os.environ["METRIC_WINDOWS_BUILD"])
REFERENCE, ENCODE = pair("scene8")
NAME = "café 映像 🎬"


class Windows(ToolTest):
    def metric(self, *words, **more):
        return self.call("wine", BUILD / "tools/metric.exe", *words, "--backend", "cpu", **more)

    def on_linux(self, *words):
        flags = "--backend", "cpu", "--precision", 17, "--json", "-o", "-"
        return json.loads(self.call(TOOLS / "metric", *words, *flags).out)

    def test_every_feature_gives_the_scores_of_linux_but_for_the_last_digits(self):
        listing = self.call(TOOLS / "metric", "--list-features").out
        self.assertEqual(self.metric("--list-features").out, listing)
        names = "adm butteraugli cambi ciede cvvdp float_ms_ssim float_ssim motion psnr_hvs"
        names += " speed_chroma ssimulacra2 vif xpsnr"
        flags = [word for name in names.split() for word in ("--feature", name)]
        for clip in "scene8", "scene10":
            ours = scores(self.report(*pair(clip), *flags))
            theirs = scores(self.on_linux(*pair(clip), "-m", TOY, "--feature", "psnr", *flags))
            for got, wanted in zip(ours, theirs, strict=True):
                self.assertEqual(got.keys(), wanted.keys())
                for name, value in wanted.items():
                    self.assertAlmostEqual(got[name], value, delta=1e-12 * max(abs(value), 1))
            alone = self.report(*pair(clip), *flags, "--threads", 1, "--cpumask", -1)
            self.assertEqual(scores(alone), ours)

    def test_an_mp4_with_any_name_scores_and_its_report_replaces_an_older_one(self):
        (self.folder / NAME).mkdir()
        encode = self.ffmpeg(ENCODE, "-c:v libx264 -crf 30", f"{NAME}/{NAME}.mp4")
        wanted = scores(self.on_linux(REFERENCE, encode, "-m", TOY))
        report = self.write(f"{NAME}/{NAME}.json", b"older")
        for separator in "/", "\\":
            paths = [path.replace("/", separator) for path in (encode, report)]
            self.metric(REFERENCE, paths[0], "-m", TOY, "--precision", 17, "--json", "-o", paths[1])
            got = scores(json.loads(self.read(report)))
            for ours, theirs in zip(got, wanted, strict=True):
                self.assertAlmostEqual(ours["vmaf"], theirs["vmaf"], delta=1e-10)
        self.assertEqual(len(list((self.folder / NAME).iterdir())), 2)
        self.assertIn(f"no {NAME}", self.metric(REFERENCE, f"no {NAME}", "-m", TOY, code=1).err)

    def test_the_standard_streams_are_binary(self):
        clip = ENCODE.read_bytes()[:-4] + b"\r\n\x1a\n"
        wanted = self.psnr(REFERENCE, self.write("clip.y4m", clip))[0]
        self.assertEqual(self.psnr(REFERENCE, "-", stdin=clip)[0], wanted)
        metric = BUILD / "tools/metric.exe"
        words = "wine", metric, REFERENCE, "-", "-m", TOY, "--backend", "cpu", "--csv", "-o", "-"
        with open(self.folder / self.write("later", b"skip" + clip), "rb", buffering=0) as file:
            file.seek(4)
            printed = subprocess.run(words, stdin=file, capture_output=True, check=True).stdout
            self.assertEqual(file.tell(), 4)
        self.assertEqual(printed, self.call(*words, stdin=clip).stdout)
        self.assertNotIn(b"\r", printed)

    def test_a_pipe_of_windows_is_read_to_its_end(self):
        for path in REFERENCE, ENCODE:
            shutil.copy(path, self.folder)
        shutil.copy(BUILD / "tools/metric.exe", self.folder)
        shutil.copy(BUILD / "tools/tests/pipe.exe", self.folder)
        words = REFERENCE.name, "-", "-n", "--feature", "psnr", "--backend", "cpu", "--json", "-o"
        self.call("wine", "pipe.exe", ENCODE.name, " ".join(("metric.exe", *words, "piped.json")))
        piped = [min(frame.values()) for frame in scores(json.loads(self.read("piped.json")))]
        self.assertEqual(piped, self.psnr(REFERENCE, ENCODE)[0])

    def test_a_pipe_of_unix_is_read_to_its_end(self):
        images = [self.ffmpeg(clip, "-frames:v 1", f"{clip.stem}.png") for clip in pair("scene8")]
        piped = self.psnr(images[0], "-", stdin=(self.folder / images[1]).read_bytes())[0]
        self.assertEqual(piped, self.psnr(*images)[0])

    def test_an_input_is_not_overwritten_under_another_spelling(self):
        shutil.copy(ENCODE, self.folder / "clip.y4m")
        done = self.metric(REFERENCE, "clip.y4m", "-m", TOY, "--json", "-o", ".\\CLIP.y4m", code=1)
        self.assertIn("the same file as an input", done.err)

    def test_reports_whose_names_differ_only_in_case_do_not_replace_each_other(self):
        (self.folder / "other").mkdir()
        encodes = [self.write(name, ENCODE.read_bytes()) for name in ("Été.y4m", "other/été.y4m")]
        self.metric(REFERENCE, *encodes, "-m", TOY, "-o", "{name}.json")
        written = {path.name for path in self.folder.glob("*.json")}
        self.assertEqual(written, {"Été-1.json", "été-2.json"})
        words = REFERENCE, ENCODE, "-m", TOY, "-o", "a.json", "--summary", "A.json"
        self.assertIn("name the same output", self.metric(*words, code=1).err)

    def test_shards_merge_and_folders_of_images_score(self):
        whole = self.psnr(REFERENCE, ENCODE)[0]
        self.assertEqual(self.sharded_psnr(REFERENCE, ENCODE), whole)
        for folder, clip in ("a", REFERENCE), ("b", ENCODE):
            (self.folder / folder).mkdir()
            self.ffmpeg(clip, "-frames:v 1", f"{folder}/{NAME}.png")
        flags = "-n", "--feature", "psnr", "--html", "page.html", "--summary", "summary.json"
        self.metric("a\\", "b", *flags)
        self.assertIn(NAME, json.dumps(json.loads(self.read("summary.json")), ensure_ascii=False))

    def test_wildcards_are_expanded(self):
        (self.folder / NAME).mkdir()
        for name in "b1.y4m", "é1.Y4M", "a long name 1.y4m", "a long name 2.y4m", ".1.y4m":
            shutil.copy(ENCODE, self.folder / NAME / name)

        def scored(word):
            self.metric(REFERENCE, word, "-n", "--feature", "psnr", "--summary", "summary.json")
            return [encode["name"] for encode in json.loads(self.read("summary.json"))["encodes"]]

        wanted = [f"{NAME}/{name}" for name in ("a long name 1.y4m", "b1.y4m", "é1.Y4M")]
        self.assertEqual(scored(f"{NAME}/*1.y4m"), wanted)
        self.assertEqual(scored(f"{NAME}/?1.*"), wanted[1:])
        verbatim = f"\\\\?\\Z:{self.folder}/{wanted[1]}".replace("/", "\\")
        self.assertEqual(scored(verbatim), [verbatim])
        self.assertIn("*.mkv", self.metric(REFERENCE, f"{NAME}/*.mkv", "-m", TOY, code=1).err)

    def test_a_playlist_stays_in_its_folder(self):
        (self.folder / "in").mkdir()
        segment = self.ffmpeg(ENCODE, "-c:v libx264", "in/0.ts")
        shutil.copy(self.folder / segment, self.folder)

        def playlist(name):
            text = f"#EXTM3U\n#EXTINF:1,\n{name}\n#EXT-X-ENDLIST\n"
            return self.write("in/list.m3u8", text.encode()).replace("/", "\\")

        self.assertEqual(
            self.psnr(REFERENCE, playlist("0.ts"))[0], self.psnr(REFERENCE, segment)[0]
        )
        for name, words in ("..\\0.ts", "its own folder"), ("%5c%5c.\\Z:\\0.ts", "the address"):
            self.assertIn(words, self.metric(REFERENCE, playlist(name), "-m", TOY, code=1).err)

    def test_a_plugin_is_a_dll(self):
        plugin = (BUILD / "tools/tests/corners.dll").read_bytes()
        clip = self.write("ramp.y4m", y4m([bytes(range(40)) * 20], 40, 20))
        words = clip, clip, "-n", "--feature", "psnr", "--maps", NAME, "--plugin"
        self.metric(*words, self.write(f"{NAME}.dll", plugin))
        corners = (self.folder / NAME / "corner_000000_3x2.f32").read_bytes()
        self.assertEqual(struct.unpack("<6f", corners), (0, 16, 32) * 2)
        cut = self.write("cut.dll", plugin[:2000])
        self.assertIn("cannot be loaded", self.metric(*words, cut, code=1).err)
        shaders = BUILD / "libmetric/tests/plugin/gmsd.dll"
        self.assertIn("shaders need metric-compiler.dll", self.metric(*words, shaders, code=1).err)

    def test_vulkan_gives_the_bits_of_the_cpu_and_fills_the_cache(self):
        shutil.copy(BUILD / "tools/metric.exe", self.folder)
        words = f"{REFERENCE} {ENCODE} -m {TOY} --feature psnr --precision 17 --json -o -"
        # Wine sets this variable itself, whatever it inherits.
        script = f"set LOCALAPPDATA={NAME}&& metric.exe {words} --backend vulkan --all-shaders"
        report = json.loads(self.call("wine", "cmd", "/c", script).out)
        self.assertEqual(scores(report), scores(self.report(REFERENCE, ENCODE)))
        self.assertTrue(list((self.folder / NAME / "libmetric").iterdir()))

    def test_programs_link_the_dlls(self):
        folders = f"{BUILD}/libmetric;{BUILD}/libmetric/compat/libvmaf"
        model = TESTDATA / "toy_model.json"
        wanted = scores(self.on_linux(REFERENCE, ENCODE, "-m", TOY))[0]["vmaf"]
        example = BUILD / "resource/examples/score.exe"
        done = self.call("wine", example, REFERENCE, ENCODE, model, WINEPATH=folders)
        self.assertIn(f"{wanted:.6f}", done.out)

    def test_the_vmaf_command_speaks_as_libvmaf(self):
        done = self.call("wine", BUILD / "tools/vmaf.exe", "-r", "none", "-d", "none", code=255)
        self.assertIn("libvmaf ERROR", done.err)
