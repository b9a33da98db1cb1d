"""The output folder: the reports, and what lets a later run go on where this one stopped."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import stat
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import combinations
from pathlib import Path

from .manifest import Row

_NAME_BYTES = 160


@dataclass(frozen=True)
class Outcome:
    status: str  # "ok", "missed" (the gate), "failed" or "pending"
    messages: list[str]
    values: dict[str, float] = field(default_factory=dict)


def digest(*items: object) -> str:
    return hashlib.sha256(json.dumps(items).encode()).hexdigest()[:32]


def stamp(path: str) -> tuple[str, int, int, int]:
    """Changes whenever the file does. Copying tools restore the second time, but not the third."""
    facts = os.stat(path)
    if not stat.S_ISREG(facts.st_mode):
        raise OSError(0, "not a regular file", path)
    return path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def stamp_named_files(words: Iterable[str]) -> list[object]:
    """Of every file that flags could mean, such as the model in "path=my.json:name=mine"."""
    pieces = set()
    for word in words:
        cuts = [-1, *(found.start() for found in re.finditer("[=:]", word)), len(word)]
        pieces |= {word[start + 1 : end] for start, end in combinations(cuts, 2)}
    return [stamp(os.path.abspath(piece)) for piece in sorted(pieces) if os.path.isfile(piece)]


def _plain_name(row: Row) -> str:
    encode = Path(row.encode)
    wanted = unicodedata.normalize("NFC", row.name or f"{encode.parent.name}/{encode.stem}")
    safe = re.sub(r"[^\w.+-]+", "_", wanted).strip("_.+-")
    return safe.encode()[:_NAME_BYTES].decode(errors="ignore") or "report"


def report_names(rows: list[Row]) -> list[str]:
    """File names that differ, even where case is ignored, unless the rows ask for the same."""
    wishes = [
        (_plain_name(row), row.source_path, row.encode_path, row.flags, row.problem and row.place)
        for row in rows
    ]
    uses = Counter(wish[0].casefold() for wish in set(wishes))
    # No plain name has a "~" in it.
    return [
        wish[0] if uses[wish[0].casefold()] == 1 else f"{wish[0]}~{digest(wish)[:16]}"
        for wish in wishes
    ]


def write_whole(path: Path, text: str) -> None:
    unfinished = path.with_name(f".{path.name}.new")
    unfinished.write_text(text, "utf-8", "backslashreplace", newline="")
    unfinished.replace(path)


class Store:
    """Only the command writes reports and records; workers write under `parts` and `running`."""

    def __init__(self, folder: Path, extension: str) -> None:
        self.folder = folder.absolute()
        self.summary = self.folder / "summary.csv"
        self.reports = self.folder / "reports"
        self.state = self.folder / ".metric-cluster"
        self.parts = self.state / "parts"
        self.running = self.state / "running"
        self._records = self.state / "done"
        self._extension = extension

    def __enter__(self) -> "Store":
        for folder in self.reports, self.parts, self.running, self._records:
            folder.mkdir(parents=True, exist_ok=True)
        self._lock = (self.state / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise OSError(0, "another run is writing here", str(self.folder)) from None
        except OSError:
            pass  # Some network file systems have no locks.
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def report(self, name: str) -> Path:
        return self.reports / f"{name}.{self._extension}"

    def _record(self, name: str) -> Path:
        return self._records / f"{name}.{self._extension}.json"

    def _seal(self, name: str, key: str) -> str:
        return digest(key, stamp(str(self.report(name)))[1:3])

    def recall(self, name: str, key: str) -> Outcome | None:
        """The earlier outcome, if its inputs and options were the same and its report is intact."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            record = json.loads(self._record(name).read_bytes())
            if record["seal"] == self._seal(name, key):
                return Outcome(**record["outcome"])
        return None

    def keep(self, name: str, key: str, report: Path, outcome: Outcome) -> None:
        shutil.move(report, self.report(name))
        record = {"seal": self._seal(name, key), "outcome": asdict(outcome)}
        write_whole(self._record(name), json.dumps(record))

    def discard(self, name: str) -> None:
        """Removes an earlier run's report, which would pass for that of the present inputs."""
        if self._record(name).exists():
            self.report(name).unlink(missing_ok=True)
            self._record(name).unlink()

    def sweep(self, wanted: set[Path]) -> None:
        """Removes the parts that no later run could use."""
        for folder in set(self.parts.iterdir()) - wanted:
            shutil.rmtree(folder, ignore_errors=True)
        for marker in self.running.iterdir():
            marker.unlink(missing_ok=True)
