"""What the red packets' and the coupons' routes share."""

from contextlib import suppress
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from articles.models import Article
from readingsite.accounts.doubts import won_before_doubt
from readingsite.accounts.models import MASK
from readingsite.core.api import PAGING, MomentField, YuanField, page_of, paged, refusals, validated
from readingsite.core.channels import share_link
from readingsite.core.fingerprints import fingerprint
from readingsite.core.models import RequestTerms
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.request_ids import create_once, request_id_field
from readingsite.rewards import guard, lifecycle, stock
from readingsite.rewards.models import (
    KINDS,
    MOST_ARTICLES,
    MOST_ASKED,
    MOST_STREAK_DAYS,
    PASSPHRASE_LIMIT,
    Reward,
    Unit,
)
from readingsite.rewards.stock import UnitCounts, tally

LATEST_WON = "-won_at -pk"
CREATION_REFUSALS = refusals(Outcome.REQUEST_MISMATCH)


class ArticleField(serializers.SlugRelatedField):
    """By a slug that the article has, or had."""

    def __init__(self, **options: Any) -> None:
        options.update(slug_field="slug", queryset=Article.objects.all())
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> Any:
        found = isinstance(data, str) and Article.objects.all().by_slug(data)
        return found or super().to_internal_value(data)


class ArticlesField(serializers.ManyRelatedField):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, list) and len(data) > MOST_ARTICLES:  # Before each one costs a query.
            raise serializers.ValidationError(lifecycle.TOO_MANY_ARTICLES)
        return super().to_internal_value(data)


# A field declared here is taken when a reward is made, and shown on the reward and on each offer of it.
class PublicTermsSerializer(serializers.Serializer):
    title = serializers.CharField(max_length=100)
    any_article = serializers.BooleanField(required=False, help_text="In place of `article`.")
    each = serializers.BooleanField(required=False, help_text="`min_read_seconds` on each of `articles`.")
    min_read_seconds = serializers.IntegerField(required=False, min_value=0, max_value=86_400)
    min_read_percent = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=100,
        help_text="That share of the text, at a believable pace: of each article in a series, and otherwise "
        "of at least one (each day, for a streak). Default: 0.",
    )
    ask_questions = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=MOST_ASKED,
        help_text="How many of `article`'s questions to ask. All must be right, within two tries.",
    )
    streak_days = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=MOST_STREAK_DAYS,
        help_text="`min_read_seconds` on each of this many local days in a row.",
    )
    verified_only = serializers.BooleanField(
        default=guard.default_verified_only,
        help_text="Only for accounts verified by a phone, WeChat or a host. "
        "Default: true where phone or WeChat sign-in is on.",
    )


class ShownTermsSerializer(PublicTermsSerializer):
    id = serializers.CharField(source="public_id")
    asks_passphrase = serializers.BooleanField()

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name in PublicTermsSerializer._declared_fields:  # An answer always has them.
            fields[name].required, fields[name].default = True, serializers.empty
        return fields


class TermsSerializer(PublicTermsSerializer):
    opens_at = MomentField(required=False, allow_null=True, help_text="Default: now.")
    closes_at = MomentField(required=False, allow_null=True)
    article = ArticleField(required=False, allow_null=True)
    articles = ArticlesField(
        child_relation=ArticleField(),
        required=False,
        help_text="In place of `article`: up to 50 slugs. `min_read_seconds` is their sum.",
    )
    read_since = MomentField(
        required=False, allow_null=True, help_text="Only readings opened from then on count. Default: all."
    )
    passphrase = serializers.CharField(
        required=False, allow_blank=True, max_length=PASSPHRASE_LIMIT, help_text="A grab must carry it."
    )
    listed = serializers.BooleanField(required=False)
    wechat_only = serializers.BooleanField(required=False)
    wins_per_address = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=guard.MOST_WINS_PER_ADDRESS,
        help_text="The most wins from one network address, which many readers may share. 0 is no limit. "
        "Default: a twentieth of the stock, from 5 to 1,000, or 0 with `verified_only`.",
    )
    request_id = request_id_field("reward")


class RewardSerializer(ShownTermsSerializer):
    status = serializers.CharField()
    opens_at = serializers.DateTimeField()
    closes_at = serializers.DateTimeField(allow_null=True)
    article = serializers.CharField(source="article.slug", read_only=True, allow_null=True)
    articles = serializers.SerializerMethodField()
    read_since = serializers.DateTimeField(allow_null=True)
    wins_per_address = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_articles(self, reward: Reward) -> list[str]:
        return [each.slug for each in reward.to_read] if reward.has_articles else []

    def get_url(self, reward: Reward) -> str:
        return share_link(reward.get_absolute_url())


def create(
    model: type[Reward], request: Request, form: type[Serializer], shown: type[Serializer]
) -> Response:
    values = validated(form, request)
    request_id = values.pop("request_id", None)
    begin, earlier = partial(_begin, model, values, request.user, form), partial(_earlier, model, values)
    reward, is_new = create_once(model, request, request_id, create=begin, earlier=earlier)
    if not is_new:
        return _described(reward, tally(reward), shown, 200)
    # It exists now, and settle_rewards will finish it: a 503 would invite a second one.
    units = UnitCounts()
    with suppress(Error):
        stock.restock(reward)
        units = tally(reward)
    return _described(reward, units, shown, 201)


def _fingerprint(model: Any, values: dict[str, Any], key: str) -> str:
    """Giving a default is the same as leaving it out."""
    field = model._meta.get_field
    given = {name: v for name, v in values.items() if v not in ([], field(name).get_default())}
    return fingerprint(
        {name: v for name, v in given.items() if name not in guard.TERMS}
        | guard.chosen(values)
        | {"public_id": key}
    )


def _earlier(model: type[Reward], values: dict[str, Any], key: str) -> Reward | None:
    """The reward that this request has already made."""
    if not (earlier := model._default_manager.filter(public_id=key).first()):
        return None
    if first := RequestTerms.objects.filter(key=earlier.public_id).first():
        same = first.fingerprint == _fingerprint(model, values, key)
    else:  # Made by a release that kept no terms, so only what cannot have been edited is compared.
        fixed = values.keys() - {*earlier.EDITABLE_ONCE_PUBLISHED, *guard.TERMS, "stock"}
        same = all(values[name] in (None, [], getattr(earlier, name)) for name in fixed)
    if not same:
        raise Refused(Outcome.REQUEST_MISMATCH, _("This request_id has made a reward with other terms."))
    return earlier


def _begin(
    model: type[Reward], values: dict[str, Any], by: Any, form: type[Serializer], key: str | None
) -> Reward:
    try:
        reward = lifecycle.begin_new(model, values | ({"public_id": key} if key else {}), by=by)
    except ValidationError as error:
        # The caller knows the fields by the API's names.
        names = {field.source: name for name, field in form().fields.items()}
        errors = serializers.as_serializer_error(error)
        raise serializers.ValidationError({names.get(name, name): errors[name] for name in errors}) from error
    if key:
        RequestTerms(key=key, fingerprint=_fingerprint(model, values, key)).save()
    return reward


def describe(model: type[Reward], public_id: str, shown: type[Serializer]) -> Response:
    reward = get_object_or_404(
        model._default_manager.exclude(status=Reward.Status.DRAFT), public_id=public_id
    )
    return _described(reward, tally(reward), shown, 200)


def _described(reward: Any, units: UnitCounts, shown: type[Serializer], status: int) -> Response:
    reward.tally = units
    return Response(shown(reward).data, status)


class WonSerializer(serializers.Serializer):
    id = serializers.CharField(source="pk")
    reward = serializers.CharField(source="reward.public_id")
    title = serializers.CharField(source="reward.title")
    won_at = serializers.DateTimeField()


class WinSerializer(WonSerializer):
    kind = serializers.SerializerMethodField(help_text="`red-packet` or `coupon`.")
    amount = YuanField(source="amount_fen", required=False)
    code = serializers.CharField(required=False, help_text="`***` while the owner is in doubt.")
    reversed = serializers.SerializerMethodField()

    def get_kind(self, unit: Unit) -> str:
        return KINDS[unit.reward.kind]

    def get_reversed(self, unit: Unit) -> bool:
        return hasattr(unit, "reversal")

    def to_representation(self, unit: Unit) -> dict[str, Any]:
        shown = {name: value for name, value in super().to_representation(unit).items() if value is not None}
        return shown | {"code": MASK} if unit.code and vars(unit)["is_hidden"] else shown


class WinsView(APIView):
    @extend_schema(
        operation_id="me_wins_list", parameters=PAGING, responses={200: page_of(WinSerializer), **refusals()}
    )
    def get(self, request: Request) -> Response:
        """The caller's shares and codes, latest first."""
        wins = Unit.objects.filter(reader=request.user.pk).select_related("reward", "reversal")
        wins = wins.annotate(is_hidden=won_before_doubt())
        return paged(request, wins, lambda page: WinSerializer(page, many=True).data, LATEST_WON)
