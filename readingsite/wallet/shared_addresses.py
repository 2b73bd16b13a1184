"""Accounts that signed up or won from the same address. A sign for a reviewer, not proof."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from heapq import nsmallest

from readingsite.accounts.models import User
from readingsite.pool.models import Unit


@dataclass(frozen=True)
class Neighbours:
    addresses: list[str]
    count: int
    # The oldest few, by id. None is a deleted account.
    first: dict[int, User | None]

    @property
    def more(self) -> int:
        return self.count - len(self.first)


def neighbours(reader_ids: Collection[int], *, named: int) -> dict[int, Neighbours]:
    """For each of these readers who has any. Three queries at most, however many readers."""
    signups = User.objects.exclude(signup_address=None).values_list("pk", "signup_address")
    wins = Unit.objects.exclude(address=None).values_list("reader_id", "address")
    used = list(signups.filter(pk__in=reader_ids).union(wins.filter(reader_id__in=reader_ids)))
    addresses = {address for _, address in used}
    users_at = defaultdict(set)
    for pk, address in signups.filter(signup_address__in=addresses).union(wins.filter(address__in=addresses)):
        users_at[address].add(pk)
    shared = defaultdict(list)
    for pk, address in sorted(used):
        if len(users_at[address]) > 1:
            shared[pk].append(str(address))
    counts, first = {}, {}
    for pk, places in shared.items():
        others = set().union(*(users_at[address] for address in places)) - {pk}
        counts[pk], first[pk] = len(others), nsmallest(named, others)
    users = User.objects.in_bulk({other for others in first.values() for other in others})
    return {
        pk: Neighbours(places, counts[pk], {other: users.get(other) for other in first[pk]})
        for pk, places in shared.items()
    }
