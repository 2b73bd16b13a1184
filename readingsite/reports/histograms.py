"""Exact statistics from how many readings had each value."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any


def merge(parts: Iterable[Iterable[Sequence[Any]]]) -> Counter[Any]:
    """Adds up lists of (value, number) pairs."""
    total: dict[Any, int] = {}
    for pairs in parts:
        for value, number in pairs:
            total[value] = total.get(value, 0) + number
    return Counter(total)


def _nth(counts: Counter[int], rank: int) -> int:
    values = sorted(counts)
    return values[bisect_left(list(accumulate(counts[value] for value in values)), rank)]


def median(counts: Counter[int]) -> Decimal | None:
    if not (total := counts.total()):
        return None
    return Decimal(_nth(counts, (total + 1) // 2) + _nth(counts, total // 2 + 1)) / 2


def percentile(counts: Counter[int], percent: int) -> int | None:
    """By nearest rank: the least value that `percent` of them do not exceed."""
    return _nth(counts, -(-counts.total() * percent // 100)) if counts else None


def at_least(counts: Counter[int], up_to: int) -> list[int]:
    """How many reached 0, 1, 2 and so on."""
    return list(accumulate((-counts.get(value, 0) for value in range(up_to)), initial=counts.total()))
