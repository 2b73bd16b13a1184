"""A visitor who signs in keeps their readings, as far as their own clock has room for them."""

from contextlib import suppress
from typing import NamedTuple

from django.contrib import messages
from django.contrib.auth import SESSION_KEY
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from articles.models import Reading
from articles.reading import span_sql, store, tokens, totals
from articles.reading.beats import saved_cursor_ms
from articles.reading.saving import add_to_days, lock_readings, raise_totals
from articles.reading.visitors import CARRIED_COOKIE, COOKIE, visitor_of
from readingsite.accounts.models import User
from readingsite.core import clock
from readingsite.core.clock import seconds_in_words
from readingsite.core.db import SQL_FAILURES, overwrite, retry_deadlocks
from readingsite.core.limits import Handler
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.redis import RedisDown

MOST_READINGS = span_sql.LATEST_OF_A_VISITOR
MOST_OWN_READINGS = 2000
OVERLAP = _(
    "%(time)s of your reading before you signed in overlaps your other reading, so it does not count "
    "towards rewards."
)


class Spent(NamedTuple):
    """A reading's use of its reader's clock: this many seconds, all before the cursor."""

    seconds: int
    cursor_ms: int


def merge_readings(*, visitor: int, reader_id: int) -> int:
    """Returns the seconds that the clock had no room for. They stay in reports, and unlock nothing."""
    now_ms = clock.now_ms()
    begun = Reading.objects.filter(visitor=visitor, reader=None)
    ids = list(begun.order_by("-pk").values_list("pk", flat=True)[:MOST_READINGS])
    if not ids:
        return 0
    live = store.find((pk, None) for pk in ids)
    overlap_seconds = _take_over(ids, live, reader_id=reader_id, now_ms=now_ms)
    # The next beat is then cold, and learns of its reader from SQL. Failing that, a flush drops them.
    with suppress(RedisDown):
        store.release(((found, "drop", 0) for found in live.values()), now_ms=now_ms)
    return overlap_seconds


@retry_deadlocks
@transaction.atomic
def _take_over(ids: list[int], live: dict[int, store.Found], *, reader_id: int, now_ms: int) -> int:
    # Two browsers that sign in at once must not both be given the same idle time.
    if not User.objects.filter(pk=reader_id).select_for_update().values("pk"):
        raise Refused(Outcome.SIGN_IN)  # Erased a moment ago.
    rows = [row for row in lock_readings(ids) if row.reader_id is None]
    if not rows:
        return 0
    raise_totals(rows, {pk: found.entry for pk, found in live.items() if found.entry})
    readings = list(Reading.objects.filter(pk__in=[row.pk for row in rows]).order_by("pk"))
    in_gaps = _fill_idle_time(readings, _spent_since(clock.to_ms(readings[0].opened_at), reader_id))
    cursor_ms, credits = store.charge(
        reader_id,
        [(each.pk, clock.to_ms(each.opened_at), each.seconds - in_gaps[each.pk]) for each in readings],
        now_ms=now_ms,
        saved_cursor_ms=saved_cursor_ms(reader_id),
    )
    kept: list[totals.Gain] = []
    for reading, credit in zip(readings, credits, strict=True):
        reading.reader_id = reader_id
        reading.overlap_seconds = reading.seconds - in_gaps[reading.pk] - credit
        reading.cursor_ms = cursor_ms
        if (seconds := reading.seconds - reading.overlap_seconds) or reading.parts:
            key = (reader_id, reading.article_id, reading.day.isoformat())
            kept.append((*key, seconds, cursor_ms, reading.parts, reading.least_seconds))
    overwrite(readings, ["reader", "overlap_seconds", "cursor_ms"])
    totals.add_to_readers(kept)
    add_to_days({(reading.article_id, reading.day): [0, 0] for reading in readings})
    return sum(reading.overlap_seconds for reading in readings)


def _spent_since(since_ms: int, reader_id: int) -> list[Spent]:
    """The account's own readings that can have earned since then. Nothing, if there are too many to tell."""
    could_earn = Q(opened_at__gte=clock.from_ms(since_ms - tokens.LIFE_MS)) | Q(cursor_ms__gt=since_ms)
    own = Reading.objects.filter(could_earn, reader_id=reader_id)
    ids = list(own.order_by("-pk").values_list("pk", flat=True)[: MOST_OWN_READINGS + 1])
    if len(ids) > MOST_OWN_READINGS:
        return []
    live = store.find((pk, reader_id) for pk in ids)  # Before SQL, so that a flush hides no time.
    spent = []
    for pk, seconds, overlap, cursor_ms in Reading.objects.filter(pk__in=ids).values_list(
        "pk", "seconds", "overlap_seconds", "cursor_ms"
    ):
        if pk in live and (entry := live[pk].entry):
            seconds, cursor_ms = max(seconds, entry.seconds), max(cursor_ms, entry.cursor_ms)
        spent.append(Spent(seconds - overlap, cursor_ms))
    return spent


def _idle_stretches(spent: list[Spent]) -> list[tuple[int, int]]:
    """Before the cursor, oldest first. The account's reading is taken to be as late as it can have been."""
    stretches, busy_from_ms = [], max((each.cursor_ms for each in spent), default=0)
    for seconds, cursor_ms in sorted(spent, key=lambda each: -each.cursor_ms):
        if cursor_ms < busy_from_ms:
            stretches.append((cursor_ms, busy_from_ms))
        busy_from_ms = min(busy_from_ms, cursor_ms) - seconds * 1000
    return [(0, busy_from_ms), *reversed(stretches)]


def _fill_idle_time(readings: list[Reading], spent: list[Spent]) -> dict[int, int]:
    """By reading, the seconds that fit after its opening, where the account read nothing."""
    stretches, fitted, used_until_ms = _idle_stretches(spent), {}, 0
    for reading in readings:
        used_until_ms, found_ms = max(used_until_ms, clock.to_ms(reading.opened_at)), 0
        for start_ms, end_ms in stretches:
            start_ms = max(start_ms, used_until_ms)
            if (taken_ms := min(end_ms - start_ms, reading.seconds * 1000 - found_ms)) > 0:
                used_until_ms, found_ms = start_ms + taken_ms, found_ms + taken_ms
        fitted[reading.pk] = found_ms // 1000
    return fitted


def sign_in_merge_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if COOKIE not in request.COOKIES and CARRIED_COOKIE not in request.COOKIES:
            return get_response(request)
        # Afterwards for the request that signs in; beforehand in case an outage spoiled that try.
        signed_in = SESSION_KEY in request.session
        merged = signed_in and _merge(request)
        response = get_response(request)
        if merged or (not signed_in and SESSION_KEY in request.session and _merge(request)):
            # Not one that this very request has just been given.
            for cookie in {COOKIE, CARRIED_COOKIE}.intersection(request.COOKIES).difference(response.cookies):
                response.delete_cookie(cookie, samesite="Lax")
        return response

    return middleware


def _merge(request: HttpRequest) -> bool:
    try:
        if request.user.pk is None:
            return False
        were = filter(None, [visitor_of(request, CARRIED_COOKIE), visitor_of(request)])
        if seconds := sum(merge_readings(visitor=each, reader_id=request.user.pk) for each in were):
            messages.warning(request, OVERLAP % {"time": seconds_in_words(seconds)}, fail_silently=True)
    except (RedisDown, Refused, *SQL_FAILURES):
        return False
    return True
