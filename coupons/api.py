from decimal import Decimal
from typing import Any

from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from coupons import redeeming, shops
from coupons.cashier import link_for
from coupons.models import MOST_CODES, ORDER_ID_LIMIT, Coupon, Redemption, Shop, contradictions
from coupons.redeeming import CodeStatus, codes_shown_to
from readingsite.accounts.api import SignedInCall
from readingsite.core.api import (
    PAGING,
    AnswerSerializer,
    YuanField,
    answer,
    no_fields,
    page_of,
    paged,
    refusals,
    staff_with,
    validated,
)
from readingsite.core.money import yuan
from readingsite.core.outcomes import Outcome
from readingsite.rewards import api as pool


class OfferSerializer(serializers.Serializer):
    stock = serializers.IntegerField(min_value=1, max_value=MOST_CODES)
    amount_off = YuanField(source="amount_off_fen", required=False, allow_null=True)
    percent_off = serializers.DecimalField(
        5, 2, min_value=Decimal("0.01"), max_value=Decimal(100), required=False, allow_null=True
    )
    min_spend = YuanField(source="min_spend_fen", required=False)
    max_discount = YuanField(source="max_discount_fen", required=False, allow_null=True)
    valid_days = serializers.IntegerField(min_value=1, max_value=3650, required=False, allow_null=True)
    valid_until = serializers.DateField(required=False, allow_null=True)
    description = serializers.CharField(max_length=300, required=False, allow_blank=True)


class NewCouponSerializer(pool.TermsSerializer, OfferSerializer):
    shops = serializers.SlugRelatedField(
        slug_field="public_id",
        queryset=Shop.objects.all(),
        many=True,
        required=False,
        help_text="The ids of the only shops that take it. Default: every shop.",
    )

    def validate(self, values: dict[str, Any]) -> Any:
        if faults := {name.removesuffix("_fen"): reason for name, reason in contradictions(values)}:
            raise serializers.ValidationError(faults)
        return super().validate(values)


class ShopSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    address = serializers.CharField()


class CouponSerializer(pool.RewardSerializer, OfferSerializer):
    stock = serializers.IntegerField()
    stock_left = serializers.IntegerField(source="tally.free")
    shops = ShopSerializer(many=True, help_text="Empty means every shop.")


class CouponsView(APIView):
    permission_classes = staff_with("coupons.add_coupon")

    @extend_schema(
        request=NewCouponSerializer,
        responses={201: CouponSerializer, 200: CouponSerializer, **pool.CREATION_REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """Creates a coupon and publishes it. Give `amount_off` or `percent_off`."""
        return pool.create(Coupon, request, NewCouponSerializer, CouponSerializer)


class CouponView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses={200: CouponSerializer, **refusals()})
    def get(self, request: Request, id: str) -> Response:
        """A coupon, and how many codes are left."""
        return pool.describe(Coupon, id, CouponSerializer)


class CouponTermsSerializer(OfferSerializer):
    stock = None  # type: ignore[assignment]
    shops = ShopSerializer(many=True, help_text="Empty means every shop.")


class HeldCouponSerializer(pool.WonSerializer):
    code = serializers.CharField(source="status.shown_code", help_text="`***` while the owner is in doubt.")
    code_state = serializers.CharField(
        source="status.outcome", help_text="`usable`, `in_doubt`, or the counter's refusal."
    )
    code_state_name = serializers.CharField(source="status.name")
    last_day = serializers.DateField(source="status.last_day", allow_null=True)
    qr_text = serializers.SerializerMethodField(help_text="Draw it as a QR code, for the cashier to scan.")
    terms = CouponTermsSerializer(source="status.coupon")

    def get_qr_text(self, unit: Any) -> str:
        return "" if unit.is_hidden else link_for(unit.code)


def _held(codes: list[Any]) -> Any:
    for code in codes:
        code.status = CodeStatus(code)
    prefetch_related_objects([code.status.coupon for code in codes], "shops")
    return HeldCouponSerializer(codes, many=True).data


class HeldCouponsView(APIView):
    @extend_schema(
        operation_id="me_coupons_list",
        parameters=PAGING,
        responses={200: page_of(HeldCouponSerializer), **refusals()},
    )
    def get(self, request: Request) -> Response:
        """The caller's codes, latest first, each with its state and its coupon's terms."""
        assert request.user.pk
        return paged(request, codes_shown_to(request.user.pk), _held, pool.LATEST_WON)


CODE_REFUSALS = (
    Outcome.UNKNOWN_CODE,
    Outcome.ALREADY_USED,
    Outcome.EXPIRED,
    Outcome.REVERSED,
    Outcome.BELOW_MINIMUM,
    Outcome.WRONG_SHOP,
    Outcome.FROZEN,
    Outcome.PAUSED,
    Outcome.UNCONFIRMED,
)


class BasketSerializer(serializers.Serializer):
    code = serializers.CharField(max_length=200, help_text="Case, width, spaces and dashes do not matter.")
    order_total = YuanField(source="order_total_fen", help_text="Before the discount.")


class OrderSerializer(BasketSerializer):
    order_id = serializers.CharField(max_length=ORDER_ID_LIMIT, help_text="The shop's own. Case matters.")
    resent = serializers.BooleanField(
        default=False,
        help_text="Only for an order that was redeemed before a restore. Its code may then be `unconfirmed`.",
    )


class DiscountSerializer(AnswerSerializer):
    discount = YuanField()
    coupon = serializers.CharField(help_text="The coupon's id.")


class QuoteSerializer(DiscountSerializer):
    title = serializers.CharField()
    last_day = serializers.DateField(allow_null=True)


class RedeemedSerializer(DiscountSerializer):
    id = serializers.CharField()


class RolledBackSerializer(AnswerSerializer):
    id = serializers.CharField()


class ShopView(APIView):
    def check_permissions(self, request: Any) -> None:
        shops.refuse_if_frozen(request.user)  # First, since a frozen account has no permissions.
        super().check_permissions(request)


class QuoteView(ShopView):
    permission_classes = staff_with("coupons.add_redemption")

    @extend_schema(request=BasketSerializer, responses={200: QuoteSerializer, **refusals(*CODE_REFUSALS)})
    def post(self, request: SignedInCall) -> HttpResponse:
        """What redeeming would give: `usable`, or the same refusal. Changes and reserves nothing."""
        basket = validated(BasketSerializer, request)
        standing = redeeming.look_up(basket["code"])
        shops.refuse_unless_good_at(shops.shop_of(request.user), standing.coupon)
        return answer(
            Outcome.USABLE,
            discount=yuan(standing.quote_fen(basket["order_total_fen"])),
            coupon=standing.coupon.public_id,
            title=standing.coupon.title,
            last_day=standing.last_day,
        )


class RedemptionsView(ShopView):
    permission_classes = staff_with("coupons.add_redemption")

    @extend_schema(
        request=OrderSerializer,
        responses={
            201: RedeemedSerializer,
            200: RedeemedSerializer,
            **refusals(*CODE_REFUSALS, Outcome.ORDER_MISMATCH, Outcome.ROLLED_BACK),
        },
    )
    def post(self, request: SignedInCall) -> HttpResponse:
        """Redeems a code for an order: 201 `redeemed`. A repeat gets 200 and the same body."""
        redemption, is_new = redeeming.redeem(**validated(OrderSerializer, request), by=request.user)
        return answer(
            Outcome.REDEEMED,
            status=201 if is_new else 200,
            id=redemption.public_id,
            discount=yuan(redemption.discount_fen),
            coupon=redemption.unit.reward.public_id,
        )


class RollbackView(ShopView):
    permission_classes = staff_with("coupons.change_redemption")

    @extend_schema(
        request=None,
        responses={200: RolledBackSerializer, **refusals(Outcome.FROZEN, Outcome.PAUSED, Outcome.TOO_LATE)},
    )
    def post(self, request: SignedInCall, id: str) -> HttpResponse:
        """Frees the code for another order: 200 `rolled_back`, for a repeat too.

        Another shop's redemption is `not_found`. A token has no time limit, and a session has the counter's.
        """
        no_fields(request)
        redemption = get_object_or_404(Redemption, public_id=id)
        redeeming.roll_back(redemption, by=request.user, any_age=request.auth is not None)
        return answer(Outcome.ROLLED_BACK, status=200, id=redemption.public_id)
