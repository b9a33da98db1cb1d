"""Interleaved RGB and RGBA images in memory."""

import ctypes
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from .errors import FormatError


class RGB:
    """An sRGB image of shape (height, width, 3), or (height, width, 4) with straight alpha.

    It takes uint8 or uint16 samples, or a Pillow image of the mode RGB or RGBA. It is scored as a
    PNG of the same pixels would be, so the keywords for files apply to it.
    """

    def __init__(self, pixels: ArrayLike) -> None:
        # A memory-mapped array and a tensor have a `mode` too, with other meanings.
        mode = None if isinstance(pixels, np.ndarray) else getattr(pixels, "mode", None)
        if isinstance(mode, str) and mode not in ("RGB", "RGBA"):
            raise FormatError(f"the image has the mode {mode}; convert it to RGB or RGBA")
        array = np.asarray(pixels)
        if array.ndim != 3 or array.shape[2] not in (3, 4) or not array.size:
            raise FormatError(
                f"RGB needs the shape (height, width, 3 or 4), not {array.shape}; "
                "np.moveaxis(image, 0, -1) puts channels last"
            )
        if array.dtype.kind != "u" or array.itemsize > 2:
            raise FormatError(f"RGB needs uint8 or uint16 samples, not {array.dtype}")
        self.pixels = np.ascontiguousarray(array, array.dtype.newbyteorder("="))


def attach(params: _native.FilesParams, images: Sequence[tuple[str, RGB]]) -> None:
    """Makes each name stand for its image. The caller keeps the images alive."""
    pointers = []
    for name, image in images:
        native = _native.Image(name=name.encode(), pixels=image.pixels.ctypes.data)
        native.height, native.width, native.channels = image.pixels.shape
        native.depth = 8 * image.pixels.itemsize
        pointers.append(ctypes.pointer(native))
    params.images = (ctypes.POINTER(_native.Image) * len(pointers))(*pointers)
    params.image_count = len(pointers)
