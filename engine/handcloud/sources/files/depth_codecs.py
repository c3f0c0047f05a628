"""The lossless depth codecs of ROS and OpenNI. Damaged data raises IndexError."""

import numpy as np
from numba import njit

checked_jit = njit(cache=True, nogil=True, boundscheck=True)


@checked_jit
def _rvl_number(words: np.ndarray, place: int) -> tuple[int, int]:
    """The number that starts at nibble `place`, and the place after it."""
    number = 0
    for shift in range(0, 33, 3):
        nibble = (words[place // 8] >> (28 - 4 * (place % 8))) & 15
        place += 1
        number |= (nibble & 7) << shift
        if nibble < 8:
            return number, place
    raise IndexError("a number has no end")


@checked_jit
def unpack_rvl(words: np.ndarray, count: int) -> np.ndarray:
    """(count,) uint16 from RVL: runs of zeros alternate with runs of zigzag differences."""
    pixels = np.zeros(count, np.uint16)
    words = words.astype(np.int64)
    filled = place = value = 0
    while filled < count:
        zeros, place = _rvl_number(words, place)
        others, place = _rvl_number(words, place)
        filled += zeros
        for _ in range(others):
            zigzag, place = _rvl_number(words, place)
            value += (zigzag >> 1) ^ -(zigzag & 1)
            pixels[filled] = value
            filled += 1
    return pixels


@checked_jit
def unpack_16z(code: np.ndarray, count: int) -> np.ndarray:
    """(count,) uint16 from the bytes of OpenNI's 16z: mostly two small differences a byte."""
    pixels = np.empty(count, np.uint16)
    code = code.astype(np.int64)
    value = code[0] + 256 * code[1]
    pixels[0] = value
    filled, place = 1, 2
    while filled < count:
        high, low = divmod(code[place], 16)
        place += 1
        if high == 14:  # `low` pairs of unchanged pixels
            pixels[filled : filled + 2 * low] = value
            filled += 2 * low
            continue
        for nibble in (high, low):
            if nibble <= 12:  # 13 is padding
                value -= nibble - 6
                pixels[filled] = value
                filled += 1
        if low == 15:  # a larger difference in one more byte, or the value itself in two
            escape = code[place]
            value = value - (escape - 192) if escape >= 128 else 256 * escape + code[place + 1]
            place += 1 if escape >= 128 else 2
            pixels[filled] = value
            filled += 1
    return pixels
