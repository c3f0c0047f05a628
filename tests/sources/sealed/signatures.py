"""Holds a stand-in class to a pybind11 class, whose signatures are in its docstrings."""

import ast
import inspect
import re


def overloads(method):
    """For each: the parameters' names after `self`, and how many have no default."""
    text = re.sub(r"<[^<>]*>", "0", method.__doc__)  # defaults such as <Socket.AUTO: -1>
    for listed in re.findall(rf"^(?:\d+\. )?{method.__name__}\((.*)\) -> ", text, re.MULTILINE):
        arguments = ast.parse(f"def f({listed.replace('::', '.')}): ...").body[0].args
        names = [each.arg for each in arguments.args if each.arg != "self"]
        yield names, len(names) - len(arguments.defaults)


def assert_stands_in(stand_in, real):
    """Each public member is the real class's, and each method takes what a real overload does.

    A stand-in may leave out optional parameters at the end.
    """
    for name, member in vars(stand_in).items():
        if name.startswith("_") and name not in ("__len__", "__getitem__"):
            continue
        assert hasattr(real, name), f"{real.__name__} has no {name}"
        if isinstance(member, property):
            assert not callable(getattr(real, name)), name
            continue
        parameters = inspect.signature(getattr(stand_in, name)).parameters
        own = [each for key, each in parameters.items() if key != "self"]
        given = [each.name for each in own]
        needed = sum(each.default is each.empty for each in own)
        assert any(
            given == names[: len(given)] and needed >= required
            for names, required in overloads(getattr(real, name))
        ), f"{real.__name__}.{name} takes no {given}"
