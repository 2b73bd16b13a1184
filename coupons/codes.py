import re
import secrets
import unicodedata

# Without 0 and O, 1 and I and L, 2 and Z, 5 and S, 8 and B, U and V.
ALPHABET = "34679ACDEFGHJKMNPQRTWXY"
LENGTH = 16  # 72 bits.
# Visible ASCII, less quotes, markup and separators. MySQL's collations equate É with E and skip
# some characters, but tell all of these apart, so every database agrees on which codes are the same.
CODE = re.compile(r"(?:(?![,;|<>`\"'])[!-~])+")
INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u202d\u2060\ufeff"  # Copying brings these along.


def new_code() -> str:
    number = secrets.randbelow(len(ALPHABET) ** LENGTH)
    letters = []
    for _ in range(LENGTH):
        number, index = divmod(number, len(ALPHABET))
        letters.append(ALPHABET[index])
    return "".join(letters)


def normalise(code: str) -> str:
    """In capitals, without outer spaces or full-width characters."""
    return unicodedata.normalize("NFKC", code).strip().strip(INVISIBLE).strip().upper()
