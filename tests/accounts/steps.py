from django.contrib.auth import get_user
from django.contrib.auth.models import Permission
from django.test import Client

from readingsite.accounts.models import User
from tests.support.cast import PASSWORD

ACCOUNTS = "/admin/accounts/user/"


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def allow(user, *codenames):
    user.user_permissions.add(*Permission.objects.filter(codename__in=codenames))


def signs_in_as(name, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": name, "password": password})
    return get_user(client).username


def edit(client, user, **changes):
    """Saves the account's form as it stands, but for the changes."""
    user = User.objects.get(pk=user.pk)
    form = {name: getattr(user, name) for name in ("username", "is_active", "is_staff", "is_superuser")}
    form |= {name: [each.pk for each in getattr(user, name).all()] for name in ("groups", "user_permissions")}
    return client.post(f"{ACCOUNTS}{user.pk}/change/", form | changes)
