"""The example plugin as its user meets it: built against an installation, and run by its programs.

ci/plugin runs this. METRIC_PREFIX is the installation.
"""

import json
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "resource/examples/plugin"
PREFIX = Path(os.environ["METRIC_PREFIX"])
BUILD = "cc -std=c11 -O2 -Wall -Wextra -Werror -shared -fPIC gmsd.c -o gmsd.so -lm"
AS_SPIRV = (
    "gmsd.c",
    'METRIC_EMBED_GLSL(shader, "gmsd.comp")',
    r'METRIC_EMBED_SPIRV(shader, "gmsd.spv", "//! shape 128 32 16 0\n//! constant WIDE 0 1")',
)
MODEL = {
    "model_type": "LIBSVMNUSVR",
    "norm_type": "none",
    "feature_names": ["gmsd"],
    "model": "svm_type nu_svr\nkernel_type rbf\ngamma 9\ntotal_sv 1\nrho 0\nSV\n100 1:0\n",
}


def pair(name):
    return ROOT / f"testdata/{name}_ref.y4m", ROOT / f"testdata/{name}_dis.y4m"


def first_luma(path):
    """Rows of samples, on the scale of 8 bits."""
    header, _, data = path.read_bytes().split(b"\n", 2)
    tags = {tag[0]: tag[1:] for tag in header.decode().split()[1:]}
    width, height = int(tags["W"]), int(tags["H"])
    if tags["C"].endswith("p10"):
        data = [sample / 4 for sample in memoryview(data[: 2 * width * height]).cast("H")]
    return [data[y * width : (y + 1) * width] for y in range(height)]


def gradient_magnitudes(rows):
    means = {}
    for y, row in enumerate(rows):
        for x, sample in enumerate(row):
            means[x // 2, y // 2] = means.get((x // 2, y // 2), 0) + sample / 4
    for x, y in means:
        around = [(i, j, means.get((x + i, y + j), 0)) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        yield math.hypot(sum(i * v for i, _, v in around), sum(j * v for _, j, v in around)) / 3


def gmsd_in_floats(reference, encode):
    both = (gradient_magnitudes(first_luma(path)) for path in (reference, encode))
    magnitudes = zip(*both, strict=True)
    return statistics.stdev((2 * a * b + 170) / (a * a + b * b + 170) for a, b in magnitudes)


class InstalledTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "model.json").write_text(json.dumps({"model_dict": MODEL}))

    def call(self, *words, code=0, **environment):
        done = subprocess.run(
            list(map(str, words)),
            cwd=self.folder,
            env={**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache"), **environment},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def build(self, *edits):
        shutil.copytree(EXAMPLE, self.folder, dirs_exist_ok=True)
        for name, old, new in edits:
            text = (self.folder / name).read_text()
            self.assertIn(old, text)
            (self.folder / name).write_text(text.replace(old, new))
        include = f"-I{PREFIX}/include"
        if AS_SPIRV in edits:
            self.call(
                "glslc",
                "--target-env=vulkan1.3",
                "-O",
                "-g",
                include,
                "gmsd.comp",
                "-o",
                "gmsd.spv",
            )
        self.call(*BUILD.split(), include)

    def tool(self, name, clip, *words, **more):
        flags = "--plugin", "gmsd.so", "--feature", "gmsd", "-m", "path=model.json"
        return self.call(PREFIX / "bin" / name, *pair(clip), *flags, *words, **more)

    def scores(self, clip, *words):
        done = self.tool("metric", clip, *words, "--precision", 17, "--json", "-o", "-")
        return [frame["metrics"] for frame in json.loads(done.stdout)["frames"]]

    def test_the_example_is_short(self):
        self.assertLess(sum(path.read_text().count("\n") for path in EXAMPLE.iterdir()), 150)

    def test_it_gives_the_published_formula(self):
        self.build()
        for clip in "scene10", "odd_444", "tiny":
            score = self.scores(clip, "--backend", "cpu")[0]["gmsd"]
            self.assertGreater(score, 0.001)
            self.assertAlmostEqual(score, gmsd_in_floats(*pair(clip)), delta=1e-5)

    def test_it_passes_metric_diff_as_glsl_and_as_spirv(self):
        for edits in (), (AS_SPIRV,):
            self.build(*edits)
            for clip in "scene10", "odd_444":
                done = self.tool("metric-diff", clip, "--runs", 1, "--validate")
                self.assertIn("gmsd", done.stdout)

    def test_metric_diff_catches_a_shader_that_differs(self):
        self.build(("gmsd.comp", "METRIC_BORDER_ZERO", "METRIC_BORDER_MIRROR"))
        self.tool("metric-diff", "tiny", "--runs", 1, code=1)

    def test_a_model_can_read_it(self):
        self.build()
        frames = self.scores("tiny", "--backend", "vulkan")
        self.assertEqual(len(frames), 3)
        for frame in frames:
            self.assertGreater(frame["gmsd"], 0)
            self.assertAlmostEqual(frame["vmaf"], 100 * math.exp(-9 * frame["gmsd"] ** 2))

    def test_metric_bench_times_its_pass(self):
        self.build()
        flags = "--backend", "vulkan", "--frames", 3, "--runs", 1
        self.assertRegex(self.tool("metric-bench", "tiny", *flags).stdout, r"(?m)^ *gmsd .*\d")

    def test_refusals_name_the_cause(self):
        other_abi = "#undef METRIC_PLUGIN_ABI\n#define METRIC_PLUGIN_ABI 2\nMETRIC_PLUGIN("
        double = "gmsd.comp", "loss * loss", "uint64_t(sqrt(double(loss)))"
        for edits, cause in (
            ([("gmsd.c", "METRIC_PLUGIN(", other_abi)], "ABI version 2, and this library has"),
            ([("gmsd.comp", "loss * loss", "lost")], "gmsd.comp:30: error: 'lost' : undeclared"),
            ([double], "gmsd.comp:30: it uses float64"),
            ([double, AS_SPIRV], "gmsd.comp:30: it uses float64"),
            ([("gmsd.c", '.name = "gmsd",\n    .outputs', '.name = "psnr", .outputs')], "taken"),
        ):
            with self.subTest(cause):
                self.build(*edits)
                self.assertIn(cause, self.tool("metric", "tiny", code=1).stderr)

    def test_files_that_are_no_plugins_are_refused(self):
        self.build()
        whole = (self.folder / "gmsd.so").read_bytes()
        library = next(PREFIX.rglob("libmetric.so")).read_bytes()
        for data, cause in (
            (whole[: len(whole) // 2], "cut short"),
            (b"text", "cannot be loaded"),
            (library, "does not export metric_plugin_entry"),
        ):
            (self.folder / "gmsd.so").write_bytes(data)
            self.assertIn(cause, self.tool("metric", "tiny", code=1).stderr)

    def test_only_a_plugin_brings_in_the_compiler(self):
        self.build()
        module = next(PREFIX.rglob("metric-compiler.so"))
        for path in module, *PREFIX.glob("bin/*"), *PREFIX.rglob("libmetric.[as]*"):
            for mark in b"undeclared identifier", b"OpTypeRuntimeArray":
                self.assertEqual(mark in path.read_bytes(), path == module, path)
        words = PREFIX / "bin/metric", *pair("tiny"), "--backend", "cpu"
        words += "-m", f"path={ROOT}/testdata/toy_model.json"
        self.assertNotRegex(self.call(*words, LD_DEBUG="files").stderr, "compiler|gmsd|shaderc")
        loaded = self.call(*words, "--plugin", "gmsd.so", LD_DEBUG="files").stderr
        self.assertRegex(loaded, r"/bin/\.\./lib.*/metric-compiler\.so")

    def test_each_file_of_the_toolkit_compiles_alone(self):
        for path in (ROOT / "shaders/metric").iterdir():
            source = f'#version 450\n#include "metric/{path.name}"\nvoid main() {{}}\n'
            (self.folder / "alone.comp").write_text(source)
            self.call("glslc", "--target-env=vulkan1.3", f"-I{PREFIX}/include", "alone.comp")


if __name__ == "__main__":
    unittest.main()
