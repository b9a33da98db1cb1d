#!/usr/bin/env python3
"""Writes text files as C strings. usage: embed.py OUTPUT FILE...

The files of one extension are joined in the order given, and named metric_page_EXTENSION.
"""

import sys
from pathlib import Path


def as_c(extension: str, paths: list[Path]) -> str:
    text = "\n".join(path.read_text("ascii") for path in paths if path.suffix == extension)
    values = ",".join(map(str, text.encode() + b"\0"))
    return f"const char metric_page_{extension[1:]}[] = {{{values}}};\n"


if __name__ == "__main__":
    output, *sources = map(Path, sys.argv[1:])
    extensions = sorted({path.suffix for path in sources})
    output.write_text("".join(as_c(extension, sources) for extension in extensions))
