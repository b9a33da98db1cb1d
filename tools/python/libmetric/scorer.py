"""Scoring frame by frame."""

import ctypes
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from . import _native, pictures, requests
from ._native import call, lib, text, unsigned
from .device import Device
from .errors import FormatError, OptionError
from .pictures import Format, Picture, Plane
from .scores import Frame, QualityMap, copy_map


@dataclass
class _SentFrame:
    """The planes of one frame, which must stay alive until the library releases them."""

    planes: list[Plane]
    middle_rows: dict[tuple[int, int], bytes]  # each plane's middle row, by address and stride
    held: ctypes.c_uint32  # the number of the frame's pictures that the library still holds


def _output_keys(scorer: object) -> tuple[str, ...]:
    outputs = range(lib.metric_scorer_output_count(scorer))
    return tuple(text(lib.metric_scorer_output(scorer, o).contents.name) for o in outputs)


def _read_maps(scorer: object, encode: int) -> dict[str, QualityMap]:
    found: dict[str, QualityMap] = {}
    for index in count():
        if not (drawn := lib.metric_scorer_map(scorer, encode, index)):
            break
        found[text(drawn[0].name)] = copy_map(drawn[0])
    return found


class Scorer(_native.Resource):
    """Scores one clip against one or more encodes: send pictures, receive frames, then flush.

    Arrays are read in place, also for a few frames after `send` returns, so pass `copy=True` if you
    refill one buffer for each frame. `check_samples` refuses samples that exceed the bit depth.
    `verify` measures every n-th frame on the CPU too, and raises DeviceError if the GPU differs.
    """

    def __init__(
        self,
        format: Format,
        *,
        encodes: int = 1,
        device: Device | None = None,
        models: requests.Models = requests.DEFAULT_MODEL,
        features: requests.Names = (),
        plugins: requests.Plugins = (),
        maps: requests.Names = (),
        map_block: int = 16,
        subsample: int = 1,
        verify: int = 0,
        copy: bool = False,
        check_samples: bool = True,
    ) -> None:
        self.format = format
        self.encodes = max(encodes, 1)
        self._copy = copy
        self._check_samples = check_samples and 8 < format.depth < 16
        self._lock = threading.Lock()
        self._sent: deque[_SentFrame] = deque()
        self._warnings = _native.WarningQueue()
        self._format = pictures.native_format(format)
        loaded = [model._pointer for model in requests.load_models(models)]
        extensions = [plugin._pointer for plugin in requests.load_plugins(plugins)]
        features, maps = requests.name_list(features), requests.name_list(maps)
        params = _native.ScorerParams(
            format=self._format,
            models=_native.c_pointers(loaded),
            model_count=len(loaded),
            features=_native.c_strings(features),
            feature_count=len(features),
            plugins=_native.c_pointers(extensions),
            plugin_count=len(extensions),
            maps=_native.c_strings(maps),
            map_count=len(maps),
            map_block=unsigned("map_block", map_block),
            warn=_native.QUEUE_WARNING,
            warn_context=self._warnings._as_parameter_,
            encodes=unsigned("encodes", encodes),
            subsample=unsigned("subsample", subsample),
            verify=unsigned("verify", verify),
        )
        opened = (device or Device())._pointer
        self._owned = _native.Pointer(
            lib.metric_scorer_destroy, (self._sent, self._warnings, opened)
        )
        call(lib.metric_scorer_create, opened, ctypes.byref(params), self._owned.out)
        self.keys = _output_keys(self._owned)
        self._has_maps = bool(maps)
        self._planes: int = lib.metric_scorer_planes(self._owned)
        _native.warn(self._warnings.take())

    @property
    def context(self) -> tuple[int, int]:
        """How many frames before and after its own a frame's scores depend on."""
        before, after = ctypes.c_uint32(), ctypes.c_uint32()
        lib.metric_scorer_context(self._pointer, ctypes.byref(before), ctypes.byref(after))
        return before.value, after.value

    def send(self, reference: Picture, *encodes: Picture | None, context: bool = False) -> None:
        """Queues a frame. None ends that encode while the others go on.

        With `context` the frame is only a neighbour of the range to score, and gets no scores.
        """
        if len(encodes) != self.encodes and (encodes or not context):
            raise OptionError(f"the scorer is for {self.encodes} encodes, not {len(encodes)}")
        table = (ctypes.c_ssize_t * (6 * (1 + len(encodes))))()  # 3 metric_plane per picture
        sent = _SentFrame([], {}, ctypes.c_uint32())
        for position, picture in enumerate((reference, *encodes)):
            for index, plane in () if picture is None else self._prepare(picture):
                place = plane.ctypes.data, max(plane.strides[0], plane[0].nbytes, key=abs)
                table[6 * position + 2 * index], table[6 * position + 2 * index + 1] = place
                sent.planes.append(plane)
                sent.middle_rows[place] = plane[len(plane) // 2].tobytes()
        with self._lock:
            scorer, shape = self._pointer, ctypes.byref(self._format)
            self._check_unchanged(sent)
            self._sent.append(sent)
            held = ctypes.byref(sent.held)
            call(lib.binding_send, scorer, shape, table, 1 + len(encodes), context, held)
            self._drop_released()
        _native.warn(self._warnings.take())

    def receive(self, wait: bool = False) -> Iterator[Frame]:
        """Yields the frames that are ready, in order.

        With `wait`, it also waits for every frame that can be finished without another picture.
        """
        while frame := self._next_frame(wait):
            yield frame
        _native.warn(self._warnings.take())

    def flush(self) -> None:
        """Ends the clip and waits, after which every frame can be received."""
        with self._lock:
            call(lib.metric_scorer_flush, self._pointer)
            self._drop_released()
        _native.warn(self._warnings.take())

    def restart(self, index: int = 0) -> None:
        """Starts another clip or range, whose next picture has this index in its clip."""
        with self._lock:
            call(lib.metric_scorer_restart, self._pointer, unsigned("index", index, 64))
            self._drop_released()

    def aggregates(self, encode: int = 0) -> dict[str, float]:
        """After the flush: the values that cover the whole clip, such as apsnr_y."""
        with self._lock:
            value, found = ctypes.c_double(), dict[str, float]()
            where = self._pointer, unsigned("encode", encode)
            while name := lib.metric_scorer_aggregate(*where, len(found), ctypes.byref(value)):
                found[text(name)] = value.value
            return found

    def close(self) -> None:
        with self._lock:
            super().close()
            self._sent = deque()

    def __deepcopy__(self, _: object) -> Self:
        raise OptionError("a Scorer cannot be copied; make a new one")

    def _prepare(self, picture: Picture) -> Iterator[tuple[int, Plane]]:
        """The planes that some feature reads, with their indices."""
        planes = pictures.planes_of(picture)
        pictures.check_planes(planes, self.format)
        for index, plane in enumerate(planes):
            if not self._planes >> index & 1:
                continue
            if self._check_samples and int(peak := plane.max()) >> self.format.depth:
                raise FormatError(f"a sample of {peak} does not fit in {self.format.depth} bits")
            yield index, pictures.readable(plane, self._copy)

    def _check_unchanged(self, new: _SentFrame) -> None:
        """Refuses a buffer that was refilled while the library still held its last frame."""
        for sent in self._sent:
            for place in sent.middle_rows.keys() & new.middle_rows.keys():
                if sent.held.value and sent.middle_rows[place] != new.middle_rows[place]:
                    raise FormatError(
                        "an array was overwritten while it was being scored; "
                        "use a new one for each frame, or pass copy=True"
                    )

    def _drop_released(self) -> None:
        while self._sent and not self._sent[0].held.value:
            self._sent.popleft()

    def _next_frame(self, wait: bool) -> Frame | None:
        frame = ctypes.POINTER(_native.Frame)()
        with self._lock:
            scorer = self._pointer
            if call(lib.metric_scorer_receive, scorer, wait, ctypes.byref(frame)) != _native.OK:
                return None
            scores = np.empty((self.encodes, len(self.keys)))
            ctypes.memmove(scores.ctypes.data, frame[0].scores, scores.nbytes)
            maps = [
                _read_maps(scorer, encode) if self._has_maps else {}
                for encode in range(self.encodes)
            ]
            return Frame(frame[0].index, self.keys, scores, maps)
