"""What the demo adds on its first run."""

from django.db import transaction

from readingsite.demo.history import add_history
from readingsite.demo.sample_articles import add_articles
from readingsite.demo.sample_pages import add_pages


def add_samples() -> None:
    with transaction.atomic():
        add_articles()
        add_history()
        add_pages()
