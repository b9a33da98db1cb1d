"""Takes each pair through its three steps: probe it, score its shards, and merge the parts."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .manifest import Row
from .messages import Reply, TaskError
from .settings import Settings
from .store import Outcome, Store, digest, stamp
from .summary import Progress, say

if TYPE_CHECKING:
    from .dispatch import Dispatcher

# Shards have priorities of 0 and below, in the order of their sources. Thus one source is finished
# and merged before the next, and few parts are on disk at once.
_PROBE_PRIORITY, _MERGE_PRIORITY = 1, 2


@dataclass(frozen=True)
class _Pair:
    row: Row
    name: str
    key: str  # a digest of everything that its scores depend on


async def run_all(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Runs coroutines side by side. The first failure cancels the rest, and is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in work:
                group.create_task(coroutine)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _messages_about(messages: list[str], pair: _Pair, ladder: list[_Pair]) -> list[str]:
    """Picks the messages of a ladder that name this pair's encode, or that name no encode."""
    paths = {path for one in ladder for path in (one.row.source_path, one.row.encode_path)}
    encodes, kept = {one.row.encode_path for one in ladder}, []
    for message in messages:
        rest, named = message, set()
        for path in sorted(paths, key=len, reverse=True):  # One path can contain another.
            named |= {path} & encodes if path in rest else set()
            rest = rest.replace(path, "")
        if not named or pair.row.encode_path in named:
            kept.append(message)
    return kept


class Catalogue:
    """A manifest's pairs and their outcomes.

    At first `outcomes` has only the pairs that need no scoring. It is complete after `score`.
    """

    def __init__(self, rows: dict[str, Row], settings: Settings, store: Store, quiet: bool) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.pending: list[_Pair] = []
        self.reused = 0
        self.wanted_parts: set[Path] = set()
        self.progress = Progress(len(rows), quiet)
        self._settings = settings
        self._store = store
        for name, row in rows.items():
            try:
                pair = _Pair(row, name, self._key(row))
            except TaskError as error:
                self._fail(_Pair(row, name, ""), error)
                continue
            if outcome := store.load(name, settings.report_key(pair.key)):
                self.reused += 1
                self._finish(pair, outcome)
            else:
                self.pending.append(pair)

    async def score(self, dispatcher: "Dispatcher") -> None:
        self._submit = dispatcher.submit
        by_source = defaultdict(list)
        for pair in self.pending:
            by_source[pair.row.source_path, pair.row.flags].append(pair)
        await run_all(self._score_source(pairs, -at) for at, pairs in enumerate(by_source.values()))

    def _key(self, row: Row) -> str:
        if row.problem:
            raise TaskError({"error": row.problem})
        try:
            inputs = stamp(row.source_path), stamp(row.encode_path)
        except OSError as error:
            raise TaskError({"error": f"{error.filename}: {error.strerror}"}) from error
        except ValueError as error:
            raise TaskError({"error": f"a path cannot name a file: {error}"}) from error
        return self._settings.score_key(row, inputs)

    def _finish(self, pair: _Pair, outcome: Outcome) -> None:
        self.outcomes[pair.name] = outcome
        self.progress.pairs_done += 1
        if outcome.status != "ok":
            row = pair.row
            say(f"{row.place} ({row.encode}) {outcome.status}: {outcome.messages[0]}")

    def _fail(self, pair: _Pair, error: Exception) -> None:
        self._store.discard(pair.name)
        self._finish(pair, Outcome("failed", [str(error)]))

    async def _score_source(self, pairs: list[_Pair], priority: int) -> None:
        probes: dict[str, Reply] = {}

        async def probe(pair: _Pair) -> None:
            try:
                parameters = self._settings.for_scoring([pair.row])
                probes[pair.name] = await self._submit(
                    "probe", *parameters, priority=_PROBE_PRIORITY
                )
            except TaskError as error:
                self._fail(pair, error)

        await run_all(map(probe, pairs))
        groups = defaultdict(list)
        for pair in sorted(pairs, key=lambda pair: pair.name):
            if found := probes.get(pair.name):
                groups[found["frames"], found["kind"] or pair.name].append(pair)
        size = self._settings.ladder
        await run_all(
            self._score_ladder(group[at : at + size], frames, priority)
            for (frames, _), group in groups.items()
            for at in range(0, len(group), size)
        )

    async def _score_ladder(self, ladder: list[_Pair], frames: int, priority: int) -> None:
        count = max(1, -(-frames // self._settings.shard_frames))
        folder = self._store.parts / digest([(pair.name, pair.key) for pair in ladder], count)
        folder.mkdir(exist_ok=True)
        try:
            try:
                merged = await self._score_and_merge(ladder, frames, count, folder, priority)
            except TaskError as error:
                if not error.seam_mismatch:
                    raise
                # Seeking can miscount frames in a damaged file. A single shard does not seek.
                merged = await self._score_and_merge(ladder, frames, 1, folder, priority)
        except TaskError as error:
            if len(ladder) == 1:
                self.wanted_parts.add(folder)
                self._fail(ladder[0], error)
            else:
                await run_all(self._score_ladder([pair], frames, priority) for pair in ladder)
            return
        self._publish(ladder, merged, folder)
        if self._settings.keep_parts:
            self.wanted_parts.add(folder)
        else:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _score_and_merge(
        self, ladder: list[_Pair], frames: int, count: int, folder: Path, priority: int
    ) -> Reply:
        progress, settings = self.progress, self._settings
        parts = [f"{index}-of-{count}.part" for index in range(count)]
        shares = [len(range(index, frames, count)) * len(ladder) for index in range(count)]
        unfinished = set(range(count))
        warned: dict[int, list[str]] = {}
        progress.frames += sum(shares)

        async def shard(index: int) -> None:
            rows = [pair.row for pair in ladder]
            parameters = settings.for_shard(rows, index, count, str(folder / parts[index]))
            reply = await self._submit("shard", *parameters, priority=priority, encodes=len(rows))
            unfinished.remove(index)
            warned[index] = reply["warnings"]
            progress.frames_done += shares[index]
            progress.frames_resumed += shares[index] * reply["resumed"]
            progress.parts_resumed += reply["resumed"]
            progress.parts_scored += not reply["resumed"]

        try:
            await run_all(map(shard, range(count)))
        finally:
            progress.frames -= sum(shares[index] for index in unfinished)
        merged = await self._submit(
            "merge", *settings.for_merge(parts), priority=_MERGE_PRIORITY, folder=str(folder)
        )
        # A merge cannot repeat the warnings that arise during scoring, such as that a GPU failed.
        of_shards = (warning for index in range(count) for warning in warned[index])
        merged["warnings"] = list(dict.fromkeys([*merged["warnings"], *of_shards]))
        return merged

    def _publish(self, ladder: list[_Pair], merged: Reply, folder: Path) -> None:
        for pair, encode in zip(ladder, merged["encodes"], strict=True):
            misses = encode["misses"]
            messages = misses + _messages_about(merged["warnings"], pair, ladder)
            outcome = Outcome("missed" if misses else "ok", messages, encode["values"])
            try:
                if self._key(pair.row) != pair.key:
                    raise TaskError({"error": "an input changed while it was being scored"})
                key = self._settings.report_key(pair.key)
                self._store.save(pair.name, key, folder / encode["report"], outcome)
            except (TaskError, OSError) as error:
                self._fail(pair, error)
            else:
                self._finish(pair, outcome)
