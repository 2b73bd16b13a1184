"""What a reward's page offers to read. The page is shared, so it is the same for everyone."""

from articles.models import Article
from readingsite.pool import listing
from readingsite.pool.models import Reward

REWARDS_LOOKED_AT = 10


def read_next(reward: Reward) -> Article | None:
    """An article that unlocks another reward, or else the newest. Never one that this reward names."""
    own = [each.pk for each in reward.to_read]
    others = listing.listed().filter(min_read_seconds__gt=0, any_article=False, any_free=True)
    for other in others.exclude(pk=reward.pk)[:REWARDS_LOOKED_AT]:
        for article in other.to_read:
            if article.is_published and article.pk not in own:
                return article
    return Article.objects.listed().exclude(pk__in=own).defer("body").order_by("-published_at").first()
