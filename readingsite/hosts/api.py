"""Adding a host, and telling a script whether its page is the host's."""

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from readingsite.accounts.api import SignedInCall
from readingsite.accounts.models import Action
from readingsite.core.api import NO_STORE, SUPERUSER, StrictSerializer, refusals, validated
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.request_ids import create_once, request_id_field
from readingsite.hosts import known
from readingsite.hosts.models import Host, new_host_id
from readingsite.hosts.origins import clean_origins


class NewHostSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    origins = serializers.ListField(
        child=serializers.CharField(), help_text="Such as `https://www.example.com`. An app needs none."
    )
    request_id = request_id_field("host")

    def validate_origins(self, typed: list[str]) -> list[str]:
        return clean_origins(typed)


class HostIdSerializer(serializers.Serializer):
    id = serializers.CharField()


class HostSerializer(HostIdSerializer):
    name = serializers.CharField()
    origins = serializers.ListField(child=serializers.CharField())
    secret = serializers.CharField(
        allow_null=True, help_text="Keep it now. A repeat gets it only until the host is first heard from."
    )


class HostsView(APIView):
    permission_classes = SUPERUSER

    @extend_schema(
        request=NewHostSerializer,
        responses={201: HostSerializer, 200: HostSerializer, **refusals(Outcome.REQUEST_MISMATCH)},
    )
    def post(self, request: SignedInCall) -> Response:
        """Adds a host: another site or app that embeds this one and vouches for its users."""
        values = validated(NewHostSerializer, request)
        request_id = values.pop("request_id", None)

        def create(key: str | None) -> Host:
            host = Host.objects.create(public_id=key or new_host_id(), **values)
            Action.log(request.user, Action.Kind.CHANGE_ACCESS, host, ", ".join(host.origins))
            return host

        def earlier(key: str) -> Host | None:
            first = Host.objects.filter(public_id=key).first()
            if first and values != {"name": first.name, "origins": first.origins}:
                detail = _("This request_id has made a host with other terms.")
                raise Refused(Outcome.REQUEST_MISMATCH, detail)
            return first

        host, is_new = create_once(Host, request, request_id, create=create, earlier=earlier)
        known.recent.clear()
        secret = None if host.heard_at else host.secret
        return Response(
            {"id": host.public_id, **values, "secret": secret}, 201 if is_new else 200, headers=NO_STORE
        )


class HostView(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(responses={200: HostIdSerializer, **refusals(Outcome.WRONG_ORIGIN)})
    def get(self, request: Request, id: str) -> Response:
        """Whether the calling page is on one of the host's origins. Any page can read the refusal.

        A browser hides why it blocked a call, so a script asks here, with no headers of its own.
        """
        return Response({"id": known.named_host(request, id).public_id}, headers=NO_STORE)
