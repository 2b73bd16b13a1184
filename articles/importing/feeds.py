"""Reads RSS and Atom."""

import html
import io
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import feedparser
from django.utils.translation import gettext as _

from articles.importing.markup import words_of
from articles.importing.posts import BadFile, Contents, Post


def read(xml: str, contents: Contents) -> None:
    # A stream, since feedparser would fetch text that looks like an address.
    # Not sanitised here, so that what the conversion drops can be reported.
    feed = feedparser.parse(
        io.BytesIO(xml.encode()),
        sanitize_html=False,
        response_headers={"content-type": "application/xml; charset=utf-8"},
    )
    if not feed.get("version"):
        raise BadFile(_("This XML is not a WordPress export, RSS or Atom."))
    for entry in feed.entries:
        post = _post(entry, home=feed.feed.get("link", ""), source=feed.feed.get("title", ""))
        if "post-password-form" in post.text:
            contents.left_out[_("Posts behind a password, whose text the feed does not have")] += 1
            continue
        contents.posts.append(post)
        contents.left_out[_("Categories and tags on posts")] += len(entry.get("tags", []))
        contents.left_out[_("Authors' names")] += bool(entry.get("author"))
        contents.left_out[_("Attached files")] += len(entry.get("enclosures", []))


def _html(detail: Any) -> str:
    if not detail:
        return ""
    return html.escape(detail.value).replace("\n", "<br>") if detail.type == "text/plain" else detail.value


def _time(parsed: Any) -> datetime | None:
    return datetime(*parsed[:6]).replace(tzinfo=UTC) if parsed and 1900 < parsed[0] < 9000 else None  # noqa: DTZ001


def _post(entry: Any, *, home: str, source: str) -> Post:
    title, summary = words_of(_html(entry.get("title_detail"))), _html(entry.get("summary_detail"))
    whole = max(map(_html, entry.get("content", [])), key=len, default="")
    address = entry.get("link", "")
    if address.rstrip("/") == home.rstrip("/"):
        address = ""
    name = entry.get("id") or address or f"{title} {entry.get('published', '')}"
    modified_at = _time(dict.get(entry, "updated_parsed"))  # Its own get() falls back on `published`.
    path = PurePosixPath(unquote(address.partition("?")[0].partition("//")[2].partition("/")[2]))
    post = Post(
        # An id such as “12” is unique only within its feed.
        identity=f"feed {name}"
        if "://" in name or name.startswith(("tag:", "urn:"))
        else f"feed {home or source} {name}",
        title=title,
        text=whole or summary,
        markup="html",
        public=entry.get("app_draft", "no").strip().lower() == "no",
        slug=path.parent.name if path.stem == "index" else path.stem,
        summary=words_of(summary) if whole and summary != whole else "",
        address=address,
        published_at=_time(entry.get("published_parsed")) or modified_at,
        modified_at=modified_at,
        is_excerpt=not whole,
    )
    if summary and not whole:
        post.notes.append(_("The feed has only a summary, which may not be the whole text."))
    if entry.get("published") and not post.published_at:
        post.notes.append(_("Its date cannot be read, so the time of the import stands in for it."))
    return post
