"""Writes the fuzzers' first inputs, a folder for each target, and a dictionary of their words.

usage: make_seeds.py FOLDER
"""

import json
import re
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTDATA = HERE.parents[2] / "testdata"


def y4m() -> Iterator[bytes]:
    for tags, frame_bytes in (
        ("W4 H2 F25:1 Ip A1:1 C420jpeg", 12),
        ("W3 H3 F30000:1001 C420p10 XYSCSS=420P10 XCOLORRANGE=FULL", 34),
        ("W5 H2 C411", 18),
        ("H2 W3 F24 C422p12\r", 28),
        ("W2 H2 C444alpha", 16),
        ("W3 H1 Cmono16", 6),
        ("W2 H2 XYSCSS=420MPEG2 Xpaldv", 6),
    ):
        frame = bytes(i % 4 for i in range(frame_bytes))
        yield f"YUV4MPEG2 {tags}\nFRAME\n".encode() + frame + b"FRAME Ip\n" + frame
    yield b"YUV4MPEG2 W2 H1 Cmono\n" + b"FRAME\nab" * 4
    yield b"YUV4MPEG2 W16384 H16384 C444p16\nFRAME\n"


def model() -> Iterator[bytes]:
    toy = json.loads((TESTDATA / "toy_model.json").read_text())["model_dict"]
    rich = toy | {
        "feature_names": [
            "VMAF_integer_feature_adm3_score",
            "Speed_chroma_feature_speed_chroma_uv_score",
            "Cambi_feature_cambi_score",
        ],
        "feature_opts_dicts": [{"adm_csf_mode": 2, "debug": True}, {}, {"eotf": "pq"}],
        "chroma_correction_parameter": 120,
        "score_transform": {
            "enabled": True,
            "p0": 1,
            "p1": 0.5,
            "p2": None,
            "out_lte_in": "true",
            "out_gte_in": "false",
            "knots": [[0, 0], [50, 60], [100, 100]],
        },
    }
    member = {"model_dict": toy | {"model_type": "BOOTSTRAP_LIBSVMNUSVR", "norm_type": "none"}}
    for root in {"model_dict": toy}, {"model_dict": rich}, dict.fromkeys("012", member):
        yield json.dumps(root, separators=(",", ":")).encode()


def options() -> Iterator[bytes]:
    yield from (HERE / "seeds/options.txt").read_bytes().split(b"\n\n")


def part() -> Iterator[bytes]:
    for path in sorted((TESTDATA / "parts").glob("*.part")):
        stored = path.read_bytes()
        yield stored
        # As a whole run, which can be merged alone.
        whole = stored.replace(b'"shards":2', b'"shards":1').replace(b'"shard":1', b'"shard":0')
        yield whole.replace(b"path=toy_model.json", b"version=vmaf_v0.6.1")


def shots() -> Iterator[bytes]:
    yield b"# first frames\r\n0\r\n\r\n 48 # a cut\n120\r999999999999999"


def baseline() -> Iterator[bytes]:
    """A summary that fits the result in baseline.c."""
    side = dict.fromkeys(["crop", "scaler", "new_range", "new_matrix"])
    side_numbers = {"frame_step": 1, "frame_phase": 0, "frames_skipped": 0}
    encode = {
        "name": "old/a.mp4",
        "group": "g",
        "source_checksum": "00000000",
        "scores": {"psnr_y": {"mean": 40.5}},
        "preparation": {"width": 96, "height": 64, "layout": "420", "depth": 8, "subsample": 1}
        | {"encode_filter": None, "no_film_grain": False}
        | dict.fromkeys(["reference", "encode"], side | side_numbers),
    }
    keys = {"psnr_y": {"lower_is_better": False, "requests": []}}
    root = {"format_version": 1, "precision": 6, "model_identities": [], "keys": keys}
    yield json.dumps(root | {"encodes": [encode]}).encode()


def cache() -> Iterator[bytes]:
    """A struct checked_shader with two shapes and five words."""
    facts = [128, 32, 16, 0] * 16 + [2, 1] + [1] * 6 + [0] * 5 + [64] * 16 + [4]
    yield struct.pack(f"{len(facts) + 6}I", *facts, 5, 0x07230203, 0x10600, 0, 1, 0)


def audit() -> Iterator[bytes]:
    for source in sorted((HERE / "seeds").glob("*.comp")):
        for flags in ["--target-env=vulkan1.3", "-O"], ["--target-env=vulkan1.1"]:
            command = ["glslc", "-g", *flags, source.name, "-o", "-"]
            yield subprocess.check_output(command, cwd=source.parent)


def playlist() -> Iterator[bytes]:
    for name in "2.ts", "../secret", "link", "sub/../../secret", "file://secret", "sub/media.m3u8":
        yield f"#EXTM3U\n#EXTINF:1,\n1.ts\n#EXT-X-BYTERANGE:2@1\n{name}\n".encode()
        yield f'#EXTM3U\n#EXT-X-KEY:METHOD=NONE\n#EXT-X-MAP:URI="{name}",BYTERANGE="1@0"'.encode()
        yield f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION=2x2\n{name}\n".encode()
    timeline = '<SegmentTimeline><S t="1" d="1" r="1"/></SegmentTimeline>'
    for inner in (
        '<BaseURL>sub/</BaseURL><SegmentTemplate media="../$Number%01d$.ts" startNumber="1"/>',
        f'<SegmentTemplate initialization="$RepresentationID$.ts" media="$Time$.ts">{timeline}'
        "</SegmentTemplate>",
        '<SegmentList><Initialization sourceURL="1.ts" range="0-1"/>'
        '<SegmentURL media="2.ts" mediaRange="1-2"/></SegmentList>',
    ):
        video = f'<Representation id="1" mimeType="video/mp4" width="2">{inner}</Representation>'
        yield f"<MPD><Period><AdaptationSet>{video}</AdaptationSet></Period></MPD>".encode()


def boxes() -> Iterator[bytes]:
    def box(path: str, body: bytes) -> bytes:
        for kind in reversed(path.split()):
            body = struct.pack(">I4s", 8 + len(body), kind.encode()) + body
        return body

    aperture = box("clap", struct.pack(">8I", 60, 1, 60, 1, 0, 1, 0, 1))
    entry = box("avc1", struct.pack(">24x2H50x", 64, 64) + aperture)
    yield box("moov trak mdia minf stbl stsd", bytes(8) + entry)
    grid = box("iinf", bytes(6) + box("infe", b"\2\0\0\0\0\1\0\0grid"))
    traits = box("ispe", struct.pack(">3I", 0, 64, 64)) + box("auxC", b"\0\0\0\0auxiliary:alpha")
    yield box("meta", bytes(4) + box("pitm", bytes(5) + b"\1") + grid + box("iprp ipco", traits))
    exif = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 3, 0, 0)
    yield b"RIFF\0\0\0\0WEBPEXIF" + struct.pack("<I", len(exif)) + exif
    for kind, body in (b"eXIf", exif), (b"gAMA", bytes(4)), (b"cHRM", bytes(32)):
        yield b"\x89PNG\r\n\x1a\n" + struct.pack(">I4s", len(body), kind) + body + bytes(4)
    yield b"\xff\xd8\xff\xff\xe2\0\6MPF\0\xff\xda\0\2scan\xff\xd9attached"
    yield b"\x12\0\x0a\3\0\0\x60"


def main() -> None:
    for target in y4m, model, options, part, shots, baseline, cache, audit, playlist, boxes:
        folder = Path(sys.argv[1]) / target.__name__
        folder.mkdir(parents=True, exist_ok=True)
        words = {"-1", "0.0", "1e308", "1e-320", "nan", "inf", "4294967296", "9223372036854775807"}
        for n, seed in enumerate(target()):
            (folder / str(n)).write_bytes(seed)
            words.update(word.decode() for word in re.findall(rb"[A-Za-z]\w{2,62}", seed))
        folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in sorted(words)))


if __name__ == "__main__":
    main()
