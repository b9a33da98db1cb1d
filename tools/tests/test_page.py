"""The HTML report, in headless Chromium."""

import html
import json
import os
import re
import shutil

from support import TOY, ToolTest, needs_ffmpeg, pair, pan, spoil, y4m

CHROMIUM = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--window-size=1280,900", "--dump-dom"),
    *["--no-sandbox"] * (os.geteuid() == 0),
]

# Runs after the page's own script, and leaves what `probe` returns in the page.
PROBE = """<script>
const point = (target, type, share) => target.dispatchEvent(new PointerEvent(type, {
  bubbles: true,
  clientX: $("time").getBoundingClientRect().left + 46 + share * ($("time").clientWidth - 58),
}));
const hover = (share) => (point($("time"), "pointermove", share), $("tip").innerText);
const inked = (id) => new Set(new Uint32Array(
  $(id).getContext("2d").getImageData(0, 0, $(id).width, $(id).height).data.buffer));
const probe = () => { BODY };
window.onload = () => document.body.append(element("output", {}, JSON.stringify(probe())));
</script>"""


class Page(ToolTest):
    def probe(self, body):
        browser = shutil.which("chromium")
        self.assertIsNotNone(browser, "these tests need chromium")
        self.write("probe.html", (self.read("page.html") + PROBE.replace("BODY", body)).encode())
        profile, page = f"--user-data-dir={self.folder / 'profile'}", self.folder / "probe.html"
        found = re.search(
            "<output>(.*)</output>", self.call(browser, *CHROMIUM, profile, page.as_uri()).out
        )
        return json.loads(html.unescape(found[1]))

    def test_hover_zoom_and_worst_moments(self):
        frames = pan(101)
        encode = spoil(frames, 3)
        encode[50:51] = spoil(frames[50:51], 70)
        clips = self.write("ref.y4m", y4m(frames)), self.write("dis.y4m", y4m(encode))
        worst = self.report(*clips, "--html", "page.html")["pooled_metrics"]["vmaf"]["min"]
        middle, zoomed, restored, moments, pictures = self.probe("""
            const middle = hover(0.5);
            point($("time"), "pointerdown", 0.2);
            point($("time"), "pointerup", 0.4);
            const zoomed = hover(0.5);
            $("reset").click();
            return [middle, zoomed, hover(1),
                [...document.querySelectorAll("summary")].map((s) => s.innerText),
                [...document.querySelectorAll("details[open] img")].map((i) => i.src.length)];""")
        self.assertRegex(middle, rf"0:02.00, frame 50\s+{worst:.2f} dis.y4m")
        self.assertIn("frame 30", zoomed)
        self.assertIn("frame 100", restored)
        self.assertEqual((len(moments), moments[0]), (3, f"vmaf {worst:.2f} at 0:02.00, frame 50"))
        self.assertLess(*pictures)  # the noisy one is the larger file
        self.assertNotRegex(self.read("page.html"), r"https?:")

    def test_maps_lie_over_the_worst_moment(self):
        frame = pan(1, width=100, height=70)[0]
        damaged = bytearray(frame)
        for y in range(16, 32):
            damaged[y * 100 + 64 : y * 100 + 80] = bytes(v ^ 32 for v in frame[y * 100 + 64 :][:16])
        clips = [self.write(f"{n}.y4m", y4m([f], 100, 70)) for n, f in enumerate([frame, damaged])]
        self.assertEqual(self.report(*clips, "--html", "page.html")["said"], "")
        names, first, legend, colour, hidden = self.probe("""
            const choose = (name) => {
                $("map").value = name;
                $("map").dispatchEvent(new Event("change"));
            };
            const canvas = document.querySelector(".overlay"), first = $("map").value;
            choose("mse");
            const box = canvas.previousSibling.getBoundingClientRect();
            canvas.parentNode.dispatchEvent(new PointerEvent("pointermove",
                { clientX: box.left + box.width * 0.79, clientY: box.top + box.height * 31 / 70 }));
            const seen = [document.querySelector(".legend").textContent,
                [...canvas.getContext("2d").getImageData(4, 1, 1, 1).data]];
            choose("none");
            return [[...$("map").options].map((o) => o.text), first, ...seen, canvas.hidden];""")
        self.assertLessEqual({"none", "adm", "mse", "ssim", "vif"}, set(names))
        self.assertEqual((first, legend), ("vif", "1024 in mse: best 0worst 1024"))
        self.assertEqual((colour, hidden), ([252, 252, 176, 255], True))

    @needs_ffmpeg
    def test_a_ladder_is_drawn_in_both_charts(self):
        ref = pair("scene8")[0]
        rungs = [self.ffmpeg(ref, f"-crf {crf}", f"{crf}.mp4") for crf in (20, 35)]
        self.metric(ref, *rungs, "-m", TOY, "--html", "page.html")
        drawn = self.probe("""return ["time", "rate"].flatMap((id) =>
            [0xffd87e2f, 0xff2a70e8].map((colour) => inked(id).has(colour)));""")
        self.assertEqual(drawn, [True] * 4)

    def test_markup_in_names_stays_text(self):
        names = ["<img src=x onerror=alert(1)>&amp;\"'.y4m", "<!--<script>.y4m"]
        for name, path in zip(names, pair("tiny"), strict=True):
            self.write(name, path.read_bytes())
        self.metric(*names, "-m", f"{TOY}:name=</script><b>", "--html", "page.html")
        shown = self.probe("""return [document.title, $("rows").rows[0].cells[0].textContent,
            $("metric").value, document.querySelectorAll("img[src=x], main b").length];""")
        self.assertEqual(shown, [f"Quality against {names[0]}", names[1], "</script><b>", 0])

    def test_a_film_of_200000_frames_opens_quickly_and_keeps_its_dip(self):
        frames = [bytes([n % 50 * 4, 9, n % 7, 200]) for n in range(200_000)]
        ref = self.write("ref.y4m", y4m(frames, 2, 2))
        encode = [frame[:1] + b"\x0b" + frame[2:] for frame in frames]
        encode[123_456] = b"\xff\xff\xff\x00"
        rungs = [self.write(f"{n}.y4m", y4m(encode, 2, 2)) for n in range(3)]
        self.metric(ref, *rungs, "-n", "--feature", "psnr", "--html", "page.html")
        milliseconds, lowest, tip = self.probe("""return [performance.now(),
            Math.min(...columnsOf(data.encodes[0].metrics[0].scores, 1000).map((c) => c.low)),
            hover(1)];""")
        self.assertLess(milliseconds, 2000)
        self.assertLess(lowest, 5)
        self.assertIn("2:13:19.96, frame 199999", tip)
