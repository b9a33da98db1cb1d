"""Manifests, report names, the summary's cells and the choice of GPU, without a cluster."""

import csv
import json
import sys
from dataclasses import replace
from unittest import mock

from libmetric.cluster import scoring_process
from libmetric.cluster.manifest import ManifestError, Row, read_manifest
from libmetric.cluster.settings import Settings
from libmetric.cluster.store import Outcome, Store, digest, report_names, stamp
from libmetric.cluster.summary import write_summary
from support import ToolTest

from libmetric import DeviceInfo, __version__

PAIRS = [("a/é.mov", "a/1, 2.mp4"), ("b.mov", "/clips/b.mp4")]
PLAIN = 'source,encode\na/é.mov,"a/1, 2.mp4"\nb.mov,/clips/b.mp4\n'
SEMICOLONS = "Reference;Distorted\r\na/é.mov;a/1, 2.mp4\r\nb.mov;/clips/b.mp4\r\n"
OBJECTS = [{"Source": source, "encode_path": encode, "id": 7} for source, encode in PAIRS]


class Manifests(ToolTest):
    def rows(self, data, encoding=None):
        self.write("list", data.encode() if isinstance(data, str) else data)
        return read_manifest(self.folder / "list", encoding)

    def test_forms(self):
        expected = [tuple(str(self.folder / path) for path in pair) for pair in PAIRS]
        for form in [
            PLAIN,
            PLAIN.encode("utf-8-sig"),
            PLAIN.encode("utf-16-be"),
            PLAIN.replace("\n", "\r"),
            PLAIN.replace("\n", "\r\r\n"),
            SEMICOLONS,
            SEMICOLONS.replace(";", "\t").encode("utf-16"),
            "sep=;\r\n" + SEMICOLONS + ";\r\n;\r\n",
            'Spring "catalogue, 2025\n\n# a comment\n' + PLAIN + "\n# another\nsource,encode\n",
            ' ENCODE File , Size, Source Path\n "a/1, 2.mp4", 3, a/é.mov \n/clips/b.mp4,,b.mov,,',
            json.dumps(OBJECTS),
            json.dumps({"version": 1, "pairs": OBJECTS}, indent=2).encode("utf-16"),
            "\r\n".join(map(json.dumps, OBJECTS)).encode("utf-8-sig"),
            json.dumps([{"source": source, "encodes": [encode]} for source, encode in PAIRS]),
        ]:
            with self.subTest(form):
                self.assertEqual(
                    [(r.source_path, r.encode_path) for r in self.rows(form)], expected
                )
        self.assertEqual(self.rows(PLAIN.encode("cp1252"), "cp1252")[0].source, "a/é.mov")

    def test_refusals(self):
        for form, cause in [
            ("", "no line is a header"),
            ("a.mov,a.mp4\n", "no line is a header"),
            ("source,encode\n", "no pairs"),
            ("source,ref,encode\na,b,c", "both name the source"),
            ('source,encode,note\na,b\nc,d,"six\ne,f\n', "line 3: a quote is never closed"),
            (PLAIN.encode("cp1252"), "--encoding"),
            ('[{"source": "a", "encode": "b"},\n{"source": c}]', "line 2"),
            ('{"a.mov": "a.mp4"}', "not a list of objects"),
        ]:
            with self.subTest(form), self.assertRaisesRegex(ManifestError, cause):
                self.rows(form)

    def test_a_bad_row_leaves_the_others(self):
        rows = self.rows("source,encode\na,b,c\n\n,b\na\na,b\n")
        bad = [row.place for row in rows if row.problem]
        self.assertEqual((bad, len(rows)), (["line 2", "line 4", "line 5"], 4))
        rows = self.rows('[{"source": ["a"], "encode": "b"}, 3, {"ref": "a", "dis": ["b", null]}]')
        self.assertEqual([bool(row.problem) for row in rows], [True, True, False, True])

    def test_paths_from_other_systems(self):
        (self.folder / "a").mkdir()
        self.write("a/\u00e9.mov", b"")
        row = self.rows("source,encode\na\\e\u0301.mov,b")[0]
        self.assertEqual(row.source_path, str(self.folder / "a/\u00e9.mov"))

    def test_raw_formats(self):
        header = "source,encode,Width,Height,Pixel Format,Bit depth\n"
        raw, coded = self.rows(header + "a.yuv,b.yuv,64,48.0,420,10\na.mov,b.mp4,64,48,yuv420p,8")
        expected = "--width=64", "--height=48", "--pixel_format=420", "--bitdepth=10"
        self.assertEqual((raw.flags, coded.flags), (expected, ()))
        for width in "1920", "1,920", "1.920", "1\u00a0920", "1.920,00", "1920.0":
            (row,) = self.rows(f'{header}a.yuv,b.yuv,"{width}",48,420,10')
            self.assertEqual(row.flags[0], "--width=1920")


class Results(ToolTest):
    def test_names_are_apart_and_inside_the_folder(self):
        wanted = ["../x", "/x", "x", "X", "..", ".", "a/b", "a_b", "é" * 300, "é" * 301, "\0", "-q"]
        rows = [Row("", "s", "e", name, "/s", f"/{n}") for n, name in enumerate(wanted)]
        rows += [Row("", "s", path, "", "/s", path) for path in ("t/1.mp4", "t/1.mkv", "u/1.mp4")]
        names = report_names([*rows, rows[0]])
        self.assertEqual(len({name.casefold() for name in names}), len(rows))
        self.assertEqual(names[-2:], ["u_1", names[0]])
        self.assertEqual(report_names(rows[::-1]), names[-2::-1])
        for name in names:
            self.assertRegex(name, r"^\w[\w.+~-]*$")
            self.write(f"{name}.json", b"")
        faulty = [Row(f"line {n}", "s", "", problem=f"fault {n}") for n in (2, 3)]
        self.assertEqual(len(set(report_names(faulty))), 2)

    def test_text_stays_text(self):
        row = Row("", "=1+1", 'a,"b"\nc', " @x")
        outcome = Outcome("ok", ["a;-2"], {"+key": -1.5})
        write_summary(Store(self.folder, "json"), [(row, "x", outcome)])
        with (self.folder / "summary.csv").open(newline="") as file:
            header, cells = csv.reader(file)
        self.assertEqual(header[4], "'+key")
        self.assertEqual(
            cells, ["' @x", "'=1+1", row.encode, "ok", "-1.5", "reports/x.json", "a;'-2"]
        )


class Keys(ToolTest):
    def test_they_cover_the_named_files_in_the_stored_form(self):
        names = "a:b.json", "c.json", "d.so", "e.bin", "f.bin"
        model, other, plugin, weights, table = paths = [str(self.folder / name) for name in names]
        for name in *names, "unrelated":
            self.write(name, b"")
        flags = ["--mod", f"path={other}:name=c:gmsd.table={table}"]
        flags += ["--feature", f"gmsd=scale=2:weights={weights}"]
        settings = Settings(
            [plugin], [f"path={model}"], ["psnr"], 2, flags, ["p5=80"], 17, "json", 9, 1, False
        )
        words = [f"--plugin={plugin}", f"--model=path={model}", "--feature=psnr", "--subsample=2"]
        key = digest(__version__, [*words, *flags, "--width=8"], list(map(stamp, paths)), "inputs")
        row = Row("", "s", "e", flags=("--width=8",))
        self.assertEqual(settings.score_key(row, "inputs"), key)
        merge_words = [words[0], "--fail-below=p5=80", "--precision=17"]
        self.assertEqual(settings.report_key(key), digest(key, merge_words))


class Gpus(ToolTest):
    def test_scoring_processes_take_the_usable_ones_in_turn(self):
        card = DeviceInfo("Card", "", "1", "vulkan", False, "", 0)
        listed = [
            card,
            replace(card, uuid="2", software=True),
            replace(card, uuid="3", missing="Vulkan 1.3"),
            replace(card, uuid="4"),
        ]
        self.enterContext(mock.patch("tempfile.tempdir", str(self.folder)))
        self.enterContext(mock.patch.object(scoring_process, "list_devices", lambda: listed))
        self.enterContext(
            mock.patch.object(scoring_process, "Device", lambda _, name, threads: name)
        )
        # A process that has ended leaves its slot free.
        claim = "from libmetric.cluster.scoring_process import claim_slot; print(claim_slot())"
        self.assertEqual(self.call(sys.executable, "-c", claim, TMPDIR=str(self.folder)).out, "0\n")
        choice = {"backend": "auto", "name": None, "threads": 0}
        self.assertEqual(
            [scoring_process.RequestHandler(choice)._open() for _ in range(3)], ["1", "4", "1"]
        )

    def test_a_name_selects_as_it_does_in_the_library(self):
        card = DeviceInfo("Big Card 4090", "", "12345678-abcd", "vulkan", False, "", 0)
        software = replace(card, name="llvmpipe", uuid="40901111-0000", software=True)
        self.enterContext(
            mock.patch.object(scoring_process, "list_devices", lambda: [card, software])
        )
        for name, expected in [
            (None, [card]),
            ("g cARD", [card]),
            ("4090", [card]),
            ("40901111", [software]),
            ("12345678-AB", [card]),
            ("1234567", []),
            ("I", [card, software]),
            ("llvmpipe 2", []),
        ]:
            choice = {"backend": "auto", "name": name, "threads": 0}
            self.assertEqual(scoring_process.gpus_for(choice), expected, name)
