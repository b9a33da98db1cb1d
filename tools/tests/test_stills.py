"""The colour metrics get images as RGB, and folders of images are scored pair by pair."""

import json
import random

from support import TOY, ToolTest, needs_ffmpeg, scores, y4m
from test_images import SRGB_COLORANTS, chunk, gamma, icc, iccp, jpeg_segment, png

COLOUR = "ssimulacra2", "butteraugli", "cvvdp"


def picture(width=48, height=40, seed=1):
    chance = random.Random(seed)
    return [
        tuple(40 + 2 * x * (c != 0) + 2 * y * (c != 1) + chance.randrange(20) for c in range(3))
        for y in range(height)
        for x in range(width)
    ]


def coarse(pixels, step=16):
    return [tuple(value // step * step for value in pixel[:3]) + pixel[3:] for pixel in pixels]


def as_planes(pixels, depth=8):
    """A Y4M file whose planes are G, B and R."""
    size = depth // 8
    frame = b"".join(pixel[c].to_bytes(size, "little") for c in (1, 2, 0) for pixel in pixels)
    return y4m([frame], 48, 40, "F25:1 C444" + "p16" * (depth == 16))


class StillTest(ToolTest):
    def scores(self, *words, features=COLOUR, **more):
        requests = [word for feature in features for word in ("--feature", feature)]
        flags = "--backend", "cpu", "--precision", 17, "--json", "-o", "-"
        return scores(json.loads(self.metric(*words, *requests, *flags, **more).out))[0]


@needs_ffmpeg
class Images(StillTest):
    def setUp(self):
        super().setUp()
        self.pixels = picture()
        self.pair = (
            self.write("a.png", png(self.pixels)),
            self.write("b.png", png(coarse(self.pixels))),
        )

    def plain(self, feature, reference, encode, depth=8):
        """The scores of planes that are declared as RGB, which nothing has converted."""
        names = (
            self.write("a.y4m", as_planes(reference, depth)),
            self.write("b.y4m", as_planes(encode, depth)),
        )
        still = ":still=true" * (feature == "cvvdp")
        return self.scores(*names, "-n", features=[f"{feature}=matrix=gbr:range=full{still}"])

    def test_rgb_reaches_the_colour_metrics_unchanged(self):
        for feature in COLOUR:
            ours = self.scores(*self.pair, "-n", features=[feature])
            plain = self.plain(feature, self.pixels, coarse(self.pixels))
            self.assertEqual(list(ours.values()), list(plain.values()), feature)

    def test_a_model_beside_them_changes_neither(self):
        apart = self.scores(*self.pair, "-n") | self.scores(
            *self.pair, "-m", TOY, features=["psnr"]
        )
        self.assertEqual(self.scores(*self.pair, "-m", TOY, features=[*COLOUR, "psnr"]), apart)

    def test_a_page_and_maps_change_no_output(self):
        drawn = self.scores(*self.pair, "-n", "--html", "page.html", "--maps", "maps")
        self.assertEqual(drawn, self.scores(*self.pair, "-n"))
        self.assertTrue(list(self.folder.glob("maps/**/*ssimulacra2*")))

    def test_sixteen_bits_are_eight_times_257(self):
        def wide(pixels):
            return [tuple(257 * value for value in pixel) for pixel in pixels]

        mixed = self.write("a16.png", png(wide(self.pixels), depth=16)), "b.png"
        both = "a16.png", self.write("b16.png", png(wide(coarse(self.pixels)), depth=16))
        self.assertEqual(self.scores(*mixed, "-n"), self.scores(*both, "-n"))

    def test_grey_is_repeated(self):
        greys = [(pixel[0],) for pixel in self.pixels]
        one, three = (
            self.write("1.png", png(greys)),
            self.write("3.png", png([g * 3 for g in greys])),
        )
        self.assertEqual(self.scores(one, "b.png", "-n"), self.scores(three, "b.png", "-n"))

    def test_a_jpeg_scores_as_its_decoded_pixels_do(self):
        jpeg = self.ffmpeg("a.png", "-q:v 6 -pix_fmt yuvj420p", "b.jpg")
        planes = (self.folder / self.ffmpeg(jpeg, "-f rawvideo", "b.yuv")).read_bytes()

        def chroma(start, x, y):
            """Linear between centred samples, as libjpeg enlarges them."""
            columns = (x // 2, 3), (min(max(x // 2 + x % 2 * 2 - 1, 0), 23), 1)
            rows = (y // 2, 3), (min(max(y // 2 + y % 2 * 2 - 1, 0), 19), 1)
            total = sum(planes[start + 24 * r + c] * a * b for c, a in columns for r, b in rows)
            return total / 16 - 128

        def pixel(x, y):
            luma, cb, cr = planes[48 * y + x], chroma(1920, x, y), chroma(2400, x, y)
            red, blue = luma + 1.402 * cr, luma + 1.772 * cb
            green = (luma - 0.299 * red - 0.114 * blue) / 0.587
            return tuple(min(max(int(value + 0.5), 0), 255) for value in (red, green, blue))

        pixels = [pixel(x, y) for y in range(40) for x in range(48)]
        decoded = self.write("decoded.png", png(pixels))
        self.assertEqual(self.scores("a.png", jpeg, "-n"), self.scores("a.png", decoded, "-n"))

        profile, data = icc(SRGB_COLORANTS[::-1]), (self.folder / jpeg).read_bytes()
        self.write("a.png", png(self.pixels, iccp(profile)))
        self.write(decoded, png(pixels, iccp(profile)))
        self.write(jpeg, data[:2] + jpeg_segment(0xE2, b"ICC_PROFILE\0\1\1" + profile) + data[2:])
        self.assertEqual(self.scores("a.png", jpeg, "-n"), self.scores("a.png", decoded, "-n"))

    def test_each_metric_blends_alpha_in_its_own_way(self):
        def blend(pixels, tenths):
            return [
                tuple(
                    (10 * 257 * 257 * p[3] * c + 65535 * tenths * (65535 - 257 * p[3]) + 327675)
                    // 655350
                    for c in p[:3]
                )
                for p in pixels
            ]

        clear = [(*pixel, 5 * (at % 48)) for at, pixel in enumerate(self.pixels)]
        pair = self.write("c.png", png(clear)), self.write("d.png", png(coarse(clear)))
        ours = self.scores(*pair, "-m", TOY)
        for feature, worse, backgrounds in (
            ("ssimulacra2", min, (1, 9)),
            ("butteraugli", max, (0, 10)),
        ):
            each = [
                self.plain(feature, blend(clear, k), blend(coarse(clear), k), 16)
                for k in backgrounds
            ]
            self.assertEqual(ours[feature], worse(next(iter(s.values())) for s in each), feature)
        opaque = [(*pixel, 255) for pixel in self.pixels]
        half = self.plain("ssimulacra2", blend(opaque, 5), blend(coarse(clear), 5), 16)
        self.assertEqual([self.scores("a.png", "d.png", "-n")["ssimulacra2"]], list(half.values()))

    def test_a_ladder_of_images_equals_each_alone(self):
        clear = self.write("c.png", png([(*pixel, 200) for pixel in coarse(self.pixels)]))
        encodes = clear, "b.png", self.ffmpeg("a.png", "-q:v 6", "j.jpg")
        flags = "-m", TOY, "--feature", "ssimulacra2", "--feature", "cvvdp", "--precision", 17
        self.metric(
            "a.png", *encodes, *flags, "--fail-below", "ssimulacra2:mean=-999", "-o", "{name}.csv"
        )
        for name in encodes:
            self.metric("a.png", name, *flags, "-o", "alone.csv")
            self.assertEqual(self.read(f"{name[0]}.csv"), self.read("alone.csv"))

    def test_grey_is_the_same_in_every_format(self):
        grey = self.write("grey.png", png([(pixel[0],) for pixel in self.pixels]))
        for extension in "pgm", "pam", "tif":
            other = self.ffmpeg(grey, "", f"grey.{extension}")
            self.assertEqual(self.scores(grey, other, "-n")["ssimulacra2"], 100, extension)
        for number in range(3):
            self.ffmpeg(grey, "", f"{number}.pgm")
            self.ffmpeg(grey, "", f"{number}.png")
        self.assertEqual(self.psnr("%d.png", "%d.pgm", "--threads", 2)[0], [60] * 3)

    def test_a_jpeg_that_is_cut_off_is_not_scored(self):
        whole = (self.folder / self.ffmpeg("a.png", "-q:v 2", "whole.jpg")).read_bytes()
        done = self.metric("a.png", self.write("cut.jpg", whole[:-80]), "-m", TOY, code=1)
        self.assertIn("cut.jpg", done.err)
        unended = self.write("unended.jpg", whole[:-2])
        self.assertEqual(
            self.scores("a.png", unended, "-n"), self.scores("a.png", "whole.jpg", "-n")
        )

    def test_tags_that_would_mislead_are_named(self):
        def tagged(tags):
            return self.ffmpeg("a.png", f"-c:v ffv1 -pix_fmt yuv444p {tags}", "tagged.mkv")

        flags = "-n", "--feature", "ssimulacra2"
        done = self.metric("a.png", tagged("-colorspace smpte240m"), *flags, code=1)
        self.assertIn("matrix smpte240m", done.err)
        self.assertIn("transfer=", self.metric("a.png", tagged("-color_trc bt709"), *flags).err)
        done = self.metric(*self.pair, "-n", "--feature", "ssimulacra2=matrix=bt709", code=1)
        self.assertIn("scored as RGB", done.err)

    def test_a_filter_keeps_the_tags_of_a_png(self):
        filters = "--reference-filter", "null", "--encode-filter", "null"
        plain = self.scores(*self.pair, "-n")
        for tags, matter in (chunk(b"cICP", bytes([9, 16, 0, 1])), True), (gamma(45455), False):
            self.write("a.png", png(self.pixels, tags))
            self.write("b.png", png(coarse(self.pixels), tags))
            tagged = self.scores(*self.pair, "-n")
            self.assertEqual(tagged != plain, matter)
            self.assertEqual(self.scores(*self.pair, "-n", *filters), tagged)

    def test_a_merge_does_not_warn_of_yuv_that_was_scored_as_rgb(self):
        words = "a.png", self.ffmpeg("b.png", "-pix_fmt yuvj420p", "b.jpg"), "-n"
        words += "--feature", "ssimulacra2", "--backend", "cpu"
        self.metric(*words, "--shard", "0/1", "-o", "part")
        self.assertEqual(self.metric("--merge", "part").err, "")

    def test_numbered_images_score_as_they_do_alone(self):
        grey = self.write("grey.png", png([pixel[:1] for pixel in self.pixels]))
        for name in grey, self.ffmpeg("b.png", "-pix_fmt yuv420p", "b.webp"):
            for n in range(2):
                self.write(f"{n}{name}", (self.folder / name).read_bytes())
        alone, numbered = (
            self.scores(f"{n}grey.png", f"{n}b.webp", "-n", features=["ssimulacra2"])
            for n in ("", "%d")
        )
        self.assertEqual(numbered, alone)

    def test_several_images_in_one_stream_are_video(self):
        for n in range(2):
            self.write(f"a{n}.png", png(self.pixels))
            self.write(f"b{n}.png", png(coarse(self.pixels, 16 << n)))
        words, features = ("b%d.png", "-n"), ["cvvdp=fps=8"]
        wanted = self.scores("a%d.png", *words, features=features)
        self.assertNotEqual(self.scores(*self.pair, "-n", features=features), wanted)
        twice = png(self.pixels) * 2
        for reference in "-", self.write("twice", twice):
            self.assertEqual(self.scores(reference, *words, features=features, stdin=twice), wanted)
        looped = "--reference-filter", "loop=1:1"
        self.assertEqual(self.scores("a.png", *words, *looped, features=features), wanted)

    def test_rgb_is_not_rounded_to_the_depth_of_the_first_image(self):
        self.write("0.png", png(self.pixels))
        self.write("1.png", png(self.pixels, depth=16))
        said = self.metric("%d.png", "%d.png", "-n", "--feature", "ssimulacra2", code=1).err
        self.assertIn("depth rises", said)

    def test_transparent_images_can_be_sharded(self):
        clear = [(*pixel, at % 256) for at, pixel in enumerate(self.pixels)]
        self.write("a.png", png(clear))
        self.write("b.png", png(coarse(clear)))
        for feature in "ssimulacra2", "butteraugli":
            words = *self.pair, "-n", "--feature", feature, "--backend", "cpu"
            self.metric(*words, "--shard", "0/1", "-o", "part")
            merged = self.metric("--merge", "part", "--precision", 17, "--json", "-o", "-")
            whole = self.scores(*self.pair, "-n", features=[feature])
            self.assertEqual((scores(json.loads(merged.out)), merged.err), ([whole], ""))
        both = *words, "--feature", "ssimulacra2", "--shard", "0/1", "-o", "part"
        self.assertIn("each colour metric in a run of its own", self.metric(*both, code=1).err)

    def test_a_pipe_is_read_once(self):
        data = (self.folder / "b.png").read_bytes()
        self.assertEqual(self.scores("a.png", "-", "-n", stdin=data), self.scores(*self.pair, "-n"))
        done = self.metric("a.png", "-", "-m", TOY, "--feature", "ssimulacra2", stdin=data, code=1)
        self.assertIn("both as RGB and as YUV", done.err)

    def test_an_image_has_bytes_and_no_bit_rate(self):
        self.metric(*self.pair, "-n", "--feature", "ssimulacra2", "--summary", "s.json")
        encode = json.loads(self.read("s.json"))["encodes"][0]
        self.assertEqual(encode["bytes"], (self.folder / "b.png").stat().st_size)
        self.assertNotIn("kbit/s", self.metric(*self.pair, "-m", TOY).out)


@needs_ffmpeg
class Folders(StillTest):
    SIZES = {"one": (48, 40), "deep/er/two": (40, 56), "v1.2": (64, 32)}

    def setUp(self):
        super().setUp()
        for folder, step in (("originals", 1), ("fine", 4), ("rough", 24)):
            (self.folder / folder / "deep/er").mkdir(parents=True)
            for name, (width, height) in self.SIZES.items():
                pixels = coarse(picture(width, height), step)
                self.write(
                    f"{folder}/{name}.{'PNG' if step > 4 else 'png'}", png(pixels, width=width)
                )

    def summary(self, *words, code=0):
        flags = "-n", "--feature", "ssimulacra2", "--precision", 17, "-o", "all.json"
        done = self.metric("originals", "fine/", "rough", *flags, *words, code=code)
        return json.loads(self.read("all.json"))["encodes"], done

    def test_each_image_equals_its_run_alone(self):
        self.write("fine/.DS_Store", b"x")
        self.write("rough/Thumbs.db", b"x")
        (self.folder / "fine/deep/loop").symlink_to("..")
        encodes, done = self.summary()
        self.assertRegex(done.err, r"\Ametric: warning: ssimulacra2 weighs [^\n]*\n\Z")
        self.assertEqual([len(encode["images"]) for encode in encodes], [3, 3])
        for image in (image for encode in encodes for image in encode["images"]):
            name = image["name"]
            original = "originals/" + name.partition("/")[2].lower()
            self.assertEqual(
                image["scores"], self.scores(original, name, "-n", features=["ssimulacra2"])
            )
            self.assertEqual(image["bytes"], (self.folder / name).stat().st_size)
        self.assertEqual(sum("various" in line for line in done.out.splitlines()), 2)
        self.assertRegex(done.out, r"(?s)Worst images.* deep/er/two\.png .* deep/er/two\.PNG ")

    def test_bad_files_fail_alone(self):
        whole = (self.folder / "fine/one.png").read_bytes()
        self.write("fine/one.png", whole[:100])
        self.write("fine/extra.png", whole)
        (self.folder / "rough/v1.2.PNG").unlink()
        self.write("rough/one.jpg", whole)
        encodes, done = self.summary(code=1)
        self.assertEqual([len(encode["images"]) for encode in encodes], [2, 1])
        for words in (
            "fine/one.png",
            "fine/extra.png has no partner",
            "v1.2.png has no partner in rough",
            "rough/one.jpg differ only",
        ):
            self.assertEqual(done.err.count(words), 1, done.err)

    def test_like_warnings_are_counted(self):
        for name in self.SIZES:
            self.write(f"fine/{name}.png", png(picture(24, 20), width=24))
        said = self.summary()[1].err
        self.assertEqual(said.count("is scaled from"), 2, said)
        self.assertIn("the like for 1 more", said)

    def test_what_cannot_be_done_is_refused(self):
        (self.folder / "empty").mkdir()
        for words, code, cause in (
            (["fine/one.png"], 1, "the reference is a folder"),
            (["empty"], 1, "has no files"),
            (["fine", "--align"], 2, "not for folders"),
            (["fine", "-o", "a.xml"], 2, "one report"),
            (["fine", "--feature", "nothing"], 1, "nothing"),
            (["fine", "--html", "fine/one.png"], 1, "one.png"),
        ):
            self.assertIn(cause, self.metric("originals", "-m", TOY, *words, code=code).err)
