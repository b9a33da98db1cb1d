"""Still images are scored as a viewer shows them: upright, blended, in sRGB, and whole."""

import random
import struct
import zlib

from support import TOOLS, TOY, ToolTest, libavformat_version, needs_ffmpeg, y4m

WIDTH, HEIGHT = 48, 32
CHANCE = random.Random(1)
PIXELS = [tuple(CHANCE.randbytes(3)) for _ in range(WIDTH * HEIGHT)]
SRGB_COLORANTS = (
    (0.43607, 0.22249, 0.01392),
    (0.38515, 0.71687, 0.09708),
    (0.14307, 0.06061, 0.7141),
)


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(pixels, chunks=b"", depth=8, width=WIDTH):
    channels = len(pixels[0])
    pixel = struct.Struct(f">{channels}{'B' if depth == 8 else 'H'}")
    rows = [pixels[at : at + width] for at in range(0, len(pixels), width)]
    data = b"".join(b"\0" + b"".join(pixel.pack(*p) for p in row) for row in rows)
    header = struct.pack(">2I5B", width, len(rows), depth, (0, 4, 2, 6)[channels - 1], 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunks + chunk(b"IDAT", zlib.compress(data))
    return b"\x89PNG\r\n\x1a\n" + chunks + chunk(b"IEND", b"")


def gamma(value):
    return chunk(b"gAMA", struct.pack(">I", value))


def linear(value):
    level = value / 255
    return round(65535 * (level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4))


def icc(colorants):
    """A display profile with sRGB's curve."""

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    curve = b"curv\0\0\0\0" + struct.pack(">I256H", 256, *map(linear, range(256)))
    white = xyz((0.9642, 1, 0.8249))
    tags = {b"wtpt": white}
    for letter, colorant in zip((b"r", b"g", b"b"), colorants, strict=True):
        tags |= {letter + b"XYZ": xyz(colorant), letter + b"TRC": curve}
    table, at = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4s2I", name, at, len(body))
        at += len(body)
    header = struct.pack(">I4xI12s12x4s28x", at, 0x02100000, b"mntrRGB XYZ ", b"acsp") + white[8:]
    return header.ljust(128, b"\0") + table + b"".join(tags.values())


def iccp(profile):
    return chunk(b"iCCP", b"test\0\0" + zlib.compress(profile))


def exif(orientation, order=">"):
    mark = b"MM" if order == ">" else b"II"
    return mark + struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)


def jpeg_segment(marker, body):
    return struct.pack(">2BH", 0xFF, marker, 2 + len(body)) + body


def stored_for(orientation):
    """The pixels and the width of the picture that this Exif orientation turns into PIXELS."""
    rows = [PIXELS[at : at + WIDTH] for at in range(0, len(PIXELS), WIDTH)]
    rows = [row[::-1] for row in rows] if orientation in (2, 3, 6, 7) else rows
    rows = rows[::-1] if orientation in (3, 4, 7, 8) else rows
    rows = list(zip(*rows, strict=True)) if orientation > 4 else rows
    return [pixel for row in rows for pixel in row], len(rows[0])


def box(kind, *parts, version=None):
    body = (b"" if version is None else bytes([version, 0, 0, 0])) + b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), kind) + body


def tiled_avif(tiles, side, width, height):
    """Two rows of two square AV1 pictures. Item 1 is the grid."""
    items = [struct.pack(">4B2H", 0, 0, 1, 1, width, height), *tiles]
    sizes = [
        box(b"ispe", struct.pack(">2I", *s), version=0) for s in [(width, height), (side, side)]
    ]
    uses = b"".join(struct.pack(">H3B", n, 2, 2, 0x83) for n in range(2, 6))

    def head(start):
        places, entries = b"", b""
        for n, item in enumerate(items, 1):
            in_mdat = struct.pack(">4H2I", n, 0, 0, 1, start, len(item))
            places += in_mdat if n > 1 else struct.pack(">4H2I", n, 1, 0, 1, 0, len(item))
            start += len(item) if n > 1 else 0
            kind = b"av01" if n > 1 else b"grid"
            entries += box(b"infe", struct.pack(">2H4sx", n, 0, kind), version=2)
        return box(b"ftyp", b"avif\0\0\0\0avifmif1miaf") + box(
            b"meta",
            box(b"hdlr", bytes(4), b"pict", bytes(13), version=0),
            box(b"pitm", b"\0\1", version=0),
            box(b"iloc", b"\x44\0\0\5", places, version=1),
            box(b"iinf", b"\0\5", entries, version=0),
            box(b"iref", box(b"dimg", struct.pack(">6H", 1, 4, 2, 3, 4, 5)), version=0),
            box(
                b"iprp",
                box(b"ipco", *sizes, box(b"av1C", b"\x81\0\x0c\0")),
                box(b"ipma", struct.pack(">IH2B", 5, 1, 1, 1), uses, version=0),
            ),
            box(b"idat", items[0]),
            version=0,
        )

    return head(len(head(0)) + 8) + box(b"mdat", *tiles)


@needs_ffmpeg
class Images(ToolTest):
    def setUp(self):
        super().setUp()
        self.plain = self.write("plain.png", png(PIXELS))

    def test_rgb_gives_the_same_samples_on_every_processor(self):
        factors = (66, 129, 25, 0x1080), (-38, -74, 112, 0x8000), (112, -94, -18, 0x8000)
        planes = bytes(
            (a * r + b * g + c * u + d) >> 8 for a, b, c, d in factors for r, g, u in PIXELS
        )
        yuv = self.write("yuv.y4m", y4m([planes], WIDTH, HEIGHT, "C444"))
        self.assertEqual(self.psnr(self.plain, yuv)[0], [60])

    def test_alpha_is_blended_onto_mid_grey(self):
        seen = [(*pixel, n % 256) for n, pixel in enumerate(PIXELS)]
        blended = [[round((v * p[3] + 128 * (255 - p[3])) / 255) for v in p[:3]] for p in seen]
        alpha, flat = self.write("alpha.png", png(seen)), self.write("flat.png", png(blended))
        for other in flat, self.ffmpeg(alpha, "-lossless 1", "alpha.webp"):
            psnr, said = self.psnr(alpha, other)
            self.assertEqual(psnr, [60])
            self.assertEqual(said.count("alpha.png has transparent pixels, and is blended"), 1)
        grey = self.write("grey.png", png([p[::3] for p in seen]))
        self.assertEqual(
            self.psnr(grey, self.write("g.png", png([p[:1] for p in blended])))[0], [60]
        )
        yuva = self.ffmpeg(alpha, "-c:v ffv1 -pix_fmt yuva444p", "yuva.mkv")
        self.assertGreater(self.psnr(flat, yuva)[0][0], 48)

    def test_opaque_alpha_changes_nothing(self):
        opaque = self.write("opaque.png", png([(*pixel, 255) for pixel in PIXELS]))
        psnr, said = self.psnr(self.plain, opaque)
        self.assertEqual(psnr, [60])
        self.assertNotIn("transparent", said)

    def test_the_name_vmaf_only_warns(self):
        hidden = png([(*pixel, n % 2) for n, pixel in enumerate(PIXELS)], gamma(100000))
        (self.folder / "vmaf").symlink_to(TOOLS / "metric")
        words = "-r", self.plain, "-d", self.write("hidden.png", hidden), "-n", "--feature", "psnr"
        said = self.call(self.folder / "vmaf", *words, "--csv", "-o", "out.csv").err
        self.assertIn("0,60.000000,60.000000,60.000000", self.read("out.csv"))
        self.assertIn("its alpha is ignored", said)
        self.assertIn("profile of hidden.png is ignored", said)

    def test_profiles_are_converted_to_srgb(self):
        swapped = [pixel[::-1] for pixel in PIXELS]
        points = struct.pack(">8I", 31270, 32900, 15000, 6000, 30000, 60000, 64000, 33000)
        for name, data in {
            "linear.png": png([list(map(linear, p)) for p in PIXELS], gamma(100000), 16),
            "icc.png": png(swapped, iccp(icc(SRGB_COLORANTS[::-1]))),
            "chrm.png": png(swapped, gamma(45455) + chunk(b"cHRM", points)),
        }.items():
            with self.subTest(name):
                self.assertGreater(self.psnr(self.plain, self.write(name, data))[0][0], 48)

    def test_a_profile_that_both_have_is_left_alone(self):
        noisy = [(red ^ 4, green, blue) for red, green, blue in PIXELS]
        wanted = self.psnr(self.plain, self.write("noisy.png", png(noisy)))[0]
        both = [
            self.write(f"{n}.png", png(p, gamma(100000))) for n, p in enumerate([PIXELS, noisy])
        ]
        self.assertEqual(self.psnr(*both)[0], wanted)
        psnr, said = self.psnr(both[0], "noisy.png")
        self.assertIn("0.png is converted to sRGB", said)
        self.assertEqual(self.sharded_psnr(both[0], "noisy.png"), psnr)

    def test_a_profile_in_a_jpeg(self):
        swapped = self.write("swapped.png", png([pixel[::-1] for pixel in PIXELS]))
        jpeg = self.ffmpeg(swapped, "-pix_fmt yuvj444p -qmin 1 -q:v 1", "bare.jpg")
        body = b"ICC_PROFILE\0\1\1" + icc(SRGB_COLORANTS[::-1])
        data = (self.folder / jpeg).read_bytes()
        tagged = data[:2] + b"\xff\xe2" + struct.pack(">H", len(body) + 2) + body + data[2:]
        self.assertGreater(self.psnr(self.plain, self.write("icc.jpg", tagged))[0][0], 42)
        self.assertLess(self.psnr(self.plain, jpeg)[0][0], 25)

    def test_tags_that_mean_srgb_or_video_change_no_sample(self):
        srgb = chunk(b"sRGB", b"\0") + gamma(100000)
        for chunks in gamma(45455), gamma(50994), srgb, iccp(icc(SRGB_COLORANTS)):
            psnr, said = self.psnr(self.plain, self.write("tagged.png", png(PIXELS, chunks)))
            self.assertEqual(psnr, [60])
            self.assertNotIn("profile", said)

    def test_a_gamma_chunk_leaves_a_container_hdr(self):
        name = self.write("a.png", png(PIXELS, gamma(45455)))
        video = self.ffmpeg(name, "-c copy -color_trc smpte2084", "a.mkv")
        self.assertIn("HDR transfer", self.metric(video, video, "-m", TOY, "--size", "48x48").err)

    def test_a_png_of_limited_range_is_named(self):
        for full in 0, 1:
            name = self.write("a.png", png(PIXELS, chunk(b"cICP", bytes([1, 13, 0, full]))))
            self.assertEqual("limited range" in self.psnr(name, name)[1], not full)

    def test_a_damaged_profile_is_named(self):
        psnr, said = self.psnr(self.plain, self.write("bad.png", png(PIXELS, iccp(bytes(200)))))
        self.assertEqual(psnr, [60])
        self.assertIn("profile of bad.png is ignored", said)

    def test_exif_turns_png_and_webp(self):
        for orientation in range(1, 9):
            pixels, width = stored_for(orientation)
            data = png(pixels, chunk(b"eXIf", exif(orientation)), width=width)
            with self.subTest(orientation):
                self.assertEqual(self.psnr(self.plain, self.write("turned.png", data))[0], [60])
                filtered = self.psnr(self.plain, "turned.png", "--encode-filter", "null")
                self.assertEqual(filtered[0], [60])
        bare = self.ffmpeg(
            self.write("bare.png", png(pixels, width=width)), "-lossless 1", "a.webp"
        )
        size = (width - 1).to_bytes(3, "little") + (WIDTH - 1).to_bytes(3, "little")
        body = b"WEBPVP8X\x0a\0\0\0\x08\0\0\0" + size + (self.folder / bare).read_bytes()[12:]
        body += b"EXIF" + struct.pack("<I", 26) + exif(8, "<")
        webp = self.write("turned.webp", b"RIFF" + struct.pack("<I", len(body)) + body)
        self.assertEqual(self.psnr(self.plain, webp)[0], [60])

    def jpeg(self, *segments):
        """It is so large that libav's probe sees only its start, as with any photo."""
        name = self.ffmpeg(self.plain, "-vf scale=128:128 -q 1", "photo.jpg")
        data = (self.folder / name).read_bytes()
        return data[:2] + b"".join(segments) + data[2:]

    def test_what_is_attached_to_a_photo_is_no_frame(self):
        start = jpeg_segment(0xE1, b"Exif\0\0" + exif(1))
        photo, listing = self.jpeg(start), self.jpeg(start, jpeg_segment(0xE2, b"MPF\0"))
        for name, data in (
            ("a.JPG", photo * 2),
            ("a.mpo", listing + photo),
            ("-", listing + photo),
            ("a.png", png(PIXELS) + b"\n"),
            ("a.png", png(PIXELS) + bytes(5000)),
        ):
            file = self.write("piped" if name == "-" else name, data)
            psnr, said = self.psnr(file, name, stdin=data)
            self.assertEqual((psnr, said), ([60], ""))
        self.assertEqual(self.psnr(self.write("a.mjpeg", photo * 2), "a.mjpeg")[0], [60] * 2)

    def test_a_numbered_jpeg_that_is_cut_off_counts_as_damage(self):
        photo = self.jpeg(jpeg_segment(0xE3, b"a thumbnail's end: \xff\xd9"))
        for middle, is_damaged in (photo + b"more", False), (photo[:-900], True):
            for n, data in enumerate([photo, middle, photo]):
                self.write(f"{n}.jpg", data)
            psnr, said = self.psnr("%d.jpg", "%d.jpg")
            self.assertEqual((len(psnr), "damaged" in said), (3, is_damaged))

    def test_a_turned_palette_keeps_its_colours_and_alpha_through_a_filter(self):
        header = chunk(b"IHDR", struct.pack(">2I5B", WIDTH, HEIGHT, 8, 3, 0, 0, 0))
        palette = chunk(b"PLTE", bytes(value for pixel in PIXELS[:256] for value in pixel))
        rows = b"".join(b"\0" + bytes(range(7 * y % 200, 256))[:WIDTH] for y in range(HEIGHT))
        end = chunk(b"eXIf", exif(6)) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
        for alpha in b"", chunk(b"tRNS", bytes(range(256))):
            name = self.write("a.png", b"\x89PNG\r\n\x1a\n" + header + palette + alpha + end)
            self.assertEqual(self.psnr(name, name, "--encode-filter", "null")[0], [60])

    def test_a_tiff_in_a_pipe_is_refused_with_the_cause(self):
        data = (self.folder / self.ffmpeg(self.plain, "-pix_fmt rgb48le", "a.tif")).read_bytes()
        said = self.metric(self.plain, "-", "-m", TOY, stdin=data, code=1).err
        self.assertIn("cannot be read from a pipe", said)

    def test_targa_is_known_by_its_extension(self):
        self.assertEqual(self.psnr(self.plain, self.ffmpeg(self.plain, "-rle 1", "a.TGA"))[0], [60])
        said = self.metric(
            self.plain, self.write("a.raw", bytes(range(7, 99))), "-m", TOY, code=1
        ).err
        self.assertIn("not recognised", said)

    def test_numbered_images(self):
        for n in range(3):
            self.write(f"{1001 + n}.png", png(PIXELS[n:] + PIXELS[:n]))
        self.call(
            "ffmpeg", "-start_number", 1001, "-i", "%d.png", "t%03d.tga", "-c:v", "png", "v.mkv"
        )
        for pattern in "%d.png", "t%03d.tga":
            psnr, said = self.psnr(pattern, "v.mkv")
            self.assertEqual(psnr, [60] * 3)
            self.assertIn("3 numbered images", said)
        self.assertEqual(self.sharded_psnr("%d.png", "v.mkv"), [60] * 3)
        self.assertEqual(self.psnr(self.write("%d.png", png(PIXELS)), self.plain)[0], [60])
        self.assertIn("no numbered file", self.metric("x%04d.png", "v.mkv", "-m", TOY, code=1).err)

    def test_an_image_that_is_unlike_the_first_is_named(self):
        plain, swapped = png(PIXELS), iccp(icc(SRGB_COLORANTS[::-1]))
        lossy, lossless = (
            (self.folder / self.ffmpeg(self.plain, f"-lossless {n}", "a.webp")).read_bytes()
            for n in (0, 1)
        )
        for first, later, cause in (
            (png([(0,)] * len(PIXELS)), plain, "it has colour"),
            (plain, png(PIXELS, chunk(b"eXIf", exif(3))), "its orientation"),
            (self.jpeg(), self.jpeg(jpeg_segment(0xE1, b"Exif\0\0" + exif(6))), "its orientation"),
            (plain, png(PIXELS, swapped), "its colour profile"),
            (png(PIXELS, gamma(100000)), plain, "its colour profile"),
            (plain, png(PIXELS, chunk(b"cICP", bytes([9, 16, 0, 1]))), "its cICP"),
            (lossy, lossless, "it is RGB"),
        ):
            for n, data in enumerate([first, first, later]):
                self.write(f"{n}.img", data)
            words = "%d.img", "%d.img", "-n", "--feature", "psnr", "--backend", "cpu"
            self.assertIn(f"2.img: {cause}", self.metric(*words, code=1).err)
        self.assertEqual(self.psnr("%d.img", "%d.img", "--frame_cnt", 2)[0], [60] * 2)
        said = self.metric(
            "-",
            self.write("twice", plain * 2),
            *words[2:],
            code=1,
            stdin=plain + png(PIXELS, swapped),
        ).err
        self.assertIn("frame 1: its colour profile", said)

    def test_images_may_differ_in_how_an_optimiser_saved_them(self):
        srgb = chunk(b"cICP", bytes([1, 13, 0, 1])) + chunk(b"eXIf", exif(1))
        grey = [pixel[:1] for pixel in PIXELS]
        saved = png(PIXELS, gamma(45455)), png(grey), png(PIXELS, iccp(icc(SRGB_COLORANTS)))
        for n, data in enumerate([*saved, png(PIXELS, srgb)]):
            self.write(f"a{n}.png", data)
            self.write(f"b{n}.png", png([value * 3 for value in grey] if n == 1 else PIXELS))
        self.assertEqual(self.psnr("a%d.png", "b%d.png")[0], [60] * 4)

    def test_tiles_are_assembled_or_named(self):
        whole = self.ffmpeg(self.plain, "-vf scale=128:128 -pix_fmt yuv420p", "whole.y4m")
        options = "-c:v libaom-av1 -cpu-used 8 -aom-params lossless=1 -f obu"
        tiles = [
            (
                self.folder / self.ffmpeg(whole, f"-vf crop=64:64:{x}:{y} {options}", "t")
            ).read_bytes()
            for y in (0, 64)
            for x in (0, 64)
        ]
        avif = self.write("tiled.avif", tiled_avif(tiles, 64, 120, 100))
        shown = self.ffmpeg(whole, "-vf crop=120:100:0:0", "shown.y4m")
        if libavformat_version() >= (61,):
            self.assertEqual(self.psnr(shown, avif)[0], [60])
        else:
            self.assertIn("tiles", self.metric(shown, avif, "-m", TOY, code=1).err)
