"""The direction of imports, as docs/architecture.md gives it."""

import ast
import graphlib
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WHEEL = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
MODULES = {
    ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for package in map(ROOT.joinpath, WHEEL["targets"]["wheel"]["packages"])
    for path in package.rglob("*.py")
}

PACKAGES = ["assets", "", "calibration training", "app"]
"""From the bottom up. Those on one level do not import each other."""
ENGINE = [
    "backends derived detection hand model pose",
    "simulation tracking",
    "sources",
    "outputs",
    "evaluation",
]
"""From the bottom up, above the engine's plain modules. Those on one level may."""
CONFINED = {
    "PyQt5": "handcloud_app.gui",
    "qtawesome": "handcloud_app.gui",
    "torch": "handcloud_training",
    "sklearn": "handcloud_training",
    "cuda": "handcloud.backends",
}


def imports(module, at_load=False):
    """The modules that it imports: anywhere, or only outside its functions and conditions."""
    tree = ast.parse(MODULES[module].read_bytes())
    for node in tree.body if at_load else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


@pytest.fixture(scope="module")
def edges():
    return {(module, imported) for module in MODULES for imported in imports(module)}


def package(module):
    return module.partition(".")[0]


def package_level(module):
    name = package(module).partition("_")[2]
    (level,) = (level for level, names in enumerate(PACKAGES) if name in names.split(" "))
    return level


def engine_level(module):
    if module == "handcloud":
        return len(ENGINE)
    part = module.split(".")[1]
    listed = [level for level, names in enumerate(ENGINE) if part in names.split()]
    assert listed or MODULES[f"handcloud.{part}"].stem == part, f"{part} needs a level"
    return listed[0] if listed else -1


def test_packages_import_only_those_below(edges):
    between = [(a, b) for a, b in edges if b in MODULES and package(a) != package(b)]
    assert between
    assert [(a, b) for a, b in between if package_level(b) >= package_level(a)] == []


def test_parts_of_the_engine_import_none_above(edges):
    within = [(a, b) for a, b in edges if package(a) == package(b) == "handcloud"]
    assert within
    assert [(a, b) for a, b in within if engine_level(b) > engine_level(a)] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imports(module, at_load=True)) for module in MODULES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(MODULES)


@pytest.mark.parametrize("library", CONFINED)
def test_the_libraries_of_extras_stay_in_their_folders(edges, library):
    users = {module for module, imported in edges if package(imported) == library}
    assert users
    assert [each for each in users if not each.startswith(CONFINED[library])] == []
