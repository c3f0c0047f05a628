import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from posed_hands import flat_hand, random_hand, random_world
from scipy.spatial.transform import Rotation

from handcloud import CLINICAL_NAMES, OPENXR_NAMES, Result, WorldFrame
from handcloud.errors import InputError
from handcloud.model.derived.bones import as_xyzw
from handcloud.model.skeleton import PARENTS
from handcloud.outputs.jsonl import encode, result_record
from handcloud.tracking.hand_fields import FIELDS, from_json

seeds = st.integers(0, 10_000)
sides = st.sampled_from(["left", "right"])
hands = st.builds(random_hand, seeds, sides)


def direction(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip(direction(first) @ direction(second), -1, 1)))


def clinical(hand):
    return dict(zip(CLINICAL_NAMES, hand.clinical.degrees, strict=True))


@given(hands)
def test_each_bone_points_at_the_next_joint(hand):
    ends = np.flatnonzero(PARENTS > 0)
    along = Rotation.from_quat(hand.bone_xyzw[PARENTS[ends]]).apply([0, 1, 0])
    assert along == pytest.approx(direction(hand.joints[ends] - hand.joints[PARENTS[ends]]))


@given(hands)
def test_openxr_joints_point_along_minus_z(hand):
    positions, xyzw, radii = hand.openxr
    assert len(positions) == len(OPENXR_NAMES) == 26
    bones = [joint for joint in range(2, 26) if not OPENXR_NAMES[joint].endswith("tip")]
    along = Rotation.from_quat(xyzw[bones]).apply([0, 0, -1])
    assert along == pytest.approx(direction(np.diff(positions, axis=0)[bones]))
    assert positions[[1, 2, 5, 7, 10, 22, 25]] == pytest.approx(
        hand.joints[[0, 1, 4, 5, 8, 17, 20]]
    )
    assert positions[0] == pytest.approx((positions[11] + positions[12]) / 2)
    assert radii[10] == hand.shape.radii[8]


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_back_of_a_hand_that_shows_its_palm_faces_away(side):
    hand = flat_hand(side)
    assert Rotation.from_quat(hand.palm_xyzw).apply([0, 0, 1]) == pytest.approx([0, 0, 1])
    not_thumb = np.delete(hand.openxr.xyzw, [2, 3, 4, 5], axis=0)
    assert (Rotation.from_quat(not_thumb).apply([0, 1, 0])[:, 2] > 0.99).all()


@given(hands)
def test_flexion_is_the_angle_between_two_bones(hand):
    bones, angles = hand.joints - hand.joints[PARENTS], clinical(hand)
    for name, joint in (("thumb_ip", 3), ("index_pip", 6), ("ring_dip", 15)):
        between = degrees_between(bones[joint], bones[joint + 1])
        assert abs(angles[f"{name}_flexion"]) == pytest.approx(between, abs=1e-4)


@pytest.mark.parametrize("side", ["left", "right"])
def test_signs_follow_the_clinic(side):
    hand = flat_hand(
        side, index_mcp_spread=15, little_mcp_spread=-20, ring_mcp_flexion=-10, thumb_cmc_spread=50
    )
    angles, flat = clinical(hand), flat_hand(side)
    assert np.ptp(hand.joints[[8, 20], 0]) > np.ptp(flat.joints[[8, 20], 0])
    assert hand.joints[16, 2] > flat.joints[16, 2]
    assert angles["index_mcp_abduction"] == pytest.approx(15)
    assert angles["little_mcp_abduction"] == pytest.approx(20)
    assert angles["ring_mcp_flexion"] == pytest.approx(-10)
    assert angles["thumb_radial_abduction"] == pytest.approx(50)
    assert angles["thumb_palmar_abduction"] == 0


def test_an_angle_is_as_unsure_and_unseen_as_its_bone():
    sure, unsure = flat_hand(), flat_hand(hidden=[8])
    unsure.sigma[8] = 0.015
    wider = unsure.clinical.sigma_degrees > sure.clinical.sigma_degrees
    assert np.array(CLINICAL_NAMES)[wider].tolist() == ["index_dip_flexion"]
    assert (unsure.clinical.seen == ~wider).all()


def test_pinch_and_grab_run_from_0_to_1():
    fingers = ("index", "middle", "ring", "little")
    fist = flat_hand(**{f"{f}_{j}_flexion": 80 for f in fingers for j in ("mcp", "pip", "dip")})
    pinching = flat_hand()
    pinching.joints[4] = pinching.joints[8] + (0.015, 0, 0)
    assert (flat_hand().pinch, flat_hand().grab) == (0, 0)
    assert (pinching.pinch, fist.grab) == (1, 1)


@given(seeds, sides)
def test_retargeting_points_follow_the_recipe_of_dex_retargeting(seed, side):
    hand = random_hand(seed, side)
    points = hand.joints - hand.joints[0]
    x = direction(-points[9])
    z = direction(points[5] - (points[5] @ x) * x)
    operator = np.column_stack([x, np.cross(z, x), z])
    sign = 1 if side == "right" else -1
    to_mano = np.array([[0, 0, -1], [-sign, 0, 0], [0, sign, 0]])
    assert hand.retargeting_points == pytest.approx(points @ operator @ to_mano, abs=1e-5)


@given(hands, seeds)
def test_a_world_frame_moves_the_hand_and_keeps_its_pose(hand, seed):
    world = random_world(seed)
    moved = hand.in_world(world)
    assert (hand.coordinates, moved.coordinates) == ("optical", "world")
    assert moved.joints == pytest.approx(world.from_camera(hand.joints))
    assert moved.openxr.positions == pytest.approx(world.from_camera(hand.openxr.positions))
    assert moved.bone_rotations == pytest.approx(world.rotation @ hand.bone_rotations)
    assert moved.velocity == pytest.approx(world.rotation @ hand.velocity)
    assert moved.retargeting_points == pytest.approx(hand.retargeting_points, abs=1e-5)
    assert moved.in_world(None).joints == pytest.approx(hand.joints)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.eye(3), "4 rows of 4"),
        (np.diag([1, 1, np.nan, 1]), "finite"),
        ([["a"] * 4] * 4, "numbers"),
        (np.diag([1, 1, -1, 1]), "mirrors"),
        (np.diag([1000, 1000, 1000, 1]), "scales"),
        (random_world(0).camera_to_world.T, "transposed"),
        (np.eye(4) + 450 * np.eye(4, k=3), "in metres"),
    ],
)
def test_a_transform_that_is_not_rigid_is_refused(matrix, cause):
    with pytest.raises(InputError, match=cause):
        WorldFrame(matrix)


@given(seeds, st.sampled_from([0, 1e-9, 1, np.pi - 1e-9, np.pi]))
def test_quaternions_are_scipys_also_near_no_turn_and_a_half_turn(seed, angle):
    axes = np.vstack([np.eye(3), direction(np.random.default_rng(seed).normal(size=(20, 3)))])
    turns = Rotation.from_rotvec(angle * axes)
    xyzw = as_xyzw(np.ascontiguousarray(turns.as_matrix()))
    assert (xyzw[:, 3] >= 0).all() and np.linalg.norm(xyzw, axis=1) == pytest.approx(1)
    assert (Rotation.from_quat(xyzw) * turns.inv()).magnitude().max() < 1e-12


@given(hands)
def test_a_line_of_json_holds_each_field_rounded(hand):
    line = json.loads(encode(result_record(Result(0, 0.0, [hand]))))
    assert line["hands"] == [hand.to_dict()]
    for name, value in from_json(line["hands"][0]).items():
        field = FIELDS[name]
        wanted = (
            field.of(hand) if field.decimals is None else np.round(field.of(hand), field.decimals)
        )
        assert np.array_equal(value, wanted), name
