"""Writes simulated frames in each dataset's layout, with nothing taken from the readers."""

import json
import struct
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from scipy.io import savemat

from handcloud import Camera
from handcloud.simulation.video import SCENES, SimulatedVideo

FRAMES = 3
SERIAL = "836212060125"


@cache
def filmed(width, height, fx, fy, cx, cy, mirrored=False):
    """Frames of one right hand, or of its mirror image, as (depth in mm, joints in metres)."""
    script = SCENES["one"](np.random.default_rng(1))
    script = replace(script, camera_position=np.array([0.1, 0.8, 0.05]))
    camera = Camera(width, height, fx, fy, width - 1 - cx if mirrored else cx, cy)
    video, sign = SimulatedVideo(script, camera=camera), -1 if mirrored else 1
    return [
        (seen.frame.depth[:, ::sign], seen.hands[0].joints * (sign, 1, 1))
        for seen in map(video.render, range(FRAMES))
    ]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        content = cv2.imencode(".png", content)[1].tobytes()
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def spaced(values):
    return " ".join(f"{value:.3f}" for value in np.ravel(values))


def write_folder(root):
    frames = filmed(320, 240, 250, 250, 160, 120)
    matrix = [250, 0, 0, 0, 250, 0, 160, 120, 1]
    camera = {"width": 320, "height": 240, "intrinsic_matrix": matrix, "depth_scale": 1000}
    save(root / "intrinsic.json", json.dumps(camera))
    records = []
    for index, (depth, joints) in enumerate(frames):
        save(root / "depth" / f"{index:06}.png", depth)
        records.append({"frame": index, "hands": [{"side": "right", "joints": joints.tolist()}]})
    save(root / "labels.jsonl", lines(map(json.dumps, records)))
    return frames


def write_nyu(root, split="test"):
    frames, points = filmed(640, 480, 588.03, 587.07, 320, 240), []
    for index, (depth, joints) in enumerate(frames):
        bgr = np.dstack([depth % 256, depth // 256, 0 * depth]).astype(np.uint8)
        save(root / split / f"depth_1_{index + 1:07}.png", bgr)
        hand = []
        for mcp, pip, dip, tip in joints[1:].reshape(5, 4, 3)[::-1]:
            hand += [tip, dip, (dip + pip) / 2, pip, (pip + mcp) / 2, mcp]
        aside, palm = (joints[17] - joints[5]) / 4, (joints[0] + 2 * joints[9]) / 3
        points.append([*hand, joints[0] + aside, joints[0] - aside, palm, palm, palm, joints[0]])
    front = np.array(points) * (1000, -1000, 1000)
    views = np.stack([front, front + 300, front + 600])
    savemat(root / split / "joint_data.mat", {"joint_xyz": views}, do_compression=True)
    return frames


def write_icvl(root, labels="Testing/test_seq_1.txt", pictures="test_seq_1"):
    frames, rows = filmed(320, 240, 240.99, 240.96, 160, 120, mirrored=True), []
    for index, (depth, joints) in enumerate(frames):
        name = f"{pictures}/image_{index:04}.png"
        save((root / labels).parent / "Depth" / name, np.where(depth, depth, np.uint16(32001)))
        fingers = joints[1:].reshape(5, 4, 3)
        middles = (fingers[:, 1:] + fingers[:, :-1]) / 2
        x, y, z = np.vstack([(joints[0] + 2 * joints[9]) / 3, *middles]).T
        stored = np.column_stack([240.99 * x / z + 160, 240.96 * y / z + 120, 1000 * z])
        rows.append(f"{name} {spaced(stored)} ")
    save(root / labels, lines(rows))
    return frames


def write_msra(root, gesture="P0/1"):
    frames, rows = [], [FRAMES]
    left, top, right, bottom = 20, 10, 280, 230
    for index, (depth, joints) in enumerate(filmed(320, 240, 241.42, 241.42, 160, 120)):
        crop = depth[top:bottom, left:right]
        header = struct.pack("<6I", 320, 240, left, top, right, bottom)
        save(root / gesture / f"{index:06}_depth.bin", header + crop.astype("<f4").tobytes())
        rows.append(spaced(np.vstack([joints[0], joints[5:], joints[1:5]]) * (1000, -1000, -1000)))
        frames.append((np.pad(crop, ((top, 240 - bottom), (left, 320 - right))), joints))
    save(root / gesture / "joint.txt", lines(rows))
    return frames


def write_dexycb(root, sequence="20200820-subject-03/20200820_135508"):
    frames = filmed(640, 480, 615.0, 614.5, 312.25, 243.5, mirrored=True)
    save(
        root / "calibration" / "intrinsics" / f"{SERIAL}_640x480.yml",
        "color:\n  fx: 615.0\n  fy: 614.5\n  ppx: 312.25\n  ppy: 243.5\n"
        "depth:\n  fx: 385.0\n  fy: 385.0\n  ppx: 320.0\n  ppy: 240.0\n"
        "extrinsics: !!python/tuple\n- 1.0\n- 0.0\n",
    )
    meta = f"serials:\n- '{SERIAL}'\nnum_frames: {FRAMES}\nmano_sides:\n- left\n"
    save(root / sequence / "meta.yml", meta)
    for index, (depth, joints) in enumerate(frames):
        view = root / sequence / SERIAL
        save(view / f"aligned_depth_to_color_{index:06}.png", depth)
        np.savez_compressed(view / f"labels_{index:06}.npz", joint_3d=np.float32(joints[None]))
    return frames


WRITERS = {
    "folder": write_folder,
    "nyu": write_nyu,
    "icvl": write_icvl,
    "msra": write_msra,
    "dexycb": write_dexycb,
}
