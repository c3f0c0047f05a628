"""Tables of results, for a terminal or a Markdown page."""

from collections.abc import Iterable, Sequence


def text_table(titles: Sequence[str], rows: Iterable[Sequence[str]], style: str = "pipe") -> str:
    """Each row is a name and its values. `style` is "pipe" for Markdown, or "plain"."""
    from tabulate import tabulate  # slow to import

    sides = ["left", *["right"] * (len(titles) - 1)]
    return tabulate(rows, titles, style, disable_numparse=True, colalign=sides)
