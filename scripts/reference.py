"""Writes the API reference from the docstrings, and fails on one that pdoc cannot resolve.

python scripts/reference.py [FOLDER]
"""

import importlib
import sys
import warnings
from pathlib import Path

import pdoc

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
    "handcloud.outputs.streams.stream": ["Stream"],
    "handcloud.outputs.writer": ["Writer"],
    "handcloud.simulation.scene": ["SimulatedFrame", "SimulatedHand"],
    "handcloud.simulation.video": ["SimulatedVideo"],
    "handcloud.sources.registry": ["SourceOptions"],
    "handcloud.tracking.method": ["Method"],
    "handcloud.tracking.settings": ["Settings"],
}
"""The public names of each. None takes those of the module's own `__all__`."""


def write_reference(folder: Path, modules: dict[str, list[str] | None] = MODULES) -> None:
    for module, names in modules.items():
        if names:
            vars(importlib.import_module(module))["__all__"] = names
    warnings.filterwarnings("error", module="pdoc")
    pdoc.render.configure(docformat="google", show_source=False)
    pdoc.pdoc(*modules, output_directory=folder)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs/reference"
    write_reference(folder)
    print(folder / "handcloud.html")
