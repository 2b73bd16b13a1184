"""Django, with short cuts past the middleware for what a crowd sends: beats and grabs."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.cached_db import SessionStore
from django.core.handlers.wsgi import WSGIRequest
from django.core.wsgi import get_wsgi_application
from django.urls import Resolver404, ResolverMatch, resolve, reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readingsite.settings")
site = get_wsgi_application()

from articles.reading import visitors  # noqa: E402
from readingsite.core.sql import refresh_connection  # noqa: E402

BEAT_PATH = reverse("beat")
beat_view = resolve(BEAT_PATH).func


@lru_cache(maxsize=1024)
def _grab_route(path: str) -> ResolverMatch | None:
    try:
        route = resolve(path)
    except Resolver404:
        return None
    return route if route.url_name in ("grab_redpacket", "grab_coupon") else None


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    path = environ["PATH_INFO"]
    if path == BEAT_PATH:
        response = beat_view(WSGIRequest(environ))
    elif (
        path.endswith(("/grab/", "/claim/"))
        # A visitor who has just signed in needs the middleware, to be given their readings.
        and f"{visitors.COOKIE}=" not in environ.get("HTTP_COOKIE", "")
        and (route := _grab_route(path))
    ):
        refresh_connection()
        request = WSGIRequest(environ)
        request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        response = route.func(request, **route.kwargs)
    else:
        return site(environ, start_response)
    start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
    return [response.content]
