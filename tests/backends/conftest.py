import shutil
from collections import defaultdict

import numpy as np
import pytest

from handcloud import Tracker
from handcloud.backends import cache
from handcloud.simulation.video import SimulatedVideo
from handcloud_assets import DETECTOR_FILE, MODEL_FOLDER, POSE_FILE, PRIOR_FILE


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def metres_from_the_cpu(monkeypatch, tmp_path):
    """Gives the mean distance of a tracked hand's joints on a back end, which is not checked."""
    monkeypatch.setattr("handcloud.backends.available_backends", lambda: defaultdict(str))
    monkeypatch.setattr("handcloud.backends._failed_check", lambda *_: None)
    for name in (DETECTOR_FILE, POSE_FILE, PRIOR_FILE):  # so that the CPU too has float weights
        shutil.copy(MODEL_FOLDER / name, tmp_path)

    def distance(backend):
        frame = SimulatedVideo("one").render(0).frame
        (on_gpu,), (on_cpu,) = (Tracker(b, model=tmp_path).update(frame) for b in (backend, "cpu"))
        assert on_gpu.side == on_cpu.side
        return np.linalg.norm(on_gpu.joints - on_cpu.joints, axis=1).mean()

    return distance
