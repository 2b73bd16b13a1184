"""The caller's own account, for apps."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.accounts.models import User
from readingsite.core.api import NO_STORE, refusals


class SignedInCall(Request):
    """For type checking: an API request that has passed its view's permissions, which need an account."""

    user: User


class MeSerializer(serializers.Serializer):
    id = serializers.CharField(source="pk", help_text="The `reader` of events.")
    name = serializers.CharField(source="display_name")
    verified = serializers.BooleanField(
        source="is_verified", help_text="By a phone, WeChat or a host's word."
    )
    frozen = serializers.BooleanField(source="is_frozen")


class MeView(APIView):
    @extend_schema(responses={200: MeSerializer, **refusals()})
    def get(self, request: Request) -> Response:
        """Who the caller is."""
        return Response(MeSerializer(request.user).data, headers=NO_STORE)
