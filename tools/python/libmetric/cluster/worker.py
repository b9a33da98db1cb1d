"""What runs in a Dask worker.

Decoders, drivers and plugins run in a child process; see scoring_process.py. If a file crashes that
process, one task fails, and the worker goes on.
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


class _ScoringProcess:
    def __init__(self, choice: DeviceChoice) -> None:
        self.choice = choice
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.scoring_process", json.dumps(choice)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # Ctrl-C must not reach it; it ends when its input closes.
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")

    def send(self, request: Request, progress: Callable[[int], None]) -> Reply:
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


_process_lock = threading.Lock()
_current: _ScoringProcess | None = None


def _process_for(choice: DeviceChoice) -> _ScoringProcess:
    global _current
    if _current and (_current.choice != choice or _current.process.poll() is not None):
        _current.stop()
        _current = None
    _current = _current or _ScoringProcess(choice)
    return _current


def check(version: str, state: str) -> str:
    """Returns the reason why this worker cannot take part, or "" if it can."""
    if version != __version__:
        return f"it has libmetric {__version__}, not {version}"
    if not os.access(state, os.W_OK):
        return f"it cannot write to {state}; all hosts must see the output folder at one path"
    return ""


def perform(request: Request) -> Reply:
    """The function of every Dask task: has the scoring process carry out one request."""
    worker = distributed.get_worker()
    marker = Path(request["marker"])

    def progress(frames: int) -> None:
        worker.log_event(request["topic"], [marker.name, frames])

    with _process_lock:
        reply: Reply
        try:
            # Dask blames a worker's death on all the tasks in its queue. So each attempt adds
            # a byte to the task's marker file, and removes the file when it ends. The bytes that
            # are already there count the workers that died while running this task.
            with marker.open("ab") as file:
                deaths = file.tell()
                file.write(b".")
            if problem := check(request["version"], str(marker.parent)):
                reply = {"error": f"the worker {worker.address} cannot take part: {problem}"}
            elif deaths > request["retries"]:
                reply = {"error": f"{deaths} worker(s) died while working on it", "final": True}
            else:
                reply = _process_for(request["device"]).send(request, progress)
            marker.unlink(missing_ok=True)
        except OSError as error:
            reply = {"error": f"on the worker {worker.address}: {error}"}
    reply["worker"] = worker.address
    return reply
