"""Makes the things that tests act on."""

from itertools import count

from articles.models import Article
from readingsite.accounts.models import User

_numbers = count(1)


def article(**fields):
    number = next(_numbers)
    defaults = {
        "slug": f"article-{number}",
        "title": f"Article {number}",
        "body": "Text.",
        "status": "published",
    }
    return Article.objects.create(**defaults | fields)


def readers(how_many):
    names = [f"reader-{next(_numbers)}" for _ in range(how_many)]
    User.objects.bulk_create(User(username=name) for name in names)
    return list(User.objects.filter(username__in=names).order_by("pk"))
