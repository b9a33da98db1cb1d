"""The HTML report, in headless Chromium. All the tests share one browser."""

import json
import random
import re
import unittest

from browser import CTRL, DESKTOP, PHONE, SHIFT, Browser
from support import TOY, ToolTest, needs_ffmpeg, pair, pan, spoil, y4m

# The time chart's margins, in CSS pixels.
LEFT, RIGHT = 48, 14
# The colours at one point of the screen's top picture, or of a canvas.
PIXEL = """((picture, x, y) => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.drawImage(picture, -x, -y);
  return [...pen.getImageData(0, 0, 1, 1).data];
})"""


def with_patch(frame, width, left, top, side, change):
    """The frame with a square in which each sample is changed."""
    changed = bytearray(frame)
    for start in range(top * width + left, (top + side) * width, width):
        changed[start : start + side] = bytes(map(change, frame[start : start + side]))
    return bytes(changed)


class PageTest(ToolTest):
    browser = None

    def setUp(self):
        super().setUp()
        if not PageTest.browser:
            PageTest.browser = Browser()
            unittest.addModuleCleanup(PageTest.browser.close)
        self.browser.errors.clear()

    def tearDown(self):
        self.assertEqual(self.browser.errors, [])

    def show(self, *words, screen=DESKTOP, code=0):
        """Scores, opens the page, and returns the run's summary."""
        outputs = "--html", "page.html", "--summary", "summary.json", "--precision", 17
        self.metric(*words, "--backend", "cpu", *outputs, code=code)
        self.browser.open((self.folder / "page.html").as_uri(), screen)
        return json.loads(self.read("summary.json"))

    def clips(self, *names):
        """101 frames. Number 50 of the encode is noisy, and number 80 is too bright."""
        frames = pan(101)
        encode = spoil(frames, 3)
        encode[50:51] = spoil(frames[50:51], 60)
        encode[80] = bytes(min(value + 40, 255) for value in frames[80])
        encodes = [self.write(name, y4m(encode)) for name in names or ["dis.y4m"]]
        return self.write("ref.y4m", y4m(frames)), *encodes, "-m", TOY, "--feature", "psnr"

    def choose(self, menu, name):
        """Picks from a menu with the keys."""
        names = self.browser.value(f"[...$('{menu}').options].map((option) => option.text)")
        self.browser.value(f"$('{menu}').focus()")
        self.browser.press("Home", *["ArrowDown"] * names.index(name))

    def tab_to(self, name):
        for _ in range(60):
            self.browser.press("Tab")
            if self.browser.value("document.activeElement.id") == name:
                return
        self.fail(f"Tab does not reach {name}")

    def column(self, table, title):
        index = self.browser.each(f"#{table} th").index(title)
        return self.browser.each(f"#{table} td:nth-child({index + 1})", "e.innerText.trim()")

    def on_time_axis(self, share):
        x, y = self.browser.place("#time", 0)
        return x + LEFT + share * (self.browser.box("#time")["width"] - LEFT - RIGHT), y

    def read_time(self, share):
        self.browser.mouse("Moved", self.on_time_axis(share))
        return self.browser.text("#time-readout")

    def is_zoomed(self):
        return not self.browser.value("$('time-all').disabled")

    def assert_fits_the_phone(self):
        self.assertEqual(self.browser.value("document.documentElement.scrollWidth"), 390)


class Facts(PageTest):
    def test_the_gate_is_told(self):
        words = self.clips()
        self.show(*words)
        self.assertEqual(self.browser.text("#gate"), "")
        self.show(*words, "--fail-below", "psnr_y:min=1")
        self.assertRegex(self.browser.text("#gate"), "^Gate passed .*psnr_y:min=1")
        self.assertEqual(self.column("encodes", "Gate"), ["passed"])
        self.show(*words, "--fail-below", "psnr_y:min=30", code=3)
        self.assertRegex(self.browser.text("#gate"), "^Gate failed by 1 of 1 encode")
        self.assertRegex(self.browser.text("#gate li"), r"dis\.y4m.*psnr_y")
        self.assertEqual(self.column("encodes", "Gate"), ["failed"])

    def test_warnings_and_each_pairs_preparation_are_told(self):
        small = self.write("small.y4m", y4m(pan(101, width=48, height=32), 48, 32))
        reference, *rest = self.clips()
        summary = self.show(reference, small, *rest, "--subsample", 2)
        warnings = {text for encode in summary["encodes"] for text in encode["warnings"]}
        self.assertTrue(warnings)
        self.assertEqual(set(self.browser.each("#warnings li", "e.textContent")), warnings)
        self.assertEqual(self.browser.each("#preparations dt"), ["small.y4m", "dis.y4m"])
        scaled, plain = self.browser.each("#preparations dd")
        self.assertRegex(scaled, "96×64.*One frame in 2.*Encode: scaled from 48×32 with bicubic")
        self.assertIn("Nothing was skipped, cropped or scaled", plain)

    @needs_ffmpeg
    def test_a_filter_is_told(self):
        self.show(*pair("tiny"), "-m", TOY, "--encode-filter", "hflip")
        self.assertIn("went through the filter hflip", self.browser.text("#preparations"))

    def test_an_alignment_is_told_and_frames_are_counted_in_each_file(self):
        frames = pan(60, speed=3)
        encode = spoil(frames, 3)
        encode[30:31] = spoil(frames[30:31], 60)
        clips = self.write("ref.y4m", y4m(frames)), self.write("late.y4m", y4m(encode[4:]))
        self.show(*clips, "-m", TOY, "--align")
        self.assertIn("Source: first 4 frames skipped", self.browser.text("#preparations"))
        self.assertIn("frames skipped: 4 of the source", self.browser.text("#encodes"))
        self.assertIn("0:01.20, source frame 30, encode frame 26", self.browser.text("#moments"))

    def test_a_pair_that_is_paired_by_time_has_its_own_rows(self):
        frames = pan(40, speed=2)
        reference = self.write("ref.y4m", y4m(frames, tags="F50:1 Cmono"))
        full = self.write("full.y4m", y4m(spoil(frames, 3), tags="F50:1 Cmono"))
        encode = spoil(frames[::2], 3)
        encode[10:11] = spoil(frames[20:21], 60)
        self.show(reference, full, self.write("half.y4m", y4m(encode)), "-n", "--feature", "psnr")
        self.choose("encode", "half.y4m")
        self.assertIn("0:00.40, source frame 20, encode frame 10", self.read_time(20 / 39))
        self.assertIn("one frame in 2 used, paired by time", self.browser.text("#preparations"))

    def test_markup_in_names_stays_text_and_nothing_is_fetched(self):
        names = ["<img src=x onerror=alert(1)>&amp;\"'.y4m", "<!--<script>.y4m"]
        for name, path in zip(names, pair("tiny"), strict=True):
            self.write(name, path.read_bytes())
        self.show(names[0], "--group", "<u>", names[1], "-m", f"{TOY}:name=</script><i>")
        self.assertEqual(self.browser.value("document.title"), f"Quality against {names[0]}")
        self.assertEqual(self.column("encodes", "Encode"), names[1:])
        self.assertEqual(self.column("encodes", "Group"), ["<u>"])
        self.assertEqual(self.browser.value("$('metric').value"), "</script><i>")
        self.assertEqual(self.browser.value("document.querySelector('[src=x], i, u')"), None)
        self.assertNotRegex(self.read("page.html"), r"https?:")


class Choice(PageTest):
    def test_the_worst_moments_follow_the_metric_also_after_back(self):
        scores = self.show(*self.clips())["encodes"][0]["scores"]
        moments = self.browser.each("#moments button")
        self.assertEqual(moments[0], f"vmaf {scores['vmaf']['min']:.2f} at 0:02.00, frame 50")
        self.assertEqual(len(moments), 3)
        picture = self.browser.each("#encode-layer img", "e.src")
        self.choose("metric", "psnr_y")
        self.assertNotEqual(self.browser.each("#encode-layer img", "e.src"), picture)
        for _ in "before", "after":
            worst = f"psnr_y {scores['psnr_y']['min']:.2f} at 0:03.20, frame 80"
            self.assertEqual(self.browser.each("#moments button")[0], worst)
            self.assertEqual(self.browser.value("$('metric').value"), "psnr_y")
            self.assertEqual(self.column("encodes", "Mean"), [f"{scores['psnr_y']['mean']:.2f}"])
            self.browser.open("about:blank")
            self.browser.back()

    def test_the_worse_end_of_a_metric_of_damage_is_its_top(self):
        plugin = "--plugin", self.environment["METRIC_EXAMPLE_PLUGIN"], "--feature", "gmsd"
        scores = self.show(*self.clips(), *plugin)["encodes"][0]["scores"]["gmsd"]
        self.assertEqual(self.browser.text("#direction"), "higher is better")
        self.choose("metric", "gmsd")
        self.assertEqual(self.browser.text("#direction"), "lower is better")
        self.assertEqual(self.column("encodes", "95th pct."), [f"{scores['p95']:.4f}"])
        self.assertEqual(self.column("encodes", "Max"), [f"{scores['max']:.4f}"])
        self.assertIn(f"gmsd {scores['max']:.4f}", self.browser.each("#moments button")[0])


class TimeChart(PageTest):
    def test_mouse_and_wheel(self):
        worst = self.show(*self.clips())["encodes"][0]["scores"]["vmaf"]["min"]
        self.assertRegex(self.read_time(0.5), rf"0:02.00, frame 50.*\s+{worst:.2f} dis.y4m")
        self.browser.drag(self.on_time_axis(0.2), self.on_time_axis(0.4))
        self.assertIn("frame 30", self.read_time(0.5))
        self.browser.click("#time-all")
        self.assertIn("frame 100", self.read_time(1))
        self.browser.mouse("Wheel", self.on_time_axis(0.5), deltaX=0, deltaY=-99, modifiers=CTRL)
        self.browser.settle()
        self.assertIn("frame 10", self.read_time(0))
        self.browser.click("#time-all")
        at, before = self.on_time_axis(0.5), self.browser.value("scrollY")
        self.browser.value(
            "void (scrolled = new Promise((done) => { onscroll = () => done(scrollY); }))"
        )
        self.browser.mouse("Wheel", at, deltaX=0, deltaY=120)
        self.assertGreater(self.browser.value("scrolled"), before)
        self.assertFalse(self.is_zoomed())

    def test_keys_and_shots(self):
        self.show(*self.clips(), "--shots", self.write("cuts.txt", b"0\n40\n75\n"))
        self.tab_to("time")
        for keys, modifiers, wanted in [
            (["Home", "ArrowRight", "ArrowRight", "ArrowLeft"], 0, "frame 1, shot 1"),
            (["]"], 0, "frame 40, shot 2"),
            (["w"], 0, "frame 50, shot 2"),
            (["End", "["], 0, "frame 75, shot 3"),
            (["+", "+", "+"], 0, "frame 75, shot 3"),
            (["ArrowLeft"], SHIFT, "frame 74, shot 2"),
        ]:
            self.browser.press(*keys, modifiers=modifiers)
            self.assertIn(wanted, self.browser.text("#time-readout"))
        self.assertTrue(self.is_zoomed())
        self.browser.press("0")
        self.assertFalse(self.is_zoomed())
        # Only the second shot is shaded.
        width = self.browser.box("#time")["width"] - LEFT - RIGHT
        ink = [f"{PIXEL}($('time'), {LEFT + round(width * at)}, 9)[3]" for at in (0.38, 0.42, 0.77)]
        self.assertEqual([self.browser.value(each) for each in ink], [0, 255, 0])
        self.choose("metric", "psnr_y")
        self.assertEqual(self.column("shots", "Source frames"), ["75–100", "40–74", "0–39"])
        self.browser.click("#shots td button")
        self.assertIn("frame 100", self.read_time(1))
        self.assertRegex(self.read_time(0), "frame 7[45]")

    def test_on_a_phone(self):
        names = [f"a_long_name_of_an_encode_1080p_crf{n}.y4m" for n in (20, 30)]
        self.show(*self.clips(*names), screen=PHONE)
        self.assert_fits_the_phone()
        cell = self.browser.box("#encodes td")
        self.assertGreater(cell["width"], 120)
        self.assertLess(cell["height"], 80)
        self.browser.touch(self.on_time_axis(0.5))
        self.assertIn("frame 50", self.browser.text("#time-readout"))
        self.assert_fits_the_phone()
        self.browser.touch(self.on_time_axis(0.1), self.on_time_axis(0.4), ending="touchCancel")
        self.browser.touch(self.browser.place("#time-title"))
        self.browser.touch(self.on_time_axis(0.8))
        self.assertFalse(self.is_zoomed())
        self.browser.touch(*map(self.on_time_axis, (0.1, 0.3, 0.6)))
        self.assertTrue(self.is_zoomed())

    def test_one_bad_frame_in_a_long_film_is_plain_to_see_and_to_point_at(self):
        frames = [bytes([n % 50 * 4, 9, n % 7, 200]) for n in range(20_001)]
        encode = [frame[:1] + b"\x0b" + frame[2:] for frame in frames]
        encode[12_247] = b"\xff\xff\xff\x00"
        clips = [self.write(f"{n}.y4m", y4m(f, 2, 2)) for n, f in enumerate([frames, encode])]
        self.show(*clips, "-n", "--feature", "psnr")
        widest = self.browser.value(f"""Math.max(...[200, 220, 238].map((y) =>
            $("time").getContext("2d").getImageData({LEFT}, y, 1100, 1).data.filter((_, i, row) =>
                i % 4 === 3 && row[i] > 200 && row[i - 1] > 2 * row[i - 3]).length))""")
        self.assertGreaterEqual(widest, 7)
        for share in 0.609, 0.616:
            self.assertIn("8:09.88, frame 12247", self.read_time(share))
        self.browser.value("$('time').focus()")
        self.browser.press("End")
        self.assertIn("13:20.00, frame 20000", self.browser.text("#time-readout"))


@needs_ffmpeg
class RateChart(PageTest):
    def test_groups_have_curves_hulls_and_bd_rates(self):
        source = self.write("ref.y4m", y4m(pan(6)))
        rungs = {
            "x264": {f"a{crf}.mp4": f"-crf {crf}" for crf in (18, 24, 30, 36)},
            "mpeg4": {f"b{q}.mp4": f"-c:v mpeg4 -q:v {q}" for q in (2, 4, 8, 16)},
            "few": {f"c{q}.mp4": f"-c:v mpeg4 -q:v {q} -s 48x32" for q in (2, 9)},
        }
        rungs["few"]["wasteful.mp4"] = "-c:v mpeg4 -q:v 20 -g 1 -s 48x32"
        flags = [f"{flags} {name}" for group in rungs.values() for name, flags in group.items()]
        self.call("ffmpeg", "-v", "error", "-i", source, *" ".join(flags).split())
        words = [word for name, group in rungs.items() for word in ("--group", name, *group)]
        summary = self.show(source, *words, "-n", "--feature", "psnr")
        encodes = summary["encodes"]
        rates = {(rate["key"], rate["group"]): rate["percent"] for rate in summary["bd_rate"]}
        shown = f"{rates['psnr_y', 'mpeg4']:+.2f}%".replace("-", "−")
        self.assertEqual(self.column("bd-rates", "BD-rate"), ["anchor", shown, "none"])
        self.assertRegex(self.browser.text("#bd-rates .alarm"), "few")
        self.assertEqual(self.browser.each("#rate .curve", "e.points.length"), [4, 4, 3])
        hulls = [sum(e["on_hull"] for e in encodes if e["group"] == name) for name in rungs]
        self.assertEqual(self.browser.each("#rate .hull", "e.points.length"), hulls)
        self.assertEqual(self.column("encodes", "On hull")[-1], "no")
        colours = self.browser.each("#rate .point", "getComputedStyle(e).stroke")
        self.assertEqual(len(set(colours)), 11)
        self.assertLessEqual(
            {"a18", *rungs}, set(self.browser.each("#rate .label", "e.textContent"))
        )

        by_rate = sorted(encodes, key=lambda encode: encode["kbit_per_second"])
        self.browser.mouse("Moved", self.browser.place("#rate .point"))
        mean = by_rate[0]["scores"]["psnr_y"]["mean"]
        self.assertRegex(
            self.browser.text("#rate-readout"), rf"(?s){by_rate[0]['name']}.*{mean:.2f}"
        )
        self.tab_to("rate")
        self.browser.press("End", "ArrowLeft", "Enter")
        self.assertIn(by_rate[-2]["name"], self.browser.text("#rate-readout"))
        self.assertIn(by_rate[-2]["name"], self.browser.text("#worst-about"))

        self.browser.open("about:blank")
        self.browser.open((self.folder / "page.html").as_uri(), PHONE)
        self.browser.touch(self.browser.place("#rate .point"))
        self.assertIn("kbit/s", self.browser.text("#rate-readout"))
        self.assert_fits_the_phone()


class Pictures(PageTest):
    def spotted(self, *strengths):
        """Two frames of 100x70. Each encode has one damaged block."""
        frame = pan(1, width=100, height=70)[0]
        spots = [with_patch(frame, 100, 64, 16, 16, lambda v, s=s: v ^ s) for s in (0, *strengths)]
        tags = "F25:1 Cmono XCOLORRANGE=FULL"
        clips = [self.write(f"{n}.y4m", y4m([f] * 2, 100, 70, tags)) for n, f in enumerate(spots)]
        return frame, [*clips, "-n", "--feature", "psnr"]

    def picture_at(self, at):
        box = self.browser.box("#layers")
        return (at[0] - box["x"]) / box["width"], (at[1] - box["y"]) / box["height"]

    def on_screen(self, across, down):
        """The red of what the screen really shows at these shares of the picture."""
        x, y = self.browser.place("#layers", across, down)
        clip = {"x": x, "y": y + self.browser.value("scrollY"), "width": 1, "height": 1, "scale": 1}
        shot = self.browser.send("Page.captureScreenshot", clip=clip)["data"]
        image = f"Object.assign(new Image(), {{src: 'data:image/png;base64,{shot}'}})"
        return self.browser.value(f"((i) => i.decode().then(() => {PIXEL}(i, 0, 0)[0]))({image})")

    def test_source_and_encode_flip_in_place_on_true_pixels(self):
        frame, words = self.spotted(32)
        self.show(*words)
        value, spot = frame[20 * 100 + 70], (0.705, 20.5 / 70)
        self.assertEqual(self.on_screen(*spot), value ^ 32)
        self.browser.click("#show-source")
        self.assertEqual(self.on_screen(*spot), value)
        self.assertIn("Source: 0.y4m", self.browser.text("#showing"))
        self.tab_to("stage")
        self.browser.press(" ")
        self.assertEqual(self.on_screen(*spot), value ^ 32)
        self.browser.press("1")
        self.assertEqual(self.browser.box("#layers")["width"], 100)
        self.browser.press("0", "+")
        before = self.browser.box("#layers")
        self.browser.press("ArrowRight")
        self.assertEqual(
            (before["width"], self.browser.box("#layers")["x"]), (1600, before["x"] - 60)
        )

    def test_a_click_enlarges_where_it_is_and_a_drag_moves(self):
        words = self.spotted(32)[1]
        for screen in DESKTOP, PHONE:
            self.show(*words, screen=screen)
            gesture = self.browser.touch if screen["mobile"] else self.browser.drag
            x, y = at = self.browser.place("#layers", 0.6, 0.3)
            fitted = self.browser.box("#layers")
            gesture(at, at)
            enlarged = self.browser.box("#layers")
            self.assertGreater(enlarged["width"], 1.5 * fitted["width"])
            self.assertEqual([round(share, 2) for share in self.picture_at(at)], [0.6, 0.3])
            gesture(at, (x - 30, y - 40))
            moved = self.browser.box("#layers")
            self.assertEqual([round(moved[a] - enlarged[a]) for a in "xy"], [-30, -40])
            self.browser.open("about:blank")

    def test_maps_are_off_at_first_and_share_one_scale(self):
        self.show(*self.spotted(32, 16)[1])
        self.assertEqual(self.browser.each("#overlay"), [])
        self.choose("map", "mse")
        colours = []
        for name, value in ("1.y4m", 1024), ("2.y4m", 256):
            self.choose("encode", name)
            self.browser.mouse("Moved", self.browser.place("#layers", 0.79, 31 / 70))
            self.assertEqual(self.browser.text("#legend"), f"best 0worst 1024 here {value}")
            colours.append(self.browser.value(f"{PIXEL}($('overlay'), 4, 1)"))
        self.assertEqual(colours, [[252, 252, 176, 255], [92, 25, 110, 255]])

    def four_k(self, frame, encodes):
        spot = with_patch(frame, 3840, 3000, 1600, 64, lambda value: value ^ 64)
        clips = (
            self.write("ref.y4m", y4m([frame], 3840, 2160)),
            self.write("dis.y4m", y4m([spot], 3840, 2160)),
        )
        maps = "--maps", "maps", "--map-name", "mse", "--map-files", "raw"
        self.show(*clips, *clips[1:] * (encodes - 1), "-n", "--feature", "psnr", *maps)

    def test_a_4k_frame_keeps_all_its_pixels(self):
        self.four_k(bytes(x // 15 for x in range(3840)) * 2160, 1)
        self.assertEqual(self.browser.each("#layers img", "e.naturalWidth"), [3840, 3840])
        self.browser.click("#view-true")
        self.assertEqual(self.browser.box("#encode-layer img")["width"], 3840)

    def test_pictures_that_are_too_large_keep_true_pixels_where_the_damage_is(self):
        self.four_k(random.Random(1).randbytes(3840 * 2160), 2)
        self.assertLess((self.folder / "page.html").stat().st_size, 24_200_000)
        size = re.search(r"outlined (\d+)×\d+ .* true pixels", self.browser.text("#picture-about"))
        self.browser.click("#view-true")
        part, layers = self.browser.box("#encode-layer .part"), self.browser.box("#layers")
        self.assertEqual(self.browser.each("#layers .part", "e.naturalWidth"), [int(size[1])] * 2)
        self.assertAlmostEqual(part["width"], int(size[1]), delta=0.1)
        self.assertTrue(part["left"] < layers["x"] + 3000 < part["right"] - 64)
        self.assertTrue(part["top"] < layers["y"] + 1600 < part["bottom"] - 64)


@needs_ffmpeg
class Images(PageTest):
    def test_a_still_image_is_no_video(self):
        source = self.ffmpeg(pair("scene8")[0], "-frames:v 1", "source.png")
        encodes = [self.ffmpeg(source, f"-q:v {q}", f"{q}.jpg") for q in (3, 20)]
        self.show(source, *encodes, "-m", TOY, "--feature", "psnr")
        heads = ["Encode", "Bits per pixel", "vmaf", "psnr_y"]
        self.assertEqual(self.browser.each("#encodes th")[:4], heads)
        sizes = [f"{(self.folder / name).stat().st_size:,}" for name in encodes]
        self.assertEqual(self.column("encodes", "Bytes"), sizes)
        self.assertEqual(self.browser.each("#over-time, #by-shot"), [])
        self.assertEqual(self.browser.text("#rate-title"), "Mean vmaf against bits per pixel")
        self.assertNotRegex(self.browser.text("#about, #worst"), "frame|moment|0:00")

    def test_a_folder_has_a_table_and_its_worst_pictures_by_each_metric(self):
        frame = pan(1)[0]
        for folder in "in", "out":
            (self.folder / folder).mkdir()
        # Three images have wrong colours of the right luma, and three are a little too bright.
        tints = [(6 * n, -3 * n, 0) for n in (6, 7, 8)] + [(n, n, n) for n in (9, 10, 11)]
        for n, tint in enumerate(tints):
            for folder, (red, green, blue) in ("in", (0, 0, 0)), ("out", tint):
                pixels = (level for v in frame for level in (v + red, v + green, v // 2 + blue))
                clipped = bytes(max(0, min(level, 255)) for level in pixels)
                self.write(f"{folder}/{n}.ppm", b"P6 96 64 255\n" + clipped)
        self.show("in", "out", "--feature", "psnr", "--feature", "ssimulacra2", "-n")
        self.assertEqual(self.browser.text("#worst-title"), "Worst pictures")
        self.assertEqual(self.browser.each("#over-time, #by-shot"), [])
        orders = set()
        for key in "psnr_y", "ssimulacra2":
            self.choose("metric", key)
            scores = self.column("images", key)
            names = [name.split()[0] for name in self.column("images", "Image")]
            self.assertEqual(scores, sorted(scores, key=float))
            worst = [f"{key} {score} {name}" for score, name in zip(scores, names, strict=True)]
            self.assertEqual(self.browser.each("#moments button"), worst[:3])
            orders.add(tuple(names[:3]))
        self.assertEqual(len(orders), 2)
        shown = self.browser.value(f"{PIXEL}($('source-layer').firstChild, 0, 0)")
        self.assertEqual(shown, [frame[0], frame[0], frame[0] // 2, 255])
        self.browser.value("document.querySelector('#images th button').focus()")
        self.browser.press("Enter", "Enter")
        names = [name.split()[0] for name in self.column("images", "Image")]
        self.assertEqual(names, [f"{n}.ppm" for n in range(5, -1, -1)])
