"""A table of results, as Markdown or JSON."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from handcloud.evaluation.scores import Scores
from handcloud.text_table import text_table

Row = dict[str, float]
"""The value in each column that has one. A column's name holds its unit."""

_SCORES = {
    "error_mm": "Error, mm",
    "visible_mm": "Visible, mm",
    "hidden_mm": "Hidden, mm",
    "found": "Found, %",
}


@dataclass(frozen=True)
class Table:
    title: str
    corner: str
    """What the rows are."""
    rows: dict[str, Row]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows.values() for column in row))

    def transposed(self, corner: str) -> "Table":
        rows = {
            column: {name: row[column] for name, row in self.rows.items() if column in row}
            for column in self.columns
        }
        return Table(self.title, corner, rows)

    def markdown(self) -> str:
        rows = [[name, *map(_cell, map(row.get, self.columns))] for name, row in self.rows.items()]
        return f"**{self.title}**\n\n{text_table([self.corner, *self.columns], rows)}"

    def to_dict(self) -> dict[str, Any]:
        return {"title": self.title, "rows": self.rows}


class Means:
    """Collects the values of one row's cells."""

    def __init__(self) -> None:
        self._values: dict[str, list[float]] = defaultdict(list)

    def add(self, values: dict[str, np.ndarray]) -> None:
        for column, each in values.items():
            self._values[column] += each.ravel().tolist()

    def row(self) -> Row:
        return {column: fmean(each) for column, each in self._values.items() if each}


def scores_row(scores: Scores) -> Row:
    """The whole pipeline's errors, and the share of hands found."""
    measures = scores.to_dict()
    return {
        column: value * (100 if column.endswith("%") else 1)
        for name, column in _SCORES.items()
        if (value := measures[name]) is not None
    }


def _cell(value: float | None) -> str:
    """Whole numbers, such as a paper's, get no digits that they never had."""
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.1f}"
