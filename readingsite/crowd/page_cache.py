"""Pages that are the same for everyone: rendered for nobody, kept, and served before the middleware."""

import hashlib
import re
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from django.conf import settings

from readingsite.core.recent import NoAnswer, Recent
from readingsite.crowd.base import Environ, language_of

Headers = list[tuple[str, str]]
Application = Callable[[Environ, Any], Iterable[bytes]]

MOST_BYTES = 64 * 1024 * 1024
# The only parameters that change a public page. deploy/nginx.conf lists them too.
PAGING, SEARCH = ("page", "before"), "q"
MAY_MATTER = re.compile(r"(?:^|&)(?:page|before|q)=[^&]")
# All that a public page may depend on, besides its language and its paging.
ADDRESS = ("SCRIPT_NAME", "PATH_INFO", "HTTP_HOST", "wsgi.url_scheme", "HTTP_X_FORWARDED_PROTO")
SERVER = ("SERVER_NAME", "SERVER_PORT", "SERVER_PROTOCOL", "wsgi.errors")


class Page(NamedTuple):
    etag: str
    headers: Headers
    body: bytes


class PageCache:
    def __init__(self, site: Application) -> None:
        self.site = site
        self.pages: Recent[Page] = Recent(most=MOST_BYTES, weigh=lambda page: len(page.body))

    def serve_kept(self, environ: Environ, start_response: Any) -> list[bytes] | None:
        """None unless the page is here, and needs no rendering."""
        query = _paging(environ.get("QUERY_STRING", ""))
        page = self.pages.fresh(_key(environ, language_of(environ), query))
        return _send(page, environ, start_response) if page else None

    def serve(self, environ: Environ, start_response: Any) -> Iterable[bytes]:
        """Anything but a plain 200, such as a draft that staff may preview, is left to the site."""
        page, method = None, environ["REQUEST_METHOD"]
        if method in ("GET", "HEAD") and (query := _paging(environ.get("QUERY_STRING", ""))) is not None:
            language = language_of(environ)
            key = _key(environ, language, query)
            try:
                page = self.pages.get(key, lambda: self.render(environ, language, query))
            except NoAnswer as failure:
                status, headers, body = failure.args
                start_response(status, headers)
                return [body]
        return _send(page, environ, start_response) if page else self.site(environ, start_response)

    def render(self, environ: Environ, language: str, query: str) -> Page | None:
        nobody = {name: environ[name] for name in ADDRESS + SERVER if name in environ}
        nobody |= {"REQUEST_METHOD": "GET", "QUERY_STRING": query, "HTTP_ACCEPT_LANGUAGE": language}
        started: list[Any] = []
        response: Any = self.site(nobody | {"wsgi.input": BytesIO()}, lambda *head: started.extend(head))
        body = b"".join(response)
        response.close()
        status, headers = started[0], dict(started[1])
        if status.startswith("5"):
            raise _Failed(status, started[1], body)
        if not status.startswith("200") or "Set-Cookie" in headers:
            return None
        etag = f'"{hashlib.blake2b(body, digest_size=12).hexdigest()}"'
        headers["ETag"] = etag
        headers["Cache-Control"] = f"public, max-age=0, s-maxage={min(1, settings.PAGE_CACHE_SECONDS)}"
        headers["Vary"] = "Accept-Language, Cookie"  # A reader's choice of language is in a cookie.
        return Page(etag, list(headers.items()), body)


def _key(environ: Environ, language: str, query: str | None) -> tuple[str | None, ...]:
    return language, query, *map(environ.get, ADDRESS)


def _send(page: Page, environ: Environ, start_response: Any) -> list[bytes]:
    if page.etag in environ.get("HTTP_IF_NONE_MATCH", ""):
        start_response("304 Not Modified", [each for each in page.headers if each[0] != "Content-Length"])
        return [b""]
    start_response("200 OK", page.headers)
    return [page.body if environ["REQUEST_METHOD"] == "GET" else b""]


class _Failed(NoAnswer):
    """Holds the site's status, headers and body."""

    def __str__(self) -> str:
        return f"a public page answered {self.args[0]}"


def _paging(query: str) -> str | None:
    """The part of the query that matters, or None for a search or for paging that is not a number."""
    if not MAY_MATTER.search(query):
        return ""
    given = dict(parse_qsl(query))
    paging = {name: given[name] for name in PAGING if name in given}
    is_plain = SEARCH not in given and all(each.isdecimal() and len(each) < 19 for each in paging.values())
    return urlencode(paging) if is_plain else None
