import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import handcloud
from handcloud.errors import InputError, MissingSdkError
from handcloud.outputs.streams.ros2.topics import HandTopics
from handcloud.sources import registry
from handcloud_app.cli.main import main

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def test_with_real_rclpy():
    if not (ROOT / ".venv/alternatives/ros").is_dir():
        pytest.skip("rclpy is not in .venv/alternatives")
    if subprocess.run(["unshare", "--map-root-user", "--net", "--mount", "true"]).returncode:
        pytest.skip("this system allows no network namespace")
    command = [ROOT / "scripts/ros-sandbox", sys.executable, "-m", "pytest", HERE / "live_cases.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("start", [handcloud.open_source, handcloud.open_stream])
class TestWithoutRos:
    @pytest.fixture(autouse=True)
    def no_rclpy(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "rclpy", None)

    def test_the_message_says_what_to_do(self, start):
        with pytest.raises(MissingSdkError, match=r"needs rclpy.*setup\.bash"):
            start("ros2://camera/depth")

    @pytest.mark.parametrize("name", ["a b", "a//b", "2d", "host:80", "a?b=c", "é", "a" * 201])
    def test_a_bad_name_is_refused_first(self, start, name):
        with pytest.raises(InputError, match="no ROS name"):
            start(f"ros2://{name}")


def test_the_rviz_layout_shows_topics_that_are_published():
    layout = YAML(typ="safe").load(ROOT / "examples" / "ros_hands.rviz")
    shown = [each for each in layout["Visualization Manager"]["Displays"] if "Topic" in each]
    assert shown
    for display in shown:
        kind = HandTopics().usual()[display["Topic"]["Value"]]
        assert kind.removesuffix("Stamped").endswith(display["Class"].partition("/")[2])


@pytest.mark.parametrize(
    ("rclpy", "state"), [(None, "unavailable: ros2:// needs rclpy"), (object(), "rclpy ready")]
)
def test_doctor_says_whether_ros_loads_and_starts_nothing(rclpy, state, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "rclpy", rclpy)
    monkeypatch.setattr(registry, "CAMERAS", {"ros2": registry.CAMERAS["ros2"]})
    assert main(["doctor"]) == 0
    assert f"ros2          {state}" in capsys.readouterr().out


def test_a_source_needs_its_topic():
    with pytest.raises(InputError, match="give the depth topic"):
        handcloud.open_source("ros2")
