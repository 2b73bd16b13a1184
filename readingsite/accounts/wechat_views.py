"""WeChat's pages. They answer 404 until the app id and secret are set."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.weixin.views import oauth2_login
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from readingsite.accounts.wechat import WeChatApi
from readingsite.accounts.wechat_people import PROVIDER, openid_of

View = Callable[[HttpRequest], HttpResponse]


def wechat_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "wechat_on": PROVIDER in settings.SOCIALACCOUNT_PROVIDERS,
        "in_wechat": "MicroMessenger" in request.headers.get("User-Agent", ""),
    }


def when_on(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest) -> HttpResponse:
        if PROVIDER not in settings.SOCIALACCOUNT_PROVIDERS:
            raise Http404
        return view(request)

    return checked


@when_on
def login(request: HttpRequest) -> HttpResponse:
    if agreed := request.POST.get("agreed"):
        request.session["agreed"] = agreed[:40]  # For the account that may be made on the way back.
    response = oauth2_login(request)
    if "Location" in response:
        response["Location"] += "#wechat_redirect"  # WeChat refuses the address without it.
    return response


callback = when_on(OAuth2CallbackView.adapter_view(WeChatApi))


@when_on
def cancelled(request: HttpRequest) -> HttpResponse:
    return render(request, "socialaccount/authentication_error.html")


@when_on
@login_required
def connection(request: HttpRequest) -> HttpResponse:
    """There is no way to disconnect: one WeChat account could then qualify any number of accounts."""
    return render(request, "socialaccount/connections.html", {"connected": bool(openid_of(request.user))})
