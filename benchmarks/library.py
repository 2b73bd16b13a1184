"""Articles of 20 KB to search, mostly in Chinese. Repetitive text would flatter the search's filter."""

import random
import secrets
from collections.abc import Iterator
from itertools import accumulate, cycle
from string import ascii_lowercase

from django.utils import timezone

from articles.models import Article, SearchEntry
from articles.search import entry_values
from tools import seed

BYTES = 20_000
TEXTS = 50
TITLE = "A sample"
CHARACTERS = [chr(0x4E00 + number) for number in range(3000)]
# Zipf's law: the nth commonest character is met 1/n as often as the first.
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(CHARACTERS) + 1)))


def _text(dice: random.Random) -> str:
    text = ""
    while len(text.encode()) < BYTES:
        chinese = "".join(dice.choices(CHARACTERS, cum_weights=WEIGHTS, k=80))
        text += f"{chinese}, the {''.join(dice.choices(ascii_lowercase, k=7))}。\n\n"
    return text


def fill(count: int) -> range:
    """The articles share a few texts, so that they are quick to make. Gives their ids."""
    dice, ids, now = random.Random(0), seed.new_ids(Article, count), timezone.now()
    texts = [_text(dice) for _ in range(TEXTS)]
    entries = [entry_values(TITLE, "", text) for text in texts]
    shared = {"title": TITLE, "status": "published", "published_at": now}
    Article.objects.bulk_create(
        (Article(pk=pk, slug=secrets.token_hex(8), body=texts[pk % TEXTS], **shared) for pk in ids), 200
    )
    SearchEntry.objects.bulk_create((SearchEntry(article_id=pk, **entries[pk % TEXTS]) for pk in ids), 200)
    return ids


def queries() -> Iterator[str]:
    """Common, rare and absent words. The last is the worst: all have its pairs, and none has the whole."""
    first, second = CHARACTERS[:2]
    return cycle(["the", "nowhere", first + second, CHARACTERS[40] + CHARACTERS[90], (first + second) * 6])
