"""The time to import a WordPress export of 4,000 posts, against one of 400."""

import io
import random
import secrets
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from django.core.management import call_command

from articles.models import Article
from benchmarks.library import CHARACTERS, WEIGHTS
from benchmarks.results import Figure, Options, alternate, check, ratios
from tools.rig import Rig

EXPORT = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
  xmlns:wp="http://wordpress.org/export/1.2/"><channel><wp:wxr_version>1.2</wp:wxr_version>{}</channel></rss>"""
POST = """<item><title>A sample {number}</title><link>https://example.com/{slug}/</link>
<guid>https://example.com/{slug}/</guid><content:encoded><![CDATA[{text}]]></content:encoded>
<wp:post_id>{number}</wp:post_id><wp:post_name>{slug}</wp:post_name><wp:status>publish</wp:status>
<wp:post_date_gmt>2026-01-01 00:00:00</wp:post_date_gmt><wp:post_type>post</wp:post_type></item>"""


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    few = 40 if options.quick else 400
    _seconds(5)  # The first run loads the libraries.
    large, small = alternate(options.rounds, partial(_seconds, 10 * few), partial(_seconds, few))
    ratio, spread = ratios(large, small)
    detail = f"{median(large):.1f} s against {median(small):.1f} s, for posts of 2 KB; {spread}"
    yield Figure(f"Importing {10 * few:,} posts against {few}", ratio, "×", detail, at_most=12)


def _text(dice: random.Random) -> str:
    words = partial(dice.choices, CHARACTERS, cum_weights=WEIGHTS)
    return "\n\n".join(
        f'<strong>{"".join(words(k=10))}</strong>{"".join(words(k=130))}<a href="/tea/">tea</a>'
        for _ in range(4)
    )


def _seconds(posts: int) -> float:
    """Each turn finds the library as the last one did, so that a cost that grows with it shows."""
    dice, mark = random.Random(0), secrets.token_hex(4)
    items = (POST.format(number=each, slug=f"{mark}-{each}", text=_text(dice)) for each in range(posts))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.xml")
        path.write_text(EXPORT.format("".join(items)), encoding="utf-8")
        started = time.perf_counter()
        call_command("import_articles", path, stdout=io.StringIO())
        seconds = time.perf_counter() - started
    imported = Article.objects.filter(slug__startswith=mark)
    check(imported.published().count() == posts, f"{imported.count()} of {posts} posts were imported")
    imported.delete()
    return seconds
