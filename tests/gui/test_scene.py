"""What the 3D view is made of. None of it needs a window."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from window_driver import CAMERA

from handcloud import Camera, Frame, Tracker, WorldFrame, Zone, open_source
from handcloud.core.rig import Rig, RigFrame
from handcloud.core.rigid import rigid
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import REFERENCE_SHAPE, HandShape
from handcloud.model.skeleton import ANGLE_LIMITS, TIPS
from handcloud_app.gui.figures import Figure
from handcloud_app.gui.orbit import Orbit
from handcloud_app.gui.scene.cloud import Cloud, point_cloud
from handcloud_app.gui.scene.content import Content, Scene
from handcloud_app.gui.scene.guides import faint_lines, rods_of
from handcloud_app.gui.scene.surface import hand_surface
from handcloud_app.gui.scene.translucent import draw_translucent
from handcloud_app.gui.zone_handles import Drag, handles

SIZE = (300, 300)
NO_CLOUD = Cloud(np.zeros((0, 3)), np.zeros((0, 3)), 2)
WALL = Frame(np.full((240, 320), 800, np.uint16), CAMERA)
seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def tracked(clip):
    with open_source(clip) as source:
        return Tracker().update(source.read(0))[0]


def posed(hand, angles=(0,) * 20 + (-1.2,), shape=REFERENCE_SHAPE, side="right", turn=None):
    rotation = (np.eye(3) if turn is None else turn) * (1 if side == "right" else -1, 1, 1)
    pose = HandPose(rotation, np.array([0, -0.09, 0.8]), np.array(angles, float))
    changes = {"joints": pose.joints(shape), "visibility": np.ones(21), "wrist_bend": None}
    return replace(hand, side=side, pose=pose, shape=shape, detail=None, **changes)


def tilted(degrees):
    """A world whose camera stands 0.5 m up and looks down by so much."""
    turn = Rotation.from_euler("x", -90 - degrees, degrees=True).as_matrix()
    return WorldFrame(rigid(turn, (0, 0, 0.5)))


def scene_of(layers, frame=WALL, figures=(), radius=0.45, **content):
    content = Content(frame, list(figures), frozenset(layers), **content)
    return Scene(content, Orbit(yaw=0, pitch=0, radius=radius), SIZE)


@seeded
@given(st.integers(0, 10**6), st.floats(0.6, 1.4), st.sampled_from(["left", "right"]))
def test_the_skin_wraps_every_joint_of_any_hand(tracked, seed, size, side):
    rng = np.random.default_rng(seed)
    angles, turn = rng.uniform(*ANGLE_LIMITS.T), Rotation.random(rng=rng).as_matrix()
    hand = posed(tracked, angles, REFERENCE_SHAPE.scaled(size), side, turn)
    vertices, normals, _, _, presence = hand_surface(hand)
    tree = KDTree(vertices)
    assert (tree.query(hand.joints)[0] < 1.2 * hand.shape.radii).all()
    assert (tree.query(hand.joints[TIPS])[0] > 0.001 * size).all()
    for axis in np.r_[np.eye(3), -np.eye(3)]:  # the outermost skin faces outwards
        outermost = np.argmax(vertices @ axis)
        assert presence[outermost] < 0.99 or normals[outermost] @ axis > 0.3


def test_the_skin_takes_the_length_and_girth_of_the_shape(tracked):
    def middle_finger(shape):
        hand = posed(tracked, shape=shape)
        vertices = hand_surface(hand).vertices - hand.joints[0]
        around = vertices[
            np.linalg.norm(vertices - (hand.joints[11] - hand.joints[0]), axis=1) < 0.012
        ]
        return vertices[:, 1].max(), np.ptp(around[:, 2])

    length, thickness = middle_finger(REFERENCE_SHAPE)
    assert length == pytest.approx(REFERENCE_SHAPE.length, abs=0.003)
    assert thickness == pytest.approx(2 * REFERENCE_SHAPE.radii[11], abs=0.004)
    slim = middle_finger(HandShape(REFERENCE_SHAPE.offsets, 0.7 * REFERENCE_SHAPE.radii))
    assert slim == pytest.approx((length, 0.7 * thickness), abs=0.0015)


def test_samples_show_through_hidden_skin_alone_and_nearer_points_cover_both(tracked):
    def drawn(visibility, layers, cloud=NO_CLOUD):
        hand = replace(posed(tracked), visibility=np.full(21, visibility))
        figure = Figure(hand, np.arange(21) == 10, hand.joints[None])
        scene, picture = scene_of(layers, figures=[figure], radius=0.1), np.zeros((*SIZE, 3), "u1")
        draw_translucent(picture, scene, cloud)
        x, y, _ = scene.orbit.project(hand.joints[10], SIZE).astype(int)
        return picture[y, x].sum(dtype=int)

    both, bare_sample = {"skin", "clouds"}, drawn(0, {"clouds"})
    assert drawn(0, {"skin"}) < 0.35 * drawn(1, {"skin"})
    assert drawn(0, both) - drawn(0, {"skin"}) > 0.6 * bare_sample > 100
    assert drawn(1, both) - drawn(1, {"skin"}) < 0.1 * bare_sample
    screen = np.c_[np.mgrid[-0.1:0.1:0.001, -0.1:0.1:0.001].reshape(2, -1).T, np.full(40000, 0.7)]
    assert drawn(1, both, Cloud(screen, screen, 4)) == 0


def test_the_cloud_has_every_pixel_in_the_colour_that_its_camera_saw():
    assert len(point_cloud(scene_of({"points"}, radius=0.6)).points) == 238 * 318
    halves = np.zeros((60, 80, 3), np.uint8)
    halves[:, :40, 0] = halves[:, 40:, 1] = 255
    beside = {"color_camera": Camera(80, 60, 50, 50, 39.5, 29.5)}
    frame = replace(WALL, color=halves, depth_to_color=rigid(np.eye(3), (-0.1, 0, 0)), **beside)
    points, colours, _ = point_cloud(scene_of({"points", "color"}, frame))
    clear = abs(points[:, 0] - 0.1) > 0.001
    assert np.array_equal((colours[:, 1] > colours[:, 0])[clear], points[clear, 0] > 0.1)
    assert (point_cloud(scene_of({"points"}, frame)).colours.argmax(axis=1) == 2).all()


def test_the_clouds_of_a_rig_meet_in_the_first_cameras_frame():
    turn = Rotation.from_euler("y", -90, degrees=True).as_matrix()
    rig = Rig([WorldFrame(np.eye(4)), WorldFrame(rigid(turn, (0.9, 0, 0.8)))])
    points = point_cloud(scene_of({"points"}, RigFrame.of([WALL, WALL]), rig=rig)).points
    first, second = abs(points[:, 2] - 0.8) < 1e-4, abs(points[:, 0] - 0.1) < 1e-4
    assert (first | second).all() and min(first.mean(), second.mean()) > 0.3


@pytest.mark.parametrize(("millimetres", "cleared"), [(300, True), (650, False)])
def test_points_well_before_a_hand_open_to_show_it(tracked, millimetres, cleared):
    hand, screen = posed(tracked), replace(WALL, depth=np.full_like(WALL.depth, millimetres))
    figure = Figure(hand, np.zeros(21, bool), hand.joints[None])
    scene = scene_of({"points", "skin"}, screen, [figure])
    drawn = KDTree(scene.orbit.project(point_cloud(scene).points, SIZE)[:, :2])
    gaps = drawn.query(scene.orbit.project(hand.joints, SIZE)[:, :2])[0]
    assert ((gaps > 1.5) == cleared).all() and drawn.n > 20_000


def test_a_camera_just_before_the_viewpoint_is_left_out():
    assert [len(rods_of(scene_of({"guides"}, radius=each))) for each in (0.3, 1.0)] == [0, 1]


def test_points_outside_the_zone_are_dimmed():
    zone = Zone(box=(0, -1, 0, 1, 1, 1))
    plain, zoned = (point_cloud(scene_of({"points", "zone"}, zone=each)) for each in (None, zone))
    assert np.array_equal(zoned.colours[:, 2] < plain.colours[:, 2], plain.points[:, 0] < 0)


@pytest.mark.parametrize("degrees", [0, 35, 90])
def test_with_a_world_frame_the_grid_and_the_view_are_level(degrees):
    world = tilted(degrees)
    scene = scene_of({"guides"}, world=world)
    ends = world.from_camera(faint_lines(scene)[0])
    assert len(ends) > 50 and abs(ends[..., 2]).max() < 0.01
    assert ends[..., :2] == pytest.approx(ends[..., :2].round(1))
    scene.orbit.stand_in(world)
    scene.orbit.look_from("Front")
    assert scene.orbit.optical_to_view()[:3, :3] == pytest.approx(np.eye(3), abs=0.02)
    scene.orbit.look_from("Side")
    assert scene.orbit.optical_to_view()[1, :3] == pytest.approx(-world.rotation[2], abs=1e-6)


def test_a_fast_hand_stays_in_the_picture():
    orbit, points = Orbit(), np.array([(0, 0, 0.5), (0.1, 0, 0.5)])
    orbit.follow(points, math.inf)
    orbit.follow(moved := points + np.array([0.4, 0, 0]), 1 / 30)
    assert (abs(orbit.project(moved, SIZE)[:, :2] - 150) < 150).all()


@seeded
@given(st.integers(0, 5), st.floats(-1e5, 1e5), st.floats(-1e5, 1e5))
def test_a_drag_moves_one_side_and_never_spoils_the_box(side, right, down):
    zone = Zone(box=(-0.2, 0.3, 0, 0.2, math.inf, 0.3), world=tilted(35))
    box = Drag.of(zone, side, Orbit(), SIZE).box(right, down)
    assert np.array_equal(np.delete(Zone(box=box).box, side), np.delete(zone.box, side))


def test_a_dragged_side_stays_under_the_pointer():
    zone, orbit = Zone(box=(-0.2, 0.3, 0, 0.2, 0.8, 0.3), world=tilted(35)), Orbit()
    wider = replace(zone, box=(-0.2, 0.3, 0, 0.26, 0.8, 0.3))
    before, after = (orbit.project(handles(each)[3], SIZE)[:2] for each in (zone, wider))
    assert Drag.of(zone, 3, orbit, SIZE).box(*after - before) == tuple(wider.box.ravel())
