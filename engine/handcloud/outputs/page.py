"""The frame and style that every HTML report shares."""

from importlib.resources import files
from string import Template


def filled(template: str, **html: str) -> str:
    """A template of this package with its `$names` replaced."""
    return Template(files(__package__).joinpath(template).read_text("utf-8")).substitute(html)


def page(title: str, body: str) -> bytes:
    """A whole page in UTF-8. Both arguments are HTML."""
    return filled("page.html", title=title, body=body).encode(errors="replace")
