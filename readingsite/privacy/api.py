from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from readingsite.accounts.api import SignedInCall
from readingsite.accounts.models import User
from readingsite.accounts.sign_in import fresh_proof
from readingsite.core.api import AnswerSerializer, answer, refusals, validated
from readingsite.core.limits import limit_per_minute
from readingsite.core.outcomes import Outcome, Refused
from readingsite.privacy import erasing, export

EXPORTS_A_MINUTE = 10


def own_export(reader: User) -> HttpResponse:
    limit_per_minute(f"export:{reader.pk}", EXPORTS_A_MINUTE)
    return export.as_file(reader)


class ExportView(APIView):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, **refusals(Outcome.TOO_MANY)})
    def get(self, request: SignedInCall) -> HttpResponse:
        """Everything held about the caller."""
        return own_export(request.user)


class ErasureSerializer(fresh_proof.ProofSerializer):
    confirm = serializers.BooleanField(help_text="Must be true.")
    forfeit = serializers.BooleanField(default=False, help_text="Gives up whatever is in the wallet.")

    def validate_confirm(self, confirm: bool) -> bool:
        if not confirm:
            raise serializers.ValidationError(_("Confirm that the account is to be erased."))
        return confirm


class ErasureView(APIView):
    @extend_schema(
        request=ErasureSerializer,
        responses={
            200: AnswerSerializer,
            **refusals(Outcome.SIGN_IN_AGAIN, Outcome.MONEY_LEFT, Outcome.TOO_MANY),
        },
    )
    def post(self, request: Request) -> HttpResponse:
        """Erases the caller's account, for good. A repeat gets 401, since the account is gone."""
        given, reader = (
            validated(ErasureSerializer, request),
            User.objects.filter(pk=request.user.pk or 0).first(),
        )
        if reader is None:
            raise Refused(Outcome.SIGN_IN)
        erasing.refuse_staff(reader)
        fresh_proof.require(request._request, reader, given)
        erasing.erase(reader.pk, by=None, forfeit_fen=None if given["forfeit"] else 0)
        return answer(Outcome.ERASED)
