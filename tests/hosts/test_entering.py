"""The link that signs a host's user in to our own pages."""

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group, Permission
from django.test import Client

from readingsite.accounts.models import User
from tests.hosts import steps
from tests.hosts.steps import assertion

PROMOTIONS = [
    lambda user: User.objects.update(is_staff=True),
    lambda user: User.objects.update(is_superuser=True),
    lambda user: user.groups.add(Group.objects.get(name="cashier")),
    lambda user: user.user_permissions.add(Permission.objects.first()),
]


@pytest.fixture
def host(db):
    return steps.host()


def enter(client, text, onward="/me/coupons/"):
    return client.get("/accounts/enter/", {"assertion": text, "next": onward})


def test_a_link_signs_in_once_and_a_second_tap_only_leads_on(client, host):
    link = assertion(host, jti="a", name="Lin")
    assert Client().head("/accounts/enter/", {"assertion": link}).status_code == 405
    assert enter(client, link).url == enter(client, link).url == "/me/coupons/"
    assert get_user(client) == host.users.get().reader
    assert client.get("/me/coupons/").status_code == 200
    for again in (link, assertion(host, "somebody else", jti="a")):
        refusal = enter(thief := Client(), again)
        assert (refusal.status_code, get_user(thief).pk) == (401, None)
        assert "has been used" in refusal.text
    assert enter(Client(), assertion(host, jti="A")).status_code == 302
    assert enter(Client(), assertion(steps.host(), jti="a")).status_code == 302


def test_a_link_replaces_whoever_was_signed_in(client, host, reader):
    client.force_login(reader)
    enter(client, assertion(host, jti="a"))
    assert get_user(client) == host.users.get().reader


def test_a_bad_link_says_why(client, host):
    assert "needs a jti" in enter(client, assertion(host)).text
    expired = enter(client, assertion(host, jti="a", seconds=-1)).text
    assert "<h1>This sign-in link does not work. Go back" in expired and "has expired" in expired
    assert "not a JWT" in client.get("/accounts/enter/").text
    assert not User.objects.exists()


def test_next_never_leaves_the_site(host):
    for n, onward in enumerate(
        ["https://example.org/", "//example.org", "/\\example.org", "/a\nb", "admin", ""]
    ):
        assert enter(Client(), assertion(host, jti=str(n)), onward).url == "/"


@pytest.mark.parametrize("promote", PROMOTIONS)
def test_a_host_can_neither_get_nor_keep_a_staff_session(client, host, promote):
    enter(client, assertion(host, jti="a"))
    promote(User.objects.get())
    assert "/login/" in client.get("/me/coupons/").url
    assert enter(client, assertion(host, jti="b")).status_code == 403
    assert get_user(client).is_anonymous


def test_the_greeting_uses_the_name_that_the_host_gave(client, host):
    enter(client, assertion(host, jti="a", name="Lin"))
    assert "signed in as Lin." in client.get("/me/coupons/").text
