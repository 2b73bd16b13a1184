import secrets

from allauth.account.views import logout
from django.conf import settings
from django.http import HttpRequest, HttpResponse


def sign_out(request: HttpRequest) -> HttpResponse:
    """Leaves a mark that scripts can read, so that other tabs forget the reader without asking the site."""
    response = logout(request)
    if request.method == "POST":
        response.set_cookie("signed_out", secrets.token_hex(4), secure=settings.HTTPS, samesite="Lax")
    return response
