"""Sends pages, arrivals, beats and grabs straight to their views, and all else through the middleware."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest, get_path_info
from django.urls import Resolver404, ResolverMatch, resolve, reverse

from articles.reading import visitors
from readingsite.accounts.sessions import SessionStore
from readingsite.core.db import refresh_connection_in_a_crowd
from readingsite.core.outcomes import Outcome
from readingsite.crowd import beat
from readingsite.crowd.base import STATUS_LINES, Environ, refusal, send
from readingsite.crowd.grab import RewardGrabView
from readingsite.crowd.latecomers import Latecomers
from readingsite.crowd.page_cache import PageCache
from readingsite.hosts.cors import allow_host, headers_without_sql

# By their URLs' names. Every page that is opened inside WeChat asks for the signature.
STRAIGHT = {"arrive", "grab_redpacket", "grab_coupon", "js_sdk_signature"}


@lru_cache(maxsize=4096)
def _route(path: str) -> ResolverMatch | None:
    try:
        return resolve(get_path_info({"PATH_INFO": path}))
    except Resolver404:
        return None


def _needs_middleware(cookies: str) -> bool:
    """A visitor who has just signed in must be given their readings, and a notice must be handed over."""
    has_just_signed_in = f"{visitors.COOKIE}=" in cookies and f"{settings.SESSION_COOKIE_NAME}=" in cookies
    return has_just_signed_in or f"{CookieStorage.cookie_name}=" in cookies


class Router:
    def __init__(self, site: WSGIHandler) -> None:
        self.site, self.page_cache, self.latecomers = site, PageCache(site), Latecomers()
        self.beat_path = reverse("beat")
        self.beat_view = resolve(self.beat_path).func

    def __call__(self, environ: Environ, start_response: Any) -> Iterable[bytes]:
        return self.without_sql(environ, start_response) or self.with_sql(environ, start_response)

    def without_sql(self, environ: Environ, start_response: Any) -> list[bytes] | None:
        """Answers a kept page, a live reading's beat or a late grab. Under `serve` it has no seat."""
        path, method = environ["PATH_INFO"], environ["REQUEST_METHOD"]
        if method == "GET" and (route := _route(path)) and hasattr(route.func, "is_public"):
            return self.page_cache.serve_kept(environ, start_response)
        if method != "POST" or (cors := headers_without_sql(environ)) is None:
            return None
        try:
            reply = beat.live_reply(environ) if path == self.beat_path else self.latecomers.refusal(environ)
        except Exception as error:
            return send(refusal(environ, error), start_response, cors)
        if not reply:
            return None
        start_response(STATUS_LINES[reply.status], [("Content-Type", "application/json"), *cors.items()])
        return [reply.body]

    def with_sql(self, environ: Environ, start_response: Any) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if environ["REQUEST_METHOD"] == "OPTIONS":  # A preflight, which the middleware answers.
            return self.site(environ, start_response)
        if path == self.beat_path:
            environ.pop("CONTENT_TYPE", None)  # A beat is always JSON, and parsing its type takes 14 µs.
            response = self.beat_view(WSGIRequest(environ))
        elif not (route := _route(path)):
            return self.site(environ, start_response)
        elif hasattr(route.func, "is_public"):
            return self.page_cache.serve(environ, start_response)
        elif route.url_name in STRAIGHT and not _needs_middleware(environ.get("HTTP_COOKIE", "")):
            refresh_connection_in_a_crowd()
            request = WSGIRequest(environ)
            request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
            response = route.func(request, **route.kwargs)
            view = getattr(route.func, "view_class", None)
            if response.status_code == Outcome.SOLD_OUT.status and view and issubclass(view, RewardGrabView):
                self.latecomers.note(path, view.kind, route.kwargs["id"])
        else:
            return self.site(environ, start_response)
        allow_host(environ, response)
        return send(response, start_response, {})
