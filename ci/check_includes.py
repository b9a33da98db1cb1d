#!/usr/bin/env python3
"""Checks that each part of the tree includes only the parts that it may depend on."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

BASE = {"os", "base"}
PLAN = {"plan", "picture", *BASE}
# By folder, the first parts of the paths that quoted includes may have. OWN is a feature's name,
# and BESIDE any file in the includer's folder.
ALLOWED: dict[str, set[str]] = {
    "libmetric/include": set(),
    "libmetric/os": {"os"},
    "libmetric/base": BASE,
    "libmetric/picture": {"picture", *BASE},
    "libmetric/plan": PLAN,
    "libmetric/cpu": {"cpu", *PLAN},
    "libmetric/vulkan": {"vulkan", "metric", *PLAN},
    "libmetric/model": {"model", *PLAN},
    "libmetric/plugin": {"plugin", *PLAN},
    "libmetric/scorer": {"scorer", "cpu", "model", "vulkan", *PLAN},
    "features": {"OWN", "common", "map", "metric"},
    "shaders": {"OWN", "common", "map", "metric"},
    "tools/common": {"common", "input"},
    "tools/input": {"input", "common"},
    "tools/report": {"report", "input", "common"},
    "tools/maps": {"maps", "report", "input", "common"},
    "tools/score": {"score", "maps", "report", "input", "common"},
    "tools/diff": {"diff", "report", "input", "common"},
    "tools/python": {"BESIDE", "score", "common"},
    "tools/bench": {"bench", "report", "input", "common"},
    "libmetric/compat/libvmaf/include": {"BESIDE"},
    "libmetric/compat": {"compat", "common", "report", *BASE},
    "resource/examples": {"BESIDE", "metric"},
}
# Who may include Vulkan's headers, and who may not include the features' contract.
VULKAN_USERS = (
    "libmetric/vulkan/",
    "libmetric/include/metric/vulkan.h",
    "resource/examples/vulkan.c",
)
CALLERS = "tools/", "libmetric/compat/"


def offences(path: Path) -> Iterator[str]:
    place = path.relative_to(ROOT).as_posix()
    folder = next((folder for folder in ALLOWED if place.startswith(f"{folder}/")), None)
    if folder is None:
        yield f"{place} is in a folder that has no rule"
        return
    allowed = {path.parent.name if part == "OWN" else part for part in ALLOWED[folder]}
    if "BESIDE" in allowed:
        allowed |= {other.name for other in path.parent.iterdir() if other.is_file()}
    for mark, name in re.findall(r'^#include (["<])([^">]+)', path.read_text(), re.MULTILINE):
        if mark == '"':
            forbidden = name.split("/")[0] not in allowed
        elif name.startswith("vulkan/"):
            forbidden = not place.startswith(VULKAN_USERS)
        else:
            forbidden = place.startswith(CALLERS) and name == "metric/feature.h"
        if forbidden:
            yield f"{place} may not include {name}"


def main() -> int:
    found = [
        offence
        for top in sorted({folder.split("/")[0] for folder in ALLOWED})
        for path in sorted((ROOT / top).rglob("*"))
        if path.suffix in (".c", ".h", ".comp", ".glsl") and not path.name.startswith("test")
        if not {"tests", "build"} & set(path.relative_to(ROOT).parts)
        for offence in offences(path)
    ]
    print("\n".join(found) or "The include rules hold.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
