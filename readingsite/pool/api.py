"""What the red packets' and the coupons' routes share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from articles.models import Article
from readingsite.accounts.identity import identify
from readingsite.core.api import answer, refusals
from readingsite.core.channels import channel_of, share_link
from readingsite.core.lean import LeanView, in_callers_language
from readingsite.core.limits import client_address
from readingsite.core.money import yuan
from readingsite.core.outcomes import Outcome, Refused
from readingsite.pool import lifecycle, stock
from readingsite.pool.grab import Claimant, grab
from readingsite.pool.models import Reward

GRAB_REFUSALS = refusals(
    *(Outcome.SOLD_OUT, Outcome.NOT_OPEN, Outcome.PAUSED, Outcome.CLOSED),
    *(Outcome.READ_MORE, Outcome.DAILY_LIMIT, Outcome.FROZEN, Outcome.WECHAT_ONLY),
)


class MomentField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        moment = super().to_internal_value(value)
        if not 1971 <= moment.year <= 9000:
            raise serializers.ValidationError(_("Give a time between the years 1971 and 9000."))
        return moment


class TermsSerializer(serializers.Serializer):
    title = serializers.CharField(max_length=100)
    opens_at = MomentField(required=False, allow_null=True, help_text="Default: now.")
    closes_at = MomentField(required=False, allow_null=True)
    article = serializers.SlugRelatedField(
        slug_field="slug", queryset=Article.objects.all(), required=False, allow_null=True
    )
    min_read_seconds = serializers.IntegerField(required=False, min_value=0, max_value=86_400)
    listed = serializers.BooleanField(required=False)
    wechat_only = serializers.BooleanField(required=False)


class RewardSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    title = serializers.CharField()
    status = serializers.CharField()
    opens_at = serializers.DateTimeField()
    closes_at = serializers.DateTimeField(allow_null=True)
    article = serializers.CharField(source="article.slug", read_only=True, allow_null=True)
    min_read_seconds = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_url(self, reward: Reward) -> str:
        return share_link(reward.get_absolute_url())


def create_and_publish(reward: Reward, request: Any, serializer: type[serializers.Serializer]) -> None:
    try:
        with transaction.atomic():
            reward.full_clean(exclude=["kind"], validate_constraints=False)
            reward.save()
            lifecycle.begin_publishing(reward, by=request.user)
    except ValidationError as error:
        # The caller knows the fields by the API's names.
        names = {field.source: name for name, field in serializer().fields.items()}
        errors = serializers.as_serializer_error(error)
        raise serializers.ValidationError({names.get(name, name): errors[name] for name in errors}) from error
    stock.restock(reward)


def published_or_404(model: type[Reward], public_id: str) -> Any:
    return get_object_or_404(model._default_manager.exclude(status=Reward.Status.DRAFT), public_id=public_id)


class GrabView(LeanView):
    """Knows the caller from a cache, so that a refusal from Redis costs no SQL."""

    kind: str

    def post(self, request: Any, id: str) -> HttpResponse:
        claimant = Claimant(*identify(request), lambda: (channel_of(request), client_address(request)))
        with in_callers_language(request):
            try:
                outcome, amount_fen, code = grab(self.kind, id, claimant)
            except Refused as refusal:  # Worded here, since switching language twice is slow.
                return answer(refusal.outcome, detail=refusal.detail, **refusal.extra)
            return answer(outcome, amount=yuan(amount_fen)) if amount_fen else answer(outcome, code=code)
