"""An article's Markdown as HTML that is safe to put in a page."""

from functools import lru_cache

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore


def _align_cells(state: StateCore) -> None:
    """The content security policy allows no style attribute."""
    for token in state.tokens:
        if style := token.attrs.pop("style", None):
            token.attrs["align"] = str(style).removeprefix("text-align:")


_parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_parser.core.ruler.push("align_cells", _align_cells)


@lru_cache(maxsize=32)  # A crowd reads the same few articles.
def render(text: str) -> SafeString:
    return mark_safe(nh3.clean(_parser.render(text), url_schemes={"http", "https", "mailto", "tel"}))
