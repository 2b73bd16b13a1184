"""CommonMark, adjusted to what writers mean, in Chinese above all."""

import html
import re
from collections.abc import Iterator
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.parser_inline import ParserInline
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock, html_block, paragraph
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from mdit_py_plugins.footnote import footnote_plugin

from articles.markdown import limits
from articles.markdown.limits import Budget

BRACKET = re.compile(
    r"""<!--.*?-->|<(?:!doctype|\?xml)[^<>]*>"""
    r"""|<(?P<end>/?)(?P<name>[a-z][a-z0-9:-]*+)(?P<rest>(?:="[^"]*"|='[^']*'|[^<>])*+)>|<""",
    re.IGNORECASE | re.DOTALL,
)
NEED_NO_END = {"br", "hr", "wbr", "p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody"}
SWITCHES = {"controls", "autoplay", "loop", "muted", "open", "hidden", "reversed", "nowrap", "/"}
# Left open, these would take in the rest of the article.
SWALLOWERS = {"video", "audio", "iframe", "script", "style", "textarea", "template", "svg", "math", "select"}


def _is_html(found: re.Match[str], closed: set[str]) -> bool:
    if not found["name"]:
        return found[0] != "<"
    if found["end"] or re.match(r"\s[^=]*[a-z]\s*=", found["rest"], re.IGNORECASE):
        return True
    name = found["name"].lower()
    return set(found["rest"].lower().split()) <= SWITCHES and (name in closed or name in NEED_NO_END)


def _mended(found: re.Match[str], closed: set[str], budget: Budget) -> str:
    budget.spend()
    if not _is_html(found, closed):
        return html.escape(found[0])
    name = (found["name"] or "").lower()
    return f"{found[0]}</{name}>" if name in SWALLOWERS and name not in closed else found[0]


def _note_end_tags(state: StateCore) -> None:
    state.env["closed"] = set(re.findall(r"</([a-z][a-z0-9:-]*)\s*>", state.src.lower()))


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    found = BRACKET.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(found and _is_html(found, state.env["closed"])) and html_block(state, start, end, silent)


def _escape_words(state: StateCore) -> None:
    mended = partial(_mended, closed=state.env["closed"], budget=state.env["budget"])
    for block in state.tokens:
        for token in block.children or [block]:
            if token.type in ("html_block", "html_inline"):
                token.content = BRACKET.sub(mended, token.content)


def plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("block", "note_end_tags", _note_end_tags)
    parser.block.ruler.at("html_block", _block, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.push("escape_words", _escape_words)


MOST_NESTING = 100  # A list takes two for each level.
MOST_BRACKETS = 20
MOST_ADDRESS = 8000
IDEOGRAPHS = "\u3400-\u9fff\U00020000-\U0003ffff"
CJK = re.compile(f"[\u2e80-\u33ff{IDEOGRAPHS}\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe6f\uff00-\uffef]")
# Chinese belongs to an address only where a part of it starts: /wiki/绿茶, but not /join了解.
ADDRESS = re.compile(
    rf"(?<![a-z])https?://[a-z0-9](?:[-a-z0-9._~:/?#@!$&*+,;=%]|\([-\w.%]*\)|(?<=[/=#])[{IDEOGRAPHS}]+)*"
    r"(?<![.,:;!?*~])",
    re.IGNORECASE,
)
BRACKET_RUN = re.compile(rf"\[+(?=\[{{{MOST_BRACKETS}}})")
PLAYERS = {"video": (".mp4", ".m4v", ".mov", ".webm"), "audio": (".mp3", ".m4a", ".aac", ".ogg", ".wav")}


class _ChineseState(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        """CommonMark wants a space outside `**注意：**`, and Chinese is written without spaces."""
        run = super().scanDelims(start, canSplitWord)
        end = start + run.length
        before = self.src[start - 1] if start else " "
        after = self.src[end] if end < self.posMax else " "
        if not canSplitWord or not CJK.search(before + after):
            return run
        return run._replace(
            can_open=run.can_open or not (after.isspace() or after in "，。、；：！？”’）》」』】"),
            can_close=run.can_close or not (before.isspace() or before in "“‘（《「『【"),
        )


class _ChineseInline(ParserInline):
    def skipToken(self, state: StateInline) -> None:
        """Each `[` looks this far for its end, so the depth that lists need would be slow here."""
        if state.level < MOST_BRACKETS:
            super().skipToken(state)
        else:
            state.cache[state.pos] = state.pos = state.posMax

    def parse(self, src: str, md: MarkdownIt, env: EnvType, tokens: list[Token]) -> list[Token]:
        state = _ChineseState(src, md, env, limits.Tokens(env["budget"]))
        self.tokenize(state)
        for rule in self.ruler2.getRules(""):
            rule(state)
        tokens += state.tokens
        return tokens


def _bracket_run(state: StateInline, silent: bool) -> bool:
    """Takes in one step the brackets that are too deep to open a link."""
    run = BRACKET_RUN.match(state.src, state.pos, state.posMax)
    if run:
        state.pending += "" if silent else run[0]
        state.pos = run.end()
    return bool(run)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Stops nesting just short of the depth at which the parser drops the rest of the text."""
    return state.level >= MOST_NESTING - 3 and paragraph(state, start, end, silent)


def _align_cells(state: StateCore) -> None:
    """The content security policy allows no style attribute."""
    for token in state.tokens:
        if style := token.attrs.pop("style", None):
            token.attrs["align"] = str(style).removeprefix("text-align:")


def _note_unused_footnotes(state: StateCore) -> None:
    """The next rule drops them: those that nothing refers to, and all but the last of one name."""
    notes = [token for token in state.tokens if token.type == "footnote_reference_open"]
    last = {token.meta["label"]: token for token in notes}
    state.env["unused_footnotes"] = [
        token.map[0] + 1
        for token in notes
        if token.map
        and (
            last[label := token.meta["label"]] is not token or state.env["footnotes"]["refs"][f":{label}"] < 0
        )
    ]


def _link_addresses(state: StateCore) -> None:
    for block in state.tokens:
        if block.children and "://" in block.content:
            block.children = list(_with_links(block.children, state.env["budget"]))


def _with_links(tokens: list[Token], budget: limits.Budget) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        tag = token.content.lower() if token.type == "html_inline" else ""
        if token.tag == "a" or re.match(r"</?a[\s>]", tag):
            in_link = token.nesting == 1 or tag.startswith("<a")
        if token.type == "text" and not in_link:
            done = 0
            for found in ADDRESS.finditer(token.content):
                for _token in range(4):
                    budget.spend()
                yield Token("text", "", 0, content=token.content[done : found.start()])
                yield Token("link_open", "a", 1, attrs={"href": parser.normalizeLink(found[0])})
                yield Token("text", "", 0, content=found[0])
                yield Token("link_close", "a", -1)
                done = found.end()
            token.content = token.content[done:]
        yield token


def _image_or_player(
    renderer: RendererHTML, tokens: list[Token], index: int, options: OptionsDict, env: EnvType
) -> str:
    """Writers put a film in as they would a picture."""
    image, token = renderer.image(tokens, index, options, env), tokens[index]
    for tag, endings in PLAYERS.items():
        if str(token.attrs["src"]).partition("?")[0].lower().endswith(endings):
            token.attrs["title"] = token.attrs.pop("alt")
            return f"<{tag}{renderer.renderAttrs(token)}></{tag}>"
    return image


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """No server takes so long an address, and encoding one can take seconds."""
        return url if len(url) > MOST_ADDRESS else super().normalizeLink(url)

    def normalizeLinkText(self, link: str) -> str:
        return link if len(link) > MOST_ADDRESS else super().normalizeLinkText(link)


parser = _Parser()
parser.inline = _ChineseInline()
parser.configure("commonmark", {"breaks": True, "maxNesting": MOST_NESTING})
parser.enable(["table", "strikethrough"]).use(plugin).use(limits.plugin)
parser.use(footnote_plugin, inline=False)
parser.block.ruler.before("table", "too_deep", _too_deep)
parser.inline.ruler.before("link", "bracket_run", _bracket_run)
parser.core.ruler.before("footnote_tail", "note_unused_footnotes", _note_unused_footnotes)
parser.core.ruler.push("align_cells", _align_cells)
parser.core.ruler.push("link_addresses", _link_addresses)
parser.add_render_rule("footnote_block_open", lambda *_: "<hr>\n<ol>\n")
parser.add_render_rule("footnote_block_close", lambda *_: "</ol>\n")
parser.add_render_rule("image", _image_or_player)
