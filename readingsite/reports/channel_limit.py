"""Anyone can make up a channel's tag, so a day's figures name only the largest."""

from collections import Counter
from collections.abc import Mapping
from heapq import nsmallest

MOST_CHANNELS = 500
# All the rest together. No link can carry this tag.
OTHER = "*"


def top_channels(sizes: Mapping[str, tuple[int, ...]]) -> set[str]:
    """Ties go by tag, so the same figures always name the same channels."""
    ranks = (([-number for number in size], tag) for tag, size in sizes.items() if tag != OTHER)
    return {tag for _size, tag in nsmallest(MOST_CHANNELS, ranks)}


def with_other(numbers: Mapping[str, int], named: set[str]) -> Counter[str]:
    folded: Counter[str] = Counter()
    for tag, number in numbers.items():
        folded[tag if tag in named else OTHER] += number
    return folded
