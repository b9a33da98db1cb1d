"""metric-cluster takes the flags of release cb7ff4b, and goes on in the folder that it wrote."""

import contextlib
import csv
import io
import json
import runpy
import shutil
import sys
from pathlib import Path
from unittest import mock

from support import TESTDATA, ToolTest, pair

RELEASE = TESTDATA / "released/cb7ff4b"
COMMAND = Path(sys.executable).with_name("metric-cluster")
# The folder knows its inputs by their absolute paths and their times. These two stand-ins make
# both the same in every checkout.
HERE = "/proc/self/cwd"
WITHOUT_TIMES = """
import os
def stat(*words, real=os.stat, **more):
    return os.stat_result(real(*words, **more)[:10], {"st_mtime_ns": 0, "st_ctime_ns": 0})
os.stat = stat
"""
# The release wrote the stored folder with these.
FLAGS = (
    *("--output", "out", "--encoding", "latin-1", "--backend", "cpu", "--workers", 1),
    *("--model", f"path={HERE}/model.json", "--feature", "psnr=enable_apsnr=true"),
    *("--subsample", 1, "--precision", 17, "--fail-below", "mean=1", "--threads", 1),
    *("--shard-frames", 2, "--ladder", 2, "--retries", 0, "--timeout", 200, "--keep-parts"),
)


class Flags(ToolTest):
    def refusal(self, *words):
        said = io.StringIO()
        with (
            mock.patch.object(sys, "argv", ["metric-cluster", *words]),
            contextlib.redirect_stderr(said),
            self.assertRaises(SystemExit) as ended,
        ):
            runpy.run_module("libmetric.cluster", run_name="__main__")
        self.assertEqual(ended.exception.code, 2)
        return said.getvalue()

    def test_each_spelling_means_the_same_flag(self):
        """That release took no abbreviations, so the whole names and the letters are all."""
        rows = (RELEASE / "flags/metric-cluster.txt").read_text().splitlines()
        self.assertEqual(len(rows), 23)
        for flag, kind, *letters in map(str.split, rows):
            for spelling in flag, *letters:
                if kind == "value":
                    self.assertIn(f"{flag}: expected one argument", self.refusal(spelling))
                else:
                    self.assertIn(f"{flag}: ignored explicit", self.refusal(f"{spelling}=1"))

    def test_the_choices(self):
        choices = {"--format": "json xml csv sub", "--backend": "auto cpu vulkan"}
        for flag, values in choices.items():
            for value in values.split():
                self.assertIn("arguments are required", self.refusal(flag, value))


class StoredFolder(ToolTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASE / "cluster", self.folder, dirs_exist_ok=True)
        shutil.copy(TESTDATA / "toy_model.json", self.folder / "model.json")
        for clip in pair("tiny"):
            shutil.copy(clip, self.folder)
        self.write("sitecustomize.py", WITHOUT_TIMES.encode())
        self.environment |= {"PYTHONPATH": str(self.folder), "TMPDIR": str(self.folder)}

    def rerun(self, *words):
        return self.call(COMMAND, "pairs.csv", *FLAGS, *words, "--", "--frame_cnt", 3).err

    def test_the_same_run_scores_nothing(self):
        said = self.rerun("--format", "json")
        self.assertIn("0 parts scored; 0 parts and 1 reports were already there", said)
        report, summary = "out/reports/tiny.json", "out/summary.csv"
        self.assertEqual(self.read(report), (RELEASE / "cluster" / report).read_text())
        texts = self.read(summary), (RELEASE / "cluster" / summary).read_text()
        (new,), (old,) = (csv.DictReader(text.splitlines()) for text in texts)
        self.assertLessEqual(old.items(), new.items())

    def test_another_format_is_made_from_the_kept_parts(self):
        said = self.rerun("--format", "csv")
        self.assertIn("0 parts scored; 2 parts and 0 reports were already there", said)
        keys, *rows = (line.split(",") for line in self.read("out/reports/tiny.csv").splitlines())
        wanted = json.loads(self.read("out/reports/tiny.json"))["frames"]
        for row, frame in zip(rows, wanted, strict=True):
            found = {key: float(cell) for key, cell in zip(keys[1:], row[1:], strict=True) if key}
            self.assertEqual(found, frame["metrics"])
