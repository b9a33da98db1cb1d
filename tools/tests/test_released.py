"""What release cb7ff4b wrote still opens, and the flags that it took still mean the same."""

import json
import os
import re
from pathlib import Path

from support import TESTDATA, TOOLS, ToolTest

RELEASE = TESTDATA / "released/cb7ff4b"
FORMATS = "json", "xml", "csv", "sub"
FIRST_PSNR = "29.934560649772052"


def stored(extension):
    return RELEASE / f"report.{extension}"


def without_speed(text):
    return re.sub(r'(fps"?[:=] ?"?)[\d.]+', r"\g<1>0", text)


class StoredFiles(ToolTest):
    def merge(self, extension):
        """The parts hold the models' scores, so this needs no built-in model."""
        parts = (RELEASE / f"part{index}" for index in range(3))
        self.metric("--merge", *parts, "--precision", 17, "-o", f"merged.{extension}")
        return self.read(f"merged.{extension}")

    def assert_contains(self, new, old, place):
        """A later release may add keys to an object."""
        if isinstance(old, dict):
            self.assertLessEqual(old.keys(), new.keys(), place)
            for key in old:
                self.assert_contains(new[key], old[key], f"{place}/{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), place)
            for index, item in enumerate(old):
                self.assert_contains(new[index], item, f"{place}/{index}")
        else:
            self.assertEqual(new, old, place)

    def test_the_parts_merge_into_the_same_reports(self):
        for extension in FORMATS:
            with self.subTest(extension):
                new, old = map(
                    without_speed, (self.merge(extension), stored(extension).read_text())
                )
                if extension == "json":
                    self.assert_same_provenance(json.loads(new), json.loads(old))
                    new, old = (text.partition('"libmetric":')[0] for text in (new, old))
                # libvmaf's formats fix these bytes.
                self.assertEqual(new, old)

    def assert_same_provenance(self, new, old):
        del old["libmetric"]["version"]
        self.assert_contains(new["libmetric"], old["libmetric"], "libmetric")

    def test_metric_diff_reads_every_key_of_the_reports(self):
        self.merge("json")
        keys = json.loads(stored("json").read_text())["frames"][0]["metrics"]
        for extension in FORMATS:
            with self.subTest(extension):
                table = self.call(TOOLS / "metric-diff", stored(extension), "merged.json").out
                self.assertLessEqual(keys.keys(), set(re.findall(r"(?m)^(\S+) .* OK$", table)))

    def test_metric_diff_sees_a_changed_score_in_them(self):
        for extension in FORMATS:
            with self.subTest(extension):
                text = stored(extension).read_text().replace(FIRST_PSNR, "29.93456064977", 1)
                changed = self.write(f"changed.{extension}", text.encode())
                self.call(TOOLS / "metric-diff", stored(extension), changed, code=1)


def abbreviations(flag, flags):
    """What getopt_long takes for a flag: its name, and each prefix that no other flag has."""
    others = [other for other in flags if other != flag]
    prefixes = (flag[:length] for length in range(len("--x"), len(flag)))
    return [flag, *(p for p in prefixes if not any(other.startswith(p) for other in others))]


def misuses(command):
    """Each spelling of each flag as an argument that is refused, with the refusal's words."""
    rows = [line.split() for line in (RELEASE / f"flags/{command}.txt").read_text().splitlines()]
    flags = [row[0] for row in rows]
    for flag, kind, *letters in rows:
        if kind == "value":
            for spelling in *abbreviations(flag, flags), *letters:
                yield spelling, f"{flag} needs a value"
        else:
            for spelling in abbreviations(flag, flags):
                yield f"{spelling}=1", f"{flag} takes no value"
            # A switch's letter cannot be misused, so this only shows that it is still a switch.
            for letter in letters:
                yield f"{letter}r", "--reference needs a value"


class Abbreviations(ToolTest):
    """A refusal gives the flag's whole name, which shows what the abbreviation was taken for."""

    def check(self, program, command, code):
        source = Path(__file__).with_name("each_argument.c")
        self.call("cc", "-shared", "-fPIC", source, "-o", "each_argument.so")
        cases = dict(misuses(command))
        self.assertGreater(len(cases), 100)
        *answers, _ = self.call(
            program,
            "placeholder",
            stdin="\n".join(cases).encode(),
            LD_PRELOAD=f"{os.environ.get('LD_PRELOAD', '')} ./each_argument.so",
            # A search for leaks after every run would take most of the time.
            ASAN_OPTIONS=f"{os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0",
        ).err.split("\f")
        wrong = {
            argument: answer
            for (argument, refusal), answer in zip(cases.items(), answers, strict=True)
            if not re.fullmatch(rf".* {refusal}.*\nexit {code}", answer)
        }
        self.assertFalse(wrong)

    def test_metric(self):
        self.check(TOOLS / "metric", "metric", 2)

    def test_vmaf(self):
        (self.folder / "vmaf").symlink_to(TOOLS / "metric")
        self.check(self.folder / "vmaf", "metric", 1)

    def test_metric_diff(self):
        self.check(TOOLS / "metric-diff", "metric-diff", 2)

    def test_metric_bench(self):
        self.check(TOOLS / "metric-bench", "metric-bench", 2)
