"""Signing in by WeChat: in its browser, through allauth's Weixin provider, and from a mini-program.

One WeChat user is one account: an openid with its app id, joined to others by the unionid. Both are allauth's
SocialAccount rows, whose unique key then gives each to one account only.
"""

import logging
import secrets
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.internal import statekit
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.base import ProviderException
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.weixin.views import WeixinOAuth2Adapter, oauth2_login
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser
from django.db import IntegrityError, transaction
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from readingsite.accounts.models import User
from readingsite.accounts.sign_in import joining
from readingsite.accounts.sign_in.fresh_proof import for_its_owner
from readingsite.accounts.sign_in.joining import PROVIDER, UNION
from readingsite.accounts.sign_in.ways import only_with
from readingsite.core import slow_work, wechat
from readingsite.core.db import exact_key, retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.wechat import Reason, WeChatRefused

logger = logging.getLogger(__name__)

NICKNAME_LENGTH = 64
REFUSALS = {
    Reason.BAD_CODE: Outcome.BAD_WECHAT_CODE,
    Reason.RISKY_USER: Outcome.FORBIDDEN,
    Reason.OVER_QUOTA: Outcome.TOO_MANY,
}


def web_app_id() -> str:
    providers: Any = settings.SOCIALACCOUNT_PROVIDERS
    return providers[PROVIDER]["APP"]["client_id"] if PROVIDER in providers else ""


def uid_of(app_id: str, openid: str) -> str:
    """allauth looks the web's up by the bare openid."""
    return openid if app_id == web_app_id() else exact_key(f"{app_id}:{openid}")


class OpenId(NamedTuple):
    app_id: str
    openid: str
    unionid: str


def _rows(user: User | AnonymousUser) -> list[SocialAccount]:
    return list(SocialAccount.objects.filter(user=user.pk, provider=PROVIDER).order_by("-pk"))


def _is_of_web(row: SocialAccount) -> bool:
    return row.extra_data.get("app_id") in (None, web_app_id())  # The first release kept no app id.


def openid_of(user: User | AnonymousUser) -> str | None:
    """The reader's openid under WECHAT_APP_ID. A mini-program's is another."""
    return next((row.uid for row in _rows(user) if _is_of_web(row)), None)


def openids_of(user: User) -> list[OpenId]:
    """Under each of the site's apps, the newest first."""
    found = []
    for row in _rows(user):
        kept = row.extra_data
        app_id, openid = (
            (settings.WECHAT_APP_ID, row.uid) if _is_of_web(row) else (kept["app_id"], kept.get("openid"))
        )
        if openid and app_id in wechat.app_ids():
            found.append(OpenId(app_id, openid, kept.get("unionid") or ""))
    return found


def holder_of(unionid: str | None) -> User | None:
    if not unionid:
        return None
    return User.objects.filter(socialaccount__provider=UNION, socialaccount__uid=exact_key(unionid)).first()


def has_unionid(user: User) -> bool:
    return SocialAccount.objects.filter(user=user, provider=UNION).exists()


def note_connection(instance: SocialAccount, created: bool, **signal: object) -> None:
    """After allauth, or a mini-program's sign-in, saves a row: verifies the account and keeps its unionid."""
    if created:
        joining.mark_verified(instance.user)
    if instance.provider != PROVIDER or not (unionid := instance.extra_data.get("unionid")):
        return
    union, _is_new = SocialAccount.objects.get_or_create(
        provider=UNION, uid=exact_key(unionid), defaults={"user_id": instance.user_id}
    )
    if union.user_id != instance.user_id:
        if created:  # The same person is signing up elsewhere at this moment. The next try finds them.
            raise Refused(Outcome.UNAVAILABLE)
        logger.warning("Accounts %s and %s are one WeChat user", union.user_id, instance.user_id)


def new_username() -> str:
    """A nickname is neither unique nor a valid username, and an openid is not for other eyes."""
    return f"wx{secrets.token_hex(6)}"


def has_wechat(user: User | AnonymousUser) -> bool:
    return user.is_authenticated and bool(openid_of(user) or has_unionid(user))


class OnSnapshotPage(Exception):
    """WeChat shows a preview (快照页), for a made-up user, until the reader asks for the real page."""


class WeChatApi(WeixinOAuth2Adapter):
    """allauth's own calls fail on an `errcode` answer, and on a nickname whose encoding was declared."""

    def get_access_token_data(
        self, request: HttpRequest, app: SocialApp, client: object, **kwargs: Any
    ) -> Any:
        try:
            return wechat.web_grant(wechat.App(app.client_id, app.secret), request.GET.get("code", ""))
        except WeChatRefused as refusal:
            raise ProviderException(refusal.words) from None

    def complete_login(
        self, request: HttpRequest, app: SocialApp, token: SocialToken, **kwargs: Any
    ) -> SocialLogin:
        grant = kwargs["response"]
        if grant.get("is_snapshotuser"):
            raise OnSnapshotPage
        try:
            profile = wechat.profile(grant)
        except WeChatRefused as refusal:
            raise ProviderException(refusal.words) from None
        # Nothing else of the profile is used, so nothing else is kept.
        kept = {"openid": profile["openid"], "nickname": (profile.get("nickname") or "").strip()}
        kept["app_id"] = app.client_id
        if unionid := profile.get("unionid") or grant.get("unionid"):
            kept["unionid"] = unionid
        return self.get_provider().sociallogin_from_response(request, kept)


def _nickname(sociallogin: SocialLogin) -> str:
    return sociallogin.account.extra_data["nickname"][:NICKNAME_LENGTH]


def _identities(sociallogin: SocialLogin) -> list[str]:
    return joining.by_wechat(sociallogin.account.uid, sociallogin.account.extra_data.get("unionid"))


class SocialAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: Any) -> User:
        sociallogin.user.username = new_username()
        sociallogin.user.nickname = _nickname(sociallogin)
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        account, user = sociallogin.account, request.user
        if (
            sociallogin.state.get("process") == "connect"
            and not sociallogin.is_existing
            and not has_wechat(user)
        ):
            try:
                joining.inherit(user, _identities(sociallogin))  # type: ignore[arg-type]
            except Refused as refusal:
                messages.error(request, str(refusal))
                raise ImmediateHttpResponse(redirect("socialaccount_connections")) from None
        if not sociallogin.is_existing and (holder := holder_of(account.extra_data.get("unionid"))):
            # They came by a mini-program first.
            key = {"provider": PROVIDER, "uid": account.uid}
            holder.socialaccount_set.get_or_create(**key, defaults={"extra_data": account.extra_data})  # type: ignore[attr-defined]
            sociallogin.lookup()
        if sociallogin.is_existing:
            User.objects.filter(pk=sociallogin.user.pk).update(nickname=_nickname(sociallogin))
        elif sociallogin.state.get("process") == "connect" and has_wechat(user):
            messages.error(request, _("This account is already connected to another WeChat account."))
            raise ImmediateHttpResponse(redirect("socialaccount_connections"))

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: BaseForm | None = None) -> User:
        joining.join(request, sociallogin.user, "wechat", _identities(sociallogin))
        return super().save_user(request, sociallogin, form)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **kwargs: Any
    ) -> None:
        if exception:
            logger.warning("WeChat sign-in failed: %s", exception)


def reader_of_code(request: HttpRequest, code: str) -> User:
    if not settings.WECHAT_MINI_APP_ID:
        cure = _("Mini-program sign-in is off. Set WECHAT_MINI_APP_ID and WECHAT_MINI_APP_SECRET.")
        raise Refused(Outcome.BAD_WECHAT_CODE, cure)
    with slow_work.PASSWORDS.turn():
        who = _ask_wechat(code)
    for _key in ("openid", "unionid"):  # Another sign-in of theirs may take each first. The code is spent.
        with suppress(IntegrityError, Refused):
            return _account(request, who)
    return _account(request, who)


def _ask_wechat(code: str) -> dict[str, str]:
    try:
        answer = wechat.mini_program_session(code)
    except WeChatRefused as refusal:
        if outcome := REFUSALS.get(refusal.reason):
            raise Refused(outcome) from None
        logger.warning("Mini-program sign-in failed: %s", refusal.words)
        detail = _("WeChat did not confirm the code. Try again with a new one.")
        raise Refused(Outcome.UNAVAILABLE, detail) from None
    # Not the session_key, which nothing here needs.
    kept = {name: answer[name] for name in ("openid", "unionid") if answer.get(name)}
    return {"app_id": settings.WECHAT_MINI_APP_ID} | kept


@retry_deadlocks
@transaction.atomic
def _account(request: HttpRequest, who: dict[str, str]) -> User:
    key = {"provider": PROVIDER, "uid": uid_of(who["app_id"], who["openid"])}
    row: Any = SocialAccount.objects.select_related("user").filter(**key).first()
    if row is None:
        reader = holder_of(who.get("unionid")) or joining.join(
            request,
            User(username=new_username()),
            "mini_program",
            joining.by_wechat(key["uid"], who.get("unionid")),
        )
        row = SocialAccount(user=reader, **key)
    row.extra_data |= who
    row.save()
    return row.user


when_on = partial(only_with, "SOCIALACCOUNT_PROVIDERS")


@when_on
def login(request: HttpRequest) -> HttpResponse:
    if agreed := request.POST.get("agreed"):
        request.session["agreed"] = agreed[:40]  # For the account that may be made on the way back.
    connects = "connect" in (request.POST.get("process"), request.GET.get("process"))
    response = (for_its_owner(oauth2_login) if connects else oauth2_login)(request)
    if response.get("Location", "/").startswith("http"):
        response["Location"] += "#wechat_redirect"  # WeChat refuses the address without it.
    return response


@when_on
def callback(request: HttpRequest) -> HttpResponse:
    states = dict(statekit.get_states(request))
    try:
        return OAuth2CallbackView.adapter_view(WeChatApi)(request)
    except OnSnapshotPage:
        request.session[statekit.STATES_SESSION_KEY] = states  # WeChat may come back with the same state.
        return render(request, "socialaccount/snapshot.html")
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("weixin_login")


@when_on
def cancelled(request: HttpRequest) -> HttpResponse:
    return render(request, "socialaccount/authentication_error.html")


@when_on
@login_required
def connection(request: HttpRequest) -> HttpResponse:
    """There is no way to disconnect: one WeChat account could then qualify any number of accounts."""
    if openid_of(request.user):
        return render(request, "socialaccount/connections.html", {"connected": True})
    return for_its_owner(render)(request, "socialaccount/connections.html")
