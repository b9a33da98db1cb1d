#!/usr/bin/env python3
"""Finds the published models, and writes them as C.

usage: embed_models.py find LOCK BUILD_FOLDER URL [FOLDER...]    prints the folder that has them
       embed_models.py embed LOCK OUTPUT [FOLDER]
"""

import hashlib
import sys
import urllib.request
from http.client import HTTPException
from pathlib import Path, PurePosixPath


def read_lock(path: str) -> dict[PurePosixPath, str]:
    lines = (line.split() for line in Path(path).read_text().splitlines())
    return {PurePosixPath(line[1]): line[0] for line in lines if line and line[0][0] != "#"}


def locate(folder: Path, name: PurePosixPath) -> Path | None:
    """The folder may be flat, a checkout of the models' repository, or its model folder."""
    places = (folder / name.name, folder / name, folder.joinpath(*name.parts[1:]))
    return next((place for place in places if place.is_file()), None)


def matches(data: bytes, digest: str) -> bool:
    return hashlib.sha256(data).hexdigest() == digest


def download(lock: dict[PurePosixPath, str], url: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, digest in lock.items():
        target = folder / name.name
        if target.is_file() and matches(target.read_bytes(), digest):
            continue
        with urllib.request.urlopen(f"{url}/{name}", timeout=20) as response:
            data = response.read()
        if not matches(data, digest):
            raise ValueError(f"{name} does not have the expected SHA-256")
        target.write_bytes(data)


def find(lock: dict[PurePosixPath, str], build: str, url: str, *folders: str) -> None:
    for folder in map(Path, folders):
        if any(locate(folder, name) for name in lock if name.suffix == ".json"):
            print(folder.resolve())
            return
    if not url:
        sys.exit("no folder has the models, and downloading is off")
    try:
        download(lock, url, Path(build))
    except (OSError, ValueError, HTTPException) as error:
        sys.exit(f"cannot download the models: {error}")
    print(build)


def embed(lock: dict[PurePosixPath, str], output: str, folder: str = "") -> None:
    arrays: list[str] = []
    entries: list[str] = []
    for name, digest in lock.items():
        path = locate(Path(folder), name) if folder and name.suffix == ".json" else None
        if path is None:
            continue
        data = path.read_bytes()
        if not matches(data, digest):
            sys.exit(f"{path} is not the published model: its SHA-256 differs")
        symbol = f"text{len(arrays)}"
        rows = (",".join(map(str, data[at : at + 32])) for at in range(0, len(data), 32))
        arrays.append(f"static const char {symbol}[] = {{\n" + ",\n".join(rows) + "};\n")
        entries.append(f'    {{"{name.stem}", {symbol}, sizeof {symbol}}},\n')
    table = "const struct builtin_model metric_builtin_models[] = {\n"
    table += "".join(entries) + "    {0},\n};\n"
    Path(output).write_text('#include "model/model.h"\n' + "".join(arrays) + table)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[1] not in ("find", "embed"):
        sys.exit(__doc__)
    if sys.argv[1] == "find":
        find(read_lock(sys.argv[2]), *sys.argv[3:])
    else:
        embed(read_lock(sys.argv[2]), *sys.argv[3:])
