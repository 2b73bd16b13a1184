"""Makes one thing that was typed in two ways compare as one. Stored keys depend on these rules."""

import re
import unicodedata

# Drawn as nothing, though Unicode does not class them as format marks.
BLANK_MARKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# Drawn as a dash, though Unicode does not class them as one.
OTHER_DASHES = "\u02d7\u2043\u2212\u2500\u2501\u2796"


def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    return "" if category == "Cf" else "-" if category == "Pd" or character in OTHER_DASHES else character


def tidy(text: str) -> str:
    """Still fit to show: ordinary width, no invisible marks, and one kind of dash and of space."""
    if not text.isascii():
        visible = "".join(map(_plain_character, BLANK_MARKS.sub("", text)))
        text = "".join(map(_plain_character, unicodedata.normalize("NFKC", visible)))
    return " ".join(text.split())


def fold(text: str) -> str:
    """For comparing: `tidy`, and without case."""
    return tidy(text).casefold()


def fold_groups(text: str) -> str:
    """For what people type in groups, such as a code or a number: `fold`, and without spaces or dashes."""
    return fold(text).replace(" ", "").replace("-", "")
