"""Assertions, and the bearer tokens that they get."""

import time
from datetime import timedelta

import jwt
import pytest
from django.contrib.auth.models import Group
from django.db import IntegrityError
from django.test import Client

from readingsite.accounts.models import User
from readingsite.hosts import tokens
from readingsite.hosts.models import BearerToken, HostUser
from tests.accounts.role_table import ROUTES
from tests.hosts import steps
from tests.hosts.steps import app, assertion, sign_in, with_token
from tests.support import make
from tests.support.cast import PASSWORD
from tests.support.crowd import at_once
from tests.support.reading import run
from tests.support.rewards import route


@pytest.fixture
def host(db):
    return steps.host()


def me(client):
    return client.get("/api/v1/me/").json()


def outcomes_everywhere(client, packet):
    """Of an ordinary view, a grab and an arrival."""
    answers = [
        client.get("/api/v1/me/"),
        client.post(route(packet)),
        client.post("/api/v1/arrivals/", {}, "application/json"),
    ]
    return {(each.status_code, each.json().get("outcome")) for each in answers}


def test_one_user_of_one_host_is_one_reader_for_good(host):
    first = me(app(host, "aB", name="Lin"))
    assert first | {"id": ""} == {"id": "", "name": "Lin", "verified": True, "frozen": False}
    assert me(app(host, "aB")) == first
    assert me(app(host, "aB", name="林" * 99)) == first | {"name": "林" * 64}
    others = [app(host, sub) for sub in ("Ab", "aB ", "𠮷", "𡈽")] + [app(steps.host(), "aB")]
    assert len({me(each)["id"] for each in others} - {first["id"]}) == 5


def test_a_name_never_leads_to_another_account(host, admin_user):
    assert me(app(host, "admin", name="admin"))["id"] != str(admin_user.pk)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"seconds": -1}, "expired"),
        ({"seconds": 660}, "bad_times"),
        ({"exp": time.time() * 1000}, "bad_times"),
        *(({"exp": exp}, "bad_times") for exp in (None, "soon", [], float("inf"), float("nan"))),
        ({"nbf": 2**40}, "bad_times"),
        ({"secret": "another secret, of thirty-two letters"}, "forged"),
        *(({"iss": iss}, "unknown_host") for iss in (None, "", "𠮷\x00")),
        *(({"sub": sub}, "bad_subject") for sub in (None, "", " ", 42, "x" * 256, "a\x00", "\ud800")),
    ],
)
def test_a_bad_assertion_is_refused_with_its_reason(host, changes, reason):
    response = sign_in(assertion(host, **changes))
    assert response.status_code == 401
    assert (response.json()["outcome"], response.json()["reason"]) == ("bad_assertion", reason)
    assert not User.objects.exists()


def test_only_a_jwt_signed_hs256_by_a_host_that_is_on_will_do(host):
    claims = jwt.decode(assertion(host), options={"verify_signature": False})
    for text in (jwt.encode(claims, None, "none"), jwt.encode(claims, host.secret, "HS512")):
        assert sign_in(text).json()["reason"] == "forged"
    for text in ("", "a.b.c", "中文", "x" * 5000):
        assert sign_in(text).json()["reason"] == "malformed"
    assert sign_in(assertion(host, seconds=600, iat=int(time.time()) + 20, aud="any")).status_code == 201
    host.is_active = False
    host.save()
    assert sign_in(assertion(host)).json()["reason"] == "unknown_host"


def test_a_token_is_kept_only_as_a_hash_and_needs_no_csrf_token(host):
    token = sign_in(assertion(host)).json()["token"]
    assert token not in str(BearerToken.objects.values().get())
    assert outcomes_everywhere(with_token(token), make.packet()) == {(200, None), (201, "won")}
    assert outcomes_everywhere(with_token(token[:-1]), make.packet()) == {(401, "sign_in")}


def change(row, **values):
    type(row).objects.filter(pk=row.pk).update(**values)


@pytest.mark.parametrize(
    "end",
    [
        lambda client, host: client.delete("/api/v1/sessions/current/"),
        lambda client, host: tokens.revoke(host=host),
        lambda client, host: change(host, is_active=False),
        lambda client, host: change(User.objects.get(), is_active=False),
        lambda client, host: change(User.objects.get(), password="new"),
    ],
)
def test_a_revoked_token_is_told_so_at_once_though_it_was_cached(host, end):
    client = app(host)
    assert client.post(route(make.packet())).status_code == 201
    end(client, host)
    assert outcomes_everywhere(client, make.packet()) == {(401, "revoked_token")}


def test_a_token_expires_and_is_pruned_a_day_later(host, clock):
    old = app(host)
    Client().get("/accounts/enter/", {"assertion": assertion(host, jti="one")})
    clock.shift(timedelta(days=1))
    run("tidy_up")
    assert outcomes_everywhere(old, make.packet()) == {(401, "expired_token")}
    clock.shift(timedelta(days=1, seconds=1))
    new = app(host)
    assert tokens.prune() == 2
    assert (me(old)["outcome"], me(new)["verified"]) == ("sign_in", True)


def test_a_token_gives_a_superuser_no_more_than_it_gives_a_reader(host):
    plain, powerful = app(host, "plain"), app(host, "powerful")
    boss = HostUser.objects.get(subject="powerful").reader
    change(boss, is_staff=True, is_superuser=True)
    boss.groups.set(Group.objects.all())
    for path in ("/" + each.replace("*", "1") for each in ROUTES):
        for method in ("GET", "POST", "PATCH") if path.startswith("/api/") else ():
            got = [each.generic(method, path, "{}", "application/json") for each in (plain, powerful)]
            assert got[0].status_code == got[1].status_code, (method, path)
    assert powerful.get("/admin/").status_code == 302
    assert powerful.get(f"/api/v1/articles/{make.article(status='draft').slug}/").status_code == 404
    assert powerful.post("/api/v1/arrivals/", {}, "application/json").json()["reader"]["menu"] == ["reader"]


def test_a_reader_signs_an_app_in_by_password_but_staff_cannot(api, reader, editor):
    def attempt(username, password=PASSWORD):
        return api().post("/api/v1/sessions/", {"username": username, "password": password})

    assert me(with_token(attempt("Reader").json()["token"]))["id"] == str(reader.pk)
    assert attempt("editor").json() == attempt("reader", "wrong").json()
    assert [attempt("reader", "wrong").status_code for _ in range(5)] == [401] * 4 + [429]


@pytest.mark.parametrize(
    "body", [{}, {"assertion": "a", "wechat_code": "b"}, {"username": "a"}, {"x": 1}, []]
)
def test_signing_in_takes_exactly_one_way(api, body):
    assert api().post("/api/v1/sessions/", body).json()["outcome"] == "invalid"


def test_signing_out_ends_a_cookies_session_too(api, reader):
    client = api(reader)
    assert client.delete("/api/v1/sessions/current/").status_code == 204
    assert me(client)["outcome"] == "sign_in"


@pytest.mark.real_servers
def test_eight_first_visits_at_once_make_one_reader(transactional_db):
    host = steps.host()
    answers = at_once([lambda: sign_in(assertion(host))] * 8)
    assert [each.status_code for each in answers] == [201] * 8
    assert User.objects.count() == 1
    twin = HostUser.objects.values("host_id", "subject", "subject_key").get()
    with pytest.raises(IntegrityError):
        HostUser.objects.create(reader=User.objects.create(username="twin"), **twin)


def test_a_bearer_token_sent_as_an_api_token_is_told_the_cure(client, host):
    token = sign_in(assertion(host)).json()["token"]
    refusal = client.get("/api/v1/me/", headers={"Authorization": f"Token {token}"})
    assert (refusal.status_code, refusal.json()["outcome"]) == (401, "sign_in")
    assert "Bearer" in refusal.json()["detail"]
