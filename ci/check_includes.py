#!/usr/bin/env python3
"""Checks that each part of the tree includes only the parts that it may depend on."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# By folder, the first parts of the paths that quoted includes may have. OWN is a feature's name.
ALLOWED: dict[str, set[str]] = {
    "libmetric/include": set(),
    "libmetric/core": {"core"},
    "libmetric/audit": {"audit", "core"},
    "libmetric/cpu": {"cpu", "core"},
    "libmetric/vulkan": {"vulkan", "core", "metric"},
    "libmetric/model": {"model", "core"},
    "libmetric/plugin": {"plugin", "audit", "core"},
    "libmetric/api": {"api", "core", "cpu", "model", "vulkan"},
    "features": {"OWN", "common", "map", "metric"},
    "shaders": {"OWN", "common", "map", "metric"},
    "tools/common": {"common", "input"},
    "tools/input": {"input", "common"},
    "tools/report": {"report", "input", "common"},
    "tools/maps": {"maps", "report", "input", "common"},
    "tools/score": {"score", "maps", "report", "input", "common"},
    "tools/diff": {"diff", "report", "input", "common"},
    "tools/python": {"binding.h", "score", "common"},
    "tools/bench": {"bench", "report", "input", "common"},
}


def offences(folder: str, path: Path) -> Iterator[str]:
    allowed = {path.parent.name if part == "OWN" else part for part in ALLOWED[folder]}
    for mark, name in re.findall(r'^#include (["<])([^">]+)', path.read_text(), re.MULTILINE):
        if mark == '"':
            forbidden = name.split("/")[0] not in allowed
        elif name.startswith("vulkan/"):
            forbidden = folder != "libmetric/vulkan" and path.name != "vulkan.h"
        else:
            forbidden = folder.startswith("tools") and name == "metric/feature.h"
        if forbidden:
            yield f"{path.relative_to(ROOT)} may not include {name}"


def main() -> int:
    found = [
        offence
        for folder in ALLOWED
        for path in sorted((ROOT / folder).rglob("*"))
        if path.suffix in (".c", ".h", ".comp", ".glsl") and not path.name.startswith("test")
        if "tests" not in path.relative_to(ROOT).parts
        for offence in offences(folder, path)
    ]
    print("\n".join(found) or "The include rules hold.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
