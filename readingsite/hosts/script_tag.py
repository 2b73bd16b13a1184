"""What the script tag loads, joined from our own pages' files, and its way to sign in on our site."""

import gzip
import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import rjsmin
from django.conf import settings
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.cache import get_conditional_response
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from articles.reading import visitors
from readingsite.brand import look
from readingsite.core.recent import Recent
from readingsite.hosts import known
from readingsite.hosts.origins import origin_of

# Their addresses never change, so this is how long an upgrade takes to reach a host's readers.
MAX_AGE_SECONDS = 600
# reader/way_back.js reads them, since a reward's page is the same for everyone.
BACK_COOKIE, PASSPHRASE_COOKIE = "came_from", "passphrase"
COOKIE_SECONDS, LONGEST_BACK, LONGEST_TYPED = 3600, 1000, 200
HOST_ID = re.compile(r"[0-9a-f]{16}")
# tools/minify_tag.py makes it from parts.js, reading.js and tag.js.
MINIFIED_TAG = "embed/tag.min.js"
REWARD_SCRIPTS = ("reader/offers.js", "reader/grab.js", "articles/progress.js", "embed/rewards.js")
# Not kept for good, since it links to whichever of the privacy, rules and contact pages exist.
_markups: Recent[str] = Recent(most=len(settings.LANGUAGES))


class Served(NamedTuple):
    kind: str
    plain: bytes
    zipped: bytes
    etag: str


def _source(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")


def _served(kind: str, text: str) -> Served:
    plain = text.encode()
    etag = f'W/"{hashlib.blake2b(plain, digest_size=12).hexdigest()}"'
    return Served(f"{kind}; charset=utf-8", plain, gzip.compress(plain, mtime=0), etag)


@lru_cache(maxsize=64)
def _tag(site: str, host: str) -> Served:
    function = _source(MINIFIED_TAG).strip().removesuffix("(SITE,HOST)")
    return _served("text/javascript", f"{function}({json.dumps(site)},{json.dumps(host)})")


def _markup(language: str) -> str:
    ways = {"sms_on": bool(settings.SMS_URL), "wechat_on": bool(settings.SOCIALACCOUNT_PROVIDERS)}
    with translation.override(language):
        return re.sub(r"\s*\n\s*", " ", render_to_string("embed/rewards.html", ways | {"embedded": True}))


@lru_cache(maxsize=8)
def _rewards(markup: str) -> Served:
    styles = json.dumps(reverse("embed_styles"))
    names = f"const MARKUP = {json.dumps(markup, ensure_ascii=False)}, STYLES = {styles};"
    code = names + "".join(map(_source, REWARD_SCRIPTS))
    return _served("text/javascript", rjsmin.jsmin(f"(() => {{ {code} }})()"))


@lru_cache(maxsize=4)
def _styles(brand: look.Look) -> Served:
    colours = look.stylesheet(brand.colour) if brand.stylesheet_url else ""
    css = "".join([_source("site.css"), colours, _source("reader/rewards.css"), _source("embed/rewards.css")])
    # A rem would follow the host's own font size, even in a shadow root.
    css = re.sub(r"(\d*\.?\d+)rem\b", lambda size: f"{float(size[1]) * 16:g}px", css)
    return _served("text/css", css.replace(":root", "#frame"))


@lru_cache
def rewards_script(language: str) -> str:
    return reverse("embed_rewards", args=[language])


def _answer(request: HttpRequest, file: Served) -> HttpResponseBase:
    zips = "gzip" in request.headers.get("Accept-Encoding", "")
    response = HttpResponse(file.zipped if zips else file.plain, file.kind)
    response["Cache-Control"] = f"public, max-age={MAX_AGE_SECONDS}"
    response["Cross-Origin-Resource-Policy"] = "cross-origin"
    response["ETag"], response["Vary"] = file.etag, "Accept-Encoding"
    if zips:
        response["Content-Encoding"] = "gzip"
    return get_conditional_response(request, etag=file.etag, response=response) or response


@require_safe
def tag(request: HttpRequest) -> HttpResponseBase:
    host = request.GET.get("host", "")
    return _answer(request, _tag(settings.SITE_URL, host if HOST_ID.fullmatch(host) else ""))


@require_safe
def rewards(request: HttpRequest, language: str) -> HttpResponseBase:
    if language not in dict(settings.LANGUAGES):
        raise Http404
    return _answer(request, _rewards(_markups.get(language, lambda: _markup(language))))


@require_safe
def styles(request: HttpRequest) -> HttpResponseBase:
    return _answer(request, _styles(look.current()))


def _remember(response: HttpResponse, name: str, text: str) -> None:
    response.set_cookie(name, quote(text, safe=""), COOKIE_SECONDS, secure=settings.HTTPS, samesite="Lax")


def _carry_passphrase(request: HttpRequest) -> HttpResponse:
    """Another site's form brings none of our cookies, so the rest waits for the GET that follows."""
    response = HttpResponseRedirect(request.get_full_path(), status=303)
    typed = f"{request.POST.get('reward', '')}:{request.POST.get('passphrase', '')}"
    if len(typed) <= LONGEST_TYPED and origin_of(request.GET.get("back", "")) in known.hosts().origins:
        _remember(response, PASSPHRASE_COOKIE, typed)
    return response


@csrf_exempt  # A POST only fills in a field, which the visitor sees before anything is sent.
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def carry_on(request: HttpRequest) -> HttpResponse:
    """Takes a visitor to sign in on our site, with the time that they have read on the host's."""
    if request.method == "POST":
        return _carry_passphrase(request)
    onward = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(onward, allowed_hosts=None):
        onward = "/"
    if not request.user.is_authenticated:
        onward = reverse("account_signup", query={"next": onward})
    response = HttpResponseRedirect(onward)
    if visitor := visitors.in_token(request.GET.get("visitor", "")):
        visitors.remember_visitor(response, visitor, visitors.CARRIED_COOKIE)
    back = request.GET.get("back", "")
    if len(back) <= LONGEST_BACK and origin_of(back) in known.hosts().origins:
        _remember(response, BACK_COOKIE, back)
    return response
