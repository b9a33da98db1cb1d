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
from contextlib import suppress
from dataclasses import asdict, dataclass, field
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
    """Returns values that change whenever the file does.

    Copying tools can restore the modification time, so the status-change time is included.
    """
    facts = os.stat(path)
    if not stat.S_ISREG(facts.st_mode):
        raise OSError(0, "not a regular file", path)
    return path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _plain_name(row: Row) -> str:
    encode = Path(row.encode)
    wanted = unicodedata.normalize("NFC", row.name or f"{encode.parent.name}/{encode.stem}")
    safe = re.sub(r"[^\w.+-]+", "_", wanted).strip("_.+-")
    return safe.encode()[:_NAME_BYTES].decode(errors="ignore") or "report"


def report_names(rows: list[Row]) -> list[str]:
    """A file name for each row. Only equal rows share one, even where case is ignored."""
    identities = [
        (_plain_name(row), row.source_path, row.encode_path, row.flags, row.problem and row.place)
        for row in rows
    ]
    uses = Counter(identity[0].casefold() for identity in set(identities))
    # No plain name has a "~" in it.
    return [
        name if uses[name.casefold()] == 1 else f"{name}~{digest((name, *rest))[:16]}"
        for name, *rest in identities
    ]


def write_atomically(path: Path, text: str) -> None:
    unfinished = path.with_name(f".{path.name}.new")
    unfinished.write_text(text, "utf-8", "backslashreplace", newline="")
    unfinished.replace(path)


class Store:
    """The files in the output folder.

    Only the command writes reports and records; workers write under `parts` and `running`.
    """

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

    def _checksum(self, name: str, key: str) -> str:
        return digest(key, stamp(str(self.report(name)))[1:3])

    def load(self, name: str, key: str) -> Outcome | None:
        """The earlier outcome, if its inputs and options were the same and its report is intact."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            record = json.loads(self._record(name).read_bytes())
            if record["seal"] == self._checksum(name, key):
                return Outcome(**record["outcome"])
        return None

    def save(self, name: str, key: str, report: Path, outcome: Outcome) -> None:
        shutil.move(report, self.report(name))
        record = {"seal": self._checksum(name, key), "outcome": asdict(outcome)}
        write_atomically(self._record(name), json.dumps(record))

    def discard(self, name: str) -> None:
        """Removes an earlier run's report, which could be mistaken for that of today's inputs."""
        if self._record(name).exists():
            self.report(name).unlink(missing_ok=True)
            self._record(name).unlink()

    def remove_unused(self, wanted: set[Path]) -> None:
        """Removes the parts that no later run could use."""
        for folder in set(self.parts.iterdir()) - wanted:
            shutil.rmtree(folder, ignore_errors=True)
        for marker in self.running.iterdir():
            marker.unlink(missing_ok=True)
