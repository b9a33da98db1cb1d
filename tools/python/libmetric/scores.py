"""The results of scoring: per-frame scores, pooled scores and quality maps."""

import ctypes
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import call, lib


@dataclass(frozen=True)
class Pooled:
    min: float
    max: float
    mean: float
    harmonic_mean: float


def pool(scores: ArrayLike) -> Pooled:
    """Pools as libvmaf does. NumPy's mean adds in another order, so its last bits can differ."""
    values = np.asarray(scores, np.float64).ravel()
    pooled = _native.Pooled()
    call(lib.metric_pool_scores, values.ctypes.data, values.size, 1, ctypes.byref(pooled))
    return Pooled(pooled.min, pooled.max, pooled.mean, pooled.harmonic_mean)


@dataclass(frozen=True, eq=False)
class QualityMap:
    """A value for each square of `block` by `block` luma samples; edge blocks can be smaller."""

    values: NDArray[np.float32]  # (rows, columns) for a frame; (frames, rows, columns) for a clip
    block: int
    meaning: str
    higher_is_better: bool


def copy_map(drawn: _native.Map) -> QualityMap:
    values = np.empty((drawn.rows, drawn.columns), np.float32)
    ctypes.memmove(values.ctypes.data, drawn.values, values.nbytes)
    meaning = _native.text(drawn.meaning)
    return QualityMap(values, drawn.block, meaning, bool(drawn.higher_is_better))


def stack_maps(frames: list[dict[str, QualityMap]]) -> dict[str, QualityMap]:
    return {
        name: replace(first, values=np.stack([frame[name].values for frame in frames]))
        for name, first in (frames[0] if frames else {}).items()
    }


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame's results, with an entry for each encode."""

    index: int
    keys: tuple[str, ...]
    scores: NDArray[np.float64]  # (encodes, keys); NaN for an encode that has ended
    maps: list[dict[str, QualityMap]]

    def __getitem__(self, key: str) -> NDArray[np.float64]:
        if key not in self.keys:
            raise KeyError(key)
        return self.scores[:, self.keys.index(key)]


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Mapping[str, NDArray[np.float64]]):
    """One encode's scores: for each key of `metric`'s reports, a value for each scored frame."""

    columns: dict[str, NDArray[np.float64]]
    frames: NDArray[np.int64]  # the index in the clip of each scored frame
    aggregates: dict[str, float]  # values that cover the whole clip, such as apsnr_y
    maps: dict[str, QualityMap] = field(default_factory=dict)

    def pooled(self, key: str = "vmaf") -> Pooled:
        return pool(self[key])

    def __getitem__(self, key: str) -> NDArray[np.float64]:
        return self.columns[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __eq__(self, other: object) -> bool:
        """Whether the frames, keys and per-frame scores are the same."""
        return (
            isinstance(other, Scores)
            and self.keys() == other.keys()
            and np.array_equal(self.frames, other.frames)
            and all(np.array_equal(self[key], other[key], equal_nan=True) for key in self)
        )

    def __repr__(self) -> str:
        return f"<libmetric.Scores of {len(self.frames)} frames: {', '.join(self)}>"
