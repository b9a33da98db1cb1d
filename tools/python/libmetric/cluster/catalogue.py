"""The way of each pair to its report: probe, shards, merge."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import __version__
from .manifest import Row
from .messages import Reply, TaskError
from .store import Outcome, Store, digest, stamp, stamp_named_files
from .summary import Progress, say

if TYPE_CHECKING:
    from .dispatch import Dispatcher

_PROBE_PRIORITY, _MERGE_PRIORITY = 1, 2  # Shards go by title, so that few parts lie about.


@dataclass(frozen=True)
class Recipe:
    score_flags: list[str]
    merge_flags: list[str]
    extension: str
    shard_frames: int
    ladder: int  # the most encodes that share one decoding of their source
    keep_parts: bool


@dataclass(frozen=True)
class _Pair:
    row: Row
    name: str
    key: str  # covers all that its scores depend on


async def together(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """The first failure cancels the rest, and is raised by itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in work:
                group.create_task(coroutine)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _about(messages: list[str], pair: _Pair, ladder: list[_Pair]) -> list[str]:
    """Of a ladder's messages, those that name this encode or none."""
    paths = {path for one in ladder for path in (one.row.source_path, one.row.encode_path)}
    encodes, kept = {one.row.encode_path for one in ladder}, []
    for message in messages:
        rest, named = message, set()
        for path in sorted(paths, key=len, reverse=True):  # One path can begin another.
            named |= {path} & encodes if path in rest else set()
            rest = rest.replace(path, "")
        if not named or pair.row.encode_path in named:
            kept.append(message)
    return kept


class Catalogue:
    """`outcomes` starts with what needs no scoring, and is complete after `score`."""

    def __init__(self, rows: dict[str, Row], recipe: Recipe, store: Store, quiet: bool) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.pending: list[_Pair] = []
        self.recalled = 0
        self.wanted_parts: set[Path] = set()
        self.progress = Progress(len(rows), quiet)
        self._recipe = recipe
        self._store = store
        for name, row in rows.items():
            try:
                pair = _Pair(row, name, self._key(row))
            except TaskError as error:
                self._fail(_Pair(row, name, ""), error)
                continue
            if outcome := store.recall(name, digest(pair.key, recipe.merge_flags)):
                self.recalled += 1
                self._settle(pair, outcome)
            else:
                self.pending.append(pair)

    async def score(self, dispatcher: "Dispatcher") -> None:
        self._ask = dispatcher.ask
        titles = defaultdict(list)
        for pair in self.pending:
            titles[pair.row.source_path, pair.row.flags].append(pair)
        await together(self._title(pairs, -at) for at, pairs in enumerate(titles.values()))

    def _key(self, row: Row) -> str:
        if row.problem:
            raise TaskError({"error": row.problem})
        flags = [*self._recipe.score_flags, *row.flags]
        try:
            inputs = stamp(row.source_path), stamp(row.encode_path)
        except OSError as error:
            raise TaskError({"error": f"{error.filename}: {error.strerror}"}) from error
        except ValueError as error:
            raise TaskError({"error": f"a path cannot name a file: {error}"}) from error
        return digest(__version__, flags, stamp_named_files(flags), inputs)

    def _settle(self, pair: _Pair, outcome: Outcome) -> None:
        self.outcomes[pair.name] = outcome
        self.progress.pairs_done += 1
        if outcome.status != "ok":
            row = pair.row
            say(f"{row.place} ({row.encode}) {outcome.status}: {outcome.messages[0]}")

    def _fail(self, pair: _Pair, error: Exception) -> None:
        self._store.discard(pair.name)
        self._settle(pair, Outcome("failed", [str(error)]))

    def _words(self, ladder: list[_Pair]) -> list[str]:
        first, encodes = ladder[0].row, [pair.row.encode_path for pair in ladder]
        return [*self._recipe.score_flags, *first.flags, "--", first.source_path, *encodes]

    async def _title(self, pairs: list[_Pair], priority: int) -> None:
        probes: dict[str, Reply] = {}

        async def probe(pair: _Pair) -> None:
            try:
                words = self._words([pair])
                probes[pair.name] = await self._ask("probe", words, priority=_PROBE_PRIORITY)
            except TaskError as error:
                self._fail(pair, error)

        await together(map(probe, pairs))
        alike = defaultdict(list)
        for pair in sorted(pairs, key=lambda pair: pair.name):
            if found := probes.get(pair.name):
                alike[found["frames"], found["kind"] or pair.name].append(pair)
        most = self._recipe.ladder
        await together(
            self._ladder(group[at : at + most], frames, priority)
            for (frames, _), group in alike.items()
            for at in range(0, len(group), most)
        )

    async def _ladder(self, ladder: list[_Pair], frames: int, priority: int) -> None:
        count = max(1, -(-frames // self._recipe.shard_frames))
        folder = self._store.parts / digest([(pair.name, pair.key) for pair in ladder], count)
        folder.mkdir(exist_ok=True)
        try:
            try:
                merged = await self._score_and_merge(ladder, frames, count, folder, priority)
            except TaskError as error:
                if not error.seam_mismatch:
                    raise
                # Seeks miscount in a damaged stream. In one piece it is read only once.
                merged = await self._score_and_merge(ladder, frames, 1, folder, priority)
        except TaskError as error:
            if len(ladder) == 1:
                self.wanted_parts.add(folder)
                self._fail(ladder[0], error)
            else:
                await together(self._ladder([pair], frames, priority) for pair in ladder)
            return
        self._publish(ladder, merged, folder)
        if self._recipe.keep_parts:
            self.wanted_parts.add(folder)
        else:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _score_and_merge(
        self, ladder: list[_Pair], frames: int, count: int, folder: Path, priority: int
    ) -> Reply:
        progress, recipe = self.progress, self._recipe
        parts = [f"{index}-of-{count}.part" for index in range(count)]
        shares = [len(range(index, frames, count)) * len(ladder) for index in range(count)]
        unfinished = set(range(count))
        warned: dict[int, list[str]] = {}
        progress.frames += sum(shares)

        async def shard(index: int) -> None:
            words = ["--shard", f"{index}/{count}", "--resume", "-o", str(folder / parts[index])]
            words += self._words(ladder)
            reply = await self._ask("shard", words, priority=priority, weight=len(ladder))
            unfinished.remove(index)
            warned[index] = reply["warnings"]
            progress.frames_done += shares[index]
            progress.frames_resumed += shares[index] * reply["resumed"]
            progress.parts_resumed += reply["resumed"]
            progress.parts_scored += not reply["resumed"]

        try:
            await together(map(shard, range(count)))
        finally:
            progress.frames -= sum(shares[index] for index in unfinished)
        words = ["--merge", "-o", f"{{name}}.{recipe.extension}", *recipe.merge_flags, "--", *parts]
        merged = await self._ask("merge", words, priority=_MERGE_PRIORITY, folder=str(folder))
        # Only a shard sees a GPU fail, a feature's doubts, or a change in mid-stream.
        of_shards = (warning for index in range(count) for warning in warned[index])
        merged["warnings"] = list(dict.fromkeys([*merged["warnings"], *of_shards]))
        return merged

    def _publish(self, ladder: list[_Pair], merged: Reply, folder: Path) -> None:
        for pair, encode in zip(ladder, merged["encodes"], strict=True):
            misses = _about(merged["misses"], pair, ladder)
            messages = misses + _about(merged["warnings"], pair, ladder)
            outcome = Outcome("missed" if misses else "ok", messages, encode["values"])
            try:
                if self._key(pair.row) != pair.key:
                    raise TaskError({"error": "an input changed while it was being scored"})
                key = digest(pair.key, self._recipe.merge_flags)
                self._store.keep(pair.name, key, folder / encode["report"], outcome)
            except (TaskError, OSError) as error:
                self._fail(pair, error)
            else:
                self._settle(pair, outcome)
