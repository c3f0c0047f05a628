"""Turns stored pictures into arrays of depth values."""

import logging
import struct
from typing import BinaryIO

import numpy as np

from handcloud.camera import MAX_SIDE
from handcloud.errors import InputError, reworded

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_SIZE = struct.Struct(">16xII")
_ADVICE = "save the camera's raw depth, as one channel of 16-bit integers or floats"
for _library in ("imagecodecs", "tifffile"):  # they log each odd tag; damage also raises
    logging.getLogger(_library).addHandler(logging.NullHandler())


def decode_png(name: object, file: BinaryIO) -> np.ndarray:
    """(height, width) stored values."""
    from imagecodecs import png_decode

    problem = f"{name} is damaged, or is not a PNG picture"
    with reworded(InputError, problem, RuntimeError, ValueError, struct.error):
        head = file.read(_PNG_SIZE.size)
        if not head.startswith(PNG_SIGNATURE):
            raise InputError(problem)
        check_size(name, _PNG_SIZE.unpack(head))
        return checked_depth(name, png_decode(head + file.read()))


def checked_depth(name: object, values: np.ndarray) -> np.ndarray:
    """`values` as (height, width) in this machine's byte order, if they can be depth."""
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim == 3 and values.shape[2] <= 4:
        raise InputError(f"{name} is a colour or colourised picture, not depth; {_ADVICE}")
    if values.dtype.itemsize == 1:
        raise InputError(f"{name} is an 8-bit picture, which cannot hold depth; {_ADVICE}")
    if values.ndim != 2 or values.dtype.kind not in "uif":
        raise InputError(f"{name} holds {values.dtype} of shape {values.shape}; {_ADVICE}")
    check_size(name, values.shape)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def check_size(name: object, sides: tuple[int, ...]) -> None:
    """Call it before decoding: a small file can claim a picture that fills the memory."""
    if max(sides) > MAX_SIDE:
        raise InputError(f"{name} has a side of {max(sides)} pixels; the limit is {MAX_SIDE}")
