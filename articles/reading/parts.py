"""How much of a text was read: which of its 20 parts, and whether the time spent makes that believable.

The parts are equal in reading time. Words and Chinese characters weigh as `reading_ms` says, and a picture
weighs PICTURE_MS, so neither the type nor the screen moves a part. parts.js makes the cut, and gives a
picture that is over four times as tall as it is wide more in proportion.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

COUNT = 20
ALL = (1 << COUNT) - 1
# The fastest reading that is believed. Adults average 238 English words a minute (Brysbaert 2019).
WORDS_A_MINUTE, CHARACTERS_A_MINUTE = 700, 1200
ORDINARY_TIMES_SLOWER = 3
PICTURE_MS = 1000
MOST_LENGTH_SECONDS = 86_400
MOST_CLICKS = 100

_BITS = {number: 1 << number for number in range(COUNT)}
_CHARACTER = re.compile("[\u3040-\u9fff\U00020000-\U0003ffff]")
_WORD = re.compile("[0-9A-Za-z_\xc0-\u1fff\uac00-\ud7af][^\\s\u3000-\u9fff]*")


def to_mask(numbers: Iterable[int]) -> int:
    """Raises KeyError for a number that is no part's."""
    return sum(map(_BITS.__getitem__, set(numbers)))


def to_list(mask: int | None) -> list[int]:
    return [number for number in range(COUNT) if mask >> number & 1] if mask else []


def union(one: int | None, other: int | None) -> int | None:
    """None is unmeasured, and 0 is measured with nothing read."""
    return other if one is None else one | (other or 0)


def shortest(*lengths: int | None) -> int | None:
    return min((length for length in lengths if length is not None), default=None)


def reading_ms(text: str) -> float:
    """What the fastest believable reader needs for plain text, in any mix of languages."""
    words, characters = len(_WORD.findall(text)), len(_CHARACTER.findall(text))
    return words * 60_000 / WORDS_A_MINUTE + characters * 60_000 / CHARACTERS_A_MINUTE


def least_seconds(text: str) -> int:
    """A text's length."""
    return min(math.ceil(reading_ms(text) / 1000), MOST_LENGTH_SECONDS)


def ordinary_seconds(length: int, percent: int = 100) -> int:
    """What an ordinary reader takes over this much of a text: about 235 words or 400 characters a minute."""
    return math.ceil(length * ORDINARY_TIMES_SLOWER * percent / 100)


def believed_percent(mask: int | None, seconds: int, length: int | None) -> int:
    """The share of the parts read, as far as the seconds allow. A text of unknown length sets no pace."""
    if not mask or seconds <= 0:
        return 0
    claimed = mask.bit_count() * 100 // COUNT
    return min(claimed, seconds * 100 // length) if length else claimed


@dataclass(slots=True)
class Coverage:
    """Some of one person's readings of one article, taken together."""

    mask: int = 0
    seconds: int = 0
    # The shortest that the text has been for them, so that making it longer takes nothing away.
    length: int | None = None

    def add(self, mask: int | None, seconds: int, length: int | None) -> None:
        self.mask |= mask or 0
        self.seconds += seconds
        self.length = shortest(self.length, length)

    @property
    def percent(self) -> int:
        return believed_percent(self.mask, self.seconds, self.length)
