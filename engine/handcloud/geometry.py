"""Small rotations and frames. A frame's columns are its axes."""

import math

import numpy as np

from handcloud.jit import brief_kernel

X, Y, Z = 0, 1, 2


@brief_kernel
def turn(frame: np.ndarray, axis: int, angle: float) -> None:
    """Rotate a (3, 3) frame in place about one of its own axes, by radians."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = math.cos(angle), math.sin(angle)
    for row in range(3):
        a, b = frame[row, first], frame[row, second]
        frame[row, first] = cos * a + sin * b
        frame[row, second] = cos * b - sin * a


def turned(frame: np.ndarray, *steps: tuple[int, float]) -> np.ndarray:
    """A copy of a (3, 3) frame after (axis, radians) turns about its own axes."""
    result = np.array(frame, order="C")
    for axis, angle in steps:
        turn(result, axis, float(angle))
    return result


def unit(vector: np.ndarray) -> np.ndarray:
    """A (3,) vector scaled to length 1."""
    return vector / (math.hypot(*vector.tolist()) + 1e-12)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cross product of two (3,) vectors, many times faster than `np.cross`."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def frame_along(axis: int, direction: np.ndarray, next_hint: np.ndarray) -> np.ndarray:
    """The (3, 3) frame with `axis` along `direction` and its next axis nearest `next_hint`."""
    frame = np.empty((3, 3))
    frame[:, axis], frame[:, (axis + 1) % 3] = direction, next_hint
    square_up(frame, axis)
    return frame


@brief_kernel
def square_up(frame: np.ndarray, axis: int) -> None:
    """Makes a (3, 3) frame a rotation in place, from its `axis` and a hint of the next one."""
    for row in range(3):
        frame[row, (axis + 1) % 3] += 1e-9 * (row + 1)  # or a hint along the axis gives none
    for step in range(3):  # the axis, the one before it, and then the hinted one
        column, squares = (axis + 3 - step) % 3, 0.0
        a, b = (column + 1) % 3, (column + 2) % 3
        for row in range(3):
            if step:
                i, j = (row + 1) % 3, (row + 2) % 3
                frame[row, column] = frame[i, a] * frame[j, b] - frame[j, a] * frame[i, b]
            squares += frame[row, column] * frame[row, column]
        for row in range(3):
            frame[row, column] /= math.sqrt(squares) + 1e-12


@brief_kernel
def is_reflection(frame: np.ndarray) -> bool:
    """Whether a (3, 3) frame is left-handed."""
    volume = 0.0
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        volume += frame[k, X] * (frame[i, Y] * frame[j, Z] - frame[j, Y] * frame[i, Z])
    return volume < 0


def transform(points: np.ndarray, matrix: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """(..., 3) points times a (3, 3) matrix from the left, plus a (3,) shift."""
    flat = np.ascontiguousarray(points, dtype=float).reshape(-1, 3)
    return transform_points(flat, np.ascontiguousarray(matrix), shift).reshape(points.shape)


@brief_kernel
def transform_points(points: np.ndarray, matrix: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """`transform` for (n, 3) points, in kernels."""
    moved = np.empty_like(points)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for k in range(3):
            moved[i, k] = matrix[k, 0] * x + matrix[k, 1] * y + matrix[k, 2] * z + shift[k]
    return moved
