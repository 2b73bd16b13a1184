"""The API's lists, paged by cursor: rows that come or go meanwhile make a page neither skip nor repeat."""

from collections.abc import Callable, Collection
from typing import Any

from django.conf import settings
from django.core import signing
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from readingsite.core.api import NO_STORE, StrictSerializer

PER_PAGE, MOST_A_PAGE = 20, 50
PAGING = [
    OpenApiParameter("cursor", str, description="From the last page's `next`."),
    OpenApiParameter("limit", int, description=f"Rows a page: {PER_PAGE}, or from 1 to {MOST_A_PAGE}."),
]


class PagingSerializer(StrictSerializer):
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(default=PER_PAGE, min_value=1, max_value=MOST_A_PAGE)


def page_of(row: type[serializers.Serializer], **more: serializers.Field) -> Any:
    """For the schema."""
    fields = {"results": row(many=True), "next": serializers.URLField(allow_null=True), **more}
    return inline_serializer(row.__name__.replace("Serializer", "Page"), fields)


def paged(
    request: Any,
    rows: QuerySet[Any],
    describe: Callable[[list[Any]], Any],
    order: str = "-pk",
    *,
    parameters: Collection[str] = (),
    narrow: Callable[[QuerySet[Any], int], QuerySet[Any]] = lambda rows, most: rows,
    **more: Any,
) -> Response:
    """`order` names columns that are unique together, such as "-won_at -pk". `describe` gets a page.

    `parameters` are the view's own. `narrow` filters the rows after the cursor, and may stop at `most`.
    """
    query = PagingSerializer(data={k: v for k, v in request.GET.items() if v and k not in parameters})
    query.is_valid(raise_exception=True)
    limit, columns = query.validated_data["limit"], order.split()
    signer = signing.Signer(salt=f"cursor {request.path}")
    if cursor := query.validated_data.get("cursor"):
        try:
            rows = rows.filter(_after(columns, signer.unsign_object(cursor)))
        except signing.BadSignature:
            raise serializers.ValidationError(
                {"cursor": [_("Follow the last page's next address.")]}
            ) from None
    found, following = list(narrow(rows.order_by(*columns), limit + 1)[: limit + 1]), None
    if len(found) > limit:
        cursor = signer.sign_object([str(getattr(found[limit - 1], name.lstrip("-"))) for name in columns])
        following = replace_query_param(settings.SITE_URL + request.get_full_path(), "cursor", cursor)
    return Response({"results": describe(found[:limit]), "next": following, **more}, headers=NO_STORE)


def _after(columns: list[str], values: list[str]) -> Q:
    after, same = Q(), Q()
    for column, value in zip(columns, values, strict=True):
        name = column.lstrip("-")
        after |= same & Q(**{f"{name}__{'gt' if name == column else 'lt'}": value})
        same &= Q(**{name: value})
    return after
