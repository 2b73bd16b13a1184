"""What makes a cell a code."""

import re

from django.utils.translation import gettext as _

from coupons.codes import CODE
from coupons.partner.files import Damaged
from readingsite.core.folding import tidy
from readingsite.pool.models import CODE_LENGTH_LIMIT

# How people keep a spreadsheet from reading a code as a number.
KEPT_AS_TEXT = re.compile(r"=\"(.*)\"|'(.*)")
# 2.19E+26, 2E+26 and 1234.0, but not the hexadecimal 12E45.
MANGLED_NUMBER = re.compile(r"\d[.,]\d+E[+-]?\d+|\d+E\+\d+|\d+\.00?")
MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"  # As a spreadsheet spells it: DEC-25 is a code.
DAY = r"(0?[1-9]|[12]\d|3[01])"
MANGLED_DATE = re.compile(
    rf"{MONTH}-\d\d(\d\d)?|\d\d?-{MONTH}(-\d\d(\d\d)?)?|(19|20)\d\d[-/.]{DAY}[-/.]{DAY}"
    rf"|{DAY}[-/.]{DAY}[-/.](19|20)\d\d|{DAY}/{DAY}(/\d\d)?|\d\d?:\d\d(:\d\d)?"
)
PLACEHOLDER = re.compile(r"=.*|#(N/A|[A-Z/0]+[!?])|N/A|NULL|NONE|NAN|[^A-Z0-9]+")


def code_as_given(cell: str) -> str:
    """In its own case, since the partner's till may mind."""
    code = tidy(cell)
    kept = KEPT_AS_TEXT.fullmatch(code)
    return tidy(kept[1] or kept[2] or "") if kept else code


def code_in(cell: str) -> str:
    return code_as_given(cell).upper()


def fault_of(cell: str, code: str) -> str | None:
    capitals = code.upper()
    if isinstance(cell, Damaged) or MANGLED_NUMBER.fullmatch(capitals) or MANGLED_DATE.fullmatch(code):
        cause = _(
            "a spreadsheet has turned the code into a number or date, “%(code)s”, and digits may be lost. "
            "Get the original list, and keep the column as text."
        )
    elif len(code) > CODE_LENGTH_LIMIT:
        cause = _("“%(code)s” is longer than 64 characters.")
    elif not CODE.fullmatch(code):
        cause = _(
            "“%(code)s” is not a code. Use A to Z, digits and ASCII signs, with no space, quote, comma, "
            "semicolon, bar or angle bracket."
        )
    elif PLACEHOLDER.fullmatch(capitals):
        cause = _("“%(code)s” is a formula, an error or a placeholder, not a code.")
    else:
        return None
    return cause % {"code": shown(cell)}


def shown(cell: str) -> str:
    """Short and printable, for a message."""
    text = "".join(letter if letter.isprintable() else "\ufffd" for letter in cell.strip()[:71])
    return text[:70] + "…" if len(text) > 70 else text
