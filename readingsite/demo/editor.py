"""The account that the demo signs in with."""

import secrets

from django.conf import settings

from readingsite.accounts.models import User
from readingsite.generated import kept

USERNAME = "editor"


def _password() -> str:
    return kept(settings.DATA_DIR / "demo-password", lambda: secrets.token_hex(8))


def add_editor() -> None:
    """Only on a site with no superuser, and never by promoting a reader who took the name."""
    if not User.objects.filter(is_superuser=True).exists() and not User.objects.filter(username=USERNAME):
        User.objects.create_superuser(USERNAME, password=_password())


def editor_password() -> str | None:
    """The generated password, for as long as it is the editor's."""
    editor = User.objects.filter(username=USERNAME, is_active=True).first()
    return _password() if editor and editor.check_password(_password()) else None
