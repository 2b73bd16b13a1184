"""Reads RSS and Atom."""

import html
import io
from pathlib import PurePosixPath
from urllib.parse import unquote

import feedparser
from django.utils.translation import gettext as _
from feedparser import FeedParserDict

from articles.importing.markup import words_of
from articles.importing.posts import BadFile, Contents, Post, time_of


def read(xml: bytes, contents: Contents) -> None:
    # A stream, since feedparser would fetch text that looks like an address.
    # Not sanitised here, so that what the conversion drops can be reported.
    try:
        feed = feedparser.parse(
            io.BytesIO(xml),
            sanitize_html=False,
            resolve_relative_uris=False,
            response_headers={"content-type": "application/xml; charset=utf-8"},
        )
    except Exception as error:  # Elements in an order that it does not expect raise anything.
        raise BadFile(_("This XML is not a WordPress export, RSS or Atom.")) from error
    if not feed.get("version"):
        raise BadFile(_("This XML is not a WordPress export, RSS or Atom."))
    for entry in feed.entries:
        if not _is_post(entry):
            contents.left_out[_("Other items, such as menus and templates")] += 1
            continue
        post = _post(entry, home=feed.feed.get("link", "")[:1000], source=feed.feed.get("title", "")[:1000])
        if "post-password-form" in post.text:
            contents.left_out[_("Posts behind a password, whose text the feed does not have")] += 1
            continue
        contents.add(post)
        contents.left_out[_("Categories and tags on posts")] += len(entry.get("tags", []))
        contents.left_out[_("Authors' names")] += bool(entry.get("author"))
        contents.left_out[_("Attached files")] += len(entry.get("enclosures", []))


def _html(detail: FeedParserDict) -> str:
    if not detail:
        return ""
    return html.escape(detail.value).replace("\n", "<br>") if detail.type == "text/plain" else detail.value


def _is_post(entry: FeedParserDict) -> bool:
    """Blogger's export has its comments, pages and settings as entries too."""
    kinds = [tag.term or "" for tag in entry.get("tags", []) if (tag.scheme or "").endswith("#kind")]
    return entry.get("blogger_type", "POST") == "POST" and all(kind.endswith("#post") for kind in kinds)


def _post(entry: FeedParserDict, *, home: str, source: str) -> Post:
    title, summary = words_of(_html(entry.get("title_detail"))), _html(entry.get("summary_detail"))
    whole = max(map(_html, entry.get("content", [])), key=len, default="")
    address = entry.get("link", "")
    if address.rstrip("/") == home.rstrip("/"):
        address = ""
    name = entry.get("id") or address or f"{title} {entry.get('published', '')}"
    published, updated = entry.get("published", ""), dict.get(entry, "updated", "")  # Its get() falls back.
    modified_at = time_of(updated)
    path = PurePosixPath(unquote(address.partition("?")[0].partition("//")[2].partition("/")[2]))
    post = Post(
        # An id such as “12” is unique only within its feed.
        identity=f"feed {name}"
        if "://" in name or name.startswith(("tag:", "urn:"))
        else f"feed {home or source} {name}",
        title=title,
        content=whole or summary,
        markup="html",
        public=entry.get("app_draft", "no").strip().lower() == "no"
        and entry.get("blogger_status", "LIVE") == "LIVE",
        slug=path.parent.name if path.stem == "index" else path.stem,
        summary=words_of(summary) if whole and summary != whole else "",
        address=address,
        published_at=time_of(published) if published else modified_at,
        base=(entry.get("content") or [entry.get("summary_detail") or {}])[0].get("base", ""),
        is_from_feed=True,
        modified_at=modified_at,
        is_excerpt=not whole,
    )
    if summary and not whole:
        post.notes.append(_("The feed has only a summary, which may not be the whole text."))
    if (published or updated) and not post.published_at:
        post.notes.append(_("Its date cannot be read, so the time of the import stands in for it."))
    return post
