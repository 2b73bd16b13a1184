"""Serves an article, with the rewards that reading it unlocks."""

from typing import Any

from articles.views import ArticleView
from readingsite.pool import listing
from readingsite.reader.offers import offers_for

MOST_REWARDS = 20


class ArticlePage(ArticleView):
    template_name = "rewards/article.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        shown = offers_for(self.request, listing.listed().filter(article=self.object)[:MOST_REWARDS])
        to_get = [offer for offer in shown if offer.stage in ("locked", "waiting", "ready")]
        to_unlock = [offer for offer in to_get if offer.reward.min_read_seconds]
        nearest = min(to_unlock or to_get, key=lambda offer: offer.seconds_needed, default=None)
        return super().get_context_data(offers=shown, nearest=nearest, **kwargs)
