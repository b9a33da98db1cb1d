"""The process that holds a worker's device. It reads requests and writes replies, one a line;
a bare number in between is the count of frames done."""

import fcntl
import json
import os
import queue
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import asdict
from itertools import count

import numpy as np

from .. import job
from ..device import Device, DeviceInfo, list_devices
from ..errors import MetricError, OptionError
from .messages import DeviceChoice, Merged, Reply, Request

_IDLE_SECONDS = 600


def gpus_for(choice: DeviceChoice) -> list[DeviceInfo]:
    wanted = (choice["name"] or "").lower()
    return [
        gpu
        for gpu in ([] if choice["backend"] == "cpu" else list_devices())
        if not gpu.missing
        and (wanted or not gpu.software)
        and (wanted in gpu.name.lower() or (len(wanted) >= 8 and gpu.uuid.startswith(wanted)))
    ]


def claim_seat() -> int:
    """The lowest number that no other engine on this host has. It is free again when we end."""
    for seat in count():
        path = os.path.join(tempfile.gettempdir(), f"libmetric-{os.getuid()}-seat-{seat}")
        try:
            file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(file)
        except OSError:
            break
        else:
            return seat
    return os.getpid()


def _values(encode: job.Encode, model_keys: list[str]) -> dict[str, float]:
    """The summary's cells: a digest of each model's scores, and the mean of all else."""
    values: dict[str, float] = {"frames": encode.frames}
    values |= {"width": encode.width, "height": encode.height}
    if encode.kilobits_per_second:
        values["kbit_per_second"] = round(encode.kilobits_per_second, 1)
    scores = encode.scores
    for key in model_keys:
        pooled = asdict(scores.pooled(key))
        pooled["p5"], pooled["p1"] = map(float, np.percentile(scores[key], (5, 1)))
        values |= {f"{key}_{s}": pooled[s] for s in ("mean", "harmonic_mean", "p5", "p1", "min")}
    values |= {f"{key}_mean": scores.pooled(key).mean for key in scores if key not in model_keys}
    return values | scores.aggregates


class Engine:
    def __init__(self, choice: DeviceChoice) -> None:
        self.device: Device | None = None
        self._choice = choice
        self._seat = claim_seat()

    def _open(self) -> Device:
        choice = self._choice
        # The CPU never takes over from a GPU that is named, so a lone one is not.
        if len(gpus := gpus_for(choice)) > 1:
            return Device(
                "vulkan", name=gpus[self._seat % len(gpus)].uuid, threads=choice["threads"]
            )
        return Device(choice["backend"], name=choice["name"], threads=choice["threads"])

    def _work(self, request: Request, progress: Callable[[int], None]) -> Reply:
        # Only relative paths need the command's folder to exist on this host.
        os.chdir(request["folder"] if os.path.isdir(request["folder"]) else os.sep)
        if request["action"] == "probe":
            found = job.probe(request["words"])
            kind = "" if found.rgb else bytes(found.format).hex()
            return {"frames": found.frames, "kind": kind}
        if request["action"] == "shard":
            self.device = self.device or self._open()
            result = job.run(request["words"], self.device, progress=progress)
            return {"resumed": result.resumed, "warnings": result.warnings}
        result = job.run(request["words"])
        encodes = [
            Merged(report=encode.report, values=_values(encode, result.model_keys))
            for encode in result.encodes
        ]
        return {"encodes": encodes, "warnings": result.warnings, "misses": result.misses}

    def answer(self, request: Request, progress: Callable[[int], None]) -> Reply:
        try:
            return self._work(request, progress)
        except job.SeamError as error:
            return {"error": str(error), "final": True, "seam_mismatch": True}
        except (MetricError, OSError) as error:
            if request["action"] == "shard":
                self.device = None  # It may be lost.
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
            os._exit(0)  # The worker is gone, and Dask gives its task to another.

    def send(answer: int | Reply) -> None:
        print(json.dumps(answer), file=replies, flush=True)

    threading.Thread(target=listen, daemon=True).start()
    engine = Engine(json.loads(sys.argv[1]))
    while True:
        try:
            send(engine.answer(requests.get(timeout=_IDLE_SECONDS), send))
        except queue.Empty:
            engine.device = None  # The cluster may have other uses for its GPUs.


if __name__ == "__main__":
    main()
