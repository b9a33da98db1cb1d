"""The child process in which a Dask worker scores. It keeps the worker's device open.

It reads requests from standard input and writes replies to standard output, as one line of JSON
each. While it works, it also writes lines with only a number: the count of frames done.
"""

import fcntl
import json
import os
import queue
import sys
import tempfile
import threading
from collections.abc import Callable
from itertools import count

from .. import files
from ..device import Device, DeviceInfo, list_devices, matches
from ..errors import MetricError, OptionError, SeamError
from .messages import DeviceChoice, Merged, Reply, Request

_IDLE_SECONDS = 600


def gpus_for(choice: DeviceChoice) -> list[DeviceInfo]:
    name = choice["name"]
    return [
        gpu
        for gpu in ([] if choice["backend"] == "cpu" else list_devices())
        if not gpu.missing and (matches(gpu, name) if name else not gpu.software)
    ]


def claim_slot() -> int:
    """Returns the lowest number that no other scoring process on this host holds.

    The number picks a GPU. It is held by a file lock, so it is free again when this process ends.
    """
    for slot in count():
        path = os.path.join(tempfile.gettempdir(), f"libmetric-{os.getuid()}-slot-{slot}")
        try:
            file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(file)
        except OSError:
            break
        else:
            return slot
    return os.getpid()


def _summary_values(encode: files.Encode) -> dict[str, float]:
    """The summary's cells: statistics of each model's scores, and the mean of every other key."""
    values: dict[str, float] = {"frames": encode.frames}
    values |= {"width": encode.width, "height": encode.height}
    if encode.kilobits_per_second:
        values["kbit_per_second"] = round(encode.kilobits_per_second, 1)
    for figures in sorted(encode.figures, key=lambda figures: not figures.is_model):
        for name in ("mean", "harmonic_mean", "p5", "p1", "min") if figures.is_model else ("mean",):
            column = figures.key if figures.is_aggregate else f"{figures.key}_{name}"
            values[column] = figures.statistics[name]
    return values


class RequestHandler:
    def __init__(self, choice: DeviceChoice) -> None:
        self.device: Device | None = None
        self._choice = choice
        self._slot = claim_slot()

    def _open(self) -> Device:
        choice = self._choice
        # The CPU takes over from a failed GPU only if the GPU was not opened by name. So a GPU is
        # named only where there are several to choose from.
        if len(gpus := gpus_for(choice)) > 1:
            return Device(
                "vulkan", name=gpus[self._slot % len(gpus)].uuid, threads=choice["threads"]
            )
        return Device(choice["backend"], name=choice["name"], threads=choice["threads"])

    def _work(self, request: Request, progress: Callable[[int], None]) -> Reply:
        # Only relative paths need the command's folder to exist on this host.
        os.chdir(request["folder"] if os.path.isdir(request["folder"]) else os.sep)
        parameters = files.Parameters(request["values"], request["flags"])
        if request["action"] == "probe":
            found = files.probe(parameters)
            return {"frames": found.frames, "kind": "" if found.rgb else str(found.format)}
        if request["action"] == "shard":
            self.device = self.device or self._open()
            result = files.run(parameters, self.device, progress=progress)
            return {"resumed": result.resumed, "warnings": result.warnings}
        result = files.run(parameters)
        encodes = [
            Merged(report=encode.report, values=_summary_values(encode), misses=encode.misses)
            for encode in result.encodes
        ]
        return {"encodes": encodes, "warnings": result.warnings}

    def answer(self, request: Request, progress: Callable[[int], None]) -> Reply:
        try:
            return self._work(request, progress)
        except SeamError as error:
            return {"error": str(error), "final": True, "seam_mismatch": True}
        except (MetricError, OSError) as error:
            if request["action"] == "shard":
                self.device = None  # The GPU may have failed, so the next shard opens it again.
            return {"error": str(error), "final": isinstance(error, OptionError)}


def main() -> None:
    # Whatever a driver or a plugin prints goes to the worker's log.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()

    def listen() -> None:
        try:
            for line in os.fdopen(os.dup(0), "rb"):
                requests.put(json.loads(line))
        finally:
            os._exit(0)  # The worker is gone, and Dask gives its task to another worker.

    def send(answer: int | Reply) -> None:
        print(json.dumps(answer), file=replies, flush=True)

    threading.Thread(target=listen, daemon=True).start()
    handler = RequestHandler(json.loads(sys.argv[1]))
    while True:
        try:
            send(handler.answer(requests.get(timeout=_IDLE_SECONDS), send))
        except queue.Empty:
            handler.device = None  # An idle process leaves the GPU to other programs.


if __name__ == "__main__":
    main()
