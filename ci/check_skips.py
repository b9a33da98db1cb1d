"""Names each test that skipped, and fails unless skips.txt expects that on this machine.

usage: check_skips.py BUILD [OUTPUT OF unittest -v]
Without the second argument, it reads the log of the last `meson test` in BUILD.
"""

import json
import re
import sys
from pathlib import Path

CMOCKA_SKIP = re.compile(r"^\[  SKIPPED \] (?!.*test\(s\))(.+)$", re.MULTILINE)
UNITTEST_SKIP = re.compile(r"\bskipped (['\"])(.*)\1$", re.MULTILINE)
UNITTEST_TOTAL = re.compile(r"^(?:OK|FAILED) \(.*skipped=(\d+)", re.MULTILINE)
AVX512_FLAGS = {"avx512f", "avx512bw", "avx512dq", "avx512vl"}


def conditions(build: Path) -> dict[str, bool]:
    """None of these asks the library, so that a fault in it cannot excuse a skip."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return {
        "always": True,
        "no-avx2": "avx2" not in flags,
        "no-avx512": not flags.issuperset(AVX512_FLAGS),
        "no-models": "No built-in models" in (build / "meson-logs/meson-log.txt").read_text(),
    }


def expected_skips(holds: dict[str, bool]) -> dict[str, str]:
    lines = Path(__file__).with_name("skips.txt").read_text().splitlines()
    entries = (line.split(maxsplit=1) for line in lines if line and not line.startswith("#"))
    return {skip: condition for condition, skip in entries if holds[condition]}


def skips_in(output: str) -> set[str]:
    reasons = [reason for _, reason in UNITTEST_SKIP.findall(output)]
    if sum(map(int, UNITTEST_TOTAL.findall(output))) > len(reasons):
        reasons.append("a Python test whose reason is not shown (run unittest with -v)")
    return {*CMOCKA_SKIP.findall(output), *reasons}


def meson_skips(build: Path) -> set[tuple[str, str]]:
    found: set[tuple[str, str]] = set()
    for line in (build / "meson-logs/testlog.json").read_text().splitlines():
        test = json.loads(line)
        skips = skips_in(f"{test.get('stdout', '')}\n{test.get('stderr', '')}")
        if test["result"] == "SKIP":
            skips.add("the whole program")
        found.update((test["name"], skip) for skip in skips)
    return found


def main() -> int:
    build = Path(sys.argv[1])
    holds = conditions(build)
    expected = expected_skips(holds)
    if len(sys.argv) > 2:
        found = {("unittest", skip) for skip in skips_in(Path(sys.argv[2]).read_text())}
    else:
        found = meson_skips(build)
    for test, skip in sorted(found):
        if skip in expected:
            print(f"NOT CHECKED ({expected[skip]}): {test}: {skip}")
        else:
            print(f"UNEXPECTED SKIP (not allowed by ci/skips.txt): {test}: {skip}")
    if holds["no-models"]:
        print("NOT CHECKED: the scores of the published models, as this build has none.")
    return int(any(skip not in expected for _, skip in found))


if __name__ == "__main__":
    sys.exit(main())
