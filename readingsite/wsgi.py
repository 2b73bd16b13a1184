"""Django, with a short cut for beats, which need no session, cookie or language."""

import os
from collections.abc import Iterable
from typing import Any

from django.core.handlers.wsgi import WSGIRequest
from django.core.wsgi import get_wsgi_application
from django.urls import resolve, reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readingsite.settings")
site = get_wsgi_application()
BEAT_PATH = reverse("beat")
beat_view = resolve(BEAT_PATH).func


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if environ["PATH_INFO"] != BEAT_PATH:
        return site(environ, start_response)
    response = beat_view(WSGIRequest(environ))
    start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
    return [response.content]
