"""What the tests of shards share."""

import json
import re
import struct
import zlib

from support import TOOLS, ToolTest, pair, pan, spoil, y4m

APSNR = "--feature", "psnr=enable_apsnr=true"
HFR = "3d0h", "5d0h", "1d5h_2160", "3d0h_2160"
PUBLISHED = "-m", "version=vmaf_v0.6.1", *(f"-mversion=vmaf_v1.0.16_hfr_{n}:name={n}" for n in HFR)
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
    def jobs(self, jobs):
        self.call(TOOLS / "tests/jobs", *(word for job in jobs for word in (*job, ";")))

    def shard(self, words, count, stem="part"):
        names = [f"{stem}{index}" for index in range(count)]
        self.jobs((*words, "--shard", f"{i}/{count}", "-o", name) for i, name in enumerate(names))
        return names

    def outcome(self, *words, code=0):
        """All that a run leaves behind, but for its speed."""
        done = self.metric(*words, "--precision", 17, "-o", "{name}.json", code=code)
        reports = {}
        for path in self.folder.glob("*.json"):
            reports[path.name] = without_speed(path.read_text())
            path.unlink()
        self.assertTrue(reports)
        # A feature's own warnings come from the shards.
        said = sorted(line for line in done.err.splitlines() if "speed_chroma" not in line)
        return reports, without_speed(done.out), said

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

    def section_headers(self, name):
        """A part has a section for each form in which its encodes need the reference."""
        data = (self.folder / name).read_bytes()
        while data:
            yield split_part(data)[0]
            data = data[24 + sum(struct.unpack_from("<IQ", data, 12)) + 4 :]

    def tall_scene(self):
        """Makes a pair that is large enough for the chroma features of every published model."""
        names = []
        for path in pair("scene8"):
            frames = path.read_bytes().split(b"FRAME\n")[1:]
            planes = [(f[:76800], f[76800:96000], f[96000:]) for f in frames]
            tall = [b"".join(2 * plane for plane in frame) for frame in planes]
            names.append(self.write(path.name, y4m(tall, 320, 480, "F25:1 C420")))
        return names

    def clips(self):
        return self.write("ref.y4m", y4m(FRAMES)), self.write("dis.y4m", y4m(SPOILT))
