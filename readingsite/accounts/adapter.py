from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from readingsite.accounts.models import User
from readingsite.core.channels import channel_of
from readingsite.core.limits import client_address


def note_origin(request: HttpRequest, user: User) -> None:
    user.signup_address = client_address(request)
    user.signup_channel = channel_of(request)


class AccountAdapter(DefaultAccountAdapter):
    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        note_origin(request, user)
        return super().save_user(request, user, form, commit)
