"""What every reader of a format gives."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


class BadFile(Exception):
    """Its text gives the cause and the cure."""


@dataclass
class Post:
    # What its source knows it by, whatever its title and slug become.
    identity: str
    title: str
    text: str
    # In WordPress's "classic" HTML, a blank line ends a paragraph.
    markup: Literal["html", "classic", "markdown"]
    public: bool
    slug: str = ""
    summary: str = ""
    address: str = ""
    published_at: datetime | None = None
    modified_at: datetime | None = None
    # A feed's summary stands in for the text, and may be only its beginning.
    is_excerpt: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass
class Contents:
    posts: list[Post] = field(default_factory=list)
    # How many of each kind of thing have no place here, such as comments.
    left_out: Counter[str] = field(default_factory=Counter)
