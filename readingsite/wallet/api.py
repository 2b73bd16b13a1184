from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.core.api import AnswerSerializer, YuanField, answer, refusals, validated
from readingsite.core.outcomes import Outcome
from readingsite.core.sql import one_snapshot
from readingsite.wallet.balance import balance_fen
from readingsite.wallet.models import PAYEE_LENGTH_LIMIT, Withdrawal
from readingsite.wallet.payees import clean_payee
from readingsite.wallet.withdrawing import REQUEST_ID_LENGTH_LIMIT, validate_amount, withdraw

WITHDRAWAL_REFUSALS = refusals(
    *(Outcome.INSUFFICIENT_BALANCE, Outcome.REQUEST_MISMATCH, Outcome.FROZEN),
    *(Outcome.PAYEE_TAKEN, Outcome.PAYEE_FIXED),
)


class WalletSerializer(serializers.Serializer):
    balance = YuanField()


class NewWithdrawalSerializer(serializers.Serializer):
    amount = YuanField(source="amount_fen", validators=[validate_amount], help_text="At least 1.00.")
    payee = serializers.CharField(max_length=PAYEE_LENGTH_LIMIT, help_text="The account to be paid.")
    request_id = serializers.CharField(
        max_length=REQUEST_ID_LENGTH_LIMIT, help_text="Yours to choose. Send the same one when you retry."
    )

    def validate_payee(self, typed: str) -> str:
        return clean_payee(typed)


class WithdrawalSerializer(serializers.Serializer):
    id = serializers.CharField(source="bill_number")
    amount = YuanField(source="amount_fen")
    state = serializers.ChoiceField(Withdrawal.State.values)


class RequestedSerializer(AnswerSerializer, WithdrawalSerializer):
    pass


class WalletView(APIView):
    @extend_schema(responses={200: WalletSerializer, **refusals()})
    def get(self, request: Any) -> Response:
        """What the reader can withdraw."""
        with one_snapshot():
            balance = balance_fen(request.user.pk)
        return Response(WalletSerializer({"balance": balance}).data, headers={"Cache-Control": "no-store"})


class WithdrawalsView(APIView):
    @extend_schema(
        request=NewWithdrawalSerializer,
        responses={201: RequestedSerializer, 200: RequestedSerializer, **WITHDRAWAL_REFUSALS},
    )
    def post(self, request: Any) -> HttpResponse:
        """Asks for money from the wallet. A repeat gets 200, with the same `id` and the present `state`."""
        withdrawal, is_new = withdraw(request.user, **validated(NewWithdrawalSerializer, request))
        return answer(
            Outcome.REQUESTED, status=201 if is_new else 200, **WithdrawalSerializer(withdrawal).data
        )
