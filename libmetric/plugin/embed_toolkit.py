"""Writes the shader toolkit as C, with a digest of all that decides the compiler's verdicts.

usage: embed_toolkit.py OUTPUT LIBRARY_VERSIONS TOOLKIT_FILE... -- OTHER_FILE...
"""

import hashlib
import sys
from pathlib import Path


def main() -> None:
    output, versions, *paths = sys.argv[1:]
    toolkit = [Path(path) for path in paths[: paths.index("--")]]
    digest = hashlib.sha256(versions.encode())
    for path in paths:
        if path != "--":
            digest.update(Path(path).read_bytes())

    lines = ['#include "plugin/compiler.h"']
    entries = []
    for n, file in enumerate(toolkit):
        text = file.read_bytes()
        lines.append(f"static const unsigned char text{n}[] = {{{','.join(map(str, text))}}};")
        start = f"(const char *)text{n}"
        entries.append(
            f'{{.name = "metric/{file.name}", .begin = {start}, .end = {start} + {len(text)}}},'
        )
    lines += ["const struct metric_plugin_file metric_toolkit_files[] = {", *entries, "{0}};"]
    lines.append(f'const char metric_toolkit_identity[] = "{digest.hexdigest()}";')
    Path(output).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
