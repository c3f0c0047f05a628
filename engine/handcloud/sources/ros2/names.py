"""The names in `ros2://` addresses."""

import re

from handcloud.errors import InputError

MAX_NAME_LENGTH = 200
"""ROS allows a topic 247 characters, and a namespace must leave room for those in it."""
_PART = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def absolute_name(given: str) -> str:
    """A topic or namespace, with one slash in front and none behind."""
    name = given.strip("/")
    if len(name) > MAX_NAME_LENGTH or not all(map(_PART.fullmatch, name.split("/"))):
        raise InputError(
            f"{name!r:.80} is no ROS name: between its slashes come letters, digits and _, with no "
            f"digit first, and up to {MAX_NAME_LENGTH} in all"
        )
    return "/" + name
