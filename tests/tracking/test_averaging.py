import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handcloud.perception.crop import Cube
from handcloud.tracking.offline.averaging import Variation


@given(st.floats(0.5, 2), st.floats(-1, 1), st.sampled_from(["left", "right"]))
def test_a_variation_scales_and_turns_a_cube_in_its_place(scale, turn, side):
    cube = Cube.around(np.array([0.1, -0.2, 0.6]), np.array([0.3, -1, 0.2]), side, 1.1)
    varied = Variation(scale, turn).of(cube)
    assert (varied.half, varied.distance) == pytest.approx((scale * cube.half, cube.distance))
    cosine, sine = np.cos(turn), np.sin(turn)
    turned = [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]
    assert np.allclose(cube.axes.T @ varied.axes, turned)
