"""NumPy arrays as the library's pictures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from .errors import FormatError

Plane: TypeAlias = NDArray[Any]
# A picture is one luma plane of (rows, columns), or the three planes Y, Cb and Cr.
Picture: TypeAlias = Plane | Sequence[Plane]
# A clip is an array with frames along its first axis, a tuple of three such arrays for Y, Cb and
# Cr, or any iterable of pictures.
Clip: TypeAlias = Plane | tuple[Plane, Plane, Plane] | Iterable[Picture]

Layout = Literal["420", "422", "444", "400"]
LAYOUTS: tuple[Layout, ...] = ("420", "422", "444", "400")
_CHROMA_STEPS: dict[Layout, tuple[int, int]] = {"444": (1, 1), "422": (1, 2), "420": (2, 2)}


@dataclass(frozen=True)
class Format:
    width: int
    height: int
    depth: int = 8
    layout: Layout = "420"

    def __post_init__(self) -> None:
        if self.layout not in LAYOUTS:
            raise FormatError(f"the layout is one of {LAYOUTS}, not {self.layout!r}")

    @classmethod
    def of(cls, picture: Picture, depth: int | None = None) -> Self:
        """A picture's format. 16-bit arrays need `depth`, as their samples cannot tell it."""
        luma, *chroma = planes_of(picture)
        if depth is None and luma.itemsize > 1:
            raise FormatError("uint16 samples need their bit depth, such as depth=10")
        height, width = luma.shape
        fitting = (name for name in _CHROMA_STEPS if _fits(chroma[0], luma.shape, name))
        layout = next(fitting, None) if chroma else "400"
        if layout is None:
            raise FormatError(
                f"chroma of {_size(chroma[0])} is not 4:2:0, 4:2:2 or 4:4:4 of {_size(luma)}; "
                "half of an odd size is rounded up"
            )
        return cls(width, height, 8 if depth is None else depth, layout)


def native_format(format: Format) -> _native.Format:
    sizes = (_native.unsigned(name, getattr(format, name)) for name in ("width", "height", "depth"))
    return _native.Format(*sizes, LAYOUTS.index(format.layout))


def as_array(clip: Any) -> Any:
    """Views a memoryview as an array, since Python cannot iterate one of several dimensions."""
    return np.asarray(clip) if isinstance(clip, memoryview) else clip


def _size(plane: Plane) -> str:
    return f"{plane.shape[1]}x{plane.shape[0]}"


def _fits(chroma: Plane, luma_shape: tuple[int, ...], layout: Layout) -> bool:
    steps = _CHROMA_STEPS[layout]
    return chroma.shape == (-(-luma_shape[0] // steps[0]), -(-luma_shape[1] // steps[1]))


def planes_of(picture: Picture) -> list[Plane]:
    if isinstance(as_array(picture), Sequence):
        planes = [np.asarray(plane) for plane in picture]
    else:
        array = np.asarray(picture)
        planes = list(array) if array.ndim == 3 and len(array) == 3 else [array]
    if len(planes) not in (1, 3) or any(plane.ndim != 2 for plane in planes):
        shapes = ", ".join(str(plane.shape) for plane in planes[:4])
        raise FormatError(
            f"a picture is an array of (rows, columns), or three for Y, Cb and Cr, not [{shapes}]"
        )
    for plane in planes:
        if plane.dtype.kind != "u" or plane.itemsize > 2:
            raise FormatError(f"samples must be uint8 or uint16, not {plane.dtype}")
    return planes


def check_planes(planes: list[Plane], format: Format) -> None:
    """Refuses planes of another size or type, which would make the library read out of bounds."""
    luma, *chroma = planes
    if luma.shape != (format.height, format.width):
        raise FormatError(
            f"a picture is {_size(luma)}, but the scorer is for {format.width}x{format.height}"
        )
    for plane in chroma if format.layout != "400" else ():
        if not _fits(plane, luma.shape, format.layout):
            raise FormatError(
                f"chroma of {_size(plane)} does not suit {_size(luma)} in layout {format.layout}"
            )
    expected = 1 if format.depth == 8 else 2
    for plane in planes:
        if plane.itemsize != expected:
            raise FormatError(
                f"{format.depth}-bit samples must be uint{8 * expected}, not {plane.dtype}"
            )


def readable(plane: Plane, copy: bool) -> Plane:
    """Returns the plane if the library can read it in place, and otherwise a copy."""
    row_step, sample_step = plane.strides
    if (
        not copy
        and sample_step == plane.itemsize
        and abs(row_step) >= plane.shape[1] * sample_step
        and plane.dtype.isnative
        and plane.flags.aligned
    ):
        return plane
    return np.array(plane, plane.dtype.newbyteorder("="), order="C")


def pictures_of(clip: Clip) -> Iterator[Picture]:
    clip = as_array(clip)
    if isinstance(clip, tuple) and len(clip) == 3 and not isinstance(as_array(clip[0]), Sequence):
        planes = [np.asarray(plane) for plane in clip]
        if planes[0].ndim == 2:
            return iter([planes])
        if len({plane.shape[:1] for plane in planes}) > 1:
            raise FormatError("the three planes of a clip have different numbers of frames")
        return zip(*planes, strict=True)
    if isinstance(clip, np.ndarray):
        if clip.ndim > 2 and clip.shape[-1] in (3, 4) and clip.shape[-2] > 4:
            raise FormatError(
                f"an array of shape {clip.shape} looks like interleaved colour; "
                "pass luma as (frames, rows, columns), or a tuple of Y, Cb and Cr"
            )
        return iter(clip if clip.ndim > 2 else [clip])
    return iter(clip)
