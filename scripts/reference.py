"""Writes the API reference from the docstrings, and fails on one that pdoc cannot resolve.

python scripts/reference.py [FOLDER]
"""

import importlib
import inspect
import re
import sys
import warnings
from pathlib import Path
from unittest.mock import patch

import pdoc
from numpy.typing import ArrayLike

MODULES: dict[str, list[str] | None] = {
    "handcloud": None,
    "handcloud_calibration": None,
    "handcloud.sources": None,
    "handcloud.errors": ["InputError", "CameraError", "HandcloudWarning"],
    "handcloud.evaluation.datasets": ["labelled_frames", "Dataset"],
    "handcloud.evaluation.labels": ["Truth", "LabelledHand"],
    "handcloud.model.derived.clinical": ["ClinicalAngles"],
    "handcloud.model.derived.gripper": ["Gripper"],
    "handcloud.model.derived.openxr": ["OpenXrJoints"],
    "handcloud.model.hand_pose": ["HandPose"],
    "handcloud.model.shape": ["HandShape"],
    "handcloud.outputs.recording": ["FileRecorder"],
    "handcloud.outputs.streams.stream": ["Stream"],
    "handcloud.outputs.writer": ["Writer"],
    "handcloud.simulation.scene": ["SimulatedFrame", "SimulatedHand"],
    "handcloud.simulation.video": ["SimulatedVideo"],
    "handcloud.sources.registry": ["SourceOptions"],
    "handcloud.tracking.method": ["Method"],
    "handcloud.tracking.settings": ["Settings"],
}
"""The public names of each. None takes those of the module's own `__all__`."""
FIRST = ["open_source", "Tracker", "Hand", "Frame", "Camera"]
"""A page starts with these, and ends with its constants."""


def _plainly(annotation: object, spelt_out=inspect.formatannotation) -> str:
    """Python spells out all that `ArrayLike` may be, and garbles `Unpack`."""
    text = spelt_out(annotation).replace(spelt_out(ArrayLike | None), "ArrayLike | None")
    return re.sub(r"\*<class '(.*)'>", r"Unpack[\1]", text)


def _place(name: str) -> int:
    return FIRST.index(name) if name in FIRST else len(FIRST) + name.isupper()


def write_reference(folder: Path, modules: dict[str, list[str] | None] = MODULES) -> None:
    for module, names in modules.items():
        members = vars(importlib.import_module(module))
        if public := names or members.get("__all__"):
            members["__all__"] = sorted(public, key=_place)
    warnings.filterwarnings("error", module="pdoc")
    pdoc.render.configure(docformat="google", show_source=False)
    with patch("inspect.formatannotation", _plainly), patch("pdoc.doc.formatannotation", _plainly):
        pdoc.pdoc(*modules, output_directory=folder)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs/reference"
    write_reference(folder)
    print(folder / "handcloud.html")
