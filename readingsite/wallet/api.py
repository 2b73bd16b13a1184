from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.accounts.api import SignedInCall
from readingsite.accounts.models import Doubt
from readingsite.core import wechat
from readingsite.core.api import (
    NO_STORE,
    AnswerSerializer,
    StrictSerializer,
    YuanField,
    answer,
    refusals,
    staff_with,
    validated,
)
from readingsite.core.db import one_snapshot
from readingsite.core.outcomes import Outcome, Refused
from readingsite.hosts import tokens
from readingsite.wallet.fraud import in_doubt
from readingsite.wallet.ledger import balance_fen
from readingsite.wallet.models import (
    NAME_LENGTH_LIMIT,
    PAYEE_LENGTH_LIMIT,
    YOUR_OWN,
    Method,
    PayeeKind,
    Transfer,
    Withdrawal,
)
from readingsite.wallet.payees import clean_payee, clean_real_name
from readingsite.wallet.payouts import providers
from readingsite.wallet.payouts.transfers import collect
from readingsite.wallet.withdrawals import paying, withdrawing
from readingsite.wallet.withdrawals.states import Obstacle
from readingsite.wallet.withdrawals.withdrawing import REQUEST_ID_LENGTH_LIMIT, withdraw

WITHDRAWAL_REFUSALS = refusals(
    *(Outcome.INSUFFICIENT_BALANCE, Outcome.REQUEST_MISMATCH, Outcome.FROZEN),
    *(Outcome.PAYEE_TAKEN, Outcome.PAYEE_FIXED, Outcome.PAUSED),
)


class PayoutMethodSerializer(serializers.Serializer):
    method = serializers.ChoiceField(Method.values)
    least = YuanField()
    most = YuanField(allow_null=True)
    most_a_day = YuanField(allow_null=True)


class WalletSerializer(serializers.Serializer):
    balance = YuanField()
    methods = PayoutMethodSerializer(
        many=True, help_text="The ways in which this site pays, with their limits."
    )


class NewWithdrawalSerializer(serializers.Serializer):
    amount = YuanField(source="amount_fen", help_text="Within the limits that `me/wallet/` gives.")
    method = serializers.ChoiceField(Method.values, default=Method.MANUAL.value)
    payee = serializers.CharField(
        max_length=PAYEE_LENGTH_LIMIT,
        required=False,
        help_text="The one account to be paid. Needed, except for `wechat`.",
    )
    payee_kind = serializers.ChoiceField(
        PayeeKind.values, required=False, help_text="For `manual`. A label in `payee` says the same."
    )
    real_name = serializers.CharField(
        max_length=NAME_LENGTH_LIMIT, required=False, allow_blank=True, help_text="Needed for `alipay`."
    )
    request_id = serializers.CharField(
        max_length=REQUEST_ID_LENGTH_LIMIT, help_text="Yours to choose. Send the same one when you retry."
    )

    def validate_payee(self, typed: str) -> str:
        return clean_payee(typed)

    def validate_real_name(self, typed: str) -> str:
        return clean_real_name(typed)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given["method"] == Method.WECHAT:
            unwanted = [_("Leave this out: it goes to the reader's own WeChat.")]
            faults = {name: unwanted for name in ("payee", "real_name") if given.get(name)}
        else:
            needed = ("payee", "real_name") if given["method"] == Method.ALIPAY else ("payee",)
            faults = {name: [str(self.error_messages["required"])] for name in needed if not given.get(name)}
        if faults:
            raise serializers.ValidationError(faults)
        return given


class WithdrawalSerializer(serializers.Serializer):
    id = serializers.CharField(source="bill_number")
    amount = YuanField(source="amount_fen")
    state = serializers.ChoiceField(Withdrawal.State.values)
    method = serializers.ChoiceField(Method.values)


class RequestedSerializer(AnswerSerializer, WithdrawalSerializer):
    pass


class CollectSerializer(StrictSerializer):
    app_id = serializers.CharField(
        required=False,
        max_length=32,
        help_text="The WeChat app that will show the confirmation. A token from `wechat_code` implies it.",
    )

    def validate_app_id(self, given: str) -> str:
        if given not in wechat.app_ids():
            raise serializers.ValidationError(_("This is neither WECHAT_APP_ID nor WECHAT_MINI_APP_ID."))
        return given


class CollectedSerializer(RequestedSerializer):
    package_info = serializers.CharField(required=False, help_text="While the reader has yet to confirm.")
    bridge = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="The arguments of `requestMerchantTransfer`."
    )


def _limits(method: str) -> dict[str, Any]:
    limits = withdrawing.limits_of(method)
    return {
        "method": method,
        "least": withdrawing.least_fen(method),
        "most": withdrawing.most_fen(method),
        "most_a_day": limits and limits.reader_day_fen,
    }


def _own(request: SignedInCall, bill_number: str) -> Withdrawal:
    row = get_object_or_404(Withdrawal, reader=request.user, bill_number=bill_number)
    validated(StrictSerializer, request)
    return row


class WalletView(APIView):
    @extend_schema(responses={200: WalletSerializer, **refusals()})
    def get(self, request: SignedInCall) -> Response:
        """What the reader can withdraw."""
        with one_snapshot():
            balance = balance_fen(request.user.pk)
        methods = [_limits(method) for method in (*providers.turned_on(), Method.MANUAL)]
        return Response(WalletSerializer({"balance": balance, "methods": methods}).data, headers=NO_STORE)


class WithdrawalsView(APIView):
    @extend_schema(
        request=NewWithdrawalSerializer,
        responses={201: RequestedSerializer, 200: RequestedSerializer, **WITHDRAWAL_REFUSALS},
    )
    def post(self, request: SignedInCall) -> HttpResponse:
        """Asks for money from the wallet. A repeat gets 200, with the same `id` and the present `state`."""
        given = validated(NewWithdrawalSerializer, request)
        app_id = tokens.app_of(request.auth) if given["method"] == Method.WECHAT else ""
        withdrawal, is_new = withdraw(request.user, **given, app_id=app_id)
        return answer(
            Outcome.REQUESTED, status=201 if is_new else 200, **WithdrawalSerializer(withdrawal).data
        )


STEP_ANSWERS = {200: RequestedSerializer, **refusals(Outcome.WRONG_STATE, Outcome.PAUSED)}


class WithdrawalView(APIView):
    @extend_schema(responses={200: WithdrawalSerializer, **refusals()})
    def get(self, request: SignedInCall, id: str) -> Response:
        """How one of the reader's withdrawals stands."""
        return Response(WithdrawalSerializer(_own(request, id)).data, headers=NO_STORE)


class CancelView(APIView):
    @extend_schema(request=None, responses=STEP_ANSWERS)
    def post(self, request: SignedInCall, id: str) -> HttpResponse:
        """Takes a request back, while nobody has approved or batched it. A repeat gets 200."""
        row = _own(request, id)
        withdrawing.cancel(row, by=request.user)
        row.refresh_from_db()
        return answer(Outcome.CANCELLED, **WithdrawalSerializer(row).data)


class CollectView(APIView):
    @extend_schema(request=CollectSerializer, responses={**STEP_ANSWERS, 200: CollectedSerializer})
    def post(self, request: SignedInCall, id: str) -> HttpResponse:
        """Makes an approved withdrawal's WeChat transfer. Repeat it to learn the result."""
        row = get_object_or_404(Withdrawal, reader=request.user, bill_number=id)
        app_id = validated(CollectSerializer, request).get("app_id") or tokens.app_of(request.auth)
        row, bridge = collect(row, app_id)
        described = WithdrawalSerializer(row).data
        if row.state == Withdrawal.State.SENDING:
            return answer(Outcome.CONFIRM, **described, package_info=row.transfer.package_info, bridge=bridge)
        return answer(Outcome.SETTLED, **described)


class DoubtSerializer(serializers.Serializer):
    id = serializers.CharField()
    kind = serializers.ChoiceField(Doubt.Kind.values)
    detail = serializers.CharField(source="__str__")
    raised_at = serializers.DateTimeField()


class ApprovalSerializer(StrictSerializer):
    doubts = serializers.ListField(
        child=serializers.RegexField(r"^[0-9]{1,18}$"),
        max_length=1000,
        default=list,
        help_text="The ids of the `doubts` in an `in_doubt` answer, once a person has looked into them.",
    )


class ApproveView(APIView):
    permission_classes = staff_with("wallet.pay_withdrawal")

    @extend_schema(
        request=ApprovalSerializer,
        responses=STEP_ANSWERS | refusals(Outcome.WRONG_STATE, Outcome.PAUSED, Outcome.IN_DOUBT),
    )
    def post(self, request: SignedInCall, id: str) -> HttpResponse:
        """Approves somebody else's withdrawal. A repeat gets 200, with the present `state`."""
        shown = set(map(int, validated(ApprovalSerializer, request)["doubts"]))
        row = get_object_or_404(Withdrawal, bill_number=id)
        if row.reader_id == request.user.pk:
            raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
        left_out = paying.approve([row.pk], by=request.user, shown=shown)
        row.refresh_from_db()
        if left_out[Obstacle.OWN_DOUBT]:
            raise Refused(Outcome.FORBIDDEN, in_doubt.YOU_CAUSED_IT)
        doubts = in_doubt.doubts_of([row]).get(row.pk, [])
        if left_out[Obstacle.IN_DOUBT]:
            raise Refused(Outcome.IN_DOUBT, doubts=DoubtSerializer(doubts, many=True).data)
        if left_out and (doubts or not row.approved_at):
            why = next(iter(left_out), Obstacle.SETTLED).label
            raise Refused(Outcome.WRONG_STATE, _("It cannot be approved: %(why)s.") % {"why": why})
        return answer(Outcome.APPROVED, **WithdrawalSerializer(row).data)


class CancellationSerializer(StrictSerializer):
    reason = serializers.CharField(max_length=200, help_text="For the record. The reader does not see it.")


class CancelTransferView(APIView):
    permission_classes = staff_with("wallet.pay_withdrawal")

    @extend_schema(request=CancellationSerializer, responses=STEP_ANSWERS)
    def post(self, request: SignedInCall, id: str) -> HttpResponse:
        """Asks WeChat Pay to close a transfer that is not confirmed. Repeat it to learn the result."""
        reason = validated(CancellationSerializer, request)["reason"]
        row = get_object_or_404(Withdrawal, bill_number=id)
        left_out = paying.cancel_transfers([row.pk], by=request.user, reason=reason)
        row.refresh_from_db()
        if left_out[Obstacle.OWN]:
            raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
        if not Transfer.objects.filter(pk=row.pk, cancel_asked_at__isnull=False).exists():
            why = next(iter(left_out)).label
            raise Refused(Outcome.WRONG_STATE, _("It cannot be cancelled: %(why)s.") % {"why": why})
        outcome = Outcome.CANCELLING if row.state == Withdrawal.State.SENDING else Outcome.SETTLED
        return answer(outcome, **WithdrawalSerializer(row).data)
