"""What gives way when a worker is busy, with threads standing in for granian's."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import RequestFactory
from rest_framework.test import APIClient

from articles.models import Reading
from articles.reading import flush, store
from readingsite import wsgi
from readingsite.crowd import latecomers, load, tickets
from readingsite.hosts import tokens
from readingsite.rewards import stock
from tests.hosts import steps
from tests.support import make
from tests.support.arriving import arrive
from tools.servers import wait_until

ARRIVALS, BEAT, GRAB = "/api/v1/arrivals/", "/api/v1/beat/", "/api/v1/red-packets/abc/grab/"


@pytest.fixture
def now(monkeypatch):
    """The gauge's own clock: `now[0]`."""
    moment = [1000.0]
    monkeypatch.setattr(load, "time", type("Time", (), {"monotonic": lambda: moment[0]}))
    monkeypatch.setattr(load.interval, "since", moment[0])
    for name in ("stands_until", "busy_seconds", "calls", "stretched"):
        monkeypatch.setattr(load.interval, name, 0)
    return moment


def serve(now, *, seconds, calls_a_second, each_ms):
    for _ in range(seconds * calls_a_second + 1):
        now[0] += 1 / calls_a_second
        load.interval.note(now[0] - each_ms / 1000, now[0])


@pytest.mark.parametrize(
    ("calls_a_second", "each_ms", "interval"),
    [(100, 0.5, 10), (2, 900, 10), (600, 0.5, 20), (500, 50, 30)],
    ids=["calm", "a few slow calls", "busy", "past capacity"],
)
def test_beats_and_arrivals_name_a_longer_interval_only_while_the_worker_is_busy(
    api, now, calls_a_second, each_ms, interval
):
    def told():
        arrived = api().post(ARRIVALS, {"article": article.slug, "open": True}, format="json").json()
        beat = api().post(BEAT, {"token": arrived["reading"]["token"]}, format="json").json()
        return arrived["interval"], beat["interval"]

    article = make.article()
    serve(now, seconds=2, calls_a_second=calls_a_second, each_ms=each_ms)
    assert told() == (interval, interval)
    now[0] += load.STANDS_SECONDS
    assert told() == (10, 10)


def test_a_reading_that_beats_at_the_longest_interval_is_always_present_and_never_idle():
    assert load.LONGEST_INTERVAL * 1000 <= store.WINDOW_MS < flush.IDLE_SECONDS * 1000


def test_a_kept_page_and_a_live_readings_beat_need_no_sql_and_others_are_passed_on(
    api, redis_server, django_assert_num_queries
):
    article, factory = make.article(), RequestFactory()
    token = (
        api()
        .post(ARRIVALS, {"article": article.slug, "open": True}, format="json")
        .json()["reading"]["token"]
    )

    def answered():
        requests = [
            factory.get(article.get_absolute_url()),
            factory.post(BEAT, {"token": token}, "application/json"),
        ]
        with django_assert_num_queries(0):
            return [bool(wsgi.application.without_sql(each.environ, lambda *head: None)) for each in requests]

    assert answered() == [False, True]
    api().get(article.get_absolute_url())
    redis_server.wipe()
    assert answered() == [True, False]


def test_a_late_grab_is_told_the_same_by_the_short_way_and_a_winner_or_a_new_code_is_not_missed(
    api, reader, other_reader, monkeypatch
):
    coupon = make.coupon(stock=1)
    path, winner, late = f"/api/v1/coupons/{coupon.public_id}/claim/", api(reader), api(other_reader)

    def told(client, body=None):
        answer = client.post(path, body or {}, format="json", HTTP_ACCEPT_LANGUAGE="zh-hans")
        return answer.status_code, answer.json()

    for client in (winner, late):
        arrive(client, rewards=[coupon.public_id])
    won, first = told(winner), told(late)
    with monkeypatch.context() as patch:
        patch.setattr(wsgi.application, "with_sql", None)
        assert told(late) == first and first[1]["outcome"] == "sold_out"
    assert told(winner)[1]["code"] == won[1]["code"]
    assert (told(api())[0], told(late, {"x": 1})[0]) == (401, 400)
    stock.set_stock(coupon, 2, by=None)
    stock.restock(coupon)
    assert told(late)[1]["outcome"] == "won"


def test_a_crowd_of_late_grabs_is_answered_from_a_copy_that_knows_the_winners_and_soon_ends(
    api, reader, other_reader, monkeypatch
):
    monkeypatch.setattr(latecomers, "REFUSALS_FOR_A_COPY", 2)
    monkeypatch.setattr(latecomers, "COPY_SECONDS", 600)
    coupon, winner, late = make.coupon(stock=1), api(reader), api(other_reader)

    def told(client):
        return client.post(f"/api/v1/coupons/{coupon.public_id}/claim/", {}, format="json").json()["outcome"]

    for client in (winner, late):
        arrive(client, rewards=[coupon.public_id])
    assert [told(client) for client in (winner, late, late, late)] == ["won", *["sold_out"] * 3]
    assert told(winner) == "already_yours"
    stock.set_stock(coupon, 2, by=None)
    stock.restock(coupon)
    assert told(late) == "sold_out"
    monkeypatch.setattr(latecomers, "COPY_SECONDS", 0)
    assert told(late) == "won"


def test_a_hosts_page_takes_the_short_way_too_and_only_a_host_may_read_the_answer(
    api, reader, other_reader, monkeypatch
):
    host, coupon = steps.host(["https://blog.example"]), make.coupon(stock=1)
    token = arrive(api(), article=make.article().slug, open=True)["reading"]["token"]
    bearer = f"Bearer {tokens.issue(other_reader, host=host)[0]}"
    make.win(coupon, reader)

    def told(origin):
        headers = {"Origin": origin, "Authorization": bearer}
        calls = [(f"/api/v1/coupons/{coupon.public_id}/claim/", {}), (BEAT, {"token": token})]
        answers = [api().post(*call, format="json", headers=headers) for call in calls]
        return [(each.status_code, each.get("Access-Control-Allow-Origin")) for each in answers]

    first = told("https://blog.example")
    monkeypatch.setattr(wsgi.application, "with_sql", None)
    assert (
        told("https://blog.example")
        == first
        == [(409, "https://blog.example"), (200, "https://blog.example")]
    )
    assert told("https://other.example") == [(409, None), (200, None)]


@pytest.fixture
def queue(monkeypatch):
    """One seat, held until `over` is set, and a full queue behind it. It is never taken for a stall."""
    monkeypatch.setattr(load, "STALL_SECONDS", 600)
    monkeypatch.setattr(load, "QUEUE_LENGTH", 3)
    monkeypatch.setattr(load, "FULL_SECONDS", 600)
    over, served = threading.Event(), []

    def application(environ, start_response):
        assert over.wait(60)
        served.append(environ["PATH_INFO"])
        return [b"{}"]

    seats = load.SeatsUnderLoad(application, 1)
    with ThreadPoolExecutor(10) as threads:

        def send(path, body=None, method="POST"):
            request = RequestFactory().generic(method, path, json.dumps(body or {}))
            before = len(seats.waiting) - len(seats.free)
            sent = threads.submit(seats, request.environ, lambda *head: None)
            wait_until(lambda: sent.done() or len(seats.waiting) - len(seats.free) > before)
            return sent

        for _ in range(4):
            send("/")
        yield send, over, served
        over.set()


def test_a_passing_burst_refuses_nobody_and_is_served_in_order(queue):
    send, over, served = queue
    last = [send(path) for path in (ARRIVALS, GRAB, BEAT)][-1]
    over.set()
    last.result(30)
    assert served[4:] == [ARRIVALS, GRAB, BEAT]


def test_a_lasting_queue_refuses_arrivals_at_once_and_keeps_grabs_and_beats(queue, monkeypatch):
    send, over, served = queue
    monkeypatch.setattr(load, "FULL_SECONDS", 0)
    assert json.loads(send(ARRIVALS).result(30)[0])["outcome"] == "unavailable"
    last = [send(path) for path in (GRAB, BEAT)][-1]
    over.set()
    last.result(30)
    assert served[4:] == [GRAB, BEAT]
    assert send(ARRIVALS).result(30) == [b"{}"]


def test_a_lull_does_not_end_an_overload_and_arrivals_then_give_way_to_a_rush_of_grabs(now):
    capacity, full = load.Capacity(load.Seats(None, 8)), set(range(8 + load.QUEUE_LENGTH))

    def is_past(seconds, in_hand, *, after_a_grab=False):
        now[0] += seconds
        capacity.threads = in_hand
        if not in_hand:
            capacity.calm_at = now[0]
        if after_a_grab:
            capacity.grabbed_at = now[0]
        return capacity.is_past(now[0])

    assert not is_past(0, set(), after_a_grab=True)
    assert [is_past(0.5, full), is_past(0.6, full), is_past(0.1, set()), is_past(0.1, full)] == [0, 1, 0, 1]
    assert [is_past(5, set()), is_past(0.1, full), is_past(0, set(), after_a_grab=True)] == [0, 0, 1]
    assert not is_past(load.STANDS_SECONDS, set(), after_a_grab=True)


def test_the_more_pages_are_refused_the_later_they_are_told_to_come_back_but_before_a_ticket_ends(now):
    capacity = load.Capacity(load.Seats(None, 8))
    waits = [capacity.return_seconds(now[0]) for _ in range(100 * load.RETURNS_A_SECOND)]
    assert [round(waits[n * load.RETURNS_A_SECOND]) for n in (0, 30, 99)] == [0, 30, 70]
    assert tickets.DUE_MS + 2 * max(waits) * 1000 < tickets.LIFE_MS
    assert capacity.return_seconds(now[0] + 71) < 1


def test_sign_ins_that_wait_for_their_turn_are_no_overload(now):
    capacity = load.Capacity(load.Seats(None, 8))
    capacity.threads = capacity.seats.in_lanes = set(range(48))
    assert not capacity.is_past(now[0] + 5)


def test_a_lasting_queue_lets_in_what_cannot_be_tried_again(queue, clock, monkeypatch):
    send, over, _served = queue
    monkeypatch.setattr(load, "FULL_SECONDS", 0)
    ticket = json.loads(send(ARRIVALS).result(30)[0])["ticket"]
    can_wait = [{"ticket": ticket}, {"first_beat": {}}, {"ticket": f"1{ticket}", "first_beat": {}}]
    assert all(b"unavailable" in send(ARRIVALS, body).result(30)[0] for body in can_wait)
    let_in = [send(ARRIVALS, {"ticket": ticket, "first_beat": {}}), send(ARRIVALS, method="OPTIONS")]
    clock.shift(tickets.DUE_MS / 1000)
    let_in.append(send(ARRIVALS, {"ticket": ticket}))
    over.set()
    assert [each.result(30) for each in let_in] == [[b"{}"]] * 3


def refused(client, **body):
    response = client.post(ARRIVALS, body, format="json")
    assert response.status_code == 503
    return response.json()


def total_of(reading):
    return APIClient().post(BEAT, {"token": reading["token"], "total": 0}, format="json").json()["seconds"]


@pytest.mark.parametrize(
    ("waited", "forged", "credited"),
    [(40, "", 40), (40, "1", 2), (301, "", 2)],
    ids=["true", "forged", "old"],
)
def test_the_time_that_a_refused_reader_waited_counts_though_their_network_has_changed(
    api, reader, clock, busy_site, monkeypatch, waited, forged, credited
):
    client, body = api(reader), {"article": make.article().slug, "open": True}
    body["ticket"] = forged + refused(client, **body)["ticket"]
    clock.shift(waited)
    monkeypatch.setattr(tickets, "can_wait", lambda environ: False)
    reading = client.post(ARRIVALS, body, format="json", REMOTE_ADDR="198.18.0.1").json()["reading"]
    beat = api().post(BEAT, {"token": reading["token"], "total": waited}, format="json").json()
    assert (beat["seconds"], Reading.objects.count()) == (credited, 1)


def test_a_ticket_opens_one_reading_however_often_its_answer_is_lost(api, clock, busy_site, monkeypatch):
    client, neighbour, body = api(), api(), {"article": make.article().slug, "open": True}
    mine, theirs = (refused(each, **body)["ticket"] for each in (client, neighbour))
    clock.shift(20)
    first = arrive(client, **body, ticket=mine, first_beat={"total": 20})["reading"]
    other = arrive(neighbour, **body, ticket=theirs, first_beat={"total": 5})["reading"]
    clock.shift(3600)
    monkeypatch.setattr(tickets, "can_wait", lambda environ: False)
    again = arrive(client, **body, ticket=mine, first_beat={"total": 25})
    assert (again["reading"], again["seconds_read"], first["before"]) == (first, 20, 0)
    assert (total_of(first), total_of(other), arrive(client, article=body["article"])["seconds_read"]) == (
        25,
        5,
        25,
    )


def test_a_refusal_names_a_new_visitor_and_nobody_else(api, reader, busy_site):
    body, host = {"article": make.article().slug, "open": True}, {"host": steps.host().public_id}
    visitor, signed_in = api(), api(reader)
    for client in (visitor, signed_in):
        refused(client, **body)
    named = visitor.cookies["visitor"].value
    refused(visitor, **body)
    assert visitor.cookies["visitor"].value == named and "visitor" not in signed_in.cookies
    token = refused(api(), **body, **host)["visitor"]
    assert all(
        "visitor" not in refused(api(), **body, **host, **{name: token}) for name in ("visitor", "assertion")
    )


def test_a_first_beat_earns_no_faster_than_the_clock_and_needs_a_reading(api):
    body = {"article": make.article().slug, "first_beat": {"total": 500}}
    assert list(api().post(ARRIVALS, body, format="json").json()["fields"]) == ["first_beat"]
    token = arrive(api(), open=True, **body)["reading"]["token"]
    assert api().post(BEAT, {"token": token, "total": 0}, format="json").json()["seconds"] == 2
