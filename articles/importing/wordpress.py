"""Reads WordPress's export file (WXR)."""

import html
import re
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from django.utils import timezone
from django.utils.translation import gettext as _

from articles.importing.markup import words_of
from articles.importing.posts import BadFile, Contents, Post

NAMESPACE = re.compile(r"\{(https?://wordpress\.org/export/[\d.]+/)\}wxr_version")
CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
SHORTCODE = re.compile(
    r"(?<!\[)\[(?P<name>(?:wp_)?caption|embed|gallery|audio|video)(?P<options>\s[^\[\]]*)?\]"
    r"(?:(?P<inside>(?:(?!\[(?P=name)\b).){0,5000}?)\[/(?P=name)\])?",
    re.DOTALL,
)


def namespace_of(root: Element) -> str | None:
    """It holds the format's version. None if the file is not an export."""
    found = (NAMESPACE.fullmatch(child.tag) for child in root.iterfind("channel/*"))
    return next((match[1] for match in found if match), None)


def read(root: Element, namespace: str, contents: Contents) -> None:
    wp, items = f"{{{namespace}}}", root.findall("channel/item")
    files = {_text(item, f"{wp}post_id"): _text(item, f"{wp}attachment_url") for item in items}
    for item in items:
        kind = _text(item, f"{wp}post_type")
        if kind != "post":
            names = {"page": _("WordPress pages"), "attachment": _("Files of the media library")}
            contents.left_out[names.get(kind, _("Other items, such as menus and templates"))] += 1
        elif _text(item, f"{wp}status") in ("trash", "auto-draft"):
            contents.left_out[_("Posts in the trash")] += 1
        else:
            contents.posts.append(_post(item, namespace, files))
            meta = [key.text for key in item.iterfind(f"{wp}postmeta/{wp}meta_key")]
            contents.left_out[_("Comments")] += len(item.findall(f"{wp}comment"))
            contents.left_out[_("Categories and tags on posts")] += len(item.findall("category"))
            contents.left_out[_("Authors' names")] += bool(_text(item, "{*}creator"))
            contents.left_out[_("Custom fields")] += sum(not (key or "").startswith("_") for key in meta)
            contents.left_out[_("Cover pictures")] += "_thumbnail_id" in meta


def _text(item: Element, tag: str) -> str:
    return item.findtext(tag, "").strip()


def _post(item: Element, namespace: str, files: dict[str, str]) -> Post:
    wp, title = f"{{{namespace}}}", words_of(_text(item, "title"))
    number, status, text = _text(item, f"{wp}post_id"), _text(item, f"{wp}status"), _text(item, CONTENT)
    if not number:
        raise BadFile(_("The post “%(title)s” has no wp:post_id. Export it again.") % {"title": title})
    local = _time(_text(item, f"{wp}post_date"))
    post = Post(
        # Plugins that copy a post copy its guid too.
        identity=f"wordpress {number} {_text(item, 'guid') or _text(item, 'link')}",
        title=title,
        text=SHORTCODE.sub(lambda found: _expanded(found, files), text),
        markup="html" if "<!-- wp:" in text else "classic",
        public=status == "publish" and not item.findtext(f"{wp}post_password"),
        slug=unquote(_text(item, f"{wp}post_name")),
        summary=words_of(_text(item, f"{{{namespace}excerpt/}}encoded")),
        address=_text(item, "link"),
        published_at=_time(_text(item, f"{wp}post_date_gmt"))
        or (local and timezone.make_aware(local.replace(tzinfo=None))),
        modified_at=_time(_text(item, f"{wp}post_modified_gmt")),
    )
    if status == "future":
        post.notes.append(_("Scheduled in WordPress, and a draft here."))
    elif status == "private" or item.findtext(f"{wp}post_password"):
        post.notes.append(_("Private or behind a password, and a draft here."))
    return post


def _time(text: str) -> datetime | None:
    """A draft's is all zeros."""
    with suppress(ValueError):
        if 1900 < (time := datetime.fromisoformat(text)).year < 9000:
            return time.replace(tzinfo=UTC)
    return None


def _expanded(found: re.Match[str], files: dict[str, str]) -> str:
    """WordPress's own shortcodes, as HTML. One that cannot be worked out stays, and is reported later."""
    name, inside = found["name"], found["inside"] or ""
    options = dict(re.findall(r"""\b(\w+)=["']([^"']*)""", found["options"] or ""))
    if name.endswith("caption"):
        picture, end, words = inside.partition("</a>" if inside.lstrip().startswith("<a") else ">")
        return f"<p>{picture}{end}</p><p>{words or options.get('caption', '')}</p>"
    if name == "gallery":
        pictures = [files.get(number.strip(), "") for number in options.get("ids", "").split(",")]
        tags = "".join(f'<p><img src="{html.escape(each)}"></p>' for each in pictures)
        return tags if all(pictures) else found[0]
    source = next((each for each in (inside, *options.values()) if each.startswith("http")), None)
    tag = "iframe" if name == "embed" else name
    return f'<{tag} src="{html.escape(html.unescape(source))}"></{tag}>' if source else found[0]
