"""The cookie that says whose a session is spares a statement, and proves nothing."""

from copy import deepcopy

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from readingsite.accounts.models import User
from readingsite.accounts.sessions import sign_out_everywhere
from readingsite.crowd import reader_cookie
from tests.support import make
from tests.support.arriving import arrive


def grab(client, packet):
    return client.post(f"/api/v1/red-packets/{packet.public_id}/grab/", {}, format="json").json()["outcome"]


def test_one_statement_reads_the_session_and_all_else(api, reader, redis_server, django_assert_num_queries):
    client, article, packet = api(reader), make.article(), make.packet()
    arrive(client, article=article.slug)
    assert client.cookies["reader"]["httponly"]
    redis_server.wipe()
    with django_assert_num_queries(1):
        assert arrive(client, article=article.slug)["reader"]["name"] == reader.username
    assert grab(client, packet) == "won"


@pytest.mark.parametrize(
    "end",
    [
        lambda client, reader: client.post("/accounts/logout/"),
        lambda client, reader: Session.objects.update(expire_date=timezone.now()),
        lambda client, reader: sign_out_everywhere(reader),
        lambda client, reader: User.objects.update(is_active=False),
    ],
    ids=["signed out", "expired", "signed out everywhere", "disabled"],
)
def test_copied_cookies_are_worth_nothing_once_the_session_has_ended(api, reader, end):
    client, copy = api(reader), api()
    arrive(client)
    copy.cookies = deepcopy(client.cookies)
    end(client, reader)
    assert grab(copy, make.packet()) == "sign_in"
    assert (arrive(copy)["reader"], copy.cookies["reader"].value) == (None, "")


def test_the_last_persons_cookie_is_ignored_and_replaced(api, reader, other_reader):
    before, client, packet = api(reader), api(other_reader), make.packet()
    arrive(before)
    client.cookies["reader"] = before.cookies["reader"].value
    assert grab(client, packet) == "won" and packet.units.get(state="won").reader == other_reader
    assert arrive(client)["reader"]["name"] == other_reader.username
    assert client.cookies["reader"].value.startswith(f"{other_reader.pk}.")


def test_even_a_well_signed_one_cannot_make_a_session_someone_elses(api, reader, other_reader):
    User.objects.update(password=reader.password)  # So that their sessions hold the same hash.
    client = api(reader)
    client.cookies["reader"] = reader_cookie.value_for(client.cookies["sessionid"].value, other_reader.pk)
    assert (grab(client, make.packet()), arrive(client)["reader"]) == ("sign_in", None)
