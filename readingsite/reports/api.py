from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.accounts.api import SignedInCall
from readingsite.campaigns.models import Campaign
from readingsite.core.api import NO_STORE, StrictSerializer, no_fields, refusals, staff_with, validated
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.request_ids import create_once, request_id_field
from readingsite.reports import links
from readingsite.reports.models import SPONSOR_LIMIT, ReportLink, Subject
from readingsite.rewards.models import Reward

MAY_SHARE = staff_with("reports.add_reportlink")


class NewReportLinkSerializer(StrictSerializer):
    sponsor = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=SPONSOR_LIMIT,
        help_text="The name at the head of the report.",
    )
    days = serializers.IntegerField(default=links.USUAL_DAYS, min_value=1, max_value=links.MOST_DAYS)
    request_id = request_id_field("link")


class ReportLinkSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    url = serializers.SerializerMethodField(help_text="Anyone who has it can read the report.")
    sponsor = serializers.CharField()
    expires_at = serializers.DateTimeField()

    def get_url(self, link: ReportLink) -> str:
        return links.url_of(link)


making = extend_schema(
    request=NewReportLinkSerializer,
    responses={
        201: ReportLinkSerializer,
        200: ReportLinkSerializer,
        **refusals(Outcome.WRONG_STATE, Outcome.REQUEST_MISMATCH),
    },
)


def _make(request: SignedInCall, subject: Subject) -> Response:
    has_body = request.stream is not None
    values = validated(NewReportLinkSerializer, request) if has_body else {}
    sponsor, days = values.get("sponsor", ""), values.get("days", links.USUAL_DAYS)

    def earlier(key: str) -> ReportLink | None:
        link = ReportLink.objects.filter(public_id=key).first()
        asked = subject, sponsor, timedelta(days=days)
        if link and (link.subject, link.sponsor, link.expires_at - link.created_at) != asked:
            raise Refused(Outcome.REQUEST_MISMATCH)
        return link

    def create(key: str | None) -> ReportLink:
        return links.make_link(subject, by=request.user, sponsor=sponsor, days=days, public_id=key)

    link, is_new = create_once(ReportLink, request, values.get("request_id"), create=create, earlier=earlier)
    return Response(ReportLinkSerializer(link).data, 201 if is_new else 200, headers=NO_STORE)


class RewardLinksView(APIView):
    permission_classes = MAY_SHARE
    kind = ""

    @making
    def post(self, request: SignedInCall, id: str) -> Response:
        """Makes a link to the sponsor's report. It needs no sign-in, and is 404 once ended or revoked."""
        return _make(request, get_object_or_404(Reward, kind=self.kind, public_id=id))


class CampaignLinksView(APIView):
    permission_classes = MAY_SHARE

    @making
    def post(self, request: SignedInCall, slug: str) -> Response:
        """Makes a link to the sponsor's report. It needs no sign-in, and is 404 once ended or revoked."""
        return _make(request, get_object_or_404(Campaign, slug=slug))


class ReportLinkView(APIView):
    permission_classes = MAY_SHARE

    @extend_schema(request=None, responses={204: None, **refusals()})
    def delete(self, request: SignedInCall, id: str) -> HttpResponse:
        """Revokes a link to a sponsor's report. Safe to repeat."""
        no_fields(request)
        links.revoke(get_object_or_404(ReportLink, public_id=id), by=request.user)
        return HttpResponse(status=204)
