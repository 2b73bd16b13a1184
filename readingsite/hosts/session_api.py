"""Signing an app or a script in, for a bearer token."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.core.api import NO_STORE, StrictSerializer, refusals, validated
from readingsite.core.outcomes import Outcome
from readingsite.hosts import assertions, known, tokens
from readingsite.hosts.readers import vouched_reader


class NewSessionSerializer(StrictSerializer):
    assertion = serializers.CharField(allow_blank=True, help_text="A host's JWT for one of its users.")


class SessionSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="Send it as `Authorization: Bearer …`.")
    expires_at = serializers.DateTimeField()


class SessionsView(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(
        request=NewSessionSerializer,
        responses={
            201: SessionSerializer,
            **refusals(Outcome.BAD_ASSERTION, Outcome.WRONG_ORIGIN, Outcome.TOO_MANY),
        },
    )
    def post(self, request: Any) -> Response:
        """Signs a reader in. The token opens readers' routes only, whatever roles the account has."""
        assertion = assertions.verify(validated(NewSessionSerializer, request)["assertion"])
        known.check_origin(request, assertion.host)
        token, expires_at = tokens.issue(vouched_reader(request, assertion), host=assertion.host)
        return Response(
            SessionSerializer({"token": token, "expires_at": expires_at}).data, 201, headers=NO_STORE
        )
