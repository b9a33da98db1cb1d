"""The stated limits on input: past them the refusal comes within caps on memory and on CPU time."""

import json
import struct
import zlib

from support import TESTDATA, TOOLS, TOY, ToolTest, pair, y4m

MEMORY_KIB = 256 * 1024
CPU_SECONDS = 20  # far more than any needs
TOY_MODEL = json.loads((TESTDATA / "toy_model.json").read_text())["model_dict"]


def member(inputs=1, vectors=1, **more):
    header = f"svm_type nu_svr\nkernel_type rbf\ngamma 1\nrho 0\ntotal_sv {vectors}\nSV\n"
    return {
        "model_dict": {
            "model_type": "BOOTSTRAP_LIBSVMNUSVR",
            "norm_type": "none",
            "feature_names": ["VMAF_integer_feature_vif_scale0_score"] * inputs,
            "model": header + "1\n" * vectors,
            **more,
        }
    }


def toy_with(text):
    return f'{{"more": {text}, "model_dict": {json.dumps(TOY_MODEL)}}}'


class LimitTest(ToolTest):
    @classmethod
    def setUpClass(cls):
        # A sanitizer reserves terabytes of memory, so such a build runs without the caps.
        program = (TOOLS / "metric").read_bytes()
        sanitized = b"__asan_init" in program or b"__tsan_init" in program
        cls.caps = "true" if sanitized else f"ulimit -d {MEMORY_KIB} && ulimit -t {CPU_SECONDS}"

    def capped(self, *words, tool="metric", **more):
        # Debian's libav can load OpenBLAS, which reserves 128 MiB for each further core.
        more["OPENBLAS_NUM_THREADS"] = "1"
        return self.call(
            "sh", "-c", f'{self.caps} && exec "$@"', "sh", TOOLS / tool, *words, **more
        )

    def score(self, *words, **more):
        return self.capped(*words, "--backend", "cpu", "--threads", 1, **more)

    def assert_model(self, model, refusal=None):
        self.write("model", (model if isinstance(model, str) else json.dumps(model)).encode())
        done = self.score(*pair("tiny"), "-m", "path=model", code=1 if refusal else 0)
        self.assertIn(refusal or "", done.err)

    def test_picture_size(self):
        for width, height in (16385, 1), (1, 16385), (2**32 + 1, 1), (10**30, 10**30):
            clip = y4m([b"\0"], width, height)
            for source in self.write("clip", clip), "-":
                done = self.score(source, "clip", "-m", TOY, stdin=clip, code=1)
                self.assertIn("16384 a side", done.err)
        self.write("clip", y4m([bytes(16384 * 48)], 16384, 48))
        self.score("clip", "clip", "-m", TOY)

    def test_y4m_header_size(self):
        self.write("clip", y4m([bytes(96 * 64)], tags="Cmono X" + "x" * 2**16))
        self.assertIn("limit of 65536", self.score("clip", "clip", "-m", TOY, code=1).err)

    def test_model_size(self):
        self.assert_model(toy_with("0").ljust(2**24))
        self.assert_model(toy_with("0").ljust(2**24 + 1), "larger than 16 MiB")
        self.assertIn("16 MiB", self.score(*pair("tiny"), "-m", "path=/dev/zero", code=1).err)

    def test_model_nesting(self):
        self.assert_model(toy_with("[" * 31 + "]" * 31))
        self.assert_model(toy_with(json.dumps('"\\' + "[" * 99)))
        self.assert_model(toy_with("[" * 32 + "]" * 32), "nested more than 32 deep")
        self.assert_model("[" * 2**24, "nested more than 32 deep")

    def test_model_values(self):
        self.assert_model(toy_with("[" + "{}," * 240_000 + "0]"))
        self.assert_model(toy_with("[" + "{}," * 5_000_000 + "0]"), "more than 500000 values")

    def test_model_counts(self):
        self.assert_model(member(inputs=65), "1 to 64 names")
        self.assert_model(member(vectors=100_001), "total_sv from 1 to 100000")
        self.assert_model(dict.fromkeys(range(1001), member()), "2 to 1000 members")
        self.assert_model(dict.fromkeys(range(50), member(64, 100_000)), "8000000 numbers")

    def test_different_requests(self):
        def limits(first):
            return [{"vif_enhn_gain_limit": 1 + (first + i) / 1000} for i in range(64)]

        members = {m: member(64, feature_opts_dicts=limits(64 * m)) for m in range(1000)}
        self.assert_model(members, "more than 256 different requests")

    def test_parts(self):
        nested = b"METRPART" + struct.pack("<IIQ", 1, 2**22, 0) + b"[" * 2**22
        crowded = nested[:24] + (b'{"new":[' + b"{}," * 1_398_000 + b"0]}").ljust(2**22)
        for part, refusal in (
            (b"METRPART" + struct.pack("<IIQ", 1, 2**22 + 1, 0), "limit of 4194304 bytes"),
            (b"METRPART" + struct.pack("<IIQ", 1, 2, 2**60) + b"{}", "truncated"),
            (nested + struct.pack("<I", zlib.crc32(nested)), "limit of 32 levels"),
            (crowded + struct.pack("<I", zlib.crc32(crowded)), "limit of 100000 values"),
        ):
            done = self.capped("--merge", self.write("part", part), code=1)
            self.assertIn(refusal, done.err)

    def test_a_shard_whose_thumbnails_outgrow_the_memory(self):
        # Two inputs have 152 MB of them, and an array that doubles would reserve twice that.
        clip = self.write("long.y4m", y4m([bytes(16 * 16)] * 66_000, 16, 16))
        words = clip, clip, "-n", "--feature", "psnr", "--shard", "0/1", "-o", "part"
        self.score(*words, TMPDIR=str(self.folder))
        self.assertGreater((self.folder / "part").stat().st_size, 66_000 * 2304)

    def test_a_report_whose_json_tree_would_outgrow_the_memory(self):
        frames = ",".join(f'{{"frameNum":{n},"metrics":{{"a":1}}}}' for n in range(400_000))
        self.write("long.json", f'{{"frames":[{frames}]}}'.encode())
        rows = "".join(f"{n},{1 + (n == 399_999)}\n" for n in range(400_000))
        self.write("long.csv", f"Frame,a\n{rows}".encode())
        done = self.capped("long.json", "long.csv", tool="metric-diff", code=1)
        self.assertIn("first difference: frame 399999", done.out)

    def test_reports_to_compare(self):
        self.write("good.csv", b"Frame,a\n0,1\n")
        with (self.folder / "huge.csv").open("wb") as file:
            file.write(b"Frame,a\n0,1\n")
            file.truncate(2**30)
        keys = "".join(f",k{n}" for n in range(4097))
        for name, refusal in (
            ("huge.csv", "larger than 1 GiB"),
            (self.write("keys.csv", f"Frame{keys}\n0{',1' * 4097}\n".encode()), "4096 keys"),
            (self.write("row.csv", b"Frame,a\n0,1" + b" " * 2**20 + b"\n"), "row of 1 MiB"),
            (self.write("row.sub", b"{0}{1}frame: 0|a: 1" + b" " * 2**20), "row of 1 MiB"),
        ):
            self.assertIn(refusal, self.capped("good.csv", name, tool="metric-diff", code=2).err)
