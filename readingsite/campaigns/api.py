from collections.abc import Mapping
from contextlib import suppress
from datetime import time
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error, IntegrityError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from coupons.api import NewCouponSerializer
from readingsite.accounts.api import SignedInCall
from readingsite.adminkit.forms import validate_year
from readingsite.campaigns import budget, checks, steps
from readingsite.campaigns.models import MOST_PLANS, Campaign, Plan, editable_fields
from readingsite.core.api import StrictSerializer, YuanField, refusals, staff_with, validated
from readingsite.core.channels import share_link
from readingsite.core.fingerprints import fingerprint
from readingsite.core.models import RequestTerms
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.request_ids import create_once, request_id_field
from readingsite.rewards import guard
from readingsite.rewards.models import KINDS, Reward
from redpackets.api import NewPacketSerializer

PLAN_KINDS = {KINDS[kind]: kind for kind in Plan.Kind}
# Fingerprints that were stored before plans had these must still match.
LATER_TERMS = ("min_read_percent", "ask_questions")


class PlanSerializer(StrictSerializer):
    """A reward's body, less the times that the campaign gives it."""

    kind = serializers.ChoiceField(list(PLAN_KINDS))
    repeat = serializers.ChoiceField(Plan.Repeat.values)
    at = serializers.TimeField(
        required=False,
        allow_null=True,
        input_formats=["%H:%M", "%H:%M:%S"],
        help_text="For `daily`: the local time at which it opens. Default: midnight.",
    )

    def get_fields(self) -> dict[str, Any]:
        planned = editable_fields(Plan) | {"article"}
        return {
            name: field for name, field in super().get_fields().items() if (field.source or name) in planned
        }

    def validate(self, values: dict[str, Any]) -> Plan:
        values = super().validate(values)
        links = {name: values.pop(name, []) for name in ("articles", "shops")}
        if article := values.pop("article", None):
            if links["articles"]:
                reason = _("Choose one article, several articles or any article, but only one of these.")
                raise serializers.ValidationError({"article": reason})
            links["articles"] = [article]
        plan = Plan(**values | {"kind": PLAN_KINDS[values["kind"]]})
        plan.at = None if plan.at == time.min else plan.at
        plan.links = {name: list(dict.fromkeys(chosen)) for name, chosen in links.items()}
        return plan


class PacketPlanSerializer(PlanSerializer, NewPacketSerializer):
    pass


class CouponPlanSerializer(PlanSerializer, NewCouponSerializer):
    pass


FORMS: dict[str, Any] = {Plan.Kind.PACKET: PacketPlanSerializer, Plan.Kind.COUPON: CouponPlanSerializer}


@extend_schema_field(
    PolymorphicProxySerializer("Plan", {name: FORMS[kind] for name, kind in PLAN_KINDS.items()}, "kind")
)
class PlanField(serializers.Field):
    def to_internal_value(self, data: Any) -> Plan:
        kind = PLAN_KINDS.get(str(data.get("kind"))) if isinstance(data, Mapping) else None
        if not kind:
            raise serializers.ValidationError({"kind": [_("A plan's kind is red-packet or coupon.")]})
        return FORMS[kind]().run_validation(data)


class NewCampaignSerializer(StrictSerializer):
    slug = serializers.SlugField(max_length=80)
    title = serializers.CharField(max_length=100)
    rules = serializers.CharField(max_length=5000, required=False, allow_blank=True)
    starts_on = serializers.DateField(validators=[validate_year])
    ends_on = serializers.DateField(validators=[validate_year], help_text="The last day, which is included.")
    budget = YuanField(source="budget_fen", help_text="For its packets. Coupons take nothing from it.")
    plans = serializers.ListField(child=PlanField(), min_length=1, max_length=MOST_PLANS)
    request_id = request_id_field("campaign")


class CampaignRewardSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    kind = serializers.SerializerMethodField(help_text="`red-packet` or `coupon`.")
    title = serializers.CharField()
    opens_at = serializers.DateTimeField()
    closes_at = serializers.DateTimeField(allow_null=True)

    def get_kind(self, reward: Reward) -> str:
        return KINDS[reward.kind]


class CampaignSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    rules = serializers.CharField()
    state = serializers.CharField(help_text="`scheduled`, `running`, `paused` or `ended`.")
    starts_on = serializers.DateField()
    ends_on = serializers.DateField()
    url = serializers.CharField()
    rewards = CampaignRewardSerializer(many=True, help_text="Those made so far. Unlisted ones are for staff.")
    budget = YuanField(required=False, help_text="For staff.")
    committed = YuanField(required=False, help_text="For staff: the most that its packets can cost.")
    warnings = serializers.ListField(child=serializers.CharField(), required=False, help_text="For staff.")


def _described(campaign: Campaign, *, for_staff: bool, status: int = 200) -> Response:
    shown = {name: getattr(campaign, name) for name in ("slug", "title", "rules", "starts_on", "ends_on")}
    shown |= {"state": campaign.state.value, "url": share_link(campaign.get_absolute_url())}
    shown["rewards"] = campaign.rewards() if for_staff else campaign.rewards().filter(listed=True)
    if for_staff:
        shown |= {"budget": campaign.budget_fen, "committed": budget.committed_fen(campaign)}
        shown["warnings"] = list(checks.warnings(campaign))
    return Response(CampaignSerializer(shown).data, status)


def _check(campaign: Campaign, plans: list[Plan]) -> None:
    if Campaign.objects.filter(slug__iexact=campaign.slug).exists():
        raise serializers.ValidationError({"slug": [_("Another campaign has this address.")]})
    checks.check_days(campaign)
    faults: dict[Any, Any] = {}
    for place, plan in enumerate(plans):
        plan.campaign = campaign
        try:
            checks.check_plan(plan, publishing=True)
        except ValidationError as error:
            # The caller knows the fields by the API's names.
            names = {field.source: name for name, field in FORMS[plan.kind]().fields.items()}
            faults[place] = {names.get(name, name): why for name, why in error.message_dict.items()}
    if faults:
        raise serializers.ValidationError({"plans": faults})


def _fingerprint(plan: Plan) -> str:
    """Giving a default is the same as leaving it out. The default guard is stored as False and 0."""
    terms = plan.terms() | {"repeat": plan.repeat, "at": plan.at}
    terms = {name: value for name, value in terms.items() if value or name not in LATER_TERMS}
    own = {name: value or "off" for name, value in guard.chosen(terms).items()}
    return fingerprint(terms | {"verified_only": False, "wins_per_address": 0} | own)


class CampaignsView(APIView):
    permission_classes = staff_with("campaigns.add_campaign")

    @extend_schema(
        request=NewCampaignSerializer,
        responses={
            201: CampaignSerializer,
            200: CampaignSerializer,
            **refusals(Outcome.OVER_BUDGET, Outcome.REQUEST_MISMATCH),
        },
    )
    def post(self, request: SignedInCall) -> Response:
        """Creates a campaign and publishes it. A daily reward exists once `work` has run on its day."""
        values = {"rules": ""} | validated(NewCampaignSerializer, request)
        plans: Any = values.pop("plans")
        request_id = values.pop("request_id", None)
        asked = fingerprint(values | {"plans": [_fingerprint(plan) for plan in plans]})
        campaign, begun = Campaign(**values), []

        def create(key: str | None) -> Campaign:
            if key:  # A duplicate of this call waits here, and then finds the key taken.
                RequestTerms.objects.create(key=key, fingerprint=asked)
            _check(campaign, plans)
            campaign.save()
            steps.add_plans(campaign, plans)
            begun.extend(steps.begin_publishing(campaign, by=request.user))
            return campaign

        def earlier(key: str) -> Campaign | None:
            if not (first := RequestTerms.objects.filter(key=key).first()):
                return None
            if first.fingerprint != asked:
                detail = _("This request_id has made a campaign with other terms.")
                raise Refused(Outcome.REQUEST_MISMATCH, detail)
            return Campaign.objects.get(slug=campaign.slug)  # A published one's cannot have changed.

        try:
            made, is_new = create_once(
                Campaign, request, request_id, create=create, earlier=earlier, key_length=40
            )
        except IntegrityError:
            _check(campaign, plans)  # Another call may have taken the slug meanwhile.
            raise
        if not is_new:
            return _described(made, for_staff=True)
        with suppress(Error):  # It exists now, and settle_rewards will finish them.
            steps.open_rewards(begun)
        return _described(campaign, for_staff=True, status=201)


class CampaignView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses={200: CampaignSerializer, **refusals()})
    def get(self, request: Request, slug: str) -> Response:
        """A campaign, and the rewards that it has made so far."""
        campaign = get_object_or_404(Campaign.objects.exclude(status=Campaign.Status.DRAFT), slug=slug)
        return _described(campaign, for_staff=request.user.has_perm("campaigns.view_campaign"))
