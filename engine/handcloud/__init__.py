"""Real-time 3D tracking of any number of hands in depth frames.

`open_source` gives each `Frame`, and `Tracker.update` finds each `Hand` in it. `open_writer` and
`open_stream` pass the hands on. Lengths are metres, in the camera's optical frame: x right, y down
and z forward. Whatever a user can put right raises a `HandcloudError`.

`JOINT_NAMES`, `ANGLE_NAMES`, `CLINICAL_NAMES`, `WRIST_NAMES` and `OPENXR_NAMES` name the rows of a
hand's `joints`, `angles`, `clinical`, `wrist_angles` and `openxr`. `BONES` has the 20 pairs of
joint numbers that a bone joins, the one nearer the wrist first.
"""

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.core.rig import Rig, RigFrame
from handcloud.core.world import WorldFrame
from handcloud.core.zone import Zone
from handcloud.errors import HandcloudError
from handcloud.interaction.gestures import Gestures
from handcloud.interaction.interpreter import Interpreter, interpret
from handcloud.model.derived.clinical import CLINICAL_NAMES
from handcloud.model.derived.openxr import OPENXR_NAMES
from handcloud.model.derived.wrist import WRIST_NAMES
from handcloud.model.skeleton import ANGLE_NAMES, JOINT_NAMES
from handcloud.offline import track_offline
from handcloud.outputs import open_writer
from handcloud.outputs.drawing import BONES, draw
from handcloud.outputs.gesture_file import load_gestures, save_gestures
from handcloud.outputs.reading import read_hands
from handcloud.outputs.recording import Recorder
from handcloud.outputs.streams import open_stream
from handcloud.sources import open_source
from handcloud.sources.rig import open_rig
from handcloud.tracking.hand import Hand
from handcloud.tracking.result import Event, Result
from handcloud.tracking.rig.tracker import RigTracker
from handcloud.tracking.tracker import Tracker

__all__ = [
    "ANGLE_NAMES",
    "BONES",
    "CLINICAL_NAMES",
    "JOINT_NAMES",
    "OPENXR_NAMES",
    "WRIST_NAMES",
    "Camera",
    "Event",
    "Frame",
    "Gestures",
    "Hand",
    "HandcloudError",
    "Interpreter",
    "Recorder",
    "Result",
    "Rig",
    "RigFrame",
    "RigTracker",
    "Tracker",
    "WorldFrame",
    "Zone",
    "draw",
    "interpret",
    "load_gestures",
    "open_rig",
    "open_source",
    "open_stream",
    "open_writer",
    "read_hands",
    "save_gestures",
    "track_offline",
]
