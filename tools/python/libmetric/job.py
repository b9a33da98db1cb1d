"""Runs the `metric` command's jobs in this process: whole runs, shards and merges."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from . import _native
from ._native import lib, text
from .device import Device
from .errors import MetricError, OptionError
from .scorer import read_maps
from .scores import QualityMap, Scores, stack_maps

_DONE, _BAD_USAGE, _CANNOT_START, _CANNOT_SCORE, _GATE_MISSED, _SEAM_MISMATCH = range(6)
_TICK_SECONDS = 0.5


class SeamError(MetricError):
    """The parts of a merge disagree on a frame, as seeks miscounted in a damaged stream."""


@dataclass(frozen=True)
class Encode:
    scores: Scores
    frames: int  # before subsampling
    width: int  # as it was coded
    height: int
    kilobits_per_second: float  # 0 if it is not compressed
    report: str


@dataclass(frozen=True)
class Result:
    encodes: list[Encode]
    model_keys: list[str]
    warnings: list[str]
    misses: list[str]
    resumed: bool


def _params(words: Sequence[str], **more: object) -> _native.JobParams:
    return _native.JobParams(arguments=_native.c_strings(words), argument_count=len(words), **more)


def probe(words: Sequence[str]) -> _native.JobProbe:
    found, message = _native.JobProbe(), _native.Message()
    if not lib.binding_job_probe(ctypes.byref(_params(words)), ctypes.byref(found), message):
        raise MetricError(text(message.value))
    return found


def check_usage(words: Sequence[str]) -> None:
    """Raises if the flags are wrong. The words must name inputs that do not exist."""
    try:
        run(words)
    except OptionError:
        raise
    except MetricError:
        pass


def run(
    words: Sequence[str],
    device: Device | None = None,
    *,
    maps: Sequence[str] = (),
    map_block: int = 0,
    progress: Callable[[int], None] | None = None,
) -> Result:
    """The job has a thread of its own, so that this one is free to take Ctrl-C."""
    drawn: list[list[dict[str, QualityMap]]] = []
    trouble: list[BaseException] = []

    def take_maps(_: int, scorer: int) -> bool:
        try:
            drawn.append([read_maps(scorer, encode) for encode in range(_native.MAX_ENCODES)])
            while drawn[-1] and not drawn[-1][-1]:
                drawn[-1].pop()
        except BaseException as error:
            trouble.append(error)
        return not trouble

    watch, opened = _native.Watch(), device._pointer if device else None
    params = _params(
        words,
        device=opened._as_parameter_ if opened else None,
        context=ctypes.addressof(watch),
        maps=_native.c_strings(maps),
        map_count=len(maps),
        map_block=_native.unsigned("map_block", map_block) if maps else 0,
        frame=_native.FrameFunction(take_maps) if maps else _native.FrameFunction(0),
    )
    result = _native.Pointer(lib.binding_job_free, (watch, opened))
    message, outcomes, ended = _native.Message(), [], threading.Event()

    def work() -> None:
        outcomes.append(lib.binding_job_run(ctypes.byref(params), result.out, message))
        ended.set()

    try:
        threading.Thread(target=work, name="libmetric job", daemon=True).start()
        while not ended.wait(_TICK_SECONDS):
            if progress:
                progress(watch.done)
    except BaseException:
        # A job that waits on a silent pipe is left to end by itself.
        watch.stop = True
        ended.wait(2 * _TICK_SECONDS)
        raise
    if trouble:
        raise trouble[0]
    if outcomes[0] not in (_DONE, _GATE_MISSED):
        kinds = {_BAD_USAGE: OptionError, _SEAM_MISMATCH: SeamError}
        raise kinds.get(outcomes[0], MetricError)(text(message.value))
    return _read(ctypes.cast(result._as_parameter_, ctypes.POINTER(_native.JobResult))[0], drawn)


def _read(result: _native.JobResult, drawn: list[list[dict[str, QualityMap]]]) -> Result:
    outputs = result.outputs[: result.output_count]
    keys = [text(output.name) for output in outputs]
    table = np.empty((result.rows, result.encodes, len(keys)))
    ctypes.memmove(table.ctypes.data, result.scores, table.nbytes)
    indices = result.first_frame + np.arange(result.rows, dtype=np.int64) * result.step
    names = [text(name) for name in result.aggregate_names[: result.aggregate_count]]
    encodes = []
    for encode in range(result.encodes):
        rows = int(np.searchsorted(indices, result.frames[encode]))
        aggregates = result.aggregates[encode * len(names) : (encode + 1) * len(names)]
        scores = Scores(
            dict(zip(keys, np.ascontiguousarray(table[:rows, encode].T), strict=True)),
            indices[:rows],
            dict(zip(names, aggregates, strict=True)),
            stack_maps([frame[encode] for frame in drawn[:rows]]),
        )
        coded, rate = result.formats[encode], result.kilobits_per_second[encode]
        report = os.fsdecode(result.reports[encode] or b"")
        encodes.append(
            Encode(scores, result.frames[encode], coded.width, coded.height, rate, report)
        )
    return Result(
        encodes,
        [text(output.name) for output in outputs if output.model >= 0],
        [text(item) for item in result.warnings.items[: result.warnings.count]],
        [text(item) for item in result.misses.items[: result.misses.count]],
        result.resumed,
    )
