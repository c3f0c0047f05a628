"""The manual's links lead somewhere, and its samples work."""

import ast
import inspect
import itertools
import os
import re
import shlex
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import pytest

import handcloud
import handcloud_calibration
from handcloud.outputs import Writer
from handcloud.outputs.streams.stream import Stream
from handcloud.simulation.video import SimulatedVideo
from handcloud.sources import LiveSource, Replay
from handcloud.sources.live import Device
from handcloud_app.cli.main import COMMANDS, build_parser

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("assets/*/*.md")])
CAMERA = handcloud.Camera(32, 24, 30, 30, 15.5, 11.5)
WALL = np.full((24, 32), 1000, np.uint16)


def samples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def each_page(language=None):
    pages = [page for page in PAGES if not language or samples(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


class WallCamera(Device):
    def __init__(self, address):
        self._count = itertools.count()

    find = staticmethod(list)

    def read(self):
        time.sleep(0.001)
        return handcloud.Frame(WALL, CAMERA, next(self._count) / 30)

    def close(self):
        pass


@pytest.fixture
def readers_desk(tmp_path, monkeypatch):
    """What the samples take for granted: a camera, pictures and the examples. Endless loops end."""
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    Path("take1").mkdir()
    Path("take1/0.png").write_bytes(cv2.imencode(".png", cv2.resize(WALL, (640, 480)))[1])
    monkeypatch.setattr("handcloud.sources.cameras.realsense.RealSense", WallCamera)
    for kind, count in ((LiveSource, 310), (Replay, 3)):
        monkeypatch.setattr(
            kind, "__iter__", lambda self, n=count, it=kind.__iter__: itertools.islice(it(self), n)
        )


@each_page("python")
def test_python_samples_run(page, readers_desk, monkeypatch):
    if page.name != "calibration.md":  # which needs the hand to move
        monkeypatch.setattr(SimulatedVideo, "__len__", lambda _: 10)
    names = {"handcloud": handcloud}
    for sample in samples(page, "python"):
        exec(compile(sample, page.name, "exec"), names)


def undocumented(kind):
    """The public methods, properties and annotated attributes of a class that lack a docstring."""
    for name, member in inspect.getmembers(kind):
        is_code = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_code and not name.startswith("_") and not inspect.getdoc(member):
            yield name
    body = ast.parse(inspect.getsource(kind)).body[0].body
    inherited = dir(kind.__base__)
    for statement, following in itertools.pairwise([*body, None]):
        if isinstance(statement, ast.AnnAssign) and not isinstance(following, ast.Expr):
            name = statement.target.id
            if not name.startswith("_") and name not in inherited:
                yield name


PUBLIC = {
    name: getattr(package, name)
    for package in (handcloud, handcloud.sources, handcloud_calibration)
    for name in package.__all__
    if not name.isupper()
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_and_their_members_have_docstrings(name):
    public = PUBLIC[name]
    assert public.__doc__ and not public.__doc__.startswith(f"{name}(")  # a dataclass's default
    assert not inspect.isclass(public) or not list(undocumented(public))


@pytest.mark.parametrize("returned", [Writer, Stream])
def test_what_the_public_functions_open_has_docstrings(returned):
    assert returned.__doc__ and not list(undocumented(returned))


def test_the_reference_has_inherited_methods_and_short_signatures(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/reference.py", tmp_path], check=True)
    page = (tmp_path / "handcloud.html").read_text("utf-8")
    assert "recording.html#FileRecorder" in page and "_SupportsArray" not in page
    assert page.index('id="Tracker"') < page.index('id="Camera"') < page.index('id="BONES"')


def test_the_reference_is_written_but_not_from_a_broken_annotation(tmp_path):
    (tmp_path / "sound.py").write_text('def grasp() -> "int":\n    """Closes the jaws."""')
    (tmp_path / "broken.py").write_text('def grasp() -> "Jaws":\n    """Closes the jaws."""')
    program = """
import pathlib, reference
for name in ("sound", "broken"):
    reference.write_reference(pathlib.Path("pages"), {name: None})
"""
    paths = {"PYTHONPATH": str(ROOT / "scripts")}
    command = [sys.executable, "-c", program]
    ran = subprocess.run(
        command, cwd=tmp_path, env=os.environ | paths, capture_output=True, text=True
    )
    assert "Closes the jaws." in (tmp_path / "pages/sound.html").read_text("utf-8")
    assert ran.returncode and "Jaws" in ran.stderr
    assert not (tmp_path / "pages/broken.html").exists()


def test_the_manuals_python_and_the_examples_pass_mypy(tmp_path):
    for page in PAGES:
        if blocks := samples(page, "python"):
            name = re.sub(r"\W", "_", page.stem)
            program = "\n".join(["import handcloud", *blocks])
            (tmp_path / f"{name}_page.py").write_text(program, "utf-8")
    # The project's settings and cache, so that after `mypy` only the samples are left to check.
    command = [sys.executable, "-m", "mypy", tmp_path, "examples"]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def parse_commands(text):
    lines = re.findall(r"^ *handcloud (.*)", text.replace("\\\n", ""), re.MULTILINE)
    for line in lines:
        words = shlex.split(line, comments=True)
        build_parser().parse_args(list(itertools.takewhile(lambda w: w not in "|>", words)))
    return len(lines)


def test_commands_in_the_manual_are_understood():
    assert sum(parse_commands(sample) for page in PAGES for sample in samples(page, "sh")) > 30


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_that_is_understood(command, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([command, "--help"])
    assert parse_commands(capsys.readouterr().out.partition("\nexample")[2])


def test_troubleshooting_lists_the_libraries_that_the_demo_installs():
    texts = (ROOT / name for name in ("scripts/setup.sh", "docs/troubleshooting.md"))
    pattern = r"fonts-dejavu-core(?:[\s\\]+lib\S+)+"
    script, page = (re.search(pattern, path.read_text("utf-8"))[0].split() for path in texts)
    assert script == page


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme]


@each_page()
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for file, heading in links:
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]
