"""Finds the articles that hold every typed word, anywhere in their text.

Chinese has no spaces to index words by, and the three databases' own indexes disagree about it. So each
article keeps its folded text and a sieve: a Bloom filter of the text's short runs of characters. The sieves
rule out most articles without their text being read, and the text decides for the rest.
Saving an article renews both, so call `save()` after changing one by `bulk_create`, `update()` or SQL.

In 4,000 articles of 20 KB on SQLite, a rare word takes about 25 ms, and 160 to 250 ms without the sieves.
"""

import re
from typing import Any
from zlib import crc32

from django.db.models import BinaryField, QuerySet, Value
from django.db.models.functions import Ord, StrIndex, Substr
from django.db.models.lookups import GreaterThan
from django.db.models.signals import post_save
from django.dispatch import receiver

from articles import markdown
from articles.models import Article, SearchEntry
from readingsite.core.text import fold

# Stored sieves depend on this and on _places. InnoDB keeps a value of this size in its row.
_SIEVE_BYTES = 5000
_MOST_TESTS = 24
_BATCH = 200


def _places(folded: str) -> set[tuple[int, int]]:
    """Two (byte, bit) for each run of up to four ASCII characters, or of up to two others."""
    runs = {
        stretch[start : start + size]
        for stretch in set(re.findall(r"[!-~]+|[^ -~]+", folded))
        for size in range(1, 5 if stretch.isascii() else 3)
        for start in range(len(stretch) - size + 1)
    }
    bits = _SIEVE_BYTES * 7  # SQLite can give the number of an ASCII byte only.
    hashes = [crc32(run.encode()) for run in runs]
    return {divmod(number % bits, 7) for each in hashes for number in (each, each // bits)}


def entry_values(title: str, summary: str, body: str) -> dict[str, bytes]:
    folded = fold(f"{title} {summary} {markdown.plain_text(body)}")
    sieve = bytearray(_SIEVE_BYTES)
    for byte, bit in _places(folded):
        sieve[byte] |= 1 << bit
    return {"sieve": bytes(sieve), "text": folded.encode()}


@receiver(post_save, sender=Article)
def _keep_entry(instance: Article, update_fields: frozenset[str] | None, **kwargs: Any) -> None:
    if update_fields is None or update_fields & {"title", "summary", "body"}:
        stored = Article.objects.values("title", "summary", "body").get(pk=instance.pk)
        SearchEntry(article_id=instance.pk, **entry_values(**stored)).save()


def search(typed: str, articles: QuerySet[Article], most: int | None = None) -> QuerySet[Article]:
    """Those of `articles` with every word in their title, summary or body: the first `most`, if given.

    A common word passes every sieve, so only `most` keeps it from reading every article.
    """
    folded = fold(typed)
    if not folded:
        return articles
    tests = [
        GreaterThan(Ord(Substr("search_entry__sieve", byte + 1, 1)).bitand(1 << bit), 0)
        for byte, bit in list(_places(folded))[:_MOST_TESTS]
    ]
    # A statement of its own, because MySQL fetches every column that one names before it tests any.
    likely = list(articles.filter(*tests).values_list("pk", flat=True))
    words = [Value(word.encode(), BinaryField()) for word in set(folded.split())]
    entries = SearchEntry.objects.filter(*(GreaterThan(StrIndex("text", word), 0) for word in words))
    found: list[int] = []
    while likely and (most is None or len(found) < most):
        batch, likely = likely[:_BATCH], likely[_BATCH:]
        matching = set(entries.filter(pk__in=batch).values_list("pk", flat=True))
        found += [pk for pk in batch if pk in matching]
    return articles.filter(pk__in=found[:most])
