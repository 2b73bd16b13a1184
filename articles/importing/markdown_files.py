"""Reads a Markdown file with front matter, as Hugo, Jekyll, Hexo and their like keep it."""

import re
import tomllib
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urljoin

import yaml
from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _

from articles import markdown
from articles.importing.posts import BadFile, Contents, Post
from readingsite.core.folding import fold, tidy

OPENING = re.compile(
    r"\s*(?:(?P<fence>-{3,}|\+{3})[ \t]*\n|(?=title[:：]))", re.IGNORECASE
)  # Hexo needs no fence.
DATED_NAME = re.compile(r"(?:(?P<day>\d{4}-\d\d-\d\d)-)?(?P<slug>.*)", re.DOTALL)
YES, NO = {"true", "yes", "y", "on", "1", "是"}, {"false", "no", "n", "off", "0", "否"}
# Each field that can hide a post, with the answers that do.
SWITCHES = {"draft": YES, "private": YES, "hidden": YES, "unlisted": YES, "publish": NO, "published": NO}
PUBLIC = {"", "publish", "published", "public"}
DATES = ("date", "pubdate", "publishdate")
SUMMARIES = ("summary", "description", "excerpt")
ADDRESSES = ("canonical_url", "canonicalurl", "canonical", "url", "permalink")
USED = {"title", "slug", "status", "visibility", "password", *SWITCHES, *DATES, *SUMMARIES, *ADDRESSES}


class _Loader(yaml.BaseLoader):
    """Keeps every value as text, so that the title 1.10 and the slug “no” stay what they are."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _value in node.value if isinstance(key.value, str)]
        if len(set(names)) < len(names):
            raise yaml.MarkedYAMLError(problem=_("a field is given twice"))
        return super().construct_mapping(node, deep)


def read(path: PurePosixPath, text: str, contents: Contents, *, pattern: str) -> None:
    """`pattern` is the posts' address on their own site, with {slug} in it, or empty."""
    fields, body = _split(re.sub(r"\r\n?", "\n", text))
    name = tidy(path.parent.name if path.stem == "index" and path.parent.name else path.stem)
    named: Any = DATED_NAME.fullmatch(name)
    title, slug = _first(fields, "title"), _first(fields, "slug")
    heading = re.match(r"\s*# +(.+)", body)
    if heading and title in ("", heading[1].strip()):
        title, body = heading[1].strip(), body[heading.end() :]
    date = _first(fields, *DATES)
    if re.match(r"\d{4}\D", _first(fields, "published")):  # Some generators keep the date there.
        date = str(fields.pop("published"))
    address = _first(fields, *ADDRESSES)
    if pattern:
        try:
            address = urljoin(pattern.replace("{slug}", slug or named["slug"]), address)
        except ValueError:
            address = ""
    post = Post(
        identity=f"markdown {slug or name}",
        title=title or named["slug"],
        text=markdown.trim(re.sub(r"(?m)^<!--\s*more\s*-->\n", "", body)),
        markup="markdown",
        public=_is_public(fields) and bool(fields) and not {"_drafts", "drafts"} & set(path.parts),
        slug=slug or named["slug"],
        summary=_first(fields, *SUMMARIES),
        address=address,
        published_at=_time(date or named["day"]),
    )
    if not fields:
        post.notes.append(_("It has no front matter, so it is a draft."))
    if re.search(r"\{\{[<%]|\{%", body):
        post.notes.append(_("Shortcodes or template tags remain in it as text."))
    contents.posts.append(post)
    contents.left_out.update(
        _("The field “%(name)s”") % {"name": key[:50]} for key in fields if key not in USED
    )


def _split(text: str) -> tuple[dict[str, Any], str]:
    opening = OPENING.match(text)
    if not opening:
        return {}, text
    is_toml = opening["fence"] == "+++"
    closing = re.compile(r"^\+{3}[ \t]*$" if is_toml else r"^(-{3,}|\.{3})[ \t]*$", re.MULTILINE)
    end = closing.search(text, opening.end())
    if not end:
        raise BadFile(_("Its front matter has no closing line. Add --- or +++ after it."))
    # Padded, so that an error gives the line's number in the file.
    matter = "\n" * text.count("\n", 0, opening.end()) + text[opening.end() : end.start()]
    matter = matter.expandtabs(2).replace("\xa0", " ")  # YAML knows only the plain space.
    try:
        fields = tomllib.loads(matter) if is_toml else yaml.load(matter, _Loader) or {}
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "").split())[:300]
        detail = _("Its front matter cannot be read (%(cause)s). Text with a colon or a sign needs quotes.")
        raise BadFile(detail % {"cause": cause}) from error
    if not isinstance(fields, dict) or any(re.search("[:：]", key) for key in fields):
        raise BadFile(_("Write its front matter as “name: value”, with an English colon and a space."))
    return {fold(key): value for key, value in fields.items()}, text[end.end() :]


def _first(fields: dict[str, Any], *names: str) -> str:
    for name in names:
        if isinstance(fields.get(name), list | dict):
            raise BadFile(_("“%(name)s” must be text. Put it in quotation marks.") % {"name": name})
        if value := " ".join(str(fields.get(name, "")).split()):
            return value
    return ""


def _is_public(fields: dict[str, Any]) -> bool:
    answers = {name: fold(_first(fields, name)) for name in SWITCHES}
    for name, answer in answers.items():
        if answer and answer not in YES | NO:
            detail = _("“%(name)s” must be true or false, not “%(value)s”.")
            raise BadFile(detail % {"name": name, "value": answer[:50]})
    return (
        not any(answer in SWITCHES[name] for name, answer in answers.items())
        and not _first(fields, "password")
        and {fold(_first(fields, "status")), fold(_first(fields, "visibility"))} <= PUBLIC
    )


def _time(text: str | None) -> datetime | None:
    if not text:
        return None
    plain = re.sub(
        r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)日?",
        lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}",
        tidy(text),
    )
    try:
        time = parse_datetime(plain)
    except ValueError:
        time = None
    if time is None or not 1900 < time.year < 9000:
        detail = _("The date “%(value)s” is unclear. Write it as 2026-03-31 or 2026-03-31 20:00.")
        raise BadFile(detail % {"value": text[:50]})
    return time if timezone.is_aware(time) else timezone.make_aware(time)
