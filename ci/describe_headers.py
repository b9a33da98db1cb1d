#!/usr/bin/env python3
"""Prints what built programs rely on in some headers: functions, types, layouts and constants.

usage: describe_headers.py [-IFOLDER]... HEADER...

Clang names the declarations. A program from the system's compiler prints the numbers.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]
OURS = re.compile(r"metric_|vmaf", re.IGNORECASE)


def run(command: list[str], source: str = "") -> str:
    return subprocess.run(
        command, input=source, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def statement(text: str, *numbers: str) -> str:
    """C that prints `text`, with a number for each {} in it."""
    arguments = "".join(f", (long long)({number})" for number in numbers)
    return f"printf({json.dumps(text.replace('{}', '%lld') + chr(10))}{arguments});"


def members(struct: str, node: Node, path: str = "") -> Iterator[str]:
    unnamed: Node = {}
    for child in node.get("inner", []):
        if child["kind"] == "RecordDecl":
            unnamed = child
        elif child["kind"] == "FieldDecl":
            name, kind = path + child["name"], child["type"]["qualType"]
            if "(unnamed" in kind:
                yield from members(struct, unnamed, name + ".")
            else:
                place = f"offsetof({struct}, {name})", f"sizeof((({struct} *)0)->{name})"
                yield statement(f"{struct}.{name}: at {{}}, {{}} bytes, {kind}", *place)


def describe(node: Node) -> Iterator[str]:
    kind, name = node["kind"], node.get("name", "")
    if kind == "EnumDecl":
        for child in node.get("inner", []):
            yield from describe(child)
    elif not OURS.match(name):
        return
    elif kind == "EnumConstantDecl":
        yield statement(f"constant {name}: {{}}", name)
    elif kind == "TypedefDecl":
        yield statement(f"typedef {name}: {node['type']['qualType']}")
    elif kind == "FunctionDecl":
        role = "inline" if node.get("inline") else "function"
        yield statement(f"{role} {name}: {node['type']['qualType']}")
    elif kind == "RecordDecl" and node.get("completeDefinition"):
        struct = f"{node['tagUsed']} {name}"
        yield statement(f"{struct}: {{}} bytes", f"sizeof({struct})")
        yield from members(struct, node)


def main() -> None:
    flags = ["-std=c11", "-xc", *(word for word in sys.argv[1:] if word.startswith("-I"))]
    source = "".join(f"#include <{word}>\n" for word in sys.argv[1:] if not word.startswith("-I"))
    tree = run(["clang", *flags, "-fsyntax-only", "-Xclang", "-ast-dump=json", "-"], source)
    body = [line for node in json.loads(tree)["inner"] for line in describe(node)]
    macros = run(["cc", *flags, "-dM", "-E", "-"], source)
    for name in re.findall(r"^#define (\w+) -?\d\w*$", macros, re.MULTILINE):
        if OURS.match(name):
            body.append(statement(f"constant {name}: {{}}", name))
    source += "#include <stddef.h>\n#include <stdio.h>\nint main(void) {" + "\n".join(body) + "}"
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder) / "describe")
        run(["cc", *flags, "-o", program, "-"], source)
        print(run([program]), end="")


if __name__ == "__main__":
    main()
