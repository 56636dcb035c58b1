"""Sorting rows into groups by their values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from demur.stats.estimates import Ints


def numbered_values(values: Sequence[Any]) -> tuple[list[Any], Ints]:
    """The distinct values in order, and each row's place among them. NumPy sorts text slowly."""
    distinct = sorted(set(values))
    places = {value: place for place, value in enumerate(distinct)}
    return distinct, np.fromiter(map(places.__getitem__, values), np.int64, len(values))


def group_numbers(*columns: Any) -> Ints:
    """Each row's group, numbered from 0 in the order of the combinations of values."""
    group = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if column.dtype == object:
            places = numbered_values(column.tolist())[1]
        else:
            places = np.unique(column, return_inverse=True)[1]
        group = np.unique(group * (places.max(initial=0) + 1) + places, return_inverse=True)[1]
    return group


def grouped(rows: Ints, *columns: Any) -> list[tuple[tuple[Any, ...], Ints]]:
    """Each combination of the columns' values among `rows`, in order, with its rows."""
    if not len(rows):
        return []
    group = group_numbers(*(column[rows] for column in columns))
    parts = np.split(rows[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])
    return [(tuple(column.item(part[0]) for column in columns), part) for part in parts]
