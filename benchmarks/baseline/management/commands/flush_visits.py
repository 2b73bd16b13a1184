from contextlib import nullcontext
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction
from django_redis import get_redis_connection

from benchmarks.baseline.models import Visit

KEY = "baseline:visits"
PAGE = 1000


class Command(BaseCommand):
    help = "Saves a Redis hash of visits to SQL, with one UPDATE each."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--grouped", action="store_true", help="Commit once a page, not once a row.")

    def handle(self, *, grouped: bool, **options: Any) -> None:
        redis = get_redis_connection("scripts")
        cursor = None
        while cursor != 0:
            cursor, page = redis.hscan(KEY, cursor or 0, count=PAGE)
            with transaction.atomic() if grouped else nullcontext():
                for pk, value in page.items():
                    seconds, depth = map(int, value.split(b","))
                    Visit.objects.filter(pk=int(pk)).update(seconds=seconds, depth=depth)
            if page:
                redis.hdel(KEY, *page)
