import numpy as np
import pytest
from depth_samples import CAMERA, picture

from handcloud import Camera, Frame
from handcloud.errors import InputError


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("hole", [np.nan, np.inf, -np.inf, -1, 65535, 65535.0, 1e300, "masked"])
def test_every_way_to_say_no_depth(hole):
    holes = picture() == 0
    if hole == "masked":
        depth = np.ma.array(np.where(holes, 700, picture()), mask=holes)
    else:
        depth = np.where(holes, hole, picture().astype(int))
    assert np.array_equal(Frame(depth, CAMERA).metres(), Frame(picture(), CAMERA).metres())


@pytest.mark.parametrize(
    ("kind", "arguments", "cause"),
    [
        (Frame, (picture(), None), "must be a Camera"),
        (Frame, ([[1, 2], [3]], CAMERA), "no array"),
        (Frame, (None, CAMERA), "shape"),
        (Frame, (picture().T, CAMERA), "shape"),
        (Frame, (picture() > 0, CAMERA), "not bool"),
        (Frame, (picture(), CAMERA, None), "time must be"),
        (Camera, (32, 24, None, 30, 16, 12), "fx must be a number"),
        (Camera, (np.nan, 24, 30, 30, 16, 12), "width must be a whole"),
        (Camera, (5000, 24, 3000, 3000, 16, 12), "1 to 4096"),
        (Camera, (640, 480, 1.9, 1.9, 320, 240), "in pixels"),
    ],
)
def test_a_wrong_argument_is_named(kind, arguments, cause):
    with pytest.raises(InputError, match=cause):
        kind(*arguments)
