import re

import pytest
from django.contrib.auth.models import Permission
from rest_framework.test import APIClient

from readingsite.accounts.models import Action, ApiToken
from tests.support import make

TOKENS = "/admin/accounts/apitoken/"


@pytest.fixture
def owner(client, admin_user):
    client.force_login(admin_user)
    return client


def field(client, name):
    return {name: re.search(f'name="{name}" value="(.*?)"', client.get(TOKENS).text)[1]}


def test_a_token_is_shown_once_and_works_until_it_is_revoked(owner, editor):
    stats = f"/api/v1/articles/{make.article().slug}/stats/"
    issued = owner.post(TOKENS, {"username": "editor"})
    key = ApiToken.objects.get(user=editor).key
    shop = APIClient(headers={"Authorization": f"Token {key}"})
    assert key in issued.text
    assert key not in owner.get(TOKENS).text
    assert shop.get(stats).status_code == 200
    owner.post(TOKENS, field(owner, "revoke"))
    assert shop.get(stats).status_code == 401
    logged = Action.objects.order_by("pk").values_list("actor_name", "kind", "target")
    assert list(logged) == [("admin", "issue_token", "editor"), ("admin", "revoke_token", "editor")]


def test_an_unknown_account_and_a_second_token_are_refused(owner, cashier):
    assert "No active account has this username." in owner.post(TOKENS, {"username": "nobody"}).text
    owner.post(TOKENS, {"username": "cashier"})
    assert "Revoke that one first." in owner.post(TOKENS, {"username": "cashier"}).text


def test_issuing_needs_the_permission_and_gives_no_more_than_the_issuer_has(desk, editor, admin_user):
    assert desk.get(TOKENS).status_code == desk.post(TOKENS, {"username": "editor"}).status_code == 403
    editor.user_permissions.add(*Permission.objects.filter(codename__in=["view_apitoken", "add_apitoken"]))
    assert "can do things that you cannot" in desk.post(TOKENS, {"username": "admin"}).text
    assert desk.post(TOKENS, {"revoke": "admin"}).status_code == 403
    assert not ApiToken.objects.exists()


def test_revoking_in_an_old_tab_leaves_the_newer_token(owner, cashier):
    owner.post(TOKENS, {"username": "cashier"})
    old_tab = field(owner, "revoke")
    owner.post(TOKENS, old_tab)
    owner.post(TOKENS, {"username": "cashier"})
    for form in (old_tab, {"revoke": "cashier"}):
        assert "already been revoked" in owner.post(TOKENS, form, follow=True).text
    assert ApiToken.objects.exists()


def test_reloading_the_new_token_page_issues_nothing_even_after_a_revoke(owner, cashier):
    form = {"username": "ＣＡＳＨＩＥＲ"} | field(owner, "seen")
    assert 'id="new-token"' in owner.post(TOKENS, form).text
    key = ApiToken.objects.get().key
    assert key not in owner.post(TOKENS, form).text
    owner.post(TOKENS, field(owner, "revoke"))
    assert "no other was issued" in owner.post(TOKENS, form).text
    assert not ApiToken.objects.exists()
    assert 'id="new-token"' in owner.post(TOKENS, form | field(owner, "seen")).text


def test_nobody_revokes_the_token_of_an_account_with_more_power(desk, editor, admin_user):
    editor.user_permissions.add(*Permission.objects.filter(codename__endswith="_apitoken"))
    ApiToken.objects.create(user=admin_user)
    assert "things that you cannot" in desk.post(TOKENS, field(desk, "revoke"), follow=True).text
    assert ApiToken.objects.exists()
