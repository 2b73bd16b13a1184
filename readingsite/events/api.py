from django.conf import settings
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.accounts.api import SignedInCall
from readingsite.core.api import NO_STORE, SUPERUSER, StrictSerializer, refusals, staff_with, validated
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.request_ids import create_once, request_id_field
from readingsite.events import feed, payloads, webhooks
from readingsite.events.models import URL_LIMIT, Event, Webhook


class NewWebhookSerializer(StrictSerializer):
    url = serializers.CharField(max_length=URL_LIMIT)
    events = serializers.ListField(child=serializers.ChoiceField(Event.Type.values), min_length=1)
    request_id = request_id_field("webhook")

    def validate_events(self, chosen: list[str]) -> list[str]:
        return [each for each in Event.Type.values if each in chosen]


class WebhookSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    url = serializers.CharField()
    events = serializers.ListField(child=serializers.CharField())
    secret = serializers.CharField(help_text="For a Standard Webhooks library to verify with.")


class WebhooksView(APIView):
    permission_classes = SUPERUSER

    @extend_schema(
        request=NewWebhookSerializer,
        responses={201: WebhookSerializer, 200: WebhookSerializer, **refusals(Outcome.REQUEST_MISMATCH)},
    )
    def post(self, request: SignedInCall) -> Response:
        """Has `work` post the events of these types, from now on, to this address."""
        values = validated(NewWebhookSerializer, request)
        request_id = values.pop("request_id", None)

        def create(key: str | None) -> Webhook:
            webhook = Webhook(**values)
            webhook.public_id = key or webhook.public_id
            webhook.full_clean(validate_unique=False)
            webhook.save()
            webhooks.log_terms(webhook, by=request.user)
            return webhook

        def earlier(key: str) -> Webhook | None:
            first = Webhook.objects.filter(public_id=key).first()
            if first and (first.url, set(first.events)) != (values["url"], set(values["events"])):
                detail = _("This request_id has made a webhook with other terms.")
                raise Refused(Outcome.REQUEST_MISMATCH, detail)
            return first

        webhook, is_new = create_once(Webhook, request, request_id, create=create, earlier=earlier)
        return Response(WebhookSerializer(webhook).data, 201 if is_new else 200, headers=NO_STORE)


class FeedQuerySerializer(StrictSerializer):
    after = serializers.CharField(default="", allow_blank=True, help_text="The last event that you have.")
    limit = serializers.IntegerField(default=100, min_value=1, max_value=1000)


class EventSerializer(serializers.Serializer):
    id = serializers.CharField()
    type = serializers.CharField(help_text=", ".join(f"`{each}`" for each in Event.Type.values))
    timestamp = serializers.DateTimeField()
    data = serializers.DictField()  # type: ignore[assignment]


class EventPageSerializer(serializers.Serializer):
    results = EventSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Null once you have caught up.")


class EventsView(APIView):
    permission_classes = staff_with("events.view_event")

    @extend_schema(
        parameters=[FeedQuerySerializer],
        responses={200: EventPageSerializer, **refusals(Outcome.UNKNOWN_EVENT)},
    )
    def get(self, request: Request) -> Response:
        """The last 30 days' events, oldest first. None ever appears before one that you have been given."""
        query = FeedQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        limit = query.validated_data["limit"]
        events = feed.read(after=query.validated_data["after"], limit=limit + 1)
        following = None
        if len(events) > limit:
            cursor = urlencode({"after": events[limit - 1].public_id, "limit": limit})
            following = f"{settings.SITE_URL}{request.path}?{cursor}"
        return Response({"results": payloads.of_events(events[:limit]), "next": following}, headers=NO_STORE)
