"""A tracked hand's skin: the hand of one of the simulator's bodies, stretched to fit and posed."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from handcloud import Hand
from handcloud.geometry import Y, frame_along
from handcloud.jit import kernel
from handcloud.model.derived.bones import mirror
from handcloud.model.derived.wrist import forearm_of
from handcloud.model.skeleton import BASES, JOINTS, PARENTS, REFERENCE_OFFSETS
from handcloud.model.spheres import JOINT_RADII
from handcloud.simulation.bodies import FOREARM_END, Rig, load_rig, skin

_CUFF = (0.0, 0.05)
"""Metres behind the wrist between which the skin fades out, for a hand of size 1."""
_PHALANGES = np.flatnonzero(PARENTS > 0)
"""The joints at which a finger's bone ends."""


class Surface(NamedTuple):
    vertices: np.ndarray
    """(n, 3) metres, in the hand's coordinates."""
    normals: np.ndarray
    """(n, 3) outwards, of length 1."""
    faces: np.ndarray
    """(m, 3) anticlockwise from outside."""
    visibility: np.ndarray
    """(n,) that of the joints around each vertex."""
    presence: np.ndarray
    """(n,) 1 on the hand, and falling to 0 along the forearm."""


class _Template(NamedTuple):
    body: int
    size: float
    """Of its palm, as a multiple of the reference hand's."""
    palm_fit: np.ndarray
    """(5, 2) takes a shape's five finger bases to the stretched x and y axes of the palm."""
    lengths: np.ndarray
    """(15,) metres, of the bones that end at `_PHALANGES`."""
    smoothing: sparse.csr_array
    """From the arm's vertices to the surface's."""
    faces: np.ndarray
    joint_shares: np.ndarray
    """(n, 21) how much each vertex belongs to each joint."""
    presence: np.ndarray


def hand_surface(hand: Hand) -> Surface:
    """Its bones end at the hand's joints, and its girth follows the shape's radii."""
    template, arm, shape, joints = _template(), _hand_rig(), hand.shape, hand.joints
    girth = shape.radii / JOINT_RADII / template.size
    girth[PARENTS[_PHALANGES]] = (girth[PARENTS[_PHALANGES]] + girth[_PHALANGES]) / 2
    axes = hand.bone_rotations * mirror(hand.side) * girth[:, None, None]
    bones = joints[_PHALANGES] - joints[PARENTS[_PHALANGES]]
    axes[PARENTS[_PHALANGES], :, Y] = bones / template.lengths[:, None]
    axes[0, :, :2] = (joints[BASES] - joints[0]).T @ template.palm_fit
    along = forearm_of(hand.wrist_bend or (0.0, 0.0))
    forearm = hand.pose.rotation @ frame_along(Y, along, np.array([0, 0, 1.0])) * girth[0]
    origins, axes = np.concatenate([joints, joints[:1]]), np.concatenate([axes, [forearm]])
    posed = skin(arm, template.body, arm.vertices[template.body], origins, axes)
    vertices = template.smoothing @ posed
    faces = template.faces if hand.side == "right" else template.faces[:, ::-1].copy()
    visibility = template.joint_shares @ hand.visibility
    return Surface(vertices, _normals(vertices, faces), faces, visibility, template.presence)


@cache
def _hand_rig() -> Rig:
    """The arm, with all that lies above the wrist moved by the forearm's end alone."""
    arm, kept = load_rig("arm"), np.s_[:, : FOREARM_END + 1]
    bones = np.minimum(arm.bones, FOREARM_END)
    return replace(arm, bones=bones, origins=arm.origins[kept], frames=arm.frames[kept])


@cache
def _template() -> _Template:
    arm = _hand_rig()
    rest = arm.origins[:, :JOINTS]
    in_hand = (rest - rest[:, :1]) @ arm.frames[:, 0]
    sizes = in_hand[:, 9, Y] / REFERENCE_OFFSETS[9, Y]
    scaled = in_hand / sizes[:, None, None]
    body = int(np.linalg.norm(scaled - scaled.mean(axis=0), axis=(1, 2)).argmin())  # the most usual
    vertices, joints, size = arm.vertices[body], rest[body], float(sizes[body])

    behind = (joints[0] - vertices) @ arm.frames[body, FOREARM_END, :, Y] / size
    faces = arm.faces[(behind[arm.faces] < _CUFF[1]).any(axis=1)]
    smoothing, faces = _subdivided(faces, len(vertices))
    share = np.interp(smoothing @ behind, _CUFF, (1, 0))

    ends = np.eye(FOREARM_END + 1, JOINTS)
    ends[PARENTS[1:], np.arange(1, JOINTS)] = ends[FOREARM_END, 0] = 1
    nearness = np.linalg.norm(vertices[:, None] - joints, axis=2) ** -4
    shares = nearness * (ends[arm.bones] * arm.weights[..., None]).sum(axis=1)
    return _Template(
        body,
        size,
        np.linalg.pinv(in_hand[body, BASES, :2].T),
        np.linalg.norm(joints[_PHALANGES] - joints[PARENTS[_PHALANGES]], axis=1),
        smoothing,
        faces,
        smoothing @ (shares / shares.sum(axis=1, keepdims=True)),
        share * share * (3 - 2 * share),
    )


def _subdivided(faces: np.ndarray, count: int) -> tuple[sparse.csr_array, np.ndarray]:
    """One step of Loop subdivision: a matrix from `count` vertices to the new ones, and faces."""
    # An old vertex is the middle of an edge from itself to itself.
    pairs = np.sort(faces[:, [0, 0, 1, 1, 2, 2, 0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    edges, numbers = np.unique(pairs, axis=0, return_inverse=True)
    finer = numbers.reshape(-1, 6)[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    middles = _means(np.arange(len(edges)).repeat(2), edges.ravel(), count)
    neighbours = _means(finer.ravel(), np.roll(finer, 1, axis=1).ravel(), len(edges))
    return (0.25 * middles + 0.75 * neighbours @ middles).tocsr(), finer


def _means(rows: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
    """A matrix whose each row averages the columns that are listed with it."""
    weights = 1 / np.bincount(rows)[rows]
    return sparse.csr_array((weights, (rows, columns)), shape=(rows.max() + 1, width))


@kernel
def _normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    normals = np.zeros_like(vertices)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for k in range(3):
            i, j = (k + 1) % 3, (k + 2) % 3
            area = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            area -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            normals[a, k] += area
            normals[b, k] += area
            normals[c, k] += area
    for n in range(len(normals)):
        length = math.sqrt(normals[n, 0] ** 2 + normals[n, 1] ** 2 + normals[n, 2] ** 2) + 1e-18
        for k in range(3):
            normals[n, k] /= length
    return normals
