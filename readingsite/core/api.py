"""What the API's views share: answers, refusals, money, the staff permission and paging."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from django.conf import settings
from django.core import exceptions as django_errors
from django.core import signing
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema_field, inline_serializer
from prometheus_client import Counter
from rest_framework import exceptions, serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from readingsite.core import bodies, monitoring
from readingsite.core.db import SQL_FAILURES
from readingsite.core.money import parse_yuan, yuan
from readingsite.core.monitoring import log_outage
from readingsite.core.outcomes import Outcome, Refused, Text

UNREADABLE = (
    exceptions.ParseError,
    MultiPartParserError,
    django_errors.BadRequest,
    django_errors.SuspiciousOperation,
)
OUTCOME_OF_ERROR: dict[type[Exception], Outcome] = {
    exceptions.NotAuthenticated: Outcome.SIGN_IN,
    exceptions.PermissionDenied: Outcome.FORBIDDEN,
    exceptions.NotFound: Outcome.NOT_FOUND,
    exceptions.MethodNotAllowed: Outcome.METHOD_NOT_ALLOWED,
    exceptions.NotAcceptable: Outcome.NOT_ACCEPTABLE,
    exceptions.UnsupportedMediaType: Outcome.NOT_JSON,
    Http404: Outcome.NOT_FOUND,
}

NO_STORE = {"Cache-Control": "no-store"}

_to_json = json.JSONEncoder(default=str).encode


@cache
def _counter(outcome: Outcome) -> Counter:
    return monitoring.outcomes.labels(outcome.value)


def answer_body(outcome: Outcome, detail: Text | None = None, **extra: object) -> bytes:
    _counter(outcome).inc()
    return _to_json({"outcome": outcome, "detail": str(detail or outcome.detail), **extra}).encode()


def answer(
    outcome: Outcome, *, status: int | None = None, detail: Text | None = None, **extra: object
) -> HttpResponse:
    response = HttpResponse(
        answer_body(outcome, detail, **extra), "application/json", status or outcome.status
    )
    if outcome is Outcome.UNAVAILABLE:
        response["Retry-After"] = "1"
    elif outcome is Outcome.TOO_MANY:
        response["Retry-After"] = "60"
    elif outcome is Outcome.SIGN_IN:
        response["WWW-Authenticate"] = "Token"
    elif outcome.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    elif outcome is Outcome.WRONG_ORIGIN:
        response["Access-Control-Allow-Origin"] = "*"  # The page that is refused must be able to say why.
    return response


def exception_handler(error: Exception, context: object = None) -> HttpResponse | None:
    if isinstance(error, Refused):
        return answer(error.outcome, detail=error.detail, **error.extra)
    if isinstance(error, exceptions.ValidationError | django_errors.ValidationError):
        return answer(Outcome.INVALID, fields=serializers.as_serializer_error(error))
    if isinstance(error, exceptions.AuthenticationFailed):
        detail = _("This is not a valid API token. Send a token from POST sessions/ as “Bearer …”.")
        return answer(Outcome.SIGN_IN, detail=detail)
    if isinstance(error, UNREADABLE):
        return answer(Outcome.INVALID, fields={"body": [str(error)]})
    if isinstance(error, SQL_FAILURES):
        log_outage("The database", error)
        return answer(Outcome.UNAVAILABLE)
    if outcome := OUTCOME_OF_ERROR.get(type(error)):
        # DRF's own sentence says more only when it names a failed CSRF check.
        return answer(outcome, detail=str(error) if str(error).startswith("CSRF") else None)
    return None


def _writable(serializer: serializers.Serializer) -> set[str]:
    return {name for name, field in serializer.fields.items() if not field.read_only}


class StrictSerializer(serializers.Serializer):
    """Refuses a field that it does not know, inside a body or in a query too."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - _writable(self)):
            raise serializers.ValidationError({name: [bodies.NO_SUCH_FIELD] for name in unknown})
        return super().to_internal_value(data)


def validated(
    serializer_class: type[serializers.Serializer], request: Request, **options: Any
) -> dict[str, Any]:
    """The body's values. An unknown field is refused, whatever the serializer."""
    serializer = serializer_class(data=request.data, **options)
    bodies.refuse_unknown(request.data, _writable(serializer))
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def no_fields(request: Request) -> None:
    """For a route that takes none. Its empty body may be of any type."""
    if request._request.content_type == "application/json":
        validated(StrictSerializer, request)
    else:
        bodies.optional_fields(request._request)


def staff_with(permission: str) -> list[type[BasePermission]]:
    class HasPermission(BasePermission):
        def has_permission(self, request: Request, view: object) -> bool:
            return request.user.has_perm(permission)

    return [HasPermission]


def anyone_reads(permission: str) -> list[type[BasePermission]]:
    """For a route that anyone may GET, and only staff with the permission may change."""

    class ReadsOrHasPermission(BasePermission):
        def has_permission(self, request: Request, view: object) -> bool:
            return request.method in ("GET", "HEAD") or request.user.has_perm(permission)

    return [ReadsOrHasPermission]


class IsSuperuser(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        # A frozen account and a bearer token have no permission, whatever the flag says.
        return request.user.has_perm("accounts.change_user") and request.user.is_superuser


SUPERUSER = [IsSuperuser]


@extend_schema_field({"type": "string", "pattern": r"^[0-9]{1,9}(\.[0-9]{1,2})?$", "example": "12.30"})
class YuanField(serializers.Field):
    def to_internal_value(self, data: object) -> int:
        return parse_yuan(str(data))

    def to_representation(self, value: int) -> str:
        return yuan(value)


class MomentField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        with suppress(OverflowError):
            moment = super().to_internal_value(value)
            if 1971 <= moment.year <= 9000:
                return moment
        raise serializers.ValidationError(_("Give a time between the years 1971 and 9000."))


class AnswerSerializer(serializers.Serializer):
    outcome = serializers.CharField(help_text="A stable word.")
    detail = serializers.CharField(help_text="A sentence in the caller's language.")


def refusals(*outcomes: Outcome) -> dict[int, OpenApiResponse]:
    """Schema entries for these refusals, and for those that any route can give."""
    anywhere = (Outcome.INVALID, Outcome.SIGN_IN, Outcome.FORBIDDEN, Outcome.NOT_FOUND, Outcome.TOO_LARGE)
    tokens = (Outcome.EXPIRED_TOKEN, Outcome.REVOKED_TOKEN)
    words: dict[int, list[str]] = {}
    for outcome in (*outcomes, *anywhere, *tokens, Outcome.NOT_JSON, Outcome.UNAVAILABLE):
        words.setdefault(outcome.status, []).append(f"`{outcome}`")
    return {status: OpenApiResponse(AnswerSerializer, ", ".join(names)) for status, names in words.items()}


# Not DRF's CursorPagination: it keys on one column and counts off ties, so wins of one moment could repeat
# or be skipped as rows arrive. Nor can it stop a search early, as `narrow` does.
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
    request: Request,
    rows: QuerySet[Any],
    describe: Callable[[list[Any]], Any],
    order: str = "-pk",
    *,
    parameters: Collection[str] = (),
    narrow: Callable[[QuerySet[Any], int], QuerySet[Any]] = lambda rows, most: rows,
    **more: object,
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
