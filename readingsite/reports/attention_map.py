"""Sets who read each part beside that part's own words, and says in words how reading is judged."""

import re
from dataclasses import dataclass
from functools import lru_cache
from html.parser import HTMLParser
from itertools import groupby

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from articles import markdown
from articles.models import Article
from articles.reading import parts
from readingsite.reports.attention import THROUGH_PERCENT, Attention
from readingsite.reports.layout import NUMBER, PERCENT, TEXT, Part, Table, ratio

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {"p", "div", "li", "dt", "dd", "tr", "td", "th", "pre", "br", "blockquote", "figcaption"}
PICTURES = {"img", "video", "audio"}
MOST_LINES = 6
# The rest of a word, or of a short Chinese clause.
REST = re.compile(r"[\u3400-\u9fff]{0,3}[，。、；：！？]|[!-~\xc0-\u1fff]{0,30}")
# A Latin stop counts only before a capital or Chinese, which leaves out "e.g. this" and "p. 5".
SENTENCE_END = re.compile(r"""[。！？]+[”’」』）]*|[.!?]["'”’)]* (?=["'“‘(]?[A-Z\u3400-\u9fff])""")
# How far, in parts, a cut may move to fall between sentences. Each row still holds its part's middle.
REACH = 0.4


@dataclass
class _Block:
    tag: str
    text: str = ""
    starts_mid_sentence: bool = False

    @property
    def shown(self) -> str:
        if self.tag in PICTURES:
            return _("[picture]")
        return f"…{self.text}" if self.starts_mid_sentence else self.text

    @property
    def weight(self) -> float:
        return parts.PICTURE_MS if self.tag in PICTURES else parts.reading_ms(self.text)


class _Blocks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks = [_Block("p")]

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in PICTURES:
            self.blocks += [_Block(tag), _Block("p")]
        elif tag in BLOCKS:
            self.blocks.append(_Block(tag))

    def handle_endtag(self, tag: str) -> None:
        if tag in BLOCKS:
            self.blocks.append(_Block("p"))

    def handle_data(self, data: str) -> None:
        self.blocks[-1].text += data


def _split_at(text: str, stops: list[int], share: float, *, reach: float) -> int:
    """About that far into the text: at a stop if one is within reach, and otherwise not inside a word."""
    place = round(len(text) * min(max(share, 0), 1))
    nearest = min(stops, key=lambda stop: abs(stop - place))
    if abs(nearest - place) <= reach * len(text):
        return nearest
    rest = REST.match(text, place) if place else None
    return rest.end() if rest else place


@lru_cache(maxsize=16)
def cut(body: str) -> list[list[_Block]]:
    """The text in its parts, which are equal in reading time, as a reader's page cuts it."""
    parser = _Blocks()
    parser.feed(markdown.render(body))
    weighed = [(block, weight) for block in parser.blocks if (weight := block.weight)]
    size, done = sum(weight for _block, weight in weighed) / parts.COUNT, 0.0
    pieces: list[list[_Block]] = [[] for _part in range(parts.COUNT)]
    for block, weight in weighed:
        text, first = " ".join(block.text.split()), min(int(done / size + 1e-9), parts.COUNT - 1)
        last = first if block.tag in HEADINGS else min(int((done + weight) / size - 1e-9), parts.COUNT - 1)
        stops = [0, *(stop.end() for stop in SENTENCE_END.finditer(text)), len(text)]
        places = [
            _split_at(text, stops, (part * size - done) / weight, reach=REACH * size / weight)
            for part in range(first + 1, last + 1)
        ]
        for part, (start, end) in enumerate(zip([0, *places], [*places, len(text)], strict=True), first):
            if (words := text[start:end].strip()) or block.tag in PICTURES:
                pieces[part].append(_Block(block.tag, words, start not in stops))
        done += weight
    return pieces


def _lines(blocks: list[_Block], most_letters: int) -> list[tuple[bool, str]]:
    """The headings, and the start of the words between them."""
    lines: list[tuple[bool, str]] = []
    for is_heading, run in groupby(blocks, lambda block: block.tag in HEADINGS):
        text = " ".join(block.shown for block in run)
        # A Chinese character takes the room of two letters.
        width = 1 if len(text.encode()) < 2 * len(text) else 2
        if is_heading:
            lines.append((True, Truncator(text).chars(100)))
        elif text and most_letters > 0:
            lines.append((False, Truncator(text).chars(max(most_letters // width, 20))))
            most_letters -= len(text) * width
    return lines[:MOST_LINES]


def attention_map(attention: Attention, article: Article | None, *, most_letters: int = 320) -> list[Part]:
    """By position alone without an article, or where its text is on another site."""
    pieces = cut(article.body) if article and not article.external_url else [[]] * parts.COUNT
    step, measured = 100 // parts.COUNT, attention.measured
    return [
        Part(
            f"{number * step}–{(number + 1) * step}%",
            _lines(blocks, most_letters),
            ratio(100 * attention[f"read {number}"], measured, 0),
            ratio(100 * attention[f"left {number}"], measured, 0),
        )
        for number, blocks in enumerate(pieces)
    ]


def map_table(shown: list[Part], groups: dict[str, Attention]) -> Table:
    """The map, for an export."""
    columns = [
        (_("Part of the text"), TEXT),
        (_("Text"), TEXT),
        (_("Read it"), PERCENT),
        (_("Stopped here"), PERCENT),
    ]
    columns += [(f"{name} · {what}", NUMBER) for name in groups for what in (_("Read it"), _("Stopped here"))]
    rows = [
        [
            part.position,
            " ".join(text for _is_heading, text in part.lines),
            part.read,
            part.left,
            *(group[f"{what} {number}"] for group in groups.values() for what in ("read", "left")),
        ]
        for number, part in enumerate(shown)
    ]
    return Table("map", _("Attention map"), columns, lambda: rows, notes=[map_note()])


def definitions() -> list[str]:
    through = _("Read through: at least %(percent)s%% of the text was on screen for long enough to be read.")
    return [
        through % {"percent": THROUGH_PERCENT},
        _("Skimmed: got to the last tenth of the text, without reading it through."),
        _("Left early: did neither."),
    ]


def map_note() -> str:
    return _(
        "The text is cut into 20 parts that take equally long to read. “Stopped here” is the furthest "
        "part that was read, even by someone who then skimmed to the end. The words are today's: an edit "
        "may have moved them since."
    )
