"""Signing an app or a script in for a bearer token, and out again."""

from datetime import datetime, timedelta

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.contrib import auth
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.accounts.api_tokens import bearer_key
from readingsite.accounts.models import User
from readingsite.accounts.sign_in import phone, wechat
from readingsite.core import slow_work
from readingsite.core.api import NO_STORE, StrictSerializer, no_fields, refusals, validated
from readingsite.core.limits import client_address, limit_per_minute
from readingsite.core.outcomes import Outcome, Refused
from readingsite.hosts import assertions, known, tokens
from readingsite.hosts.assertions import vouched_reader

CODES_PER_ADDRESS, PASSWORDS_PER_ADDRESS = 600, 30
# An app can get a new assertion or code unseen, but a password or a text message has to be typed.
TYPED_LIFE = timedelta(days=30)
WAYS = [{"assertion"}, {"wechat_code"}, {"username", "password"}, {"phone", "code"}]


class NewSessionSerializer(StrictSerializer):
    assertion = serializers.CharField(
        required=False, allow_blank=True, help_text="A host's JWT for one of its users."
    )
    wechat_code = serializers.CharField(required=False, max_length=256, help_text="From `wx.login`.")
    username = serializers.CharField(required=False, max_length=150)
    password = serializers.CharField(required=False, max_length=1024, trim_whitespace=False)
    phone = serializers.CharField(required=False, max_length=40)
    code = serializers.CharField(required=False, max_length=20, help_text="From `POST phone-codes/`.")

    def validate(self, given: dict[str, str]) -> dict[str, str]:
        if set(given) not in WAYS:
            ways = "; ".join(" + ".join(sorted(way, reverse=True)) for way in WAYS)
            raise serializers.ValidationError(
                {"body": _("Give exactly one of these: %(ways)s.") % {"ways": ways}}
            )
        return given


class SessionSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="Send it as `Authorization: Bearer …`.")
    expires_at = serializers.DateTimeField()


def _by_password(request: HttpRequest, username: str, password: str) -> User:
    limit_per_minute(f"password:{client_address(request)}", PASSWORDS_PER_ADDRESS)
    try:
        with slow_work.PASSWORDS.turn():
            reader = get_adapter().authenticate(request, username=username, password=password)
    except ValidationError as error:  # Too many wrong passwords.
        raise Refused(Outcome.TOO_MANY, error.messages[0]) from None
    # Staff may need a second factor, and the answer must not show that their password was right.
    if reader is None or reader.has_any_power():
        raise Refused(Outcome.SIGN_IN, _("This is not the username and password of a reader's account."))
    return reader


def _sign_in(request: HttpRequest, given: dict[str, str]) -> tuple[str, datetime]:
    if "assertion" in given:
        assertion = assertions.verify(given["assertion"])
        known.check_origin(request, assertion.host)
        return tokens.issue(vouched_reader(request, assertion), host=assertion.host)
    if "wechat_code" in given:
        limit_per_minute(f"wechat-code:{client_address(request)}", CODES_PER_ADDRESS)
        return tokens.issue(
            wechat.reader_of_code(request, given["wechat_code"]), app_id=settings.WECHAT_MINI_APP_ID
        )
    find = phone.reader_of_code if "phone" in given else _by_password
    return tokens.issue(find(request, **given), life=TYPED_LIFE)


class SessionsView(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(
        request=NewSessionSerializer,
        responses={
            201: SessionSerializer,
            **refusals(
                Outcome.BAD_ASSERTION,
                Outcome.BAD_WECHAT_CODE,
                Outcome.WRONG_ORIGIN,
                Outcome.TOO_MANY,
                Outcome.WRONG_CODE,
                Outcome.WRONG_STATE,
            ),
        },
    )
    def post(self, request: Request) -> Response:
        """Signs a reader in. The token opens readers' routes only, whatever roles the account has."""
        token, expires_at = _sign_in(request._request, validated(NewSessionSerializer, request))
        shown = SessionSerializer({"token": token, "expires_at": expires_at})
        return Response(shown.data, 201, headers=NO_STORE)


class CurrentSessionView(APIView):
    @extend_schema(responses={204: None, **refusals()})
    def delete(self, request: Request) -> Response:
        """Signs out: revokes the bearer token that the call carries, or ends its cookie's session."""
        no_fields(request)
        if key := bearer_key(request.META):
            tokens.revoke(key=key)
        elif auth.get_user(request._request) == request.user:
            auth.logout(request._request)
        else:
            raise Refused(Outcome.FORBIDDEN, _("An API token is revoked in the admin."))
        return Response(status=204)
