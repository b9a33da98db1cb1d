"""What runs in a Dask worker.

Decoders, drivers and plugins run in a process of the worker's, the engine, which keeps the device
open. If a file crashes it, that one task fails, and the worker lives on.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import distributed

from .. import __version__
from .messages import DeviceChoice, Reply, Request


class _Engine:
    def __init__(self, choice: DeviceChoice) -> None:
        self.choice = choice
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.engine", json.dumps(choice)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # It ends with its input, and not by a terminal's Ctrl-C.
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")

    def ask(self, request: Request, progress: Callable[[int], None]) -> Reply:
        assert self.process.stdin
        limit = request["timeout"]
        deadline = time.monotonic() + limit
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
        try:
            while True:
                left = max(deadline - time.monotonic(), 0) if limit else None
                if not (line := self._lines.get(timeout=left)).endswith(b"\n"):
                    break
                answer: int | Reply = json.loads(line)
                if not isinstance(answer, int):
                    return answer
                progress(answer)
        except queue.Empty:
            self.stop()
            return {"error": f"a task took more than {limit:g} seconds"}
        code = self.process.wait()
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return {"error": f"the scoring process died ({cause})"}

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        # A process that is stuck in the kernel, on a dead mount, cannot be waited for.
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        self.process.returncode = -signal.SIGKILL


_turn = threading.Lock()
_engine: _Engine | None = None


def _engine_for(choice: DeviceChoice) -> _Engine:
    global _engine
    if _engine and (_engine.choice != choice or _engine.process.poll() is not None):
        _engine.stop()
        _engine = None
    _engine = _engine or _Engine(choice)
    return _engine


def check(version: str, state: str) -> str:
    """Why this worker cannot take part, or ""."""
    if version != __version__:
        return f"it has libmetric {__version__}, not {version}"
    if not os.access(state, os.W_OK):
        return f"it cannot write to {state}; all hosts must see the output folder at one path"
    return ""


def perform(request: Request) -> Reply:
    """The one Dask task."""
    worker = distributed.get_worker()
    marker = Path(request["marker"])

    def progress(frames: int) -> None:
        worker.log_event(request["topic"], [marker.name, frames])

    with _turn:
        reply: Reply
        try:
            # Dask blames a worker's death on all the tasks in its queue. A marker that is left
            # behind tells which one was running, and how often that has happened.
            with marker.open("ab") as file:
                deaths = file.tell()
                file.write(b".")
            if problem := check(request["version"], str(marker.parent)):
                reply = {"error": f"the worker {worker.address} cannot take part: {problem}"}
            elif deaths > request["retries"]:
                reply = {"error": f"{deaths} worker(s) died while working on it", "final": True}
            else:
                reply = _engine_for(request["device"]).ask(request, progress)
            marker.unlink(missing_ok=True)
        except OSError as error:
            reply = {"error": f"on the worker {worker.address}: {error}"}
    reply["worker"] = worker.address
    return reply
