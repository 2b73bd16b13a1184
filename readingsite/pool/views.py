"""Readers' pages that show rewards of every kind."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from articles.views import ArticleView
from articles.visitors import visitor_of
from readingsite.pool import offers
from readingsite.pool.models import Reward

PER_PAGE = 20


def _offers(request: HttpRequest, rewards: Iterable[Reward]) -> list[offers.Offer]:
    return offers.offers(rewards, reader_id=request.user.pk, visitor=visitor_of(request))


def offer_or_404(request: HttpRequest, model: type[Reward], public_id: str) -> offers.Offer:
    """A draft exists only for staff who may view it."""
    app, kind = model._meta.app_label, model._meta.model_name
    reward = get_object_or_404(offers.rewards(), kind=kind, public_id=public_id)
    if reward.status == Reward.Status.DRAFT and not request.user.has_perm(f"{app}.view_{kind}"):
        raise Http404
    return _offers(request, [reward])[0]


@require_safe
@never_cache
def reward_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(offers.listed(), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "rewards/list.html", {"page": page, "offers": _offers(request, page)})


class RewardingArticleView(ArticleView):
    template_name = "rewards/article.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        shown = _offers(self.request, offers.listed().filter(article=self.object)[:PER_PAGE])
        to_get = [offer for offer in shown if offer.stage in ("locked", "waiting", "ready")]
        to_unlock = [offer for offer in to_get if offer.reward.min_read_seconds]
        nearest = min(to_unlock or to_get, key=lambda offer: offer.seconds_needed, default=None)
        return super().get_context_data(offers=shown, nearest=nearest, **kwargs)
