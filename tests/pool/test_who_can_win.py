"""The terms `verified_only` and `wins_per_address`."""

from collections import Counter
from functools import partial
from threading import Barrier, local

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from readingsite.accounts.verification import mark_verified
from readingsite.campaigns.models import Plan
from readingsite.core.outcomes import Refused
from readingsite.pool import audit, win_sql
from readingsite.pool.grab import Claimant, grab
from readingsite.pool.models import Reward, Unit
from tests.support import make
from tests.support.crowd import at_once
from tests.support.rewards import assert_sound, route, tap

HERE, ELSEWHERE = "192.0.2.1", "192.0.2.2"


def attempt(reward, reader, address=HERE):
    claimant = Claimant(reader.pk, lambda: reader, lambda: ("", address))
    try:
        return grab(reward.kind, reward.public_id, claimant).outcome
    except Refused as refusal:
        return refusal.outcome


@pytest.mark.parametrize("kind", [make.packet, make.coupon])
def test_a_reader_is_told_to_verify_before_reading_and_wins_once_verified(api, reader, settings, kind):
    settings.SMS_URL = "console://"
    reward, client = kind(verified_only=True), api(reader)

    def must_verify(caller):
        arrival = caller.post("/api/v1/arrivals/", {"rewards": [reward.public_id]}, format="json")
        return arrival.json()["rewards"][0]["must_verify"]

    refused = client.post(route(reward))
    assert (refused.status_code, refused.json()["outcome"]) == (403, "verify_first")
    assert must_verify(client) and must_verify(api())
    assert (
        f"/accounts/phone/change/?next={reward.get_absolute_url()}"
        in client.get(reward.get_absolute_url()).text
    )
    mark_verified(reader)
    assert not must_verify(client)
    assert tap(client, reward)["outcome"] == "won"


@pytest.mark.parametrize("path", ["redpackets/redpacket", "coupons/coupon", "campaigns/campaign"])
def test_the_admin_ticks_it_for_new_rewards_only_where_readers_can_verify(api, editor, settings, path):
    def form():
        page = api(editor).get(f"/admin/{path}/add/").context
        plans = page["inline_admin_formsets"]
        return plans[0].formset.forms[0] if plans else page["adminform"].form

    assert "verified_only" not in form().fields and "wins_per_address" in form().fields
    settings.SMS_URL = "console://"
    assert form()["verified_only"].value() is True


def test_the_api_takes_both_terms_and_sets_neither_by_default(api, editor, settings):
    settings.SMS_URL = "console://"
    terms, packet = {"verified_only": True, "wins_per_address": 3}, {"title": "T", "total": "5", "shares": 5}
    create = partial(api(editor).post, "/api/v1/red-packets/", format="json")
    assert create(packet | terms).json().items() >= terms.items()
    assert create(packet).json().items() >= {"verified_only": False, "wins_per_address": 0}.items()
    assert create(packet | {"wins_per_address": 1001}).status_code == 400
    campaign = {"title": "C", "slug": "c", "starts_on": "2099-01-01", "ends_on": "2099-01-02", "budget": "10"}
    plans = [packet | terms | {"kind": "red-packet", "repeat": "daily"}]
    made = api(editor).post("/api/v1/campaigns/", campaign | {"plans": plans}, format="json")
    assert made.status_code == 201, made.json()
    assert Plan.objects.get().terms().items() >= terms.items()


def test_an_address_has_so_many_wins_and_a_forgotten_one_frees_its_place(db):
    packet, (first, second, third, fourth) = make.packet(wins_per_address=2), make.readers(4)
    answers = [attempt(packet, reader) for reader in (first, second, third, first)]
    assert answers == ["won", "won", "address_limit", "already_yours"]
    assert attempt(packet, third, ELSEWHERE) == attempt(make.coupon(wins_per_address=1), third) == "won"
    Unit.objects.filter(reader=first).update(address=None)
    assert attempt(packet, fourth) == "won"
    assert_sound(packet)


def test_only_the_cap_costs_a_statement(db):
    def statements(**terms):
        packet, (reader,) = make.packet(**terms), make.readers(1)
        mark_verified(reader)
        with CaptureQueriesContext(connection) as captured:
            assert attempt(packet, reader) == "won"
        return len(captured)

    assert [statements(), statements(verified_only=True), statements(wins_per_address=5)] == [3, 3, 4]


def test_the_audit_finds_wins_over_the_cap(db):
    packet = make.packet()
    for reader in make.readers(2):
        attempt(packet, reader)
    Reward.objects.update(wins_per_address=1)
    found = "\n".join(audit.breaches())
    assert "2 wins at one address, over its 1" in found and found.count("has no place") == 2


@pytest.mark.django_db(transaction=True)
@pytest.mark.real_servers
@pytest.mark.parametrize("guarded", [True, False])
def test_a_crowd_at_one_address_passes_the_cap_only_without_the_unique_key(monkeypatch, guarded):
    packet, readers = make.packet(shares=12, wins_per_address=3), make.readers(12)
    take, together, thread = win_sql.take, Barrier(len(readers), timeout=30), local()

    def take_once_all_have_looked(*args, place_at_address, **rest):
        if not hasattr(thread, "waited"):
            thread.waited = together.wait()
        return take(*args, place_at_address=place_at_address if guarded else None, **rest)

    monkeypatch.setattr(win_sql, "take", take_once_all_have_looked)
    answers = Counter(at_once(partial(attempt, packet, reader) for reader in readers))
    assert answers == ({"won": 3, "address_limit": 9} if guarded else {"won": 12})
    assert packet.units.filter(state="won").count() == answers["won"]
    assert bool(list(audit.breaches())) != guarded
