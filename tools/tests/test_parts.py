"""What a merge refuses, and what cannot be sharded."""

import json

from sharding import APSNR, FRAMES, SPOILT, ShardTest, join_part, split_part
from support import TESTDATA, TOOLS, TOY, y4m


class Refused(ShardTest):
    def refusal(self, *parts):
        said = self.metric("--merge", *parts, "-o", "out.xml", code=1).err
        self.assertFalse((self.folder / "out.xml").exists())
        return said

    def test_missing_repeated_and_broken_parts(self):
        a, b, c, d = self.shard((*self.clips(), "-m", TOY), 4)
        self.assertRegex(self.refusal(a, c), "missing: shard 1/4, 3/4$")
        self.assertRegex(self.refusal(a, b, c, d, b), "1/4 is repeated.*part1")
        data = (self.folder / b).read_bytes()
        header, body = split_part(data)
        for spoilt, cause in (
            (b"", "empty"),
            (data[:10], "truncated"),
            (data[:-1], "truncated"),
            (data + b"x", "after its end"),
            (data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum"),
            (y4m(FRAMES), "not a part"),
            (join_part(header, body, 2), "truncated"),  # Version 2 announces another section.
            (join_part(header, body, 3), "version 3"),
            (join_part(header, body[:-2]), "body"),
            (join_part({**header, "shard": 4}, body), "header"),
            (join_part({**header, "model_strings": []}, body), "header"),
            (join_part({**header, "aggregates": ["a"] * 4097}, body), "4096 items"),
            (join_part({**header, "new": " " * 2**22}, body), "limit of 4194304 bytes"),
            (join_part({**header, "new": [{}] * 10**6}, body), "limit of 100000 values"),
            (join_part({**header, "new": json.loads("[" * 32 + "]" * 32)}, body), "32 levels"),
            (data[:16] + (2**60).to_bytes(8, "little") + data[24:], "truncated"),
        ):
            self.assertRegex(self.refusal(a, self.write("bad", spoilt), c, d), f"bad: .*{cause}")
        self.assertRegex(self.refusal(a, "absent", c, d), "absent: cannot open")
        self.assertIn("same file", self.metric("--merge", a, b, c, d, "-o", a, code=1).err)

    def test_foreign_parts(self):
        ref, dis = self.clips()
        parts = self.shard((ref, dis, "-m", TOY), 3)
        other = self.write("other.y4m", y4m([*SPOILT[:33], FRAMES[33], *SPOILT[34:]]))
        model = json.loads((TESTDATA / "toy_model.json").read_text())
        model["model_dict"]["score_clip"] = [1, 99]
        self.write("model.txt", json.dumps(model).encode())
        strays = (
            ((other, dis, "-m", TOY), "reference is another file"),
            ((ref, other, "-m", TOY), "encode 1 is another file"),
            ((ref, dis, dis, "-m", TOY), "number of encodes"),
            ((ref, dis, "-m", "path=model.txt"), "other models"),
            ((ref, dis, "-m", f"{TOY}:disable_clip"), "other models"),
            ((ref, dis, "-m", TOY, *APSNR), "other features"),
            ((ref, dis, "-m", TOY, "--subsample", 3), "--subsample"),
            ((ref, dis, "-m", TOY, "--frame_skip_dist", 1), "skipped"),
            ((ref, dis, "-m", TOY, "--shard", "0/4"), "number of shards"),
        )
        self.jobs(("--shard", "0/3", *w, "-o", f"stray{n}") for n, (w, _) in enumerate(strays))
        for n, (_, cause) in enumerate(strays):
            self.assertRegex(self.refusal(f"stray{n}", *parts[1:]), f"stray{n} is foreign.*{cause}")

    def test_a_seek_that_miscounted(self):
        parts = self.shard((*self.clips(), "-m", TOY), 2)
        header, body = split_part((self.folder / parts[1]).read_bytes())
        header["inputs"][1]["first_seam"] ^= 1
        self.write(parts[1], join_part(header, body))
        self.assertRegex(self.refusal(*parts), "part0 and part1 disagree on frame 20 of dis.y4m")

    def test_what_cannot_be_sharded(self):
        ref, dis = self.clips()
        for words, code, cause in (
            ((dis, "--shard", "2/2", "-o", "p"), 2, "I/N"),
            ((dis, "--shard", "-1/2", "-o", "p"), 2, "I/N"),
            ((dis, "--shard", "0/0", "-o", "p"), 2, "I/N"),
            ((dis, "--shard", "0/2"), 2, "needs -o"),
            ((dis, "--shard", "0/2", "-o", "p", "--fail-below", "min=1"), 2, "--merge"),
            ((dis, "--shard", "0/2", "-o", "p", "--html", "h"), 2, "--merge"),
            (("-", "--shard", "0/2", "-o", "p"), 1, "not a file"),
            ((dis, "--shard", "0/2", "-o", "p", "--feature", "cambi=heatmaps_path=h"), 1, "whole"),
            ((dis, "--shard", "0/2", "-o", dis), 1, "same file"),
        ):
            done = self.call(
                TOOLS / "metric", ref, *words, "-m", TOY, stdin=y4m(SPOILT[:2]), code=code
            )
            self.assertIn(cause, done.err)
