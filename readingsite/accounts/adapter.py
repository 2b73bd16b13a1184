from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from readingsite.accounts.access import is_only_a_cashier
from readingsite.accounts.models import User
from readingsite.core.channels import channel_of
from readingsite.core.folding import fold, tidy
from readingsite.core.limits import client_address


def note_origin(request: HttpRequest, user: User) -> None:
    user.signup_address = client_address(request)
    user.signup_channel = channel_of(request)


class AccountAdapter(DefaultAccountAdapter):
    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        note_origin(request, user)
        super().save_user(request, user, form, commit=False)
        if commit:
            with transaction.atomic():  # The sign-up view carries on if the name has just been taken.
                user.save()
        return user

    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = super().clean_username(tidy(username), shallow=True)
        User._meta.get_field("username").run_validators(username)  # Tidying can lengthen it.
        if not shallow and User.objects.named(username):
            raise self.validation_error("username_taken")
        return username

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        # Every spelling of a name shares one limit on wrong passwords.
        super().pre_authenticate(request, **credentials | {"username": fold(credentials.get("username", ""))})

    def post_login(self, request: HttpRequest, user: User, **kwargs: Any) -> HttpResponse:
        if kwargs.get("redirect_url") in (None, "", "/", reverse("admin:index")) and is_only_a_cashier(user):
            kwargs["redirect_url"] = reverse("cashier")
        return super().post_login(request, user, **kwargs)
