"""An article's Markdown as HTML that is safe to put in a page, and word of whatever that leaves out."""

import html
import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from html.parser import HTMLParser
from typing import Any

import nh3
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it.rules_block.table import escapedSplit

from articles.markdown.parser import parser

_PLAYER = {"controls": "", "preload": "metadata"}
_cleaner = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"video", "audio", "source"},
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {
        "*": {"lang", "title"},
        "video": {"src", "poster", "loop", "muted", "width", "height"},
        "audio": {"src", "loop"},
        "source": {"src", "type"},
    },
    set_tag_attribute_values={"video": _PLAYER | {"playsinline": ""}, "audio": _PLAYER},
    url_schemes={"http", "https", "mailto", "tel"},
)


def trim(text: str) -> str:
    """Without the blank space around it, but with the wide spaces that indent a Chinese paragraph."""
    return text.rstrip().lstrip(string.whitespace + "\ufeff")


@lru_cache(maxsize=32)  # A crowd reads the same few articles.
def render(text: str) -> SafeString:
    return mark_safe(_cleaner.clean(parser.render(text)))


def plain_text(text: str) -> str:
    """The words that a reader sees, and the pictures' descriptions."""
    page = re.sub(r'<img [^>]*?alt="([^"]*)"[^>]*>', r" \1 ", render(text))
    page = re.sub(r"<(?=(?:br|p|div|li|td|th)\b)", " <", page)
    return html.unescape(nh3.clean(page, tags=set()))


class _Inventory(HTMLParser):
    """Counts a page's tags, attributes and comments, and notes what it would load over plain HTTP."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.parts: Counter[str] = Counter()
        self.insecure: list[str] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.parts[f"<{tag}>"] += 1
        for name, value in attrs:
            if not (tag == "code" and name == "class"):  # A fenced block's language.
                self.parts[f"<{tag} {name}>"] += 1
            if name in ("src", "poster") and value and value.lower().startswith("http:"):
                self.insecure.append(value)

    def handle_comment(self, data: str) -> None:
        self.parts["<!-- -->"] += 1

    handle_pi = handle_decl = unknown_decl = handle_comment  # type: ignore[assignment]


def losses(text: str) -> list[str]:
    """A sentence for each kind of thing in the text that readers will not get."""
    env: dict[str, Any] = {}
    tokens = parser.parse(text, env)
    page = parser.renderer.render(tokens, parser.options, env)
    typed, shown = _Inventory(page), _Inventory(render(text))
    gone = typed.parts - shown.parts
    removed = [part for part in gone if " " not in part or part.split()[0] + ">" not in gone]
    unused = [each for each in env.get("references", {}).values() if html.escape(each["href"]) not in page]
    definitions = [each["map"][0] + 1 for each in unused + env.get("duplicate_refs", [])]
    found: dict[str, list[Any]] = {
        _("Readers will not get this HTML, which is not allowed: %(list)s."): removed,
        _("These will not load, because their addresses do not start with https: %(list)s."): shown.insecure,
        _(
            "These lines are hidden, because “[name]: text” defines a link. "
            "Put a backslash before the bracket to show them: %(list)s."
        ): definitions,
        _(
            "These table lines have more cells than the heading, and the extra ones are hidden: %(list)s."
        ): list(_overfull_rows(text, tokens)),
    }
    return [
        sentence % {"list": ", ".join(map(str, items[:10])) + ("…" if items[10:] else "")}
        for sentence, items in found.items()
        if items
    ]


def _overfull_rows(text: str, tokens: list[Any]) -> Iterator[int]:
    lines, columns = re.split(r"\r\n?|\n", text), 0
    for token in tokens:
        if token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and columns:
            cells = escapedSplit(lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if "".join(cells[columns:]).strip():
                yield token.map[0] + 1
