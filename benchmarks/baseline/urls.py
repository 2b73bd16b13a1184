import random
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now
from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.response import Response

from benchmarks.baseline.models import Claim, Packet, Visit


class BeatSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    seconds = serializers.IntegerField(min_value=0, max_value=60)
    depth = serializers.IntegerField(min_value=0, max_value=100)


@api_view(["POST"])
def open_visit(request: Any, slug: str) -> Response:
    return Response({"id": Visit.objects.create(reader=request.user, article=slug).pk}, 201)


@api_view(["POST"])
def beat(request: Any) -> Response:
    serializer = BeatSerializer(data=request.data)
    serializer.is_valid(raise_exception=True)
    body = serializer.validated_data
    found = Visit.objects.filter(pk=body["id"], reader=request.user).update(
        seconds=F("seconds") + body["seconds"], depth=body["depth"], seen_at=Now()
    )
    return Response({"interval": 1}, 200 if found else 404)


@api_view(["POST"])
@transaction.atomic
def grab(request: Any, id: int) -> Response:
    packet = Packet.objects.select_for_update().get(pk=id)
    if claim := Claim.objects.filter(packet=packet, reader=request.user).first():
        return Response({"outcome": "already_yours", "amount_fen": claim.amount_fen})
    if not packet.shares_left:
        return Response({"outcome": "sold_out"}, 409)
    packet.shares_left -= 1
    most_fen = min(2 * packet.left_fen // (packet.shares_left + 1), packet.left_fen - packet.shares_left)
    amount_fen = random.randint(1, most_fen) if packet.shares_left else packet.left_fen
    packet.left_fen -= amount_fen
    packet.save()
    Claim.objects.create(packet=packet, reader=request.user, amount_fen=amount_fen)
    return Response({"outcome": "won", "amount_fen": amount_fen}, 201)


urlpatterns = [
    path("api/v1/beat/", beat),
    path("api/v1/articles/<slug:slug>/readings/", open_visit),
    path("api/v1/red-packets/<int:id>/grab/", grab),
]
