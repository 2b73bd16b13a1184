"""Finds out what the given files are, and reads all of them before anything is saved."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from bs4.dammit import EncodingDetector
from django.utils.translation import gettext as _

from articles.importing import feeds, markdown_files, wordpress
from articles.importing.posts import BadFile, Contents
from readingsite.core.decoding import decode
from readingsite.core.limits import MIB, too_large

MOST_MIB = 200  # All of it is held in memory.
MOST_POSTS = 50_000
MARKDOWN = {".md", ".markdown", ".mdown", ".mdx"}
XML = {".xml", ".rss", ".atom", ".wxr"}
# XML forbids these, but WordPress exports whatever was pasted into a post.
CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]")

File = tuple[str, bytes]


def from_disk(path: Path) -> list[File]:
    if not path.is_dir():
        _check_size(path.stat().st_size)
        return [(path.name, path.read_bytes())]
    # With the folder's own name, which may be “_drafts”.
    paths = {f"{path.resolve().name}/{each.relative_to(path).as_posix()}": each for each in path.rglob("*")}
    names = _wanted(name for name, each in paths.items() if each.is_file())
    _check_size(sum(paths[name].stat().st_size for name in names))
    return [(name, paths[name].read_bytes()) for name in names]


def read(files: Iterable[File], *, pattern: str = "") -> Contents:
    """`pattern` gives Markdown files their addresses. Raises BadFile."""
    if pattern and not re.fullmatch(r"https?://[\w.:-]+/\S*\{slug\}\S*", pattern):
        raise BadFile(_("The posts' address must look like https://example.com/posts/{slug}/."))
    contents, size = Contents(), 0
    names: dict[str, str] = {}
    for name, data in (each for file in files for each in _unpacked(*file)):
        _check_size(size := size + len(data))
        path = PurePosixPath(name)
        try:
            if path.suffix.lower() in MARKDOWN:
                markdown_files.read(path, _decoded(data), contents, pattern=pattern)
                if other := names.get(identity := contents.posts[-1].identity):
                    detail = _("It has the same slug or name as %(other)s. Give one of them another slug.")
                    raise BadFile(detail % {"other": other})
                names[identity] = name
            else:
                _read_xml(data, contents)
        except BadFile as error:
            raise BadFile(f"{name}: {error}") from error
        if len(contents.posts) > MOST_POSTS:
            raise BadFile(_("There are more than 50,000 posts. Import them in parts."))
    if not contents.posts:
        raise BadFile(_("There are no posts in it. WordPress's pages and media are not imported."))
    _drop_repeats(contents)
    return contents


def _check_size(size: int) -> None:
    if size > MOST_MIB * MIB:
        raise BadFile(too_large(f"{MOST_MIB} MiB"))


def _wanted(names: Iterable[str]) -> list[str]:
    """A folder's Markdown files or, if it has none, its XML files."""
    skipped = re.compile(r"/\.|(^|/)(__MACOSX|node_modules|archetypes|scaffolds)/|(^|/)(\._|_index\.)")
    seen = sorted(name for name in names if not skipped.search(name))
    for endings in (MARKDOWN, XML):
        if found := [name for name in seen if PurePosixPath(name).suffix.lower() in endings]:
            return found
    raise BadFile(_("There is no Markdown or XML file in it."))


def _unpacked(name: str, data: bytes) -> Iterator[File]:
    if not data.startswith(b"PK"):
        yield name, data
        return
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            parts = {_name_of(part): part for part in archive.infolist() if not part.is_dir()}
            names = _wanted(parts)
            _check_size(sum(parts[each].file_size for each in names))
            for each in names:
                with archive.open(parts[each]) as part:
                    yield each, part.read(parts[each].file_size + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError) as error:
        raise BadFile(f"{name}: " + _("This zip is damaged or has a password. Make it again.")) from error


def _name_of(part: zipfile.ZipInfo) -> str:
    """Windows and macOS do not say which encoding a name is in."""
    is_marked = part.flag_bits & 0x800
    return (part.filename if is_marked else _decoded(part.filename.encode("cp437"))).replace("\\", "/")


def _decoded(data: bytes) -> str:
    text = decode(data)
    if text is None or "\0" in text:
        raise BadFile(_("This file cannot be read as text. Save it in UTF-8."))
    return CONTROLS.sub("", text)


def _read_xml(data: bytes, contents: Contents) -> None:
    if not data.strip():
        raise BadFile(_("The file is empty."))
    data, marked = EncodingDetector.strip_byte_order_mark(data)
    encoding = marked or EncodingDetector.find_declared_encoding(data) or "utf-8"
    if not marked and not data.lstrip().startswith(b"<"):
        raise BadFile(_("This is not a WordPress export, RSS, Atom, a Markdown file or a zip of them."))
    try:
        text = data.decode("gb18030" if encoding in ("gb2312", "gbk") else encoding)
    except (UnicodeError, LookupError) as error:
        detail = _("Line %(line)s is not in %(encoding)s, as the file says it is. Save it in UTF-8.")
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise BadFile(detail % {"line": line, "encoding": encoding[:20]}) from error
    # Without its declaration, before which plugins often print a blank line.
    text = re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", CONTROLS.sub("", text))
    if re.match(r"\s*<(!doctype\s+)?html\b", text, re.IGNORECASE):
        raise BadFile(_("This is a web page. Save the export or the feed itself."))
    root = _parsed(text)
    if namespace := wordpress.namespace_of(root):
        wordpress.read(root, namespace, contents)
    else:
        feeds.read(text.lstrip(), contents)


class _NoDoctype(ElementTree.TreeBuilder):
    def doctype(self, *declared: str | None) -> None:
        """Its entities could make a small file huge."""
        raise BadFile(_("It has a DOCTYPE, as a web page does. Save the export or the feed itself."))


def _parsed(text: str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(text, ElementTree.XMLParser(target=_NoDoctype()))
    except ElementTree.ParseError as error:
        detail = _("The XML is damaged or cut short (%(cause)s). Export or download it again.")
        raise BadFile(detail % {"cause": error}) from error


def _drop_repeats(contents: Contents) -> None:
    """Exports can overlap, and a feed can link all its entries to one page."""
    oldest_first = sorted(
        contents.posts, key=lambda post: post.modified_at.timestamp() if post.modified_at else 0
    )
    latest = {post.identity: post for post in oldest_first}
    contents.left_out[_("Second copies of a post")] += len(contents.posts) - len(latest)
    contents.posts = [post for post in contents.posts if latest[post.identity] is post]
    pages = Counter(post.address.partition("#")[0] for post in contents.posts)
    for post in contents.posts:
        if post.address and pages[post.address.partition("#")[0]] > 1:
            post.address = ""
            post.notes.append(_("Several posts have its address, so the address is not kept."))
