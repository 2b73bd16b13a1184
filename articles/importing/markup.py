"""Turns a post's HTML into this site's Markdown, and notes what is lost on the way."""

import html
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urljoin

import nh3
from django.utils.translation import gettext as _
from markdownify import ATX, MarkdownConverter

from articles import markdown
from articles.importing.posts import Post

PARAGRAPH = "\u2029"
CLASSIC_BREAK = re.compile(r"(<pre\b.*?(?:</pre>|\Z))|(<br\s*/?>)\n(?!\n)|(<[^<>]*>)|\n\s*\n", re.DOTALL)
INLINE = {"a", "b", "strong", "i", "em", "del", "s", "_inline"}
SHORTCODE = re.compile(r"""\[/[a-z][\w-]*\]|\[[a-z][\w-]*\s+[\w-]+=["'\w]|\[(gallery|playlist)\]""")
# A block that holds no HTML, because WordPress draws it afresh for each page.
LIVE_BLOCK = re.compile(r"<!-- wp:[^>]*/-->")
CODE = re.compile(r"<(pre|code)\b.*?(</\1>|\Z)|```.*?(```|\Z)|`[^`\n]*`", re.DOTALL)


def words_of(text: str) -> str:
    """A title or summary without its tags. Words in angle brackets are no tags, and stay."""
    if re.search(r"</\w+>|<(br|img)\b", text):
        text = nh3.clean(re.sub(r"<(?=br\b|/p>)", " <", text), tags=set())
    return " ".join(html.unescape(text).split())


def body_of(post: Post) -> tuple[str, list[str]]:
    """The Markdown, and a sentence for each kind of thing in the post that readers will not get."""
    body, notes = post.text, []
    if post.markup != "markdown":
        converter = _Converter(post)
        try:
            body = markdown.trim(converter.convert(converter.source))
        except RecursionError:
            return "", [_("Its HTML is nested too deeply to convert.")]
        notes = list(converter.notes)
        if SHORTCODE.search(CODE.sub("", post.text)):
            notes.append(_("Shortcodes or template tags remain in it as text."))
        if LIVE_BLOCK.search(post.text):
            notes.append(_("Blocks that WordPress fills in, such as reusable ones, are left out."))
    page = markdown.render(body)
    if re.search(r' src="(?!https?:|//)', page):
        notes.append(_("Pictures without a full address will not show. Upload them on the article's page."))
    if ' src="http:' in page:
        notes.append(_("Pictures or films whose addresses do not start with https will not load."))
    if post.markup == "markdown":
        notes += markdown.losses(body.replace("http:", "https:"))
    return body, notes


class _Converter(MarkdownConverter):
    def __init__(self, post: Post) -> None:
        is_classic = post.markup == "classic"
        super().__init__(
            heading_style=ATX,
            table_infer_header=True,
            escape_misc=True,
            sub_symbol="<sub>",
            sup_symbol="<sup>",
            # This site shows every line break, as WordPress does only in a classic post.
            wrap=not is_classic,
            wrap_width=None,
        )
        self.address, self.source = post.address, post.text
        self.notes: dict[str, None] = {}
        if is_classic:
            self.source = CLASSIC_BREAK.sub(
                lambda found: found[1] or found[2] or found[3] or PARAGRAPH, post.text
            )

    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        text = super().process_text(el, parent_tags)  # type: ignore[misc]
        return re.sub(f" ?{PARAGRAPH} ?", "<br><br>" if INLINE & parent_tags else "\n\n", text)

    def full(self, address: str) -> str:
        with suppress(ValueError):
            address = urljoin(self.address, address.strip())
        return re.sub(r"[\s()<>\\|]", lambda found: quote(found[0]), address)

    def convert_a(self, el: Any, text: str, parent_tags: Any) -> str:
        if el.get("href"):
            el["href"] = self.full(el["href"])
        if "\n\n" in text:  # A link cannot reach across paragraphs.
            text = " ".join(text.split())
        return super().convert_a(el, text, parent_tags)  # type: ignore[misc]

    def convert_img(self, el: Any, text: str, parent_tags: Any) -> str:
        # A page that loads its pictures late keeps a placeholder in `src`.
        source = el.get("data-src") or el.get("data-original") or el.get("src", "")
        if not source or source.startswith("data:"):
            return self.drop(el, text, parent_tags)
        description = self.escape(" ".join(el.get("alt", "").split()), parent_tags)  # type: ignore[attr-defined]
        return f"![{description}]({self.full(source)})"

    def convert_video(self, el: Any, text: str, parent_tags: Any) -> str:
        holder = el if el.get("src") else el.find("source", src=True)
        if holder is None:
            return self.drop(el, text, parent_tags)
        return f'\n\n<{el.name} src="{html.escape(self.full(holder["src"]))}"></{el.name}>\n\n'

    def convert_iframe(self, el: Any, text: str, parent_tags: Any) -> str:
        address = self.full(el["src"]) if el.get("src") else ""
        if not address.startswith("http"):
            return self.drop(el, text, parent_tags)
        self.notes[_("An embedded player or page has become a link.")] = None
        return f"\n\n<{address}>\n\n"

    def convert_figure(self, el: Any, text: str, parent_tags: Any) -> str:
        if "wp-block-embed" in el.get("class", []):
            self.notes[_("An embedded player or page has become a link.")] = None
        return self.convert_div(el, text, parent_tags)  # type: ignore[attr-defined]

    def drop(self, el: Any, text: str, parent_tags: Any) -> str:
        self.notes[_("Its <%(tag)s> is left out.") % {"tag": el.name}] = None
        return ""

    convert_audio = convert_video
    convert_aside = convert_center = convert_details = convert_summary = convert_dd = convert_figure
    convert_script = convert_style = convert_form = convert_object = convert_embed = convert_svg = drop
