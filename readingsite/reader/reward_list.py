from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from readingsite.pool import listing
from readingsite.reader.offers import offers_for

PER_PAGE = 20


@require_safe
@never_cache
def reward_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(listing.listed(), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "rewards/list.html", {"page": page, "offers": offers_for(request, page)})
