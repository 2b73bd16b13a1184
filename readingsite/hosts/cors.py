"""Lets scripts on a host's origins read the API's answers. Credentials are never allowed."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers

from readingsite.core.db import SQL_FAILURES
from readingsite.core.limits import Handler
from readingsite.hosts import known

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Accept-Language",
    "Access-Control-Max-Age": "7200",
}


def _is_from_elsewhere(environ: dict[str, Any]) -> bool:
    origin = environ.get("HTTP_ORIGIN")
    return bool(origin and origin != settings.SITE_URL and origin != f"http://{environ.get('HTTP_HOST')}")


def _is_from_a_host(environ: dict[str, Any]) -> bool:
    try:
        return _is_from_elsewhere(environ) and environ["HTTP_ORIGIN"] in known.hosts().origins
    except SQL_FAILURES:
        return False


def _allowing(origin: str) -> dict[str, str]:
    return {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": "Retry-After"}


def headers_without_sql(environ: dict[str, Any]) -> dict[str, str] | None:
    """What `allow_host` would add, or None if it would take SQL to say."""
    if not _is_from_elsewhere(environ):
        return {}
    hosts, origin = known.kept_hosts(), environ["HTTP_ORIGIN"]
    return hosts and (_allowing(origin) if origin in hosts.origins else {})


def allow_host(environ: dict[str, Any], response: HttpResponse) -> None:
    """crowd/router.py calls this for the views that skip the middleware."""
    if _is_from_a_host(environ):
        for name, value in _allowing(environ["HTTP_ORIGIN"]).items():
            response[name] = value


def cors_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/v1/"):
            return get_response(request)
        if request.method == "OPTIONS" and _is_from_a_host(request.META):
            response = HttpResponse(status=204, headers=PREFLIGHT)
        else:
            response = get_response(request)
        allow_host(request.META, response)
        patch_vary_headers(response, ["Origin"])
        return response

    return middleware
