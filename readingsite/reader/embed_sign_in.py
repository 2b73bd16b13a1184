"""Where a visitor on a host's page goes to sign in on our site, with the time that they have read there."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from articles.reading import visitors


@require_safe
@never_cache
def carry_on(request: HttpRequest) -> HttpResponse:
    onward = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(onward, allowed_hosts=None):
        onward = "/"
    if not request.user.is_authenticated:
        onward = reverse("account_signup", query={"next": onward})
    response = HttpResponseRedirect(onward)
    if visitor := visitors.in_token(request.GET.get("visitor", "")):
        visitors.remember_visitor(response, visitor, visitors.CARRIED_COOKIE)
    return response
