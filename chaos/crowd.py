"""Runs the crowd's parts, each on a thread of its own."""

import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from chaos.campaigns import Campaigns
from chaos.journal import Journal
from chaos.payouts import Payouts
from chaos.readers import VISITOR, Readers
from chaos.rewards import STOCK, Rewards
from chaos.spending import Spending
from chaos.stack import Stack
from tools import seed

GRABBERS = 80
READING_AT_ONCE = 16
VISITORS = 4
CHEATS = 2
CHEAT_ACCOUNTS = 2000

Part = Callable[[random.Random], None]


class Crowd:
    def __init__(self, journal: Journal, stack: Stack) -> None:
        self.stop = threading.Event()
        slug = seed.articles(1)[0].slug
        self.staff = seed.signed_in(1, is_staff=True, is_superuser=True)[0]
        self.accounts = seed.signed_in(GRABBERS)
        # One for each sitting, so that an idle hour cannot hide a greedy minute.
        self.cheats = seed.signed_in(CHEAT_ACCOUNTS)
        # With no earlier wins: without the free-row guard, a double tap can leave a reader unable to win.
        self.rewound = seed.signed_in(5)
        self.latecomers = seed.signed_in(max(STOCK) + 1)
        self.readers = Readers(journal, slug, self.stop)
        self.rewards = Rewards(journal, self.staff, self.accounts, slug)
        self.campaigns = Campaigns(self.rewards)
        self.spending = Spending(journal, self.rewards, self.staff)
        self.payouts = Payouts(stack, journal, self.staff)

    def _parts(self) -> list[tuple[Part, float]]:
        """Each with the mean seconds between its turns."""
        shares = [self.accounts[first::READING_AT_ONCE] for first in range(READING_AT_ONCE)]
        return [
            *((partial(self._read, accounts), 0.3) for accounts in shares),
            *[(partial(self.readers.read, VISITOR), 0.3)] * VISITORS,
            *[(self._cheat, 1.0)] * CHEATS,
            (self.rewards.publish, 0.2),
            (self.campaigns.launch, 1.0),
            *[(self.rewards.grab, 0.15)] * 5,
            (self.spending.redeem, 0.15),
            (self.spending.roll_back, 0.5),
            (self.spending.withdraw, 0.15),
            (self.payouts.withdraw, 0.5),
            (self.payouts.collect, 0.5),
            (self.payouts.notify, 0.5),
            (self.payouts.meddle, 1.0),
        ]

    def _read(self, accounts: list[seed.Reader], dice: random.Random) -> None:
        self.readers.read(dice.choice(accounts), dice)

    def _cheat(self, dice: random.Random) -> None:
        if self.cheats:
            self.readers.cheat(self.cheats.pop(), dice)

    def _repeat(self, part: Part, mean_seconds: float, dice: random.Random) -> None:
        while not self.stop.wait(dice.uniform(0, 2 * mean_seconds)):
            part(dice)

    @contextmanager
    def running(self, run_seed: int) -> Iterator[None]:
        parts = self._parts()
        with ThreadPoolExecutor(len(parts)) as threads:
            turns = [
                threads.submit(self._repeat, part, mean_seconds, random.Random(f"{run_seed}:{number}"))
                for number, (part, mean_seconds) in enumerate(parts)
            ]
            try:
                yield
            finally:
                self.stop.set()
        for turn in turns:
            turn.result()
