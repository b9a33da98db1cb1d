#!/usr/bin/env python3
"""Writes text files as C strings. usage: embed.py OUTPUT SYMBOL FILE [SYMBOL FILE]..."""

import sys
from pathlib import Path


def as_c(symbol: str, path: str) -> str:
    values = ",".join(map(str, Path(path).read_bytes().decode("ascii").encode() + b"\0"))
    return f"const char {symbol}[] = {{{values}}};\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(map(as_c, sys.argv[2::2], sys.argv[3::2])))
