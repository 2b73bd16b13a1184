from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.views import APIView

from readingsite.core.api import AnswerSerializer, StrictSerializer, answer, refusals, validated
from readingsite.core.limits import limit_per_minute
from readingsite.core.outcomes import Outcome
from readingsite.privacy import erasing, export

EXPORTS_A_MINUTE = 10


def own_export(request: Any) -> HttpResponse:
    limit_per_minute(f"export:{request.user.pk}", EXPORTS_A_MINUTE)
    return export.as_file(request.user)


class ExportView(APIView):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, **refusals(Outcome.TOO_MANY)})
    def get(self, request: Any) -> HttpResponse:
        """Everything held about the caller."""
        return own_export(request)


class ErasureSerializer(StrictSerializer):
    confirm = serializers.BooleanField(help_text="Must be true.")
    forfeit = serializers.BooleanField(default=False, help_text="Gives up whatever is in the wallet.")

    def validate_confirm(self, confirm: bool) -> bool:
        if not confirm:
            raise serializers.ValidationError(_("Confirm that the account is to be erased."))
        return confirm


class ErasureView(APIView):
    @extend_schema(
        request=ErasureSerializer, responses={200: AnswerSerializer, **refusals(Outcome.MONEY_LEFT)}
    )
    def post(self, request: Any) -> HttpResponse:
        """Erases the caller's account, for good. A repeat gets 401, since the account is gone."""
        forfeit = validated(ErasureSerializer, request)["forfeit"]
        erasing.erase(request.user.pk, by=None, forfeit_fen=None if forfeit else 0)
        return answer(Outcome.ERASED)
