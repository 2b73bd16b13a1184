import pytest
from django.contrib.auth import get_user
from django.test import Client

from readingsite import settings as real_settings
from readingsite.accounts.models import User
from readingsite.accounts.passwords import Argon2Hasher
from tests.accounts.steps import signs_in_as
from tests.support import make


@pytest.fixture
def real_hashers(reader, settings):
    """The reader keeps a PBKDF2 hash from before."""
    settings.PASSWORD_HASHERS = real_settings.PASSWORD_HASHERS


@pytest.mark.parametrize(
    "backend",
    ["django.contrib.auth.backends.ModelBackend", "allauth.account.auth_backends.AuthenticationBackend"],
)
def test_an_old_hash_is_upgraded_at_sign_in_and_other_sessions_last_until_a_new_password(
    reader, real_hashers, backend
):
    phone = Client()
    phone.force_login(reader, backend)
    assert signs_in_as("reader") == signs_in_as("reader") == "reader"
    reader.refresh_from_db()
    assert reader.password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
    assert phone.post(f"/api/v1/red-packets/{make.packet().public_id}/grab/").json()["outcome"] == "won"
    assert get_user(phone) == reader
    reader.set_password("the-next-password")
    reader.save()
    assert get_user(phone).is_anonymous


def test_an_upgrade_does_not_undo_a_reset_made_meanwhile(reader, real_hashers):
    User.objects.update(password="!reset")
    assert reader.check_password("a-test-password")
    assert User.objects.get().password == "!reset"


@pytest.mark.parametrize("name", ["reader", "nobody"])
def test_a_wrong_password_costs_one_hash(real_hashers, monkeypatch, name):
    signs_in_as("reader")
    hashed = []
    monkeypatch.setattr(Argon2Hasher, "encode", lambda *args: hashed.append("encode") or "")
    monkeypatch.setattr(Argon2Hasher, "verify", lambda *args: hashed.append("verify"))
    assert signs_in_as(name, "a-wrong-guess") == ""
    assert len(hashed) == 1
